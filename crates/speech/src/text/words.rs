//! A transcript as words, each with the punctuation that the recogniser put around it.

#[derive(Clone, Debug)]
pub struct Word<'a> {
    pub before: &'a str,
    pub core: &'a str,
    pub after: &'a str,
    /// `core` in lower case.
    pub key: String,
}

pub fn split<'a>(text: &'a str) -> Vec<Word<'a>> {
    let word = |token: &'a str| {
        let rest = token.trim_start_matches(['"', '“', '(', '¿', '¡']);
        let core = rest.trim_end_matches(['.', ',', '?', '!', ';', ':', '"', '”', ')', '…', '。']);
        Word {
            before: &token[..token.len() - rest.len()],
            core,
            after: &rest[core.len()..],
            key: core.to_lowercase(),
        }
    };
    text.split_whitespace().map(word).collect()
}

/// The words alone, in lower case.
pub fn plain(text: &str) -> String {
    split(text).into_iter().map(|word| word.key).collect::<Vec<_>>().join(" ")
}

/// How many words `phrase` covers, if `words` begin with it and no sentence ends inside it.
pub fn phrase_at(words: &[Word], phrase: &str) -> Option<usize> {
    let mut count = 0;
    for part in phrase.split_whitespace() {
        let unbroken = count == 0 || !super::ends_sentence(words[count - 1].after);
        words.get(count).filter(|word| unbroken && word.key == part)?;
        count += 1;
    }
    (count > 0).then_some(count)
}

/// Whether `word` is in a list with spaces between its entries.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}
