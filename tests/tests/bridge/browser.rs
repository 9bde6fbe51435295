use omatron_tests::mcp::Client;
use omatron_tests::{Desktop, Process};
use serde_json::{Value, json};

use crate::{add_secret, amend, web_site};

fn start() -> (Desktop, Process, Client) {
    let desktop = Desktop::start();
    desktop.allow(&["browser", "secret", "type"]);
    amend(&desktop, r#""sites": { "*": "allow" }"#, r#""sites": { "*": "allow", "denied.*": "deny" }"#);
    let (site, client) = (web_site(&desktop), Client::start(&desktop));
    (desktop, site, client)
}

fn at(path: &str) -> Value {
    json!({"url": format!("http://localhost:8000{path}")})
}

/// The ref of an element such as `button "Save"`.
#[track_caller]
fn find(client: &mut Client, element: &str) -> u64 {
    let search = || {
        let page = client.ok("browser_read", json!({})).data();
        page.lines()
            .find_map(|line| line.strip_prefix('[')?.split_once(&format!("] {element}"))?.0.parse().ok())
    };
    omatron_tests::wait_for(element, search)
}

#[test]
fn no_link_redirect_frame_or_popup_reaches_a_denied_site() {
    let (desktop, _site, mut client) = start();
    for url in [
        "http://denied.localhost:8000/",
        "file:///etc/passwd",
        "chrome://settings",
        "localhost:8000/redirect",
    ] {
        client.refused("browser_open", json!({"url": url}));
    }
    client.ok("browser_open", at("/exits"));
    for exit in
        [r#"link "link""#, r#"link "redirect""#, r#"link "tab""#, r#"button "popup""#, r#"button "script""#]
    {
        let exit = find(&mut client, exit);
        let refusal = client.refused("browser_click", json!({"ref": exit}));
        assert!(refusal.contains(r#"sites "denied.*""#) && refusal.contains("line"), "{refusal}");
    }
    assert!(!desktop.read("requests").unwrap().contains("denied"));

    let mut click = |element, accept| {
        let element = find(&mut client, element);
        client.ok("browser_click", json!({"ref": element, "accept_dialog": accept})).data()
    };
    assert!(click(r#"button "erase""#, false).starts_with(r#""false""#));
    assert!(click(r#"button "erase""#, true).starts_with(r#""true""#));
    click(r#"link "download""#, false);
    click(r#"button "upload""#, false);
    assert!(click(r#"link "allowed tab""#, false).contains("/login"));
    assert_eq!(desktop.sh("find ~ -name 'file*' -path '*Downloads*'"), "");
    assert_eq!(desktop.windows().len(), 1);

    amend(&desktop, r#""sites":"#, r#""browser": {"allowLocalhost": false}, "sites":"#);
    client.refused("browser_open", at("/login"));
    client.refused("browser_read", json!({}));
    client.ok("browser_close", json!({}));
    assert!(client.failed("browser_read", json!({})).contains("not open"));
}

#[test]
fn a_secret_goes_only_into_a_password_field_of_its_site_and_is_never_read_back() {
    let (desktop, _site, mut client) = start();
    add_secret(&desktop, "site", ["--site", "localhost"], "tulip 42&é");
    client.ok("browser_open", at("/framed"));
    let (user, password) = (r#"textbox "User""#, r#"textbox "Password""#);
    let framed = find(&mut client, password);
    client.refused("browser_type_secret", json!({"ref": framed, "name": "site"}));
    client.ok("browser_type", json!({"ref": framed, "text": "framed", "submit": true}));
    desktop.wait_sh("grep 'other.localhost:8000 /session user=&password=framed' requests");

    client.ok("browser_open", at("/login"));
    assert!(client.failed("browser_click", json!({"ref": framed})).contains("read it again"));
    let [user, password, plan, show] =
        [user, password, r#"combobox "Plan""#, r#"button "Show""#].map(|element| find(&mut client, element));
    assert!(
        client
            .refused("browser_type_secret", json!({"ref": user, "name": "site"}))
            .contains("password field")
    );
    client.ok("browser_type_secret", json!({"ref": password, "name": "site"}));
    client.ok("browser_type", json!({"ref": plan, "text": "pro"}));
    assert!(client.ok("browser_screenshot", json!({"full_page": true})).image.is_some());

    client.ok("browser_click", json!({"ref": show}));
    assert!(client.ok("browser_read", json!({})).data().contains(r#""Password" = "[secret]""#));
    assert!(client.ok("browser_read", json!({"filter": "tul"})).text.starts_with("Read 0"));
    client.refused("browser_screenshot", json!({}));
    client.ok("browser_type", json!({"ref": user, "text": "zoë", "submit": true}));
    let echoed = client.ok("browser_read", json!({})).data();
    assert!(echoed.contains("user=zo%EB&password=[secret]&plan=Pro"), "{echoed}");
    assert!(desktop.read("requests").unwrap().contains("password=tulip+42%26%E9"));
}

#[test]
fn the_browser_opens_aside_has_no_port_and_takes_no_desktop_input() {
    let (desktop, _site, mut client) = start();
    let mine = desktop.open(&["foot"]);
    client.ok("browser_open", at("/login"));
    client.ok("browser_open", json!({"url": "http://localhost:8000/exits", "reuse_tab": false}));
    assert!(client.ok("browser_screenshot", json!({})).image.is_some());
    let on_ten = r#"swaymsg -t get_tree | jq -r '.. | select(.name? == "10") | .. | .app_id? // empty'"#;
    assert_eq!(desktop.sh(on_ten), "omatron-browser");
    assert!(desktop.windows().iter().any(|window| window["id"] == mine["id"] && window["focused"] == true));
    assert_eq!(desktop.sh("ss -Hltn | wc -l"), "1");
    let id = desktop.windows().into_iter().find(|window| window["id"] != mine["id"]).unwrap()["id"].as_u64();
    assert!(client.call("type", json!({"window": format!("{:#x}", id.unwrap()), "text": "a"})).is_error);
}
