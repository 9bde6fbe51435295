//! A reply in the format of the API that was called.

use serde_json::{Value, json};

use super::{Reply, Request};

pub fn response(request: &Request, reply: &Reply) -> String {
    let path = request.path.split('?').next().unwrap_or_default();
    let api = match path.rsplit(['/', ':']).next().unwrap_or_default() {
        "messages" => anthropic,
        "completions" => chat,
        "responses" => responses,
        "streamGenerateContent" => gemini,
        "chat" => ollama,
        _ if matches!(reply, Reply::Page(_)) => chat,
        _ => return http(404, "application/json", "{}"),
    };
    match reply {
        Reply::Page(html) => http(200, "text/html", html),
        Reply::Error(status, message) => {
            let error = if path.ends_with("/api/chat") {
                json!(message)
            } else {
                json!({"type": "error", "message": message})
            };
            http(*status, "application/json", &json!({"error": error}).to_string())
        }
        _ => match api(request, &Turn::new(request, reply)) {
            Value::Array(events) => {
                http(200, "text/event-stream", &events.iter().map(event).collect::<String>())
            }
            body => http(200, "application/json", &body.to_string()),
        },
    }
}

fn http(status: u16, kind: &str, body: &str) -> String {
    let (length, wait) = (body.len(), if status == 429 { "retry-after: 7\r\n" } else { "" });
    format!(
        "HTTP/1.1 {status} -\r\ncontent-type: {kind}\r\ncontent-length: {length}\r\n{wait}connection: close\r\n\r\n{body}"
    )
}

fn event(data: &Value) -> String {
    let name = data["type"].as_str().map_or_default(|name| format!("event: {name}\n"));
    format!("{name}data: {data}\n\n")
}

struct Turn<'a> {
    id: String,
    text: &'a str,
    call: Option<(String, &'a Value)>,
    refused: bool,
}

impl<'a> Turn<'a> {
    fn new(request: &Request, reply: &'a Reply) -> Self {
        let id = format!("turn_{}", request.results().len());
        let mut turn = Self { id, text: "", call: None, refused: matches!(reply, Reply::Refusal) };
        match reply {
            Reply::Text(text) => turn.text = text,
            Reply::Call(tool, arguments) => {
                let known = request.tools().into_iter().find(|name| name.ends_with(tool));
                turn.call = Some((known.unwrap_or(tool.to_string()), arguments));
            }
            _ => {}
        }
        turn
    }
}

fn anthropic(request: &Request, turn: &Turn) -> Value {
    let stop = if turn.refused {
        "refusal"
    } else if turn.call.is_some() {
        "tool_use"
    } else {
        "end_turn"
    };
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let mut message = json!({"id": turn.id, "type": "message", "role": "assistant", "model": request.body["model"], "content": [], "usage": usage});
    if request.body["stream"] != true {
        message["content"] = json!([{"type": "text", "text": turn.text}]);
        message["stop_reason"] = stop.into();
        return message;
    }
    let (block, delta) = match &turn.call {
        Some((name, arguments)) => (
            json!({"type": "tool_use", "id": turn.id, "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": arguments.to_string()}),
        ),
        None => (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": turn.text})),
    };
    json!([
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ])
}

fn chat(request: &Request, turn: &Turn) -> Value {
    let (message, finish) = match &turn.call {
        Some((name, arguments)) => {
            let function = json!({"name": name, "arguments": arguments.to_string()});
            let calls = json!([{"index": 0, "id": turn.id, "type": "function", "function": function}]);
            (json!({"role": "assistant", "tool_calls": calls}), "tool_calls")
        }
        None if turn.refused => (json!({"role": "assistant", "content": null, "refusal": "No."}), "stop"),
        None => (json!({"role": "assistant", "content": turn.text}), "stop"),
    };
    let streams = request.body["stream"] == true;
    let (object, field) =
        if streams { ("chat.completion.chunk", "delta") } else { ("chat.completion", "message") };
    let choices = json!([{"index": 0, field: message, "finish_reason": finish}]);
    let body = json!({"id": turn.id, "object": object, "created": 1, "model": request.body["model"], "choices": choices});
    if streams { json!([body]) } else { body }
}

fn responses(_: &Request, turn: &Turn) -> Value {
    let item = match &turn.call {
        Some((name, arguments)) => json!({
            "type": "function_call",
            "call_id": turn.id,
            "namespace": "mcp__desktop",
            "name": name,
            "arguments": arguments.to_string(),
        }),
        None => {
            json!({"type": "message", "id": turn.id, "role": "assistant", "content": [{"type": "output_text", "text": turn.text}]})
        }
    };
    json!([
        {"type": "response.created", "response": {"id": turn.id}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": turn.id}},
    ])
}

fn gemini(_: &Request, turn: &Turn) -> Value {
    let part = match &turn.call {
        Some((name, arguments)) => json!({"functionCall": {"name": name, "args": arguments}}),
        None => json!({"text": turn.text}),
    };
    json!([{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}])
}

fn ollama(request: &Request, turn: &Turn) -> Value {
    let message = json!({"role": "assistant", "content": turn.text});
    json!({"model": request.body["model"], "message": message, "done": true, "done_reason": "stop"})
}
