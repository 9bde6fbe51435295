use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sections;

sections! {
    pub struct Ai {
        /// How far a model may help when no phrase matches.
        pub assist: Assist,
        /// Who answers. With `none`, no model is ever called; `auto` is the first agent CLI installed.
        pub provider: Provider,
        /// The base URL of the provider's API, in place of its usual one. Unset it when you change provider.
        pub endpoint: Option<String>,
        /// The model that routes and plans, by provider. The defaults are small and cheap.
        pub model: BTreeMap<Provider, String>,
        /// How long to wait for its answer.
        pub timeout_seconds: u64,
    }

    pub struct Agent {
        /// Where a model's apps and browser open, without taking the focus. 0 is the current workspace.
        pub workspace: u32,
        /// The CLI that runs tasks. `auto` is `ai.provider` if that is a CLI, or else the first installed.
        pub runner: Provider,
        /// The model that runs tasks, by CLI. Without one, the CLI chooses.
        pub model: BTreeMap<Provider, String>,
        /// The base URL of the API that the runner calls, in place of its usual one.
        pub endpoint: Option<String>,
        /// A run that is silent for this long, with no tool at work, is stopped.
        pub idle_sec: u64,
        /// The longest that a run may take.
        pub max_run_sec: u64,
        /// How many subagents work at once, 8 at most. The others wait their turn.
        pub max_subagents: usize,
        /// Open each run's report when it ends.
        pub open_report: bool,
        /// Open a terminal that shows each run live.
        pub visible_runs: bool,
        /// Give tasks to your own coding agent, outside the policy and the sandbox. It asks every time.
        pub hand_off: bool,
    }
}

impl Default for Ai {
    fn default() -> Self {
        let (assist, provider) = (Assist::Plan, Provider::None);
        Self { assist, provider, endpoint: None, model: BTreeMap::new(), timeout_seconds: 60 }
    }
}

impl Default for Agent {
    fn default() -> Self {
        Self {
            workspace: 10,
            runner: Provider::Auto,
            model: BTreeMap::new(),
            endpoint: None,
            idle_sec: 120,
            max_run_sec: 3600,
            max_subagents: 4,
            open_report: false,
            visible_runs: false,
            hand_off: false,
        }
    }
}

/// Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub enum Assist {
    #[serde(rename = "off")]
    Off,
    #[serde(rename = "route")]
    Route,
    #[serde(rename = "route+plan")]
    Plan,
    #[serde(rename = "route+plan+agent")]
    Agent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Provider {
    None,
    Auto,
    Claude,
    Opencode,
    Codex,
    Gemini,
    Ollama,
    Anthropic,
    OpenaiCompatible,
}

/// Its name in the settings, which is also that of its API key and, for a CLI, of its program.
impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
