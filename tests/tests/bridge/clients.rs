//! The official clients, one of each protocol generation.

use omatron_tests::{Desktop, Hyprland, tools};

use crate::{add_secret, form_app, web_site};

fn python() -> String {
    format!("{}/bin/python", tools::python("mcp", &["mcp==2.4.1"]).unwrap())
}

#[test]
fn the_official_clients_drive_an_app_and_sign_in_with_a_secret() {
    let modules = tools::npm("mcp-client", &["@modelcontextprotocol/client@2.6.0"]).unwrap();
    let (python, desktop) = (python(), Desktop::start());
    desktop.allow(&["type", "key", "mouse", "browser", "secret"]);
    add_secret(&desktop, "site", ["--site", "localhost"], "tulip-42");
    let (mut app, _site) = (form_app(&desktop), web_site(&desktop));

    assert_eq!(
        desktop.ok(&[&python, "-c", include_str!("client.py"), "browser", "omatronctl", "mcp"]),
        "2026-07-28"
    );
    assert_eq!(app.line_with("hello"), "hello Zoë from Python");
    let node = ["env", "-C", &modules, "node", "--input-type=module", "-e", include_str!("client.mjs")];
    assert_eq!(desktop.ok(&node), "2025-11-25");
    assert_eq!(app.line_with("hello"), "hello Zoë from TypeScript");

    let requests = desktop.read("requests").unwrap();
    for user in ["python", "typescript"] {
        assert!(requests.contains(&format!("/session user={user}&password=tulip-42")), "{requests}");
    }
    assert!(!(desktop.ctl(&["audit", "--json"]).stdout + &desktop.journal()).contains("tulip"));
}

#[test]
fn the_python_client_types_clicks_and_looks_on_hyprland() {
    let (python, hyprland) = (python(), Hyprland::start());
    hyprland.allow(&["type", "mouse"]);
    let mut app = form_app(&hyprland);
    // The client stays outside the emulated machine, where merely importing it would take a minute.
    let client = [&python, "-c", include_str!("client.py"), "app"];
    let server = ["ssh", "tester@vm", "exec", "in-session", "omatronctl", "mcp"];
    assert_eq!(hyprland.native.ok(&[&client[..], &server].concat()), "2026-07-28");
    assert_eq!(app.line_with("hello"), "hello Zoë from Python");
}
