//! Sway, through its i3-style socket.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use omatron_protocol::desktop::{WindowId, Workspace};
use rustix::process::{Pid, Signal, kill_process};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::sway_tree::Node;
use super::{
    Bind, Compositor, OpenWorkspace, Order, Overlay, Snapshot, WorkspaceName, find, sway_config, sway_lock,
};

pub struct Sway {
    socket: PathBuf,
    /// A connection whose last exchange ended well. Connecting takes Sway as long as answering.
    spare: Mutex<Option<UnixStream>>,
}

enum Message {
    Run = 0,
    Workspaces = 1,
    Tree = 4,
    Version = 7,
}

impl Sway {
    pub fn new(socket: PathBuf) -> Self {
        Self { socket, spare: Mutex::default() }
    }

    fn request<T: DeserializeOwned>(&self, message: Message, payload: &str) -> Result<T> {
        let spare = || self.spare.lock().expect("no panic holds this lock");
        let kept = spare().take();
        let mut stream = kept.map_or_else(|| find::connect(&self.socket), Ok)?;
        let (length, kind) = ((payload.len() as u32).to_ne_bytes(), (message as u32).to_ne_bytes());
        let mut exchange = || {
            stream.write_all(&[b"i3-ipc".as_slice(), &length, &kind, payload.as_bytes()].concat())?;
            let mut header = [0; 14];
            stream.read_exact(&mut header)?;
            let mut reply =
                vec![0; u32::from_ne_bytes([header[6], header[7], header[8], header[9]]) as usize];
            stream.read_exact(&mut reply).map(|()| reply)
        };
        let reply = exchange().context("Sway did not answer")?;
        *spare() = Some(stream);
        serde_json::from_str(&String::from_utf8_lossy(&reply)).context("cannot read Sway's answer")
    }

    fn run(&self, command: &str) -> Result<()> {
        #[derive(Deserialize)]
        struct Reply {
            error: Option<String>,
        }
        let replies: Vec<Reply> = self.request(Message::Run, command)?;
        match replies.into_iter().find_map(|reply| reply.error) {
            Some(error) => bail!("Sway answered: {error}"),
            None => Ok(()),
        }
    }

    /// Sway places and sizes a window by its frame, and everything here speaks of its content.
    fn frame_of(&self, id: WindowId) -> Result<[i32; 4]> {
        self.request::<Node>(Message::Tree, "")?.frame_of(id).context("the window has closed")
    }
}

fn workspace(name: &WorkspaceName) -> String {
    match name {
        WorkspaceName::Number(number) => format!("number {number}"),
        other => format!("\"{other}\""),
    }
}

impl Compositor for Sway {
    fn name(&self) -> &'static str {
        "Sway"
    }

    fn locked(&self) -> Result<bool> {
        sway_lock::locker_is_running()
    }

    fn snapshot(&self) -> Result<Snapshot> {
        Ok(self.request::<Node>(Message::Tree, "")?.snapshot())
    }

    fn workspaces(&self) -> Result<Vec<OpenWorkspace>> {
        #[derive(Deserialize)]
        struct Open {
            num: i64,
            name: String,
            output: String,
            focused: bool,
        }
        let open: Vec<Open> = self.request(Message::Workspaces, "")?;
        let described = open.into_iter().map(|Open { num, name, output, focused }| OpenWorkspace {
            workspace: Workspace { id: Some(num), name },
            monitor: output,
            focused,
        });
        Ok(described.collect())
    }

    fn binds(&self) -> Result<Vec<Bind>> {
        #[derive(Deserialize)]
        struct Version {
            loaded_config_file_name: PathBuf,
        }
        Ok(sway_config::binds(&self.request::<Version>(Message::Version, "")?.loaded_config_file_name))
    }

    fn overlays(&self) -> Result<Option<Vec<Overlay>>> {
        Ok(None)
    }

    fn pointer(&self) -> Result<Option<(f64, f64)>> {
        Ok(None)
    }

    /// Sway keeps each keyboard's modifiers apart.
    fn await_released_modifiers(&self, _: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        Ok(())
    }

    /// Sway animates nothing.
    fn await_stillness(&self) {}

    fn activates_quietly(&self) -> bool {
        true
    }

    fn apply(&self, order: Order<'_>) -> Result<()> {
        let on = |id: WindowId, command: &str| format!("[con_id={}] {command}", id.0);
        let switch =
            |id, what: &str, state| on(id, &format!("{what} {}", if state { "enable" } else { "disable" }));
        self.run(&match order {
            Order::Focus(id) => on(id, "focus"),
            Order::Close(id) => on(id, "kill"),
            Order::Kill(window) => {
                let pid = Pid::from_raw(window.pid as i32).context("the window names no process")?;
                return kill_process(pid, Signal::KILL)
                    .with_context(|| format!("cannot kill {}", window.class));
            }
            Order::Float(id, state) => switch(id, "floating", state),
            // Sway has no maximized state of its own.
            Order::Fullscreen(id, state) | Order::Maximize(id, state) => switch(id, "fullscreen", state),
            Order::Pin(id, state) => switch(id, "sticky", state),
            Order::Center(id) => on(id, "move position center"),
            Order::Move(id, x, y) => {
                let [left, top, ..] = self.frame_of(id)?;
                on(id, &format!("move absolute position {} px {} px", x - left, y - top))
            }
            Order::Resize(id, width, height) => {
                let [_, _, across, down] = self.frame_of(id)?;
                on(id, &format!("resize set width {} px height {} px", width + across, height + down))
            }
            Order::Send(id, WorkspaceName::Special(_)) => on(id, "move scratchpad"),
            Order::Send(id, to) => {
                on(id, &format!("move --no-auto-back-and-forth container to workspace {}", workspace(to)))
            }
            Order::Shift(id, toward) => on(id, &format!("move {}", toward.name())),
            Order::Swap(id, other) => on(id, &format!("swap container with con_id {}", other.0)),
            Order::Show(WorkspaceName::Special(_)) => "scratchpad show".into(),
            Order::Show(name) => format!("workspace --no-auto-back-and-forth {}", workspace(name)),
            Order::ShowLast => "workspace back_and_forth".into(),
            Order::FocusMonitor(name) => format!("focus output \"{name}\""),
            Order::FocusToward(toward) => format!("focus {}", toward.name()),
            Order::Trigger(bind) => bind.handle.clone(),
            Order::Expect { pid: pid @ 1.., workspace: to, .. } => {
                format!("assign [pid={pid}] workspace {}", workspace(to))
            }
            // Sway cannot take a rule back, and one for a single process needs no taking back.
            Order::Expect { .. } | Order::StopExpecting { .. } => return Ok(()),
            Order::Exit => "exit".into(),
            Order::ToggleSplit => "layout toggle split".into(),
            Order::WorkspaceToMonitor(name) => format!("move workspace to output \"{name}\""),
        })
    }
}
