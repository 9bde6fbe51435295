//! A virtual pointer.

use anyhow::Result;
use omatron_protocol::desktop::Rect;
use wayland_client::protocol::wl_pointer::{Axis, AxisSource, ButtonState};
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1;
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1;

use super::{Link, event_time};

#[derive(Clone, Copy)]
pub enum Button {
    Left = 0x110,
    Right,
    Middle,
}

pub struct Pointer {
    link: Link,
    device: ZwlrVirtualPointerV1,
}

impl Pointer {
    pub fn plug_in() -> Result<Self> {
        let mut link = Link::open()?;
        let manager: ZwlrVirtualPointerManagerV1 = link.bind(1..=2)?;
        let device = manager.create_virtual_pointer(Some(&link.seat()?), &link.handle, ());
        link.sync()?;
        Ok(Self { link, device })
    }

    /// `layout` is the box around all monitors, across which the compositor spreads absolute positions.
    pub fn move_to(&mut self, (x, y): (f64, f64), layout: Rect) -> Result<()> {
        let fine = |length: f64| (length * 16.0).round() as u32;
        let (x, y) = (fine(x - f64::from(layout.x)), fine(y - f64::from(layout.y)));
        self.device.motion_absolute(
            event_time(),
            x,
            y,
            fine(layout.width.into()),
            fine(layout.height.into()),
        );
        self.send()
    }

    pub fn hold(&mut self, button: Button, down: bool) -> Result<()> {
        let state = if down { ButtonState::Pressed } else { ButtonState::Released };
        self.device.button(event_time(), button as u32, state);
        self.send()
    }

    pub fn click(&mut self, button: Button) -> Result<()> {
        self.hold(button, true)?;
        self.hold(button, false)
    }

    /// Turns the wheel by one notch: 1 is down and -1 is up.
    pub fn scroll(&mut self, notch: i32) -> Result<()> {
        self.device.axis_discrete(event_time(), Axis::VerticalScroll, f64::from(notch) * 15.0, notch);
        self.device.axis_source(AxisSource::Wheel);
        self.send()
    }

    fn send(&mut self) -> Result<()> {
        self.device.frame();
        self.link.sync().map(drop)
    }
}
