//! Streams that cross the bus as file descriptors.

use std::os::fd::OwnedFd;

use anyhow::{Context, Result};
use tokio::net::UnixStream;

/// One end to keep, and one to send.
pub fn pair() -> Result<(UnixStream, zbus::OwnedFd)> {
    let (ours, theirs) = UnixStream::pair()?;
    Ok((ours, OwnedFd::from(theirs.into_std()?).into()))
}

pub fn received(stream: zbus::OwnedFd) -> Result<UnixStream> {
    let stream = std::os::unix::net::UnixStream::from(OwnedFd::from(stream));
    let ready = stream.peer_addr().and_then(|_| stream.set_nonblocking(true));
    ready.and_then(|()| UnixStream::from_std(stream)).context("the stream must be a connected Unix socket")
}
