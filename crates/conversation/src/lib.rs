//! `org.omatron.Conversation1`: spoken back-and-forth, and the phone page.

mod attach;
mod briefing;
mod call;
mod desk;
mod echo;
mod engine;
mod floor;
mod interface;
mod news;
mod peers;
mod phone;
mod sound;
mod switchboard;
mod tools;
mod transcript;

use std::process::ExitCode;

use omatron_protocol::bus::ServiceName;

pub fn main() -> ExitCode {
    omatron_service::run(ServiceName::Conversation, async |service| {
        let board = switchboard::Switchboard::new(service).await?;
        Ok(interface::Interface { phone: phone::Phone::new(board.clone()), board })
    })
}

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() }
}
