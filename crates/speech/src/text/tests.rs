use omatron_service::jsonc;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn written(heard: &str, class: &str, dictation: &str) -> Written {
    let voice: Voice = jsonc::parse(&format!("{{\"dictation\": {dictation}}}")).unwrap();
    write(
        heard,
        &voice,
        Some(&Window { class: class.into(), terminal: class == "foot", ..Window::default() }),
    )
}

#[track_caller]
fn check(class: &str, dictation: &str, cases: &[(&str, &str)]) {
    let typed: Vec<String> = cases.iter().map(|(heard, _)| written(heard, class, dictation).text).collect();
    assert_eq!(typed, cases.iter().map(|(_, typed)| *typed).collect::<Vec<_>>());
}

#[test]
fn spoken_punctuation_overrules_the_recognisers_own() {
    check(
        "editor",
        "{}",
        &[
            ("Hello, comma, world, period.", "Hello, world."),
            ("Hello comma how are you question mark", "Hello, how are you?"),
            ("It works period New line thanks exclamation mark.", "It works.\nThanks!"),
            ("First line. New line. Second line.", "First line.\nSecond line."),
            ("Dear Sam, comma, new paragraph, it is done.", "Dear Sam,\n\nIt is done."),
            ("He said open quote no close quote full stop", "He said \"no\"."),
            ("New line.", "\n"),
        ],
    );
}

#[test]
fn the_names_of_marks_stay_words_where_they_are_meant_as_words() {
    for heard in [
        "It was a long period of rain.",
        "The grace period ended.",
        "During this period we grew.",
        "Add a comma and a new line.",
        "We must slash the budget.",
        "These results underscore the risk.",
        "She wore a polka dot dress and made a dash for it.",
        "The car came to a full stop.",
        "Use snake case for names.",
        "Don't scratch that table. Thank you.",
        "¿Mañana? \"Straße\" (café)... 3.5%",
        "今日は、晴れです。",
    ] {
        check("editor", "{}", &[(heard, heard)]);
    }
    check("editor", r#"{"spokenPunctuation": false}"#, &[("One comma two.", "One comma two.")]);
}

#[test]
fn paths_and_identifiers_can_be_spoken() {
    check(
        "foot",
        "{}",
        &[
            ("Open src slash main dot RS and fix it.", "Open src/main.rs and fix it."),
            ("Look in slash etc slash hosts", "Look in /etc/hosts"),
            ("Edit tilde slash dot config slash hypr", "Edit ~/.config/hypr"),
            (
                "Rename it to snake case user name and run the tests.",
                "Rename it to user_name and run the tests.",
            ),
            ("Call CamelCase get user ID, then stop.", "Call getUserId, then stop."),
            ("Set constant case max size end case to five", "Set MAX_SIZE to five"),
            ("Use max underscore size here.", "Use max_size here."),
        ],
    );
}

#[test]
fn a_command_line_has_no_capital_or_full_stop() {
    check(
        "foot",
        "{}",
        &[
            ("Git status.", "git status"),
            ("LS dash LA.", "ls -la"),
            ("Cargo build, dash dash release.", "cargo build --release"),
            ("CD slash var slash log.", "cd /var/log"),
            ("CD dot dot", "cd .."),
            ("Git add dot.", "git add ."),
            ("Cat notes dot txt pipe sort", "cat notes.txt | sort"),
            ("Find the bug in this file.", "Find the bug in this file."),
            ("Yes.", "Yes."),
            ("One.", "One."),
        ],
    );
    check("editor", "{}", &[("Git status.", "Git status.")]);
}

#[test]
fn the_last_matching_profile_holds() {
    let profiles = r#"{"profiles": [{"app": "*", "style": "shell"}, {"app": "FOO?", "style": "prose"}]}"#;
    check("editor", profiles, &[("Deploy the site.", "deploy the site")]);
    check("foot", profiles, &[("Git status.", "Git status.")]);
}

#[test]
fn replacements_match_whole_words_in_any_case_and_the_longest_wins() {
    let table = r#"{"replacements": {"Hyper": "hypr", "hyper land": "Hyprland", "um": "", "東京": "Tokyo"}}"#;
    check(
        "editor",
        table,
        &[
            ("I use Hyper Land.", "I use Hyprland."),
            ("Hyper, not hyperbole.", "hypr, not hyperbole."),
            ("It is, um, fine.", "It is, fine."),
            ("私は東京です。", "私はTokyoです。"),
        ],
    );
}

#[test]
fn only_an_opted_in_closing_phrase_submits() {
    let sends = |heard, settings| {
        let Written { text, submit, .. } = written(heard, "foot", settings);
        (text, submit)
    };
    let on = r#"{"sendPhrase": "Send it"}"#;
    assert_eq!(sends("Fix the test. Send it.", on), ("Fix the test.".into(), true));
    assert_eq!(sends("Git status, send it.", on), ("git status".into(), true));
    assert_eq!(sends("Send it.", on), (String::new(), true));
    for heard in ["Can you send it?", "I will send it.", "Send it to me.", ""] {
        assert_eq!(sends(heard, on), (heard.into(), false));
    }
    assert!(!sends("Fix the test. Send it.", "{}").1);
    assert!(!sends("Done. Send it.", r#"{"sendPhrase": "send it", "profiles": [{"sendPhrase": ""}]}"#).1);
}

#[test]
fn scratch_that_inside_a_take_drops_the_sentence_before_it() {
    check(
        "editor",
        "{}",
        &[("Hi. See you at two. Scratch that. See you at three.", "Hi. See you at three.")],
    );
}

#[test]
fn takes_and_pieces_are_spaced_as_their_script_wants() {
    assert!(needs_space('.', "Two.") && needs_space('n', "./configure"));
    assert!(!needs_space('\n', "Two.") && !needs_space('e', ", two") && !needs_space('。', "二"));
    assert_eq!(join("We went to.", "the shop."), "We went to the shop.");
    assert_eq!(join("One.", "Two."), "One. Two.");
    assert_eq!(join("", "Two."), "Two.");
}

fn transcripts() -> impl Strategy<Value = String> {
    let words =
        "new line period snake case end dot slash dash scratch that. send it git \" ( . , é 東 İ a the";
    let word = prop::sample::select(words.split(' ').collect::<Vec<_>>());
    let ending = prop::sample::select(vec![" ", " ", " ", ". ", ", ", ""]);
    prop::collection::vec((word, ending), 0..12)
        .prop_map(|all| all.iter().flat_map(|(a, b)| [*a, *b]).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_transcript_submits_or_breaks_a_line_unasked(heard in transcripts(), terminal: bool) {
        let written = written(&heard, if terminal { "foot" } else { "editor" }, "{}");
        prop_assert!(!written.submit);
        prop_assert!(!written.text.contains('\n') || heard.contains("line"));
    }
}
