//! Mixed requests while services, PipeWire and the compositor restart at random.
//!
//! A restart would hide a leak, so the last third runs undisturbed, and memory and descriptors are compared there.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use fastrand::Rng;
use serde_json::json;

use super::Bench;
use super::agent::{ROUTED, approver, switch_workspace};
use crate::desktop::{Desktop, Options, SPEECH, wait_until};
use crate::host::Profile;
use crate::scripted::{Reply, ScriptedModel};

const RESTARTED: [&str; 10] = [
    "speech",
    "intent",
    "policy",
    "executor",
    "scheduler",
    "mcp-bridge",
    "agent",
    "conversation",
    "pipewire",
    "sway",
];
const KEPT_REMINDERS: usize = 10;
/// The allocator may keep this much more without any leak.
const SLACK_KB: u64 = 2048;

pub fn run(bench: &Bench) -> Result<()> {
    soak(&bench.desktop(Options::voice(Profile::Release))?, bench.limit.unwrap_or(10_000))
}

fn soak(desktop: &Desktop, requests: usize) -> Result<()> {
    let start = Instant::now();
    attach_model(desktop)?;
    let _approver = approver(desktop);
    desktop.set("idleSeconds", "3600");
    let mut load =
        Load { desktop, random: Rng::with_seed(1), sent: 0, switched: 0, reminders: BTreeSet::new() };
    let is_calm = AtomicBool::new(false);
    let (disturbed, restarts) = thread::scope(|scope| {
        let restarts = scope.spawn(|| restart_at_random(desktop, &is_calm));
        let failures = load.send(requests * 2 / 3).len();
        is_calm.store(true, Ordering::Relaxed);
        (failures, restarts.join().expect("restarting does not panic"))
    });
    desktop.start_sway()?;
    desktop.wait_for_microphone();

    let mut failures = load.send(requests / 12);
    let before = footprints(desktop);
    failures.extend(load.send(requests - load.sent));
    let after = footprints(desktop);
    println!(
        "{requests} requests in {:.0} s; {disturbed} failed during {restarts} restarts\n",
        start.elapsed().as_secs_f64()
    );
    println!("| service | kB before | kB after | descriptors before | after |\n|---|--:|--:|--:|--:|");
    let mut leaking = Vec::new();
    for (name, old, new) in after.iter().filter_map(|(name, new)| Some((name, before.get(name)?, new))) {
        println!("| {name} | {} | {} | {} | {} |", old.0, new.0, old.1, new.1);
        leaking.extend((new.0 > old.0 + old.0 / 10 + SLACK_KB || new.1 > old.1 + 2).then_some(name));
    }
    ensure!(
        failures.is_empty(),
        "{} requests failed with nothing restarting: {}",
        failures.len(),
        failures[0]
    );
    ensure!(leaking.is_empty(), "these grew: {leaking:?}");
    load.check_records()?;

    desktop
        .sh("omatronctl config set idleSeconds 1; systemctl --user try-restart 'omatron-*.service' || true");
    wait_until("every service to leave", || desktop.run(&["pgrep", "^omatron"]).code == 1)
}

/// A scripted model routes over HTTP, and is the agent's through the real Claude Code.
fn attach_model(desktop: &Desktop) -> Result<()> {
    let model =
        ScriptedModel::start(desktop, |request| match (request.holds("Intents:"), request.holds(ROUTED)) {
            (true, true) => Reply::text(switch_workspace()),
            (true, false) => Reply::text(json!({"kind": "none"})),
            (false, _) if request.results().is_empty() => Reply::Call("desktop_windows", json!({})),
            (false, _) => Reply::text("Done."),
        })?;
    model.serve_as(desktop, "claude", json!({}))?;
    model.serve_as(desktop, "openai-compatible", json!({"runner": "claude", "endpoint": model.url}))
}

/// A whole MCP session with one call.
fn list_windows_over_mcp() -> String {
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "soak", "version": "1"}});
    let [hello, call] = [("initialize", hello), ("tools/call", json!({"name": "desktop_windows"}))]
        .map(|(method, params)| json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params}));
    format!("printf '%s\\n' '{hello}' '{call}' | omatronctl mcp | grep -q monitors")
}

struct Load<'a> {
    desktop: &'a Desktop,
    random: Rng,
    sent: usize,
    /// How many workspace switches were reported as done.
    switched: usize,
    /// The texts of those that were reported as made, and never asked to be cancelled.
    reminders: BTreeSet<String>,
}

