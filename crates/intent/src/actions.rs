//! What each built-in intent does.

use anyhow::{Context, Result, bail, ensure};
use omatron_grammar::{Step, plain};
use omatron_protocol::Action;
use omatron_protocol::action::ACTIVE;
use omatron_protocol::action::input::{
    ListKeybinds, Mouse, MouseVerb, PressKeybind, PressKeys, ReadClipboard, TypeText, WriteClipboard,
};
use omatron_protocol::action::launch::{Launch, OpenUrl};
use omatron_protocol::action::screen::Screenshot;
use omatron_protocol::action::system::{Control, Feature, Level, Media, Notify, Power, State, Status};
use omatron_protocol::action::window::{
    Arrange, Arrangement, ChangeWindow, ListWindows, SwitchWorkspace, WindowVerb,
};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::errand::Errand;
use crate::here::Here;

/// How far "louder" and "brighter" go, in percent.
pub const LEVEL_STEP: i8 = 5;
const RESIZE_PIXELS: i32 = 100;
const SCRATCHPAD: &str = "special:scratchpad";
const SEARCH_URL: &str = "https://duckduckgo.com/";

/// Reads a step's slots as the types that actions take.
#[derive(Clone, Copy)]
pub struct Slots<'a>(pub &'a Step);

impl Slots<'_> {
    pub fn optional<T: DeserializeOwned>(self, name: &str) -> Result<Option<T>> {
        let read = |value: &Value| match value {
            // Phrases spell an enum's variants with dashes.
            Value::String(text) => {
                T::deserialize(value).or_else(|_| T::deserialize(Value::from(text.replace('-', "_"))))
            }
            _ => T::deserialize(value),
        };
        let value = self.0.slots.get(name);
        value
            .map(|value| read(value).ok().with_context(|| format!("{value} cannot be used as {name}")))
            .transpose()
    }

    pub fn get<T: DeserializeOwned>(self, name: &str) -> Result<T> {
        self.optional(name)?.with_context(|| format!("{} needs a value for {name}", self.0.intent))
    }

    /// The id of a name, or else the value as text.
    pub fn optional_id(self, name: &str) -> Option<String> {
        self.0.ids.get(name).cloned().or_else(|| self.0.slots.get(name).map(plain))
    }

    pub fn id(self, name: &str) -> Result<String> {
        self.optional_id(name).with_context(|| format!("{} needs a value for {name}", self.0.intent))
    }

    /// On, off, or `None` to toggle.
    fn on(self) -> Result<Option<bool>> {
        Ok(self
            .optional("state")?
            .filter(|state| *state != State::Toggle)
            .map(|state: State| state == State::On))
    }

    fn step(self, sign: i8) -> Result<Level> {
        Ok(Level::By(sign * self.optional("step")?.unwrap_or(LEVEL_STEP)))
    }
}

pub fn of(step: &Step, here: &Here) -> Result<Action> {
    let slots = Slots(step);
    ensure!(Errand::of(std::slice::from_ref(step)).is_none(), "{} cannot be part of a chain", step.intent);
    let (family, verb) = step.intent.split_once('.').unwrap_or_default();
    match family {
        "workspace" => workspace(verb, slots, here),
        "window" => window(verb, slots, here),
        "input" => input(verb, slots),
        "timer" | "reminder" | "task" | "job" => crate::jobs::action(slots),
        _ => match control(slots)? {
            Some(control) => Ok(control.into()),
            None => other(slots),
        },
    }
}

fn arrange(action: Arrangement, slots: Slots) -> Result<Action> {
    let direction = (action == Arrangement::Focus).then(|| slots.get("direction")).transpose()?;
    Ok(Arrange { action, direction, workspace: None }.into())
}

fn workspace(verb: &str, slots: Slots, here: &Here) -> Result<Action> {
    let monitor = || here.monitor(&slots.id("direction")?);
    let workspace = match verb {
        "switch" => slots.id("n")?,
        "next" | "previous" => verb.into(),
        "scratchpad" => SCRATCHPAD.into(),
        "focusMonitor" => {
            return Ok(SwitchWorkspace { workspace: None, monitor: Some(monitor()?.0.name.clone()) }.into());
        }
        "toMonitor" => {
            let (action, direction) = (Arrangement::WorkspaceToMonitor, Some(monitor()?.1));
            return Ok(Arrange { action, direction, workspace: None }.into());
        }
        "gather" => {
            let workspace = Some(slots.id("n").or_else(|_| here.workspace())?);
            return Ok(Arrange { action: Arrangement::Gather, direction: None, workspace }.into());
        }
        _ => bail!("workspace.{verb} has no action"),
    };
    Ok(SwitchWorkspace { workspace: Some(workspace), monitor: None }.into())
}

