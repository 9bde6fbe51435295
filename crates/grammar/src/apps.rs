//! Installed apps, from the XDG desktop entries.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use freedesktop_desktop_entry as entries;
use freedesktop_desktop_entry::DesktopEntry;

use crate::names::{Alias, Named, Names};

/// Words that mean the user's default, whatever is installed under that name.
pub const ROLES: [(&str, &[&str]); 4] = [
    ("browser", &["browser", "web browser", "internet browser"]),
    ("terminal", &["terminal", "terminal emulator", "console", "shell", "command line"]),
    ("editor", &["editor", "text editor", "code editor"]),
    ("files", &["files", "file manager", "file browser", "file explorer"]),
];

/// Leading and closing words that people leave out of a name.
const VENDORS: &[&str] =
    &["gnome", "kde", "xfce", "mate", "lxqt", "libreoffice", "mozilla", "microsoft", "pulseaudio"];
const DESCRIPTIONS: &[&str] = &[
    " web browser",
    " browser",
    " media player",
    " file manager",
    " launcher",
    " desktop",
    " client",
    " studio",
];

/// What people call an app whose id starts so.
const NICKNAMES: [(&str, Alias, &str); 2] =
    [("google-chrome", Alias::Short, "chrome"), ("chromium", Alias::Generic, "chrome")];

#[derive(Debug, Clone, PartialEq)]
pub struct App {
    /// The desktop file's id, without `.desktop`.
    pub id: String,
    pub name: String,
    pub path: PathBuf,
    entry: DesktopEntry,
}

impl App {
    /// Its command line, opening `uris`.
    pub fn argv(&self, uris: &[&str]) -> anyhow::Result<Vec<String>> {
        Ok(self.entry.parse_exec_with_uris(uris, &[] as &[&str])?)
    }

    pub fn terminal(&self) -> bool {
        self.entry.terminal()
    }

    pub fn working_dir(&self) -> Option<&Path> {
        self.entry.path().filter(|path| !path.is_empty()).map(Path::new)
    }

    pub fn wm_class(&self) -> Option<&str> {
        self.entry.startup_wm_class()
    }

    pub(crate) fn aliases(&self) -> Vec<(Alias, String)> {
        let mut aliases = vec![(Alias::Name, self.name.clone())];
        let english = self.entry.desktop_entry("Name").unwrap_or_default();
        if english != self.name {
            aliases.push((Alias::Name, english.into()));
        }
        let lower = english.to_lowercase();
        let plain = lower.split(" (").next().unwrap_or_default();
        let mut short = vec![plain.to_owned()];
        short.extend(DESCRIPTIONS.iter().find_map(|ending| plain.strip_suffix(ending)).map(String::from));
        short.extend(
            plain.split_once(' ').filter(|(first, _)| VENDORS.contains(first)).map(|(_, rest)| rest.into()),
        );
        if let [initials @ .., last] = &plain.split(' ').collect::<Vec<_>>()[..]
            && initials.len() > 1
        {
            short.push(initials.iter().filter_map(|word| word.chars().next()).chain(last.chars()).collect());
        }
        short.extend(
            self.id
                .rsplit('.')
                .find(|part| !["desktop", "Client", "client", "app"].contains(part))
                .map(String::from),
        );
        short.retain(|alias| *alias != lower);
        aliases.extend(short.into_iter().map(|alias| (Alias::Short, alias)));
        aliases.extend(self.entry.desktop_entry("GenericName").map(|name| (Alias::Generic, name.into())));
        let nicknames = NICKNAMES.iter().filter(|(id, ..)| self.id.starts_with(id));
        aliases.extend(nicknames.map(|&(_, alias, name)| (alias, name.into())));
        aliases
    }
}

/// Every desktop file, the user's own first.
pub(crate) fn files() -> Vec<PathBuf> {
    entries::Iter::new(entries::default_paths()).collect()
}

/// Every file and folder whose change can change the apps. Looking at each is cheaper than listing [`files`].
pub(crate) fn sources() -> Vec<PathBuf> {
    let (mut found, mut waiting) = (Vec::new(), Vec::from_iter(entries::default_paths()));
    let mut listed = HashSet::new();
    while let Some(path) = waiting.pop() {
        if let Ok(inside) = path.read_dir()
            && listed.insert(path.canonicalize().ok())
        {
            waiting.extend(inside.flatten().map(|entry| entry.path()));
        }
        found.push(path);
    }
    found
}

/// The apps that a launcher would list. An earlier file hides a later one of the same id.
pub(crate) fn read(files: &[PathBuf]) -> Vec<App> {
    let locales = entries::get_languages_from_env();
    let desktops = entries::current_desktop().unwrap_or_default();
    let is_here = |names: Vec<&str>| {
        names.iter().any(|name| desktops.iter().any(|ours| ours.eq_ignore_ascii_case(name)))
    };
    let mut seen = HashSet::new();
    files
        .iter()
        .filter_map(|path| DesktopEntry::from_path(path, Some(&locales)).ok())
        .filter(|entry| seen.insert(entry.id().to_owned()))
        .filter(|entry| !entry.hidden() && !entry.no_display() && entry.exec().is_some())
        .filter(|entry| entry.only_show_in().is_none_or(is_here) && !entry.not_show_in().is_some_and(is_here))
        .filter_map(|entry| {
            let name = entry.name(&locales)?.into_owned();
            Some(App { id: entry.id().into(), name, path: entry.path.clone(), entry })
        })
        .collect()
}

pub(crate) fn names(apps: &[App]) -> Names {
    let mut names = Names::default();
    for (role, words) in ROLES {
        names.add(
            Named { id: role.into(), label: role.into() },
            words.iter().map(|word| (Alias::Role, *word)),
        );
    }
    for app in apps {
        let aliases = app.aliases();
        names.add(
            Named { id: app.id.clone(), label: app.name.clone() },
            aliases.iter().map(|(alias, text)| (*alias, &**text)),
        );
    }
    names
}

/// The app with this desktop id, or else the only one that has exactly this name.
pub fn find(id_or_name: &str) -> Option<App> {
    let id = id_or_name.trim_suffix(".desktop");
    let files = files();
    let same_stem = files.iter().filter(|path| path.file_stem().is_some_and(|stem| stem == id));
    let by_id = |apps: Vec<App>, id: &str| apps.into_iter().find(|app| app.id == id);
    by_id(read(&same_stem.cloned().collect::<Vec<_>>()), id).or_else(|| {
        let apps = read(&files);
        let names = names(&apps);
        match names.resolve(&crate::names::key(id), 100)[..] {
            [named] => by_id(apps, &named.id),
            _ => by_id(apps, id),
        }
    })
}
