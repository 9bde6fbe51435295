//! Reminders, routines and tasks.

mod routines;
mod transfer;

use std::path::PathBuf;

use anyhow::Result;
use omatron_grammar::{time, words};
use omatron_protocol::action::job::{JobChange, JobKind, Kind, Pick, Schedule};
use omatron_protocol::bus::scheduler::{JobState, ListedJob, SchedulerProxy};
use omatron_protocol::text::{printable, printable_lines, shorten};
use omatron_protocol::{Action, Capability, Json, Outcome, OwnApprover};

use crate::out;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show a notification later: remind "tomorrow 3pm" renew the domain
    Remind {
        /// Words such as "in 20 minutes" or "every weekday at 8:30", a date, or an OnCalendar expression
        when: String,
        #[arg(allow_hyphen_values = true, required = true)]
        text: Vec<String>,
        /// Read "08:30" or "Sun 10:00" as every day or week
        #[arg(long)]
        repeat: bool,
    },
    /// Have an agent do something later, unattended
    Task {
        when: String,
        text: String,
        /// All that it may use, such as run,notify. You approve the list once
        #[arg(long, value_delimiter = ',', value_parser = capability, value_name = "CAPABILITIES")]
        allow: Vec<Capability>,
        /// Read "08:30" or "Sun 10:00" as every day or week
        #[arg(long)]
        repeat: bool,
    },
    /// Run a command or script on a schedule
    #[command(subcommand)]
    Routines(routines::Command),
    /// List reminders, timers, routines and tasks, the soonest first
    Jobs {
        #[arg(long)]
        json: bool,
    },
    /// Cancel a job by its id or words of its text, or "all"
    JobCancel { job: String },
    /// Run a job now, besides its next time
    JobRun { job: String },
    /// Change a job, and unblock it
    #[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
    JobEdit {
        job: String,
        #[arg(long, group = "change", allow_hyphen_values = true)]
        text: Option<String>,
        #[arg(long, group = "change")]
        when: Option<String>,
        /// How late a routine or task may still run [default: 1h]
        #[arg(long, group = "change", value_parser = seconds, value_name = "LENGTH")]
        catch_up: Option<u64>,
    },
    /// Keep a job, or "all", from running
    JobPause { job: String },
    /// Let a paused or blocked job, or "all", run again
    JobResume { job: String },
    /// Give a repeating task another 90 days
    JobRenew { job: String },
    /// Show a reminder again later [default: the last one shown]
    JobSnooze {
        job: Option<String>,
        /// [default: 10m]
        #[arg(long = "for", value_parser = seconds)]
        length: Option<u64>,
    },
    /// Show past runs, the newest first
    JobHistory {
        job: Option<String>,
        #[arg(long, default_value_t = 50)]
        limit: u32,
        #[arg(long)]
        json: bool,
    },
    /// Print every job, as job-import reads them
    JobExport,
    /// Add the jobs of a file, or of "-", that do not exist yet
    JobImport {
        file: PathBuf,
        /// Say what would be added, and add nothing
        #[arg(long)]
        dry_run: bool,
    },
}

fn capability(name: &str) -> Result<Capability, String> {
    let known = || Capability::all().map(Capability::name).collect::<Vec<_>>().join(", ");
    Capability::named(name.trim()).ok_or_else(|| format!("the capabilities are {}", known()))
}

fn seconds(text: &str) -> Result<u64, String> {
    let said = words::split(text);
    match time::duration(&words::texts(&said)) {
        Some((seconds, used)) if used == said.len() => Ok(seconds),
        _ if text == "0" => Ok(0),
        _ => Err("give a length such as 10m or \"2 hours\"".into()),
    }
}

fn one_or_all(job: String) -> Pick {
    if job == "all" { Pick { all: true, ..Pick::default() } } else { Pick::named(job) }
}

struct Client {
    scheduler: SchedulerProxy<'static>,
    approver: Option<OwnApprover>,
}

