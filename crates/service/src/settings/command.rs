use super::sections;

sections! {
    pub struct Command {
        /// Whether spoken commands act.
        pub enabled: bool,
    }
}

impl Default for Command {
    fn default() -> Self {
        Self { enabled: true }
    }
}
