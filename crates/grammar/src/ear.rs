//! How easily a recogniser could take one word for another. Looser than the matching of names: this only proposes.

/// Spellings of one sound, longest first. Capitals stand for "sh" and "th".
const SPELLINGS: [(&str, &str); 19] = [
    ("tion", "Sn"),
    ("igh", "i"),
    ("chr", "kr"),
    ("ph", "f"),
    ("ck", "k"),
    ("ch", "S"),
    ("sh", "S"),
    ("th", "T"),
    ("wh", "w"),
    ("ew", "u"),
    ("aw", "o"),
    ("au", "o"),
    ("ce", "se"),
    ("ci", "si"),
    ("c", "k"),
    ("q", "k"),
    ("x", "ks"),
    ("z", "s"),
    ("y", "i"),
];

/// Sounds that are often taken for each other share a family.
fn family(sound: u8) -> u8 {
    match sound {
        b'a' | b'e' | b'i' | b'o' | b'u' => b'a',
        b'm' | b'n' => b'm',
        b'f' | b'v' | b'T' => b'f',
        b'p' | b'b' | b't' | b'd' | b'k' | b'g' => b'p',
        b'l' | b'r' | b'w' => b'l',
        b's' | b'S' | b'j' => b's',
        other => other,
    }
}

pub struct Sounds(Vec<u8>);

impl Sounds {
    /// `words` are lower case.
    pub fn of(words: &[&str]) -> Self {
        let mut sounds = Vec::new();
        for word in words {
            let mut rest = word
                .strip_suffix('e')
                .filter(|stem| stem.len() > 2 && !stem.ends_with('c'))
                .unwrap_or(word)
                .as_bytes();
            while !rest.is_empty() {
                let spelling = SPELLINGS.iter().find(|(written, _)| rest.starts_with(written.as_bytes()));
                let (used, sound) =
                    spelling.map_or((1, &rest[..1]), |(written, sound)| (written.len(), sound.as_bytes()));
                sounds.extend(sound);
                rest = &rest[used..];
            }
        }
        sounds.dedup();
        Self(sounds)
    }

    /// From 0 to 1, by an edit distance in which vowels and related sounds cost little.
    pub fn likeness(&self, other: &Self) -> f32 {
        let (short, long) = (self.0.len().min(other.0.len()), self.0.len().max(other.0.len()));
        if short == 0 || long > 2 * short + 1 {
            return 0.0;
        }
        let gap = |sound: u8| if family(sound) == b'a' { 0.5 } else { 0.9 };
        let mut row = vec![0.0f32];
        other.0.iter().for_each(|&theirs| row.push(row[row.len() - 1] + gap(theirs)));
        for &ours in &self.0 {
            let mut diagonal = row[0];
            row[0] += gap(ours);
            for (at, &theirs) in other.0.iter().enumerate() {
                let swap = if ours == theirs {
                    0.0
                } else if family(ours) == family(theirs) {
                    0.5
                } else {
                    1.1
                };
                let cost = (diagonal + swap).min(row[at + 1] + gap(ours)).min(row[at] + gap(theirs));
                diagonal = std::mem::replace(&mut row[at + 1], cost);
            }
        }
        (1.0 - row[other.0.len()] / long as f32).max(0.0)
    }
}
