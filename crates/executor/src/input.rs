//! Text, keys, clicks and the clipboard.

mod delivery;
pub mod keybind;
pub mod mouse;
mod paste;
mod terminal;
mod typist;

use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use omatron_protocol::action::dictation::Erase;
use omatron_protocol::action::input::{PressKeys, stopped_typing};
use omatron_protocol::desktop::WindowId;
use omatron_protocol::{Action, Chord, Error, Outcome};
use serde_json::json;

use self::delivery::Delivery;
use self::typist::Typist;
use crate::Context;
use crate::wayland::clipboard::{Clipboard, Contents, PRIVATE};
use crate::wayland::idle::{Activity, InputWatch};
use crate::wayland::keymap::Stroke;

const MAX_CHARACTERS: usize = 200_000;
const MAX_CHORDS: usize = 100;
/// Input this long before a request is the person reaching for its key.
const REACHING_MS: i64 = 500;

/// The window that was last dictated to, and whether the person has touched anything since.
static DICTATED: Mutex<Option<(WindowId, InputWatch)>> = Mutex::new(None);
/// One action has the keyboard, the pointer and the focus at a time.
pub static TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

pub async fn write(cx: &Context<'_>, text: &str, submit: bool) -> Result<Outcome> {
    let (text, busy) = (text.replace("\r\n", "\n"), cx.service.hold().await);
    let total = text.chars().count();
    ensure!(
        total <= MAX_CHARACTERS,
        Error::invalid(format!("at most {MAX_CHARACTERS} characters are typed at once"))
    );
    cx.on_desktop(move |compositor, work, cancel| {
        let mut typist = Typist::begin(compositor, work, cancel)?;
        let mut typed = 0;
        let delivered = match Delivery::choose(&text, &typist.window, &work.action) {
            Delivery::Keys { before, text } => before
                .iter()
                .try_for_each(|chord| typist.chord(chord))
                .and_then(|()| typist.text(&text, &mut typed)),
            Delivery::Paste { chord, text } => {
                paste::paste(&mut typist, chord, &text, busy).map(|()| typed = total)
            }
        };
        let ended = delivered.and_then(|()| if submit { typist.press(&[Stroke::RETURN]) } else { Ok(()) });
        let window = typist.end();
        ended.map_err(|cause| stopped_typing(cause.into(), typed, total))?;
        let dictated = matches!(work.action, Action::Dictate(_)) && !submit;
        *DICTATED.lock().unwrap() = dictated.then(|| (window.address, InputWatch::start()));
        let outcome = Outcome::done(format!("Typed {total} characters into {}", window.class));
        Ok(outcome.with_data(json!({ "characters": total })))
    })
    .await
}

/// Neither the outcome nor an error tells a secret's length.
pub async fn write_secret(cx: &Context<'_>, submit: bool) -> Result<Outcome> {
    cx.on_desktop(move |compositor, work, cancel| {
        let secret: Vec<char> =
            work.terms.secret.as_ref().context("there is no such secret")?.expose().chars().collect();
        ensure!(
            !secret.iter().any(|c| c.is_control()),
            "this secret has a line break or tab, so it cannot be typed"
        );
        let mut typist = Typist::begin(compositor, work, cancel)?;
        let typed = typist.text(&secret, &mut 0);
        let ended = typed.and_then(|()| if submit { typist.press(&[Stroke::RETURN]) } else { Ok(()) });
        let window = typist.end();
        ended.map(|()| Outcome::done(format!("Typed the secret into {}", window.class)))
    })
    .await
}

