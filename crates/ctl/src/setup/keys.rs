//! Omatron's keybinds: which keys, how a compositor spells them, and how they fit the live table.

use std::env;

use anyhow::{Result, ensure};
use omatron_protocol::desktop::{Keybind, Survey};
use omatron_protocol::{Chord, Error};

use omatron_service::paths;

use super::bindings::{BEGIN, END};
use super::plugin::Shell;

const SPEECH: &str = "busctl --user call org.omatron.Speech1 /org/omatron/Speech1 org.omatron.Speech1";
const CONVERSATION: &str =
    "busctl --user call org.omatron.Conversation1 /org/omatron/Conversation1 org.omatron.Conversation1";
/// Hyprland shows nothing of a Lua bind but its description, so ours are known by this prefix.
const OURS: &str = "Omatron: ";

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Keys (a key such as F8 or SUPER+F5, or none)")]
pub struct Choices {
    /// Hold to speak a command [default: F10]
    #[arg(long, value_name = "KEY")]
    command_key: Option<String>,
    /// Hold to dictate [default: F9]
    #[arg(long, value_name = "KEY")]
    dictate_key: Option<String>,
    /// Open the typed prompt [default: SUPER+F1]
    #[arg(long, value_name = "KEY")]
    prompt_key: Option<String>,
    /// Cancel whatever is under way [default: SUPER+F2]
    #[arg(long, value_name = "KEY")]
    cancel_key: Option<String>,
    /// Start or end a conversation [default: SUPER+F3]
    #[arg(long, value_name = "KEY")]
    talk_key: Option<String>,
    /// Mute or unmute the conversation [default: SUPER+F4]
    #[arg(long, value_name = "KEY")]
    mute_key: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Hyprland,
    Sway,
}

impl Dialect {
    pub fn of(survey: Option<&Survey>) -> Self {
        let named_sway = |survey: &Survey| survey.compositor.to_lowercase().starts_with("sway");
        if survey.map_or(env::var_os("SWAYSOCK").is_some(), named_sway) { Self::Sway } else { Self::Hyprland }
    }
}

struct Key {
    /// `command`, `dictate`, `prompt`, `cancel`, `talk` or `mute`.
    job: &'static str,
    chord: Chord,
}

pub struct Keys(Vec<Key>);

impl Keys {
    /// What the user chose, or else what is bound already, or else the defaults.
    pub fn choose(choices: &Choices, live: &[Keybind]) -> Result<Self> {
        let is_set_up = Self::are_bound(live);
        let mut keys: Vec<Key> = Vec::new();
        for (job, choice, default) in [
            ("command", &choices.command_key, "F10"),
            ("dictate", &choices.dictate_key, "F9"),
            ("prompt", &choices.prompt_key, "SUPER+F1"),
            ("cancel", &choices.cancel_key, "SUPER+F2"),
            ("talk", &choices.talk_key, "SUPER+F3"),
            ("mute", &choices.mute_key, "SUPER+F4"),
        ] {
            let bound = live.iter().find(|bind| bind.description == format!("{OURS}{job}"));
            let text =
                choice.as_deref().or(bound.map(|bind| &*bind.chord)).or((!is_set_up).then_some(default));
            let Some(text) = text.filter(|text| !text.eq_ignore_ascii_case("none")) else { continue };
            let chord: Chord = text.parse()?;
            let is_plain = chord.key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            ensure!(
                is_plain,
                Error::invalid(format!("{:?} is not a key's name, such as F8 or comma", chord.key))
            );
            let is_free = keys.iter().all(|key| !key.is(&chord.to_string()));
            ensure!(is_free, Error::invalid(format!("{chord} cannot do two jobs: choose a key for each")));
            keys.push(Key { job, chord });
        }
        Ok(Self(keys))
    }

    /// Whether the live table has any keybind of Omatron's.
    pub fn are_bound(live: &[Keybind]) -> bool {
        live.iter().any(is_ours)
    }

    pub fn leave_out_prompt(&mut self) {
        self.0.retain(|key| key.job != "prompt");
    }

    /// The lines for the compositor's configuration.
    pub fn block(&self, dialect: Dialect, shell: Shell) -> String {
        let (comment, spell): (_, fn(&Key) -> String) = match dialect {
            Dialect::Hyprland => ("--", Key::lua),
            Dialect::Sway => ("#", Key::sway),
        };
        let mut lines: String = self.0.iter().map(spell).collect();
        if dialect == Dialect::Sway {
            lines += "exec systemctl --user import-environment WAYLAND_DISPLAY SWAYSOCK\n";
        }
        if shell == Shell::Own {
            lines += &match dialect {
                Dialect::Hyprland => {
                    format!("hl.on(\"hyprland.start\", function() hl.exec_cmd(\"{}\") end)\n", Shell::START)
                }
                Dialect::Sway => format!("exec {}\n", Shell::START),
            };
        }
        format!("{comment} {BEGIN}\n{lines}{comment} {END}\n")
    }

    /// What the user should know before taking these keys.
    pub fn notes(&self, live: &[Keybind]) -> Vec<String> {
        let mut notes = Vec::new();
        for key in &self.0 {
            if let Some(other) = key.rival(live) {
                let (chord, job) = (&key.chord, key.job);
                notes.push(format!("{chord} is bound to {other} now, which these keybinds replace. To keep it, run setup with --{job}-key KEY or --{job}-key none."));
            }
        }
        let is_voxtype = |bind: &&Keybind| {
            same(&bind.chord, "SUPER CTRL+X") && bind.description.to_lowercase().contains("dictation")
        };
        if live.iter().any(|bind| is_voxtype(&bind)) {
            notes.push("SUPER CTRL+X stays with Voxtype.".into());
        }
        notes
    }

