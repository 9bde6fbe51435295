use std::os::fd::OwnedFd;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Action, Json};

/// What one action did.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    /// One line for a person. It is audited, so it holds nothing that was read or typed.
    pub message: String,
    /// What was read: a list, a file's text, a program's output. Never audited.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub data: Value,
    /// The action that puts things back, where there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undo: Option<Action>,
    /// The rule that allowed it. Policy fills this in.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub rule: String,
    /// A PNG file.
    #[serde(skip)]
    pub image: Option<OwnedFd>,
}

/// Outcomes on the bus: their JSON, and the images by the index of their outcome.
pub type Packed = (Json<Vec<Outcome>>, Vec<(u32, zbus::OwnedFd)>);

impl Outcome {
    pub fn done(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    pub fn with_data(self, data: impl Into<Value>) -> Self {
        Self { data: data.into(), ..self }
    }

    pub fn with_undo(self, undo: Action) -> Self {
        Self { undo: Some(undo), ..self }
    }

    pub fn with_image(self, png: OwnedFd) -> Self {
        Self { image: Some(png), ..self }
    }

    pub fn pack(mut outcomes: Vec<Self>) -> Packed {
        let images =
            (0..).zip(&mut outcomes).filter_map(|(at, one)| Some((at, one.image.take()?.into()))).collect();
        (Json(outcomes), images)
    }

    pub fn unpack((Json(mut outcomes), images): Packed) -> Vec<Self> {
        for (at, image) in images {
            if let Some(outcome) = outcomes.get_mut(at as usize) {
                outcome.image = Some(image.into());
            }
        }
        outcomes
    }
}
