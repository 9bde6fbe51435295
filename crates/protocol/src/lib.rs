//! What Omatron's parts say to each other: actions, origins, errors and the D-Bus proxies.

pub mod action;
pub mod approval;
pub mod bus;
mod capability;
mod chord;
pub mod desktop;
mod error;
pub mod event;
mod json;
mod origin;
mod outcome;
mod request;
pub mod rules;
mod secret;
pub mod text;
pub mod tools;
pub mod web;
pub mod work;

pub use action::Action;
pub use capability::Capability;
pub use chord::Chord;
pub use error::{Error, ErrorKind, Result};
pub use event::Event;
pub use json::Json;
pub use origin::{Model, Origin, Role, Via};
pub use outcome::{Outcome, Packed};
pub use request::{OwnApprover, Request};
pub use secret::Secret;
