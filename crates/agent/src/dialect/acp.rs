//! The Agent Client Protocol, which Gemini CLI and OpenCode speak.

use std::mem;

use serde_json::{Value, json};

use super::{Dialect, HELLO, PROMPT, SESSION, Sign, call, common, text};
use crate::cli::WORK;

#[derive(Default)]
pub struct Acp {
    session: Value,
    /// The pieces of a message so far. Nothing marks its end but what comes next.
    saying: String,
}

impl Dialect for Acp {
    fn open(&self) -> Sign {
        Sign::Send(call(HELLO, "initialize", json!({"protocolVersion": 1, "clientCapabilities": {}})))
    }

    fn prompt(&self, text: &str) -> Value {
        let prompt = json!([{"type": "text", "text": text}]);
        call(PROMPT, "session/prompt", json!({"sessionId": self.session, "prompt": prompt}))
    }

    fn read(&mut self, line: &Value) -> Vec<Sign> {
        if let Some(sign) = common(line) {
            return vec![sign];
        }
        let (result, update) = (&line["result"], &line["params"]["update"]);
        let id = text(&update["toolCallId"]);
        match (line["id"].as_u64(), update["sessionUpdate"].as_str()) {
            (Some(HELLO), _) => {
                vec![Sign::Send(call(SESSION, "session/new", json!({"cwd": WORK, "mcpServers": []})))]
            }
            (Some(SESSION), _) => {
                self.session = result["sessionId"].clone();
                vec![Sign::Ready]
            }
            (Some(PROMPT), _) if result["stopReason"] == "end_turn" => vec![self.said(), Sign::Done],
            (Some(PROMPT), _) => {
                vec![Sign::Failed(format!("it stopped early ({})", text(&result["stopReason"])))]
            }
            (_, Some("agent_message_chunk")) => {
                self.saying += update["content"]["text"].as_str().unwrap_or_default();
                Vec::new()
            }
            (_, Some("tool_call")) => vec![self.said(), Sign::Tool { id, name: text(&update["title"]) }],
            (_, Some("tool_call_update"))
                if matches!(update["status"].as_str(), Some("completed" | "failed")) =>
            {
                vec![Sign::ToolEnded { id }]
            }
            _ => Vec::new(),
        }
    }
}

impl Acp {
    fn said(&mut self) -> Sign {
        Sign::Said(mem::take(&mut self.saying))
    }
}
