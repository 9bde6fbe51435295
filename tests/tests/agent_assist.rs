//! Tiers 2 and 3 over HTTP, against a scripted model.

use std::sync::{Arc, Mutex};

use omatron_tests::*;
use serde_json::{Value, json};
use xtask::scripted::{PRESS, Reply, ScriptedModel};

const VAGUE: &str = "i feel like getting back into my code";

struct Scene {
    desktop: Desktop,
    model: ScriptedModel,
    next: Arc<Mutex<Reply>>,
    person: Approver,
}

impl Scene {
    fn new() -> Self {
        let desktop = Desktop::start();
        let next = Arc::new(Mutex::new(Reply::Silence));
        let reply = next.clone();
        let model = ScriptedModel::start(&desktop, move |_| reply.lock().unwrap().clone()).unwrap();
        model.serve_as(&desktop, "openai-compatible", json!({})).unwrap();
        Self { person: Approver::start(&desktop), desktop, model, next }
    }

    fn model_replies(&self, reply: Reply) {
        *self.next.lock().unwrap() = reply;
    }

    fn model_answers(&self, answer: Value) {
        self.model_replies(Reply::text(answer));
    }

    /// Says something that brings up one card, and answers it.
    fn say(&mut self, text: &str, answer: &str) -> (Value, Output) {
        std::thread::scope(|scope| {
            let said = scope.spawn(|| {
                let output = self.desktop.ctl(&["say", text]);
                eprintln!("{output:?}");
                output
            });
            let card = self.person.question();
            self.person.answer(answer);
            (card, said.join().unwrap())
        })
    }

    #[track_caller]
    fn fails(&self, text: &str, code: i32, message: &str) {
        let output = self.desktop.ctl(&["say", text]);
        assert!(output.code == code && output.stderr.contains(message), "wanted {message:?}: {output:?}");
    }

    fn last_request(&self) -> xtask::scripted::Request {
        self.model.requests().pop().unwrap()
    }
}

fn workspace(n: &str) -> Value {
    json!({"kind": "intent", "intent": "workspace.switch", "slots": [{"name": "n", "value": n}]})
}

fn step(tool: &str, arguments: Value) -> Value {
    json!({"tool": tool, "arguments": arguments.to_string()})
}

#[test]
fn nothing_is_sent_before_tier_one_misses_or_while_models_are_off() {
    let scene = Scene::new();
    let desktop = &scene.desktop;
    desktop.sh(PRESS);
    desktop.ok(&["omatronctl", "say", "workspace two"]);
    desktop.ctl(&["why", VAGUE]);
    for (off, on) in [
        ("config set ai.assist off", "config unset ai.assist"),
        ("policy set enabled false", "policy set enabled true"),
        ("off", "on"),
        ("config unset ai.provider", "config get"),
    ] {
        desktop.sh(&format!("omatronctl {off}"));
        assert!([3, 4].contains(&desktop.ctl(&["say", VAGUE]).code), "{off}");
        desktop.sh(&format!("omatronctl {on}"));
    }
    assert!(scene.model.requests().is_empty());
}

#[test]
fn the_connection_opens_at_the_key_press_and_carries_nothing_until_the_miss() {
    let scene = Scene::new();
    let desktop = &scene.desktop;
    desktop.sh("openssl req -x509 -newkey ed25519 -nodes -keyout key.pem -out cert.pem -subj /CN=test \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE");
    let mut endpoint = desktop.spawn(&["python3", "-c", include_str!("agent_tls.py")]);
    endpoint.line_with("ready");
    scene.desktop.set("ai.endpoint", "https://127.0.0.1:8443/v1");
    scene.fails(VAGUE, 1, "certificate");

    desktop.sh(
        "systemctl --user set-environment SSL_CERT_FILE=$HOME/cert.pem; systemctl --user stop omatron-intent",
    );
    desktop.sh(PRESS);
    scene.fails(VAGUE, 4, "is not a command");
    let [early, late] = [(); 2].map(|()| serde_json::from_str::<Value>(&endpoint.line()).unwrap());
    assert_eq!(early, json!({"port": late["port"], "key": null, "body": ""}));
    assert!(late["key"] == "Bearer dummy-key" && late["body"].as_str().unwrap().contains(VAGUE));
}

#[test]
fn a_routed_intent_asks_even_where_the_policy_allows_and_can_be_kept() {
    let mut scene = Scene::new();
    scene.model_answers(workspace("4"));
    let (card, output) = scene.say(VAGUE, "deny");
    assert_eq!((output.code, scene.desktop.workspace()), (3, "1".into()));
    assert_eq!([&card["heard"], &card["who"]], [VAGUE, "openai-compatible"]);
    let (_, output) = scene.say(VAGUE, "once");
    assert!(output.stdout.contains("keep that"));
    assert_eq!(scene.desktop.workspace(), "4");
    assert!(scene.desktop.ok(&["omatronctl", "audit", "--json"]).contains("127.0.0.1"));

    let (card, output) = scene.say("Keep that.", "once");
    assert!(output.code == 0 && card.to_string().contains("Switch to workspace 4"), "{card}");
    scene.desktop.sh(&format!("swaymsg workspace 1; omatronctl say '{VAGUE}'"));
    assert_eq!((scene.desktop.workspace(), scene.model.requests().len()), ("4".into(), 2));
}

