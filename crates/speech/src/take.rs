//! When the microphone is open: a state machine over keys, sound and time, without I/O.

use std::time::Duration;

/// A key that comes up sooner than this was tapped.
const TAP: Duration = Duration::from_millis(300);
/// Press and release are separate processes, so a release can overtake its press by this much.
const OVERTAKE: Duration = Duration::from_millis(200);
/// Presses closer than this come from a key that repeats.
const REPEAT: Duration = Duration::from_secs(1);
/// How long speech may run on after the release.
const TAIL: Duration = Duration::from_millis(500);
/// Long enough for a Bluetooth headset to wake.
const STALL: Duration = Duration::from_secs(6);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Command,
    Dictate,
    /// Dictation, and then Enter.
    Send,
    /// The answer to a question from Policy.
    Confirm,
    /// Text for the caller.
    Record,
}

impl Mode {
    /// As the HUD and the history know it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::Confirm => "confirm",
            Self::Dictate | Self::Send | Self::Record => "dictate",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub length: Duration,
    /// The silence after which a held key counts as stuck.
    pub held_silence: Duration,
    /// The silence that ends a take with no key held, before any speech and after some.
    pub opening_silence: Duration,
    pub closing_silence: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Press(Mode, Limits),
    Release,
    /// Ends the open take, or begins one that needs no key held.
    Toggle(Mode, Limits),
    /// Begins a take that no key asked for, unless one is open.
    Request(Mode, Limits),
    Cancel,
    Sound {
        speaking: bool,
    },
    MicrophoneLost,
    Tick,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Finished,
    Cancelled,
    /// No release came. The words are kept, and nothing acts on them.
    TimedOut,
    /// Likewise kept, since they may be cut short.
    MicrophoneLost,
}

/// What an input does: first `close`, then `open`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Change {
    pub close: Option<Ending>,
    pub open: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Grip {
    Held { pressed: Duration, may_be_tap: bool },
    Tapped,
    Toggled,
    Released { at: Duration },
}

#[derive(Debug)]
struct Open {
    mode: Mode,
    limits: Limits,
    grip: Grip,
    first_sound: Option<Duration>,
    last_sound: Duration,
    last_speech: Option<Duration>,
    speaking: bool,
}

/// A release whose press may still be on its way.
#[derive(Clone, Copy, Debug)]
struct EarlyRelease {
    at: Duration,
    ended_take: bool,
}

#[derive(Debug, Default)]
pub struct Takes {
    open: Option<Open>,
    early_release: Option<EarlyRelease>,
    /// A key is down whose press no longer holds a take, so its release means nothing.
    spent_press: bool,
}

impl Takes {
    /// `now` is any clock that never goes back.
    pub fn step(&mut self, now: Duration, input: Input) -> Change {
        let mut change = Change::default();
        match input {
            Input::Press(mode, limits) => change = self.press(now, mode, limits),
            Input::Release => self.release(now),
            Input::Toggle(mode, limits) => match &mut self.open {
                Some(open) if !matches!(open.grip, Grip::Released { .. }) => {
                    open.grip = Grip::Released { at: now };
                }
                _ => change = self.begin(now, mode, limits, Grip::Toggled),
            },
            Input::Request(mode, limits) if self.open.is_none() => {
                change = self.begin(now, mode, limits, Grip::Toggled);
            }
            Input::Cancel => change.close = self.close(Ending::Cancelled),
            Input::MicrophoneLost => change.close = self.close(Ending::MicrophoneLost),
            Input::Sound { speaking } => self.open.iter_mut().for_each(|open| open.hear(now, speaking)),
            Input::Request(..) | Input::Tick => {}
        }
        if let Some(ending) = self.open.as_ref().and_then(|open| open.due(now)).filter(|_| !change.open) {
            change.close = self.close(ending);
        }
        change
    }

