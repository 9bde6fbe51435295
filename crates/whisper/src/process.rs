//! Settings that the native libraries read before `main` begins.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::Command;

/// How long an OpenMP thread spins before it sleeps. The default, some milliseconds, drains a battery,
/// and multiplies the time of a take whenever another program wants one of the cores.
const SPIN_COUNT: (&str, &str) = ("GOMP_SPINCOUNT", "3000");

/// Restarts the process, once, with the environment that recognition wants. Call it first in `main`.
pub fn prepare_process() {
    if env::var_os(SPIN_COUNT.0).is_some() {
        return;
    }
    let error = match env::current_exe() {
        Ok(program) => Command::new(program).args(env::args_os().skip(1)).envs([SPIN_COUNT]).exec(),
        Err(error) => error,
    };
    eprintln!("recognition will be slow on a busy machine, as {} cannot be set: {error}", SPIN_COUNT.0);
}
