//! The phone page's listener, which exists only from the person's request until the link's end.

mod access;
mod allowance;
mod browser;
mod certificate;
mod take;
mod web;

use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use omatron_protocol::Error;
use omatron_protocol::bus::conversation::PhoneLink;
use omatron_service::{Busy, Settings, switch};
use tokio::net::TcpListener;
use tokio::sync::{Mutex, Semaphore};
use tokio::task::{JoinHandle, JoinSet};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;

use self::access::Access;
use self::allowance::Allowance;
use crate::switchboard::Switchboard;

const MOST_BROWSERS: usize = 8;
/// Browsers, and those that are still loading the page or proving who they are.
const MOST_CONNECTIONS: usize = 64;
const CONNECTIONS_A_SECOND: f64 = 30.0;
const CHECK_EVERY: Duration = Duration::from_millis(200);

pub struct Phone {
    board: Switchboard,
    open: Mutex<Option<Listening>>,
}

struct Listening {
    site: Arc<Site>,
    stop: CancellationToken,
    task: JoinHandle<()>,
}

/// What all connections share.
struct Site {
    board: Switchboard,
    access: Access,
    tls: TlsAcceptor,
    seats: Arc<Semaphore>,
}

impl Phone {
    pub fn new(board: Switchboard) -> Self {
        Self { board, open: Mutex::default() }
    }

    pub async fn link(&self) -> Option<PhoneLink> {
        self.open.lock().await.as_ref().filter(|open| !open.task.is_finished()).map(|open| open.site.link())
    }

    pub async fn open(&self, wanted: &str, busy: Busy) -> Result<PhoneLink> {
        switch::check()?;
        let (settings, mut open) = (Settings::load()?.conversation.phone, self.open.lock().await);
        let current = open.as_ref().filter(|open| !open.task.is_finished()).map(|open| open.site.clone());
        let address = match &current {
            Some(site) if wanted.is_empty() => site.access.address,
            _ => address(wanted, settings.port)?,
        };
        let is_there = |site: &Arc<Site>| {
            site.access.address.ip() == address.ip()
                && [0, site.access.address.port()].contains(&address.port())
        };
        if let Some(site) = current.filter(is_there) {
            return Ok(site.link());
        }
        let listener = TcpListener::bind(address).await;
        let listener = listener
            .with_context(|| format!("cannot listen on {address} (--bind, conversation.phone.port)"))?;
        let site = Arc::new(Site {
            board: self.board.clone(),
            access: Access::new(listener.local_addr()?, settings.link_seconds)?,
            tls: certificate::acceptor(address.ip())?,
            seats: Arc::new(Semaphore::new(MOST_BROWSERS)),
        });
        let stop = CancellationToken::new();
        let task = tokio::spawn(serve(listener, site.clone(), stop.clone(), busy));
        if let Some(earlier) = open.replace(Listening { site: site.clone(), stop, task }) {
            earlier.stop.cancel();
        }
        Ok(site.link())
    }

    pub async fn close(&self) {
        let open = self.open.lock().await.take();
        if let Some(Listening { stop, task, .. }) = open {
            stop.cancel();
            let _ = task.await;
        }
    }
}

impl Site {
    fn link(&self) -> PhoneLink {
        let browsers = MOST_BROWSERS - self.seats.available_permits();
        PhoneLink { url: self.access.url(), expires_at: self.access.expires_at.as_millisecond(), browsers }
    }
}

async fn serve(listener: TcpListener, site: Arc<Site>, stop: CancellationToken, _busy: Busy) {
    let (mut connections, mut checks) = (JoinSet::new(), tokio::time::interval(CHECK_EVERY));
    let mut arrivals = Allowance::new(CONNECTIONS_A_SECOND, 2.0 * MOST_CONNECTIONS as f64);
    loop {
        tokio::select! {
            () = stop.cancelled() => break,
            // By the calendar, since a timer stands still during a suspend.
            _ = checks.tick() => if site.access.has_expired(jiff::Timestamp::now()) || switch::is_off() {
                break;
            },
            Some(_) = connections.join_next() => {}
            Ok((stream, _)) = listener.accept() => if connections.len() < MOST_CONNECTIONS && arrivals.spend(1.0) {
                connections.spawn(web::serve(stream, site.clone()));
            },
        }
    }
    connections.shutdown().await;
}

fn address(wanted: &str, port: u16) -> Result<SocketAddr> {
    if wanted.is_empty() {
        return Ok(SocketAddr::new(on_local_network()?, port));
    }
    let address = wanted.parse().or_else(|_| wanted.parse().map(|address| SocketAddr::new(address, port)));
    match address {
        Ok(address) if !address.ip().is_unspecified() => Ok(address),
        _ => bail!(Error::invalid(format!(
            "{wanted:?} is not one address of this computer, such as 192.168.1.20"
        ))),
    }
}

/// The address that the default route leaves from. Connecting a UDP socket sends nothing.
fn on_local_network() -> Result<IpAddr> {
    let (probe, nowhere) = (UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))?, (Ipv4Addr::new(192, 0, 2, 1), 9));
    let Ok(SocketAddr::V4(local)) = probe.connect(nowhere).and_then(|()| probe.local_addr()) else {
        return Ok(Ipv4Addr::LOCALHOST.into());
    };
    let address = *local.ip();
    let refusal =
        format!("{address} is not a private address. To serve the page there all the same, give --bind");
    ensure!(address.is_private(), Error::refused(refusal));
    Ok(address.into())
}
