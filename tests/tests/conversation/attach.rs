use xtask::scripted::{Reply, ScriptedModel};

use crate::*;

#[test]
fn an_attached_agent_gets_the_requests_and_the_model_no_desktop() {
    let (caller, mut model) = Caller::with_model("openai");
    let mut agent = caller.spawn(&["omatronctl", "talk", "--attach"]);
    agent.send(json!({"type": "context", "text": "Fixing the parser", "instructions": "Be terse."}));
    let setup = model.expect("You are Omatron");
    assert_holds(&setup, &["Fixing the parser", "Be terse.", "ask_agent"]);
    assert!(!setup.contains("desktop_") && !setup.contains("agent_task"), "{setup}");
    agent.line_with("live");

    model.act(json!(["call", "one", "desktop_workspace", {"workspace": "5"}]));
    assert_holds(&model.expect("function_call_output"), &["no tool called"]);
    assert_eq!(caller.workspace(), "1");
    model.act(json!(["call", "two", "ask_agent", {"request": "Run the tests"}]));
    assert_eq!(agent.line_with("request"), r#"{"type":"request","text":"Run the tests"}"#);
    agent.send("not JSON");
    agent.line_with("cannot use that line");
    for (kind, text) in [("context", "Now the lexer"), ("progress", "Compiling"), ("result", "All pass")] {
        agent.send(json!({"type": kind, "text": text}));
        model.expect(text);
    }
    agent.send(json!({"type": "mute", "muted": true}));
    agent.line_with(r#""muted":true"#);

    let attach = |input: &str| caller.run_with_stdin(&["omatronctl", "talk", "--attach"], input).stderr;
    assert_holds(&attach(r#"{"type": "context"}"#), &["under way already"]);
    assert_holds(&attach(r#"{"type": "result", "text": ""}"#), &["first line"]);
    assert_holds(&attach(&"x".repeat(300_000)), &["bytes at most"]);
    assert_eq!(agent.finish(), 0);
    assert_eq!(caller.call()["phase"], "off");
}

#[test]
fn a_request_begun_over_an_answer_reaches_the_agent_only_when_repeated() {
    let [hasty, repeated] = ["Please delete all the old files.", "Please read the notes."].map(said);
    let mut caller = Caller::start();
    let mut agent = caller.spawn(&["omatronctl", "talk", "--attach"]);
    agent.send(json!({"type": "context"}));
    agent.line_with("live");
    agent.send(json!({"type": "result", "text": MONOLOGUE.repeat(2)}));
    caller.turn("omatron");
    (0..40).for_each(|_| caller.wait_until_speaking());

    live::speak_in_time(&caller, &hasty).unwrap();
    assert_holds(&caller.turn("omatron"), &["Say that again"]);
    caller.wait_until_speaking();
    caller.wait_until_silent();
    live::speak_in_time(&caller, &repeated).unwrap();
    assert_holds(&agent.line_with(r#""type":"request""#), &["the notes"]);
}

#[test]
fn the_real_pi_hears_a_request_and_its_progress_and_result_are_spoken() {
    let (pi, request) = (tools::npm("pi", &xtask::check::PI).unwrap(), said("Please read the notes."));
    let mut caller = Caller::start();
    let (finish, finished) = std::sync::mpsc::channel::<()>();
    let finished = std::sync::Mutex::new(finished);
    let model = ScriptedModel::start(&caller, move |request| match request.results().len() {
        0 => Reply::Call("read", json!({"path": "notes.txt"})),
        _ => {
            let _ = finished.lock().unwrap().recv();
            Reply::text("The notes are about **otters**.")
        }
    });
    let model = model.unwrap();
    let provider = json!({"baseUrl": format!("{}/v1", model.url), "api": "openai-completions", "apiKey": "dummy-key", "models": [{"id": "scripted"}]});
    caller.write(".pi/agent/models.json", json!({"providers": {"scripted": provider}}).to_string());
    caller.write("notes.txt", "Otters hold hands.");
    caller.write("omatron.ts", std::fs::read(checkout().join("pi-extension/omatron.ts")).unwrap());
    let command = format!(
        "PATH={pi}/node_modules/.bin:$PATH exec pi --offline --mode rpc -e omatron.ts --model scripted/scripted"
    );
    let mut session = caller.spawn(&["sh", "-c", &command]);

    session.send(json!({"type": "prompt", "message": "/talk"}));
    session.line_with("voice: live");
    caller.play(&request);
    assert_eq!(caller.turn("omatron"), "Using read.");
    drop(finish);
    assert_holds(&caller.turn("omatron"), &["otters"]);
    caller.wait_until_speaking();
    assert!(model.requests().iter().any(|it| it.holds("read the notes") && it.holds("Otters hold hands.")));

    session.send(json!({"type": "prompt", "message": "/talk mute"}));
    session.line_with("voice: muted");
    session.finish();
    caller.wait_for_call("phase", "off");
}
