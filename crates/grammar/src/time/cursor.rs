//! A place in a list of words, with backtracking.

pub struct Cursor<'a> {
    words: &'a [&'a str],
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(words: &'a [&'a str]) -> Self {
        Self { words, at: 0 }
    }

    pub fn used(&self) -> usize {
        self.at
    }

    pub fn rest(&self) -> &'a [&'a str] {
        &self.words[self.at..]
    }

    /// Moves on only if `parse` succeeds.
    pub fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let parsed = parse(self);
        if parsed.is_none() {
            self.at = start;
        }
        parsed
    }

    /// Takes what a parser of prefixes finds.
    pub fn take<T>(&mut self, parse: impl FnOnce(&'a [&'a str]) -> Option<(T, usize)>) -> Option<T> {
        let (value, used) = parse(self.rest())?;
        self.at += used;
        Some(value)
    }

    /// Takes one word, if it means something to `read`.
    pub fn word<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        self.take(|words| Some((read(words.first()?)?, 1)))
    }

    /// Takes one of these words, or fails.
    pub fn need(&mut self, choices: &[&str]) -> Option<()> {
        self.word(|word| choices.contains(&word).then_some(()))
    }

    /// Takes one of these words, if it is next.
    pub fn skip(&mut self, choices: &[&str]) -> bool {
        self.need(choices).is_some()
    }

    /// Takes all of these words in order, or none.
    pub fn phrase(&mut self, phrase: &[&str]) -> bool {
        self.take(|words| words.starts_with(phrase).then_some(((), phrase.len()))).is_some()
    }
}
