//! Codex's `app-server`.

use serde_json::{Value, json};

use super::{Dialect, HELLO, PROMPT, SESSION, Sign, call, common, text};

pub struct AppServer {
    system: String,
    thread: Value,
}

impl AppServer {
    pub fn new(system: &str) -> Self {
        Self { system: system.into(), thread: Value::Null }
    }
}

impl Dialect for AppServer {
    fn open(&self) -> Sign {
        let client = json!({"name": "omatron", "version": env!("CARGO_PKG_VERSION")});
        Sign::Send(call(HELLO, "initialize", json!({"clientInfo": client})))
    }

    fn prompt(&self, text: &str) -> Value {
        call(
            PROMPT,
            "turn/start",
            json!({"threadId": self.thread, "input": [{"type": "text", "text": text}]}),
        )
    }

    fn read(&mut self, line: &Value) -> Vec<Sign> {
        if let Some(sign) = common(line) {
            return vec![sign];
        }
        match line["id"].as_u64() {
            Some(HELLO) => {
                let thread = json!({"ephemeral": true, "baseInstructions": self.system});
                vec![
                    Sign::Send(json!({"method": "initialized"})),
                    Sign::Send(call(SESSION, "thread/start", thread)),
                ]
            }
            Some(SESSION) => {
                self.thread = line["result"]["thread"]["id"].clone();
                vec![Sign::Ready]
            }
            _ => notice(line).into_iter().collect(),
        }
    }
}

fn notice(line: &Value) -> Option<Sign> {
    let (item, turn) = (&line["params"]["item"], &line["params"]["turn"]);
    Some(match (line["method"].as_str()?, item["type"].as_str().unwrap_or_default()) {
        ("item/started", "mcpToolCall") => Sign::Tool { id: text(&item["id"]), name: text(&item["tool"]) },
        ("item/started", own @ ("commandExecution" | "fileChange" | "webSearch" | "imageView")) => {
            Sign::Failed(format!("it used its own tool {own}, so it was stopped"))
        }
        ("item/completed", "mcpToolCall") => Sign::ToolEnded { id: text(&item["id"]) },
        ("item/completed", "agentMessage") => Sign::Said(text(&item["text"])),
        ("turn/completed", _) if turn["status"] == "completed" => Sign::Done,
        ("turn/completed", _) => Sign::Failed(text(turn["error"].get("message").unwrap_or(&turn["status"]))),
        _ => return None,
    })
}
