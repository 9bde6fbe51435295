//! A monitor's pixels, through the screencopy protocol.

use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use memmap2::{Mmap, MmapOptions};
use wayland_client::protocol::wl_output::{self, Transform, WlOutput};
use wayland_client::protocol::wl_shm::{Format, WlShm};
use wayland_client::{Proxy, WEnum};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_frame_v1::{self as frame, Flags};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_manager_v1::ZwlrScreencopyManagerV1;

use super::{Event, Link};
use crate::session::memory_file;

const PATIENCE: Duration = Duration::from_secs(20);

/// Pixels of 32 bits, addressed as the person sees them whichever way the monitor is turned.
pub struct Frame<Bytes = Mmap> {
    pub bytes: Bytes,
    pub width: usize,
    pub height: usize,
    /// The byte offset of the top left pixel, and what a step right and a step down add to it.
    pub origin: isize,
    pub right: isize,
    pub down: isize,
    /// Where the top eight bits of red, green and blue lie in a pixel.
    pub shifts: [u32; 3],
}

pub fn capture(monitor: &str) -> Result<Frame> {
    let mut link = Link::open()?;
    let (output, transform) = output_named(&mut link, monitor)?;
    let request = link.bind::<ZwlrScreencopyManagerV1>(1..=1)?.capture_output(0, &output, &link.handle, ());
    let (file, start) = (memory_file()?, Instant::now());
    let (mut layout, mut upside_down, mut ready) = (None, false, false);
    while !ready {
        ensure!(start.elapsed() < PATIENCE, "monitor {monitor} drew nothing; it may be asleep");
        for event in link.wait(Duration::from_secs(1))? {
            let Event::Frame(_, event) = event else { continue };
            match event {
                frame::Event::Buffer { format: WEnum::Value(format), width, height, stride } => {
                    let [width, height, stride] = [width, height, stride].map(|length| length as i32);
                    file.set_len((stride * height) as u64)?;
                    let pool = link.bind::<WlShm>(1..=1)?.create_pool(
                        file.as_fd(),
                        stride * height,
                        &link.handle,
                        (),
                    );
                    request.copy(&pool.create_buffer(0, width, height, stride, format, &link.handle, ()));
                    layout = Some((format, [width, height, stride].map(|length| length as isize)));
                }
                frame::Event::Flags { flags: WEnum::Value(flags) } => {
                    upside_down = flags.contains(Flags::YInvert)
                }
                frame::Event::Ready { .. } => ready = true,
                frame::Event::Failed => bail!("the compositor refused a screenshot of {monitor}"),
                _ => {}
            }
        }
    }
    let (format, [width, height, stride]) = layout.context("the compositor offered no pixel format")?;
    let shifts = match format {
        Format::Xrgb8888 | Format::Argb8888 => [16, 8, 0],
        Format::Xbgr8888 | Format::Abgr8888 => [0, 8, 16],
        Format::Xrgb2101010 | Format::Argb2101010 => [22, 12, 2],
        Format::Xbgr2101010 | Format::Abgr2101010 => [2, 12, 22],
        other => bail!("screenshots in the pixel format {other:?} are not supported"),
    };
    #[expect(unsafe_code)]
    // SAFETY: only the compositor shares this file, and it has finished writing.
    let bytes = unsafe { MmapOptions::new().populate().map(&file)? };
    let (mut across, mut along) = ((width, 4), (height, if upside_down { -stride } else { stride }));
    let back = |(length, step): (isize, isize)| (length, -step);
    (across, along) = match transform {
        Transform::_90 => (back(along), across),
        Transform::_180 => (back(across), back(along)),
        Transform::_270 => (along, back(across)),
        Transform::Flipped => (back(across), along),
        Transform::Flipped90 => (along, across),
        Transform::Flipped180 => (across, back(along)),
        Transform::Flipped270 => (back(along), back(across)),
        _ => (across, along),
    };
    let origin = [across, along].iter().map(|(length, step)| (length - 1) * (-step).max(0)).sum();
    let (width, height) = (across.0 as usize, along.0 as usize);
    Ok(Frame { bytes, width, height, origin, right: across.1, down: along.1, shifts })
}

fn output_named(link: &mut Link, monitor: &str) -> Result<(WlOutput, Transform)> {
    for global in link.globals.contents().clone_list() {
        if global.interface == WlOutput::interface().name {
            link.globals.registry().bind::<WlOutput, _, _>(
                global.name,
                global.version.min(4),
                &link.handle,
                (),
            );
        }
    }
    let events = link.sync()?;
    let output = events.iter().find_map(|event| match event {
        Event::Output(output, wl_output::Event::Name { name }) if name == monitor => Some(output),
        _ => None,
    });
    let found = events.iter().find_map(|event| match event {
        Event::Output(own, wl_output::Event::Geometry { transform: WEnum::Value(transform), .. })
            if Some(own) == output =>
        {
            Some((own.clone(), *transform))
        }
        _ => None,
    });
    found.with_context(|| format!("monitor {monitor} is gone"))
}
