//! A scripted model on loopback. It stands in for the APIs of Anthropic, OpenAI, Google and Ollama.

mod wire;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::desktop::{Desktop, tools};

pub const CLIS: [&str; 4] = ["claude", "codex", "gemini", "opencode"];
/// What Speech does when the command key goes down.
pub const PRESS: &str =
    "busctl --user call org.omatron.Intent1 /org/omatron/Intent1 org.omatron.Intent1 Prepare";
const PACKAGES: [&str; 4] = [
    "@anthropic-ai/claude-code@2.1.361",
    "@openai/codex@0.183.0",
    "@google/gemini-cli@0.72.0",
    "opencode-ai@1.19.6",
];

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

#[derive(Clone, Debug)]
pub enum Reply {
    Text(String),
    /// A call of one of Omatron's tools, by the name that the client knows it under.
    Call(&'static str, Value),
    Refusal,
    Error(u16, &'static str),
    Page(String),
    /// Keeps the connection until the client leaves.
    Silence,
}

impl Reply {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }
}

pub struct ScriptedModel {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl ScriptedModel {
    pub fn start(
        desktop: &Desktop,
        script: impl Fn(&Request) -> Reply + Send + Sync + 'static,
    ) -> Result<Self> {
        let listener = desktop.in_network(|| TcpListener::bind("127.0.0.1:0"))??;
        let model = Self { url: format!("http://{}", listener.local_addr()?), requests: Arc::default() };
        let (requests, script) = (model.requests.clone(), Arc::new(script));
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (requests, script) = (requests.clone(), script.clone());
                thread::spawn(move || {
                    let request = Request::read(&stream)?;
                    requests.lock().expect("no holder panics").push(request.clone());
                    match script(&request) {
                        Reply::Silence => drop(stream.read(&mut [0])?),
                        reply => stream.write_all(wire::response(&request, &reply).as_bytes())?,
                    }
                    anyhow::Ok(())
                });
            }
        });
        Ok(model)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().expect("no holder panics").clone()
    }

    /// Makes it the provider, with a dummy key. A CLI is installed from npm. `agent` holds that section's settings.
    pub fn serve_as(&self, desktop: &Desktop, provider: &str, agent: Value) -> Result<()> {
        if CLIS.contains(&provider) {
            let prefix = tools::npm("agent-clis", &PACKAGES)?;
            desktop.sh(&format!(
                "mkdir -p .local/bin; ln -sf {prefix}/node_modules/.bin/{provider} .local/bin/"
            ));
        }
        let version = if ["codex", "opencode", "openai-compatible"].contains(&provider) { "/v1" } else { "" };
        let ai = json!({"provider": provider, "assist": "route+plan+agent", "endpoint": format!("{}{version}", self.url), "model": {"opencode": "scripted"}});
        let mut settings = json!({"ai": ai, "agent": agent});
        settings["agent"]["model"] = json!({"gemini": "flash"});
        desktop.write(".config/omatron/settings.jsonc", settings.to_string());
        desktop.run_with_stdin(&["omatronctl", "secret", "add", provider], "dummy-key");
        Ok(())
    }
}

impl Request {
    fn read(stream: &TcpStream) -> Result<Self> {
        let mut reader = BufReader::new(stream);
        let mut head = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let path =
            head.next().and_then(|line| Some(line.split(' ').nth(1)?.to_owned())).context("no request")?;
        let header =
            |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
        let headers: BTreeMap<_, _> = head.filter_map(header).collect();
        let mut body = vec![0; headers.get("content-length").map_or(Ok(0), |length| length.parse())?];
        reader.read_exact(&mut body)?;
        Ok(Self { path, headers, body: serde_json::from_slice(&body).unwrap_or_default() })
    }

    pub fn holds(&self, text: &str) -> bool {
        self.body.to_string().contains(text)
    }

    /// The name of every tool on offer, wherever in the request. One without a name is given whole.
    pub fn tools(&self) -> Vec<String> {
        let lists = objects(&self.body)
            .into_iter()
            .flat_map(|object| [&object["tools"], &object["functionDeclarations"]]);
        let tools = lists.filter_map(Value::as_array).flatten();
        let name = |tool: &Value| {
            tool["name"].as_str().or(tool["function"]["name"].as_str()).map_or(tool.to_string(), Into::into)
        };
        tools
            .filter(|tool| tool["tools"].is_null() && tool["functionDeclarations"].is_null())
            .map(name)
            .collect()
    }

    /// What the tools have returned so far, each as JSON text.
    pub fn results(&self) -> Vec<String> {
        let is_result = |object: &&Value| {
            object["type"] == "tool_result"
                || object["type"] == "function_call_output"
                || object["role"] == "tool"
                || object["functionResponse"].is_object()
        };
        objects(&self.body).into_iter().filter(is_result).map(Value::to_string).collect()
    }
}

fn objects(value: &Value) -> Vec<&Value> {
    match value {
        Value::Object(fields) => std::iter::once(value).chain(fields.values().flat_map(objects)).collect(),
        Value::Array(items) => items.iter().flat_map(objects).collect(),
        _ => Vec::new(),
    }
}
