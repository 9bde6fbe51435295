use super::*;

fn system(control: Value) -> Value {
    json!({"do": "system", "control": control})
}

fn switch(what: &str, state: &str) -> Value {
    json!({"switch": {"what": what, "state": state}})
}

/// The calls that stand-ins noted since this was last asked.
fn calls(desktop: &Desktop) -> String {
    desktop.sh("touch ~/calls; paste -sd';' ~/calls; rm ~/calls")
}

fn expect_calls(desktop: &Desktop, cases: &[(Value, &str)]) {
    for (control, expected) in cases {
        desktop.act(system(control.clone()));
        assert_eq!(calls(desktop), *expected);
    }
}

#[test]
fn volume_and_mute_change_pipewire_and_can_be_undone() {
    let desktop = Desktop::with(Options { audio: true, ..Options::default() });
    let volume = || desktop.sh("wpctl get-volume @DEFAULT_AUDIO_SINK@");
    desktop.wait_sh("wpctl get-volume @DEFAULT_AUDIO_SINK@ | grep Volume");
    desktop.act(system(json!({"volume": {"to": 70}})));
    let louder = desktop.act(system(json!({"volume": {"by": 50}})));
    assert_eq!(volume(), "Volume: 1.00");
    desktop.undo(louder);
    desktop.act(system(switch("mute", "on")));
    desktop.act(system(switch("mute", "on")));
    assert_eq!(volume(), "Volume: 0.70 [MUTED]");
    assert_eq!(desktop.act(system(json!({"status": "volume"})))["message"], "The volume is 70%, muted");
    desktop.act(system(switch("mute", "toggle")));
    assert_eq!(volume(), "Volume: 0.70");
    // The virtual microphone ignores a mute until it has been recorded from.
    desktop.sh("pw-record --raw - | head -c 400 >/dev/null");
    desktop.act(system(switch("microphone_mute", "on")));
    assert_mentions(desktop.sh("wpctl get-volume @DEFAULT_AUDIO_SOURCE@"), "MUTED");
}

