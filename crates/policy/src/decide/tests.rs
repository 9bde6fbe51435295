//! The shipped policy and the rules' meaning, one case a line.

use omatron_protocol::desktop::{Window, Workspace};
use omatron_protocol::rules::Verdict::{Allow, Ask, Deny};
use omatron_protocol::{Model, Secret};
use omatron_service::DEFAULT_POLICY;
use serde_json::{Value, json};

use super::*;
use crate::file::Places;

pub fn parse(text: &str) -> anyhow::Result<Policy> {
    Policy::parse(text, &Places { home: "/home/a".into(), own: vec!["/home/a/.config/omatron/*".into()] })
}

pub fn window(class: &str, title: &str) -> Window {
    let workspace = Workspace { id: Some(1), name: "1".into() };
    Window {
        class: class.into(),
        title: title.into(),
        terminal: class == "foot",
        workspace,
        ..Window::default()
    }
}

#[derive(Clone, Debug)]
pub struct Scene {
    pub origin: Origin,
    pub action: Action,
    pub facts: Facts,
    pub leased: bool,
    pub grants: Grants,
    pub secret: Option<Stored>,
}

pub fn model(action: Value) -> Scene {
    Scene {
        origin: Origin::Model(Model::unnamed("task")),
        action: serde_json::from_value(action).unwrap(),
        facts: Facts::default(),
        leased: false,
        grants: Grants::default(),
        secret: None,
    }
}

impl Scene {
    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    fn by(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }

    pub fn on(self, class: &str, title: &str) -> Self {
        self.with(|scene| scene.facts.target.window = Some(window(class, title)))
    }

    pub fn at(self, path: &str) -> Self {
        self.with(|scene| scene.facts.target.path = Some(path.into()))
    }

    pub fn at_site(self, site: &str) -> Self {
        self.with(|scene| scene.facts.target.site = Some(site.into()))
    }

    pub fn decided(&self, policy: &Policy) -> Decision {
        let Self { origin, action, facts, leased, grants, secret } = self;
        decide(
            policy,
            Case { origin, action, facts, confirm: false, leased: *leased, grants, secret: secret.as_ref() },
        )
    }

    fn under(&self, policy: &str) -> Verdict {
        self.decided(&parse(policy).unwrap()).verdict
    }

    fn shipped(&self) -> Verdict {
        self.under(DEFAULT_POLICY)
    }
}

const PERSON: Origin = Origin::Person { via: Via::Voice };

fn typing() -> Scene {
    model(json!({"do": "type", "text": "hello"}))
}

fn reading() -> Scene {
    model(json!({"do": "read_window"}))
}

fn writing(path: &str) -> Scene {
    model(json!({"do": "write", "path": path, "content": ""})).at(path)
}

fn running(line: &str) -> Scene {
    let words: Vec<&str> = line.split(' ').collect();
    model(json!({"do": "run", "command": words[0], "args": words[1..]}))
}

fn named(identity: &str, claimed: Option<&str>, role: Role) -> Origin {
    Origin::Model(Model {
        identity: identity.into(),
        claimed: claimed.map(Into::into),
        role,
        task: "task".into(),
    })
}

#[test]
fn the_shipped_policy_has_nothing_to_warn_of() {
    assert_eq!(parse(DEFAULT_POLICY).unwrap().warnings, [""; 0]);
}

#[test]
fn a_person_dictates_into_a_terminal_and_a_model_cannot_type_there() {
    assert_eq!(typing().on("foot", "").by(PERSON).shipped(), Allow);
    assert_eq!(typing().on("foot", "").shipped(), Deny);
    assert_eq!(reading().on("foot", "").shipped(), Allow);
    assert_eq!(typing().on("gedit", "").shipped(), Ask);
    assert_eq!(model(json!({"do": "dictate", "text": "", "submit": false})).on("gedit", "").shipped(), Deny);
}

#[test]
fn models_cannot_see_password_managers() {
    for class in ["1Password", "com.onepassword.OnePassword", "Bitwarden", "org.keepassxc.KeePassXC"] {
        assert_eq!(reading().on(class, "").shipped(), Deny, "{class}");
    }
}

