//! What belongs to the conversation itself and not to the desktop. No I/O.

const FAREWELLS: [&str; 6] =
    ["goodbye", "good bye", "bye", "hang up", "end the call", "end the conversation"];
/// Said over an answer, these only stop it.
const HUSHES: [&str; 8] =
    ["stop", "stop it", "stop talking", "wait", "quiet", "be quiet", "enough", "never mind"];
const PLEASANTRIES: [&str; 8] = ["ok", "okay", "thanks", "thank you", "hmm", "um", "uh", "all right"];
/// The rest is left to the captions and the history.
const MOST_SPOKEN_BYTES: usize = 600;

#[derive(Debug, PartialEq)]
pub enum Meaning {
    Request,
    Farewell,
    Nothing,
    /// The echo canceller clips the first word over an answer, and that may have been "don't".
    Unsure,
}

/// `answer` is what Omatron was saying when the words began.
pub fn meaning(text: &str, is_weighty: bool, answer: Option<&str>) -> Meaning {
    let said = words(text);
    // An answer may quote a command, and its echo must never run that.
    let is_echo = |answer| format!(" {} ", words(answer)).contains(&format!(" {said} "));
    let is_for_the_answer = answer.is_some_and(|answer| HUSHES.contains(&&*said) || is_echo(answer));
    if said.is_empty() || is_for_the_answer || PLEASANTRIES.contains(&&*said) {
        Meaning::Nothing
    } else if FAREWELLS.contains(&&*said) {
        Meaning::Farewell
    } else if is_weighty && answer.is_some() {
        Meaning::Unsure
    } else {
        Meaning::Request
    }
}

fn words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}

/// One line without code or Markdown's marks, which ends with a sentence if it has to be cut.
pub fn for_the_ear(text: &str) -> String {
    let prose: String = text.split("```").step_by(2).collect();
    let sentence = |line: &str| {
        let line = line.replace(|c: char| c.is_control() || "`*_#|[]<>".contains(c), " ");
        let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
        (!line.is_empty()).then(|| if line.ends_with(char::is_alphanumeric) { line + "." } else { line })
    };
    let mut spoken = prose.lines().filter_map(sentence).collect::<Vec<_>>().join(" ");
    if spoken.len() > MOST_SPOKEN_BYTES {
        let head = &spoken[..spoken.floor_char_boundary(MOST_SPOKEN_BYTES)];
        spoken.truncate(head.rfind(". ").map_or(head.len(), |stop| stop + 1));
    }
    spoken
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_echo_or_a_hush_over_an_answer_is_no_request() {
        let answer = Some("That is not a command. Did you mean \"lock the screen\"?");
        assert_eq!(meaning("Lock the screen.", true, answer), Meaning::Nothing);
        assert_eq!(meaning("Stop!", false, answer), Meaning::Nothing);
        assert_eq!(meaning("Workspace 2", false, answer), Meaning::Request);
        assert_eq!(meaning("Close the window.", true, answer), Meaning::Unsure);
        assert_eq!(meaning("Lock the screen.", true, None), Meaning::Request);
        assert_eq!(meaning("Good-bye.", false, None), Meaning::Farewell);
    }

    #[test]
    fn code_is_not_read_out_and_a_long_answer_ends_with_a_sentence() {
        assert_eq!(
            for_the_ear("## Done\nRun **this**:\n```sh\nrm x\n```\nThen `go`"),
            "Done. Run this : Then go."
        );
        let spoken = for_the_ear(&"Ça va très bien. ".repeat(100));
        assert!(spoken.len() <= MOST_SPOKEN_BYTES && spoken.ends_with("bien."));
    }
}
