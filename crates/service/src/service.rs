//! The life of a service: take the name, serve, and leave when idle without losing a call.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use omatron_protocol::bus::{self, ServiceName};
use omatron_protocol::{Error, Event, Json, Result};
use tokio::signal::unix::{SignalKind, signal};
use zbus::Connection;
use zbus::fdo::RequestNameFlags;
use zbus::message::Header;
use zbus::object_server::{Interface, SignalEmitter};

use crate::Settings;
use crate::awake::{Awake, Busy};
use crate::notify::Notification;

/// A running service's handle on the bus and on its own lifetime.
#[derive(Clone)]
pub struct Service {
    pub connection: Connection,
    name: ServiceName,
    awake: Awake,
}

/// The whole `main` of a service. `build` makes the object that is served under `name`.
pub fn run<I: Interface>(
    name: ServiceName,
    build: impl AsyncFnOnce(Service) -> anyhow::Result<I>,
) -> ExitCode {
    if let Ok(journal) = systemd_journal_logger::JournalLog::new() {
        let _ = journal.with_syslog_identifier(name.program().into()).install();
        log::set_max_level(log::LevelFilter::Info);
    }
    let served = tokio::runtime::Builder::new_current_thread().enable_all().build().map(|runtime| {
        let served = runtime.block_on(serve(name, build));
        runtime.shutdown_background();
        served
    });
    match served.map_err(anyhow::Error::from).flatten() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{}: {error:#}", name.program());
            ExitCode::FAILURE
        }
    }
}

async fn serve<I: Interface>(
    name: ServiceName,
    build: impl AsyncFnOnce(Service) -> anyhow::Result<I>,
) -> anyhow::Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let awake = Awake::default();
    let connection = zbus::connection::Builder::session()
        .serve_at(name.path(), Common(awake.clone()))
        .build()
        .await
        .context("cannot reach the session bus")?;
    let service = Service { connection: connection.clone(), name, awake };
    connection.object_server().at(name.path(), build(service.clone()).await?).await?;
    service.take_name().await?;
    log::info!("started");

    // A broken settings file is reported by the request that needs it.
    let mut idle = Duration::from_secs(Settings::load().unwrap_or_default().idle_seconds.max(1));
    let mut name_was_released = false;
    loop {
        tokio::select! {
            () = service.awake.idle_for(idle) => {}
            // systemd answers a released name with SIGTERM, which must not end a call that came late.
            _ = terminate.recv(), if !name_was_released => return Ok(()),
            () = connection.closed() => return Ok(()),
        }
        service.awake.set_leaving(true);
        connection.release_name(name.bus_name()).await?;
        // Whatever was routed here came before that reply. Let those calls start.
        tokio::time::sleep(Duration::from_millis(5)).await;
        if !service.awake.is_held() {
            log::info!("idle, exiting");
            return Ok(connection.flush().await?);
        }
        service.take_name().await?;
        service.awake.set_leaving(false);
        (name_was_released, idle) = (true, Duration::from_secs(1));
    }
}

impl Service {
    /// Keeps the service running. Every D-Bus method starts with this.
    pub async fn hold(&self) -> Busy {
        self.awake.hold().await
    }

    async fn take_name(&self) -> anyhow::Result<()> {
        let name = self.name.bus_name();
        let taken = self.connection.request_name_with_flags(name, RequestNameFlags::DO_NOT_QUEUE).await;
        taken.map(drop).with_context(|| format!("cannot own {name}"))
    }

    /// Whether a call came from the present owner of a service's name.
    pub async fn is_from(&self, call: &Header<'_>, service: ServiceName) -> bool {
        let owner = bus::owner(&self.connection, service.bus_name()).await;
        call.sender().is_some_and(|sender| owner.as_deref() == Some(sender.as_str()))
    }

    pub async fn require_caller(&self, call: &Header<'_>, service: ServiceName) -> Result<()> {
        if self.is_from(call, service).await {
            return Ok(());
        }
        Err(Error::refused(format!(
            "{} takes this call only from {}",
            self.name.bus_name(),
            service.bus_name()
        )))
    }

    /// Starts other services in the background, so that they are up when the request reaches them.
    pub fn wake(&self, services: &[ServiceName]) {
        for &service in services {
            let connection = self.connection.clone();
            tokio::spawn(async move {
                let (name, interface) = (Some(service.bus_name()), Some(bus::SERVICE_INTERFACE));
                if let Err(error) = connection.call_method(name, service.path(), interface, "Wake", &()).await
                {
                    log::warn!("cannot wake {}: {error}", service.bus_name());
                }
            });
        }
    }

    /// Tells the HUD, if there is one.
    pub async fn emit(&self, event: Event) {
        let sent = async {
            Common::event(&SignalEmitter::new(&self.connection, self.name.path())?, Json(event)).await
        };
        if let Err(error) = sent.await {
            log::warn!("cannot announce an event: {error}");
        }
    }

    /// Tells the person what was done or why not: on the HUD, or else in a notification.
    pub async fn report(&self, result: Result<&str, &Error>) {
        let (message, error) = match result {
            Ok(message) => (message, None),
            Err(error) => (error.message.as_str(), Some(error.kind)),
        };
        self.emit(Event::Result { message: message.into(), error }).await;
        if bus::owner(&self.connection, bus::HUD).await.is_none() {
            let notification = Notification { transient: error.is_none(), ..Notification::new(message) };
            if let Err(error) = notification.show(&self.connection).await {
                log::info!("{error}");
            }
        }
    }
}

struct Common(Awake);

#[zbus::interface(name = "org.omatron.Service1")]
impl Common {
    /// Starts the service if it is not running, and restarts its idle time.
    async fn wake(&self) {
        drop(self.0.hold().await);
    }

    /// Something that a HUD may show, as a JSON object whose "event" names its kind.
    #[zbus(signal)]
    async fn event(emitter: &SignalEmitter<'_>, event: Json<Event>) -> zbus::Result<()>;
}
