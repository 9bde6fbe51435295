//! Sends keys to one window, and stops as soon as they could go anywhere else.

use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use omatron_protocol::desktop::Window;
use omatron_protocol::work::Work;
use omatron_protocol::{Action, Error};
use tokio_util::sync::CancellationToken;

use crate::compositor::{Compositor, KeyboardHold};
use crate::visit::Visit;
use crate::wayland::keyboard::Keyboard;
use crate::wayland::keymap::{BLANK_KEY, GUARD, Keymap, Stroke};
use crate::wayland::seat;
use crate::window;

/// This many strokes fit one write to the compositor, which handles it without a break.
const STROKES_AT_ONCE: usize = 32;
/// A model types this much at once, and the rest slowly enough to be cancelled.
const MODEL_BURST: usize = 256;
const MODEL_PAUSE: Duration = Duration::from_millis(25);
const RECHECK: Duration = Duration::from_millis(20);
const DRIFTED: &str = "the focus moved to another window";

pub struct Typist<'a> {
    pub window: Window,
    compositor: &'a dyn Compositor,
    work: &'a Work,
    cancel: &'a CancellationToken,
    keyboard: Keyboard,
    visit: Visit<'a>,
    checked: Instant,
    _turn: tokio::sync::MutexGuard<'static, ()>,
}

impl<'a> Typist<'a> {
    pub fn begin(
        compositor: &'a dyn Compositor,
        work: &'a Work,
        cancel: &'a CancellationToken,
    ) -> Result<Self> {
        let _turn = super::TURN.blocking_lock();
        let seen = compositor.snapshot()?;
        let window = seen.still(work.target.window.as_ref())?.clone();
        let person = work.origin.is_person();
        ensure!(person || !window.own, Error::refused("a model's input never goes to Omatron's own windows"));
        seat::prepare(window.pid)?;
        let mut keyboard = Keyboard::plug_in()?;
        keyboard.load(Keymap::default())?;
        compositor.await_released_modifiers(&mut || {
            ensure!(!cancel.is_cancelled(), Error::cancelled());
            keyboard.press([Stroke { code: BLANK_KEY, modifiers: GUARD }])
        })?;
        let visit = Visit::begin(compositor, &seen, &window, person)?;
        // Hyprland still calls a window focused while a panel has the keyboard.
        if compositor.overlays()?.iter().flatten().any(|overlay| overlay.keyboard == KeyboardHold::OnDemand) {
            window::focus(compositor, &window)?;
        }
        keyboard.watch_focus()?;
        let mut typist =
            Self { window, compositor, work, cancel, keyboard, visit, checked: Instant::now(), _turn };
        typist.check_desktop()?;
        Ok(typist)
    }

    /// Counts in `typed` what has arrived, so that the rest is known after an error.
    pub fn text(&mut self, text: &[char], typed: &mut usize) -> Result<()> {
        while *typed < text.len() {
            let (keymap, strokes) = Keymap::for_start_of(&text[*typed..]);
            self.keyboard.load(keymap)?;
            for part in strokes.chunks(STROKES_AT_ONCE) {
                if *typed >= MODEL_BURST && !self.work.origin.is_person() {
                    std::thread::sleep(MODEL_PAUSE);
                }
                self.send(part, GUARD)?;
                *typed += part.len();
            }
        }
        Ok(())
    }

    /// One of Omatron's own choosing, such as a paste key. A terminal would not know it under the guard.
    pub fn chord(&mut self, chord: &str) -> Result<()> {
        self.keyboard.load(Keymap::default())?;
        self.send(&[Stroke::of(&chord.parse()?)?], 0)
    }

    pub fn press(&mut self, strokes: &[Stroke]) -> Result<()> {
        let guard = if self.work.origin.is_person() { 0 } else { GUARD };
        self.keyboard.load(Keymap::default())?;
        strokes.chunks(STROKES_AT_ONCE).try_for_each(|part| self.send(part, guard))
    }

    /// Gives the keyboard back, and the focus too unless it has moved on.
    pub fn end(self) -> Window {
        drop(self.visit);
        self.keyboard.unplug_soon();
        self.window
    }

    fn send(&mut self, strokes: &[Stroke], guard: u32) -> Result<()> {
        if self.checked.elapsed() > RECHECK {
            self.check_desktop()?;
        }
        ensure!(self.keyboard.kept_focus()?, DRIFTED);
        ensure!(!self.cancel.is_cancelled(), Error::cancelled());
        if self.compositor.activates_quietly() {
            self.keyboard.pin_focus();
        }
        self.keyboard.press(strokes.iter().map(|stroke| stroke.with(guard)))
    }

    /// What takes the keyboard without taking the focus: the lock screen, and layer surfaces.
    fn check_desktop(&mut self) -> Result<()> {
        ensure!(!self.compositor.locked()?, Error::refused("the screen is locked"));
        // "Press escape" is meant for whatever is in front.
        let wherever = self.work.origin.is_person() && matches!(self.work.action, Action::Key(_));
        let overlays = self.compositor.overlays()?.unwrap_or_default();
        if let Some(holder) =
            overlays.iter().find(|overlay| overlay.keyboard == KeyboardHold::Exclusive && !wherever)
        {
            bail!(Error::refused(format!("{} has the keyboard; close it first", holder.namespace)));
        }
        ensure!(self.compositor.snapshot()?.still(Some(&self.window))?.focused, DRIFTED);
        self.checked = Instant::now();
        Ok(())
    }
}
