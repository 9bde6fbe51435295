//! Keymaps made for the text at hand, so that the person's own layout plays no part.

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::LazyLock;

use omatron_protocol::{Chord, Error, Result};
use xkeysym::Keysym;

pub const SHIFT: u32 = 1;
const CTRL: u32 = 4;
const ALT: u32 = 8;
const LOGO: u32 = 64;
/// Mod3. Compositors match a binding's modifiers exactly and apps ignore this one, so keys that are
/// pressed under it reach the app and trigger nothing else.
pub const GUARD: u32 = 32;
/// `KEY_UNKNOWN`, which means nothing to any app.
pub const BLANK_KEY: u32 = 240;

/// The character keys of a US keyboard: each row's first evdev code, then its plain and shifted faces.
/// Text goes on these alone, because apps give the other codes an editing role whatever their symbol.
const ROWS: [(u32, &str, &str); 4] = [
    (2, "1234567890-=", "!@#$%^&*()_+"),
    (16, "qwertyuiop[]", "QWERTYUIOP{}"),
    (30, "asdfghjkl;'`", "ASDFGHJKL:\"~"),
    (43, "\\zxcvbnm,./", "|ZXCVBNM<>?"),
];

#[rustfmt::skip]
const NAMED: &[(&str, u32)] = &[
    ("Escape", 1), ("BackSpace", 14), ("Tab", 15), ("Return", 28), ("space", 57), ("Print", 99), ("Home", 102),
    ("Up", 103), ("Page_Up", 104), ("Left", 105), ("Right", 106), ("End", 107), ("Down", 108), ("Page_Down", 109),
    ("Insert", 110), ("Delete", 111), ("Pause", 119), ("Menu", 127), ("KP_Enter", 96),
    ("F1", 59), ("F2", 60), ("F3", 61), ("F4", 62), ("F5", 63), ("F6", 64), ("F7", 65), ("F8", 66), ("F9", 67),
    ("F10", 68), ("F11", 87), ("F12", 88),
];

/// A key's evdev code and the modifiers to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stroke {
    pub code: u32,
    pub modifiers: u32,
}

impl Stroke {
    pub const RETURN: Self = Self { code: 28, modifiers: 0 };
    pub const BACKSPACE: Self = Self { code: 14, modifiers: 0 };
    const SPACE: Self = Self { code: 57, modifiers: 0 };

    /// The stroke for a chord on the plain keymap. A letter's case is ignored, as on a key cap.
    pub fn of(chord: &Chord) -> Result<Self> {
        let wanted = chord.key.to_lowercase();
        let named = NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(&wanted));
        let called = |face: char| {
            let name = Keysym::from_char(face).name().and_then(|name| name.strip_prefix("XK_"));
            wanted.chars().eq([face]) || name == Some(&wanted)
        };
        let character = || US.iter().find(|(face, _)| called(*face)).map(|(_, stroke)| *stroke);
        let plain =
            named.map(|&(_, code)| Self { code, modifiers: 0 }).or_else(character).ok_or_else(|| {
                Error::invalid(format!(
                    "{:?} is no key; give an ASCII character or a name such as Return or F5",
                    chord.key
                ))
            })?;
        let held = [(chord.shift, SHIFT), (chord.ctrl, CTRL), (chord.alt, ALT), (chord.logo, LOGO)];
        Ok(held.into_iter().filter(|(held, _)| *held).fold(plain, |stroke, (_, bit)| stroke.with(bit)))
    }

    pub fn with(self, modifiers: u32) -> Self {
        Self { modifiers: self.modifiers | modifiers, ..self }
    }
}

static US: LazyLock<Vec<(char, Stroke)>> = LazyLock::new(|| {
    let faces = |first, faces: &'static str, modifiers| {
        faces.chars().zip(first..).map(move |(face, code)| (face, Stroke { code, modifiers }))
    };
    let plain = ROWS.iter().flat_map(|row| faces(row.0, row.1, 0));
    plain.chain(ROWS.iter().flat_map(|row| faces(row.0, row.2, SHIFT))).collect()
});

/// The US layout, with other characters on keys that the text does not need.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Keymap(HashMap<Stroke, char>);

