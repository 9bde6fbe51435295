use std::collections::BTreeMap;

use super::{Effect, Nature, payloads};
use crate::Capability;

payloads! {
    #[derive(Default)]
    pub struct Launch {
        /// An app's name or desktop id, or "browser", "terminal", "editor" or "files".
        pub app: String,
        /// Web addresses or paths to open in it.
        #[serde(default)]
        pub args: Vec<String>,
        /// The workspace to open it on.
        pub workspace: Option<String>,
        /// The command of a `launch` entry in the policy. Only Policy sets it.
        #[serde(default)]
        #[schemars(skip)]
        pub argv: Vec<String>,
    }

    pub struct OpenUrl {
        /// An http or https address.
        pub url: String,
    }

    #[derive(Default)]
    pub struct RunCommand {
        pub id: String,
        /// A value for each of its slots.
        #[serde(default)]
        pub slots: BTreeMap<String, String>,
    }
}

impl Effect for Launch {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Launch).unconfined_if(!self.args.is_empty())
    }

    fn describe(&self) -> String {
        match &self.workspace {
            Some(workspace) => format!("Open {} on workspace {workspace}", self.app),
            None => format!("Open {}", self.app),
        }
    }
}

impl Effect for OpenUrl {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Launch).unconfined_if(true)
    }

    fn describe(&self) -> String {
        format!("Open {}", self.url)
    }
}

impl Effect for RunCommand {
    /// Headless, so that a routine runs behind a locked screen.
    fn nature(&self) -> Nature {
        Nature::headless(Capability::Command).unconfined_if(true)
    }

    fn describe(&self) -> String {
        format!("Run the command {}", self.id)
    }
}
