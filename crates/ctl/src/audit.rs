//! `omatronctl audit`.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use anyhow::Result;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};
use omatron_policy::audit::{self, Entry, Kind};
use omatron_protocol::text::printable;

use crate::out;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show what ran, what was refused, and what left the machine
    Audit(Options),
}

#[derive(clap::Args)]
pub struct Options {
    /// One JSON object a line, outcomes included
    #[arg(long)]
    json: bool,
    /// Keep printing new entries
    #[arg(short, long)]
    follow: bool,
    /// Only the last N entries
    #[arg(short = 'n', long, value_name = "N")]
    last: Option<usize>,
    #[arg(long, value_parser = ["person", "model", "job"])]
    origin: Option<String>,
    /// Only refusals
    #[arg(long)]
    refused: bool,
    /// Only what left the machine, and where to
    #[arg(long)]
    sent: bool,
    /// Only the last stretch of time, such as 30m or 2d
    #[arg(long, value_parser = start_of)]
    since: Option<Timestamp>,
    /// Only entries that hold this text
    #[arg(long)]
    grep: Option<String>,
}

fn start_of(stretch: &str) -> Result<Timestamp, jiff::Error> {
    Ok(ZonedDateTime::now().checked_sub(stretch.parse::<Span>()?.abs())?.timestamp())
}

impl Command {
    pub async fn run(self) -> Result<()> {
        let Self::Audit(options) = self;
        let mut kept = VecDeque::new();
        let mut newest = None;
        for path in audit::all_files() {
            let tail = newest.insert(Tail::open(File::open(path)?));
            while let Some(line) = tail.next_line()? {
                kept.extend(options.show(&line));
                match options.last {
                    Some(last) if kept.len() > last => drop(kept.pop_front()),
                    Some(_) => {}
                    None => print(&mut kept)?,
                }
            }
        }
        print(&mut kept)?;
        if options.follow { options.follow(newest).await } else { Ok(()) }
    }
}

fn print(lines: &mut VecDeque<String>) -> Result<()> {
    for line in lines.drain(..) {
        out!("{line}");
    }
    Ok(())
}

impl Options {
    async fn follow(&self, mut tail: Option<Tail>) -> Result<()> {
        let inode = |file: &File| file.metadata().ok().map(|meta| meta.ino());
        loop {
            // Opened before the old file is read to its end, so that a rotation loses nothing.
            let current = File::open(audit::path()).ok();
            while let Some(line) = tail.as_mut().map(Tail::next_line).transpose()?.flatten() {
                print(&mut self.show(&line).into_iter().collect())?;
            }
            match current
                .filter(|file| inode(file) != tail.as_ref().and_then(|tail| inode(tail.reader.get_ref())))
            {
                Some(file) => tail = Some(Tail::open(file)),
                None => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        }
    }

    /// The line to print for a line of the log, if it passes the filters.
    fn show(&self, line: &str) -> Option<String> {
        let entry: Entry = serde_json::from_str(line).ok()?;
        let wanted = (self.json || entry.event != Kind::Done)
            && self.origin.as_ref().is_none_or(|origin| *origin == entry.origin)
            && (!self.refused || entry.event == Kind::Refused)
            && (!self.sent || !entry.destination.is_empty())
            && self.since.is_none_or(|since| entry.time >= since)
            && self.grep.as_ref().is_none_or(|text| line.to_lowercase().contains(&text.to_lowercase()));
        wanted.then(|| if self.json { line.into() } else { in_words(&entry) })
    }
}

fn in_words(entry: &Entry) -> String {
    let time = entry.time.to_zoned_datetime(TimeZone::system()).strftime("%F %T");
    let mut line = format!(
        "{time}  {:<7}  {}: {}",
        format!("{:?}", entry.event).to_lowercase(),
        entry.who,
        entry.effect
    );
    let Entry { target, destination, heard, rule, error, .. } = entry;
    for (label, text) in
        [("on", target), ("to", destination), ("heard", heard), ("rule", rule), ("error", error)]
    {
        if !text.is_empty() {
            line += &format!(" · {label}: {text}");
        }
    }
    printable(&line)
}

/// Reads whole lines of a file that may still be growing.
struct Tail {
    reader: BufReader<File>,
    unfinished: Vec<u8>,
}

impl Tail {
    fn open(file: File) -> Self {
        Self { reader: BufReader::new(file), unfinished: Vec::new() }
    }

    fn next_line(&mut self) -> Result<Option<String>> {
        self.reader.read_until(b'\n', &mut self.unfinished)?;
        let whole =
            self.unfinished.pop_if(|last| *last == b'\n').map(|_| std::mem::take(&mut self.unfinished));
        Ok(whole.map(|line| String::from_utf8_lossy(&line).into_owned()))
    }
}
