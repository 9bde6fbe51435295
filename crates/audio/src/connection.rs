//! One short-lived connection to PipeWire. Each take makes its own, so a restarted server, a resume from
//! suspend or a new default device needs no recovery.

use std::cell::Cell;
use std::io::Cursor;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use pipewire::context::ContextRc;
use pipewire::core::CoreRc;
use pipewire::main_loop::MainLoopRc;
use pipewire::spa::param::ParamType;
use pipewire::spa::param::audio::{AudioFormat, AudioInfoRaw, MAX_CHANNELS};
use pipewire::spa::pod::serialize::PodSerializer;
use pipewire::spa::pod::{Object, Pod, Property, Value};
use pipewire::spa::sys::{SPA_AUDIO_CHANNEL_MONO, SPA_PARAM_BUFFERS_buffers};
use pipewire::spa::utils::{Direction, SpaTypes};
use pipewire::stream::{Stream, StreamFlags};

use crate::SAMPLE_RATE;

/// With the usual two, sound is lost whenever a busy machine wakes the reading thread a moment late.
const CAPTURE_BUFFERS: i32 = 32;
const NO_SERVER: &str = "PipeWire does not answer, so there is no microphone. Run `systemctl --user restart pipewire wireplumber`.";

pub struct Connection {
    pub main_loop: MainLoopRc,
    pub core: CoreRc,
}

impl Connection {
    pub fn open() -> Result<Self> {
        pipewire::init();
        let main_loop = MainLoopRc::new(None)?;
        let core = ContextRc::new(&main_loop, None).and_then(|context| context.connect_rc(None));
        Ok(Self { core: core.ok().context(NO_SERVER)?, main_loop })
    }

    /// Ends the running loop when it is called.
    pub fn quitter(&self) -> impl Fn() + use<> {
        let main_loop = self.main_loop.clone();
        move || main_loop.quit()
    }

    pub fn run_at_most(&self, limit: Duration) {
        let quit = self.quitter();
        let timer = self.main_loop.loop_().add_timer(move |_| quit());
        timer.update_timer(Some(limit), None);
        self.main_loop.run();
    }

    /// Waits until the server has answered everything asked so far.
    pub fn round_trip(&self) -> Result<()> {
        let answered = Rc::new(Cell::new(false));
        let (done, quit) = (answered.clone(), self.quitter());
        let listener = self.core.add_listener_local().done(move |_, _| {
            done.set(true);
            quit();
        });
        let _listener = listener.register();
        self.core.sync(0)?;
        self.run_at_most(Duration::from_secs(5));
        ensure!(answered.get(), NO_SERVER);
        Ok(())
    }
}

pub fn connect(stream: &Stream, direction: Direction) -> Result<()> {
    connect_with(stream, direction, SAMPLE_RATE, StreamFlags::empty())
}

/// PipeWire resamples and mixes down to the one format that is offered.
pub fn connect_with(stream: &Stream, direction: Direction, rate: usize, flags: StreamFlags) -> Result<()> {
    let mut info = AudioInfoRaw::new();
    info.set_format(AudioFormat::F32LE);
    info.set_rate(rate as u32);
    info.set_channels(1);
    // Without a position, it would be linked to the left channel alone.
    info.set_position([SPA_AUDIO_CHANNEL_MONO; MAX_CHANNELS]);
    let mut parameters = vec![pod(SpaTypes::ObjectParamFormat, ParamType::EnumFormat, info.into())?];
    if direction == Direction::Input {
        let count = Property::new(SPA_PARAM_BUFFERS_buffers, Value::Int(CAPTURE_BUFFERS));
        parameters.push(pod(SpaTypes::ObjectParamBuffers, ParamType::Buffers, vec![count])?);
    }
    let pods: Option<Vec<&Pod>> = parameters.iter().map(|bytes| Pod::from_bytes(bytes)).collect();
    let mut pods = pods.context("cannot describe the audio format")?;
    Ok(stream.connect(
        direction,
        None,
        flags | StreamFlags::AUTOCONNECT | StreamFlags::MAP_BUFFERS,
        &mut pods,
    )?)
}

fn pod(kind: SpaTypes, id: ParamType, properties: Vec<Property>) -> Result<Vec<u8>> {
    let object = Value::Object(Object { type_: kind.as_raw(), id: id.as_raw(), properties });
    Ok(PodSerializer::serialize(Cursor::new(Vec::new()), &object)?.0.into_inner())
}
