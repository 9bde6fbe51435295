//! Benchmarks of the release build. Each times Omatron beside its best peer, in one run.

mod agent;
mod bridge;
mod conversation;
mod features;
mod intent;
mod phone;
mod plugin;
mod policy;
mod say;
mod scheduler;
mod soak;
mod speech;
pub mod timing;
mod whisper;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::desktop::{Desktop, Options};
use crate::host::Profile;

type Benchmark = fn(&Bench) -> Result<()>;

const BENCHMARKS: &[(&str, Benchmark)] = &[
    // One line each.
    ("route", agent::over_http),
    ("route-cli", agent::through_clis),
    ("match", intent::run),
    ("mcp", bridge::run),
    ("mcp-tools", bridge::tools),
    ("say", say::run),
    ("commands", whisper::commands),
    ("commands-busy", whisper::commands_on_a_busy_core),
    ("sentences", whisper::sentences),
    ("words", whisper::words),
    ("noise", whisper::noise),
    ("models", whisper::models),
    ("release", speech::commands),
    ("dictation", speech::dictation),
    ("long-dictation", speech::long_dictation),
    ("takes", speech::memory),
    ("call", conversation::answer),
    ("call-hosted", conversation::hosted),
    ("call-memory", conversation::memory),
    ("call-desk-memory", conversation::memory_at_the_desk),
    ("scheduler", scheduler::run),
    ("policy", policy::run),
    ("plugin", plugin::run),
    ("phone", phone::run),
    ("features", features::run),
    ("soak", soak::run),
];

/// What the command line gives a benchmark.
#[derive(clap::Args)]
pub struct Bench {
    /// The benchmark to run [default: all]
    name: Option<String>,
    /// The folder of recordings or texts, for benchmarks that need one
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Use at most this many inputs or rounds
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
}

impl Bench {
    pub fn data(&self) -> Result<&Path> {
        self.data.as_deref().context("this benchmark needs --data DIR")
    }

    /// For a benchmark whose `--limit` counts rounds, and must not thin out the clips as well.
    fn unlimited(&self) -> Self {
        Self { name: None, data: self.data.clone(), limit: None }
    }

    /// A desktop with the release build, and the data folder at its own path.
    pub fn desktop(&self, mut options: Options) -> Result<Desktop> {
        options.omatron = Some(Profile::Release);
        options.binds.extend(self.data.clone());
        Desktop::boot(&options)
    }

    pub fn run(mut self) -> Result<()> {
        self.data = self.data.map(fs::canonicalize).transpose().context("cannot open the --data folder")?;
        let is_chosen = |name: &str| self.name.as_deref().is_none_or(|chosen| chosen == name);
        let names: Vec<_> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
        ensure!(names.iter().any(|name| is_chosen(name)), "the benchmarks are: {}", names.join(", "));
        println!("{}", hardware()?);
        let mut failed = Vec::new();
        for (name, benchmark) in BENCHMARKS.iter().filter(|(name, _)| is_chosen(name)) {
            println!("\n## {name}\n");
            if let Err(error) = benchmark(&self) {
                eprintln!("{name}: {error:#}");
                failed.push(*name);
            }
        }
        ensure!(failed.is_empty(), "these benchmarks failed: {}", failed.join(", "));
        Ok(())
    }
}

fn hardware() -> Result<String> {
    let processors = fs::read_to_string("/proc/cpuinfo")?;
    let model = processors.lines().find_map(|line| line.strip_prefix("model name\t: "));
    Ok(format!("{}, {} cores", model.unwrap_or("Unknown processor"), std::thread::available_parallelism()?))
}
