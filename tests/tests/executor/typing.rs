use super::*;

fn kanji() -> String {
    ('\u{4e00}'..).step_by(7).take(300).collect()
}

fn erase(characters: u32) -> Value {
    json!({"do": "erase", "window": "form", "characters": characters})
}

#[test]
fn any_text_arrives_exactly_under_any_layout() {
    let desktop = Desktop::start();
    desktop.open_form("form");
    let mut all = String::new();
    for layout in ["de", "fr", "'us(dvorak)'"] {
        desktop.sh(&format!("swaymsg input type:keyboard xkb_layout {layout}"));
        desktop.dictate("form", "Python zebra @ don't ");
        all += "Python zebra @ don't ";
    }
    for text in ["mañana, café, Straße 🎉 Привет", &(' '..='~').collect::<String>(), &kanji()] {
        desktop.dictate("form", text);
        all += text;
    }
    desktop.expect_in_form("form", &all);
    let codes = desktop.form("form")["codes"].clone();
    let (escape, backspace, tab, enter) = (1, 14, 15, 28);
    assert!(
        [escape, backspace, tab, enter].iter().all(|code| !codes.as_array().unwrap().contains(&json!(code)))
    );
}

#[test]
fn chromium_gets_every_first_key_and_no_form_is_submitted() {
    let desktop = Desktop::start();
    let page = "<meta charset=utf-8><title>loading</title><form onsubmit='document.title=`sent`;return false'>\
                <input oninput='document.title=`[${this.value}]`'></form>\
                <script>onload=()=>{document.querySelector('input').focus();document.title='[]'}</script>";
    desktop.write("page.html", page);
    let app = format!("--app=file://{HOME}/page.html");
    desktop.launch(&[
        "chromium",
        "--ozone-platform=wayland",
        "--no-first-run",
        "--disable-gpu",
        "--password-store=basic",
        &app,
    ]);
    let title = || {
        Some(desktop.windows().first()?["name"].as_str()?.to_owned())
            .filter(|title| title.starts_with(['[', 's']))
    };
    desktop.expect_text("[]", title);
    // The page is still busy with the keys when the line break is pasted.
    desktop.sh("wl-copy SECRET >/dev/null 2>&1");
    let mut all = String::new();
    for text in ["One", " two", " é"].repeat(8).into_iter().chain([kanji().as_str(), "a\nb"]) {
        desktop.dictate("active", text);
        all += text;
    }
    desktop.expect_text(&format!("[{}]", all.replace('\n', " ")), title);
    desktop.act(json!({"do": "key", "keys": ["ctrl+a", "x"]}));
    wait_until("the text is replaced", || title().unwrap() == "[x]");
    desktop.act(json!({"do": "key", "keys": ["enter"]}));
    wait_until("the form is sent", || title().unwrap() == "sent");
}

#[test]
fn a_line_break_submits_nothing_and_only_submit_does() {
    let desktop = Desktop::start();
    desktop.open_form("chat");
    desktop.dictate("chat", "one\ntwo\tthree");
    desktop.expect_in_form("chat", "one\ntwo\tthree");
    assert_eq!(desktop.form("chat")["enters"], 0);

    open_terminal(&desktop, "shell", "cd; PS1='$(touch ready)' exec bash --norc");
    desktop.wait_sh("test -e ~/ready");
    desktop.dictate("shell", "echo a\necho b");
    desktop.act(json!({"do": "dictate", "window": "shell", "text": " >ran", "submit": true}));
    desktop.expect_in_file("ran", "a echo b\n");
}

#[test]
fn vim_in_normal_mode_takes_the_words_as_text() {
    let desktop = Desktop::start();
    desktop.write("note", "keep\n");
    open_terminal(
        &desktop,
        "editor",
        "cd; vim -u DEFAULTS -c 'au SafeState * call writefile([], \"ready\")' note",
    );
    desktop.wait_sh("test -e ~/ready");
    desktop.dictate("editor", "add ddZZ\n:q! ");
    desktop.act(json!({"do": "key", "keys": ["colon", "w", "Return"], "delay_ms": 0}));
    desktop.expect_in_file("note", "add ddZZ\n:q! keep\n");
}

