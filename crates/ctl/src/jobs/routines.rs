//! A command or script on a schedule.

use anyhow::Result;
use omatron_protocol::action::job::{JobChange, Kind, Pick, Routine, Run};
use omatron_protocol::action::launch::RunCommand;

use super::Client;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a repeating routine, or replace the one of that name
    Set(Definition),
    /// Add a routine that runs once
    #[command(alias = "at")]
    Once(Definition),
    /// List the routines
    List {
        #[arg(long)]
        json: bool,
    },
    /// Run a routine now
    Run { name: String },
    /// Remove a routine
    Remove { name: String },
}

#[derive(clap::Args)]
pub struct Definition {
    name: String,
    /// "08:30", "Mon-Fri 08:30", words such as "every 2 hours", or an OnCalendar expression
    when: String,
    /// The id of one of your commands
    #[arg(long, value_name = "ID", required_unless_present = "script", conflicts_with = "script")]
    command: Option<String>,
    /// The script's text
    #[arg(long, allow_hyphen_values = true)]
    script: Option<String>,
    /// bash, python, node or ruby
    #[arg(long, default_value = "bash")]
    lang: String,
    /// How late it may still run [default: 1h]
    #[arg(long, value_parser = super::seconds, value_name = "LENGTH")]
    catch_up: Option<u64>,
}

impl Definition {
    fn change(self, recurrent: bool) -> JobChange {
        let Self { name, when, command, script, lang, catch_up } = self;
        let run = match command {
            Some(id) => Run::Actions(vec![RunCommand { id, ..RunCommand::default() }.into()]),
            None => Run::Script { lang, source: script.unwrap_or_default() },
        };
        JobChange::Routine(Routine { name, when, recurrent: Some(recurrent), run, catch_up })
    }
}

impl Command {
    pub(super) async fn run(self, client: &Client) -> Result<()> {
        let named = |name| Pick { kind: Some(Kind::Routine), ..Pick::named(name) };
        let change = match self {
            Self::Set(definition) => definition.change(true),
            Self::Once(definition) => definition.change(false),
            Self::Run { name } => JobChange::Run(named(name)),
            Self::Remove { name } => JobChange::Cancel(named(name)),
            Self::List { json } => return client.list(Some(Kind::Routine), json).await,
        };
        client.submit(change).await.map(drop)
    }
}
