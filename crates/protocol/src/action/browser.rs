use super::input::{and_enter, typing};
use super::{Effect, Nature, payloads};
use crate::Capability;

payloads! {
    pub struct Open {
        /// An http or https address.
        pub url: Option<String>,
        /// Use the current tab; true by default.
        pub reuse_tab: Option<bool>,
    }

    pub struct Read {
        /// Only elements whose name or value holds this.
        pub filter: Option<String>,
        /// Only elements with these roles.
        #[serde(default)]
        pub roles: Vec<String>,
        #[serde(default)]
        pub interactive_only: bool,
        /// The most lines to return; 200 by default.
        pub max: Option<u32>,
    }

    pub struct Click {
        pub r#ref: u64,
        /// Say OK if the page then asks to confirm. Otherwise that is declined.
        #[serde(default)]
        pub accept_dialog: bool,
    }

    pub struct Type {
        pub r#ref: u64,
        /// Replaces what the field holds. For a drop-down list, an option's label.
        pub text: String,
        /// Press Enter afterwards.
        #[serde(default)]
        pub submit: bool,
    }

    pub struct TypeSecret {
        pub r#ref: u64,
        pub name: String,
        /// Press Enter afterwards.
        #[serde(default)]
        pub submit: bool,
    }

    pub struct Screenshot {
        #[serde(default)]
        pub full_page: bool,
        /// Also keep it as a file.
        #[serde(default)]
        pub save: bool,
    }

    pub struct Close {}
}

impl Effect for Open {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Browser)
    }

    fn describe(&self) -> String {
        self.url.as_ref().map_or("Open the browser".into(), |url| format!("Browse to {url}"))
    }
}

impl Effect for Read {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Browser).read_only()
    }

    fn describe(&self) -> String {
        "Read the page".into()
    }
}

impl Effect for Click {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Browser)
    }

    fn describe(&self) -> String {
        if self.accept_dialog { "Click on the page and confirm" } else { "Click on the page" }.into()
    }
}

impl Effect for Type {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Browser)
    }

    fn describe(&self) -> String {
        typing("Fill in", &self.text, self.submit)
    }

    fn detail(&self) -> Option<String> {
        Some(self.text.clone())
    }
}

impl Effect for TypeSecret {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Secret)
    }

    fn describe(&self) -> String {
        format!("Fill in the secret {}{}", self.name, and_enter(self.submit))
    }
}

impl Effect for Screenshot {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Browser).read_only()
    }

    fn describe(&self) -> String {
        "Take a screenshot of the page".into()
    }
}

impl Effect for Close {
    fn nature(&self) -> Nature {
        Nature::headless(Capability::Browser)
    }

    fn describe(&self) -> String {
        "Close the browser".into()
    }
}
