use std::fmt;

use omatron_protocol::desktop::Workspace;
use omatron_protocol::text::shorten;
use omatron_protocol::{Error, Result};

/// A workspace as both compositors can be told it, with nothing that either would read as a command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WorkspaceName {
    Number(u32),
    Named(String),
    /// A scratchpad, without its `special:`.
    Special(String),
}

impl WorkspaceName {
    pub fn parse(text: &str) -> Result<Self> {
        const SWAY_KEYWORDS: &[&str] = &[
            "back_and_forth",
            "current",
            "gaps",
            "next",
            "next_on_output",
            "number",
            "output",
            "prev",
            "prev_on_output",
            "__i3_scratch",
        ];
        let name = text.trim().trim_prefix("name:");
        let refusal = || {
            Error::invalid(format!(
                "{:?} is no workspace: give a number from 1 to 9999, or a name without quotes, commas or $",
                shorten(text, 40)
            ))
        };
        if name.bytes().all(|byte| byte.is_ascii_digit()) {
            return name
                .parse()
                .ok()
                .filter(|n| (1..10_000).contains(n))
                .map(Self::Number)
                .ok_or_else(refusal);
        }
        if name.len() > 100
            || name.starts_with('-')
            || name.contains(|c: char| c.is_control() || "\"'\\$;,[]".contains(c))
            || SWAY_KEYWORDS.contains(&name.to_lowercase().as_str())
        {
            return Err(refusal());
        }
        Ok(name
            .strip_prefix("special:")
            .map_or_else(|| Self::Named(name.into()), |pad| Self::Special(pad.into())))
    }

    pub fn of(workspace: &Workspace) -> Result<Self> {
        match workspace.id.and_then(|id| u32::try_from(id).ok()) {
            Some(number @ 1..) => Ok(Self::Number(number)),
            _ => Self::parse(&workspace.name),
        }
    }

    pub fn in_words(&self) -> String {
        match self {
            Self::Special(name) if name == "scratchpad" => "the scratchpad".into(),
            other => format!("workspace {other}"),
        }
    }

    pub fn is(&self, workspace: &Workspace) -> bool {
        matches!(self, Self::Number(number) if workspace.id == Some(i64::from(*number)))
            || workspace.name.eq_ignore_ascii_case(&self.to_string())
    }
}

impl fmt::Display for WorkspaceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Named(name) => f.write_str(name),
            Self::Special(name) => write!(f, "special:{name}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_workspace_has_one_spelling() {
        for (text, canonical) in
            [("03", "3"), ("name:3", "3"), ("name:special:x", "special:x"), ("mail", "mail")]
        {
            assert_eq!(WorkspaceName::parse(text).unwrap().to_string(), canonical);
        }
    }

    #[test]
    fn commands_are_not_names() {
        for text in ["", "0", "99999999999", "1; exec foot", "a\"b", "$mod", "a\nb", "Prev", "--x"] {
            assert!(WorkspaceName::parse(text).is_err(), "{text}");
        }
    }
}
