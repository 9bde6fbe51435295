//! What Whisper is told was said before a clip.

use crate::tokens::Tokens;

const VOCABULARY_TOKENS: usize = 160;
const CONTEXT_TOKENS: usize = 32;
/// No more than this of a term or of the context is worth encoding.
const MOST_BYTES: usize = 200;

/// As many terms as fit, then the end of the context.
pub fn previous_text(tokens: &Tokens, vocabulary: &[String], context: &str) -> Vec<usize> {
    let mut previous = Vec::new();
    for (index, term) in vocabulary.iter().enumerate() {
        let separator = if index + 1 == vocabulary.len() { '.' } else { ',' };
        let term = tokens.encode(&format!("{}{separator}", &term[..term.floor_char_boundary(MOST_BYTES)]));
        if previous.len() + term.len() > VOCABULARY_TOKENS {
            break;
        }
        previous.extend(term);
    }
    let end = &context[context.floor_char_boundary(context.len().saturating_sub(MOST_BYTES))..];
    // Whisper copies the style of the context, so one passage without punctuation would spoil all that follow.
    let runs_on = end.len() < context.len() && !end.contains(['.', ',', '?', '!', '。', '、', '，']);
    let context = tokens.encode(if runs_on { "" } else { end });
    previous.extend(&context[context.len().saturating_sub(CONTEXT_TOKENS)..]);
    previous
}
