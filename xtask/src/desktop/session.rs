//! The test user's session, on either desktop. Like assertions, its helpers panic when a step fails.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::tools;

/// How long anything may take before it counts as hung. Generous, for loaded machines.
const PATIENCE: Duration = Duration::from_secs(45);

type Launcher = dyn Fn(&[&str]) -> Command + Send + Sync;

/// Runs programs as the test user, in their home. Prints the journal if dropped by a panic.
pub struct Session(Box<Launcher>);

/// What a finished program left.
#[derive(Debug)]
pub struct Output {
    /// The exit status, or -1 after a signal.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Session {
    pub(super) fn new(launcher: impl Fn(&[&str]) -> Command + Send + Sync + 'static) -> Self {
        Self(Box::new(launcher))
    }

    pub fn command(&self, argv: &[&str]) -> Command {
        self.0(argv)
    }

    /// Runs a program, whatever its exit status.
    pub fn run(&self, argv: &[&str]) -> Output {
        self.run_with_stdin(argv, "")
    }

    /// Runs `omatronctl`, whatever its exit status.
    pub fn ctl(&self, arguments: &[&str]) -> Output {
        self.run(&[&["omatronctl"], arguments].concat())
    }

    /// Changes one of Omatron's settings.
    #[track_caller]
    pub fn set(&self, key: &str, value: &str) {
        self.ok(&["omatronctl", "config", "set", key, value]);
    }

    /// Lets models use these capabilities without asking.
    #[track_caller]
    pub fn allow(&self, capabilities: &[&str]) {
        for capability in capabilities {
            self.ok(&["omatronctl", "policy", "set", &format!("capabilities.{capability}"), "allow"]);
        }
    }

    /// A memory figure, such as `VmRSS`, of the newest process whose command line ends in `program`.
    pub fn megabytes(&self, program: &str, field: &str) -> Result<f64> {
        let process = self.ok(&["pgrep", "--newest", "--full", &format!("{program}$")]);
        let kibibytes =
            self.ok(&["awk", &format!("/^{field}:/ {{print $2}}"), &format!("/proc/{process}/status")]);
        Ok(kibibytes.parse::<f64>()? * 1024.0 / 1e6)
    }

