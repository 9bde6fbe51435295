//! The user's own configuration of the compositor, as far as it concerns Omatron.

use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use omatron_service::{files, paths};

use super::keys::Dialect;

pub const BEGIN: &str = "Omatron's keybinds";
pub const END: &str = "End of Omatron's keybinds";
const BACKUP: &str = "before-omatron";

/// The file in which keybinds belong.
pub fn file(dialect: Dialect) -> PathBuf {
    let config = paths::config_home();
    let omarchy = config.join("hypr/bindings.lua");
    match dialect {
        Dialect::Hyprland if omarchy.exists() => omarchy,
        Dialect::Hyprland => config.join("hypr/hyprland.lua"),
        Dialect::Sway => config.join("sway/config"),
    }
}

/// Puts `block` in the file, and returns the backup if that changed anything.
pub fn write_block(file: &Path, block: &str) -> Result<Option<PathBuf>> {
    // A new file would hide the compositor's default configuration.
    let before = files::read(file)?.with_context(|| format!("there is no {} to edit", file.display()))?;
    let after = with_block(&before, block);
    if after == before {
        return Ok(None);
    }
    let backup = file.with_added_extension(format!(
        "{BACKUP}-{}",
        jiff::ZonedDateTime::now().strftime("%Y%m%d-%H%M%S%.3f")
    ));
    fs::copy(file, &backup).with_context(|| format!("cannot write {}", backup.display()))?;
    files::write(file, after)?;
    fs::set_permissions(file, backup.metadata()?.permissions())?;
    Ok(Some(backup))
}

/// Each line that mentions `program` or is inside a block that does, as `file:number: text`.
pub fn lines(program: &str) -> Vec<String> {
    let mut configuration = Vec::new();
    for compositor in ["hypr", "sway"] {
        list_files(&paths::config_home().join(compositor), 2, &mut configuration);
    }
    configuration.sort();
    let mut found = Vec::new();
    for file in configuration.iter().filter(|file| !file.to_string_lossy().contains(BACKUP)) {
        let text = files::read(file).ok().flatten().unwrap_or_default();
        let block = find_block(&text).filter(|_| BEGIN.to_lowercase().contains(program));
        for (index, line) in text.lines().enumerate() {
            if line.to_lowercase().contains(program)
                || block.as_ref().is_some_and(|block| block.contains(&index))
            {
                found.push(format!("{}:{}: {line}", file.display(), index + 1));
            }
        }
    }
    found
}

fn list_files(folder: &Path, depth: u8, found: &mut Vec<PathBuf>) {
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if path.is_file() {
            found.push(path);
        } else if depth > 0 && !path.ends_with(".git") {
            list_files(&path, depth - 1, found);
        }
    }
}

/// The indices of the lines of the last whole block.
fn find_block(text: &str) -> Option<RangeInclusive<usize>> {
    let comments: Vec<_> =
        text.lines().map(|line| line.trim_matches(['-', '#', ' ', '\t', '\u{feff}'])).collect();
    let end = comments.iter().rposition(|line| *line == END)?;
    let begin = comments[..end].iter().rposition(|line| [BEGIN, END].contains(line))?;
    (comments[begin] == BEGIN).then_some(begin..=end)
}

fn with_block(text: &str, block: &str) -> String {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let block = block.replace('\n', newline);
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    match find_block(text) {
        Some(old) => drop(lines.splice(old, [&*block])),
        None => lines.extend([newline, &block]),
    }
    lines.concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn block(line: &str) -> String {
        format!("-- {BEGIN}\n{line}\n-- {END}\n")
    }

    #[test]
    fn an_edit_replaces_the_block_and_nothing_else() {
        let first = with_block("mine()\r\nno_newline()", &block("one"));
        assert_eq!(with_block(&first, &block("one")), first);
        let second = with_block(&(first.clone() + "later()\r\n"), &block("two"));
        assert_eq!(second, first.replace("one", "two") + "later()\r\n");
    }

    #[test]
    fn a_marker_that_lost_its_partner_claims_no_lines() {
        for text in [format!("-- {BEGIN}\nmine()\n"), format!("{}mine()\n-- {END}\n", block("old"))] {
            let edited = with_block(&with_block(&text, &block("one")), &block("two"));
            assert!(edited.starts_with(&text), "{edited}");
        }
    }
}
