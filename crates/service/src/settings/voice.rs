use super::sections;

sections! {
    pub struct Voice {
        /// The Whisper model for both modes: a name such as `base`, or a folder.
        pub local_model: String,
    }
}

impl Default for Voice {
    fn default() -> Self {
        Self { local_model: "base".into() }
    }
}
