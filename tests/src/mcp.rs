//! A small MCP client, for tests that act as a model.

use serde_json::{Value, json};

use crate::{Process, Session};

pub struct Client {
    pub process: Process,
    last_id: u64,
}

#[derive(Debug)]
pub struct Reply {
    pub is_error: bool,
    /// Its text blocks, one after another.
    pub text: String,
    /// A PNG file in Base64.
    pub image: Option<String>,
}

impl Reply {
    /// What stands between the first marks for untrusted content.
    pub fn data(&self) -> String {
        let lines = self.text.lines().skip_while(|line| !line.starts_with("<untrusted-")).skip(1);
        lines.take_while(|line| !line.starts_with("</untrusted-")).collect::<Vec<_>>().join("\n")
    }
}

impl Client {
    pub fn start(session: &Session) -> Self {
        Self::start_as(session, "agent", "test")
    }

    pub fn start_as(session: &Session, identity: &str, claimed: &str) -> Self {
        let mut client =
            Self { process: session.spawn(&["omatronctl", "mcp", "--as", identity]), last_id: 0 };
        let about = json!({"name": claimed, "version": "1"});
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": about});
        let id = client.send("initialize", hello);
        client.response(id);
        client.notify("notifications/initialized", json!({}));
        client
    }

    /// Sends a request, and gives its id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.process.send(json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.process.send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    #[track_caller]
    pub fn response(&mut self, id: u64) -> Value {
        loop {
            let message: Value = serde_json::from_str(&self.process.line()).unwrap();
            if message["id"] == id {
                return message;
            }
        }
    }

    pub fn tools(&mut self) -> Vec<String> {
        let id = self.send("tools/list", json!({}));
        let listed = self.response(id);
        let tools = listed["result"]["tools"].as_array().unwrap_or_else(|| panic!("{listed}"));
        tools.iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
    }

    /// Starts a call of `desktop_TOOL` or of a `command_…`, with progress, and gives its id.
    pub fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        let name = if tool.starts_with("command_") { tool.into() } else { format!("desktop_{tool}") };
        let meta = json!({"progressToken": self.last_id + 1});
        self.send("tools/call", json!({"name": name, "arguments": arguments, "_meta": meta}))
    }

    /// A broken connection counts as an error too.
    #[track_caller]
    pub fn reply(&mut self, id: u64) -> Reply {
        let response = self.response(id);
        let blocks = || response["result"]["content"].as_array().into_iter().flatten();
        let texts = blocks().map(|block| &block["text"]).chain([&response["error"]["message"]]);
        Reply {
            is_error: response["result"]["isError"] == true || response["error"].is_object(),
            text: texts.filter_map(Value::as_str).collect::<Vec<_>>().join("\n"),
            image: blocks().find_map(|block| block["data"].as_str()).map(String::from),
        }
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        let id = self.begin(tool, arguments);
        self.reply(id)
    }

    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> Reply {
        let reply = self.call(tool, arguments);
        assert!(!reply.is_error, "{tool}: {}", reply.text);
        reply
    }

    /// The text of a call that must be refused.
    #[track_caller]
    pub fn refused(&mut self, tool: &str, arguments: Value) -> String {
        self.ends_in("REFUSED:", tool, arguments)
    }

    /// The text of a call that must be allowed and not work.
    #[track_caller]
    pub fn failed(&mut self, tool: &str, arguments: Value) -> String {
        self.ends_in("FAILED:", tool, arguments)
    }

    #[track_caller]
    fn ends_in(&mut self, label: &str, tool: &str, arguments: Value) -> String {
        let reply = self.call(tool, arguments);
        assert!(reply.is_error && reply.text.starts_with(label), "{tool}: {}", reply.text);
        reply.text
    }
}