impl Client {
    /// Prints the answer.
    async fn submit(&self, action: impl Into<Action>) -> Result<Outcome> {
        let outcome = self.scheduler.submit(Json(&action.into()), Json(&self.approver)).await?.0;
        out!("{}", printable(&outcome.message));
        if let Some(output) = outcome.data.as_str().filter(|output| !output.is_empty()) {
            out!("{}", printable_lines(output));
        }
        Ok(outcome)
    }

    /// Also reports each damaged file.
    async fn jobs(&self) -> Result<Vec<ListedJob>> {
        let jobs = self.scheduler.list().await?.0;
        for job in jobs.iter().filter(|job| job.state == JobState::Damaged) {
            eprintln!("omatronctl: {}", printable(&job.text));
        }
        Ok(jobs)
    }

    async fn list(&self, kind: Option<Kind>, json: bool) -> Result<()> {
        let mut jobs = self.jobs().await?;
        jobs.retain(|job| kind.is_none() || job.kind == kind);
        let line = |job: &ListedJob| {
            let repeats = if job.recurrent { format!("  (repeats {})", job.when) } else { String::new() };
            let (kind, text) = (job.kind.map_or_default(Kind::name), shorten(&job.text, 80));
            printable(&format!("{:9}  {kind:8}  {:30}  {text}{repeats}", job.id, job.status))
        };
        match json {
            true => out!("{}", serde_json::to_string(&jobs)?),
            false if jobs.is_empty() => out!("No {}s.", kind.map_or("job", Kind::name)),
            false => out!("{}", jobs.iter().map(line).collect::<Vec<_>>().join("\n")),
        }
        Ok(())
    }

    async fn history(&self, job: &str, limit: u32, json: bool) -> Result<()> {
        let runs = self.scheduler.history(job, limit).await?.0;
        if json {
            out!("{}", serde_json::to_string(&runs)?);
            return Ok(());
        }
        if runs.is_empty() {
            out!("No runs.");
        }
        for run in runs {
            let result = format!("{:?}", run.result).to_lowercase();
            out!(
                "{}",
                printable(&format!("{}  {:9}  {result:11}  {}", run.at, run.id, shorten(&run.text, 80)))
            );
            for line in run.detail.lines() {
                out!("    {}", printable(line));
            }
        }
        Ok(())
    }
}

impl Command {
    pub async fn run(self) -> Result<()> {
        let connection = crate::connect().await?;
        let approver = crate::approver::own(&connection).await?;
        let client = Client { scheduler: SchedulerProxy::new(&connection).await?, approver };
        let action: Action = match self {
            Self::Remind { when, text, repeat } => {
                Schedule { recurrent: repeat.then_some(true), ..Schedule::reminder(when, text.join(" ")) }
                    .into()
            }
            Self::Task { when, text, allow, repeat } => Schedule {
                kind: JobKind::Task,
                text,
                when,
                recurrent: repeat.then_some(true),
                capabilities: allow,
            }
            .into(),
            Self::JobCancel { job } => JobChange::Cancel(one_or_all(job)).into(),
            Self::JobPause { job } => JobChange::Pause(one_or_all(job)).into(),
            Self::JobResume { job } => JobChange::Resume(one_or_all(job)).into(),
            Self::JobRun { job } => JobChange::Run(Pick::named(job)).into(),
            Self::JobRenew { job } => JobChange::Renew(Pick::named(job)).into(),
            Self::JobSnooze { job, length } => JobChange::Snooze { job, seconds: length }.into(),
            Self::JobEdit { job, text, when, catch_up } => {
                JobChange::Edit { pick: Pick::named(job), text, when, catch_up }.into()
            }
            Self::Routines(command) => return command.run(&client).await,
            Self::Jobs { json } => return client.list(None, json).await,
            Self::JobHistory { job, limit, json } => {
                return client.history(&job.unwrap_or_default(), limit, json).await;
            }
            Self::JobExport => return transfer::export(&client).await,
            Self::JobImport { file, dry_run } => return transfer::import(&client, &file, dry_run).await,
        };
        client.submit(action).await.map(drop)
    }
}
