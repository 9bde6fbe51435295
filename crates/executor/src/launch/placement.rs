//! Gets a new window onto its workspace. A model's gets there without taking the focus.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use omatron_protocol::desktop::{Window, WindowId};
use omatron_service::Settings;

use crate::compositor::{self, Order, WorkspaceName};
use crate::visit::Place;
use crate::{window, workspace};

pub const POLL: Duration = Duration::from_millis(20);
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Placement {
    to: Option<WorkspaceName>,
    known: Vec<WindowId>,
    /// Where the person should stay. Nothing if they go along.
    home: Option<Place>,
    /// The class that the compositor has a rule for.
    expected: OnceLock<String>,
}

pub fn agent_workspace() -> Result<Option<WorkspaceName>> {
    Ok(Some(Settings::load()?.agent.workspace).filter(|&number| number != 0).map(WorkspaceName::Number))
}

impl Placement {
    /// Call this before starting the program.
    pub async fn for_model() -> Result<Self> {
        Self::begin(agent_workspace()?, false).await
    }

    pub async fn begin(to: Option<WorkspaceName>, follow: bool) -> Result<Self> {
        compositor::with(move |compositor| {
            if let Some(to) = to.as_ref().filter(|_| follow) {
                workspace::show(compositor, workspace::current(compositor)?, to)?;
            }
            let seen = compositor.snapshot()?;
            let home = (!follow && to.is_some()).then(|| Place::of(&seen));
            let known = seen.windows.iter().map(|window| window.address).collect();
            Ok(Self { to, home, known, expected: OnceLock::new() })
        })
        .await
    }

    /// Has the compositor itself open the program's windows there, so that none ever has the focus.
    pub async fn expect(&self, pid: u32, class: &str) -> Result<()> {
        let (Some(workspace), Some(_), class) = (self.to.clone(), &self.home, class.to_owned()) else {
            return Ok(());
        };
        self.expected.get_or_init(|| class.clone());
        compositor::with(move |compositor| {
            compositor.apply(Order::Expect { pid, class: &class, workspace: &workspace })
        })
        .await
    }

    /// Waits for the program's window.
    pub async fn adopt(&self, is_its: impl Fn(&Window) -> bool) -> Result<Window> {
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            if let Some(window) = self.try_adopt(&is_its).await? {
                return Ok(window);
            }
            tokio::time::sleep(POLL + start.elapsed() / 100).await;
        }
        bail!("no window appeared")
    }

    /// The program's window, if it has one yet. One that the compositor did not place is moved now.
    pub async fn try_adopt(&self, is_its: impl Fn(&Window) -> bool) -> Result<Option<Window>> {
        let windows = compositor::snapshot().await?.windows;
        let Some(new) = windows.into_iter().find(|one| !self.known.contains(&one.address) && is_its(one))
        else {
            return Ok(None);
        };
        let (Some(to), home) = (self.to.clone(), self.home.clone()) else { return Ok(Some(new)) };
        compositor::with(move |compositor| {
            window::send(compositor, &new, &to)?;
            if let Some(home) = home.filter(|_| new.focused) {
                home.go_back(compositor)?;
            }
            Ok(compositor.snapshot()?.window(new.address).cloned())
        })
        .await
    }
}

impl Drop for Placement {
    fn drop(&mut self) {
        if let Some(class) = self.expected.take() {
            tokio::spawn(compositor::with(move |compositor| {
                compositor.apply(Order::StopExpecting { class: &class })
            }));
        }
    }
}
