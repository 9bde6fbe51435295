//! Builds, tests, benchmarks and installs Omatron.

pub mod bench;
pub mod desktop;
pub mod host;
