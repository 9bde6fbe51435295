//! Runs each recogniser on the test desktop.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::clips::Clip;
use crate::bench::Bench;
use crate::bench::timing::Timings;
use crate::desktop::{Desktop, HOME, Options, Process, converted_model, tools};
use crate::host::Profile;

const MOST_THREADS: usize = 4;

#[derive(Deserialize)]
pub struct Heard {
    pub text: String,
    ms: f64,
    #[serde(default)]
    pub steps: Vec<Value>,
}

/// One recogniser's results, in the order of the clips.
pub struct Row {
    pub name: String,
    pub heard: Vec<Heard>,
}

impl Row {
    pub fn timings(&self) -> Timings {
        Timings(self.heard.iter().map(|heard| heard.ms).collect())
    }
}

pub struct Engines {
    pub desktop: Desktop,
    python: String,
    threads: String,
}

impl Engines {
    pub fn start(bench: &Bench) -> Result<Self> {
        Self::with(bench, Vec::new())
    }

    /// Omatron runs the publisher's model `name` in place of `base`.
    pub fn with_model(bench: &Bench, name: &str) -> Result<Self> {
        let folder = converted_model(name, Profile::Release)?;
        let engines = Self::with(bench, vec![folder.clone()])?;
        engines.desktop.set("voice.localModel", &folder.to_string_lossy());
        Ok(engines)
    }

    fn with(bench: &Bench, binds: Vec<PathBuf>) -> Result<Self> {
        let python = tools::python("faster-whisper", &["faster-whisper==1.2.1"])? + "/bin/python";
        let desktop = bench.desktop(Options { model: true, binds, ..Options::default() })?;
        let threads = MOST_THREADS.min(std::thread::available_parallelism()?.get()).to_string();
        desktop.set("voice.threads", &threads);
        desktop.set("voice.language", "en");
        let applications = bench.data()?.join("desktop/applications");
        if applications.is_dir() {
            desktop.ok(&["cp", "-r", &applications.display().to_string(), &format!("{HOME}/.local/share/")]);
        }
        Ok(Self { desktop, python, threads })
    }

    /// faster-whisper, whose text goes through Omatron's own matcher.
    pub fn peer(&self, clips: &[Clip]) -> Result<Row> {
        let script = include_str!("../../../desktop/faster_whisper_peer.py");
        let model = format!("{HOME}/.local/share/omatron/models/base");
        let mut row =
            self.run("faster-whisper", &[&self.python, "-c", script, &model, &self.threads], clips)?;
        let texts: String = row.heard.iter().map(|heard| heard.text.replace('\n', " ") + "\n").collect();
        let matches = self.desktop.run_with_stdin(&["omatronctl", "match", "--json"], texts).stdout;
        ensure!(matches.lines().count() == clips.len(), "`omatronctl match` did not answer every line");
        for (heard, line) in row.heard.iter_mut().zip(matches.lines()) {
            heard.steps = serde_json::from_value(serde_json::from_str::<Value>(line)?["steps"].take())?;
        }
        Ok(row)
    }

    pub fn omatron(&self, clips: &[Clip], as_commands: bool) -> Result<Row> {
        self.transcribe("Omatron", &[], clips, as_commands)
    }

    pub fn omatron_on_avx2(&self, clips: &[Clip], as_commands: bool) -> Result<Row> {
        self.transcribe("Omatron limited to AVX2", &["ONEDNN_MAX_CPU_ISA=AVX2"], clips, as_commands)
    }

    /// Until the result is dropped.
    pub fn keep_a_core_busy(&self) -> Process {
        self.desktop.spawn(&["sh", "-c", "while :; do :; done"])
    }

    fn transcribe(&self, name: &str, environment: &[&str], clips: &[Clip], as_commands: bool) -> Result<Row> {
        let mut argv = [&["env"], environment, &["omatronctl", "transcribe", "--json"]].concat();
        argv.extend(as_commands.then_some("--command"));
        self.run(&format!("{name}{}", if as_commands { ", `--command`" } else { "" }), &argv, clips)
    }

    fn run(&self, name: &str, argv: &[&str], clips: &[Clip]) -> Result<Row> {
        let argv: Vec<&str> =
            argv.iter().copied().chain(clips.iter().map(|clip| clip.file.as_str())).collect();
        let output = self.desktop.command(&argv).stderr(std::process::Stdio::inherit()).output()?;
        let heard: Vec<Heard> =
            serde_json::Deserializer::from_slice(&output.stdout).into_iter().collect::<Result<_, _>>()?;
        ensure!(heard.len() == clips.len(), "{name} did not transcribe every clip");
        Ok(Row { name: name.into(), heard })
    }
}
