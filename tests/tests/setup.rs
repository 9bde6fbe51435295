//! Moving in and out: setup, the package, doctor, the tour and uninstall.

use std::os::unix::process::CommandExt;
use std::path::Path;

use omatron_tests::{Desktop, Hyprland, Options, Profile, SPEECH, Session, checkout, wait_until};
use xtask::host;

/// A desktop that has never seen Omatron, with the build's folder at hand.
fn fresh(extra: &Path) -> Desktop {
    Desktop::with(Options { omatron: None, binds: vec![extra.into()], ..Options::voice(Profile::Dev) })
}

fn speak_workspace_three(desktop: &Desktop) {
    desktop.sh(&format!("{SPEECH} Start s command"));
    desktop.speak("Workspace three.");
    desktop.sh(&format!("{SPEECH} Stop"));
    wait_until("workspace 3", || desktop.workspace() == "3");
}

fn assert_nothing_runs(session: &Session) {
    assert_eq!(session.sh("systemctl --user list-units --no-legend --state=active,failed 'omatron*'"), "");
    assert_eq!(session.run(&["pgrep", "--list-name", "^omatron"]).stdout, "");
}

#[test]
fn setup_can_be_repeated_and_uninstall_leaves_only_data() {
    let desktop = fresh(&Profile::Dev.folder());
    let folder = "/home/tester/100% programs";
    desktop.sh(&format!(
        "mkdir '{folder}'; find {:?} -maxdepth 1 -name 'omatron*' -executable -exec cp {{}} '{folder}' ';'",
        Profile::Dev.folder()
    ));
    let ctl = |arguments: &[&str]| desktop.ok(&[&[&*format!("{folder}/omatronctl")], arguments].concat());
    desktop.write(".config/sway/config", "# mine\r\n");

    ctl(&["setup", "--yes", "--edit-bindings"]);
    speak_workspace_three(&desktop);
    ctl(&["policy", "set", "capabilities.type", "deny"]);
    let files = || desktop.sh("find .config .local/share -type f -printf '%p %T@\\n' | sort");
    let before = files();
    ctl(&["setup", "--yes", "--edit-bindings"]);
    assert_eq!(files(), before);
    assert_eq!(desktop.sh("cat .config/sway/config.before-omatron-*"), "# mine\r");
    desktop.sh("desktop-file-validate .local/share/applications/omatron.desktop");
    desktop.sh("bash -n .local/share/bash-completion/completions/omatronctl");
    desktop.sh("grep -q dry .local/share/man/man1/omatronctl-import.1");

    ctl(&["remind", "in 10 minutes", "stretch"]);
    ctl(&["off"]);
    let parting = ctl(&["uninstall", "--yes"]);
    assert!(parting.contains("/home/tester/.config/sway/config:4: bindsym"), "{parting}");
    assert_nothing_runs(&desktop);
    assert_eq!(desktop.sh("systemctl --user list-unit-files --no-legend 'omatron*' || true"), "");
    let left =
        "find .config .local ! -type d -ipath '*omatron*' ! -path '*/sway/*' | cut -d/ -f1-3 | sort -u";
    let is_data = |path: &str| {
        [".config/omatron", ".local/state/omatron", ".local/share/omatron"]
            .iter()
            .any(|data| path.starts_with(data))
    };
    assert!(desktop.sh(left).lines().all(is_data), "{}", desktop.sh(left));
    assert!(desktop.read(".config/omatron/policy.jsonc").unwrap().contains("\"type\": \"deny\""));
}

#[test]
fn uninstall_asks_first_and_purges_only_when_told() {
    let desktop = Desktop::start();
    assert_eq!(desktop.ctl(&["uninstall", "--purge"]).code, 2);
    assert!(desktop.read(".config/omatron/policy.jsonc").is_some());
    desktop.ok(&["omatronctl", "uninstall", "--purge", "--yes"]);
    assert_eq!(desktop.sh("find . -name '*omatron*'"), "");
}

#[test]
fn each_package_runs_a_spoken_command() {
    let out = tempfile::tempdir().unwrap();
    let deb = xtask::package::build(Profile::Dev, &out.path().join("packages")).unwrap();
    let folder = deb.parent().unwrap();
    // The test desktop is Debian, so pacman's database is empty and cannot vouch for the dependencies.
    let arch = format!(
        "cp -r {folder:?} /tmp/build; chown -R tester /tmp/build; cd /tmp/build
        runuser -u tester -- env PKGEXT=.pkg.tar makepkg --nodeps
        pacman --upgrade --nodeps --nodeps --noconfirm omatron-*.pkg.tar"
    );
    for install in [format!("dpkg --install {deb:?}"), arch] {
        let desktop = fresh(folder);
        let installed = desktop.root_command(&["sh", "-ec", &install]).output().unwrap();
        assert!(installed.status.success(), "{installed:?}");
        desktop.ok(&["omatronctl", "setup", "--yes"]);
        assert_eq!(desktop.sh("find .local/share -name '*.service'"), "");
        speak_workspace_three(&desktop);
        assert!(desktop.ok(&["omatronctl", "uninstall", "--yes"]).contains("remove the package"));
        assert_nothing_runs(&desktop);
    }
}

