//! The clipboard, through the data-control protocol.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use omatron_service::Busy;
use wayland_protocols_wlr::data_control::v1::client::zwlr_data_control_device_v1::{
    self as device, ZwlrDataControlDeviceV1,
};
use wayland_protocols_wlr::data_control::v1::client::zwlr_data_control_manager_v1::ZwlrDataControlManagerV1;
use wayland_protocols_wlr::data_control::v1::client::zwlr_data_control_offer_v1::{
    self as offer, ZwlrDataControlOfferV1,
};
use wayland_protocols_wlr::data_control::v1::client::zwlr_data_control_source_v1::{
    self as source, ZwlrDataControlSourceV1,
};

use super::{Event, Link, readable};
use crate::session::memory_file;

const TEXT_TYPES: [&str; 5] = ["text/plain;charset=utf-8", "UTF8_STRING", "text/plain", "STRING", "TEXT"];
/// Password managers offer this type, and clipboard histories skip what has it.
pub const PRIVATE: &str = "x-kde-passwordManagerHint";
/// X11's requests, which GTK 3 offers as if they were types, and never answers.
const NOT_CONTENT: [&str; 5] = ["SAVE_TARGETS", "TARGETS", "MULTIPLE", "TIMESTAMP", "DELETE"];
const MAX_BYTES: u64 = 256 << 20;
const MAX_TEXT_BYTES: u64 = 1 << 20;
const OWNER_PATIENCE: Duration = Duration::from_secs(5);

/// Each type on offer with its bytes, which stay out of this process's own memory.
#[derive(Default)]
pub struct Contents(Vec<(String, Arc<File>)>);

impl Contents {
    pub fn text(text: &str) -> Result<Self> {
        let file = file_of(text)?;
        Ok(Self(TEXT_TYPES.map(|kind| (kind.into(), file.clone())).into()))
    }

    pub fn private(mut self) -> Result<Self> {
        self.0.push((PRIVATE.into(), file_of("secret")?));
        Ok(self)
    }
}

fn file_of(text: &str) -> Result<Arc<File>> {
    let mut file = memory_file()?;
    file.write_all(text.as_bytes())?;
    Ok(file.into())
}

pub struct Clipboard {
    link: Link,
    manager: ZwlrDataControlManagerV1,
    device: ZwlrDataControlDeviceV1,
    /// What was on the clipboard when it was opened.
    found: Option<ZwlrDataControlOfferV1>,
    pub types: Vec<String>,
    own: Option<(ZwlrDataControlSourceV1, Contents)>,
}

impl Clipboard {
    pub fn open() -> Result<Self> {
        let mut link = Link::open()?;
        let manager: ZwlrDataControlManagerV1 = link.bind(1..=1)?;
        let device = manager.get_data_device(&link.seat()?, &link.handle, ());
        let (mut found, mut types) = (None, Vec::new());
        for event in link.sync()? {
            match event {
                Event::Offer(offer, offer::Event::Offer { mime_type }) => types.push((offer, mime_type)),
                Event::Device(_, device::Event::Selection { id }) => found = id,
                _ => {}
            }
        }
        let types = types
            .into_iter()
            .filter(|(offer, _)| Some(offer) == found.as_ref())
            .map(|(_, kind)| kind)
            .collect();
        Ok(Self { link, manager, device, found, types, own: None })
    }

    /// Nothing if it holds no text.
    pub fn text(&mut self) -> Result<Option<String>> {
        let Some(kind) =
            TEXT_TYPES.into_iter().find(|&kind| self.types.iter().any(|offered| offered == kind))
        else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        self.receive(kind, &mut bytes, MAX_TEXT_BYTES, Instant::now())?;
        Ok(Some(String::from_utf8_lossy_owned(bytes)))
    }

    pub fn save(&mut self) -> Result<Contents> {
        let (mut saved, mut room, start) = (Contents::default(), MAX_BYTES, Instant::now());
        for kind in self.types.clone().into_iter().filter(|kind| !NOT_CONTENT.contains(&kind.as_str())) {
            let mut file = memory_file()?;
            room -= self.receive(&kind, &mut file, room, start)?;
            saved.0.push((kind, file.into()));
        }
        Ok(saved)
    }

    fn receive(&mut self, kind: &str, into: &mut impl Write, limit: u64, start: Instant) -> Result<u64> {
        let (mut reader, writer) = std::io::pipe()?;
        self.found.iter().for_each(|offer| offer.receive(kind.into(), writer.as_fd()));
        self.link.sync()?;
        drop(writer);
        let (mut block, mut total) = (vec![0; 64 << 10], 0);
        loop {
            let patience = OWNER_PATIENCE.saturating_sub(start.elapsed());
            ensure!(readable(&reader, patience)?, "the app that holds the clipboard does not answer");
            let length = reader.read(&mut block)?;
            total += length as u64;
            ensure!(total <= limit, "the clipboard holds more than {} MiB", limit.div_ceil(1 << 20));
            if length == 0 {
                return Ok(total);
            }
            into.write_all(&block[..length])?;
        }
    }

    /// Takes the clipboard over. Empty contents clear it.
    pub fn offer(&mut self, contents: Contents) -> Result<()> {
        let source = (!contents.0.is_empty()).then(|| self.manager.create_data_source(&self.link.handle, ()));
        for (kind, _) in &contents.0 {
            source.iter().for_each(|source| source.offer(kind.clone()));
        }
        self.device.set_selection(source.as_ref());
        self.own = source.map(|source| (source, contents));
        let events = self.link.sync()?;
        self.answer(events, |_| {});
        Ok(())
    }

    pub fn is_ours(&self) -> bool {
        self.own.is_some()
    }

    /// Answers readers for at most `limit`. `on_read` sees each one's pipe while it is still open at both ends.
    pub fn serve(&mut self, limit: Duration, on_read: impl FnMut(&OwnedFd)) -> Result<()> {
        let events = self.link.wait(limit)?;
        self.answer(events, on_read);
        Ok(())
    }

    /// Goes on answering, and keeps the service running, until something else is copied.
    pub fn serve_until_replaced(mut self, busy: Busy) {
        std::thread::spawn(move || {
            while self.is_ours() && self.serve(Duration::from_secs(3600), |_| {}).is_ok() {}
            drop(busy);
        });
    }

    fn answer(&mut self, events: Vec<Event>, mut on_read: impl FnMut(&OwnedFd)) {
        for event in events {
            let (Event::Source(from, event), Some((source, contents))) = (event, &self.own) else { continue };
            match event {
                _ if from != *source => {}
                source::Event::Send { mime_type, fd } => {
                    if let Some((_, file)) = contents.0.iter().find(|(kind, _)| *kind == mime_type) {
                        on_read(&fd);
                        let file = file.clone();
                        // A slow reader must not hold up the next one.
                        std::thread::spawn(move || send(&file, fd.into()));
                    }
                }
                _ => self.own = None,
            }
        }
    }
}

fn send(file: &File, mut pipe: File) -> std::io::Result<()> {
    rustix::fs::fcntl_setfl(&pipe, rustix::fs::OFlags::empty())?;
    let (mut block, mut offset) = (vec![0; 64 << 10], 0);
    while let length @ 1.. = file.read_at(&mut block, offset)? {
        pipe.write_all(&block[..length])?;
        offset += length as u64;
    }
    Ok(())
}
