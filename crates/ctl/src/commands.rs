//! The user's own commands.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use omatron_grammar::commands::runs::{self, History};
use omatron_grammar::commands::{self, Command as Declared, Definition, Lang, Run, file};
use omatron_grammar::plain;
use omatron_protocol::bus::intent::{IntentProxy, Invocation};
use omatron_protocol::text::{command_line, printable, printable_lines, shorten};
use omatron_protocol::{Error, Json};
use omatron_service::files;
use serde_json::{Map, Value};

use crate::{approver, connect, out, say};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List, set, run, remove, export and import your own commands
    Commands {
        #[command(subcommand)]
        verb: Option<Verb>,
        #[arg(long, global = true)]
        json: bool,
    },
}

#[derive(clap::Subcommand)]
pub enum Verb {
    /// List your commands, and those of approved plugins
    List,
    /// Add a command, or replace the one with the same id
    #[command(after_help = "Examples:
  omatronctl commands set 'ping {host:word}' -- ping -c1 '{host}'
  omatronctl commands set 'movie time' --ipc media play
  omatronctl commands set 'note {text:text}' --script 'echo \"$1\" >> ~/notes.txt'")]
    Set(Set),
    /// Run a command by its id or phrase, through the policy
    Run {
        id: String,
        /// A value for a slot
        #[arg(value_name = "SLOT=VALUE")]
        slots: Vec<String>,
    },
    /// Remove a command by its id or phrase
    Remove { id: String },
    /// Let a command that failed run again
    Unblock { id: String },
    /// Show a command's last runs
    History { id: String },
    /// Write your commands as JSON, to a file or standard output
    Export { file: Option<PathBuf> },
    /// Merge in an export, a Genesis config.json or a voice-intents.json ("-" is standard input)
    Import {
        file: PathBuf,
        /// Show what would change, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).args(["argv", "script", "ipc"]))]
pub struct Set {
    /// What to say: words, with (a|b), [optional] and {slot:type}
    phrase: String,
    /// The program and its arguments, in which {slot} is filled in
    argv: Vec<String>,
    /// A script, which gets the slots as its arguments
    #[arg(long, allow_hyphen_values = true)]
    script: Option<String>,
    /// The script's language
    #[arg(long, requires = "script", value_parser = ["bash", "python", "node", "ruby"])]
    lang: Option<String>,
    /// A call to the Omarchy shell: a target, a method and its parameters
    #[arg(long, num_args = 2.., value_names = ["TARGET", "METHOD"])]
    ipc: Vec<String>,
    /// Another way to say it
    #[arg(long, value_name = "PHRASE")]
    also: Vec<String>,
    /// Its id; by default the phrase's words, joined by dashes
    #[arg(long)]
    id: Option<String>,
    /// What it does, for you and for models
    #[arg(long, alias = "name", default_value = "", hide_default_value = true)]
    description: String,
    /// Ask before every run
    #[arg(long)]
    destructive: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Command {
    pub async fn run(self) -> Result<()> {
        let Self::Commands { verb, json } = self;
        match verb.unwrap_or(Verb::List) {
            Verb::List => list(json),
            Verb::Set(set) => {
                let dry_run = set.dry_run;
                store(&[set.into_command()?], dry_run)
            }
            Verb::Run { id, slots } => run(find(&id)?, &slots).await,
            Verb::Remove { id } => file::remove(&find(&id).map_or(id, |command| command.id)),
            Verb::Unblock { id } => runs::unblock(&find(&id)?.id),
            Verb::History { id } => history(&find(&id)?, json),
            Verb::Export { file } => export(file),
            Verb::Import { file, dry_run } => {
                let text = files::read_named(&file)?;
                store(&file::read_import(&text).with_context(|| file.display().to_string())?, dry_run)
            }
        }
    }
}

impl Set {
    fn into_command(self) -> Result<Declared> {
        let mut ipc = self.ipc.into_iter();
        let id = self.id.unwrap_or_else(|| file::id_for(&self.phrase));
        let definition = Definition {
            phrases: [self.phrase].into_iter().chain(self.also).collect(),
            description: self.description,
            run: self.script.map(Run::Script).or((!self.argv.is_empty()).then_some(Run::Argv(self.argv))),
            lang: self.lang.map(|lang| serde_json::from_value::<Lang>(lang.into())).transpose()?,
            target: ipc.next(),
            method: ipc.next(),
            params: ipc.map(Value::from).collect(),
            destructive: self.destructive,
            ..Definition::default()
        };
        Ok(Declared::new(id, definition))
    }
}

fn find(id_or_phrase: &str) -> Result<Declared> {
    commands::find(id_or_phrase).or_else(|unknown| {
        let says_it =
            |command: &Declared| command.definition.phrases.iter().any(|phrase| phrase == id_or_phrase);
        commands::all().into_iter().find(says_it).ok_or(unknown)
    })
}

/// What a command runs, on one line.
pub fn effect(definition: &Definition) -> String {
    match &definition.run {
        Some(Run::Argv(argv)) => printable(&command_line(argv)),
        Some(Run::Script(script)) => format!("script: {}", printable(&shorten(script, 100))),
        None if !definition.actions.is_empty() => printable(
            &definition.actions.iter().map(|action| action.describe()).collect::<Vec<_>>().join("; "),
        ),
        None => {
            let call = [&definition.target, &definition.method].into_iter().flatten().cloned();
            format!(
                "omarchy-shell {}",
                command_line(&call.chain(definition.params.iter().map(plain)).collect::<Vec<_>>())
            )
        }
    }
}

pub fn show(command: &Declared) -> Result<()> {
    let Definition { phrases, description, destructive, .. } = &command.definition;
    let mark = if *destructive { " (asks first)" } else { "" };
    out!("{}", printable(format!("{}{mark}  {description}", command.id).trim_end()));
    out!("  say:  {}\n  runs: {}", printable(&phrases.join(" | ")), effect(&command.definition));
    Ok(())
}

fn list(json: bool) -> Result<()> {
    say::warn(omatron_grammar::Grammar::load().problems());
    let (all, history) = (commands::all(), History::load()?);
    if json {
        let with_state = all.iter().map(|command| {
            let mut value = serde_json::to_value(command)?;
            value["blocked"] = history.blocked(command).into();
            Ok(value)
        });
        out!("{}", with_state.collect::<Result<Value>>()?);
    } else if all.is_empty() {
        out!("You have no commands. `omatronctl commands set --help` shows how to add one.");
    } else {
        for command in &all {
            show(command)?;
            if let Some(error) = history.blocked(command) {
                out!("  blocked, since it failed: {}", printable(error));
            }
        }
    }
    Ok(())
}

fn store(commands: &[Declared], dry_run: bool) -> Result<()> {
    for (command, change) in commands.iter().zip(file::set(commands, dry_run)?) {
        let would_be = if dry_run { "would be " } else { "" };
        out!("{}: {would_be}{}", printable(&command.id), plain(&serde_json::to_value(change)?));
    }
    Ok(())
}

async fn run(command: Declared, values: &[String]) -> Result<()> {
    let mut slots = Map::new();
    for value in values {
        let Some((name, value)) = value.split_once('=') else {
            bail!(Error::invalid(format!("\"{value}\" is not SLOT=VALUE")));
        };
        slots.insert(name.into(), value.into());
    }
    let connection = connect().await?;
    let invocation = Invocation { intent: command.id, slots, approver: approver::own(&connection).await? };
    out!("{}", printable_lines(&IntentProxy::new(&connection).await?.invoke(Json(&invocation)).await?));
    Ok(())
}

fn history(command: &Declared, json: bool) -> Result<()> {
    let history = History::load()?;
    let runs = history.runs(&command.id);
    if json {
        out!("{}", serde_json::to_string(runs)?);
        return Ok(());
    }
    for run in runs {
        let at = run.at.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%F %T");
        let result = run.error.as_ref().map_or("ok".into(), |error| format!("failed: {}", printable(error)));
        out!("{at}  {:>6} ms  {result}", run.ms);
    }
    Ok(())
}

fn export(to: Option<PathBuf>) -> Result<()> {
    let file::Loaded { commands, problems } = file::load();
    say::warn(&problems);
    let by_id =
        commands.into_iter().map(|command| Ok((command.id, serde_json::to_value(command.definition)?)));
    let text = serde_json::to_string_pretty(&by_id.collect::<Result<Map<_, _>>>()?)?;
    match to {
        Some(path) => files::write(&std::path::absolute(path)?, text + "\n")?,
        None => out!("{text}"),
    }
    Ok(())
}
