//! What a person is told when a request comes to no steps.

use omatron_grammar::{Grammar, MAX_BYTES, MAX_STEPS, MAX_WORDS, Parse, Step, plain, words};
use omatron_protocol::Error;
use omatron_protocol::text::shorten;

const SUGGESTIONS: usize = 3;

pub fn explain(parse: &Parse, text: &str, grammar: &mut Grammar) -> Error {
    let quoted = || shorten(text.trim(), 80);
    let mut message = match parse {
        Parse::Empty => return Error::not_understood("The request is empty. Try \"workspace three\"."),
        Parse::TooLong => {
            return Error::not_understood(format!(
                "That is too long for a command: the limits are {MAX_WORDS} words, {MAX_BYTES} bytes and {MAX_STEPS} steps."
            ));
        }
        Parse::Tie(readings) => return Error::not_understood(question(readings, grammar)),
        Parse::Unknown(unknown) => unknown.kind.unknown(&unknown.name),
        _ if is_reminder(&format!("{text} in ten minutes"), grammar) => {
            let example = format!("{} in ten minutes", quoted().trim_end_matches('.'));
            return Error::not_understood(format!("When? Say it again with a time: \"{example}\"."));
        }
        _ if words::split(text).iter().any(|word| words::is_negation(&word.text)) => {
            return Error::not_understood(format!("\"{}\" is not a command, so nothing was done.", quoted()));
        }
        _ if !text.contains(|c: char| c.is_ascii_alphanumeric()) => {
            format!(
                "\"{}\" is not a command. The built-in ones are in English; your own may be in any language.",
                quoted()
            )
        }
        _ => format!("\"{}\" is not a command.", quoted()),
    };
    let nearest: Vec<String> =
        grammar.nearest(text, SUGGESTIONS).iter().map(|phrase| format!("\"{phrase}\"")).collect();
    if !nearest.is_empty() {
        message += &format!(" Did you mean {}?", nearest.join(" or "));
    }
    // The phrase that was meant may be in the part that could not be read.
    if let Some(problem) = grammar.problems().first() {
        message += &format!("\nNote: {problem}");
    }
    Error::not_understood(message)
}

fn is_reminder(text: &str, grammar: &mut Grammar) -> bool {
    matches!(grammar.parse(text).steps(), [step] if step.intent == "reminder.set")
}

fn question(readings: &[Vec<Step>], grammar: &Grammar) -> String {
    let describe = |step: &Step| {
        let name = grammar
            .command(&step.intent)
            .map_or(step.intent.clone(), |command| format!("{} [{}]", command.label(), command.id));
        let values: Vec<String> = step.slots.values().map(plain).collect();
        if values.is_empty() { name } else { format!("{name}: {}", values.join(", ")) }
    };
    let choices = (1..).zip(readings).map(|(number, steps)| {
        format!("\n{number}. {}", steps.iter().map(describe).collect::<Vec<_>>().join(", then "))
    });
    format!("Which did you mean? Say its number.{}", choices.collect::<String>())
}
