use super::sections;

sections! {
    #[derive(Default)]
    pub struct Ai {
        /// The base URL of the provider's API.
        pub endpoint: Option<String>,
    }

    pub struct Agent {
        /// Where a model's apps and browser open, without taking the focus. 0 is the current workspace.
        pub workspace: u32,
    }
}

impl Default for Agent {
    fn default() -> Self {
        Self { workspace: 10 }
    }
}
