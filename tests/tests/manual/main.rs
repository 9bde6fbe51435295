//! The manual and the interface files say what the product does.

mod examples;
mod interfaces;
mod reference;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use omatron_tests::checkout;
use xtask::host;

fn pages() -> Vec<PathBuf> {
    let manual = host::entries(&checkout().join("docs")).unwrap().into_iter();
    let is_page = |path: &PathBuf| path.extension().is_some_and(|kind| kind == "md");
    manual.filter(is_page).chain([checkout().join("README.md")]).collect()
}

fn read(page: &Path) -> String {
    fs::read_to_string(checkout().join(page)).unwrap()
}

fn has_heading(page: &Path, anchor: &str) -> bool {
    let slug = |heading: &str| {
        let kept = heading.trim().chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    read(page).lines().any(|line| line.starts_with('#') && slug(line.trim_start_matches('#')) == anchor)
}

#[test]
fn every_link_leads_somewhere_and_the_readme_lists_every_page() {
    let readme = read("README.md".as_ref());
    for page in pages() {
        let name = page.strip_prefix(checkout()).unwrap().display().to_string();
        assert!(name == "README.md" || readme.contains(&format!("]({name})")), "the README lacks {name}");
        let text = read(&page);
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for target in targets.filter(|target| !target.contains("://") && !target.contains(' ')) {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(file.exists() && (anchor.is_empty() || has_heading(&file, anchor)), "{name}: {target}");
        }
    }
}

#[test]
fn each_promise_of_the_threat_model_names_tests_that_exist() {
    let mut search = Command::new("grep");
    search.args(["-rh", "-A2", "--include=*.rs", r"#\[\(tokio::\)\?test", "crates", "tests"]);
    let tests = host::read(search.current_dir(checkout())).unwrap();
    let model = read("docs/threat-model.md".as_ref());
    let is_promise = |row: &&str| row.starts_with("| ") && !row.starts_with("| Promise");
    let promises: Vec<_> = model.lines().filter(is_promise).collect();
    assert!(promises.len() > 20);
    for promise in promises {
        let proof = promise.rsplit('|').nth(1).unwrap();
        let names: Vec<_> = proof.split('`').skip(1).step_by(2).collect();
        assert!(!names.is_empty(), "no test for: {promise}");
        names.iter().for_each(|name| assert!(tests.contains(&format!("fn {name}(")), "no test {name}"));
    }
}