#[test]
fn a_refusal_names_the_rule_and_its_line() {
    let policy =
        parse("{\"capabilities\": {\"observe\": \"allow\"},\n\"apps\": {\n\"class:vault\": \"deny\"}}")
            .unwrap();
    let rule = |scene: Scene| scene.decided(&policy).rule;
    assert_eq!(rule(reading().on("vault", "")), "apps \"class:vault\" is deny for see (policy.jsonc line 3)");
    assert_eq!(rule(reading().on("other", "")), "apps: no rule matches class:other");
    assert_eq!(rule(typing()), "capabilities: no rule matches type");
}

#[test]
fn a_title_tightens_and_never_loosens() {
    let policy = r#"{"capabilities": {"*": "allow"}, "workspaces": {"*": "allow"}, "apps": {
        "*": "allow", "class:vault": "deny", "title:*2FA*": "deny", "title:*docs*": "allow", "class:safe*": "allow", "gedit": "allow"}}"#;
    assert_eq!(reading().on("vault", "docs").under(policy), Deny);
    assert_eq!(reading().on("vault", "gedit").under(policy), Deny);
    assert_eq!(reading().on("chromium", "2FA").under(policy), Deny);
    assert_eq!(reading().on("chromium", "class:safe 2FA").under(policy), Deny);
    assert_eq!(reading().on("safe", "2FA").under(policy), Allow);
}

