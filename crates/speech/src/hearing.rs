//! Follows one take from its first sound to its text.

use omatron_audio::Source;
use omatron_audio::level::{meter, rms};
use omatron_protocol::{Error, Event, Result};
use omatron_service::Service;
use tokio::sync::oneshot;

use crate::listener::{Feed, Feeds};
use crate::media;
use crate::pieces::Pieces;
use crate::recognition::Recognition;
use crate::take::{Ending, Mode};

/// The level that the HUD shows as zero.
const FLOOR_DB: f32 = -60.0;

pub struct Hearing {
    pub service: Service,
    pub mode: Mode,
    pub recognition: Recognition,
    pub feeds: Feeds,
    pub pause_media: bool,
    /// The HUD shows it. A take from the phone page has that page instead.
    pub is_at_the_desk: bool,
    /// Told when sound flows, or why it will not.
    pub ready: Option<oneshot::Sender<Result<()>>>,
}

pub struct Heard {
    pub text: Result<String>,
    /// Why nothing may act on the text, if the take did not end as it should.
    pub cut_off: Option<Error>,
    pub audio: Vec<f32>,
    pub source: Option<Source>,
}

struct Progress {
    hearing: Hearing,
    pieces: Pieces,
    source: Option<Source>,
    frames: usize,
    ended: bool,
    cut_off: Option<Error>,
    paused: Option<media::Paused>,
}

impl Hearing {
    /// Fails if the take was cancelled.
    pub async fn hear(self) -> Result<Heard> {
        let recognition = self.recognition.clone();
        let (pieces, paused) =
            (Pieces::new(recognition.plan()), self.pause_media.then(|| media::pause(&self.service)));
        let mut take =
            Progress { hearing: self, pieces, source: None, frames: 0, ended: false, cut_off: None, paused };
        take.announce(false).await;
        // After a failure, decoding rests until the end, and is tried once more then.
        let mut failing = take.during(recognition.prepare()).await?.is_err();
        let text = loop {
            let ended = take.ended;
            let Some(frames) = take.pieces.next(ended).filter(|_| ended || !failing) else {
                if ended {
                    break Ok(take.pieces.text());
                }
                let feed = take.hearing.feeds.recv().await;
                take.feed(feed).await?;
                continue;
            };
            let decoding =
                recognition.decode(take.pieces.samples(&frames).into(), take.pieces.settled().into());
            match take.during(decoding).await? {
                Ok(decoded) => take.pieces.accept(frames, decoded.text, decoded.doubtful),
                Err(error) if ended => break Err(error.into()),
                Err(_) => failing = true,
            }
            take.show(Event::Heard { text: take.pieces.text() }).await;
        };
        if let Some(paused) = take.paused {
            // "Pause the music" must find it playing again.
            paused.resumed().await;
        }
        Ok(Heard { text, cut_off: take.cut_off, audio: take.pieces.into_audio(), source: take.source })
    }
}

impl Progress {
    /// Goes on taking sound in while `work` runs.
    async fn during<T>(&mut self, work: impl Future<Output = T>) -> Result<T> {
        let mut work = std::pin::pin!(work);
        loop {
            tokio::select! {
                biased;
                feed = self.hearing.feeds.recv(), if !self.ended => self.feed(feed).await?,
                done = &mut work => return Ok(done),
            }
        }
    }

    async fn feed(&mut self, feed: Option<Feed>) -> Result<()> {
        match feed.ok_or_else(Error::cancelled)? {
            Feed::Ready(source) => {
                self.source = Some(source);
                self.tell_caller(Ok(()));
                self.announce(true).await;
            }
            Feed::Frame { samples, voice } => {
                self.pieces.push(&samples, voice);
                self.frames += 1;
                if self.frames.is_multiple_of(2) {
                    self.show(Event::Level { level: meter(rms(&*samples), FLOOR_DB) }).await;
                }
            }
            Feed::End { ending, cause } => {
                self.ended = true;
                self.paused.iter().for_each(media::Paused::resume);
                self.tell_caller(cause.clone().map_or(Ok(()), Err));
                self.cut_off = match ending {
                    Ending::Finished => None,
                    Ending::Cancelled => return Err(cause.unwrap_or_else(Error::cancelled)),
                    Ending::TimedOut => Some(Error::failed("The microphone closed at its time limit.")),
                    Ending::MicrophoneLost => cause,
                };
                self.show(Event::Working).await;
            }
        }
        Ok(())
    }

    fn tell_caller(&mut self, result: Result<()>) {
        if let Some(ready) = self.hearing.ready.take() {
            let _ = ready.send(result);
        }
    }

    async fn announce(&self, ready: bool) {
        self.show(Event::Listening { mode: self.hearing.mode.name().into(), ready }).await;
    }

    async fn show(&self, event: Event) {
        if self.hearing.is_at_the_desk {
            self.hearing.service.emit(event).await;
        }
    }
}

impl Heard {
    /// The text of a take that ended as it should.
    pub fn whole_text(&self) -> Result<String> {
        self.cut_off.clone().map_or_else(|| self.text.clone(), Err)
    }
}
