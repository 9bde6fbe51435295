//! The names that slots can take here and now. Each kind is read only once a request needs it.

use std::path::PathBuf;

use omatron_protocol::desktop::Survey;
use omatron_service::Settings;
use omatron_service::files::Stamp;

use crate::apps::{self, App};
use crate::commands::Command;
use crate::names::{Alias, NameKind, Named, Names};
use crate::windows;

#[derive(Default)]
struct Installed {
    sources: Vec<(PathBuf, Stamp)>,
    apps: Vec<App>,
    names: Names,
}

#[derive(Default)]
pub struct Directory {
    installed: Option<Installed>,
    /// Whether `installed` was compared with the disk during this request.
    is_installed_current: bool,
    themes: Option<Names>,
    survey: Option<Survey>,
    windows: Option<Names>,
    keybinds: Names,
    devices: Names,
    scenes: Names,
    commands: Names,
}

fn by_label(label: &str) -> Named {
    Named { id: label.into(), label: label.into() }
}

impl Directory {
    /// Forgets whatever may have changed since the last request.
    pub fn expire(&mut self) {
        (self.is_installed_current, self.themes) = (false, None);
        (self.survey, self.windows, self.keybinds) = (None, None, Names::default());
    }

    pub fn declare(&mut self, settings: &Settings, commands: &[Command]) {
        let aliases = &settings.home_assistant.entities;
        let entities = aliases.iter().map(|(alias, id)| Named { id: id.clone(), label: alias.clone() });
        let (scenes, devices): (Vec<_>, Vec<_>) = entities.partition(|named| named.id.starts_with("scene."));
        (self.scenes, self.devices) = (scenes.into_iter().collect(), devices.into_iter().collect());
        self.commands = Names::default();
        for command in commands {
            self.commands
                .add(by_label(&command.id), [(Alias::Name, &*command.id), (Alias::Short, command.label())]);
        }
    }

    pub fn see(&mut self, survey: Survey) {
        let described = survey.keybinds.iter().filter(|bind| !bind.description.is_empty());
        self.keybinds = described.map(|bind| by_label(&bind.description)).collect();
        (self.survey, self.windows) = (Some(survey), None);
    }

    fn installed(&mut self) -> &Installed {
        let has_changed =
            |known: &Installed| known.sources.iter().any(|(path, stamp)| Stamp::of(path) != *stamp);
        if !std::mem::replace(&mut self.is_installed_current, true)
            && self.installed.as_ref().is_none_or(has_changed)
        {
            let sources = apps::sources().into_iter().map(|path| (path.clone(), Stamp::of(&path))).collect();
            let apps = apps::read(&apps::files());
            self.installed = Some(Installed { sources, names: apps::names(&apps), apps });
        }
        self.installed.get_or_insert_default()
    }

    /// Nothing for windows, until the desktop has been seen.
    pub fn names(&mut self, kind: NameKind) -> Option<&Names> {
        match kind {
            NameKind::App => Some(&self.installed().names),
            NameKind::Window => {
                if let Some(survey) = self.survey.take() {
                    self.windows = Some(windows::names(&survey.windows, &self.installed().apps));
                }
                self.windows.as_ref()
            }
            NameKind::Theme => Some(self.themes.get_or_insert_with(themes)),
            NameKind::Keybind => Some(&self.keybinds),
            NameKind::Device => Some(&self.devices),
            NameKind::Scene => Some(&self.scenes),
            NameKind::Command => Some(&self.commands),
        }
    }

    pub fn resolve(&mut self, kind: NameKind, said: &str, strictness: u8) -> Option<Vec<Named>> {
        // A keybinding can do anything and needs no verb, so its name is never guessed at.
        let strictness = if kind == NameKind::Keybind { 100 } else { strictness };
        Some(self.names(kind)?.resolve(said, strictness).into_iter().cloned().collect())
    }
}

/// Without Omarchy there are none.
fn themes() -> Names {
    let listed = std::process::Command::new("omarchy-theme-list").output().map(|output| output.stdout);
    String::from_utf8_lossy(&listed.unwrap_or_default()).lines().map(|name| by_label(name.trim())).collect()
}
