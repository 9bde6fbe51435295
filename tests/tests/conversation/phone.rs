use crate::*;

fn link(desktop: &Desktop) -> String {
    desktop.json(&["omatronctl", "phone", "--json", "--bind", "127.0.0.1"])["url"].as_str().unwrap().into()
}

struct Chromium(Process);

impl Chromium {
    fn ask(&mut self, verb: &str, argument: &str) -> Value {
        self.0.send(json!([verb, argument]));
        serde_json::from_str(&self.0.line()).unwrap()
    }

    fn tap(&mut self, button: &str) {
        self.ask("touch", button);
        self.ask("lift", "");
    }

    #[track_caller]
    fn wait(&mut self, condition: &str) {
        let holds = || self.ask("evaluate", &format!("Boolean({condition})")) == true;
        if let Err(error) = xtask::desktop::wait_until(condition, holds) {
            panic!("{error}; the page says {}", self.ask("evaluate", "document.body.innerText"));
        }
    }

    #[track_caller]
    fn wait_for_text(&mut self, text: &str) {
        self.wait(&format!("document.body.innerText.includes({text:?})"));
    }

    /// Until the meter has shown the speech, and then a second of silence.
    fn hear_out(&mut self) {
        let watch =
            "spoke = 0; new MutationObserver(() => { if (meter.ariaValueNow > 50) spoke = Date.now() })";
        self.ask("evaluate", &format!("{watch}.observe(meter, {{attributes: true}})"));
        self.wait("spoke && Date.now() - spoke > 1000");
    }
}

#[test]
fn chromium_speaks_dictates_types_and_converses() {
    let mut caller = Caller::start();
    caller.ok(&["sox", &said("Workspace three."), "-r48000", "spoken.wav", "pad", "1", "1"]);
    let argv = [
        &live::python().unwrap(),
        "-c",
        include_str!("chromium.py"),
        &link(&caller),
        &format!("{HOME}/spoken.wav"),
    ];
    let mut page = Chromium(caller.spawn(&argv));
    page.0.line_with("ready");
    page.wait_for_text("Ready");
    let arrives = |caller: &Caller, workspace: &str| {
        wait_until("the workspace to change", || caller.workspace() == workspace);
        caller.ok(&["swaymsg", "workspace 1"]);
    };

    page.ask("touch", "hold");
    page.hear_out();
    assert_eq!(caller.workspace(), "1", "nothing happens while the button is held");
    page.ask("lift", "");
    arrives(&caller, "3");
    page.wait("document.querySelector('.omatron')");

    page.tap("dictate");
    page.hear_out();
    page.tap("dictate");
    page.wait("/space/i.test(text.value)");
    assert_eq!(caller.workspace(), "1");
    page.ask("evaluate", "text.value = 'workspace 4'");
    page.tap("send");
    arrives(&caller, "4");
    page.ask("evaluate", "text.value = '<img src=x>'");
    page.tap("send");
    page.wait_for_text("\"<img src=x>\" is not a command");

    page.ask("evaluate", "{ const start = AudioBufferSourceNode.prototype.start; AudioBufferSourceNode.prototype.start = function (at) { window.played = true; start.call(this, at) } }");
    page.tap("converse");
    arrives(&caller, "3");
    caller.turn("omatron");
    page.wait("window.played");
    assert!(caller.call()["phone"] == true && !caller.is_recording());
    page.wait("document.documentElement.scrollWidth <= 360 && document.body.scrollHeight <= 700");
    page.ask("photograph", "page.png");
    caller.keep_picture("page.png", "phone");

    caller.talk("unmute");
    page.wait_for_text("Talking at the desk");
    page.tap("hang-up");
    caller.wait_for_call("phase", "off");
}

struct Visitors {
    process: Process,
    origin: String,
    socket: String,
}

impl Visitors {
    fn of(desktop: &Desktop, url: &str) -> Self {
        let (origin, query) = url.split_once("/?").unwrap();
        let process = desktop.spawn(&[&live::python().unwrap(), "-c", include_str!("visitor.py")]);
        Self {
            process,
            origin: origin.into(),
            socket: format!("{}/socket?{query}", origin.replace("https", "wss")),
        }
    }

    fn act(&mut self, line: Value) -> String {
        self.process.send(line);
        self.process.line()
    }

    fn open(&mut self, name: &str) -> String {
        self.act(json!([name, "open", self.socket, self.origin]))
    }

    #[track_caller]
    fn ask(&mut self, name: &str, command: Value, answer: &str) {
        self.act(json!([name, "send", command]));
        assert_eq!(self.act(json!([name, "until", answer])), "ok");
    }
}