#[test]
fn omarchys_commands_get_the_exact_call() {
    let desktop = Desktop::start();
    let shell = r#"case "$2" in status) echo '{"enabled":true}';; dndState) echo off;; entityState) echo 'on {}';; *) echo ok;; esac"#;
    for (program, script) in [
        ("shell", shell),
        ("brightness-display", "echo 40"),
        ("toggle-idle", r#"echo '{"enabled":false}'"#),
        ("theme-list", "echo Nord; echo Tokyo Night"),
        ("theme-current", "echo Nord"),
    ] {
        stand_in(&desktop, &format!("omarchy-{program}"), script);
    }
    for program in
        "theme-set theme-bg-next bluetooth-power powerprofiles-set capture-screenshot capture-screenrecording"
            .split(' ')
    {
        stand_in(&desktop, &format!("omarchy-{program}"), "");
    }
    let light = |state: &str| json!({"home_entity": {"entity": "light.desk", "state": state}});
    expect_calls(
        &desktop,
        &[
            (json!({"brightness": {"by": -10}}), "omarchy-brightness-display;omarchy-brightness-display 30%"),
            (switch("night_light", "on"), "omarchy-shell nightlight status"),
            (
                switch("night_light", "off"),
                "omarchy-shell nightlight status;omarchy-shell nightlight disable",
            ),
            (
                switch("do_not_disturb", "on"),
                "omarchy-shell notifications dndState;omarchy-shell notifications setDnd on",
            ),
            (switch("stay_awake", "on"), "omarchy-toggle-idle status;omarchy-toggle-idle stay-awake"),
            (switch("bluetooth", "off"), "omarchy-bluetooth-power is-on;omarchy-bluetooth-power off"),
            (json!({"media": "pause"}), "omarchy-shell media pause"),
            (json!({"power_profile": "power_saver"}), "omarchy-powerprofiles-set autodetect power-saver"),
            (json!("next_wallpaper"), "omarchy-theme-bg-next"),
            (light("on"), "omarchy-shell hass entityState light.desk"),
            (
                light("off"),
                "omarchy-shell hass entityState light.desk;omarchy-shell hass toggleEntity light.desk",
            ),
            (json!({"home_scene": "scene.film"}), "omarchy-shell hass activate scene.film"),
        ],
    );
    let themed = desktop.act(system(json!({"theme": "tokyo-night"})));
    assert_eq!(calls(&desktop), "omarchy-theme-list;omarchy-theme-current;omarchy-theme-set Tokyo Night");
    assert_eq!(themed["undo"], system(json!({"theme": "Nord"})));

    assert_mentions(desktop.fail(system(json!({"tv": "home"}))), "Roku plugin");
    let apple = ".config/omarchy/plugins/io.github.teevans.apple-tv-remote";
    stand_in(&desktop, "apple-tv-remote", "");
    desktop.sh(&format!("mkdir -p ~/{apple}; cp /usr/local/sbin/apple-tv-remote ~/{apple}"));
    expect_calls(&desktop, &[(json!({"tv": "power_on"}), "apple-tv-remote wake")]);
    desktop.sh("mkdir ~/.config/omarchy/plugins/io.github.jalv13.roku");
    expect_calls(&desktop, &[(json!({"tv": "play_pause"}), "omarchy-shell roku sendKey Play")]);

    desktop.act(system(json!("capture")));
    desktop.expect_in_file("calls", "omarchy-capture-screenshot fullscreen\n");
    calls(&desktop);
    desktop.act(system(switch("recording", "on")));
    desktop.expect_in_file("calls", "omarchy-capture-screenrecording --fullscreen\n");
    stand_in(&desktop, "pgrep", "");
    calls(&desktop);
    expect_calls(
        &desktop,
        &[(
            switch("recording", "off"),
            "pgrep -f ^gpu-screen-recorder;omarchy-capture-screenrecording --stop-recording",
        )],
    );
}

#[test]
fn without_omarchy_the_standard_tools_get_the_exact_call() {
    let desktop = Desktop::start();
    assert_mentions(desktop.fail(system(json!({"theme": "nord"}))), "needs Omarchy");
    assert_mentions(desktop.fail(system(json!({"home_scene": "scene.film"}))), "Home Assistant plugin");
    assert_mentions(desktop.fail(system(switch("wifi", "off"))), "nmcli is not installed");
    for (program, script) in [
        ("brightnessctl", "echo panel,backlight,96,40%,240"),
        ("nmcli", "echo enabled"),
        ("rfkill", "echo Soft blocked: yes"),
        ("hyprctl", "echo 6500"),
        ("powerprofilesctl", ""),
        ("systemd-inhibit", "exec sleep infinity"),
    ] {
        stand_in(&desktop, program, script);
    }
    expect_calls(
        &desktop,
        &[
            (
                json!({"brightness": {"to": 0}}),
                "brightnessctl -c backlight -m info;brightnessctl -c backlight set 1%",
            ),
            (switch("wifi", "off"), "nmcli radio wifi;nmcli radio wifi off"),
            (switch("bluetooth", "on"), "rfkill list bluetooth;rfkill unblock bluetooth"),
            (
                switch("night_light", "on"),
                "hyprctl hyprsunset temperature;hyprctl hyprsunset temperature 4000",
            ),
            (json!({"power_profile": "balanced"}), "powerprofilesctl set balanced"),
        ],
    );
    let awake = desktop.act(system(switch("stay_awake", "on")));
    desktop.expect_in_file(
        "calls",
        "systemd-inhibit --what=idle --who=Omatron --why=Stay awake sleep infinity\n",
    );
    desktop.undo(awake);
    assert_ne!(desktop.run(&["systemctl", "--user", "is-active", "omatron-stay-awake"]).code, 0);

    desktop.act(system(switch("do_not_disturb", "on")));
    assert_mentions(desktop.sh("makoctl mode"), "do-not-disturb");
    assert_mentions(
        desktop.act(system(json!("capture")))["message"].as_str().unwrap(),
        "/Pictures/screenshot-",
    );
    desktop.act(system(json!("lock")));
    assert_mentions(desktop.fail(json!({"do": "workspace", "workspace": "2"})), "locked");
}

#[test]
fn power_actions_ask_and_then_make_the_exact_call() {
    let desktop = Desktop::start();
    let mut approver = Approver::start(&desktop);
    let mut expect = |verb: &str, call: &str| {
        stand_in(&desktop, call.split(' ').next().unwrap(), "");
        let mut request = desktop.spawn(&["omatronctl", "do", &system(json!({"power": verb})).to_string()]);
        approver.question();
        approver.answer("once");
        assert_eq!((request.finish(), calls(&desktop)), (0, call.into()));
    };
    expect("shutdown", "systemctl poweroff");
    expect("reboot", "systemctl reboot");
    expect("suspend", "systemctl suspend");
    expect("logout", "uwsm stop");
    for verb in ["shutdown", "reboot", "logout"] {
        expect(verb, &format!("omarchy-system-{verb}"));
    }
}

#[test]
fn media_goes_to_the_mpris_player_and_a_status_is_shown_and_said() {
    let desktop = Desktop::start();
    assert_mentions(desktop.fail(system(json!({"media": "play"}))), "no media player");
    let mut player = desktop.spawn(&["python3", "-u", "-c", include_str!("player.py")]);
    player.line();
    for (verb, method) in [("pause", "Pause"), ("play", "Play"), ("next", "Next"), ("previous", "Previous")] {
        desktop.act(system(json!({"media": verb})));
        assert_eq!(player.line(), method);
    }
    stand_in(&desktop, "espeak-ng", "");
    assert_eq!(desktop.act(system(json!({"status": "media"})))["message"], "Playing Aria by Bach");
    desktop.expect_in_file("calls", "espeak-ng -- Playing Aria by Bach\n");
    assert_mentions(desktop.sh("makoctl list"), "Omatron");
    assert_mentions(desktop.act(system(json!({"status": "date"})))["message"].as_str().unwrap(), "day, ");
}
