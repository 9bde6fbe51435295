//! Jobs under a real systemd user manager, with mako as the notification service.

use omatron_tests::*;
use serde_json::{Value, json};
use xtask::scripted::{Reply, ScriptedModel};

const JOBS: &str = ".local/state/omatron/jobs";
const LONG_AGO: &str = "2020-01-01T00:00:00Z";
const SYNC: &str = "systemctl --user start omatron-jobs.service";
const KILL: &str = "systemctl --user kill --signal=KILL omatron-scheduler";
const NO_UNIT_IS_LEFT: &str = "[ -z \"$(systemctl --user list-units --all --plain --no-legend 'omatron-job*' \
    'omatron-routine*'; find ~/.config/systemd -name 'omatron-job*' 2>/dev/null)\" ]";

fn jobs(desktop: &Desktop) -> Vec<Value> {
    desktop.json(&["omatronctl", "jobs", "--json"]).as_array().unwrap().clone()
}

fn job(desktop: &Desktop, text: &str) -> Value {
    jobs(desktop).into_iter().find(|job| job["text"] == text).unwrap_or_else(|| panic!("no job {text:?}"))
}

/// The result of each run, the oldest first.
fn results(desktop: &Desktop, job: &str) -> Vec<String> {
    let runs = desktop.json(&["omatronctl", "job-history", job, "--json"]);
    runs.as_array().unwrap().iter().rev().map(|run| run["result"].as_str().unwrap().into()).collect()
}

/// The title and body of each notification on the screen.
fn on_screen(desktop: &Desktop) -> Vec<(String, String)> {
    let list = "busctl --user --json=short call org.freedesktop.Notifications /fr/emersion/Mako fr.emersion.Mako \
        ListNotifications | jq -c '[.data[0][] | [.summary.data, .body.data]]'";
    serde_json::from_str(&desktop.sh(list)).unwrap_or_default()
}

fn wait_for_title(desktop: &Desktop, title: &str) -> String {
    wait_for(title, || on_screen(desktop).into_iter().find(|shown| shown.0.contains(title))).1
}

/// Changes a job's file as a text editor would.
fn edit_file(desktop: &Desktop, text: &str, key: &str, value: Value) {
    let path = format!("{JOBS}/{}.json", job(desktop, text)["id"].as_str().unwrap());
    let mut stored: Value = serde_json::from_str(&desktop.read(&path).unwrap()).unwrap();
    stored[key] = value;
    desktop.write(&path, stored.to_string());
}

