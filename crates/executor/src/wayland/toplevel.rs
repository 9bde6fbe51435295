//! Hears of a change of focus at once, and in order with the keys sent on the same connection.

use anyhow::Result;
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_protocols_wlr::foreign_toplevel::v1::client::zwlr_foreign_toplevel_handle_v1::{
    self as handle, ZwlrForeignToplevelHandleV1,
};
use wayland_protocols_wlr::foreign_toplevel::v1::client::zwlr_foreign_toplevel_manager_v1::ZwlrForeignToplevelManagerV1;

use super::{Event, Link};

pub struct FocusWatch {
    window: Option<ZwlrForeignToplevelHandleV1>,
    lost: bool,
}

fn is_active(states: &[u8]) -> bool {
    states.chunks(4).any(|state| state == (handle::State::Activated as u32).to_ne_bytes())
}

impl FocusWatch {
    pub(super) fn start(link: &mut Link) -> Result<Self> {
        link.bind::<ZwlrForeignToplevelManagerV1>(1..=1)?;
        let window = link.sync()?.into_iter().rev().find_map(|event| match event {
            Event::Toplevel(window, handle::Event::State { state }) if is_active(&state) => Some(window),
            _ => None,
        });
        Ok(Self { window, lost: false })
    }

    pub(super) fn note(&mut self, events: &[Event]) {
        self.lost |= events.iter().any(|event| match event {
            Event::Toplevel(window, event) if Some(window) == self.window.as_ref() => match event {
                handle::Event::State { state } => !is_active(state),
                event => matches!(event, handle::Event::Closed),
            },
            _ => false,
        });
    }

    pub fn kept(&self) -> bool {
        !self.lost
    }

    pub fn activate(&self, seat: &WlSeat) {
        self.window.iter().for_each(|window| window.activate(seat));
    }
}
