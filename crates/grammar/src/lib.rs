//! The phrase matcher and the catalogue of what can be said.
pub mod number;
pub mod time;
