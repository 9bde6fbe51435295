//! Hyprland, through its request socket and Lua dispatch.

use std::io::{Read, Write};
use std::net::Shutdown;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use omatron_protocol::Chord;
use omatron_protocol::desktop::{Monitor, Rect, Window, WindowId, Workspace};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{
    Bind, Compositor, KeyboardHold, OpenWorkspace, Order, Overlay, Snapshot, classified, find, lua, settle,
};
use crate::wayland::keymap::BLANK_KEY;

/// Longer than the animations that Hyprland and Omarchy ship.
const ANIMATION: Duration = Duration::from_millis(800);
const MODIFIER_PATIENCE: Duration = Duration::from_secs(10);

static LAST_ORDER: Mutex<Option<Instant>> = Mutex::new(None);

pub struct Hyprland(pub PathBuf);

impl Hyprland {
    /// Hyprland draws nothing while it waits for a request or its reader, so neither is ever kept waiting.
    fn request(&self, request: &str) -> Result<String> {
        let mut stream = find::connect(&self.0)?;
        let mut reply = Vec::new();
        stream
            .write_all(request.as_bytes())
            .and_then(|()| stream.shutdown(Shutdown::Write))
            .and_then(|()| stream.read_to_end(&mut reply))
            .context("Hyprland did not answer")?;
        Ok(String::from_utf8_lossy_owned(reply))
    }

    /// The replies to several queries, from one moment, as a tuple.
    fn query<T: DeserializeOwned>(&self, queries: &str) -> Result<T> {
        let replies = self.request(&format!("[[BATCH]]{queries}"))?;
        let values: serde_json::Result<_> =
            serde_json::Deserializer::from_str(&replies).into_iter().collect();
        let parsed = values.and_then(|values| serde_json::from_value(serde_json::Value::Array(values)));
        parsed.with_context(|| format!("cannot read Hyprland's answer to {queries}; updating it may help"))
    }

    /// Runs Lua that returns a string. `eval` prints only errors, so the string comes back as one.
    fn evaluate(&self, body: &str) -> Result<String> {
        let reply = self.request(&format!("eval error('<'..'<'..(function() {body} end)()..'>'..'>')"))?;
        let value = reply.split_once("<<").and_then(|(_, rest)| rest.rsplit_once(">>"));
        value.map(|(value, _)| value.into()).with_context(|| format!("Hyprland answered: {}", reply.trim()))
    }

    fn dispatch(&self, dispatcher: &str) -> Result<()> {
        match self.request(&format!("dispatch {dispatcher}"))?.trim() {
            "ok" => Ok(()),
            "Invalid dispatcher" => {
                bail!("Omatron needs Hyprland 0.55 or later with a Lua configuration (hyprland.lua)")
            }
            reply => bail!("Hyprland answered: {}", reply.lines().next().unwrap_or_default()),
        }
    }
}

