//! What every service needs: its name, idle exit, logging, paths and settings.

mod awake;
pub mod files;
pub mod http;
pub mod jsonc;
pub mod memory;
pub mod notify;
pub mod paths;
pub mod players;
pub mod providers;
pub mod secrets;
mod service;
pub mod settings;
pub mod socket;
pub mod switch;

pub use awake::Busy;
pub use service::{Service, run};
pub use settings::Settings;

/// The policy that `omatronctl setup` seeds.
pub const DEFAULT_POLICY: &str = include_str!("../policy.default.jsonc");