#[test]
fn rules_apply_in_file_order_even_where_a_key_is_a_number() {
    let switch = model(json!({"do": "workspace"})).with(|scene| {
        scene.facts.target.workspace = Some(Workspace { id: None, name: "3".into() });
    });
    assert_eq!(switch.under(r#"{"capabilities": "allow", "workspaces": {"*": "allow", "3": "deny"}}"#), Deny);
    assert_eq!(
        switch.under(r#"{"capabilities": "allow", "workspaces": {"3": "deny", "*": "allow"}}"#),
        Allow
    );
}

#[test]
fn omatrons_own_files_are_denied_whatever_the_policy_says() {
    let open = r#"{"capabilities": "allow", "paths": {"*": "allow", "~/.config/omatron/*": "allow"}}"#;
    assert_eq!(writing("/home/a/.config/omatron/policy.jsonc").under(open), Deny);
    assert_eq!(writing("/home/a/.bashrc").under(open), Ask);
    assert_eq!(writing("/home/a/notes").under(open), Allow);
}

#[test]
fn the_shipped_policy_guards_credentials_and_start_up_files() {
    for path in [
        "/home/a/.ssh/config",
        "/home/a/.bashrc",
        "/home/a/Work/x/.env",
        "/home/a/Work/x/.git/hooks/a",
        "/etc/passwd",
    ] {
        assert_eq!(writing(path).shipped(), Deny, "{path}");
    }
    assert_eq!(writing("/home/a/Documents/note.md").shipped(), Allow);
    assert_eq!(writing("/home/a/note.md").shipped(), Ask);
}

#[test]
fn command_rules_see_arguments_and_are_not_fooled_by_a_name() {
    let policy = r#"{"capabilities": "allow", "run": {"commands":
        {"*": "ask", "find": "allow", "git status*": "allow", "find -exec": "deny", "sudo": "deny"}}}"#;
    assert_eq!(running("git status -s").under(policy), Allow);
    assert_eq!(running("git push status").under(policy), Ask);
    assert_eq!(running("/usr/bin/find .").under(policy), Allow);
    assert_eq!(running("/tmp/find .").under(policy), Ask);
    assert_eq!(running("find . -name x -exec rm").under(policy), Deny);
    assert_eq!(running("/tmp/sudo").under(policy), Deny);
}

#[test]
fn what_runs_unasked_by_default_can_change_no_file() {
    let (policy, scene) = (parse(DEFAULT_POLICY).unwrap(), running("find . -delete"));
    assert_eq!(scene.shipped(), Allow);
    let terms = crate::terms::terms(&policy, &scene.origin, &scene.action, &scene.facts, None);
    assert!(terms.paths.0.iter().all(|rule| rule.value != Allow) && !terms.network);
    assert!(policy.commands.0.iter().all(|rule| rule.value.read_only || rule.value.verdict != Allow));
}

#[test]
fn forbidden_keys_are_refused_in_any_spelling() {
    for chord in ["win+l", "Alt Ctrl del", "ctrl+alt+F2", "shift+PrtSc"] {
        assert_eq!(
            model(json!({"do": "key", "keys": ["a", chord]})).on("gedit", "").shipped(),
            Deny,
            "{chord}"
        );
    }
}

#[test]
fn sites_bind_the_browser() {
    let policy = r#"{"capabilities": "allow", "sites": {"*": "allow", "*.bank.example": "deny"}, "browser": {"allowLocalhost": false}}"#;
    let open = |site: &str| model(json!({"do": "browser_open"})).at_site(site).under(policy);
    assert_eq!(open("https://example.org/"), Allow);
    for site in [
        "https://my.bank.example/",
        "file:///etc/passwd",
        "http://127.1:80/",
        "http://a.localhost/",
        "http://[::1]/",
    ] {
        assert_eq!(open(site), Deny, "{site}");
    }
}

#[test]
fn a_secret_goes_only_where_it_is_tied() {
    let policy = r#"{"capabilities": "allow", "sites": {"*": "allow"}, "apps": {"*": "allow"}, "workspaces": {"*": "allow"}}"#;
    let stored = Stored { site: Some("shop.example".into()), ..Stored::untied(Secret::new("x")) };
    let holding = |action: Value| model(action).with(|scene| scene.secret = Some(stored.clone()));
    let fill = |site: &str| {
        holding(json!({"do": "browser_type_secret", "ref": 1, "name": "a"})).at_site(site).under(policy)
    };
    assert_eq!(fill("https://shop.example/login"), Allow);
    assert_eq!(fill("https://shop.example.evil.test/"), Deny);
    assert_eq!(fill("http://shop.example/"), Deny);
    assert_eq!(holding(json!({"do": "type_secret", "name": "a"})).on("gedit", "").under(policy), Deny);
}

#[test]
fn a_name_that_a_client_gives_itself_only_narrows() {
    let policy = r#"{"capabilities": "allow", "agents": {"agent": {"observe": "allow"}, "claude": "allow", "codex": "deny"}}"#;
    let listing = |origin| model(json!({"do": "windows"})).by(origin).under(policy);
    assert_eq!(typing().by(named("agent", Some("claude"), Role::Agent)).under(policy), Deny);
    assert_eq!(typing().by(named("claude", Some("unlisted"), Role::Agent)).under(policy), Allow);
    assert_eq!(listing(named("agent", Some("codex"), Role::Agent)), Deny);
    assert_eq!(listing(named("gemini", None, Role::Agent)), Deny);
}

#[test]
fn proposals_ask_and_subagents_stay_off_the_desktop() {
    let listing = |role| model(json!({"do": "windows"})).by(named("a", None, role)).shipped();
    assert_eq!([Role::Agent, Role::Proposal, Role::Subagent].map(listing), [Allow, Ask, Deny]);
    assert_eq!(running("ls").by(named("sub-1", None, Role::Subagent)).shipped(), Allow);
}

#[test]
fn destructive_actions_ask_even_the_person_and_a_routine_cannot_answer() {
    let close = |class: &str| model(json!({"do": "window", "action": "close"})).on(class, "");
    assert_eq!(close("gedit").by(PERSON).shipped(), Allow);
    assert_eq!(close("foot").by(PERSON).shipped(), Ask);
    assert_eq!(close("foot").by(Origin::Person { via: Via::Routine }).shipped(), Deny);
    assert_eq!(model(json!({"do": "system", "control": {"power": "reboot"}})).by(PERSON).shipped(), Ask);
}

#[test]
fn turning_models_off_leaves_dictation() {
    let policy = r#"{"enabled": false, "capabilities": "allow"}"#;
    assert_eq!(typing().under(policy), Deny);
    assert_eq!(typing().by(PERSON).under(policy), Allow);
}

#[test]
fn a_lock_stops_desktop_work_only() {
    let locked = |scene: Scene| scene.with(|scene| scene.facts.locked = true).shipped();
    assert_eq!(locked(typing().by(PERSON)), Deny);
    assert_eq!(locked(running("ls")), Allow);
    assert_eq!(locked(model(json!({"do": "notify", "message": ""}))), Allow);
}

#[test]
fn a_job_stays_under_its_ceiling_and_is_never_queued() {
    let job = |scene: Scene| {
        let approved = vec![Capability::Run, Capability::Type, Capability::Secret];
        scene
            .by(Origin::Job { id: "j".into() })
            .with(|scene| drop(scene.grants.jobs.insert("j".into(), approved)))
            .shipped()
    };
    assert_eq!(job(running("df")), Allow);
    assert_eq!(job(typing().on("gedit", "")), Allow);
    assert_eq!(job(running("rm x")), Deny);
    assert_eq!(job(writing("/tmp/x")), Deny);
    assert_eq!(job(model(json!({"do": "type_secret", "name": "a"})).on("gedit", "")), Deny);
}

#[test]
fn a_grant_covers_one_model_one_app_and_one_task() {
    let mut grants = Grants::default();
    let scope = typing().on("gedit", "").decided(&parse(DEFAULT_POLICY).unwrap()).grantable.unwrap();
    grants.add(&Model::unnamed("task"), scope, true);
    let granted = |scene: Scene| Scene { grants: grants.clone(), ..scene }.shipped();
    assert_eq!(granted(typing().on("gedit", "")), Allow);
    assert_eq!(granted(typing().on("slack", "")), Ask);
    assert_eq!(granted(typing().on("gedit", "").by(Origin::Model(Model::unnamed("later")))), Ask);
    assert_eq!(granted(typing().on("gedit", "").by(named("other", None, Role::Agent))), Ask);
}

#[test]
fn a_slip_in_the_file_never_loosens_it() {
    let error = |text: &str| parse(text).unwrap_err().to_string();
    assert_eq!(
        error("{\n\"forbidKey\": []}"),
        "line 2: \"forbidKey\" is not known here; did you mean \"forbidKeys\"?"
    );
    assert_eq!(error("{\"enabled\": \"false\"}"), "line 1: \"enabled\" must be true or false");
    assert!(error("").contains("must be one"));
    let misspelt = r#"{"capabilities": "allow", "paths": {"*": "allow", "/tmp/*": "denny"}}"#;
    assert_eq!(writing("/tmp/x").under(misspelt), Deny);
    assert_eq!(parse(misspelt).unwrap().warnings.len(), 1);
}

#[test]
fn a_policy_in_the_first_omatrons_format_loads() {
    let text = "\u{feff}{ /* old */\r\n\"Enabled\": true, \"yolo\": {\"enabled\": false, \"maxMinutes\": 60},
        \"capabilities\": {\"launch\": \"Allow\", \"blender\": \"ask\",}, \"protectSelf\": true, \"audit\": true,
        \"launch\": {\"browser\": {\"command\": \"chromium --new-window\", \"args\": true, \"action\": \"allow\"},
            \"terminal\": \"foot\", \"editor\": {\"command\": [\"nvim\"], \"action\": \"deny\"}},
        \"write\": {\"maxBytes\": 0, \"backup\": true}, \"run\": {\"commands\": {}, \"cwd\": \"~\"},}";
    let launch =
        |app: &str, args: &[&str]| model(json!({"do": "launch", "app": app, "args": args})).under(text);
    assert_eq!([launch("browser", &[]), launch("terminal", &[]), launch("editor", &[])], [Allow, Ask, Deny]);
    assert_eq!([launch("browser", &["https://a.example"]), launch("terminal", &["sh"])], [Ask, Deny]);
    assert_eq!(parse(text).unwrap().launch["browser"].argv, ["chromium", "--new-window"]);
    assert_eq!(typing().by(PERSON).under(text), Allow);
}
