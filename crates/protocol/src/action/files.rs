use super::{Effect, Nature, payloads};
use crate::Capability;
use crate::text::{command_line, shorten};

payloads! {
    #[derive(Default)]
    pub struct Run {
        /// The program alone. There is no shell, so no pipes, globs or variables.
        pub command: String,
        #[serde(default)]
        pub args: Vec<String>,
        /// The program sees only this folder (home by default) and the paths in its arguments.
        pub cwd: Option<String>,
        /// Run on the real desktop, outside the sandbox. The person is asked every time.
        #[serde(default)]
        pub unconfined: bool,
    }

    pub struct Write {
        pub path: String,
        pub content: String,
    }

    pub struct Edit {
        pub path: String,
        /// Must occur exactly once, unless replace_all is set.
        pub old_string: String,
        pub new_string: String,
        #[serde(default)]
        pub replace_all: bool,
    }

    pub struct UndoWrite {
        pub path: String,
    }
}

impl Run {
    pub fn argv(&self) -> Vec<&str> {
        std::iter::once(&self.command).chain(&self.args).map(String::as_str).collect()
    }
}

impl Effect for Run {
    fn nature(&self) -> Nature {
        if self.unconfined {
            Nature::desktop(Capability::Run).unconfined_if(true)
        } else {
            Nature::headless(Capability::Run)
        }
    }

    fn describe(&self) -> String {
        let place = if self.unconfined { " outside the sandbox" } else { "" };
        format!("Run{place}: {}", shorten(&command_line(&self.argv()), 500))
    }
}

impl Effect for Write {
    fn nature(&self) -> Nature {
        Nature::headless(Capability::Write)
    }

    fn describe(&self) -> String {
        format!("Write {} bytes to {}", self.content.len(), self.path)
    }
}

impl Effect for Edit {
    fn nature(&self) -> Nature {
        Nature::headless(Capability::Write)
    }

    fn describe(&self) -> String {
        format!("Edit {}", self.path)
    }
}

impl Effect for UndoWrite {
    fn nature(&self) -> Nature {
        Nature::headless(Capability::Write)
    }

    fn describe(&self) -> String {
        format!("Undo the last change to {}", self.path)
    }
}
