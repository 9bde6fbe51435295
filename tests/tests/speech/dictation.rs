use crate::*;

impl Speaker {
    /// A terminal that writes each key that it gets to the file `name`.
    fn open_terminal(&self, name: &str) {
        self.open(&["foot", "--app-id", name, "sh", "-c", &format!("stty raw -echo; exec cat > {name}")]);
        wait_for("the terminal to read", || self.read(name));
    }

    #[track_caller]
    fn wait_for_typed(&self, name: &str, text: &str) {
        let typed = wait_for(text, || self.read(name).filter(|typed| typed.len() >= text.len()));
        assert_eq!(typed, text);
    }
}

#[test]
fn words_go_to_the_window_of_the_press_and_stay_out_of_the_logs() {
    let [first, second] = ["The weather is lovely today.", "Thank you."].map(said);
    let mut speaker = Speaker::start();
    speaker.open_terminal("other");
    speaker.open_terminal("notes");
    assert_done(&speaker.take("dictate", &first));
    speaker.hold("dictate", &second);
    speaker.sh("swaymsg '[app_id=other] focus'");
    assert_done(&speaker.release());
    speaker.wait_for_typed("notes", "The weather is lovely today. Thank you.");
    assert_done(&speaker.take("dictate", &second));
    speaker.wait_for_typed("other", "Thank you.");
    assert!(!(speaker.ok(&["omatronctl", "audit", "--json"]) + &speaker.journal()).contains("lovely"));
}

#[test]
fn text_whose_window_is_gone_is_kept_to_paste_or_copy() {
    let mut speaker = Speaker::start();
    speaker.open_terminal("other");
    speaker.open_terminal("notes");
    speaker.hold("dictate", &said("Thank you."));
    speaker.sh("swaymsg '[app_id=notes] kill'");
    wait_until("the window to close", || speaker.windows().len() == 1);
    assert_failed(&speaker.release(), "paste that");
    assert_eq!(speaker.read("other").unwrap(), "");
    speaker.sh("systemctl --user stop omatron-speech");
    speaker.ok(&["omatronctl", "say", "paste that"]);
    speaker.wait_for_typed("other", "Thank you.");
    speaker.ok(&["omatronctl", "history", "copy"]);
    assert_eq!(speaker.sh("wl-paste"), "Thank you.");
}

#[test]
fn a_release_that_never_comes_closes_the_microphone_and_keeps_the_words() {
    let [thanks, paste] = ["Thank you.", "Paste that."].map(said);
    let mut speaker = Speaker::start();
    speaker.open_terminal("notes");
    speaker.set("voice.dictation.maxSeconds", "5");
    speaker.hold("dictate", &thanks);
    assert_failed(&speaker.outcome(), "time limit");
    speaker.wait_until_closed();
    assert_eq!(speaker.read("notes").unwrap(), "");
    assert_done(&speaker.take("command", &paste));
    speaker.wait_for_typed("notes", "Thank you.");
}

#[test]
fn scratch_that_erases_the_last_take_and_nothing_else() {
    let mut speaker = Speaker::with_endpoint();
    speaker.open_terminal("notes");
    let erased = |count| "\x7f".repeat(count);
    speaker.scripted("dictate", "One.");
    speaker.scripted("dictate", "Two.");
    assert_done(&speaker.scripted("dictate", "Scratch that."));
    assert_failed(&speaker.scripted("dictate", "Scratch that."), "Nothing was erased");
    speaker.scripted("dictate", "Six.");
    assert_done(&speaker.scripted("command", "Scratch that."));

    speaker.scripted("dictate", "Ten.");
    speaker.sh("wtype -s 600 x -s 700");
    assert_eq!(speaker.ctl(&["say", "scratch that"]).code, 3);
    speaker.wait_for_typed("notes", &format!("One. Two.{0} Six.{0} Ten.x", erased(5)));
}

#[test]
fn enter_is_pressed_only_by_the_send_key_or_an_opted_in_phrase() {
    let mut speaker = Speaker::with_endpoint();
    speaker.open_terminal("agent");
    speaker.scripted("dictate", "Go on. Send it.");
    speaker.set("voice.dictation.profiles", r#"[{"app": "agent", "sendPhrase": "send it"}]"#);
    speaker.scripted("dictate", "Send it.");
    speaker.scripted("dictate", "Fix it. Send it.");
    speaker.scripted("send", "Git status.");
    speaker.wait_for_typed("agent", "Go on. Send it.\rFix it.\rgit status\r");
}
