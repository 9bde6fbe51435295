//! `omatronctl talk` and `phone`.

use anyhow::Result;
use omatron_protocol::bus::conversation::{CallState, ConversationProxy, Phase, PhoneLink};
use qrcode::render::unicode::Dense1x2;
use qrcode::{EcLevel, QrCode};
use serde_json::json;
use tokio::io::AsyncWriteExt;

use crate::{connect, out};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start a spoken conversation, or end it
    #[command(args_conflicts_with_subcommands = true)]
    Talk {
        #[command(subcommand)]
        verb: Option<TalkVerb>,
        /// Give the call to a coding agent, by JSON lines on standard input and output
        #[arg(long)]
        attach: bool,
    },
    /// Serve the phone page on the local network, and show its link and QR code
    #[command(args_conflicts_with_subcommands = true)]
    Phone {
        #[command(subcommand)]
        verb: Option<PhoneVerb>,
        /// The address of this computer to listen on, with or without a port
        #[arg(long, value_name = "ADDRESS")]
        bind: Option<String>,
        /// Print an object with "url"
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Subcommand)]
pub enum TalkVerb {
    /// Start a call, unless one is under way
    Start,
    /// End the call
    Stop,
    /// Close the microphone, and discard what it captured
    Mute,
    /// Open the computer's microphone again
    Unmute,
    /// Type a turn into the call
    Say {
        #[arg(required = true, allow_negative_numbers = true)]
        text: Vec<String>,
    },
    /// Show whether a call is under way
    Status {
        #[arg(long)]
        json: bool,
    },
    /// Try the engine with its key and model. The microphone stays closed
    Check,
}

#[derive(clap::Subcommand)]
pub enum PhoneVerb {
    /// Close the page. Its link never works again
    Stop,
    /// Show the link, if the page is being served
    Status {
        /// Print an object with "url", "expiresAt", "browsers" and the rows of the "code", or null
        #[arg(long)]
        json: bool,
    },
}

impl Command {
    pub async fn run(self) -> Result<()> {
        let conversation = ConversationProxy::new(&connect().await?).await?;
        match self {
            Self::Talk { attach: true, .. } => attach(&conversation).await?,
            Self::Talk { verb, .. } => talk(&conversation, verb).await?,
            Self::Phone { verb: None, bind, json } => {
                let link = conversation.open_phone(&bind.unwrap_or_default()).await?.0;
                if json { out!("{}", json!({"url": link.url})) } else { show(&link)? }
            }
            Self::Phone { verb: Some(PhoneVerb::Stop), .. } => conversation.close_phone().await?,
            Self::Phone { verb: Some(PhoneVerb::Status { json }), .. } => match conversation.phone().await?.0
            {
                Some(link) if json => {
                    let mut status = json!(link);
                    status["code"] =
                        code(&link)?.render().dark_color('#').light_color(' ').build().lines().collect();
                    out!("{status}");
                }
                Some(link) => show(&link)?,
                None => out!("{}", if json { "null" } else { "The phone page is off." }),
            },
        }
        Ok(())
    }
}

async fn talk(conversation: &ConversationProxy<'_>, verb: Option<TalkVerb>) -> Result<()> {
    match verb {
        None => conversation.toggle().await?,
        Some(TalkVerb::Start) => conversation.start().await?,
        Some(TalkVerb::Stop) => conversation.stop().await?,
        Some(TalkVerb::Mute) => conversation.set_muted(true).await?,
        Some(TalkVerb::Unmute) => conversation.set_muted(false).await?,
        Some(TalkVerb::Say { text }) => return Ok(conversation.say(&text.join(" ")).await?),
        Some(TalkVerb::Check) => return print(conversation.check().await?),
        Some(TalkVerb::Status { json: true }) => return print(json!(conversation.state().await?.0)),
        Some(TalkVerb::Status { json: false }) => {}
    }
    print(match conversation.state().await?.0 {
        CallState { phase: Phase::Off, .. } => "No call is under way.",
        CallState { phase: Phase::Connecting | Phase::Reconnecting, .. } => "The call is connecting.",
        CallState { muted: true, .. } => "The call is muted.",
        CallState { phone: true, .. } => "The call is live, on the phone page.",
        _ => "The call is live.",
    })
}

fn print(line: impl std::fmt::Display) -> Result<()> {
    out!("{line}");
    Ok(())
}

async fn attach(conversation: &ConversationProxy<'_>) -> Result<()> {
    let (ours, theirs) = omatron_service::socket::pair()?;
    let (mut from_call, mut to_call) = ours.into_split();
    tokio::spawn(async move {
        let _ = tokio::io::copy(&mut tokio::io::stdin(), &mut to_call).await;
        to_call.shutdown().await
    });
    // The bus may keep a copy of the other end, so the reply marks the end and not the stream.
    let mut stdout = tokio::io::stdout();
    let mut copied = std::pin::pin!(tokio::io::copy(&mut from_call, &mut stdout));
    let mut call = std::pin::pin!(conversation.attach(theirs));
    tokio::select! {
        _ = &mut copied => Ok(call.await?),
        ended = &mut call => {
            let _ = tokio::time::timeout(std::time::Duration::from_millis(200), copied).await;
            Ok(ended?)
        }
    }
}

fn code(link: &PhoneLink) -> Result<QrCode> {
    QrCode::with_error_correction_level(&link.url, EcLevel::L).map_err(anyhow::Error::msg)
}

fn show(link: &PhoneLink) -> Result<()> {
    // Black on white, whatever the terminal's own colours.
    for row in code(link)?.render::<Dense1x2>().build().lines() {
        out!("\x1b[38;5;16;48;5;231m{row}\x1b[0m");
    }
    let end =
        jiff::Timestamp::from_millisecond(link.expires_at)?.to_zoned_datetime(jiff::tz::TimeZone::system());
    out!("\n{}\n", link.url);
    if link.url.starts_with("https://127.") {
        out!("Only this computer can open that address. Join a network, or give --bind.");
    }
    out!("Your phone will warn that the certificate is self-signed: accept it once.");
    out!(
        "Whoever has this link acts as you until {}, or until `omatronctl phone stop`.",
        end.strftime("%a %H:%M")
    );
    Ok(())
}
