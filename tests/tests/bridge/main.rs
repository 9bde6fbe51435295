//! The MCP bridge, and the tools that only models use.

mod accessibility;
mod browser;
mod clients;
mod files;
mod install;
mod protocol;
mod sandbox;

use omatron_tests::{Desktop, Options, Process, Session};

const POLICY: &str = ".config/omatron/policy.jsonc";

fn headless() -> Desktop {
    Desktop::with(Options { sway: false, ..Options::default() })
}

/// Changes the shipped policy's text.
#[track_caller]
fn amend(session: &Session, old: &str, new: &str) {
    let policy = session.read(POLICY).unwrap();
    assert!(policy.contains(old), "the policy has no {old}");
    session.write(POLICY, policy.replacen(old, new, 1));
}

fn add_secret(session: &Session, name: &str, tie: [&str; 2], value: &str) {
    let added = session.run_with_stdin(&["omatronctl", "secret", "add", name, tie[0], tie[1]], value);
    assert_eq!(added.code, 0, "{}", added.stderr);
}

/// A GTK app that prints what is done to it.
fn form_app(session: &Session) -> Process {
    let mut app = session.spawn(&["python3", "-c", include_str!("app.py")]);
    app.line_with("ready");
    app
}

/// A web server on port 8000 that logs each request to `~/requests`.
fn web_site(session: &Session) -> Process {
    let mut site = session.spawn(&["python3", "-c", include_str!("web.py")]);
    site.line_with("ready");
    site
}
