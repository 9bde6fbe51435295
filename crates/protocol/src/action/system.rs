use super::{Effect, Nature, payloads};
use crate::Capability;

payloads! {
    pub struct System {
        pub control: Control,
    }

    pub enum Control {
        Volume(Level),
        Brightness(Level),
        Switch { what: Feature, state: State },
        Media(Media),
        Power(Power),
        PowerProfile(PowerProfile),
        Status(Status),
        Theme(String),
        Lock,
        /// The desktop's own screenshot tool, for the person.
        Capture,
        NextWallpaper,
        Tv(TvKey),
        HomeEntity { entity: String, state: State },
        HomeScene(String),
    }

    /// In percent.
    #[derive(Copy)]
    pub enum Level {
        To(u8),
        By(i8),
    }

    #[derive(Copy, Eq)]
    pub enum Feature {
        Mute,
        MicrophoneMute,
        DoNotDisturb,
        NightLight,
        StayAwake,
        Wifi,
        Bluetooth,
        Recording,
    }

    #[derive(Copy, Eq)]
    pub enum State {
        On,
        Off,
        Toggle,
    }

    #[derive(Copy, Eq)]
    pub enum Media {
        Play,
        Pause,
        Next,
        Previous,
    }

    #[derive(Copy, Eq)]
    pub enum Power {
        Shutdown,
        Reboot,
        Logout,
        Suspend,
    }

    #[derive(Copy, Eq)]
    pub enum PowerProfile {
        Performance,
        Balanced,
        PowerSaver,
    }

    #[derive(Copy, Eq)]
    pub enum Status {
        Time,
        Date,
        Battery,
        Media,
        Volume,
    }

    #[derive(Copy, Eq)]
    pub enum TvKey {
        PowerOn,
        PowerOff,
        PlayPause,
        Home,
        Up,
        Down,
        Left,
        Right,
        Select,
        Back,
    }

    #[derive(Default)]
    pub struct Notify {
        pub message: String,
        /// Say it too, if a speech synthesiser is installed.
        #[serde(default)]
        pub aloud: bool,
    }
}

impl From<Control> for super::Action {
    fn from(control: Control) -> Self {
        System { control }.into()
    }
}

/// A variant's name as words: `PowerSaver` is "power saver".
fn words(variant: impl serde::Serialize) -> String {
    serde_json::to_value(variant).unwrap_or_default().as_str().unwrap_or_default().replace('_', " ")
}

fn adjust(what: &str, level: Level) -> String {
    match level {
        Level::To(percent) => format!("Set the {what} to {percent}%"),
        Level::By(step) => {
            format!("Turn the {what} {} {}%", if step < 0 { "down" } else { "up" }, step.unsigned_abs())
        }
    }
}

fn switch(what: &str, state: State) -> String {
    if state == State::Toggle { format!("Toggle {what}") } else { format!("Turn {what} {}", words(state)) }
}

impl Effect for System {
    fn nature(&self) -> Nature {
        match self.control {
            Control::Status(_) => Nature::headless(Capability::Observe).read_only(),
            Control::Power(_) => Nature::desktop(Capability::System).destructive_if(true),
            // Switching these opens a door.
            Control::HomeEntity { ref entity, .. } => Nature::desktop(Capability::System)
                .destructive_if(entity.starts_with("lock.") || entity.starts_with("alarm_control_panel.")),
            // These capture the screen unmasked.
            Control::Capture | Control::Switch { what: Feature::Recording, .. } => {
                Nature::desktop(Capability::Screenshot).unconfined_if(true)
            }
            _ => Nature::desktop(Capability::System),
        }
    }

    fn describe(&self) -> String {
        match &self.control {
            Control::Volume(level) => adjust("volume", *level),
            Control::Brightness(level) => adjust("brightness", *level),
            Control::Switch { what, state } => switch(&words(what), *state),
            Control::Media(Media::Play) => "Play".into(),
            Control::Media(Media::Pause) => "Pause".into(),
            Control::Media(track) => format!("Play the {} track", words(track)),
            Control::Power(Power::Shutdown) => "Shut down".into(),
            Control::Power(Power::Reboot) => "Restart the computer".into(),
            Control::Power(Power::Logout) => "Log out".into(),
            Control::Power(Power::Suspend) => "Suspend".into(),
            Control::PowerProfile(profile) => format!("Set the power profile to {}", words(profile)),
            Control::Status(status) => format!("Tell the {}", words(status)),
            Control::Theme(name) => format!("Set the theme to {name}"),
            Control::Lock => "Lock the screen".into(),
            Control::Capture => "Take a screenshot".into(),
            Control::NextWallpaper => "Show the next wallpaper".into(),
            Control::Tv(key) => format!("Press {} on the TV", words(key)),
            Control::HomeEntity { entity, state } => switch(entity, *state),
            Control::HomeScene(scene) => format!("Activate {scene}"),
        }
    }
}

impl Effect for Notify {
    fn nature(&self) -> Nature {
        Nature::headless(Capability::Notify)
    }

    fn describe(&self) -> String {
        "Show a notification".into()
    }

    fn detail(&self) -> Option<String> {
        Some(self.message.clone())
    }
}