impl Load<'_> {
    /// Returns the message of each request that failed.
    fn send(&mut self, count: usize) -> Vec<String> {
        (0..count).filter_map(|_| self.send_one().err()).collect()
    }

    fn send_one(&mut self) -> Result<(), String> {
        self.sent += 1;
        let (desktop, number) = (self.desktop, self.random.u8(1..10));
        let expect = |code: i32, script: &str| match desktop.run(&["sh", "-ec", script]) {
            output if output.code == code => Ok(()),
            output => Err(format!("{script}: {}", output.stderr)),
        };
        match self.random.u16(..1000) {
            0..450 => expect(0, &format!("omatronctl say workspace {number}")).map(|()| self.switched += 1),
            450..500 => expect(0, &format!("omatronctl say {ROUTED}")).map(|()| self.switched += 1),
            500..620 => expect(0, "omatronctl say what time is it"),
            620..670 => expect(0, &format!("omatronctl say set the volume to {number}0")),
            670..750 => expect(4, "omatronctl say do not lock the screen"),
            750..800 => expect(0, r#"omatronctl do --model '{"do": "windows"}'"#),
            800..890 => expect(0, &list_windows_over_mcp()),
            890..935 => expect(3, r#"omatronctl do --model '{"do": "workspace", "workspace": "special:x"}'"#),
            935..955 => expect(0, &format!("{SPEECH} Start s command; {SPEECH} Cancel")),
            955..965 => {
                expect(0, "omatronctl talk start; omatronctl talk say what time is it; omatronctl talk stop")
            }
            965..970 => {
                expect(0, r#"omatronctl do '{"do": "agent", "prompt": "look"}'; omatronctl agent watch"#)
            }
            _ if self.reminders.len() < KEPT_REMINDERS => {
                let text = format!("reminder{}x", self.sent);
                expect(0, &format!("omatronctl remind 'in 5 hours' {text}"))
                    .map(|()| self.reminders.extend([text]))
            }
            _ => expect(
                0,
                &format!("omatronctl job-cancel {}", self.reminders.pop_first().unwrap_or_default()),
            ),
        }
    }

    fn check_records(&self) -> Result<()> {
        let audit = self.desktop.sh("cat .local/state/omatron/audit*.jsonl");
        let lines = audit.lines().map(str::parse).collect::<Result<Vec<serde_json::Value>, _>>()?;
        let is_switch =
            |line: &&serde_json::Value| line["event"] == "done" && line["capability"] == "workspace";
        let recorded = lines.iter().filter(is_switch).count();
        ensure!(recorded >= self.switched, "{} switches were done, and {recorded} audited", self.switched);
        let jobs = self.desktop.ok(&["omatronctl", "jobs", "--json"]);
        let lost: Vec<_> = self.reminders.iter().filter(|text| !jobs.contains(*text)).collect();
        ensure!(lost.is_empty(), "these jobs were lost: {lost:?}");
        println!(
            "\nAll {} switches are in the audit log, and all {} jobs are there.",
            self.switched,
            self.reminders.len()
        );
        Ok(())
    }
}

fn restart_at_random(desktop: &Desktop, is_calm: &AtomicBool) -> usize {
    let (mut random, mut restarts) = (Rng::with_seed(2), 0);
    while !is_calm.load(Ordering::Relaxed) {
        let script = match RESTARTED[random.usize(..RESTARTED.len())] {
            "sway" => "systemctl --user stop sway; rm -f $SWAYSOCK; systemctl --user start sway".into(),
            "pipewire" => "systemctl --user restart pipewire wireplumber".into(),
            service if random.bool() => format!("systemctl --user kill --signal=KILL omatron-{service}"),
            service => format!("systemctl --user stop omatron-{service}"),
        };
        desktop.run(&["sh", "-c", &format!("systemctl --user reset-failed; {script}")]);
        restarts += 1;
        thread::sleep(Duration::from_millis(random.u64(200..1200)));
    }
    restarts
}

/// Each running service's private memory in kB, and its open descriptors.
fn footprints(desktop: &Desktop) -> BTreeMap<String, (u64, usize)> {
    let script = "for id in $(pgrep '^omatron-'); do
        echo $(basename $(readlink /proc/$id/exe)) $(grep RssAnon /proc/$id/status | tr -dc 0-9) $(ls /proc/$id/fd | wc -l)
    done";
    let parse = |line: &str| {
        let mut words = line.split(' ');
        Some((words.next()?.to_owned(), (words.next()?.parse().ok()?, words.next()?.parse().ok()?)))
    };
    desktop.sh(script).lines().filter_map(parse).collect()
}
