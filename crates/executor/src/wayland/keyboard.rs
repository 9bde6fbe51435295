//! A virtual keyboard.

use std::io::Write;
use std::os::fd::AsFd;
use std::time::Duration;

use anyhow::Result;
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1;

use super::keymap::{Keymap, Stroke};
use super::toplevel::FocusWatch;
use super::{Link, event_time};
use crate::session::memory_file;

pub struct Keyboard {
    link: Link,
    seat: WlSeat,
    device: ZwpVirtualKeyboardV1,
    keymap: Option<Keymap>,
    focus: Option<FocusWatch>,
}

impl Keyboard {
    pub fn plug_in() -> Result<Self> {
        let link = Link::open()?;
        let (seat, manager) = (link.seat()?, link.bind::<ZwpVirtualKeyboardManagerV1>(1..=1)?);
        let device = manager.create_virtual_keyboard(&seat, &link.handle, ());
        Ok(Self { link, seat, device, keymap: None, focus: None })
    }

    pub fn load(&mut self, keymap: Keymap) -> Result<()> {
        if self.keymap.as_ref() != Some(&keymap) {
            let (mut file, source) = (memory_file()?, keymap.source());
            file.write_all(source.as_bytes())?;
            self.device.keymap(1, file.as_fd(), source.len() as u32);
            self.keymap = Some(keymap);
            self.sync()?;
        }
        Ok(())
    }

    /// From now on, [`Self::kept_focus`] speaks of the window that has the focus at this moment.
    pub fn watch_focus(&mut self) -> Result<()> {
        self.focus = Some(FocusWatch::start(&mut self.link)?);
        Ok(())
    }

    pub fn kept_focus(&mut self) -> Result<bool> {
        self.sync()?;
        Ok(self.focus.as_ref().is_none_or(FocusWatch::kept))
    }

    /// Asks for the watched window's focus in the same write as the next strokes, so nothing comes between.
    pub fn pin_focus(&self) {
        self.focus.iter().for_each(|focus| focus.activate(&self.seat));
    }

    /// Presses and releases each key, and leaves none held.
    pub fn press(&mut self, strokes: impl IntoIterator<Item = Stroke>) -> Result<()> {
        let mut held = None;
        for Stroke { code, modifiers } in strokes {
            if held.replace(modifiers) != Some(modifiers) {
                self.device.modifiers(modifiers, 0, 0, 0);
            }
            self.device.key(event_time(), code, 1);
            self.device.key(event_time(), code, 0);
        }
        self.device.modifiers(0, 0, 0, 0);
        self.sync()
    }

    fn sync(&mut self) -> Result<()> {
        let events = self.link.sync()?;
        self.focus.iter_mut().for_each(|focus| focus.note(&events));
        Ok(())
    }

    /// X11 apps look a key up only when they come to it, so the keymap stays a little longer.
    pub fn unplug_soon(self) {
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(150));
            drop(self);
        });
    }
}
