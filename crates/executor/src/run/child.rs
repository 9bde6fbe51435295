//! Runs a process within its limits of time and output.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

/// Past its limit, this much more output is dropped before the pipe is closed.
const DROPPED_BYTES: u64 = 32 << 20;
/// How long what it left running may keep the pipe open.
const LAST_WORDS: Duration = Duration::from_millis(500);

pub struct Limits {
    pub time: Duration,
    pub output: u64,
    pub stop: CancellationToken,
}

pub struct Finished {
    /// Such as "exited with status 0".
    pub ending: String,
    /// Its stdout and stderr, in the order written.
    pub output: String,
}

pub async fn run(mut command: Command, limits: &Limits) -> io::Result<Finished> {
    if limits.stop.is_cancelled() {
        return Err(io::ErrorKind::Interrupted.into());
    }
    let (reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).process_group(0);
    let mut child = command.kill_on_drop(true).spawn()?;
    drop(command);
    let reader = tokio::net::unix::pipe::Receiver::from_owned_fd(reader.into())?;

    let (mut output, mut dropped) = (Vec::new(), 0);
    let status = {
        let mut reading = std::pin::pin!(futures_util::future::maybe_done(read(
            reader,
            limits.output,
            &mut output,
            &mut dropped
        )));
        let (mut deadline, mut is_read) = (std::pin::pin!(sleep(limits.time)), false);
        let status = loop {
            tokio::select! {
                () = &mut reading, if !is_read => is_read = true,
                status = child.wait() => break Some(status?),
                () = &mut deadline => break None,
                () = limits.stop.cancelled() => break None,
            }
        };
        if let Some(group) = child.id().and_then(|id| Pid::from_raw(id as i32)) {
            kill_process_group(group, Signal::KILL)?;
            child.wait().await?;
        }
        let _ = timeout(LAST_WORDS, reading).await;
        status
    };
    let mut ending = match status.map(|status| (status.code(), status.signal())) {
        Some((Some(code), _)) => format!("exited with status {code}"),
        Some((None, signal)) => format!("was ended by signal {}", signal.unwrap_or_default()),
        None => format!("timed out and was stopped after {} s (run.timeoutMs)", limits.time.as_secs_f64()),
    };
    if dropped > 0 {
        ending += &format!("; its output is cut off at {} bytes (run.maxOutputBytes)", limits.output);
    }
    Ok(Finished { ending, output: String::from_utf8_lossy_owned(output) })
}

async fn read(mut pipe: impl AsyncRead + Unpin, limit: u64, kept: &mut Vec<u8>, dropped: &mut u64) {
    let mut buffer = vec![0; 1 << 16];
    while let Ok(count @ 1..) = pipe.read(&mut buffer).await {
        let room = count.min(limit as usize - kept.len());
        kept.extend(&buffer[..room]);
        *dropped += (count - room) as u64;
        if *dropped > DROPPED_BYTES {
            break;
        }
    }
}
