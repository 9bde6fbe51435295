//! Voxtype.

use omatron_service::paths;
use serde_json::{Map, Value};

use super::{Change, Found, leaves};

pub(super) fn read(found: &mut Found) {
    let path = paths::config_home().join("voxtype/config.toml");
    let config: Map<String, Value> = found.file(&path, |text| Ok(toml::from_str(text)?)).unwrap_or_default();
    let mut others = Vec::new();
    for (key, value) in leaves(config) {
        if let Some(heard) = key.strip_prefix("text.replacements.") {
            let keys = ["voice", "dictation", "replacements", heard].map(String::from).into();
            found.add(format!("replacement {heard:?} = {value}"), Ok(Change::Setting(keys, value)));
            continue;
        }
        match (&*key, value.as_str()) {
            ("whisper.initial_prompt", Some(prompt)) => {
                found.setting("voice.vocabulary", vocabulary(prompt).into())
            }
            ("whisper.language", Some(_)) => found.setting("voice.dictation.language", value),
            ("text.spoken_punctuation", _) => found.setting("voice.dictation.spokenPunctuation", value),
            ("audio.feedback.enabled", _) => found.setting("voice.cues", value),
            ("audio.pause_media", _) => found.setting("voice.pauseMedia", value),
            ("audio.device", Some(name)) if name != "default" => found.setting("voice.microphone", value),
            _ => others.push(key),
        }
    }
    if !others.is_empty() {
        found.leave_out(others.join(", "), "these concern Voxtype's own keys, engine and output");
    }
}

/// The terms of a prompt such as "Terms: Hyprland, Node.js."
fn vocabulary(prompt: &str) -> Vec<&str> {
    let terms = prompt.split([',', ';', '\n']).flat_map(|part| part.split(". "));
    let terms = terms.map(|term| term.rsplit_once(": ").map_or(term, |(_label, term)| term));
    terms.map(|term| term.trim().trim_end_matches('.')).filter(|term| !term.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_prompt_becomes_its_terms() {
        assert_eq!(
            super::vocabulary("Terms: Hyprland, Node.js. Ada Lovelace."),
            ["Hyprland", "Node.js", "Ada Lovelace"]
        );
    }
}
