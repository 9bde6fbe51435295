//! The original Omatron's policy. Its keys are ours, but some of ours did not exist yet.

use anyhow::Result;
use omatron_policy::file::{Places, Policy};
use omatron_protocol::Capability;
use omatron_service::{DEFAULT_POLICY, jsonc};
use serde_json::{Value, json};

/// The old text with its comments, completed, and the warnings that it gives.
pub fn carry_over(old: &str) -> Result<(String, Vec<String>)> {
    let (rules, shipped): (Value, Value) = (jsonc::parse(old)?, jsonc::parse(DEFAULT_POLICY)?);
    let mut text = old.to_owned();
    let mut add = |keys: &[&str], value: &Value| -> Result<()> {
        if keys.iter().try_fold(&rules, |value, key| value.get(key)).is_none() {
            text = jsonc::edit(&text, keys, Some(value))?;
        }
        Ok(())
    };
    // There, an unlisted capability asked and the browser went anywhere. Here both would be denied.
    for capability in Capability::all() {
        add(&["capabilities", capability.name()], &json!("ask"))?;
    }
    add(&["sites"], &json!({ "*": "allow" }))?;
    // `paths` governed only writing there. Here it also decides what a model may read.
    for list in ["paths", "apps"] {
        for (pattern, verdict) in shipped[list].as_object().into_iter().flatten() {
            if verdict == "deny" {
                add(&[list, pattern], verdict)?;
            }
        }
    }
    let warnings = Policy::parse(&text, &Places::of_user())?.warnings;
    Ok((text, warnings))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_rules_stay_and_secrets_are_closed() {
        let old = "{ // mine\n\"capabilities\": {\"run\": \"deny\"}, \"paths\": {\"*\": \"allow\"},}";
        let (text, _) = carry_over(old).unwrap();
        let rules: Value = jsonc::parse(&text).unwrap();
        assert!(text.contains("// mine"));
        assert_eq!(
            (&rules["capabilities"]["run"], &rules["capabilities"]["type"]),
            (&json!("deny"), &json!("ask"))
        );
        assert_eq!(rules["paths"]["*/.ssh/*"], "deny");
        assert!(rules["apps"].as_object().unwrap().values().all(|verdict| verdict == "deny"));
    }
}
