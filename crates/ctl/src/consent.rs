//! A yes or no on the terminal.

use std::io::IsTerminal;

use anyhow::{Result, ensure};
use omatron_protocol::Error;

/// Anything but a yes is a refusal.
pub fn confirm(question: &str, refusal: &str) -> Result<()> {
    ensure!(std::io::stdin().is_terminal(), Error::invalid("there is no terminal to ask on: add --yes"));
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    ensure!(matches!(&*answer.trim().to_lowercase(), "y" | "yes"), Error::refused(refusal));
    Ok(())
}
