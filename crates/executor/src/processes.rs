//! What /proc tells of a window's processes.

use std::fs;

/// Its children, their children, and so on.
pub fn descendants(pid: u32) -> Vec<u32> {
    let (mut found, mut next) = (children(pid), 0);
    while let Some(&parent) = found.get(next) {
        found.extend(children(parent));
        next += 1;
    }
    found
}

fn children(pid: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: String =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    lists.split_whitespace().filter_map(|child| child.parse().ok()).collect()
}

/// The start of `/proc/PID/stat`.
pub struct Stat {
    pub name: String,
    pub state: char,
    pub parent: u32,
    /// Its controlling terminal.
    pub device: u64,
    /// It is what that terminal's keys go to.
    pub in_foreground: bool,
}

impl Stat {
    pub fn of(pid: u32) -> Option<Self> {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
        let [state, parent, group, _session, device, foreground, ..] =
            rest.split(' ').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let (state, parent, device) = (state.parse().ok()?, parent.parse().ok()?, device.parse().ok()?);
        Some(Self { name: name.into(), state, parent, device, in_foreground: group == foreground })
    }
}

/// Whether its main thread has work to do. One that sleeps has read its events.
pub fn is_busy(pid: u32) -> bool {
    Stat::of(pid).is_some_and(|stat| matches!(stat.state, 'R' | 'D'))
}
