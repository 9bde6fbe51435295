//! Tunes the process's threads and memory for recognition.

#![expect(unsafe_code, reason = "glibc's allocator has no safe interface")]

use std::env;
use std::os::unix::process::CommandExt;
use std::process::Command;

/// How long an OpenMP thread spins before it sleeps. The default, some milliseconds, drains a battery,
/// and multiplies the time of a take whenever another program wants one of the cores.
const SPIN_COUNT: (&str, &str) = ("GOMP_SPINCOUNT", "3000");

/// Call this first in `main`. It restarts the process once, since OpenMP reads its settings before `main`.
pub fn prepare_process() {
    if env::var_os(SPIN_COUNT.0).is_none() {
        restart();
    }
    // Each take frees tens of megabytes that the next one needs. To get them from the kernel again
    // takes a sixth of its time. One arena lets `release_memory` reach all of them.
    for (option, value) in
        [(libc::M_ARENA_MAX, 1), (libc::M_MMAP_THRESHOLD, 32 << 20), (libc::M_TRIM_THRESHOLD, 256 << 20)]
    {
        // SAFETY: no other thread exists yet, and any value is allowed.
        unsafe { libc::mallopt(option, value) };
    }
}

/// Gives freed memory back to the kernel.
pub fn release_memory() {
    // SAFETY: it takes the allocator's lock, and touches only free memory.
    unsafe { libc::malloc_trim(0) };
}

/// Releases memory when dropped, so as a struct's last field it releases that of the others.
pub struct ReleaseOnDrop;

impl Drop for ReleaseOnDrop {
    fn drop(&mut self) {
        release_memory();
    }
}

fn restart() {
    let error = match env::current_exe() {
        Ok(program) => Command::new(program).args(env::args_os().skip(1)).envs([SPIN_COUNT]).exec(),
        Err(error) => error,
    };
    eprintln!("recognition will be slow on a busy machine, as {} cannot be set: {error}", SPIN_COUNT.0);
}
