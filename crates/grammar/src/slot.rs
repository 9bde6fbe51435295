//! The kinds of value that a phrase can carry.

use std::ops::Range;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::names::NameKind;
use crate::utterance::{Places, Utterance, each};
use crate::{number, spelled, time, words};

const MAX_NAME_WORDS: usize = 7;
const MAX_URL_WORDS: usize = 40;

#[derive(Debug)]
pub struct Slot {
    pub name: String,
    pub kind: SlotKind,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SlotKind {
    Number {
        min: f64,
        max: f64,
    },
    Percent,
    Workspace,
    Ordinal,
    Duration,
    Time,
    Url,
    Key,
    Word,
    Text,
    /// Text that keeps even a closing "please" or question mark.
    Verbatim,
    /// Text that is itself a request which can be done later.
    Request,
    Name(NameKind),
}

const KINDS: [(&str, SlotKind); 19] = [
    ("number", SlotKind::Number { min: f64::MIN, max: f64::MAX }),
    ("percent", SlotKind::Percent),
    ("workspace", SlotKind::Workspace),
    ("ordinal", SlotKind::Ordinal),
    ("duration", SlotKind::Duration),
    ("time", SlotKind::Time),
    ("url", SlotKind::Url),
    ("key", SlotKind::Key),
    ("word", SlotKind::Word),
    ("text", SlotKind::Text),
    ("verbatim", SlotKind::Verbatim),
    ("request", SlotKind::Request),
    ("app", SlotKind::Name(NameKind::App)),
    ("window", SlotKind::Name(NameKind::Window)),
    ("theme", SlotKind::Name(NameKind::Theme)),
    ("keybind", SlotKind::Name(NameKind::Keybind)),
    ("device", SlotKind::Name(NameKind::Device)),
    ("scene", SlotKind::Name(NameKind::Scene)),
    ("command", SlotKind::Name(NameKind::Command)),
];

/// A slot as a command file declares it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SlotSpec {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min: Option<serde_json::Number>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max: Option<serde_json::Number>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
}

impl SlotSpec {
    pub(crate) fn kind(&self) -> Result<SlotKind> {
        let limit = |given: &Option<serde_json::Number>, default| {
            given.as_ref().and_then(|n| n.as_f64()).unwrap_or(default)
        };
        Ok(match SlotKind::named(&self.kind)? {
            SlotKind::Number { min, max } => {
                SlotKind::Number { min: limit(&self.min, min), max: limit(&self.max, max) }
            }
            other => other,
        })
    }
}

pub fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn json_number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 1e15 { (value as i64).into() } else { value.into() }
}

fn percent(words: &[&str]) -> Option<(Value, usize)> {
    let (value, used) =
        number::any(words).filter(|(value, _)| (0.0..=100.0).contains(value) && value.fract() == 0.0)?;
    let unit = match words[used..] {
        ["percent", ..] => 1,
        ["per", "cent", ..] => 2,
        _ => 0,
    };
    Some((json_number(value), used + unit))
}

impl SlotKind {
    pub fn named(name: &str) -> Result<Self> {
        match KINDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim())) {
            Some((_, kind)) => Ok(*kind),
            None => bail!(
                "\"{name}\" is no slot type; use {}, or enum with options",
                KINDS.map(|(name, _)| name).join(", ")
            ),
        }
    }

    pub fn name(self) -> &'static str {
        KINDS.iter().find(|(_, kind)| *kind == self).map_or("number", |(name, _)| name)
    }

    pub fn is_free_text(self) -> bool {
        matches!(self, Self::Word | Self::Text | Self::Verbatim | Self::Request)
    }

    /// The value at the start of `words`, for the kinds whose words say where they end.
    fn value_at(self, words: &[&str]) -> Option<(Value, usize)> {
        let in_workspaces = |(n, used)| (1..=10).contains(&n).then(|| (Value::from(n), used));
        match self {
            Self::Number { min, max } => number::any(words)
                .filter(|(n, _)| (min..=max).contains(n))
                .map(|(n, used)| (json_number(n), used)),
            Self::Percent => percent(words),
            Self::Workspace => number::cardinal(words).and_then(in_workspaces),
            Self::Ordinal => number::ordinal(words).and_then(in_workspaces),
            Self::Duration => time::duration(words).map(|(seconds, used)| (seconds.into(), used)),
            Self::Time => time::when(words).map(|(when, used)| (when.into(), used)),
            Self::Key => spelled::chord(words).map(|(chord, used)| (chord.into(), used)),
            Self::Url | Self::Word | Self::Text | Self::Verbatim | Self::Request | Self::Name(_) => None,
        }
    }

    /// The value that all of `text` stands for.
    pub(crate) fn value_of(self, text: &str) -> Option<Value> {
        match self {
            Self::Word | Self::Text | Self::Verbatim | Self::Name(_) => Some(text.into()),
            Self::Url => spelled::url(text).map(Value::from),
            Self::Key => text.parse::<omatron_protocol::Chord>().ok().map(|_| text.into()),
            Self::Duration if let Ok(seconds) = text.parse::<u64>() => Some(seconds.into()),
            Self::Ordinal if let Some(value) = Self::Workspace.value_of(text) => Some(value),
            _ => {
                let split = words::split(text);
                self.value_at(&words::texts(&split))
                    .filter(|(_, used)| *used == split.len())
                    .map(|(value, _)| value)
            }
        }
    }

    /// Reports each run of words, starting at one of `from`, that could fill this slot.
    pub(crate) fn read(
        self,
        from: Places,
        said: &Utterance,
        found: &mut dyn FnMut(Range<usize>, Option<Value>),
    ) {
        let from = if matches!(self, Self::Text | Self::Verbatim | Self::Request) {
            from
        } else {
            said.skip_fillers(from)
        };
        for start in each(said.before_words(from)) {
            let ends =
                |most: usize| (start + 1..=said.end().min(start + most)).filter(|&end| said.is_boundary(end));
            match self {
                _ if (self.is_free_text() || self == Self::Url) && !said.is_boundary(start) => {}
                Self::Word => ends(said.end()).take(1).for_each(|end| found(start..end, None)),
                Self::Text | Self::Verbatim | Self::Request => {
                    ends(said.end()).for_each(|end| found(start..end, None))
                }
                Self::Name(_) => ends(MAX_NAME_WORDS).for_each(|end| found(start..end, None)),
                Self::Url => {
                    for end in ends(MAX_URL_WORDS) {
                        if let Some(url) = spelled::url(said.written(start..end)) {
                            found(start..end, Some(url.into()));
                        }
                    }
                }
                _ => {
                    if let Some((value, used)) = self.value_at(&said.words[start..]) {
                        found(start..start + used, Some(value));
                    }
                }
            }
        }
    }

    /// Free text without the punctuation that a recogniser or the sentence around it added.
    pub(crate) fn tidy(self, written: &str) -> &str {
        let text = match self {
            Self::Verbatim => {
                written.strip_suffix('.').filter(|rest| !rest.ends_with(['.', ' '])).unwrap_or(written)
            }
            _ => written.trim_end_matches(['.', ',', ';', '!', '?']),
        };
        let unquoted = text.strip_circumfix(['"', '“'], ['"', '”']);
        unquoted.filter(|inner| !inner.contains(['"', '“', '”'])).unwrap_or(text)
    }
}
