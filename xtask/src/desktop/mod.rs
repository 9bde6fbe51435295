//! The test desktop: one Debian root, run in namespaces with Sway or in a virtual machine with Hyprland.

mod cgroup;
mod fast;
mod hyprland;
mod install;
mod mounts;
mod qemu;
mod root;
mod session;
pub mod tools;

pub use fast::{Desktop, Options};
pub use hyprland::{Hyprland, Services};
pub use install::converted_model;
pub use root::Root;
pub use session::{Output, Process, Session, wait_for, wait_until};

/// Why the test desktop runs as root.
pub const ROOT_REASON: &str = "give the test desktop its own mounts, namespaces and cgroup";
/// The test user's id.
pub const UID: u32 = 1500;
pub const HOME: &str = "/home/tester";
pub const RUNTIME_DIR: &str = "/run/user/1500";
/// What a keybind runs, before the method and its arguments.
pub const SPEECH: &str = "busctl --user call org.omatron.Speech1 /org/omatron/Speech1 org.omatron.Speech1";