#[test]
fn a_reminder_fires_once_as_plain_text_and_leaves_nothing() {
    let desktop = Desktop::start();
    let text = "-100%h $HOME $(touch x) \"a\" 'b' \\\n<b>c</b> & é";
    desktop.ok(&["omatronctl", "remind", "tomorrow at 3pm", text]);
    assert!(job(&desktop, text)["next"].as_str().unwrap().contains("T15:00:00"));
    desktop.sh("systemctl --user list-timers 'omatron-job-*' | grep 15:00:00");

    desktop.ok(&["omatronctl", "job-edit", "home", "--when", "in 1 second"]);
    let body = wait_for_title(&desktop, "Reminder");
    assert_eq!(body, text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"));
    desktop.wait_sh(NO_UNIT_IS_LEFT);
    assert_eq!((jobs(&desktop).len(), on_screen(&desktop).len()), (0, 1));
    desktop.sh("omatronctl audit --json | grep 'Show the notification'");

    desktop.sh("makoctl invoke snooze");
    wait_until("the snooze", || jobs(&desktop).len() == 1);
    desktop.sh("omatronctl job-snooze --for 2h");
    assert_eq!(jobs(&desktop).len(), 1);
    assert_eq!(job(&desktop, text)["when"], "in 7200 seconds");
    desktop.sh("omatronctl job-cancel all");
    desktop.wait_sh(NO_UNIT_IS_LEFT);
}

#[test]
fn spoken_timers_reminders_and_routines() {
    let desktop = Desktop::start();
    let say = |words| desktop.ok(&["omatronctl", "say", words]);
    assert!(say("Remind me at 3pm tomorrow to renew the domain").contains("at 15:00"));
    assert_eq!(job(&desktop, "renew the domain")["kind"], "reminder");

    say("set a timer for ten minutes");
    say("set a timer named pizza for 2 hours");
    assert!(desktop.ctl(&["say", "cancel the timer"]).stderr.contains("which timer?"));
    say("pause the pizza timer");
    assert!(say("add 3 hours to the pizza timer").contains("hours"));
    assert_eq!(job(&desktop, "pizza")["state"], "paused");
    say("resume the pizza timer");
    say("cancel the 10 minute timer");
    assert!(say("how much time is left on the timer").contains("pizza: "));

    desktop.write(
        ".config/omatron/commands.jsonc",
        r#"{"focus": {"phrases": ["focus"], "run": "touch ~/focused"}}"#,
    );
    assert!(say("every weekday at 8:30 run my focus command").contains("at 08:30"));
    desktop.sh("omatronctl routines run focus");
    desktop.wait_sh("test -e focused");
    assert!(desktop.ctl(&["say", "shut down in ten minutes"]).stderr.contains("cannot run unattended"));
    assert_eq!(jobs(&desktop).len(), 3);
}

#[test]
fn bad_times_and_texts_are_refused_with_the_cause() {
    let desktop = Desktop::start();
    for (when, text, cause) in [
        ("yesterday at 3pm", "x", "has passed"),
        ("tomorrow at 8", "x", "morning or the evening"),
        ("2020-*-* 10:00", "x", "has passed"),
        ("whenever", "x", "no time that I know"),
        ("", "x", "no time that I know"),
        ("in 5 minutes", " ", "needs some text"),
        ("in 5 minutes", &"x".repeat(5000), "at most 4000"),
    ] {
        let output = desktop.ctl(&["remind", when, text]);
        assert!(output.code == 2 && output.stderr.contains(cause), "{when}: {output:?}");
    }
    assert_eq!(desktop.ctl(&["job-cancel", "../../config/omatron/policy"]).code, 1);
    assert_eq!(jobs(&desktop), [] as [Value; 0]);
    desktop.sh(NO_UNIT_IS_LEFT);
}

#[test]
fn a_failing_routine_is_reported_and_blocked_until_it_is_edited() {
    let desktop = Desktop::start();
    let set =
        |when, script| desktop.ok(&["omatronctl", "routines", "set", "backup", when, "--script", script]);
    set("*:*:*", "echo disk full >&2; exit 3");
    assert!(wait_for_title(&desktop, "blocked").contains("status 3: disk full"));
    assert_eq!(job(&desktop, "backup")["state"], "blocked");

    set("Mon-Fri 08:30", "printf '%s' '100%h $HOME'");
    assert_eq!((jobs(&desktop).len(), &job(&desktop, "backup")["state"]), (1, &json!("waiting")));
    assert!(desktop.sh("omatronctl job-run backup").ends_with("\n100%h $HOME"));
    assert_eq!(
        results(&desktop, "backup").iter().filter(|result| *result != "missed").collect::<Vec<_>>(),
        ["failed", "done"]
    );
}

#[test]
fn the_kill_switch_holds_jobs_and_stops_a_script() {
    let desktop = Desktop::start();
    desktop.sh("omatronctl routines once slow 1s --script 'echo $$ >pid; sleep 600'");
    desktop.sh("omatronctl remind 1h held; omatronctl remind 1h unwanted");
    desktop.wait_sh("test -s pid");
    desktop.sh("omatronctl off");
    desktop.wait_sh("! kill -0 $(cat pid)");

    edit_file(&desktop, "held", "due", json!(LONG_AGO));
    desktop.sh(SYNC);
    desktop.wait_sh("systemctl --user list-units 'omatron-jobs-switch*' | grep path");
    assert_eq!((&job(&desktop, "held")["state"], on_screen(&desktop).len()), (&json!("held"), 0));
    desktop.sh("omatronctl job-cancel unwanted; omatronctl on");
    assert_eq!(wait_for_title(&desktop, "Reminder (late"), "held");
    desktop.wait_sh(NO_UNIT_IS_LEFT);
    assert_eq!(results(&desktop, "slow"), ["refused"]);
}

/// A second user manager, with the same home, which a test can stop without ending the desktop.
#[test]
fn jobs_survive_a_restart_of_the_user_manager() {
    let desktop = Desktop::with(Options { sway: false, ..Options::default() });
    let inside = |script: &str| {
        format!("export XDG_RUNTIME_DIR=/tmp/run DBUS_SESSION_BUS_ADDRESS=unix:path=/tmp/run/bus; {script}")
    };
    let log_in = || {
        desktop.sh("mkdir -p -m 700 /tmp/run; systemd-run --user --collect --unit=second -p Delegate=yes -p KillMode=mixed \
            -E XDG_RUNTIME_DIR=/tmp/run -E WAYLAND_DISPLAY=none env -u DBUS_SESSION_BUS_ADDRESS /usr/lib/systemd/systemd --user");
        desktop.wait_sh(&inside("test -S /tmp/run/bus; busctl --user status org.freedesktop.systemd1"));
    };
    log_in();
    for name in ["late", "missed", "ahead"] {
        desktop.sh(&inside(&format!("omatronctl routines once {name} 1h --script 'echo {name} >>ran'")));
    }
    desktop.sh("systemctl --user stop second");
    for (name, due) in [("late", "-10 minutes"), ("missed", "-2 hours"), ("ahead", "+3 seconds")] {
        edit_file(&desktop, name, "due", json!(desktop.ok(&["date", "-Iseconds", "-d", due])));
    }
    log_in();
    wait_until("every job to end", || jobs(&desktop).is_empty());
    assert_eq!(desktop.sh("sort ran"), "ahead\nlate");
    assert_eq!([results(&desktop, "late"), results(&desktop, "missed")], [["late"], ["missed"]]);
    desktop.sh(&inside("omatronctl job-cancel all"));
    desktop.wait_sh(&inside(NO_UNIT_IS_LEFT));
}

#[test]
fn a_kill_of_the_service_neither_doubles_nor_strands_a_job() {
    let desktop = Desktop::start();
    desktop.sh(&format!("omatronctl routines once killer 1s --script 'echo x >>ran; {KILL}' || true"));
    wait_for_title(&desktop, "interrupted");
    desktop.wait_sh(NO_UNIT_IS_LEFT);
    assert_eq!(
        (desktop.sh("cat ran"), results(&desktop, "killer")),
        ("x".into(), vec!["interrupted".into()])
    );

    // Each kill comes as the service starts to write: first while it makes a job, then while it fires one.
    let kill_at_write = |folder: &str, then: &str| {
        desktop.sh(&format!(
            "mkdir -p {folder}; omatronctl jobs; pid=$(systemctl --user show -P MainPID omatron-scheduler); rm -f ready
            (inotifywait -e create {folder} 2>ready; kill -9 $pid) &
            until grep -q established ready; do sleep .01; done; {then} || true; wait"
        ))
    };
    desktop.sh("omatronctl remind 1h kept");
    kill_at_write(JOBS, "omatronctl remind 1h half-made");
    desktop.wait_sh("[ $(systemctl --user list-timers --no-legend 'omatron-job-*' | wc -l) = $(omatronctl jobs --json | jq length) ]");
    kill_at_write(".local/state/omatron/job-notices", "omatronctl job-edit kept --when 1s");
    assert_eq!(wait_for_title(&desktop, "Reminder"), "kept");
    desktop.sh("omatronctl job-cancel all");
    desktop.wait_sh(NO_UNIT_IS_LEFT);
    assert_eq!(on_screen(&desktop).iter().filter(|shown| shown.1 == "kept").count(), 1);
}

#[test]
fn results_wait_behind_the_lock_without_the_service() {
    let desktop = Desktop::start();
    desktop.sh("omatronctl config set idleSeconds 1; swaylock --daemonize >/dev/null 2>&1");
    desktop
        .sh("omatronctl routines once nightly 1s --script 'echo 3 files saved'; omatronctl remind 1h later");
    wait_for_title(&desktop, "nightly");
    desktop.wait_sh("! systemctl --user is-active omatron-scheduler");
    desktop.sh("kill -USR1 $(pidof swaylock)");
    assert_eq!(on_screen(&desktop), [("The routine “nightly” ran".into(), "3 files saved".into())]);
}

#[test]
fn a_reminder_waits_for_a_notification_service() {
    let desktop = Desktop::start();
    desktop.sh("mkdir -p .config/mako; echo unreadable >.config/mako/config; omatronctl remind 1s patient");
    desktop.wait_sh("systemctl --user list-timers | grep omatron-jobs-retry");
    desktop.sh("rm .config/mako/config");
    assert_eq!(wait_for_title(&desktop, "Reminder"), "patient");
    desktop.wait_sh(NO_UNIT_IS_LEFT);
    assert_eq!(on_screen(&desktop).len(), 1);
}

#[test]
fn a_damaged_file_is_reported_and_kept_while_others_run() {
    let desktop = Desktop::start();
    let path = format!("{JOBS}/broken.json");
    desktop.write(&path, "{\"kind\": ");
    desktop.sh("omatronctl remind 1s sound");
    assert_eq!(wait_for_title(&desktop, "Reminder"), "sound");
    assert!(wait_for_title(&desktop, "cannot run").contains("broken.json is damaged"));
    let listed = desktop.ctl(&["jobs", "--json"]);
    assert!(listed.code == 0 && listed.stderr.contains("broken.json is damaged"), "{listed:?}");
    desktop.sh("omatronctl job-cancel all");
    assert_eq!(desktop.read(&path).unwrap(), "{\"kind\": ");
    desktop.sh("omatronctl job-cancel broken");
    desktop.wait_sh(NO_UNIT_IS_LEFT);
}

#[test]
fn a_task_is_approved_once_and_expires_unless_renewed() {
    let desktop = Desktop::start();
    let task = ["omatronctl", "task", "every weekday at 8:30", "check the disk", "--allow", "run,notify"];
    assert_eq!(desktop.run(&task).code, 3);
    let mut approver = Approver::start(&desktop);
    let mut made = desktop.spawn(&task);
    assert!(approver.question().to_string().contains("it may use: run, notify"));
    approver.answer("once");
    assert!(made.line().contains("It expires"));

    let ceilings = || desktop.json(&["jq", "-c", "[.jobs[]?]", ".local/state/omatron/grants.json"]);
    edit_file(&desktop, "check the disk", "capabilities", json!(["run", "notify", "type"]));
    edit_file(&desktop, "check the disk", "expires", json!(desktop.sh("date -Iseconds -d '+2 days'")));
    desktop.sh(SYNC);
    assert!(wait_for_title(&desktop, "expires soon").contains("job-renew"));
    edit_file(&desktop, "check the disk", "expires", json!(LONG_AGO));
    desktop.sh(SYNC);
    wait_for_title(&desktop, "has expired");
    assert_eq!(desktop.ctl(&["job-run", "disk"]).code, 1);

    desktop.sh("omatronctl job-renew disk");
    assert_eq!(
        (&job(&desktop, "check the disk")["state"], ceilings()),
        (&json!("waiting"), json!([["run", "notify"]]))
    );
    desktop.sh("omatronctl job-cancel disk");
    assert_eq!(ceilings(), json!([]));
}

/// The real Claude CLI, against a scripted model on loopback.
#[test]
fn a_spoken_task_runs_behind_the_lock_within_what_was_approved() {
    let desktop = Desktop::start();
    let model = ScriptedModel::start(&desktop, |request| match request.results().len() {
        0 => Reply::Call("desktop_run", json!({"command": "df", "args": ["/"]})),
        1 => Reply::Call("desktop_write", json!({"path": "~/Documents/extra.txt", "content": "x"})),
        _ => Reply::text("Root has room."),
    });
    let model = model.unwrap();
    model.serve_as(&desktop, "claude", json!({})).unwrap();
    let mut approver = Approver::start(&desktop);
    let words = "Every weekday at 8:30, check my disk space and warn me if root is over 85%";
    let mut said = desktop.spawn(&["omatronctl", "say", words]);
    approver.question();
    approver.answer("once");
    assert!(said.line().contains("at 08:30"));

    let text = jobs(&desktop)[0]["text"].as_str().unwrap().to_owned();
    edit_file(&desktop, &text, "capabilities", json!(["run", "notify", "write"]));
    desktop
        .sh("mkdir -p Documents; swaylock --daemonize >/dev/null 2>&1; omatronctl job-edit disk --when 1s");
    assert_eq!(wait_for_title(&desktop, "The task"), "Root has room.");
    let answers = model.requests().iter().map(|request| request.results()).max_by_key(Vec::len).unwrap();
    assert!(answers[0].contains("Filesystem") && !answers[1].contains("Wrote"), "{answers:?}");
    assert_eq!((desktop.read("Documents/extra.txt"), results(&desktop, "disk")), (None, vec!["done".into()]));
    desktop.wait_sh(NO_UNIT_IS_LEFT);
}

#[test]
fn a_model_schedules_a_reminder_after_asking_but_never_a_routine() {
    let desktop = Desktop::start();
    let mut approver = Approver::start(&desktop);
    let request = |action: Value| {
        let (name, request) = ("org.omatron.Policy1", json!({"actions": [action]}).to_string());
        desktop.spawn(&[
            "busctl",
            "--user",
            "call",
            name,
            "/org/omatron/Policy1",
            name,
            "Request",
            "s",
            &request,
        ])
    };
    let mut reminder =
        request(json!({"do": "schedule", "kind": "reminder", "text": "tea", "when": "tomorrow 15:00"}));
    approver.question();
    approver.answer("always");
    assert_eq!(reminder.finish(), 0);
    let routine = json!({"name": "x", "when": "1s", "run": {"script": {"lang": "bash", "source": "true"}}});
    assert_ne!(request(json!({"do": "jobs", "change": {"routine": routine}})).finish(), 0);
    assert_eq!(jobs(&desktop).len(), 1);
}

#[test]
fn exported_jobs_import_as_they_were() {
    let desktop = Desktop::start();
    desktop.sh("omatronctl remind 'tomorrow 3pm' once; omatronctl remind '*-*-1,15 04:00' twice; omatronctl job-pause twice
        omatronctl routines set sync 'Sun 10:00' --script 'print(1)' --lang python --catch-up 2h
        omatronctl job-export >saved; omatronctl job-cancel all");
    assert_eq!(desktop.sh("omatronctl job-import --dry-run saved").matches("Would set").count(), 3);
    assert!(jobs(&desktop).is_empty());
    desktop.sh("omatronctl job-import saved");
    assert_eq!(desktop.sh("omatronctl job-import - <saved").matches("which exists").count(), 3);
    assert_eq!(desktop.sh("omatronctl job-export"), desktop.sh("cat saved"));
}

#[test]
fn timers_remove_themselves_once_the_program_is_gone() {
    let desktop = Desktop::start();
    desktop.sh("mkdir 'my 100% $bin'; cp /usr/local/bin/omatron-scheduler my*/");
    let unit = "[Service]\nExecStart=\nExecStart=/bin/sh -c 'exec ~/my*/omatron-scheduler'\n";
    desktop.write(".config/systemd/user/omatron-scheduler.service.d/copy.conf", unit);
    desktop.sh("systemctl --user daemon-reload; omatronctl remind 1h first; omatronctl remind 2h second");
    desktop.wait_sh(
        "! systemctl --user is-active omatron-jobs.service; systemctl --user is-active omatron-jobs.timer",
    );
    desktop.sh("rm -r my*; systemctl --user stop omatron-scheduler");
    desktop.sh("systemctl --user start $(systemctl --user list-timers --no-legend 'omatron-job-*' | awk 'NR==1{print $NF}')");
    desktop.wait_sh(NO_UNIT_IS_LEFT);
    assert_eq!(desktop.sh(&format!("ls {JOBS} | wc -l")), "2");
}
