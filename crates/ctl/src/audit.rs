//! `omatronctl audit`.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use anyhow::Result;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};
use omatron_policy::audit::{self, Entry, Kind};
use omatron_protocol::text::printable;

const BATCH: u64 = 1 << 18;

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
        let mut tails = Vec::new();
        for path in audit::all_files() {
            tails.push(Tail::open(File::open(path)?));
        }
        match options.last {
            Some(count) => options.print_last(count, &mut tails)?,
            None => tails.iter_mut().try_for_each(|tail| options.print_new(tail))?,
        }
        if options.follow { options.follow(tails.pop()).await } else { Ok(()) }
    }
}

impl Options {
    fn print_new(&self, tail: &mut Tail) -> Result<()> {
        while let Some(lines) = tail.next_lines(BATCH)? {
            print(lines.lines().filter_map(|line| self.show(line)))?;
        }
        Ok(())
    }

    /// Looks from the end, so that a long log costs little more than a short one.
    fn print_last(&self, count: usize, tails: &mut [Tail]) -> Result<()> {
        let mut found = Vec::new();
        for tail in tails.iter_mut().rev() {
            found.extend(self.last_of(tail, count - found.len())?);
            if found.len() == count {
                break;
            }
        }
        print(found.into_iter().rev())
    }

    /// The newest first.
    fn last_of(&self, tail: &mut Tail, count: usize) -> Result<Vec<String>> {
        let mut reach = BATCH;
        loop {
            let (lines, is_whole) = tail.last_lines(reach)?;
            let found: Vec<_> = lines.lines().rev().filter_map(|line| self.show(line)).take(count).collect();
            if is_whole || found.len() == count {
                return Ok(found);
            }
            reach *= 8;
        }
    }

    async fn follow(&self, mut tail: Option<Tail>) -> Result<()> {
        let inode = |file: &File| file.metadata().ok().map(|meta| meta.ino());
        loop {
            // Opened before the old file is read to its end, so that a rotation loses nothing.
            let current = File::open(audit::path()).ok();
            tail.iter_mut().try_for_each(|tail| self.print_new(tail))?;
            match current.filter(|file| inode(file) != tail.as_ref().and_then(|tail| inode(&tail.file))) {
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

fn print(lines: impl Iterator<Item = String>) -> Result<()> {
    let text: String = lines.map(|line| line + "\n").collect();
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}

/// Reads whole lines of a file that may still be growing.
struct Tail {
    file: File,
    unfinished: Vec<u8>,
}

impl Tail {
    fn open(file: File) -> Self {
        Self { file, unfinished: Vec::new() }
    }

    /// The lines that begin within the last `reach` bytes, and whether those are all.
    fn last_lines(&mut self, reach: u64) -> Result<(String, bool)> {
        let start = self.file.seek(SeekFrom::Start(self.file.metadata()?.len().saturating_sub(reach)))?;
        self.unfinished.clear();
        let mut lines = self.next_lines(u64::MAX)?.unwrap_or_default();
        lines.drain(..lines.find('\n').filter(|_| start > 0).unwrap_or(0));
        Ok((lines, start == 0))
    }

    /// The lines that end within the next `most` bytes, or nothing at the end of the file.
    fn next_lines(&mut self, most: u64) -> Result<Option<String>> {
        let mut bytes = std::mem::take(&mut self.unfinished);
        let read = (&self.file).take(most).read_to_end(&mut bytes)?;
        let end = bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1);
        self.unfinished = bytes.split_off(end);
        Ok((read > 0).then(|| String::from_utf8_lossy_owned(bytes)))
    }
}
