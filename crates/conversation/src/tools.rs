//! A live model's tools. Those of the desktop come from McpBridge, exactly as an MCP client gets them.

use anyhow::{Context, Result, bail};
use omatron_protocol::action::agent::RunAgent;
use omatron_protocol::bus::conversation::IDENTITY;
use omatron_protocol::bus::mcp_bridge::McpBridgeProxy;
use omatron_protocol::{Error, Origin, Request};
use omatron_service::settings::agent::Assist;
use omatron_service::{Settings, socket};
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientConfig, ContentBlock, Implementation, JsonObject,
    ServerResult,
};
use rmcp::service::{PeerRequestOptions, RunningService};
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::peers::Peers;

pub const AGENT_TASK: &str = "agent_task";
pub const ASK_AGENT: &str = "ask_agent";

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    pub arguments: Value,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub text: String,
    pub is_error: bool,
    /// Each a media type and Base64 data.
    pub images: Vec<(String, String)>,
}

impl Definition {
    pub fn agent_task() -> Self {
        let description = "Hand long work to an agent that has these same tools. It returns at once, and \
            progress and the result come later in the call.";
        Self::taking_a_request(AGENT_TASK, description)
    }

    pub fn ask_agent() -> Self {
        let description =
            "Pass a request to the coding agent. Its progress and answer come later in the call.";
        Self::taking_a_request(ASK_AGENT, description)
    }

    fn taking_a_request(name: &str, description: &str) -> Self {
        let request = json!({"type": "string", "description": "What the person wants, complete in itself."});
        let schema = json!({"type": "object", "properties": {"request": request}, "required": ["request"]});
        Self { name: name.into(), description: description.into(), schema }
    }
}

impl ToolCall {
    /// The one argument of [`AGENT_TASK`] and [`ASK_AGENT`].
    pub fn request(&self) -> Result<&str> {
        let request = self.arguments["request"].as_str().filter(|text| !text.trim().is_empty());
        request.with_context(|| format!("{} takes a request, as text", self.name))
    }
}

impl Reply {
    pub fn done(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn failed(error: anyhow::Error) -> Self {
        Self { text: format!("Not done: {error:#}"), is_error: true, ..Self::default() }
    }
}

/// Dropping it withdraws the calls that are under way, and ends the grants for this task.
pub struct Desktop(RunningService<RoleClient, ClientConfig>);

impl Desktop {
    pub async fn connect(peers: &Peers) -> Result<Self> {
        let (ours, theirs) = socket::pair()?;
        McpBridgeProxy::new(&peers.connection).await?.serve(theirs, IDENTITY).await?;
        let about = Implementation::new(IDENTITY, env!("CARGO_PKG_VERSION"));
        Ok(Self(ClientConfig::new(Default::default(), about).serve(ours.into_split()).await?))
    }

    pub fn is_closed(&self) -> bool {
        self.0.is_transport_closed()
    }

    /// How the bridge wants its tools used.
    pub fn instructions(&self) -> String {
        self.0.peer_info().and_then(|info| info.instructions.clone()).unwrap_or_default()
    }

    pub async fn definitions(&self) -> Result<Vec<Definition>> {
        let define = |tool: rmcp::model::Tool| Definition {
            schema: tool.schema_as_json_value(),
            name: tool.name.into(),
            description: tool.description.unwrap_or_default().into(),
        };
        Ok(self.0.list_all_tools().await?.into_iter().map(define).collect())
    }

    pub fn call(
        &self,
        call: &ToolCall,
        cancel: CancellationToken,
    ) -> impl Future<Output = Result<Reply>> + use<> {
        let (peer, ToolCall { name, arguments, .. }) = (self.0.peer().clone(), call.clone());
        async move {
            let arguments: Option<JsonObject> =
                serde_json::from_value(arguments).ok().context("the arguments must be a JSON object")?;
            let parameters = CallToolRequestParams::new(name).with_arguments(arguments.unwrap_or_default());
            let request = CallToolRequest::new(parameters).into();
            let mut handle = peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await?;
            let Some(answer) = cancel.run_until_cancelled(&mut handle.rx).await else {
                handle.cancel(None).await?;
                bail!(Error::cancelled());
            };
            let ServerResult::CallToolResult(result) = answer?? else { bail!("the bridge gave no result") };
            let mut reply = Reply { is_error: result.is_error == Some(true), ..Reply::default() };
            let mut texts = Vec::new();
            for block in result.content {
                match block {
                    ContentBlock::Text(block) => texts.push(block.text),
                    ContentBlock::Image(image) => reply.images.push((image.mime_type, image.data)),
                    _ => {}
                }
            }
            Ok(Reply { text: texts.join("\n"), ..reply })
        }
    }
}

/// Starts the agent through the gate, and gives the run's handle.
pub async fn start_agent(
    peers: &Peers,
    origin: Origin,
    prompt: &str,
    cancel: CancellationToken,
) -> Result<String> {
    if Settings::load()?.ai.assist < Assist::Agent {
        bail!("the agent is off; `omatronctl config set ai.assist route+plan+agent` turns it on");
    }
    let request = Request::new(origin, vec![RunAgent { prompt: prompt.into() }.into()]);
    let Some(outcomes) = cancel.run_until_cancelled(peers.policy.submit(&request)).await else {
        peers.policy.cancel(&request.id).await?;
        bail!(Error::cancelled());
    };
    let outcome = outcomes?.pop().unwrap_or_default();
    Ok(outcome.data["run"].as_str().context("the agent gave no handle")?.into())
}
