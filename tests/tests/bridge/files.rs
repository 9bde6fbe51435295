use omatron_tests::Approver;
use omatron_tests::mcp::Client;
use serde_json::json;

use crate::headless;

#[test]
fn writes_and_edits_are_undone_in_turn_but_never_over_the_persons_own_change() {
    let desktop = headless();
    let (mut client, path) = (Client::start(&desktop), "Work/new/run.sh");
    client.ok("write", json!({"path": path, "content": "one\n"}));
    desktop.sh("chmod 750 Work/new/run.sh");
    client.ok("edit", json!({"path": path, "old_string": "one", "new_string": "two"}));
    assert_eq!(
        desktop.sh("cat Work/new/run.sh; stat -c %a Work/new/run.sh; ls -A Work/new"),
        "two\n750\nrun.sh"
    );

    desktop.write(path, "mine\n");
    assert!(client.failed("undo_write", json!({"path": path})).contains("changed since"));
    desktop.write(path, "two\n");
    client.ok("undo_write", json!({"path": path}));
    assert_eq!(desktop.read(path).unwrap(), "one\n");
    desktop.ok(&["omatronctl", "do", &json!({"do": "undo_write", "path": path}).to_string()]);
    assert_eq!(desktop.read(path), None);
}

#[test]
fn a_denied_file_is_not_reached_by_a_link_or_probed_by_an_edit() {
    let desktop = headless();
    desktop.write(".ssh/key", "tulip");
    desktop.sh("mkdir -p Work; ln -s ../.ssh Work/link; ln -s ../.ssh/new Work/dangling");
    let mut client = Client::start(&desktop);
    for path in ["Work/link/key", "Work/dangling", "Work/missing/../../.ssh/key", crate::POLICY] {
        client.refused("write", json!({"path": path, "content": "x"}));
    }
    let mut probe =
        |guess| client.refused("edit", json!({"path": "~/.ssh/key", "old_string": guess, "new_string": ""}));
    assert_eq!(probe("tul"), probe("ros"));
    assert_eq!(desktop.sh("cat .ssh/*"), "tulip");
}

#[test]
fn a_file_that_changes_during_the_approval_is_left_alone() {
    let desktop = headless();
    desktop.write("notes/today", "old\n");
    desktop.write(".ssh/today", "old\n");
    let (mut approver, mut client) = (Approver::start(&desktop), Client::start(&desktop));
    let id = client.begin("write", json!({"path": "notes/today", "content": "new\n"}));
    assert!(approver.question().to_string().contains(r"-old\n+new"));
    desktop.sh("rm -r notes; ln -s .ssh notes");
    approver.answer("once");
    assert!(client.reply(id).text.starts_with("REFUSED:"));
    assert_eq!(desktop.read(".ssh/today").unwrap(), "old\n");
}