/// It installs the last commit, in the development profile.
#[test]
fn an_install_from_git_runs_a_spoken_command() {
    let (root, url) = (tempfile::tempdir().unwrap(), format!("file://{}", checkout().display()));
    let mut install = host::cargo();
    install
        .current_dir(root.path())
        .args(["install", "--quiet", "--debug", "--locked", "--git", &url, "omatron"]);
    install.arg("--root").arg(root.path()).arg("--target-dir").arg(host::target_folder().join("from-git"));
    // Root would leave files of its own in the user's Cargo folders.
    if let Some((user, group)) = host::raised_from() {
        std::os::unix::fs::chown(root.path(), Some(user), Some(group)).unwrap();
        install.uid(user).gid(group);
    }
    host::run(&mut install).unwrap();
    let programs = root.path().join("bin");
    let desktop = fresh(&programs);
    desktop.ok(&[programs.join("omatronctl").to_str().unwrap(), "setup", "--yes"]);
    speak_workspace_three(&desktop);
}

fn faults(session: &Session) -> Vec<String> {
    let output = session.ctl(&["doctor", "--json"]);
    let findings = output.stdout.lines().map(|line| line.parse::<serde_json::Value>().unwrap());
    let faults: Vec<_> =
        findings.filter(|finding| finding["state"] == "fault").map(|fault| fault.to_string()).collect();
    assert_eq!(output.code, i32::from(!faults.is_empty()), "{output:?}");
    faults
}

#[test]
fn doctor_times_the_chain_and_names_each_fault_once() {
    let desktop = Desktop::with_voice();
    let report = desktop.ok(&["omatronctl", "doctor"]);
    assert!(report.contains("ms to load the model") && report.contains("gate"), "{report}");
    assert_eq!(desktop.workspace(), "1");
    for (damage, repair, fix) in [
        ("omatronctl off", "omatronctl on", "omatronctl on"),
        (
            "echo '{\"voise\": {}}' >.config/omatron/settings.jsonc",
            "rm .config/omatron/settings.jsonc",
            "did you mean",
        ),
        ("mv .config/omatron/policy.jsonc .", "mv policy.jsonc .config/omatron", "omatronctl setup"),
        (
            "omatronctl config set voice.localModel small",
            "omatronctl config unset voice.localModel",
            "model install small",
        ),
        ("systemctl --user mask --now omatron-agent", "systemctl --user unmask omatron-agent", "journalctl"),
    ] {
        desktop.sh(damage);
        let faults = faults(&desktop);
        assert!(faults.len() == 1 && faults[0].contains(fix), "{damage}: {faults:#?}");
        desktop.sh(repair);
    }
}

#[test]
fn doctor_and_typed_commands_work_without_avx2() {
    let hyprland = Hyprland::start();
    hyprland.sh("! grep -q avx2 /proc/cpuinfo");
    let faults = faults(&hyprland);
    assert!(faults.len() == 1 && faults[0].contains("lacks AVX2"), "{faults:#?}");
    hyprland.ok(&["omatronctl", "say", "workspace 3"]);
    assert_eq!(hyprland.workspace(), "3");
}

#[test]
fn the_tour_puts_back_what_it_changed() {
    let desktop = Desktop::start();
    desktop.ok(&["swaymsg", "workspace", "5"]);
    desktop.ok(&["omatronctl", "tour", "--pause", "0"]);
    assert!(desktop.ok(&["omatronctl", "audit"]).contains("Switch to workspace 1"));
    assert_eq!(
        (desktop.workspace(), desktop.ok(&["omatronctl", "jobs", "--json"])),
        ("5".into(), "[]".into())
    );

    let mut tour = desktop.spawn(&["sh", "-c", "echo $$; exec omatronctl tour --pause 2"]);
    let process = tour.line();
    tour.line_with("workspace 1");
    desktop.ok(&["kill", "-INT", &process]);
    tour.finish();
    assert_eq!(desktop.workspace(), "5");
}

#[test]
fn the_schemas_accept_real_files_and_catch_slips() {
    let checker =
        omatron_tests::tools::python("schemas", &["check-jsonschema==0.40.0", "json5==0.18.0"]).unwrap();
    let desktop = Desktop::start();
    desktop.sh("omatronctl package-files .; omatronctl config get >settings.json5; cp .config/omatron/policy.jsonc policy.json5");
    desktop.write(
        "commands.json5",
        r#"{"zap": {"phrases": ["zap {n}"], "slots": {"n": {"type": "number"}}, "run": ["true"]}}"#,
    );
    desktop.write("slip.json5", r#"{"capabilities": {"tpye": "allow"}}"#);
    let accepts = |schema: &str, file: &str| {
        let check = format!(
            "{checker}/bin/check-jsonschema --schemafile share/omatron/schemas/{schema}.json {file}.json5"
        );
        desktop.run(&["sh", "-c", &check])
    };
    for name in ["settings", "policy", "commands"] {
        let checked = accepts(name, name);
        assert!(checked.code == 0 && accepts(name, "slip").code == 1, "{checked:?}");
    }
}