fn window(verb: &str, slots: Slots, here: &Here) -> Result<Action> {
    let plain = |verb| ChangeWindow::new(slots.optional_id("window"), verb);
    let state = |verb| anyhow::Ok(ChangeWindow { on: slots.on()?, ..plain(verb) });
    let toward = |verb| anyhow::Ok(ChangeWindow { direction: Some(slots.get("direction")?), ..plain(verb) });
    let send = |to, follow| ChangeWindow { workspace: Some(to), follow, ..plain(WindowVerb::ToWorkspace) };
    let change = match verb {
        "focusDirection" => return arrange(Arrangement::Focus, slots),
        "focusNext" => return arrange(Arrangement::FocusNext, slots),
        "focusLast" => return arrange(Arrangement::FocusLast, slots),
        "split" => return arrange(Arrangement::ToggleSplit, slots),
        "focus" => ChangeWindow::new(Some(slots.id("window")?), WindowVerb::Focus),
        "closeApp" => ChangeWindow::new(Some(slots.id("app")?), WindowVerb::Close),
        "close" => plain(WindowVerb::Close),
        "kill" => plain(WindowVerb::Kill),
        "center" => plain(WindowVerb::Center),
        "fullscreen" => state(WindowVerb::Fullscreen)?,
        "maximize" => state(WindowVerb::Maximize)?,
        "float" => state(WindowVerb::Float)?,
        "pin" => state(WindowVerb::Pin)?,
        "moveDirection" => toward(WindowVerb::Shift)?,
        "swap" => toward(WindowVerb::Swap)?,
        "move" => send(slots.id("n")?, slots.optional("follow")?.unwrap_or(true)),
        "moveAdjacent" => send(slots.id("to")?, true),
        "toMonitor" => send(here.monitor(&slots.id("direction")?)?.0.workspace.name.clone(), true),
        "hide" => send(SCRATCHPAD.into(), false),
        "resize" => {
            let by = slots.optional::<u16>("pixels")?.map_or(RESIZE_PIXELS, i32::from);
            let (x, y) = match slots.id("change")?.as_str() {
                "bigger" => (by, by),
                "smaller" => (-by, -by),
                "wider" => (by, 0),
                "narrower" => (-by, 0),
                "taller" => (0, by),
                _ => (0, -by),
            };
            ChangeWindow { x: Some(x), y: Some(y), relative: true, ..plain(WindowVerb::Resize) }
        }
        _ => bail!("window.{verb} has no action"),
    };
    Ok(change.into())
}

fn input(verb: &str, slots: Slots) -> Result<Action> {
    let mouse = |action| Mouse { action, x: None, y: None, to_x: None, to_y: None, amount: None };
    Ok(match verb {
        "key" => {
            let keys = vec![slots.id("key")?; slots.optional("times")?.unwrap_or(1)];
            PressKeys { keys, ..PressKeys::default() }.into()
        }
        "type" => TypeText { text: slots.id("text")?, ..TypeText::default() }.into(),
        "click" => mouse(match slots.optional_id("button").as_deref() {
            Some("right") => MouseVerb::RightClick,
            Some("middle") => MouseVerb::MiddleClick,
            _ if slots.optional("double")? == Some(true) => MouseVerb::DoubleClick,
            _ => MouseVerb::Click,
        })
        .into(),
        "scroll" => {
            let pages = if slots.id("direction")? == "up" { 1.0 } else { -1.0 };
            Mouse { amount: Some(pages), ..mouse(MouseVerb::Scroll) }.into()
        }
        "pointer" => {
            Mouse { x: Some(slots.get("x")?), y: Some(slots.get("y")?), ..mouse(MouseVerb::Move) }.into()
        }
        _ => bail!("input.{verb} has no action"),
    })
}