#[test]
fn one_card_covers_a_whole_plan() {
    let mut scene = Scene::new();
    let steps = [
        step("desktop_workspace", json!({"workspace": "5"})),
        step("desktop_write", json!({"path": "~/Documents/plan.txt", "content": "planned"})),
    ];
    scene.model_answers(json!({"kind": "plan", "steps": steps}));
    let (card, output) = scene.say(VAGUE, "once");
    assert_eq!((card["steps"].as_array().unwrap().len(), output.code), (2, 0));
    assert_eq!(scene.desktop.workspace(), "5");
    assert_eq!(scene.desktop.read("Documents/plan.txt").unwrap(), "planned");
    scene.desktop.set("ai.assist", "route");
    scene.fails(VAGUE, 4, "only routing");
    assert!(!scene.last_request().holds("desktop_write"));
}

#[test]
fn a_bad_answer_runs_nothing_and_each_failure_has_its_message() {
    let scene = Scene::new();
    let half_bad = [step("desktop_workspace", json!({"workspace": "5"})), step("desktop_shell", json!({}))];
    scene.desktop.set("ai.assist", "route+plan");
    for (reply, code, message) in [
        (Reply::text(json!({"kind": "none"})), 4, "is not a command"),
        (Reply::text(json!({"kind": "agent"})), 4, "the agent, which is off"),
        (Reply::text("Sure, switching now!"), 4, "no JSON"),
        (Reply::text(workspace("99")), 4, "cannot be used"),
        (Reply::text(json!({"kind": "intent", "intent": "workspace.switch"})), 4, "cannot be used"),
        (Reply::text(json!({"kind": "intent", "intent": "disk.wipe"})), 4, "disk.wipe"),
        (Reply::text(json!({"kind": "plan", "steps": half_bad})), 4, "desktop_shell"),
        (Reply::Refusal, 1, "declined"),
        (Reply::Error(429, "slow down"), 1, "try again in 7 s"),
        (Reply::Error(401, "bad"), 1, "did not accept the API key"),
        (Reply::Error(400, "dummy-key is odd"), 1, "[key] is odd"),
        (Reply::Error(529, "busy"), 1, "overloaded"),
    ] {
        scene.model_replies(reply);
        scene.fails(VAGUE, code, message);
    }
    scene.model_replies(Reply::Silence);
    let asked = scene.model.requests().len();
    let mut waiting = scene.desktop.spawn(&["omatronctl", "say", VAGUE]);
    wait_until("the request", || scene.model.requests().len() > asked);
    scene.desktop.ok(&["omatronctl", "cancel"]);
    assert_eq!(waiting.finish(), 3);
    scene.desktop.set("ai.timeoutSeconds", "1");
    scene.fails(VAGUE, 1, "did not answer within 1 s");
    scene.desktop.set("ai.timeoutSeconds", "60");
    scene.desktop.set("ai.endpoint", &format!("http://{}", scene.desktop.listen().local_addr().unwrap()));
    scene.fails(VAGUE, 1, "cannot reach 127.0.0.1");
    assert_eq!(scene.desktop.workspace(), "1");
}

#[test]
fn each_request_is_the_one_that_the_vendors_sdk_sends() {
    let sdks =
        tools::python("model-sdks", &["anthropic==2.25.0", "openai==3.80.0", "ollama==0.6.5"]).unwrap();
    let mut scene = Scene::new();
    for (provider, n) in [("anthropic", "2"), ("openai-compatible", "3"), ("ollama", "4")] {
        scene.model.serve_as(&scene.desktop, provider, json!({})).unwrap();
        scene.model_answers(workspace(n));
        assert!(scene.desktop.ok(&["omatronctl", "agent", "test"]).contains("answered in"));
        scene.say(VAGUE, "once");
        assert_eq!(scene.desktop.workspace(), n);

        let ours = scene.last_request();
        let argv =
            [&format!("{sdks}/bin/python"), "-c", include_str!("agent_sdks.py"), provider, &scene.model.url];
        let output = scene.desktop.run_with_stdin(&argv, ours.body.to_string());
        assert_eq!(output.stdout.trim(), workspace(n).to_string(), "{}", output.stderr);
        let mut theirs = scene.last_request();
        theirs.body.as_object_mut().unwrap().retain(|_, value| *value != json!([]));
        assert_eq!((&ours.path, &ours.body), (&theirs.path, &theirs.body));
        for header in ["authorization", "anthropic-version", "x-api-key", "content-type"] {
            assert_eq!(ours.headers.get(header), theirs.headers.get(header), "{provider}");
        }
    }
}