    fn press(&mut self, now: Duration, mode: Mode, limits: Limits) -> Change {
        let early = self.early_release.take().filter(|release| now - release.at <= OVERTAKE);
        self.spent_press = false;
        if let Some(early) = early {
            return if early.ended_take {
                Change::default()
            } else {
                self.begin(now, mode, limits, Grip::Tapped)
            };
        }
        let held = |may_be_tap| Grip::Held { pressed: now, may_be_tap };
        let Some(open) = &mut self.open else { return self.begin(now, mode, limits, held(true)) };
        match open.grip {
            Grip::Released { .. } => return self.begin(now, mode, limits, held(true)),
            // People reach for the key to answer, although the microphone is open already.
            _ if (open.mode, mode) == (Mode::Confirm, Mode::Command) => open.grip = held(false),
            Grip::Held { pressed, .. } if open.mode == mode && now - pressed < REPEAT => {
                open.grip = held(false)
            }
            Grip::Held { .. } => return self.begin(now, mode, limits, held(false)),
            Grip::Tapped | Grip::Toggled => {
                // The send key ends a tapped dictation as the dictation key does.
                if (open.mode == Mode::Command) != (mode == Mode::Command) || open.mode == Mode::Confirm {
                    return self.begin(now, mode, limits, held(true));
                }
                open.grip = Grip::Released { at: now };
                self.spent_press = true;
            }
        }
        Change::default()
    }

    fn release(&mut self, now: Duration) {
        let spent = std::mem::take(&mut self.spent_press);
        let Some(open) = self.open.as_mut().filter(|open| !matches!(open.grip, Grip::Released { .. })) else {
            self.early_release = (!spent).then_some(EarlyRelease { at: now, ended_take: false });
            return;
        };
        if open.grip == Grip::Tapped {
            self.early_release = Some(EarlyRelease { at: now, ended_take: true });
        }
        open.grip = match open.grip {
            Grip::Held { pressed, may_be_tap: true } if now - pressed < TAP => Grip::Tapped,
            _ => Grip::Released { at: now },
        };
    }

    fn begin(&mut self, now: Duration, mode: Mode, limits: Limits, grip: Grip) -> Change {
        let (first_sound, last_speech) = (None, None);
        let open = Open { mode, limits, grip, first_sound, last_sound: now, last_speech, speaking: false };
        let ending = |old: Open| match old.grip {
            // Its release was lost, and what was said then may no longer be wanted.
            Grip::Held { .. } if old.mode == Mode::Command && old.is_stale(now) => Ending::TimedOut,
            _ => Ending::Finished,
        };
        Change { close: self.open.replace(open).map(ending), open: true }
    }

    fn close(&mut self, ending: Ending) -> Option<Ending> {
        self.spent_press |= matches!(self.open.take()?.grip, Grip::Held { .. });
        Some(ending)
    }
}

impl Open {
    fn hear(&mut self, now: Duration, speaking: bool) {
        if now - self.last_sound >= STALL {
            return;
        }
        self.first_sound.get_or_insert(now);
        (self.last_sound, self.speaking) = (now, speaking);
        if speaking {
            self.last_speech = Some(now);
        }
    }

    fn silence(&self, now: Duration) -> Duration {
        now - self.last_speech.or(self.first_sound).unwrap_or(now)
    }

    fn is_stale(&self, now: Duration) -> bool {
        self.silence(now) >= self.limits.opening_silence
    }

    fn due(&self, now: Duration) -> Option<Ending> {
        let limits = self.limits;
        let (enough_silence, ending) = match self.grip {
            Grip::Released { at } => return (!self.speaking || now - at >= TAIL).then_some(Ending::Finished),
            _ if now - self.last_sound >= STALL => return Some(Ending::MicrophoneLost),
            Grip::Held { .. } => (limits.held_silence, Ending::TimedOut),
            _ if self.last_speech.is_some() => (limits.closing_silence, Ending::Finished),
            _ => (limits.opening_silence, Ending::Finished),
        };
        if now - self.first_sound.unwrap_or(now) >= limits.length {
            // A command or an answer that runs into the limit is cut short, and may mean something else.
            let cut_short = matches!(self.mode, Mode::Command | Mode::Confirm | Mode::Send);
            return Some(if cut_short { Ending::TimedOut } else { ending });
        }
        (self.silence(now) >= enough_silence).then_some(ending)
    }
}

#[cfg(test)]
mod tests;