impl Keymap {
    /// A keymap for as much of the start of `text` as fits one, and the strokes that type that much.
    pub fn for_start_of(text: &[char]) -> (Self, Vec<Stroke>) {
        let mut distinct = Vec::new();
        let fits = text.iter().take_while(|&&c| {
            let known = c == ' ' || distinct.contains(&c);
            known
                || (distinct.len() < US.len() && {
                    distinct.push(c);
                    true
                })
        });
        let length = fits.count();
        let (kept, free): (Vec<_>, Vec<_>) =
            US.iter().copied().partition(|(face, _)| distinct.contains(face));
        let foreign = distinct.iter().filter(|c| !c.is_ascii_graphic());
        let keymap = Self(free.iter().map(|(_, stroke)| *stroke).zip(foreign.copied()).collect());
        let mut strokes: HashMap<char, Stroke> = kept.into_iter().chain([(' ', Stroke::SPACE)]).collect();
        strokes.extend(keymap.0.iter().map(|(stroke, c)| (*c, *stroke)));
        (keymap, text[..length].iter().map(|c| strokes[c]).collect())
    }

    /// As XKB source. It includes no file, so compiling it is quick.
    pub fn source(&self) -> String {
        let (mut codes, mut symbols) = (String::new(), String::new());
        let mut key = |code: u32, faces: &str| {
            let _ = write!(codes, "<K{code}>={};", code + 8);
            let _ = writeln!(symbols, "key <K{code}> {{type=\"TWO_LEVEL\",[{faces}]}};");
        };
        let (plain, shifted) = US.split_at(US.len() / 2);
        for (plain, shifted) in plain.iter().zip(shifted) {
            let [low, high] =
                [plain, shifted].map(|(face, stroke)| keysym(*self.0.get(stroke).unwrap_or(face)));
            key(plain.1.code, &format!("{low:#x},{high:#x}"));
        }
        for &(name, code) in NAMED {
            key(code, &format!("{name},{}", if name == "Tab" { "ISO_Left_Tab" } else { name }));
        }
        // Naming Lock in the type consumes it, so Caps Lock changes no letter. Sway would overlook a consumed guard.
        format!(
            "xkb_keymap {{\nxkb_keycodes {{minimum=8;maximum=255;{codes}}};\n\
             xkb_types {{virtual_modifiers Alt=Mod1,Super=Mod4;type \"ONE_LEVEL\" {{modifiers=none;}};\
             type \"TWO_LEVEL\" {{modifiers=Shift+Lock;\
             map[Shift]=2;map[Shift+Lock]=2;}};}};\n\
             xkb_compatibility {{interpret Any {{repeat=false;}};}};\nxkb_symbols {{\n{symbols}}};\n}};\n\0"
        )
    }
}

/// Latin-1 has keysyms of its own; the rest of Unicode is offset.
fn keysym(c: char) -> u32 {
    if u32::from(c) < 0x100 { c.into() } else { 0x0100_0000 | u32::from(c) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn any_text_is_typed_on_character_keys_alone(text in "([ -~]|\\PC){1,400}") {
            let (mut rest, mut typed) = (&text.chars().collect::<Vec<_>>()[..], String::new());
            while !rest.is_empty() {
                let (keymap, strokes) = Keymap::for_start_of(rest);
                rest = &rest[strokes.len()..];
                for stroke in strokes {
                    let face = US.iter().chain(&[(' ', Stroke::SPACE)]).find(|key| key.1 == stroke).unwrap().0;
                    typed.push(*keymap.0.get(&stroke).unwrap_or(&face));
                }
            }
            prop_assert_eq!(typed, text);
        }
    }

    #[test]
    fn chords_name_keys_by_face_or_keysym() {
        let stroke =
            |text: &str| Stroke::of(&text.parse().unwrap()).map(|stroke| (stroke.code, stroke.modifiers));
        assert_eq!(stroke("ctrl+S"), Ok((31, CTRL)));
        assert_eq!(stroke("ctrl+plus"), Ok((13, CTRL | SHIFT)));
        assert_eq!(stroke("backspace"), Ok((14, 0)));
        assert!(stroke("XF86PowerOff").is_err());
    }
}