fn control(slots: Slots) -> Result<Option<Control>> {
    let switch = |what, state| Control::Switch { what, state };
    Ok(Some(match slots.0.intent.as_str() {
        "audio.volume" => Control::Volume(Level::To(slots.get("n")?)),
        "audio.up" => Control::Volume(slots.step(1)?),
        "audio.down" => Control::Volume(slots.step(-1)?),
        "audio.mute" => switch(Feature::Mute, State::On),
        "audio.unmute" => switch(Feature::Mute, State::Off),
        "audio.toggleMute" => switch(Feature::Mute, State::Toggle),
        "microphone.mute" => switch(Feature::MicrophoneMute, State::On),
        "microphone.unmute" => switch(Feature::MicrophoneMute, State::Off),
        "brightness.set" => Control::Brightness(Level::To(slots.get("n")?)),
        "brightness.up" => Control::Brightness(slots.step(1)?),
        "brightness.down" => Control::Brightness(slots.step(-1)?),
        "media.play" => Control::Media(Media::Play),
        "media.pause" => Control::Media(Media::Pause),
        "media.next" => Control::Media(Media::Next),
        "media.previous" => Control::Media(Media::Previous),
        "system.lock" => Control::Lock,
        "system.shutdown" => Control::Power(Power::Shutdown),
        "system.reboot" => Control::Power(Power::Reboot),
        "system.logout" => Control::Power(Power::Logout),
        "system.suspend" => Control::Power(Power::Suspend),
        "system.nightlight" => switch(Feature::NightLight, slots.get("state")?),
        "system.doNotDisturb" => switch(Feature::DoNotDisturb, slots.get("state")?),
        "system.wifi" => switch(Feature::Wifi, slots.get("state")?),
        "system.bluetooth" => switch(Feature::Bluetooth, slots.get("state")?),
        "system.stayAwake" => switch(Feature::StayAwake, slots.get("state")?),
        "system.powerProfile" => Control::PowerProfile(slots.get("profile")?),
        "capture.record" => switch(Feature::Recording, slots.get("state")?),
        "capture.screenshot" if slots.optional_id("area").is_none() => Control::Capture,
        "status.time" => Control::Status(Status::Time),
        "status.date" => Control::Status(Status::Date),
        "status.battery" => Control::Status(Status::Battery),
        "status.media" => Control::Status(Status::Media),
        "status.volume" => Control::Status(Status::Volume),
        "theme.set" => Control::Theme(slots.id("name")?),
        "wallpaper.next" => Control::NextWallpaper,
        "tv.press" => Control::Tv(slots.get("button")?),
        "home.switch" => Control::HomeEntity { entity: slots.id("device")?, state: slots.get("state")? },
        "home.scene" => Control::HomeScene(slots.id("scene")?),
        _ => return Ok(None),
    }))
}

fn other(slots: Slots) -> Result<Action> {
    Ok(match slots.0.intent.as_str() {
        "app.open" => {
            Launch { app: slots.id("app")?, workspace: slots.optional_id("n"), ..Launch::default() }.into()
        }
        "web.open" => OpenUrl { url: slots.id("url")? }.into(),
        "web.search" => {
            OpenUrl { url: url::Url::parse_with_params(SEARCH_URL, [("q", slots.id("query")?)])?.into() }
                .into()
        }
        "capture.screenshot" => Screenshot { target: Some(ACTIVE.into()), save: true }.into(),
        "keybind.press" => PressKeybind { name: slots.id("keybind")? }.into(),
        "clipboard.read" => ReadClipboard {}.into(),
        "clipboard.set" => WriteClipboard { text: slots.id("text")? }.into(),
        "speech.say" => Notify { message: slots.id("text")?, aloud: true }.into(),
        "status.keybinds" => ListKeybinds { query: slots.optional_id("query") }.into(),
        "status.windows" | "status.window" | "status.monitors" => ListWindows::default().into(),
        "help" => {
            let message = "Try \"workspace three\", \"open the browser\", \"volume forty\", \"move this to two\" or \
                           \"undo that\". `omatronctl phrases` lists everything.";
            Notify { message: message.into(), aloud: false }.into()
        }
        intent => bail!("{intent} has no action"),
    })
}
