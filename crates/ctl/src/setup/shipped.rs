//! The files that go with the programs: units, manual, completions, schemas and the desktop entry.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::CommandFactory;
use clap_complete::Shell;
use omatron_service::{files, paths};

use super::embedded::UNITS;
use crate::Cli;

/// A path under a `share` folder, and the content that belongs there.
type File = (PathBuf, Vec<u8>);

/// Whether this program came in a package, which has all these files too.
pub fn are_packaged() -> bool {
    paths::sibling("") == Path::new("/usr/bin")
        && Path::new("/usr/lib/systemd/user/omatron-policy.service").exists()
}

pub fn write_for_user() -> Result<()> {
    all(&paths::sibling(""))?
        .into_iter()
        .try_for_each(|(path, content)| write_if_changed(&paths::data_home().join(path), &content).map(drop))
}

pub fn remove_for_user() -> Result<()> {
    all(Path::new("/"))?.into_iter().try_for_each(|(path, _)| files::remove(&paths::data_home().join(path)))
}

pub fn write_for_package(prefix: &Path) -> Result<()> {
    for (path, content) in all(Path::new("/usr/bin"))? {
        files::write(
            &prefix.join(if path.starts_with("systemd") { "lib" } else { "share" }).join(path),
            content,
        )?;
    }
    Ok(())
}

/// Returns whether it wrote.
pub fn write_if_changed(path: &Path, content: &[u8]) -> Result<bool> {
    if fs::read(path).is_ok_and(|old| old == content) {
        Ok(false)
    } else {
        files::write(path, content).map(|()| true)
    }
}

fn all(programs: &Path) -> Result<Vec<File>> {
    let entry = include_str!("../../assets/omatron.desktop");
    let mut files = vec![
        ("applications/omatron.desktop".into(), locate(entry, "Exec=", programs)?.into()),
        ("icons/hicolor/scalable/apps/omatron.svg".into(), include_bytes!("../../assets/omatron.svg").into()),
        ("omatron/pi/omatron.ts".into(), include_bytes!("../../../../pi-extension/omatron.ts").into()),
    ];
    for (path, content) in UNITS {
        let name = path.trim_start_matches("systemd-user-units/");
        let folder = if name.starts_with("org.") { "dbus-1/services" } else { "systemd/user" };
        files.push((
            Path::new(folder).join(name),
            locate(str::from_utf8(content)?, "ExecStart=", programs)?.into(),
        ));
    }
    for (name, schema) in super::schemas::all() {
        files.push((format!("omatron/schemas/{name}.json").into(), serde_json::to_vec_pretty(&schema)?));
    }
    let mut cli = Cli::command().disable_help_subcommand(true);
    for (shell, path) in [
        (Shell::Bash, "bash-completion/completions/omatronctl"),
        (Shell::Fish, "fish/vendor_completions.d/omatronctl.fish"),
        (Shell::Zsh, "zsh/site-functions/_omatronctl"),
    ] {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut cli, "omatronctl", &mut script);
        files.push((path.into(), script));
    }
    add_manual(&cli, &mut files)?;
    Ok(files)
}

fn add_manual(command: &clap::Command, files: &mut Vec<File>) -> Result<()> {
    let (page, mut text) = (clap_mangen::Man::new(command.clone()), Vec::new());
    page.render(&mut text)?;
    files.push((Path::new("man/man1").join(page.get_filename()), text));
    command.get_subcommands().filter(|verb| !verb.is_hide_set()).try_for_each(|verb| add_manual(verb, files))
}

/// Gives our programs on `key` lines their full path. Units and desktop entries quote alike.
fn locate(text: &str, key: &str, programs: &Path) -> Result<String> {
    let folder =
        programs.to_str().context("the programs' folder needs a name in UTF-8")?.trim_end_matches('/');
    let is_special = |c: char| c.is_control() || "\"'\\$`".contains(c);
    ensure!(
        !folder.contains(is_special),
        "systemd cannot start programs in {folder:?}: move them to a plainer path"
    );
    let located = text.lines().map(|line| {
        match line.strip_prefix(key).filter(|command| command.starts_with("omatron")) {
            Some(command) => {
                let (program, arguments) = command.split_at(command.find(' ').unwrap_or(command.len()));
                format!("{key}\"{}/{program}\"{arguments}\n", folder.replace('%', "%%"))
            }
            None => format!("{line}\n"),
        }
    });
    Ok(located.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_stays_text_in_a_unit() {
        let located =
            locate("Type=dbus\nExecStart=omatronctl link\n", "ExecStart=", Path::new("/home/a b/100%/"));
        assert_eq!(located.unwrap(), "Type=dbus\nExecStart=\"/home/a b/100%%/omatronctl\" link\n");
        assert!(locate("", "ExecStart=", Path::new("/x\nExecStartPre=/y")).is_err());
    }
}
