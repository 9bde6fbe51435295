//! Builds, tests, benchmarks and installs Omatron.
