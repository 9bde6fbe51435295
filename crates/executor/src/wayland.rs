//! Wayland protocols, spoken directly. Everything here blocks, and runs on a thread.

pub mod capture;
pub mod clipboard;
pub mod idle;
pub mod keyboard;
pub mod keymap;
pub mod pointer;
pub mod seat;
pub mod toplevel;

use std::ops::RangeInclusive;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use anyhow::{Context, Result};
use omatron_service::paths;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use wayland_client::globals::{GlobalList, GlobalListContents, registry_queue_init};
use wayland_client::protocol::{wl_buffer, wl_output, wl_registry, wl_seat, wl_shm, wl_shm_pool};
use wayland_client::{
    Connection, Dispatch, EventQueue, Proxy, QueueHandle, delegate_noop, event_created_child,
};
use wayland_protocols::ext::idle_notify::v1::client::{ext_idle_notification_v1, ext_idle_notifier_v1};
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::{
    zwp_virtual_keyboard_manager_v1, zwp_virtual_keyboard_v1,
};
use wayland_protocols_wlr::data_control::v1::client::{
    zwlr_data_control_device_v1 as device, zwlr_data_control_manager_v1, zwlr_data_control_offer_v1 as offer,
    zwlr_data_control_source_v1 as source,
};
use wayland_protocols_wlr::foreign_toplevel::v1::client::{
    zwlr_foreign_toplevel_handle_v1 as handle, zwlr_foreign_toplevel_manager_v1 as toplevels,
};
use wayland_protocols_wlr::screencopy::v1::client::{
    zwlr_screencopy_frame_v1 as frame, zwlr_screencopy_manager_v1,
};
use wayland_protocols_wlr::virtual_pointer::v1::client::{
    zwlr_virtual_pointer_manager_v1, zwlr_virtual_pointer_v1,
};

use crate::compositor::Instance;

const LOST: &str = "the compositor closed its Wayland connection";

/// One connection. Its events are collected, and whoever uses it reads them in order.
struct Link {
    queue: EventQueue<Inbox>,
    handle: QueueHandle<Inbox>,
    globals: GlobalList,
    inbox: Inbox,
}

#[derive(Default)]
struct Inbox(Vec<Event>);

impl Link {
    fn open() -> Result<Self> {
        let socket = UnixStream::connect(paths::runtime_home().join(&Instance::find()?.display));
        let connection =
            Connection::from_socket(socket.context("cannot reach the compositor's Wayland socket")?)?;
        let (globals, queue) = registry_queue_init(&connection).context(LOST)?;
        Ok(Self { handle: queue.handle(), queue, globals, inbox: Inbox::default() })
    }

    fn bind<I: Proxy + 'static>(&self, versions: RangeInclusive<u32>) -> Result<I>
    where
        Inbox: Dispatch<I, ()>,
    {
        let bound = self.globals.bind(&self.handle, versions, ());
        bound.with_context(|| format!("the compositor does not offer {}", I::interface().name))
    }

    fn seat(&self) -> Result<wl_seat::WlSeat> {
        self.bind(1..=5)
    }

    /// Waits until the compositor has handled everything sent so far.
    fn sync(&mut self) -> Result<Vec<Event>> {
        self.queue.roundtrip(&mut self.inbox).context(LOST)?;
        Ok(std::mem::take(&mut self.inbox.0))
    }

    /// The next events, or none after `limit`.
    fn wait(&mut self, limit: Duration) -> Result<Vec<Event>> {
        self.queue.flush().context(LOST)?;
        if let Some(reading) = self.queue.prepare_read()
            && readable(reading.connection_fd(), limit)?
        {
            match reading.read() {
                Err(wayland_client::backend::WaylandError::Io(error))
                    if error.kind() == std::io::ErrorKind::WouldBlock => {}
                read => drop(read.context(LOST)?),
            }
        }
        self.queue.dispatch_pending(&mut self.inbox).context(LOST)?;
        Ok(std::mem::take(&mut self.inbox.0))
    }
}

fn readable(file: impl std::os::fd::AsFd, limit: Duration) -> Result<bool> {
    let limit = Timespec::try_from(limit)?;
    Ok(rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&file, PollFlags::IN)], Some(&limit)))? > 0)
}

/// The time that input events carry: milliseconds on the compositor's own clock.
fn event_time() -> u32 {
    let now = rustix::time::clock_gettime(rustix::time::ClockId::Monotonic);
    (now.tv_sec * 1000 + now.tv_nsec / 1_000_000) as u32
}

macro_rules! events {
    ($($variant:ident($object:ty) $(creates $opcode:path => $child:ty)?;)*) => {
        #[expect(dead_code, reason = "the objects that exist only once need not be told apart")]
        enum Event {
            $($variant($object, <$object as Proxy>::Event),)*
        }

        $(impl Dispatch<$object, ()> for Inbox {
            fn event(
                inbox: &mut Self,
                object: &$object,
                event: <$object as Proxy>::Event,
                _: &(),
                _: &Connection,
                _: &QueueHandle<Self>,
            ) {
                inbox.0.push(Event::$variant(object.clone(), event));
            }

            $(event_created_child!(Inbox, $object, [$opcode => ($child, ())]);)?
        })*
    };
}

events! {
    Seat(wl_seat::WlSeat);
    Output(wl_output::WlOutput);
    Frame(frame::ZwlrScreencopyFrameV1);
    Idle(ext_idle_notification_v1::ExtIdleNotificationV1);
    Device(device::ZwlrDataControlDeviceV1) creates device::EVT_DATA_OFFER_OPCODE => offer::ZwlrDataControlOfferV1;
    Offer(offer::ZwlrDataControlOfferV1);
    Source(source::ZwlrDataControlSourceV1);
    Toplevels(toplevels::ZwlrForeignToplevelManagerV1)
        creates toplevels::EVT_TOPLEVEL_OPCODE => handle::ZwlrForeignToplevelHandleV1;
    Toplevel(handle::ZwlrForeignToplevelHandleV1);
}

impl Dispatch<wl_registry::WlRegistry, GlobalListContents> for Inbox {
    fn event(
        _: &mut Self,
        _: &wl_registry::WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

delegate_noop!(Inbox: ignore wl_shm::WlShm);
delegate_noop!(Inbox: ignore wl_buffer::WlBuffer);
delegate_noop!(Inbox: wl_shm_pool::WlShmPool);
delegate_noop!(Inbox: ext_idle_notifier_v1::ExtIdleNotifierV1);
delegate_noop!(Inbox: zwlr_data_control_manager_v1::ZwlrDataControlManagerV1);
delegate_noop!(Inbox: zwlr_screencopy_manager_v1::ZwlrScreencopyManagerV1);
delegate_noop!(Inbox: zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1);
delegate_noop!(Inbox: zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1);
delegate_noop!(Inbox: zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1);
delegate_noop!(Inbox: zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1);
