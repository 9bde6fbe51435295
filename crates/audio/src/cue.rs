//! The short tones that mark the start and the end of a take.

use std::f32::consts::{PI, TAU};
use std::time::Duration;

use anyhow::Result;
use pipewire::properties::properties;
use pipewire::spa::utils::Direction;
use pipewire::stream::StreamBox;

use crate::SAMPLE_RATE;
use crate::connection::{Connection, connect};
use crate::playback::fill;

const LENGTH: usize = SAMPLE_RATE * 70 / 1000;

#[derive(Clone, Copy, Debug)]
pub enum Cue {
    Start,
    Stop,
}

impl Cue {
    /// Plays on the default output, in the background.
    pub fn play(self) {
        std::thread::spawn(move || {
            if let Err(error) = play(self.samples()) {
                log::warn!("cannot play a cue: {error:#}");
            }
        });
    }

    fn samples(self) -> impl Iterator<Item = f32> {
        let hertz = match self {
            Self::Start => 880.0,
            Self::Stop => 587.0,
        };
        (0..LENGTH).map(move |at| {
            let envelope = (PI * at as f32 / LENGTH as f32).sin();
            0.2 * envelope * (TAU * hertz * at as f32 / SAMPLE_RATE as f32).sin()
        })
    }
}

fn play(samples: impl Iterator<Item = f32> + 'static) -> Result<()> {
    let connection = Connection::open()?;
    let properties = properties! {
        "media.type" => "Audio",
        "media.category" => "Playback",
        "media.role" => "Notification",
        "application.name" => "Omatron",
        "node.name" => "omatron-cue",
    };
    let stream = StreamBox::new(&connection.core, "Omatron cue", properties)?;
    let quit = connection.quitter();
    let _listener = stream
        .add_local_listener_with_user_data(samples.peekable())
        .process(|stream, samples| {
            if samples.peek().is_none() {
                let _ = stream.flush(true);
                return;
            }
            fill(stream, |_| samples);
        })
        .drained(move |_, _| quit())
        .register()?;
    connect(&stream, Direction::Output)?;
    connection.run_at_most(Duration::from_secs(3));
    Ok(())
}
