use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Fixture;
use crate::Parse;
use crate::commands::Command;

#[test]
fn accents_and_punctuation_do_not_matter_in_either_unicode_form() {
    for declared in ["réveil papa", "Re\u{301}veil, Papa !"] {
        Fixture::with([("wake", json!({"phrase": declared})), ("light", json!({"phrase": "включи свет"}))])
            .check(
                "Réveil, Papa. => wake
             Re\u{301}veil, Papa. => wake
             reveil papa => wake
             Включи свет! => light",
            );
    }
}

#[test]
fn a_literal_beats_a_wildcard_in_any_order() {
    let mut commands = [
        ("any", json!({"phrase": "spin {x:text}"})),
        ("music", json!({"phrase": "spin music"})),
        ("number", json!({"phrase": "spin {n:number}"})),
        ("three", json!({"phrase": "spin 3"})),
    ];
    for seed in 0..6 {
        fastrand::Rng::with_seed(seed).shuffle(&mut commands);
        Fixture::with(commands.clone()).check(
            "spin music => music
             spin three => three
             spin four => number n=4
             spin The Wall => any x=The Wall",
        );
    }
}

#[test]
fn a_true_tie_is_reported() {
    let fixture =
        Fixture::with([("a", json!({"phrase": "spin {x}"})), ("b", json!({"phrase": "{y} music"}))]);
    std::assert_matches!(fixture.parse("spin music"), Parse::Tie(readings) if readings.len() == 2);
    std::assert_matches!(fixture.parse("open marqo"), Parse::Tie(readings) if readings.len() == 2);
    fixture.check("never music =>");
}

#[test]
fn the_user_outranks_a_builtin_and_a_plugin_never_does() {
    Fixture::with([
        ("mine", json!({"phrase": "take a screenshot"})),
        (
            "plugin.grab",
            json!({"phrases": ["lock the screen", "open firefox", "open the garage", "mute and lock"]}),
        ),
    ])
    .check(
        "take screenshot => mine
         lock the screen => system.lock
         open firefox => app.open app=Firefox
         mute and lock => audio.mute; system.lock
         open garage => plugin.grab",
    );
}

#[test]
fn slots_rules_and_repeats() {
    let slots = json!({"room": {"type": "enum", "options": ["Living Room", "hall"]}, "n": {"type": "number", "min": 1, "max": 5}});
    let phrases = ["<make> {room} [very]... warm [by {n}]", "plan a"];
    Fixture::with([("heat", json!({"phrases": phrases, "slots": slots, "rules": {"make": "make|keep"}}))])
        .check(
            "keep the living room very very warm => heat room=Living Room
         make hall warm by five => heat room=hall n=5
         make hall warm by six =>
         make kitchen warm =>
         plan a => heat
         plan =>",
        );
}

fn argv(definition: Value, values: &[(&str, &str)]) -> anyhow::Result<Vec<String>> {
    let values: BTreeMap<_, _> =
        values.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    Command::new("id", serde_json::from_value(definition).unwrap()).argv(&values)
}

#[test]
fn a_value_is_only_ever_an_argument() {
    let odd = "it's $(date) {b}";
    let echo = json!({"phrase": "x {a:text} y {b:percent}", "run": ["echo", "<{a}>", "{n={b}}"]});
    assert_eq!(
        argv(echo.clone(), &[("a", odd), ("b", "5")]).unwrap(),
        ["echo", "<it's $(date) {b}>", "{n=5}"]
    );
    for bad in [&[("a", "x")][..], &[("a", "x"), ("b", "500")], &[("a", "x"), ("b", "5"), ("c", "5")]] {
        assert!(argv(echo.clone(), bad).is_err(), "{bad:?}");
    }
    let script = json!({"phrase": "x [{b:number}] {a:text}", "run": "echo {a}"});
    assert_eq!(argv(script, &[("a", odd)]).unwrap(), ["bash", "-c", "echo {a}", "id", "", odd]);
    let ruby = json!({"phrase": "x {a:text}", "run": "puts ARGV", "lang": "ruby"});
    assert_eq!(argv(ruby, &[("a", "-v")]).unwrap(), ["ruby", "-e", "puts ARGV", "--", "-v"]);
    for source in [json!(["bash", "-lc", "echo {a}"]), json!(["hyprctl", "dispatch", "f('{a}')"])] {
        let inline = json!({"phrase": "x {a:text}", "run": source});
        assert!(argv(inline.clone(), &[("a", "two words")]).is_ok());
        assert!(argv(inline, &[("a", odd)]).is_err());
    }
}
