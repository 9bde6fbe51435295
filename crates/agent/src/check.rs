//! Finds out which tools a CLI offers its model, by being the model for one request.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use omatron_protocol::bus::agent::Offered;
use omatron_protocol::tools::own_name;
use omatron_protocol::{Error, Model, Origin, Request, Secret};
use omatron_service::providers::{CLIS, Choice, installed_clis};
use omatron_service::{Settings, files};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use zbus::Connection;

use crate::cli::{Launch, NO_KEY};
use crate::session::Session;

const PATIENCE: Duration = Duration::from_secs(90);
/// Codex always has these. They read the resources of its MCP servers, and the bridge has none.
const INERT: [&str; 3] = ["list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"];

pub async fn check(connection: &Connection, name: &str) -> Result<Offered> {
    let settings = Settings::load()?;
    let provider = if name.is_empty() {
        let configured = Choice::runner(&settings).map(|choice| choice.provider);
        configured.or_else(|error| installed_clis().first().copied().ok_or(error))?
    } else {
        let named = CLIS.into_iter().find(|cli| cli.to_string() == name);
        named.ok_or_else(|| Error::invalid(format!("{name:?} is not claude, opencode, codex or gemini")))?
    };
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let model = settings.agent.model.get(&provider).cloned();
    let choice = Choice {
        provider,
        model: model.or(Some(provider.models().last().unwrap_or(&"any").to_string())),
        endpoint: Some(format!("http://{}", listener.local_addr()?)),
    };
    let launch = Launch { choice, key: Some(Secret::new(NO_KEY)), system: "Do nothing.".into(), tools: true };
    let origin =
        Origin::Model(Model { identity: provider.to_string(), ..Model::unnamed(Request::fresh_id()) });
    let asking = async {
        let mut session = Session::start(&launch, Some((connection, &origin))).await?;
        session.answer("Do nothing.", PATIENCE, drop).await
    };
    let names = tokio::select! {
        names = offered_to(&listener) => names?,
        answer = asking => bail!("{} never offered a tool: {}", provider.label(), answer?),
        () = tokio::time::sleep(PATIENCE) => bail!("{} never offered a tool", provider.label()),
    };
    Ok(sort(provider.label(), names))
}

async fn offered_to(listener: &TcpListener) -> Result<Vec<String>> {
    loop {
        let names = tool_names(&body(listener.accept().await?.0).await.unwrap_or_default());
        if !names.is_empty() {
            return Ok(names);
        }
    }
}

async fn body(stream: TcpStream) -> Result<Value> {
    let mut stream = BufReader::new(stream.take(files::MAX_BYTES));
    let (mut line, mut length) = (String::new(), None);
    while line != "\r\n" {
        line.clear();
        ensure!(stream.read_line(&mut line).await? > 0, "the request ended early");
        length = length
            .or(line.to_lowercase().strip_prefix("content-length:").and_then(|n| n.trim().parse().ok()));
    }
    let mut body = Vec::new();
    stream.take(length.context("the request has no body")?).read_to_end(&mut body).await?;
    Ok(serde_json::from_slice(&body)?)
}

/// The tools in a request to any of the four APIs. Codex puts them among its input.
fn tool_names(request: &Value) -> Vec<String> {
    let holders = std::iter::once(request).chain(items(&request["input"]));
    holders.flat_map(|holder| items(&holder["tools"])).flat_map(names_of).collect()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn names_of(tool: &Value) -> Vec<String> {
    if tool["type"] == "namespace" {
        let prefix = if tool["name"] == "mcp__desktop" { "mcp__desktop__" } else { "" };
        return items(&tool["tools"]).flat_map(names_of).map(|name| format!("{prefix}{name}")).collect();
    }
    if let Some(declarations) = tool.get("functionDeclarations") {
        return items(declarations).flat_map(names_of).collect();
    }
    // A tool that the vendor runs has no name, only a type or a key.
    let name = [&tool["name"], &tool["function"]["name"], &tool["type"]].into_iter().find_map(Value::as_str);
    vec![name.map_or_else(|| tool.to_string(), Into::into)]
}

fn sort(cli: &str, names: Vec<String>) -> Offered {
    let mut offered = Offered { cli: cli.into(), ..Offered::default() };
    for name in names {
        match own_name(&name) {
            Some(plain) => offered.ours.push(plain.into()),
            None if INERT.contains(&name.as_str()) => offered.inert.push(name),
            None => offered.extra.push(name),
        }
    }
    offered
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_extra_tool_is_found_in_every_shape_of_request() {
        let request = json!({
            "tools": [
                {"name": "mcp__desktop__desktop_run"},
                {"name": "desktop_command_deploy"},
                {"name": "Bash"},
                {"type": "function", "function": {"name": "desktop_shell"}},
                {"type": "web_search"},
                {"functionDeclarations": [{"name": "mcp_desktop_desktop_write"}, {"name": "read_file"}]},
                {"googleSearch": {}},
            ],
            "input": [{"tools": [{"type": "namespace", "name": "functions", "tools": [{"name": "exec"}]}]}],
        });
        let offered = sort("", tool_names(&request));
        assert_eq!(offered.ours, ["desktop_run", "command_deploy", "desktop_write"]);
        assert_eq!(
            offered.extra,
            ["Bash", "desktop_shell", "web_search", "read_file", r#"{"googleSearch":{}}"#, "exec"]
        );
    }
}
