//! Lists the files that `omatronctl setup` installs, so that the binary carries them.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn files_under(path: &Path, found: &mut Vec<PathBuf>) -> io::Result<()> {
    if path.is_file() {
        found.push(path.to_owned());
    } else {
        for entry in fs::read_dir(path)? {
            files_under(&entry?.path(), found)?;
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = Path::new("../..");
    let mut source = String::new();
    for (name, tops) in
        [("UNITS", &["systemd-user-units"][..]), ("PLUGIN", &["manifest.json", "quickshell-plugin"])]
    {
        let mut files = Vec::new();
        for top in tops.iter().map(|top| root.join(top)).filter(|top| top.exists()) {
            println!("cargo::rerun-if-changed={}", top.display());
            files_under(&top, &mut files)?;
        }
        files.sort();
        writeln!(source, "pub const {name}: &[(&str, &[u8])] = &[")?;
        for file in files {
            let content = format!("include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), '/', {file:?}))");
            writeln!(source, "({:?}, {content}),", file.strip_prefix(root)?)?;
        }
        writeln!(source, "];")?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("embedded.rs"), source)?)
}