impl Compositor for Hyprland {
    fn name(&self) -> &'static str {
        "Hyprland"
    }

    fn locked(&self) -> Result<bool> {
        #[derive(Deserialize)]
        struct Lock {
            locked: bool,
        }
        self.query("j/locked").map(|(Lock { locked },)| locked)
    }

    fn snapshot(&self) -> Result<Snapshot> {
        let (mut clients, outputs, active): (Vec<Client>, Vec<Output>, Client) =
            self.query("j/clients;j/monitors;j/activewindow")?;
        clients.retain(|client| client.mapped);
        // A window that never had the focus has -1.
        clients.sort_by_key(|client| client.focus_history as u64);
        let windows =
            clients.into_iter().map(|client| client.into_window(&outputs, active.address)).collect();
        Ok(Snapshot { windows, monitors: outputs.iter().map(Output::monitor).collect() })
    }

    fn workspaces(&self) -> Result<Vec<OpenWorkspace>> {
        #[derive(Deserialize)]
        struct Open {
            #[serde(flatten)]
            workspace: Workspace,
            monitor: String,
        }
        let (open, outputs): (Vec<Open>, Vec<Output>) = self.query("j/workspaces;j/monitors")?;
        let current = outputs.iter().find(|output| output.focused).map(Output::front);
        let described = open.into_iter().map(|Open { workspace, monitor }| OpenWorkspace {
            focused: current == Some(&workspace),
            workspace,
            monitor,
        });
        Ok(described.collect())
    }

    fn binds(&self) -> Result<Vec<Bind>> {
        #[derive(Deserialize)]
        struct Raw {
            modmask: u32,
            key: String,
            release: bool,
            submap: String,
            description: String,
            arg: String,
        }
        let (binds,): (Vec<Raw>,) = self.query("j/binds")?;
        let global = binds.into_iter().filter(|bind| bind.submap.is_empty()).map(|bind| {
            let [shift, ctrl, alt, logo] = [1, 4, 8, 64].map(|bit| bind.modmask & bit != 0);
            let chord = Chord { logo, ctrl, alt, shift, key: bind.key };
            Bind { chord, description: bind.description, release: bind.release, handle: bind.arg }
        });
        Ok(global.collect())
    }

    fn apply(&self, order: Order<'_>) -> Result<()> {
        *LAST_ORDER.lock().unwrap() = Some(Instant::now());
        self.dispatch(&lua::dispatcher(order))
    }

    /// `j/layers` does not say which of them take the keyboard.
    fn overlays(&self) -> Result<Option<Vec<Overlay>>> {
        let listed = self.evaluate(
            "local s='' for _,l in ipairs(hl.get_layers()) do if l.mapped and l.layer>1 then \
             s=s..table.concat({l.x,l.y,l.w,l.h,l.interactivity,(l.namespace:gsub('[^%w._-]','_'))},' ')..';' \
             end end return s",
        )?;
        let overlay = |fields: &str| {
            let (numbers, namespace) = fields.rsplit_once(' ')?;
            let numbers: Option<Vec<i32>> =
                numbers.split(' ').map(|n| n.parse::<f64>().ok().map(|n| n as i32)).collect();
            let [x, y, width, height, hold] = numbers?.try_into().ok()?;
            let keyboard =
                *[KeyboardHold::None, KeyboardHold::Exclusive, KeyboardHold::OnDemand].get(hold as usize)?;
            Some(Overlay { namespace: namespace.into(), rect: Rect { x, y, width, height }, keyboard })
        };
        let overlays: Option<Vec<_>> = listed.split_terminator(';').map(overlay).collect();
        overlays.map(Some).context("cannot read Hyprland's list of layers")
    }

    fn pointer(&self) -> Result<Option<(f64, f64)>> {
        #[derive(Deserialize)]
        struct Position {
            x: f64,
            y: f64,
        }
        self.query("j/cursorpos").map(|(Position { x, y },)| Some((x, y)))
    }

    /// Hyprland merges the modifiers of all keyboards and does not tell them. So two bindings are put on the
    /// blank key for a moment: one fires under the guard alone, and the other under anything.
    fn await_released_modifiers(&self, tap: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        let key = format!("'MOD3 + code:{}'", BLANK_KEY + 8);
        self.evaluate(&format!(
            "omatron_keys={{}} for _,any in ipairs({{false,true}}) do \
             hl.bind({key},function() omatron_keys[any]=true end,\
             {{ignore_mods=any,dont_inhibit=true,submap_universal=true}}) end return ''"
        ))?;
        let released = settle(MODIFIER_PATIENCE, || {
            tap()?;
            let held = "local k=omatron_keys or {} omatron_keys={} return tostring(k[true] and not k[false])";
            Ok((self.evaluate(held)? != "true").then_some(()))
        });
        self.evaluate(&format!("hl.unbind({key}) return ''"))?;
        released?.context("a modifier key is still held down")
    }

    fn await_stillness(&self) {
        let since = LAST_ORDER.lock().unwrap().map_or(ANIMATION, |order| order.elapsed());
        std::thread::sleep(ANIMATION.saturating_sub(since));
    }

    /// It would move the pointer to the window's centre.
    fn activates_quietly(&self) -> bool {
        false
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Client {
    address: WindowId,
    mapped: bool,
    hidden: bool,
    at: (i32, i32),
    size: (i32, i32),
    workspace: Workspace,
    monitor: i64,
    class: String,
    title: String,
    initial_class: String,
    initial_title: String,
    pid: i64,
    floating: bool,
    pinned: bool,
    /// 1 is maximized and 2 is full screen.
    fullscreen: u8,
    tags: Vec<String>,
    #[serde(rename = "focusHistoryID")]
    focus_history: i64,
}

impl Client {
    fn into_window(self, outputs: &[Output], active: WindowId) -> Window {
        let shown = |output: &Output| {
            [&output.active_workspace, &output.special_workspace].contains(&&self.workspace)
        };
        let monitor = outputs.iter().find(|output| output.id == self.monitor);
        classified(Window {
            address: self.address,
            focused: self.address == active,
            visible: !self.hidden && (self.pinned || outputs.iter().any(shown)),
            class: self.class,
            title: self.title,
            initial_class: self.initial_class,
            initial_title: self.initial_title,
            pid: self.pid.try_into().unwrap_or_default(),
            tags: self.tags.iter().map(|tag| tag.trim_end_matches('*').to_owned()).collect(),
            workspace: self.workspace,
            monitor: monitor.map_or_default(|output| output.name.clone()),
            rect: Rect { x: self.at.0, y: self.at.1, width: self.size.0, height: self.size.1 },
            floating: self.floating,
            fullscreen: self.fullscreen & 2 != 0,
            maximized: self.fullscreen == 1,
            pinned: self.pinned,
            ..Window::default()
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Output {
    id: i64,
    name: String,
    x: i32,
    y: i32,
    /// In physical pixels, before any rotation.
    width: f64,
    height: f64,
    scale: f64,
    transform: u8,
    focused: bool,
    active_workspace: Workspace,
    special_workspace: Workspace,
}

impl Output {
    /// An open scratchpad lies over the workspace.
    fn front(&self) -> &Workspace {
        if self.special_workspace.name.is_empty() { &self.active_workspace } else { &self.special_workspace }
    }

    fn monitor(&self) -> Monitor {
        let pixels =
            if self.transform % 2 == 1 { [self.height, self.width] } else { [self.width, self.height] };
        // The reply rounds the scale to two places. A real one is a number of 120ths.
        let scale = (self.scale * 120.0).round() / 120.0;
        let [width, height] = pixels.map(|length| (length / scale).round() as i32);
        Monitor {
            name: self.name.clone(),
            rect: Rect { x: self.x, y: self.y, width, height },
            scale,
            focused: self.focused,
            workspace: self.front().clone(),
        }
    }
}
