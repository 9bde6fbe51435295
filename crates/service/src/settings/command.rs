use std::collections::BTreeMap;

use super::sections;

sections! {
    pub struct Command {
        /// Whether spoken commands act.
        pub enabled: bool,
        /// Which commands ask first. Destructive ones ask whatever this says.
        pub confirm: Confirm,
        /// Intent ids, or globs such as `window.close*`, that also ask first, unless `confirm` is `never`.
        pub confirm_intents: Vec<String>,
        /// Whether approved plugins add phrases.
        pub third_party: bool,
        /// How closely a name must be said, from 0 to 100 (exactly). Under 50, one word of a longer name is enough.
        pub threshold: u8,
    }

    #[derive(Default)]
    pub struct HomeAssistant {
        /// What you call each device or scene, with its entity id: `"desk lamp": "light.desk"`.
        pub entities: BTreeMap<String, String>,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Confirm {
    Never,
    DestructiveOnly,
    Always,
}

impl Default for Command {
    fn default() -> Self {
        Self {
            enabled: true,
            confirm: Confirm::DestructiveOnly,
            confirm_intents: Vec::new(),
            third_party: true,
            threshold: 62,
        }
    }
}
