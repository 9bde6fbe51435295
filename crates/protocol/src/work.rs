//! What passes between Policy and the services that carry actions out.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::desktop::{Monitor, Window, WindowId, Workspace};
use crate::rules::Rules;
use crate::{Action, Origin, Secret};

/// What Executor finds out about an action before Policy decides. Finding out changes nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// Looked up only for an action on the desktop.
    pub locked: bool,
    /// All windows, the most recently focused first, if [`Action::needs_windows`].
    pub windows: Vec<Window>,
    /// Filled along with `windows`.
    pub monitors: Vec<Monitor>,
    pub target: Target,
}

/// What an action lands on. An approval covers exactly this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Target {
    /// Policy picks it from `Facts::windows` by [`Action::selector`], since a selector must not probe
    /// titles that its author may not see. Executor sets it where position decides, as for a click.
    pub window: Option<Window>,
    /// More windows that it touches: the end of a drag, a swap's partner, all that are gathered.
    pub others: Vec<Window>,
    /// The workspace that it goes to.
    pub workspace: Option<Workspace>,
    /// The file, or a program's working folder: absolute, with symlinks resolved.
    pub path: Option<PathBuf>,
    /// The files that a program's arguments name, in the same form.
    pub named: Vec<PathBuf>,
    /// The address of the page that it opens or acts on.
    pub site: Option<String>,
    /// The exact program and arguments that will run.
    pub argv: Vec<String>,
    /// More for the approval card, such as a diff, a script or an element's name.
    pub detail: Option<String>,
    /// Its declaration marks it as hard to take back.
    pub destructive: bool,
}

/// One allowed action, to be carried out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Work {
    /// What `Cancel` names.
    pub id: String,
    pub origin: Origin,
    pub action: Action,
    pub target: Target,
    pub terms: Terms,
}

/// The limits under which it was allowed. Only those that bear on the action are filled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Terms {
    /// If set, every other window and all notifications are masked.
    pub visible: Option<Vec<WindowId>>,
    /// Pixels; 0 keeps the native size.
    pub screenshot_width: u32,
    /// The value that a `type_secret` action names.
    pub secret: Option<Secret>,
    /// What a sandbox may change (allow), only read (ask) and not see (deny, or no match).
    pub paths: Rules,
    pub network: bool,
    pub run_timeout_ms: u64,
    pub max_output_bytes: u64,
    pub backup: bool,
    /// Where the browser may go (allow), with the approved site already among them.
    pub sites: Rules,
    pub browser: BrowserTerms,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BrowserTerms {
    /// Empty for the first Chromium found.
    pub command: String,
    pub headless: bool,
    pub allow_localhost: bool,
}
