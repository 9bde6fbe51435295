//! The matcher with the real catalogue, and a few names in place of a desktop.

mod catalogue;
mod commands;
mod names;
mod repair;

use serde_json::Value;

use crate::commands::Command;
use crate::names::{NameKind, Named, Names};
use crate::phrasebook::Phrasebook;
use crate::{Parse, Source, Step, matcher, plain};

const STRICTNESS: u8 = 62;

struct Fixture {
    book: Phrasebook,
    names: Vec<(NameKind, Names)>,
}

fn names(labels: &[&str]) -> Names {
    labels.iter().map(|label| Named { id: label.to_lowercase(), label: label.to_string() }).collect()
}

impl Fixture {
    fn new() -> Self {
        Self::with([])
    }

    /// An id that starts with `plugin.` comes from a plugin.
    fn with(commands: impl IntoIterator<Item = (&'static str, Value)>) -> Self {
        let mut draft = crate::catalogue::builtins();
        for (id, mut definition) in commands {
            definition["run"] = "true".into();
            let mut command = Command::new(id, serde_json::from_value(definition).unwrap());
            if id.starts_with("plugin.") {
                command.source = Source::Plugin("plugin".into());
            }
            command.add_to(&mut draft).unwrap();
        }
        let names = vec![
            (
                NameKind::App,
                names(&[
                    "Firefox",
                    "terminal",
                    "Date & Time",
                    "Krita",
                    "Discord",
                    "WhatsApp",
                    "Marco",
                    "Marko",
                ]),
            ),
            (NameKind::Window, names(&["Firefox", "terminal"])),
            (NameKind::Theme, names(&["Tokyo Night", "Nord"])),
            (NameKind::Keybind, names(&["Toggle top bar", "Calendar"])),
            (NameKind::Device, names(&["desk lamp"])),
            (NameKind::Scene, names(&["movie night"])),
            (NameKind::Command, names(&["focus"])),
        ];
        Self { book: draft.finish(), names }
    }

    fn parse(&self, text: &str) -> Parse {
        matcher::parse(&self.book, text, &mut |kind, said| self.resolve(kind, said))
    }

    fn resolve(&self, kind: NameKind, said: &str) -> Option<Vec<Named>> {
        let (_, names) = self.names.iter().find(|(known, _)| *known == kind)?;
        Some(names.resolve(said, STRICTNESS).into_iter().cloned().collect())
    }

    /// Each line is `what is said => intent slot=value; intent`, with nothing after the arrow for no steps.
    #[track_caller]
    fn check(&self, table: &str) {
        let show = |step: &Step| {
            let slots = step.slots.iter().map(|(name, value)| format!(" {name}={}", plain(value)));
            step.intent.clone() + &slots.collect::<String>()
        };
        let wrong = table.lines().filter_map(|line| {
            let (text, expected) = line.split_once("=>")?;
            let got = self.parse(text.trim()).steps().iter().map(show).collect::<Vec<_>>().join("; ");
            (got != expected.trim()).then(|| format!("{}, but got: {got}\n", line.trim()))
        });
        let wrong: String = wrong.collect();
        assert!(wrong.is_empty(), "{wrong}");
    }
}