    pub fn run_with_stdin(&self, argv: &[&str], input: impl AsRef<[u8]>) -> Output {
        let mut command = self.command(argv);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().expect("cannot enter the desktop");
        let (mut stdin, input) = (child.stdin.take().expect("piped"), input.as_ref());
        let output = thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().expect("cannot read a program's output")
        });
        let [stdout, stderr] = [output.stdout, output.stderr].map(String::from_utf8_lossy_owned);
        Output { code: output.status.code().unwrap_or(-1), stdout, stderr }
    }

    /// Runs a program that must succeed, and returns its output without the final line break.
    #[track_caller]
    pub fn ok(&self, argv: &[&str]) -> String {
        let output = self.run(argv);
        assert!(output.code == 0, "{argv:?} ended with {}:\n{}{}", output.code, output.stdout, output.stderr);
        output.stdout.trim_end_matches('\n').to_owned()
    }

    /// [`Self::ok`] for a Bash script.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        self.ok(&["bash", "-ec", script])
    }

    /// [`Self::ok`] for a program that prints JSON.
    #[track_caller]
    pub fn json(&self, argv: &[&str]) -> Value {
        parse(&self.ok(argv))
    }

    /// [`Self::ok`] for a program that prints one JSON value a line.
    #[track_caller]
    pub fn json_lines(&self, argv: &[&str]) -> Vec<Value> {
        self.ok(argv).lines().map(parse).collect()
    }

    /// Starts a program to talk to line by line. It is killed when dropped.
    pub fn spawn(&self, argv: &[&str]) -> Process {
        let mut command = self.command(argv);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("cannot enter the desktop");
        let stdout = BufReader::new(child.stdout.take().expect("piped"));
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || stdout.lines().map_while(Result::ok).for_each(|line| drop(sender.send(line))));
        Process { stdin: child.stdin.take(), child, lines }
    }

    /// Starts a program in a unit of its own, as a launcher would. Its output goes to the journal.
    #[track_caller]
    pub fn launch(&self, argv: &[&str]) {
        self.ok(&[&["systemd-run", "--user", "--quiet", "--collect", "--expand-environment=no", "--"], argv]
            .concat());
    }

    /// Writes a file and the folders above it. A relative path starts at the home folder.
    #[track_caller]
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let script = r#"mkdir -p "$(dirname "$0")" && cat >"$0.new" && mv "$0.new" "$0""#;
        let output = self.run_with_stdin(&["sh", "-c", script, path], content);
        assert!(output.code == 0, "cannot write {path}: {}", output.stderr);
    }

    /// A text file's content, or nothing if there is no such file.
    pub fn read(&self, path: &str) -> Option<String> {
        self.read_bytes(path).map(String::from_utf8_lossy_owned)
    }

    pub fn read_bytes(&self, path: &str) -> Option<Vec<u8>> {
        let output = self.command(&["cat", path]).output().expect("cannot enter the desktop");
        output.status.success().then_some(output.stdout)
    }

    /// Runs a Bash script until it succeeds, and returns its output.
    #[track_caller]
    pub fn wait_sh(&self, script: &str) -> String {
        let succeeded = || Some(self.run(&["bash", "-ec", script])).filter(|output| output.code == 0);
        wait_for(script, succeeded).unwrap().stdout.trim_end_matches('\n').to_owned()
    }

    pub fn journal(&self) -> String {
        self.run(&["journalctl", "--quiet", "--no-hostname", "--output=short-precise"]).stdout
    }

    #[track_caller]
    pub fn wait_for_microphone(&self) {
        self.wait_sh("wpctl inspect @DEFAULT_AUDIO_SOURCE@ | grep -q 'node.name = \"rig-mic\"'");
        // The speaker ignores a change of volume until it has played something.
        self.sh("head -c 400 /dev/zero | timeout 60 pw-play --raw -");
    }

    /// Whether any program records from the microphone.
    pub fn is_recording(&self) -> bool {
        self.run(&["pw-link", "--links"]).stdout.lines().any(|line| line.starts_with("rig-mic:"))
    }

    /// Waits until a program records, then plays the desktop's sound `file` into the microphone.
    #[track_caller]
    pub fn play(&self, file: &str) {
        wait_until("a program to record", || self.is_recording()).unwrap();
        self.ok(&["pw-play", "--target", "rig-mic-in", file]);
    }

    /// [`Self::play`] for synthesised speech.
    #[track_caller]
    pub fn speak(&self, text: &str) {
        self.play(&tools::recording(text).unwrap());
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if thread::panicking() {
            let journal = self.journal();
            let lines: Vec<_> = journal.lines().collect();
            eprintln!(
                "The end of the desktop's journal:\n{}",
                lines[lines.len().saturating_sub(60)..].join("\n")
            );
        }
    }
}

#[track_caller]
fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|error| panic!("{error} in {text:?}"))
}

/// A running program of the desktop.
pub struct Process {
    child: Child,
    stdin: Option<ChildStdin>,
    lines: Receiver<String>,
}

impl Process {
    /// Writes one line to its stdin.
    #[track_caller]
    pub fn send(&mut self, line: impl std::fmt::Display) {
        self.stdin
            .as_mut()
            .expect("stdin is open")
            .write_all(format!("{line}\n").as_bytes())
            .expect("it has ended");
    }

    /// The next line of its stdout.
    #[track_caller]
    pub fn line(&mut self) -> String {
        self.lines.recv_timeout(PATIENCE).expect("the program printed no further line")
    }

    /// Skips to the next line that contains `text`.
    #[track_caller]
    pub fn line_with(&mut self, text: &str) -> String {
        loop {
            let line = self.line();
            if line.contains(text) {
                return line;
            }
        }
    }

    /// Closes its stdin and returns its exit status.
    #[track_caller]
    pub fn finish(&mut self) -> i32 {
        self.stdin = None;
        wait_for("a program to end", || self.child.try_wait().ok()?).unwrap().code().unwrap_or(-1)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Polls `probe` until it gives a value.
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> Result<T> {
    let start = Instant::now();
    loop {
        if let Some(value) = probe() {
            return Ok(value);
        }
        ensure!(start.elapsed() < PATIENCE, "gave up waiting for: {what}");
        // A long wait polls rarely, which leaves the processor to what is awaited.
        thread::sleep((start.elapsed() / 5).clamp(Duration::from_millis(10), Duration::from_secs(1)));
    }
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) -> Result<()> {
    wait_for(what, || holds().then_some(()))
}
