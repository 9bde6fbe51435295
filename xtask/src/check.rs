//! `cargo xtask test` and `cargo xtask lint`.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::desktop::{ROOT_REASON, tools};
use crate::{host, system};

/// The coding agent that the extension is tested with and typed against.
pub const PI: [&str; 1] = ["@earendil-works/pi-coding-agent@1.12.0"];

/// Runs every test whose name contains one of `filters`, or all.
pub fn test(filters: &[String]) -> Result<()> {
    system::install_for_the_desktop()?;
    let sudo = shlex::try_join(host::sudo(ROOT_REASON)?.iter().map(String::as_str))?;
    let as_root_where_needed =
        format!(r#"[ "$CARGO_PKG_NAME" != omatron-tests ] || exec {sudo} "$@"; exec "$@""#);
    let runner = serde_json::json!(["sh", "-c", as_root_where_needed, "runner"]);
    // The same selection as the tests', so that both share one build of every dependency.
    host::run(host::cargo().args(["build", "--workspace", "--all-targets"]))?;
    let mut tests = host::cargo();
    tests
        .args(["test", "--workspace", "--no-fail-fast", "--config"])
        .arg(format!("target.'cfg(all())'.runner={runner}"));
    ensure!(tests.arg("--").args(filters).status()?.success(), "some tests failed");
    Ok(())
}

/// Checks all source: Rust on the host, and the other languages with the test desktop's linters.
pub fn lint() -> Result<()> {
    host::become_root(ROOT_REASON, || {
        system::install_for_the_desktop()?;
        host::run(host::cargo().args(["fmt", "--all", "--check"]))?;
        // This denies Cargo's own warnings too, such as an unused dependency.
        host::run(
            host::cargo()
                .args(["clippy", "--workspace", "--all-targets"])
                .env("CARGO_BUILD_WARNINGS", "deny"),
        )
    })?;
    let listing = host::read(Command::new("git").args(["ls-files", "-z"]).current_dir(host::checkout()))?;
    let lint = |linter: &str, applies: &dyn Fn(&str) -> bool| {
        let files: Vec<_> = listing.split_terminator('\0').filter(|file| applies(file)).collect();
        let argv: Vec<_> = linter.split(' ').chain(files.iter().copied()).collect();
        if files.is_empty() { Ok(()) } else { tools::run(&argv) }
    };
    let python = tools::python("lint", &["ruff==0.17.9", "mypy==2.5.0"])?;
    let is_python = |file: &str| file.ends_with(".py");
    let mypy = "mypy --strict --ignore-missing-imports --scripts-are-modules --cache-dir=/dev/null";
    let results = [
        lint("shellcheck", &is_shell),
        lint(
            &format!("{python}/bin/ruff check --no-cache --line-length=110 --select=E,F,B,I,UP"),
            &is_python,
        ),
        lint(&format!("{python}/bin/{mypy}"), &|file| is_python(file) && !file.starts_with("tests/")),
        lint("desktop-file-validate", &|file| file.ends_with(".desktop")),
        lint_scripts(),
    ];
    results.into_iter().collect()
}

/// The phone page and the Pi extension.
fn lint_scripts() -> Result<()> {
    let programs =
        tools::npm("lint-scripts", &["typescript@7.1.2", "oxlint@1.101.0", "@types/node@26.6.13"])?;
    let (node, pi) = (tools::node()?, tools::npm("pi", &PI)?);
    let tsc =
        "tsc --noEmit --strict --noUncheckedIndexedAccess --skipLibCheck --target esnext --module preserve";
    // TypeScript looks for Pi's types beside the file that imports them.
    let script = format!(
        r#"PATH={node}:{programs}/node_modules/.bin:$PATH
        oxlint --deny-warnings crates/conversation/page pi-extension
        {tsc} --allowJs --checkJs crates/conversation/page/*.[jt]s
        project=$(mktemp -d); cp pi-extension/*.ts "$project"; ln -s {pi}/node_modules "$project"
        {tsc} --typeRoots {programs}/node_modules/@types --types node "$project"/*.ts"#
    );
    tools::run(&["sh", "-ec", &script])
}

fn is_shell(file: &str) -> bool {
    let text = fs::read_to_string(host::checkout().join(file)).unwrap_or_default();
    text.lines().next().is_some_and(|line| line.starts_with("#!") && line.ends_with("sh"))
}
