//! The JSON lines that the CLIs speak on their stdio, as state machines without I/O. In each, a CLI can
//! be started long before it is given a prompt.

mod acp;
mod app_server;
mod stream_json;

pub use acp::Acp;
pub use app_server::AppServer;
use serde_json::{Value, json};
pub use stream_json::StreamJson;

pub trait Dialect: Send + Sync {
    fn open(&self) -> Sign;
    fn prompt(&self, text: &str) -> Value;
    fn read(&mut self, line: &Value) -> Vec<Sign>;
}

#[derive(Debug, PartialEq)]
pub enum Sign {
    Send(Value),
    Ready,
    Said(String),
    Tool { id: String, name: String },
    ToolEnded { id: String },
    Done,
    Failed(String),
}

/// JSON-RPC ids: each dialect makes these three calls, once each.
const HELLO: u64 = 1;
const SESSION: u64 = 2;
const PROMPT: u64 = 3;

fn call(id: u64, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

/// What any JSON-RPC peer's errors and requests come to. Its requests are for more rights.
fn common(line: &Value) -> Option<Sign> {
    if let Some(error) = line.get("error") {
        let details = error["data"]["details"].as_str();
        return Some(Sign::Failed(details.map_or_else(|| text(&error["message"]), Into::into)));
    }
    let id = line.get("id").filter(|_| line.get("method").is_some())?;
    Some(Sign::Send(json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "refused"}})))
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_for_more_rights_is_refused() {
        let request = json!({"id": PROMPT, "method": "session/request_permission", "params": {}});
        for signs in [Acp::default().read(&request), AppServer::new("").read(&request)] {
            std::assert_matches!(&signs[..], [Sign::Send(reply)] if reply["error"].is_object());
        }
    }

    #[test]
    fn a_tool_that_is_not_ours_ends_the_run() {
        let init =
            json!({"type": "system", "subtype": "init", "tools": ["mcp__desktop__desktop_run", "Bash"]});
        std::assert_matches!(&StreamJson.read(&init)[..], [Sign::Failed(why)] if why.contains("Bash"));
        let shell = json!({"method": "item/started", "params": {"item": {"type": "commandExecution"}}});
        std::assert_matches!(&AppServer::new("").read(&shell)[..], [Sign::Failed(_)]);
    }
}
