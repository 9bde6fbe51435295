//! Notices the person's first key or movement from some moment on. It learns the time and nothing else.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use wayland_client::Proxy;
use wayland_protocols::ext::idle_notify::v1::client::ext_idle_notification_v1 as notification;
use wayland_protocols::ext::idle_notify::v1::client::ext_idle_notifier_v1::ExtIdleNotifierV1;

use super::{Event, Link};

/// Input this early is the dictation key coming up.
const SETTLING: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// The compositor has not reported, as while an app inhibits idleness under the first protocol version.
    Unknown,
    None,
    Since(Timestamp),
}

pub struct InputWatch(Arc<Mutex<Activity>>);

impl InputWatch {
    pub fn start() -> Self {
        let activity = Arc::new(Mutex::new(Activity::Unknown));
        let shared = activity.clone();
        std::thread::spawn(move || {
            if watch(&shared).is_err() {
                *shared.lock().unwrap() = Activity::Unknown;
            }
        });
        Self(activity)
    }

    pub fn activity(&self) -> Activity {
        *self.0.lock().unwrap()
    }
}

fn watch(activity: &Arc<Mutex<Activity>>) -> Result<()> {
    let (start, mut link) = (Instant::now(), Link::open()?);
    let (seat, notifier) = (link.seat()?, link.bind::<ExtIdleNotifierV1>(1..=2)?);
    match notifier.version() {
        1 => notifier.get_idle_notification(1, &seat, &link.handle, ()),
        _ => notifier.get_input_idle_notification(1, &seat, &link.handle, ()),
    };
    while Arc::strong_count(activity) > 1 {
        for event in link.wait(Duration::from_secs(5))? {
            match event {
                Event::Idle(_, notification::Event::Idled) => *activity.lock().unwrap() = Activity::None,
                Event::Idle(_, notification::Event::Resumed) if start.elapsed() > SETTLING => {
                    *activity.lock().unwrap() = Activity::Since(Timestamp::now());
                    return Ok(());
                }
                _ => {}
            }
        }
    }
    Ok(())
}
