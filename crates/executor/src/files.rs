//! Writing and editing files: atomically, undoably, and only at the path that Policy saw.

mod history;
mod place;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use history::History;
use omatron_protocol::action::files::{Edit, UndoWrite};
use omatron_protocol::text::shorten;
use omatron_protocol::work::{Target, Work};
use omatron_protocol::{Action, Error, Outcome};
use omatron_service::files::MAX_BYTES;
use omatron_service::paths;
pub use place::real_path;
use place::{Content, Place};

const MAX_DIFF_CHARACTERS: usize = 100_000;

/// Never fails on a file's content, which would tell of a file that is then denied.
pub async fn resolve(action: &Action, path: &str) -> Result<Target> {
    ensure!(!path.is_empty() && !path.ends_with('/'), Error::invalid("the path must name a file"));
    let (action, path) = (action.clone(), paths::expand(path));
    tokio::task::spawn_blocking(move || {
        let path = real_path(&path)?;
        Ok(Target { detail: diff(&action, &path).ok(), path: Some(path), ..Target::default() })
    })
    .await?
}

pub async fn perform(work: &Work) -> Result<Outcome> {
    let (action, backup) = (work.action.clone(), work.terms.backup);
    let path = work.target.path.clone().context("the path was not resolved")?;
    tokio::task::spawn_blocking(move || {
        change(&action, &path, backup).with_context(|| format!("cannot change {}", path.display()))
    })
    .await?
}

fn change(action: &Action, path: &Path, backup: bool) -> Result<Outcome> {
    let mut history = History::open()?;
    let before = Place::read_at(path)?;
    ensure!(before.as_ref().is_none_or(Content::is_writable), "it is read-only");
    let after = changed(action, path, before.as_ref(), &history)?;
    let place = Place::make(path)?;
    if let Action::UndoWrite(_) = action {
        place.replace(after.as_ref())?;
        history.forget_last(path)?;
        let verb = if after.is_some() { "Restored" } else { "Removed" };
        return Ok(Outcome::done(format!("{verb} {}", path.display())));
    }
    if backup {
        history.record(path, before.as_ref(), after.as_ref())?;
    }
    if let Err(error) = place.replace(after.as_ref()) {
        if backup {
            history.forget_last(path)?;
        }
        return Err(error);
    }
    let verb = if before.is_some() { "Changed" } else { "Created" };
    let size = after.map_or(0, |content| content.bytes.len());
    let undo = backup.then(|| UndoWrite { path: path.to_string_lossy().into() }.into());
    Ok(Outcome { undo, ..Outcome::done(format!("{verb} {} ({size} bytes)", path.display())) })
}

/// What the file is to hold, or nothing if it is to go.
fn changed(
    action: &Action,
    path: &Path,
    before: Option<&Content>,
    history: &History,
) -> Result<Option<Content>> {
    let text = match action {
        Action::Write(write) => write.content.clone(),
        Action::Edit(edit) => {
            let bytes = &before.context("there is no such file")?.bytes;
            edited(str::from_utf8(bytes).ok().context("it is not UTF-8 text")?, edit)?
        }
        _ => return history.previous(path, before),
    };
    ensure!(text.len() as u64 <= MAX_BYTES, "it would be over the limit of {} MiB", MAX_BYTES >> 20);
    Ok(Some(Content { bytes: text.into(), mode: before.and_then(|content| content.mode) }))
}

fn edited(text: &str, edit: &Edit) -> Result<String> {
    ensure!(!edit.old_string.is_empty(), Error::invalid("old_string is empty"));
    // Models write plain line feeds, whatever the file has.
    let is_crlf = text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count();
    let [old, new] = [&edit.old_string, &edit.new_string]
        .map(|part| if is_crlf { part.replace("\r\n", "\n").replace('\n', "\r\n") } else { part.clone() });
    match text.matches(&old).count() {
        0 => bail!("old_string is not in it"),
        count if count > 1 && !edit.replace_all => {
            bail!("old_string is in it {count} times; give more of the text around it, or set replace_all")
        }
        count if (count * new.len()) as u64 > MAX_BYTES => bail!("it would be over {} MiB", MAX_BYTES >> 20),
        _ => Ok(text.replace(&old, &new)),
    }
}

fn diff(action: &Action, path: &Path) -> Result<String> {
    let before = Place::read_at(path)?;
    let after = changed(action, path, before.as_ref(), &History::open()?)?;
    let [old, new] =
        [&before, &after].map(|it| String::from_utf8_lossy(it.as_ref().map_or(&[], |it| &it.bytes)));
    let lines = similar::TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&*old, &*new);
    let diff = lines.unified_diff().missing_newline_hint(false).to_string();
    Ok(shorten(&diff, MAX_DIFF_CHARACTERS))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(text: &str, old: &str, new: &str, replace_all: bool) -> Result<String> {
        edited(
            text,
            &Edit { path: String::new(), old_string: old.into(), new_string: new.into(), replace_all },
        )
    }

    #[test]
    fn an_edit_must_say_which_text_it_means() {
        assert!(edit("a a", "a", "b", false).unwrap_err().to_string().contains("2 times"));
        assert!(edit("a", "", "b", true).is_err());
        assert_eq!(edit("a a", "a", "b", true).unwrap(), "b b");
    }

    #[test]
    fn an_edit_keeps_windows_line_ends() {
        assert_eq!(edit("\u{feff}a\r\nb\r\n", "a\nb", "a\nc\nd", false).unwrap(), "\u{feff}a\r\nc\r\nd\r\n");
    }
}
