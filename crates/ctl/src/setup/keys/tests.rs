use super::*;

fn bind(chord: &str, description: &str, release: bool) -> Keybind {
    Keybind { chord: chord.into(), description: description.into(), release }
}

fn command_on(key: &str) -> Result<Keys> {
    Keys::choose(&Choices { command_key: Some(key.into()), ..Choices::default() }, &[])
}

#[test]
fn voxtype_is_named_before_its_key_is_taken() {
    let live = [bind("F9", "Start dictation", false), bind("SUPER CTRL+X", "Toggle dictation", false)];
    let notes = Keys::choose(&Choices::default(), &live).unwrap().notes(&live);
    assert!(notes[0].starts_with("F9 is bound to \"Start dictation\""), "{notes:?}");
    assert!(notes[1].contains("Voxtype"));

    let keep = Choices { dictate_key: Some("none".into()), ..Choices::default() };
    assert!(!Keys::choose(&keep, &live).unwrap().block(Dialect::Hyprland, Shell::Omarchy).contains("F9"));
}

#[test]
fn a_second_run_keeps_the_keys_that_were_chosen() {
    let live = [bind("F8", "Omatron: command", false), bind("F8", "Omatron: end command", true)];
    let keys = Keys::choose(&Choices::default(), &live).unwrap();
    assert_eq!(keys.summary(), "F8 command");
    assert!(keys.are_live(&live));
}

#[test]
fn each_fault_of_a_held_key_is_told() {
    let (press, release) = (bind("F8", "Omatron: command", false), bind("F8", "Omatron: end command", true));
    let fault = |live: &[Keybind]| Keys::choose(&Choices::default(), live).unwrap().faults(live).remove(0);
    assert_eq!(fault(&[]), "F10 is not bound to command");
    assert_eq!(fault(std::slice::from_ref(&press)), "F8 has no bind for its release");
    assert_eq!(fault(&[press.clone(), press.clone(), release.clone()]), "F8 is bound twice");
    assert_eq!(fault(&[press, release, bind("f8", "Mute", false)]), "F8 is also bound to \"Mute\"");
}

#[test]
fn a_key_is_a_plain_name_with_one_job() {
    assert!(command_on("super+v").unwrap().block(Dialect::Sway, Shell::None).contains(" Mod4+v exec"));
    for bad in ["F9", "f9", "\")os.exit()--", "HYPER+F3", ""] {
        assert!(command_on(bad).is_err(), "{bad}");
    }
}
