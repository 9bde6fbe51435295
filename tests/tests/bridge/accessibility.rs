use omatron_tests::Desktop;
use omatron_tests::mcp::Client;
use serde_json::json;

use crate::form_app;

#[test]
fn a_window_is_read_whole_and_pressed_by_name_but_its_denied_sibling_is_not() {
    let desktop = Desktop::start();
    desktop.allow(&["mouse"]);
    let (mut app, mut client) = (form_app(&desktop), Client::start(&desktop));
    client.ok("wait_for", json!({"window": "Form", "text": "nobody YET", "timeout_ms": 60000}));
    let click = |name| json!({"window": "Form", "name": name});
    assert!(client.failed("click_named", click("Delete")).contains("several"));
    assert!(client.failed("click_named", click("Publish")).contains("disabled"));
    assert!(client.failed("click_named", click("Gree")).contains("no control"));
    client.ok("click_named", click("greet"));
    assert_eq!(app.line(), "hello ");
    client.ok("wait_for", json!({"text": "Greeted", "timeout_ms": 60000}));

    client.ok("click_named", click("Vault"));
    omatron_tests::wait_until("the vault", || desktop.windows().len() == 2);
    let text = client.ok("read_window", json!({"window": "Form"})).data();
    assert!(text.contains("line 500") && text.contains(r#"button "Greet"]"#), "{text}");
    assert!(!text.contains("hunter2") && !text.contains("vault's"), "{text}");
    let denied = client.call("read_window", json!({"window": "active"}));
    assert!(denied.is_error && !denied.text.contains("vault"), "{}", denied.text);
}

#[test]
fn an_app_that_publishes_nothing_gets_advice_and_a_screenshot_offered() {
    let desktop = Desktop::start();
    desktop.open(&["foot"]);
    let advice = Client::start(&desktop).failed("read_window", json!({}));
    assert!(advice.contains("toolkit-accessibility") && advice.contains("desktop_screenshot"), "{advice}");
}
