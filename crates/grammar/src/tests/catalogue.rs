use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Fixture;
use crate::pattern::Pattern;
use crate::{Parse, SlotKind};

#[test]
fn every_example_means_its_intent_however_politely_it_is_said() {
    let fixture = Fixture::new();
    for intent in &fixture.book.intents {
        for example in &intent.examples {
            for text in [example.clone(), format!("Okay, please {example}."), example.to_uppercase()] {
                let parse = fixture.parse(&text);
                std::assert_matches!(parse.steps(), [step] if step.intent == intent.id, "{text}");
            }
        }
    }
}

#[test]
fn everyday_wordings_mean_their_intent_or_nothing() {
    let (fixture, mut wanted, mut wrong) = (Fixture::new(), "", Vec::new());
    for line in include_str!("wordings.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        if let Some(intent) = line.strip_prefix('[') {
            wanted = intent.trim_end_matches(']');
            continue;
        }
        let found: Vec<_> = fixture.parse(line).steps().iter().map(|step| step.intent.clone()).collect();
        if found.join(" ") != wanted.replace("nothing", "") {
            wrong.push(format!("{line}: {found:?}, not {wanted}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn negation_and_stray_words_never_act() {
    let fixture = Fixture::new();
    for intent in &fixture.book.intents {
        let has_free_text = intent.slots.iter().any(|slot| slot.kind.is_some_and(SlotKind::is_free_text));
        for example in &intent.examples {
            let starts =
                ["don't", "do not", "never", "please don't", "can you not", "I didn't say", "no need to"];
            let mut texts = starts.map(|start| format!("{start} {example}")).to_vec();
            if !has_free_text {
                let words: Vec<&str> = example.split(' ').collect();
                for stray in ["zebra", "not"] {
                    texts.extend(
                        (0..=words.len()).map(|at| [&words[..at], &[stray], &words[at..]].concat().join(" ")),
                    );
                }
            }
            for text in texts {
                assert_eq!(fixture.parse(&text).steps(), [], "{text}");
            }
        }
    }
}

#[test]
fn numbers_in_every_form() {
    Fixture::new().check(
        "volume 50% => audio.volume n=50
         volume fifty percent => audio.volume n=50
         set volume to seventy-five => audio.volume n=75
         volume one hundred => audio.volume n=100
         turn the volume down to a hundred per cent => audio.volume n=100
         increase the volume to 90 percent => audio.volume n=90
         turn down the volume 20 percent => audio.down step=20
         increase brightness 20 => brightness.up step=20
         volume -5 => audio.down step=5
         Go to Workspace2. => workspace.switch n=2
         work space too => workspace.switch n=2
         go to the 3rd desktop => workspace.switch n=3
         set a timer for 1 and a half hours => timer.set seconds=5400
         1 hour 5 minutes 30 seconds timer for pizza => timer.set seconds=3930 name=pizza
         add half an hour to the 5 minutes timer => timer.increase seconds=1800 length=300
         set volume to =>
         turn the volume up to =>
         switch workspace to =>
         volume 101 =>
         volume 2.5 =>
         volume .5 =>
         workspace 0 =>
         workspace one two =>",
    );
}

#[test]
fn on_and_off_never_toggle() {
    Fixture::new().check(
        "turn off wi-fi => system.wifi state=off
         switch bluetooth back on => system.bluetooth state=on
         do not disturb => system.doNotDisturb state=on
         turn off do not disturb => system.doNotDisturb state=off
         turn the desk lamp off => home.switch device=desk lamp state=off
         exit full screen => window.fullscreen state=off
         mute off => audio.unmute
         put it on mute => audio.mute
         Um, mute. => audio.mute
         louder and mute => audio.up; audio.mute
         On mute the sound. =>
         Um mute. =>
         A mute. =>
         help me to mute my speaker => audio.mute
         un-mute => audio.unmute",
    );
}

#[test]
fn a_chain_runs_whole_or_not_at_all() {
    Fixture::new().check(
        "open firefox on three and mute => app.open app=Firefox n=3; audio.mute
         Mute. Lock the screen. => audio.mute; system.lock
         volume a hundred and then next track => audio.volume n=100; media.next
         open date and time => app.open app=Date & Time
         skip this song and play the next one => media.next
         open firefox, discord and krita on two => app.open app=Firefox; app.open app=Discord; app.open app=Krita n=2
         close firefox and the terminal and lock => window.closeApp app=Firefox; window.closeApp app=terminal; system.lock
         next song and turn it up => media.next; audio.up
         volume up, play music => audio.up; media.play
         mute and play music => audio.mute; media.play
         mute and firefox =>
         mute and make me a sandwich =>
         mute and don't lock the screen =>
         open slack and mute =>
         mute and =>",
    );
}

#[test]
fn one_on_or_off_serves_a_list_of_switches() {
    let fixture = Fixture::new();
    fixture.check(
        "turn off wifi and bluetooth => system.wifi state=off; system.bluetooth state=off
         turn off wifi and the night light => system.wifi state=off; system.nightlight state=off
         night light and wifi on => system.nightlight state=on; system.wifi state=on
         turn the desk lamp, wifi and bluetooth off => home.switch device=desk lamp state=off; system.wifi state=off; system.bluetooth state=off
         enable wifi, desk lamp and do not disturb => system.wifi state=on; home.switch device=desk lamp state=on; system.doNotDisturb state=on
         turn off wifi and bluetooth on => system.wifi state=off; system.bluetooth state=on
         turn off wifi and bluetooth and mute => system.wifi state=off; system.bluetooth state=off; audio.mute
         night light => system.nightlight state=toggle
         turn off the microphone and the night light =>
         mute notifications and bluetooth =>
         disable sleep => system.stayAwake state=on
         disable sleep and suspend =>
         disable wifi and screen lock =>
         open firefox and full screen => app.open app=Firefox; window.fullscreen
         turn off wifi and turn bluetooth =>
         turn off wifi and not bluetooth =>
         wifi and bluetooth =>
         wifi and mute =>
         turn off wifi and make me a sandwich =>
         bluetooth =>",
    );
    for text in [
        "turn off wifi and do not disturb",
        "turn off wifi and full screen",
        "turn on wifi and bluetooth and night light off",
    ] {
        std::assert_matches!(fixture.parse(text), Parse::Tie(readings) if readings.len() == 2, "{text}");
    }
}

#[test]
fn free_text_is_kept_as_written_and_never_acts() {
    Fixture::new().check(
        "type Hello, World. See notes.txt => input.type text=Hello, World. See notes.txt
         type yes please => input.type text=yes please
         type the end and shut down => input.type text=the end and shut down
         Remind me in 5 minutes to say thanks. => reminder.set when=in 5 minutes text=say thanks
         remind me at 5 pm to save and shut down => reminder.set when=at 5 pm text=save and shut down
         search the web for C++ & Rust 1.95 please => web.search query=C++ & Rust 1.95
         go to Example dot com slash Docs => web.open url=https://example.com/Docs
         press control shift T => input.key key=ctrl+shift+t
         lock the screen in ten minutes => routine.set request=lock the screen when=in ten minutes
         open notes.txt =>
         what time is it tomorrow =>
         calendar =>",
    );
}

#[test]
fn ordinary_sentences_do_nothing() {
    let fixture = Fixture::new();
    let starts = [
        "I think",
        "yesterday he said",
        "why would anyone",
        "how do I",
        "did you",
        "she told me to",
        "what happens if I",
        "it is rude to",
        "remember when we tried to",
        "my neighbour likes to",
    ];
    let ends = [
        "lock the screen",
        "shut down the computer",
        "mute the sound",
        "open firefox",
        "close this window",
        "turn the volume up",
        "skip this song",
        "turn off wifi",
        "go to workspace two",
        "log out",
        "play music",
        "press enter",
        "type hello",
        "take a screenshot",
        "turn on the desk lamp",
        "set a timer for five minutes",
        "restart",
        "go to sleep",
        "dim the screen",
        "cancel all reminders",
    ];
    let others = [
        "lock my account",
        "the volume is up",
        "you talk loud",
        "set up audio",
        "I want to go to sleep",
        "lock the",
    ];
    let sentences = starts.iter().flat_map(|start| ends.map(|end| format!("{start} {end}")));
    for text in sentences.chain(others.map(String::from)) {
        assert_eq!(fixture.parse(&text).steps(), [], "{text}");
    }
}

#[test]
fn empty_huge_and_foreign_input() {
    let fixture = Fixture::new();
    assert_eq!(fixture.parse(" \t…"), Parse::Empty);
    assert_eq!(fixture.parse(&"mute ".repeat(128)), Parse::TooLong);
    assert_eq!(fixture.parse(&"x".repeat(5000)), Parse::TooLong);
    assert_eq!(fixture.parse(&["mute"; 9].join(" and ")), Parse::TooLong);
    assert_eq!(fixture.parse(&format!("type{}", " x".repeat(126))).steps().len(), 1);
    assert_eq!(fixture.parse("выключи звук 音量を上げて"), Parse::Miss);
}

/// Appends one sentence that `pattern` allows.
fn sample(pattern: &Pattern, vocabulary: &[&str], random: &mut fastrand::Rng, words: &mut Vec<String>) {
    match pattern {
        Pattern::Word(ids, _) => words.push(vocabulary[ids[random.usize(..ids.len())] as usize].into()),
        Pattern::Number(value) => words.push(value.to_string()),
        Pattern::Sequence(group) => {
            group.parts.iter().for_each(|part| sample(part, vocabulary, random, words))
        }
        Pattern::Choice(group) => {
            sample(&group.parts[random.usize(..group.parts.len())], vocabulary, random, words)
        }
        Pattern::Repeat(_) | Pattern::Constant(_) => {}
        Pattern::Slot(slot) => words.push(
            match slot.kind.name() {
                "number" | "percent" | "workspace" => "7",
                "ordinal" => "seventh",
                "duration" => "9 minutes",
                "time" => "every friday at 4 pm",
                "url" => "example.org",
                "key" => "escape",
                "request" => "lock",
                "app" | "window" => "firefox",
                "theme" => "nord",
                "keybind" => "toggle top bar",
                "device" => "desk lamp",
                "scene" => "movie night",
                "command" => "focus",
                _ => "zebra",
            }
            .into(),
        ),
    }
}

#[test]
fn no_two_builtins_claim_one_sentence() {
    let fixture = Fixture::new();
    let vocabulary: Vec<&str> = fixture.book.compiler.vocabulary.words().collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut clashes = std::collections::BTreeSet::new();
    let whole =
        fixture.book.phrases.iter().filter(|phrase| phrase.role.may_follow(None) && phrase.role.may_end());
    for phrase in whole.flat_map(|phrase| [phrase; 15]) {
        let mut words = Vec::new();
        sample(&phrase.pattern, &vocabulary, &mut random, &mut words);
        let (text, intent) = (words.join(" "), &fixture.book.intents[phrase.intent]);
        match fixture.parse(&text) {
            Parse::Steps(steps) if steps.len() == 1 && steps[0].intent == intent.id => {}
            Parse::Miss | Parse::Unknown(_) if !intent.unless.is_empty() => {}
            Parse::Tie(readings) => {
                clashes.insert(format!(
                    "{text}: {:?}",
                    readings.iter().map(|steps| &steps[0].intent).collect::<Vec<_>>()
                ));
            }
            other => drop(clashes.insert(format!(
                "{text}: {:?}, not {}",
                other.steps().first().map(|s| &s.intent),
                intent.id
            ))),
        }
    }
    assert!(clashes.is_empty(), "{clashes:#?}");
}

#[test]
fn no_input_panics() {
    let fixture = Fixture::new();
    let pieces = r#"(type|say|open|remind me|at|5|1\.5|-|%|don't|what's|and|,|\.|"|é|İ|ß|音|\u{301}|p\.m\.|\PC| | | ){0,30}"#;
    let config = ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    proptest!(config, |(text in pieces)| {
        fixture.parse(&text);
        let _ = crate::template::Compiler::default().compile(&text.replace(',', "(").replace('%', "]"), &Default::default());
    });
}