    /// What is wrong with these keys in the live table.
    pub fn faults(&self, live: &[Keybind]) -> Vec<String> {
        self.0.iter().filter_map(|key| key.fault(live)).collect()
    }

    pub fn are_live(&self, live: &[Keybind]) -> bool {
        self.faults(live).is_empty()
    }

    pub fn summary(&self) -> String {
        self.0.iter().map(|key| format!("{} {}", key.chord, key.job)).collect::<Vec<_>>().join(", ")
    }

    pub fn first_try(&self, dialect: Dialect) -> String {
        let reload = if dialect == Dialect::Sway { "run `swaymsg reload`, " } else { "" };
        let key = self.0.iter().find(|key| key.job == "command");
        key.map_or_default(|key| format!("Then {reload}hold {} and say \"workspace three\". ", key.chord))
    }
}

impl Key {
    fn is(&self, chord: &str) -> bool {
        same(&self.chord.to_string(), chord)
    }

    fn is_held(&self) -> bool {
        matches!(self.job, "command" | "dictate")
    }

    fn command(&self) -> String {
        match self.job {
            "prompt" => format!("'{}' show prompt", paths::sibling("omatronctl").display()),
            "cancel" => format!("{SPEECH} Cancel"),
            "talk" => format!("{CONVERSATION} Toggle"),
            "mute" => format!("{CONVERSATION} ToggleMute"),
            mode => format!("{SPEECH} Start s {mode}"),
        }
    }

    fn spelt(&self, modifiers: [&str; 4], joint: &str) -> String {
        let Chord { logo, ctrl, alt, shift, key } = &self.chord;
        let held = modifiers
            .into_iter()
            .zip([logo, ctrl, alt, shift])
            .filter_map(|(name, held)| held.then_some(name));
        held.chain([&**key]).collect::<Vec<_>>().join(joint)
    }

    /// Unbinding first frees a key that is taken, and makes a second paste harmless.
    fn lua(&self) -> String {
        let (job, keys) = (self.job, self.spelt(["SUPER", "CTRL", "ALT", "SHIFT"], " + "));
        let bind = |action: &str, description: &str, options: &str| {
            format!("hl.bind(\"{keys}\", {action}, {{ description = \"{OURS}{description}\"{options} }})\n")
        };
        let (start, stop) =
            (format!("exec_cmd(\"{}\")", self.command()), format!("exec_cmd(\"{SPEECH} Stop\")"));
        // A plain release bind is lost when a modifier or another key changes during the hold.
        let release = ", release = true, transparent = true, ignore_mods = true, non_consuming = true";
        let binds = if !self.is_held() {
            bind(&format!("hl.dsp.{start}"), job, if job == "cancel" { ", dont_inhibit = true" } else { "" })
        } else if keys == self.chord.key {
            bind(&format!("hl.dsp.{start}"), job, "")
                + &bind(&format!("hl.dsp.{stop}"), &format!("end {job}"), release)
        } else {
            // Such a release also fires for the key alone, which may be a letter.
            let held = format!("omatron_{job}");
            bind(&format!("function() {held} = true; hl.{start} end"), job, "")
                + &bind(
                    &format!("function() if {held} then {held} = false; hl.{stop} end end"),
                    &format!("end {job}"),
                    release,
                )
        };
        format!("hl.unbind(\"{keys}\")\n{binds}")
    }

    fn sway(&self) -> String {
        let keys = self.spelt(["Mod4", "Control", "Mod1", "Shift"], "+");
        let press = format!("bindsym --no-warn --no-repeat {keys} exec {}\n", self.command());
        if self.is_held() {
            format!("{press}bindsym --no-warn --release {keys} exec {SPEECH} Stop\n")
        } else {
            press
        }
    }

    /// The description of another program's bind on this key.
    fn rival(&self, live: &[Keybind]) -> Option<String> {
        let other = live.iter().find(|bind| self.is(&bind.chord) && !is_ours(bind))?;
        Some(if other.description.is_empty() {
            "something else".into()
        } else {
            format!("{:?}", other.description)
        })
    }

    fn fault(&self, live: &[Keybind]) -> Option<String> {
        let count = |description: String, release: bool| {
            let is_it = |bind: &&Keybind| {
                self.is(&bind.chord) && bind.release == release && bind.description == description
            };
            live.iter().filter(is_it).count()
        };
        let (job, chord) = (self.job, &self.chord);
        match (count(format!("{OURS}{job}"), false), count(format!("{OURS}end {job}"), true)) {
            (0, _) => Some(format!("{chord} is not bound to {job}")),
            (1, 0) if self.is_held() => Some(format!("{chord} has no bind for its release")),
            (1, _) => self.rival(live).map(|other| format!("{chord} is also bound to {other}")),
            _ => Some(format!("{chord} is bound twice")),
        }
    }
}

fn is_ours(bind: &Keybind) -> bool {
    bind.description.starts_with(OURS)
}

fn same(chord: &str, other: &str) -> bool {
    chord.eq_ignore_ascii_case(other)
}

#[cfg(test)]
mod tests;