#[test]
fn a_generic_word_is_asked_about_once() {
    let mut scene = Scene::new();
    let entry = "[Desktop Entry]\nType=Application\nName=Postbox\nExec=foot --app-id postbox\n";
    scene.desktop.write(".local/share/applications/postbox.desktop", entry);
    scene.model_answers(json!({"kind": "ask", "word": "email", "question": "Postbox or Gmail?"}));
    scene.fails("get my email up", 4, "Postbox or Gmail?");
    let slots = json!([{"name": "app", "value": "postbox"}]);
    scene.model_answers(json!({"kind": "intent", "intent": "app.open", "slots": slots, "replies": true}));
    assert_eq!(scene.say("Postbox.", "once").1.code, 0);
    assert!(scene.last_request().holds("get my email up"));

    scene.desktop.ok(&["omatronctl", "say", "get my email up"]);
    assert_eq!(scene.model.requests().len(), 2);
    scene.model_answers(json!({"kind": "none"}));
    scene.fails("anything new by email lately", 4, "not a command");
    assert!(scene.last_request().holds("email: Postbox"));
}

#[test]
fn a_draft_is_saved_only_once_it_is_approved() {
    let mut scene = Scene::new();
    let draft = |script: &str| json!({"name": "joke", "phrases": ["tell me a joke"], "script": script, "lang": "bash"});
    scene.desktop.write(
        ".config/omatron/commands.jsonc",
        r#"{"deploy": {"phrase": "ship it", "run": "echo hunter2"}}"#,
    );
    scene.model_answers(draft("echo first >~/joke"));
    let (card, _) = scene.say("add a command that tells a joke", "deny");
    assert!(card["steps"][0]["detail"].as_str().unwrap().contains("echo first >~/joke"), "{card}");
    assert!(!scene.desktop.read(".config/omatron/commands.jsonc").unwrap().contains("joke"));
    scene.say("add a command that tells a joke", "once");
    scene.fails("add a command that tells a joke", 4, "would replace");
    assert_eq!(scene.desktop.read("joke"), None);

    scene.model_answers(draft("echo second >~/joke"));
    scene.say("change my joke command to be funnier", "once");
    assert!(scene.last_request().holds("echo first") && !scene.last_request().holds("hunter2"));
    scene.desktop.ok(&["omatronctl", "say", "tell me a joke"]);
    scene.desktop.wait_sh("grep second joke");

    let routine = |when| json!({"name": "standup", "when": when, "steps": [step("desktop_workspace", json!({"workspace": "2"}))]});
    scene.model_answers(routine("every weekday at 9 am"));
    scene.say("add a routine that shows my standup notes", "once");
    scene.model_answers(routine("every weekday at 10 am"));
    scene.say("change my standup routine to an hour later", "once");
    let jobs = scene.desktop.json(&["omatronctl", "jobs", "--json"]);
    assert_eq!((jobs.as_array().unwrap().len(), &jobs[0]["when"]), (1, &json!("every weekday at 10 am")));
}

#[test]
fn the_hand_off_is_off_by_default_and_asks_every_time() {
    let mut scene = Scene::new();
    scene
        .desktop
        .write(".local/bin/omarchy-agent-prompt", "#!/bin/sh\nprintf '%s\\n' \"$#: $1\" >>~/handed\n");
    scene.desktop.sh("chmod +x .local/bin/omarchy-agent-prompt");
    scene.model_answers(json!({"kind": "agent"}));
    scene.fails("summarise this repo", 3, "your model is local");
    scene.desktop.set("agent.handOff", "true");
    let (card, _) = scene.say("summarise $HOME; then %h", "once");
    assert_eq!(card["offers"], json!(["once"]));
    scene.desktop.set("ai.provider", "none");
    assert_eq!(scene.say("summarise this repo", "deny").1.code, 3);
    assert_eq!(scene.desktop.wait_sh("grep . handed"), "1: summarise $HOME; then %h");
}

#[test]
fn omarchys_default_agent_is_suggested_first() {
    let desktop = Desktop::start();
    desktop.sh("mkdir -p .local/bin; touch .local/bin/{claude,codex}");
    desktop.write(".config/omarchy/defaults/agent", "codex\n");
    let list = desktop.json(&["omatronctl", "agent", "providers", "--json"]);
    assert_eq!([&list[0]["id"], &list[1]["id"]], ["codex", "claude"]);
    assert_eq!([&list[0]["suggested"], &list[1]["suggested"], &list[2]["installed"]], [true, false, false]);
    let setup = desktop.ok(&["omatronctl", "setup", "--yes", "--no-model"]);
    assert!(setup.contains("gpt-6-luna") && setup.contains("config set ai.provider codex"), "{setup}");
}
