//! Apps listen for keys and clicks only while the seat has such a device, and miss what a new one sends at once.

use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use wayland_client::WEnum;
use wayland_client::protocol::wl_seat::{self, Capability};

use super::keyboard::Keyboard;
use super::keymap::Keymap;
use super::pointer::Pointer;
use super::{Event, Link};
use crate::compositor::settle;

/// Idle devices that stay plugged in where there is no real one.
static PLACEHOLDERS: Mutex<(Option<Keyboard>, Option<Pointer>)> = Mutex::new((None, None));

/// Sees that the seat has a keyboard and a pointer, and that the process `pid` has had time to notice.
pub fn prepare(pid: u32) -> Result<()> {
    let mut placeholders = PLACEHOLDERS.lock().unwrap();
    let mut link = Link::open()?;
    link.seat()?;
    let present = link.sync()?.into_iter().find_map(|event| match event {
        Event::Seat(_, wl_seat::Event::Capabilities { capabilities: WEnum::Value(present) }) => Some(present),
        _ => None,
    });
    let lacks = |device| !present.is_some_and(|present| present.contains(device));
    if lacks(Capability::Keyboard) || lacks(Capability::Pointer) {
        let mut keyboard = Keyboard::plug_in()?;
        keyboard.load(Keymap::default())?;
        *placeholders = (Some(keyboard), Some(Pointer::plug_in()?));
        // One turn to hear of the devices and ask for them, and one to be given the focus.
        for _ in 0..2 {
            link.sync()?;
            wait_until_asleep(pid)?;
        }
    }
    Ok(())
}

fn wait_until_asleep(pid: u32) -> Result<()> {
    let mut naps = 0;
    settle(Duration::from_secs(2), || {
        naps = if crate::processes::is_busy(pid) { 0 } else { naps + 1 };
        Ok((naps > 4).then_some(()))
    })
    .map(drop)
}