pub async fn erase(cx: &Context<'_>, erase: Erase) -> Result<Outcome> {
    cx.on_desktop(move |compositor, work, cancel| {
        let target = work.target.window.as_ref().map(|window| window.address);
        let watch = DICTATED.lock().unwrap().take().filter(|(window, _)| Some(*window) == target);
        let asked_at = erase.asked_at.map_or(i64::MAX, |asked_at| asked_at - REACHING_MS);
        let known =
            |watch: &InputWatch| Some(watch.activity()).filter(|activity| *activity != Activity::Unknown);
        let activity = match &watch {
            Some((_, watch)) => crate::compositor::settle(Duration::from_secs(1), || Ok(known(watch)))?,
            None => None,
        };
        match activity {
            Some(Activity::None) => {}
            Some(Activity::Since(first)) if first.as_millisecond() >= asked_at => {}
            Some(_) => {
                bail!(Error::refused("you have typed or moved the mouse since, so nothing was erased"))
            }
            None => bail!(Error::refused("the cursor may have moved since, so nothing was erased")),
        }
        let mut typist = Typist::begin(compositor, work, cancel)?;
        let erased = typist.press(&vec![Stroke::BACKSPACE; (erase.characters as usize).min(MAX_CHARACTERS)]);
        let window = typist.end();
        erased.map(|()| Outcome::done(format!("Erased {} characters in {}", erase.characters, window.class)))
    })
    .await
}

pub fn chords(press: &PressKeys) -> Result<Vec<(Chord, Stroke)>, Error> {
    if !(1..=MAX_CHORDS).contains(&press.keys.len()) {
        return Err(Error::invalid(format!("give from 1 to {MAX_CHORDS} keys")));
    }
    let parsed = press.keys.iter().map(|text| text.parse::<Chord>());
    parsed.map(|chord| chord.and_then(|chord| Stroke::of(&chord).map(|stroke| (chord, stroke)))).collect()
}

pub async fn press(cx: &Context<'_>, press: &PressKeys) -> Result<Outcome> {
    let (chords, pause) =
        (chords(press)?, Duration::from_millis(press.delay_ms.unwrap_or(80).min(2000).into()));
    let message = format!("Pressed {}", press.keys.join(", "));
    cx.on_desktop(move |compositor, work, cancel| {
        let binds = compositor.binds()?;
        let bound = |stroke| binds.iter().find(|bind| !bind.release && Stroke::of(&bind.chord) == Ok(stroke));
        let reserved = chords.iter().find(|(chord, stroke)| chord.logo || bound(*stroke).is_some());
        if let Some((chord, _)) = reserved.filter(|_| !work.origin.is_person()) {
            bail!(Error::refused(format!(
                "{chord} belongs to the desktop, and a model's keys go only to a window"
            )));
        }
        *DICTATED.lock().unwrap() = None;
        let mut typist = Typist::begin(compositor, work, cancel)?;
        let pressed = chords.iter().enumerate().try_for_each(|(at, (_, stroke))| {
            std::thread::sleep(if at == 0 { Duration::ZERO } else { pause });
            match bound(*stroke) {
                Some(bind) => keybind::trigger_harmless(compositor, bind),
                None => typist.press(&[*stroke]),
            }
        });
        typist.end();
        pressed.map(|()| Outcome::done(message))
    })
    .await
}

pub async fn read_clipboard(cx: &Context<'_>) -> Result<Outcome> {
    cx.on_desktop(|_, work, _| {
        let mut clipboard = Clipboard::open()?;
        let private = clipboard.types.iter().any(|kind| kind == PRIVATE);
        ensure!(work.origin.is_person() || !private, Error::refused("the clipboard holds a password"));
        Ok(match clipboard.text()? {
            Some(text) => Outcome::done("Read the clipboard").with_data(text),
            None => Outcome::done("The clipboard holds no text"),
        })
    })
    .await
}

pub async fn write_clipboard(cx: &Context<'_>, text: &str) -> Result<Outcome> {
    let (contents, busy) = (Contents::text(text)?, cx.service.hold().await);
    cx.on_desktop(|_, _, _| {
        let mut clipboard = Clipboard::open()?;
        clipboard.offer(contents)?;
        clipboard.serve_until_replaced(busy);
        Ok(Outcome::done("Copied to the clipboard"))
    })
    .await
}
