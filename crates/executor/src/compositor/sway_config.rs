//! Sway lists no bindings, so they are read from its configuration.

use std::fs;
use std::path::{Path, PathBuf};

use omatron_service::paths;
use wildmatch::WildMatch;

use super::Bind;

const MAX_INCLUDE_DEPTH: usize = 8;

/// The bindings outside any mode. Sway has no descriptions, so each is described by its command.
pub fn binds(config: &Path) -> Vec<Bind> {
    let mut reader = Reader::default();
    reader.read(config, 0);
    reader.binds
}

#[derive(Default)]
struct Reader {
    variables: Vec<(String, String)>,
    binds: Vec<Bind>,
}

impl Reader {
    fn read(&mut self, file: &Path, depth: usize) {
        let text = fs::read_to_string(file).unwrap_or_default().replace("\\\n", " ");
        // A block puts its opening words before each of its lines.
        let mut blocks: Vec<&str> = Vec::new();
        for line in text.lines().map(str::trim).filter(|line| !line.starts_with('#')) {
            if let Some(opening) = line.strip_suffix('{') {
                blocks.push(opening);
            } else if line == "}" {
                blocks.pop();
            } else {
                self.command(&format!("{} {line}", blocks.join(" ")), file, depth);
            }
        }
    }

    fn command(&mut self, line: &str, file: &Path, depth: usize) {
        let words: Vec<&str> = line.split_whitespace().collect();
        match words.as_slice() {
            ["set", name, value @ ..] => {
                self.variables.insert(0, ((*name).into(), self.expand(&value.join(" "))));
                self.variables.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
            }
            ["include", pattern] if depth < MAX_INCLUDE_DEPTH => {
                let pattern = self.expand(pattern).replace("$HOME", "~");
                let pattern = file.with_file_name("").join(paths::expand(pattern.trim_matches('"')));
                matching(&pattern).iter().for_each(|included| self.read(included, depth + 1));
            }
            ["bindsym", rest @ ..] => {
                let (flags, rest) =
                    rest.split_at(rest.iter().take_while(|word| word.starts_with("--")).count());
                let Some((keys, command)) = rest.split_first() else { return };
                if let Ok(chord) = self.expand(keys).replace("Mod4", "super").parse() {
                    let handle = self.expand(&command.join(" "));
                    let release = flags.contains(&"--release");
                    self.binds.push(Bind { chord, description: handle.clone(), release, handle });
                }
            }
            _ => {}
        }
    }

    fn expand(&self, text: &str) -> String {
        self.variables.iter().fold(text.to_owned(), |text, (name, value)| text.replace(name, value))
    }
}

fn matching(pattern: &Path) -> Vec<PathBuf> {
    let name = WildMatch::new(&pattern.file_name().unwrap_or_default().to_string_lossy());
    let entries = fs::read_dir(pattern.with_file_name("")).into_iter().flatten().flatten();
    let named = entries.filter(|entry| name.matches(&entry.file_name().to_string_lossy()));
    let mut files: Vec<PathBuf> = named.map(|entry| entry.path()).collect();
    files.sort();
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_blocks_and_includes_are_followed() {
        let folder = tempfile::tempdir().unwrap();
        let main = "set $mod Mod4\ninclude *.conf\nmode resize {\nbindsym h resize\n}\nbindsym {\nF1 nop\n}";
        fs::write(folder.path().join("config"), main).unwrap();
        fs::write(folder.path().join("a.conf"), "bindsym --release $mod+Shift+q \\\n kill").unwrap();
        let found = binds(&folder.path().join("config"));
        let shown: Vec<_> =
            found.iter().map(|bind| (bind.chord.to_string(), &*bind.handle, bind.release)).collect();
        assert_eq!(shown, [("SUPER SHIFT+q".into(), "kill", true), ("F1".into(), "nop", false)]);
    }
}
