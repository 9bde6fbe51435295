//! The thread that holds the local models and the grammar.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result};
use omatron_grammar::{Grammar, Source};
use omatron_whisper::{Commands, Recogniser};
use tokio::sync::oneshot;

/// One for commands and one for dictation.
const MOST_MODELS: usize = 2;
/// Each takes a few milliseconds to check against the sound, and later ones hardly ever win.
const MOST_REPAIRS: usize = 4;
/// The beginnings of the ids of built-ins that one more command takes back.
const HARMLESS: [&str; 9] = [
    "app.open",
    "audio.",
    "brightness.",
    "capture.screenshot",
    "media.",
    "status.",
    "window.fullscreen",
    "window.move",
    "workspace.",
];

type Job = Box<dyn FnOnce(&mut Workbench) + Send>;

#[derive(Clone)]
pub struct Engine(mpsc::Sender<Job>);

impl Engine {
    pub fn start() -> Self {
        let (jobs, queue) = mpsc::channel::<Job>();
        std::thread::spawn(move || {
            let mut bench = Workbench::default();
            loop {
                match queue.recv_timeout(bench.unload_after.take().unwrap_or(Duration::MAX)) {
                    Ok(job) => job(&mut bench),
                    Err(RecvTimeoutError::Timeout) => bench.models.0.clear(),
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        });
        Self(jobs)
    }

    /// Jobs run one at a time, in order.
    pub fn queue(&self, job: impl FnOnce(&mut Workbench) + Send + 'static) {
        let _ = self.0.send(Box::new(job));
    }

    /// A job that nobody waits for any more is skipped.
    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Workbench) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, result) = oneshot::channel();
        self.queue(move |bench| {
            if !reply.is_closed() {
                let _ = reply.send(job(bench));
            }
        });
        result.await.context("the recogniser stopped")?
    }
}

#[derive(Default)]
pub struct Workbench {
    pub models: Models,
    pub phrases: Phrases,
    /// The models are unloaded if no other job comes within this time.
    pub unload_after: Option<Duration>,
}

/// The most recently used last.
#[derive(Default)]
pub struct Models(Vec<((PathBuf, usize), Recogniser)>);

impl Models {
    pub fn get(&mut self, folder: &Path, threads: usize) -> Result<&mut Recogniser> {
        let key = (folder.to_owned(), threads);
        let model = match self.0.iter().position(|(loaded, _)| *loaded == key) {
            Some(at) => self.0.remove(at),
            None => {
                self.0.drain(..self.0.len().saturating_sub(MOST_MODELS - 1));
                (key, Recogniser::load(folder, threads)?)
            }
        };
        Ok(&mut self.0.push_mut(model).1)
    }
}

/// The grammar, loaded at its first use.
#[derive(Default)]
pub struct Phrases(OnceCell<RefCell<Grammar>>);

impl Phrases {
    pub fn with<T>(&self, read: impl FnOnce(&mut Grammar) -> T) -> T {
        read(&mut self.0.get_or_init(|| Grammar::load().into()).borrow_mut())
    }
}

impl Commands for Phrases {
    fn is_command(&self, text: &str) -> bool {
        self.with(|grammar| grammar.parse(text).is_command())
    }

    fn mean_the_same(&self, command: &str, other: &str) -> bool {
        self.with(|grammar| grammar.parse(command) == grammar.parse(other))
    }

    fn nearest(&self, text: &str) -> Vec<String> {
        self.with(|grammar| grammar.repairs(text, MOST_REPAIRS))
    }

    fn is_harmless(&self, command: &str) -> bool {
        self.with(|grammar| {
            grammar.parse(command).steps().iter().all(|step| {
                HARMLESS.iter().any(|id| step.intent.starts_with(id))
                    && grammar
                        .intents()
                        .iter()
                        .any(|one| one.id == step.intent && one.source == Source::Builtin)
            })
        })
    }
}