#[test]
fn the_clipboard_is_put_back_and_never_pasted_to_a_slow_window() {
    let desktop = Desktop::start();
    let copy = "import gi;gi.require_version('Gtk','3.0');from gi.repository import Gtk,Gdk,GdkPixbuf as P\n\
                w=Gtk.Window();w.connect('key-press-event',lambda*_:Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD)\
                .set_image(P.Pixbuf.new_from_data(b'abc'*90000,0,False,8,300,300,900)));w.show();Gtk.main()";
    desktop.open(&["env", "NO_AT_BRIDGE=1", "python3", "-c", copy]);
    desktop.act(json!({"do": "key", "keys": ["c"]}));
    desktop.wait_sh("wl-paste -l | grep image/png");
    let contents = || {
        desktop
            .sh("for kind in $(wl-paste -l | grep / | sort); do echo $kind; wl-paste -t $kind | md5sum; done")
    };
    desktop.open_form("form");
    let image = contents();
    desktop.dictate("form", "one\n");
    assert_eq!(contents(), image);

    desktop.sh("wl-copy SECRET >/dev/null 2>&1");
    let pid = node(&desktop, "form")["pid"].to_string();
    desktop.ok(&["kill", "-STOP", &pid]);
    let late = format!("until wl-paste | grep -q two; do :; done; sleep 0.8; kill -CONT {pid}");
    let _waker = desktop.spawn(&["sh", "-c", &late]);
    desktop.dictate("form", "two\n");
    desktop.expect_in_form("form", "one\ntwo\n");
    assert_eq!(desktop.sh("wl-paste"), "SECRET");

    let long = "Ten minutes of words. ".repeat(450);
    desktop.dictate("form", &long);
    desktop.expect_in_form("form", &format!("one\ntwo\n{long}"));
}

#[test]
fn a_held_modifier_fires_no_binding() {
    let desktop = Desktop::start();
    desktop.sh("swaymsg 'bindsym Mod4+w kill; bindsym Shift+t kill'");
    desktop.open_form("form");
    let _held = desktop.spawn(&["wtype", "-M", "logo", "-k", "F5", "-s", "100000"]);
    desktop.wait_sh("swaymsg -t get_inputs | grep virtual_keyboard");
    desktop.dictate("form", "what is This");
    desktop.expect_in_form("form", "what is This");
}

#[test]
fn text_goes_to_its_window_and_the_focus_comes_back() {
    let desktop = Desktop::start();
    desktop.open_form("form");
    desktop.sh("swaymsg workspace 2");
    desktop.open_form("other");
    desktop.dictate("form", "hello");
    desktop.expect_in_form("form", "hello");
    assert_eq!((desktop.workspace(), desktop.form("other")["text"].clone()), ("2".into(), json!("")));
}

#[test]
fn typing_stops_when_the_focus_drifts_or_on_cancel_and_says_how_far_it_came() {
    let desktop = Desktop::start();
    desktop.allow(&["type"]);
    desktop.ok(&["omatronctl", "policy", "set", "maxTextLength", "100000"]);
    desktop.open_form("other");
    desktop.open_form("form");
    let text = "0123456789".repeat(10_000);
    let request = json!({"do": "type", "window": "form", "text": text}).to_string();
    let arrived = || desktop.form("form")["text"].as_str().unwrap().len();
    let interrupted_by = |script| {
        let before = arrived();
        let mut typing = desktop.spawn(&["sh", "-c", "omatronctl do --model \"$0\" 2>&1", &request]);
        wait_until("typing has begun", || arrived() > before);
        desktop.sh(script);
        typing.line()
    };

    let drifted = interrupted_by("swaymsg '[app_id=other] focus'");
    assert_mentions(&drifted, "the focus moved");
    let typed: usize = drifted.split("(typed ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    desktop.dictate("form", "!");
    desktop.expect_in_form("form", &format!("{}!", &text[..typed]));
    assert_eq!(desktop.form("other")["text"], "");

    assert_mentions(interrupted_by("omatronctl cancel"), "cancelled");
    desktop.dictate("form", "?");
    wait_until("the end of the text", || desktop.form("form")["text"].as_str().unwrap().ends_with('?'));
    assert!(arrived() < text.len());
}

#[test]
fn erasing_is_refused_once_the_person_has_typed() {
    let desktop = Desktop::start();
    desktop.open_form("form");
    desktop.dictate("form", "keep");
    desktop.dictate("form", " drop");
    desktop.act(erase(5));
    desktop.dictate("form", ".");
    wait_until("the rest is erased", || desktop.form("form")["text"] == "keep.");
    desktop.sh("wtype -s 600 x -s 300 y");
    assert_mentions(desktop.fail(erase(1)), "nothing was erased");
    desktop.expect_in_form("form", "keep.xy");
}
