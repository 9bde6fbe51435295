//! Builds, tests, benchmarks and installs Omatron.

pub mod bench;
pub mod check;
pub mod demo;
pub mod desktop;
pub mod host;
pub mod install;
pub mod live;
pub mod package;
pub mod scripted;
pub mod system;
