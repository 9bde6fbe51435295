use super::Fixture;
use crate::suggest::GENEROUS;
use crate::{Parse, repair};

#[test]
fn what_was_said_is_among_the_repairs_of_what_was_heard() {
    let fixture = Fixture::new();
    let repairs = |heard: &str| {
        let mut guesses = fixture.book.lexicon().guesses(heard, GENEROUS);
        if let Parse::Unknown(unknown) = fixture.parse(heard) {
            guesses.extend(repair::with_names(&unknown, fixture.names[0].1.entries(), GENEROUS));
        }
        repair::commands(guesses, &fixture.book, &mut |kind, said| fixture.resolve(kind, said), 4)
    };
    let cases = [
        ("Newt.", "mute"),
        ("Mob out.", "log out"),
        ("Quiet.", "quieter"),
        ("volume A", "volume up"),
        ("next truck", "next track"),
        ("next to workspace", "next workspace"),
        ("Set brightness 280", "set brightness to 80"),
        ("Launch Watson.", "launch whatsapp"),
        ("Open the score.", "open discord"),
        ("Open creator.", "open krita"),
    ];
    let lacking = cases.map(|(heard, said)| (heard, fixture.parse(said), repairs(heard)));
    let lacking = lacking
        .iter()
        .filter(|(_, said, repairs)| !repairs.iter().any(|repair| fixture.parse(repair) == *said));
    assert_eq!(
        lacking.map(|(heard, _, repairs)| format!("{heard}: {repairs:?}")).collect::<Vec<_>>(),
        [""; 0]
    );
    assert!(repairs("don't newt").is_empty());
    for (heard, unsaid) in
        [("Vont next track", "next track"), ("a newt", "a mute"), ("and shot down", "and shut down")]
    {
        assert!(!repairs(heard).contains(&unsaid.to_string()), "{heard}");
    }
}
