//! Numbers as people say them and as recognisers write them.
//!
//! Each parser takes the longest number at the start of `words`, and returns it with the count of words used.

const BELOW_TWENTY: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const ORDINALS: [&str; 20] = [
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "sixth",
    "seventh",
    "eighth",
    "ninth",
    "tenth",
    "eleventh",
    "twelfth",
    "thirteenth",
    "fourteenth",
    "fifteenth",
    "sixteenth",
    "seventeenth",
    "eighteenth",
    "nineteenth",
    "twentieth",
];

/// The words that spell numbers up to a hundred.
pub(crate) fn words<'a>() -> impl Iterator<Item = &'a str> {
    BELOW_TWENTY.into_iter().chain(TENS).chain(["hundred"])
}

fn index_in(table: &[&str], word: &str) -> Option<u64> {
    table.iter().position(|known| *known == word).map(|index| index as u64)
}

fn tens(word: &str) -> Option<u64> {
    index_in(&TENS, if word == "fourty" { "forty" } else { word }).map(|index| 20 + 10 * index)
}

fn digit(word: &str) -> Option<u64> {
    index_in(&BELOW_TWENTY[..10], if word == "oh" { "zero" } else { word })
}

fn below_hundred(words: &[&str]) -> Option<(u64, usize)> {
    let first = *words.first()?;
    if first.starts_with(|c: char| c.is_ascii_digit()) {
        return Some((first.parse().ok()?, 1));
    }
    let Some(tens) = tens(first) else { return Some((index_in(&BELOW_TWENTY, first)?, 1)) };
    match words.get(1).and_then(|word| digit(word)) {
        Some(unit @ 1..) => Some((tens + unit, 2)),
        _ => Some((tens, 1)),
    }
}

const SCALES: [(&str, u64); 3] = [("million", 1_000_000), ("thousand", 1_000), ("hundred", 100)];

fn scaled(words: &[&str], scales: &[(&str, u64)]) -> Option<(u64, usize)> {
    let Some((&(name, scale), smaller)) = scales.split_first() else { return below_hundred(words) };
    let (count, used) = match words {
        [first, ..] if *first == name => (1, 0),
        ["a", second, ..] if *second == name => (1, 1),
        _ => scaled(words, smaller)?,
    };
    if words.get(used) != Some(&name) {
        return Some((count, used));
    }
    let (whole, used) = (count.checked_mul(scale)?, used + 1);
    let rest_at = used + usize::from(words.get(used) == Some(&"and"));
    match scaled(&words[rest_at..], smaller) {
        Some((rest, more)) if rest < scale => Some((whole.checked_add(rest)?, rest_at + more)),
        _ => Some((whole, used)),
    }
}

/// "75", "seventy five", "a hundred and five".
pub fn cardinal(words: &[&str]) -> Option<(u64, usize)> {
    scaled(words, &SCALES)
}

/// "third", "3rd", "twenty first".
pub fn ordinal(words: &[&str]) -> Option<(u64, usize)> {
    let first = *words.first()?;
    if let Some(digits) = ["st", "nd", "rd", "th"].iter().find_map(|suffix| first.strip_suffix(suffix))
        && let Ok(value) = digits.parse()
    {
        return Some((value, 1));
    }
    if let Some(tens) = tens(first) {
        return Some((tens + index_in(&ORDINALS[..9], words.get(1)?)? + 1, 2));
    }
    if first == "thirtieth" { Some((30, 1)) } else { Some((index_in(&ORDINALS, first)? + 1, 1)) }
}

/// A cardinal, or "1.5", "one point five".
pub fn decimal(words: &[&str]) -> Option<(f64, usize)> {
    let first = *words.first()?;
    if first.contains('.') {
        return Some((first.parse().ok()?, 1));
    }
    let (whole, used) = cardinal(words)?;
    if let ["point", rest @ ..] = &words[used..] {
        let digits: Vec<String> = rest
            .iter()
            .map_while(|word| match digit(word) {
                Some(digit) => Some(digit.to_string()),
                None => word.bytes().all(|b| b.is_ascii_digit()).then(|| word.to_string()),
            })
            .collect();
        if !digits.is_empty() {
            return Some((format!("{whole}.{}", digits.concat()).parse().ok()?, used + 1 + digits.len()));
        }
    }
    Some((whole as f64, used))
}

/// A decimal, or "minus five", or digit by digit: "seven five".
pub fn any(words: &[&str]) -> Option<(f64, usize)> {
    if let ["minus" | "negative", rest @ ..] = words {
        return decimal(rest).map(|(value, used)| (-value, used + 1));
    }
    let digits = words.iter().take(15).map_while(|word| digit(word));
    match digits.fold((0, 0), |(value, used), digit| (value * 10 + digit, used + 1)) {
        (value, used @ 2..) if words[0] != "oh" => Some((value as f64, used)),
        _ => decimal(words),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spell(n: u64) -> String {
        let with_rest =
            |head: String, rest: u64| if rest == 0 { head } else { format!("{head} {}", spell(rest)) };
        match n {
            0..20 => BELOW_TWENTY[n as usize].into(),
            20..100 => with_rest(TENS[n as usize / 10 - 2].into(), n % 10),
            100..1000 => with_rest(format!("{} hundred", spell(n / 100)), n % 100),
            _ => with_rest(format!("{} thousand", spell(n / 1000)), n % 1000),
        }
    }

    fn words(text: &str) -> Vec<&str> {
        text.split(' ').collect()
    }

    #[test]
    fn every_spelled_number_reads_back() {
        for n in (0..2100).chain((2100..1_000_000).step_by(997)) {
            let text = spell(n);
            assert_eq!(cardinal(&words(&text)), Some((n, words(&text).len())), "{text}");
        }
    }

    #[test]
    fn other_forms() {
        for (text, value, used) in [
            ("a hundred and five", 105.0, 4),
            ("hundred and mute", 100.0, 1),
            ("one point five hours", 1.5, 3),
            ("2.25", 2.25, 1),
            ("minus 3", -3.0, 2),
            ("seven five", 75.0, 2),
            ("twenty zero", 20.0, 1),
        ] {
            assert_eq!(any(&words(text)), Some((value, used)), "{text}");
        }
        for text in ["a", "to", "oh", "8:30", "99999999999999999999999", "minus"] {
            assert_eq!(any(&words(text)), None, "{text}");
        }
        assert_eq!(ordinal(&words("twenty first")), Some((21, 2)));
        assert_eq!(ordinal(&words("3rd")), Some((3, 1)));
    }
}
