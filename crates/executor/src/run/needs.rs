//! The folders that a command line needs. The sandbox shows no others.

use std::path::{Path, PathBuf};

use omatron_sandbox::Need;

use crate::files::real_path;

/// Each argument, and the value of each `--option=value`.
fn words(argv: &[String]) -> impl Iterator<Item = &str> {
    let words =
        argv.iter().flat_map(|word| std::iter::once(&**word).chain(word.split_once('=').map(|it| it.1)));
    words.filter(|word| !word.is_empty() && word.len() < 4096)
}

/// Each argument that may be a path, as it is spelt.
fn named<'a>(argv: &'a [String], cwd: &'a Path) -> impl Iterator<Item = PathBuf> + 'a {
    words(argv).filter(|word| word.contains('/') || cwd.join(word).exists()).map(|word| cwd.join(word))
}

/// The arguments that are paths and not patterns, with links resolved. Only the first name of each has to
/// exist, so that a refusal tells nothing of what a denied folder holds.
pub fn surely_named(arguments: &[String], cwd: &Path) -> Vec<PathBuf> {
    let begins_somewhere = |word: &&str| {
        let start: PathBuf = Path::new(word).iter().take(if word.starts_with('/') { 2 } else { 1 }).collect();
        cwd.join(start).exists()
    };
    words(arguments).filter(begins_somewhere).filter_map(|word| real_path(&cwd.join(word)).ok()).collect()
}

pub fn of(argv: &[String], cwd: &Path, home: &Path, cwd_is_named: bool) -> Vec<Need> {
    let whole = |folder: &Path| {
        let mut inside_home =
            folder.ancestors().take_while(|above| !home.starts_with(above) && *above != "/tmp");
        let repository = inside_home.find(|above| above.join(".git").exists());
        [Some(folder), repository]
            .into_iter()
            .flatten()
            .map(|path| Need { path: path.into(), whole: true })
            .collect()
    };
    let glance = |path: &Path| Need { path: path.into(), whole: false };
    let mut needs: Vec<Need> = if cwd_is_named { whole(cwd) } else { vec![glance(cwd)] };
    for spelt in named(argv, cwd) {
        let link_folders = spelt.ancestors().filter(|path| path.is_symlink()).filter_map(Path::parent);
        needs.extend(link_folders.filter_map(|folder| real_path(folder).ok()).map(|folder| glance(&folder)));
        let Ok(path) = real_path(&spelt) else { continue };
        if path.is_dir() {
            needs.extend(whole(&path));
        } else {
            // With its folder, so that it can be replaced, renamed or made.
            needs.extend(path.ancestors().find(|above| above.is_dir()).filter(|it| *it != "/").map(glance));
            needs.push(glance(&path));
        }
    }
    needs
}

pub fn names_private_tmp(argv: &[String], cwd: &Path) -> bool {
    let paths = named(argv, cwd).filter_map(|path| real_path(&path).ok()).chain([cwd.into()]);
    paths.into_iter().any(|path| path.ancestors().find(|above| above.exists()) == Some(Path::new("/tmp")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_not_taken_for_a_path() {
        let folder = tempfile::tempdir().unwrap();
        let cwd = folder.path().canonicalize().unwrap();
        std::fs::create_dir(cwd.join("keys")).unwrap();
        let arguments = ["credentials", "s/a/b/", "/credentials/d", "--from=keys/missing"].map(String::from);
        assert_eq!(surely_named(&arguments, &cwd), [cwd.join("keys/missing")]);
    }
}
