//! Reads one command of a file, as people write them.

use anyhow::{Result, anyhow, ensure};
use omatron_service::jsonc;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

const KEYWORDS: [&str; 4] = ["type", "lang", "severity", "scope"];
const NOT_TEXT: [&str; 4] = ["min", "max", "destructive", "window"];

/// A null is a missing key, a keyword's case does not matter, and a number may be in quotes.
fn tidy(keys: &mut Map<String, Value>) {
    keys.retain(|_, value| !value.is_null());
    for (key, value) in keys {
        let Some(word) = value.as_str().map(|text| text.trim().to_lowercase()) else { continue };
        if KEYWORDS.contains(&key.as_str()) {
            *value = word.into();
        } else if NOT_TEXT.contains(&key.as_str()) {
            *value = word.parse().unwrap_or(word.into());
        }
    }
}

/// An error names the key at fault.
pub fn read<T: DeserializeOwned>(mut entry: Value) -> Result<T> {
    ensure!(entry.is_object(), "it must be an object");
    let slots = entry.get_mut("slots").and_then(Value::as_object_mut);
    slots.into_iter().flat_map(Map::values_mut).filter_map(Value::as_object_mut).for_each(tidy);
    entry.as_object_mut().into_iter().for_each(tidy);
    serde_path_to_error::deserialize(entry).map_err(|error| {
        let cause = jsonc::with_hint(&error.inner().to_string());
        match error.path().to_string() {
            path if path == "." || cause.contains(&path) => anyhow!(cause),
            path => anyhow!("{path}: {cause}"),
        }
    })
}
