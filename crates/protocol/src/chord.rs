use std::fmt;
use std::str::FromStr;

use crate::Error;

/// A key with modifiers. Its `Display` is the form that `forbidKeys` patterns are tested against.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chord {
    pub logo: bool,
    pub ctrl: bool,
    pub alt: bool,
    pub shift: bool,
    /// A keysym name such as `Return` or `t`.
    pub key: String,
}

impl FromStr for Chord {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut words: Vec<&str> = text.split(['+', ' ']).filter(|word| !word.is_empty()).collect();
        let key = words.pop().ok_or_else(|| Error::invalid("a key is missing; the + key is called plus"))?;
        let mut chord = Self { key: keysym_name(key).to_owned(), ..Self::default() };
        for word in words {
            match word.to_lowercase().as_str() {
                "super" | "mod" | "win" | "meta" | "logo" => chord.logo = true,
                "ctrl" | "control" => chord.ctrl = true,
                "alt" | "mod1" => chord.alt = true,
                "shift" => chord.shift = true,
                _ => return Err(Error::invalid(format!("{word:?} is not super, ctrl, alt or shift"))),
            }
        }
        Ok(chord)
    }
}

/// Everyday names become keysym names here, so that no alias slips past a forbidden key.
fn keysym_name(key: &str) -> &str {
    match key.to_lowercase().as_str() {
        "enter" => "Return",
        "esc" => "Escape",
        "del" => "Delete",
        "ins" => "Insert",
        "pageup" | "pgup" | "prior" => "Page_Up",
        "pagedown" | "pgdn" | "next" => "Page_Down",
        "printscreen" | "prtsc" => "Print",
        _ => key,
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = [(self.logo, "SUPER"), (self.ctrl, "CTRL"), (self.alt, "ALT"), (self.shift, "SHIFT")];
        let held: Vec<&str> = all.into_iter().filter_map(|(held, name)| held.then_some(name)).collect();
        if held.is_empty() { f.write_str(&self.key) } else { write!(f, "{}+{}", held.join(" "), self.key) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_chord_reads_back_as_it_is_shown(text in "((Win|ctrl|MOD1|shift)[+ ]{1,2}){0,4}(esc|del|[^+ ]{1,3})") {
            let chord: Chord = text.parse().unwrap();
            prop_assert_eq!(chord.to_string().parse::<Chord>().unwrap(), chord);
        }
    }

    #[test]
    fn spellings_of_one_chord_agree() {
        for text in ["ctrl+alt+del", "Alt Control Delete", "mod1 + CTRL + Delete"] {
            assert_eq!(text.parse::<Chord>().unwrap().to_string(), "CTRL ALT+Delete");
        }
        assert!("a+b".parse::<Chord>().is_err());
        assert!("+".parse::<Chord>().is_err());
    }
}
