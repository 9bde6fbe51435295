//! Typed requests, and ways to see what a phrase would do.

use std::io::{BufRead, BufReader, BufWriter, Write};
use std::time::{Duration, Instant};

use anyhow::Result;
use omatron_grammar::{Grammar, Parse, Source, Step, plain};
use omatron_protocol::Json;
use omatron_protocol::bus::gate::PolicyProxy;
use omatron_protocol::bus::intent::{IntentProxy, Utterance};
use omatron_protocol::desktop::Survey;
use omatron_protocol::text::{printable, printable_lines};
use serde_json::{Map, Value};

use crate::{approver, connect, out};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Do what a phrase says, as if it had been spoken
    Say {
        #[arg(required = true, allow_negative_numbers = true)]
        text: Vec<String>,
    },
    /// Match each line of standard input against the phrases, and perform nothing
    Match {
        /// Print one JSON object for each line
        #[arg(long)]
        json: bool,
        /// Add "us": the microseconds that each match took
        #[arg(long, requires = "json")]
        timed: bool,
    },
    /// Show a phrase's parse, its effect and the rule that decides it, without acting
    Why {
        #[arg(required = true, allow_negative_numbers = true)]
        text: Vec<String>,
        #[arg(long)]
        json: bool,
    },
    /// List what can be said
    Phrases {
        /// Only those whose id, description or examples hold this
        filter: Option<String>,
        #[arg(long)]
        json: bool,
    },
}

impl Command {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Say { text } => say(text.join(" ")).await,
            Self::Match { json, timed } => match_lines(json, timed).await,
            Self::Why { text, json } => why(&text.join(" "), json).await,
            Self::Phrases { filter, json } => phrases(&filter.unwrap_or_default().to_lowercase(), json),
        }
    }
}

async fn say(text: String) -> Result<()> {
    let connection = connect().await?;
    let utterance = Utterance { text, approver: approver::own(&connection).await?, ..Utterance::default() };
    let done = IntentProxy::new(&connection).await?.handle(Json(&utterance)).await?;
    out!("{}", printable_lines(&done));
    Ok(())
}

pub fn warn(problems: &[String]) {
    problems.iter().for_each(|problem| eprintln!("omatronctl: {}", printable(problem)));
}

/// With no bus, Policy or compositor, there are no windows to name.
async fn survey() -> Survey {
    let asked = async { anyhow::Ok(PolicyProxy::new(&connect().await?).await?.survey(true).await?.0) };
    tokio::time::timeout(Duration::from_secs(10), asked).await.ok().and_then(Result::ok).unwrap_or_default()
}

fn show(intent: &str, slots: &Map<String, Value>) -> String {
    let values = slots.iter().map(|(name, value)| format!(" {name}={value}"));
    printable(&format!("{intent}{}", values.collect::<String>()))
}

async fn match_lines(json: bool, timed: bool) -> Result<()> {
    #[derive(serde::Serialize)]
    struct Line<'a> {
        text: &'a str,
        steps: &'a [Step],
        #[serde(skip_serializing_if = "Option::is_none")]
        us: Option<f64>,
    }
    let mut grammar = Grammar::load();
    warn(grammar.problems());
    let (mut input, mut output) = (BufReader::new(std::io::stdin()), BufWriter::new(std::io::stdout()));
    let (mut line, mut has_seen_desktop) = (Vec::new(), false);
    while input.read_until(b'\n', &mut line)? > 0 {
        let text = String::from_utf8_lossy(&line);
        let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\n', '\r']);
        let start = Instant::now();
        let mut parse = grammar.parse(text);
        let us = timed.then(|| start.elapsed().as_nanos() as f64 / 1e3);
        if parse.may_change_with_desktop() && !std::mem::replace(&mut has_seen_desktop, true) {
            grammar.see(survey().await);
            parse = grammar.parse(text);
        }
        if json {
            writeln!(output, "{}", serde_json::to_string(&Line { text, steps: parse.steps(), us })?)?;
        } else {
            writeln!(output, "{}\t{}", printable(text), summary(&parse))?;
        }
        // Whoever writes a line and waits gets the answer.
        if input.buffer().is_empty() {
            output.flush()?;
        }
        line.clear();
    }
    Ok(output.flush()?)
}

fn summary(parse: &Parse) -> String {
    let chain = |steps: &Vec<Step>| {
        steps.iter().map(|step| show(&step.intent, &step.slots)).collect::<Vec<_>>().join("; ")
    };
    match parse {
        Parse::Steps(steps) => chain(steps),
        Parse::Tie(readings) => {
            format!("- a tie: {}", readings.iter().map(chain).collect::<Vec<_>>().join(" or "))
        }
        Parse::Unknown(unknown) => format!("- {}", printable(&unknown.kind.unknown(&unknown.name))),
        _ => "-".into(),
    }
}

async fn why(text: &str, json: bool) -> Result<()> {
    let Json(preview) = IntentProxy::new(&connect().await?).await?.explain(text).await?;
    if json {
        out!("{}", serde_json::to_string(&preview)?);
    } else {
        for step in &preview.steps {
            out!("Intent: {}\nPhrase: {}", show(&step.intent, &step.slots), printable(&step.template));
        }
        for verdict in &preview.verdicts {
            let word = plain(&serde_json::to_value(verdict.verdict)?);
            out!("Effect: {}\nRule:   {word}, by {}", printable(&verdict.effect), printable(&verdict.rule));
        }
        for effect in preview.effects.iter().skip(preview.verdicts.len()) {
            out!("Effect: {}", printable(effect));
        }
    }
    preview.obstacle.map_or(Ok(()), |obstacle| Err(obstacle.into()))
}

fn phrases(filter: &str, json: bool) -> Result<()> {
    let grammar = Grammar::load();
    warn(grammar.problems());
    let wanted: Vec<_> = (grammar.intents().iter())
        .filter(|intent| {
            let mut texts = intent.examples.iter().chain([&intent.id, &intent.description]);
            texts.any(|text| text.to_lowercase().contains(filter))
        })
        .collect();
    if json {
        out!("{}", serde_json::to_string(&wanted)?);
        return Ok(());
    }
    for intent in wanted {
        let source = match &intent.source {
            Source::Builtin => String::new(),
            Source::User => " (yours)".into(),
            Source::Plugin(name) => format!(" (from the plugin {name})"),
        };
        out!("{}", printable(&format!("{:<24}{}{source}", intent.id.clone() + " ", intent.description)));
        out!("{:<24}\"{}\"", "", printable(&intent.examples.join("\", \"")));
    }
    Ok(())
}