#[test]
fn only_the_link_and_the_page_itself_get_in_and_only_within_bounds() {
    let desktop = Desktop::start();
    desktop.ok(&["omatronctl", "talk", "status"]);
    assert_eq!(desktop.ok(&["ss", "-Hltn"]), "");
    assert_eq!(desktop.ctl(&["phone", "--bind", "0.0.0.0"]).code, 2);
    let url = link(&desktop);
    assert_holds(&desktop.ok(&["omatronctl", "phone"]), &[&url, "█"]);
    let status =
        |url: &str, header: &str| desktop.ok(&["curl", "-sko/dev/null", "-w%{http_code}", "-H", header, url]);
    let mut visitors = Visitors::of(&desktop, &url);
    let (socket, origin) = (visitors.socket.clone(), visitors.origin.clone());
    assert_eq!(
        [&url, &origin, &format!("{url}x")].map(|url| status(url, "Accept: */*")),
        ["200", "401", "401"]
    );
    assert_eq!(status(&url, "Host: elsewhere.example"), "403");
    for (socket, origin, answer) in [
        (socket.split('?').next().unwrap(), json!(origin), "401"),
        (&socket[..socket.len() - 1], json!(origin), "401"),
        (&socket, json!("https://elsewhere.example"), "403"),
        (&socket, json!(null), "403"),
    ] {
        assert_eq!(visitors.act(json!(["stranger", "open", socket, origin])), answer, "{socket} {origin}");
    }

    (1..=8).for_each(|name| assert_eq!(visitors.open(&name.to_string()), "ok"));
    assert_eq!(visitors.open("9"), "503");
    for (name, verb, argument, end) in [
        ("1", "sound", json!([20_000]), "closed 1009"),
        ("2", "sound", json!(vec![16_000; 100]), "closed 1008"),
        ("3", "send", json!({"do": "approve"}), "closed 1003"),
    ] {
        visitors.act(json!([name, verb, argument]));
        assert_eq!(visitors.act(json!([name, "until", "never"])), end);
    }
    desktop.set("command.confirm", "always");
    let mut card = Approver::start(&desktop);
    visitors.act(json!(["4", "send", {"do": "say", "text": "workspace 4"}]));
    card.question();
    assert_eq!(desktop.workspace(), "1");
    card.answer("once");
    assert_eq!(visitors.act(json!(["4", "until", "reply"])), "ok");

    desktop.ok(&["omatronctl", "phone", "stop"]);
    assert_holds(&visitors.act(json!(["4", "until", "never"])), &["closed"]);
    assert_eq!(visitors.open("late"), "nothing listens");
    link(&desktop);
    assert_eq!(visitors.open("late"), "401");

    desktop.sh("omatronctl phone stop; omatronctl config set conversation.phone.linkSeconds 1");
    let mut visitors = Visitors::of(&desktop, &link(&desktop));
    wait_until("the link to expire", || desktop.ok(&["omatronctl", "phone", "status", "--json"]) == "null");
    assert_eq!(visitors.open("late"), "nothing listens");
}

#[test]
fn one_browser_has_the_microphone_and_a_reconnect_does_not_unmute() {
    let (caller, mut model) = Caller::with_model("gemini");
    let mut visitors = Visitors::of(&caller, &link(&caller));
    let heard = || caller.read_bytes("heard.raw").unwrap_or_default().len();
    assert_eq!(["first", "second"].map(|name| visitors.open(name)), ["ok"; 2]);
    visitors.ask("first", json!({"do": "converse"}), "live");
    visitors.act(json!(["first", "sound", [1000]]));
    wait_until("the first browser's sound", || heard() == 1000);

    visitors.ask("second", json!({"do": "converse"}), r#""yours":true"#);
    visitors.act(json!(["first", "until", r#""yours":false"#]));
    visitors.act(json!(["first", "sound", [2000]]));
    visitors.act(json!(["second", "sound", [4000]]));
    wait_until("the second browser's sound", || heard() == 5000);
    model.act(json!(["say", "Hello", caller.long_reply()]));
    visitors.act(json!(["second", "until", "sound"]));

    visitors.act(json!(["second", "close"]));
    caller.wait_for_call("muted", true);
    visitors.open("second");
    visitors.act(json!(["second", "sound", [8000]]));
    visitors.ask("second", json!({"do": "say", "text": "typed words"}), "done");
    model.expect("typed words");
    assert_eq!((heard(), caller.call()["muted"].clone(), caller.is_recording()), (5000, true.into(), false));
}

#[test]
fn a_take_acts_only_once_it_is_released() {
    let desktop = Desktop::with_voice();
    for (file, words) in [("three.raw", "Workspace three."), ("one.raw", "Go to workspace one.")] {
        desktop.ok(&["sox", &said(words), "-r16000", "-b16", file, "pad", "0", "0.5"]);
    }
    desktop.ok(&["swaymsg", "workspace 5"]);
    let mut visitors = Visitors::of(&desktop, &link(&desktop));
    let mut speak = |name: &str, file: &str, end: Value| {
        visitors.open(name);
        visitors.act(json!([name, "send", {"do": "command"}]));
        visitors.act(json!([name, "speak", file]));
        visitors.act(end);
    };
    speak("unsure", "three.raw", json!(["unsure", "send", {"do": "discard"}]));
    speak("gone", "three.raw", json!(["gone", "close"]));
    speak("sure", "one.raw", json!(["sure", "send", {"do": "release"}]));
    wait_until("workspace 1", || desktop.workspace() == "1");
    assert!(!desktop.ok(&["omatronctl", "audit"]).contains("workspace 3"));
}
