//! Claude Code's `stream-json`.

use serde_json::{Value, json};

use super::{Dialect, Sign, text};

pub struct StreamJson;

impl Dialect for StreamJson {
    fn open(&self) -> Sign {
        Sign::Ready
    }

    fn prompt(&self, text: &str) -> Value {
        json!({"type": "user", "message": {"role": "user", "content": text}})
    }

    fn read(&mut self, line: &Value) -> Vec<Sign> {
        match line["type"].as_str() {
            Some("system") if line["subtype"] == "init" => {
                fault(line).map(Sign::Failed).into_iter().collect()
            }
            Some("assistant" | "user") if line.get("error").is_none() => {
                items(&line["message"]["content"]).filter_map(|block| sign(&line["type"], block)).collect()
            }
            Some("result") if line["is_error"] == true => {
                vec![Sign::Failed(text(line.get("result").unwrap_or(&line["subtype"])))]
            }
            Some("result") => vec![Sign::Done],
            _ => Vec::new(),
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn fault(init: &Value) -> Option<String> {
    if let Some(extra) = items(&init["tools"]).map(text).find(|tool| !tool.starts_with("mcp__desktop__")) {
        return Some(format!("it offers its own tool {extra}, so it was stopped"));
    }
    let unreached = items(&init["mcp_servers"]).any(|server| server["status"] == "failed");
    unreached.then(|| "it could not reach the desktop tools".into())
}

fn sign(role: &Value, block: &Value) -> Option<Sign> {
    match block["type"].as_str()? {
        "text" if role == "assistant" => Some(Sign::Said(text(&block["text"]))),
        "tool_use" => Some(Sign::Tool { id: text(&block["id"]), name: text(&block["name"]) }),
        "tool_result" => Some(Sign::ToolEnded { id: text(&block["tool_use_id"]) }),
        _ => None,
    }
}
