//! `omatronctl uninstall`: takes back what setup and the services added.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use omatron_protocol::bus::ServiceName;
use omatron_service::{files, paths};

use crate::consent::confirm;
use crate::setup::systemd::{self, systemctl};
use crate::setup::{bindings, plugin, shipped};
use crate::{connect, mcp, out};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Cancel all jobs, stop the services and remove what setup added. Your data stays
    Uninstall {
        /// Never ask
        #[arg(long, short)]
        yes: bool,
        /// Also delete your policy, settings, commands, secrets, history and speech models
        #[arg(long)]
        purge: bool,
    },
}

impl Command {
    pub async fn run(self) -> Result<()> {
        let Self::Uninstall { yes, purge } = self;
        if !yes {
            let data = if purge { ", and delete all its data" } else { "" };
            confirm(&format!("Cancel Omatron's jobs, remove its services{data}?"), "nothing was removed")?;
        }
        let bus = connect().await?;
        plugin::remove()?;
        mcp::install::uninstall(Vec::new()).unwrap_or_else(|error| eprintln!("{error:#}"));
        // Without their files, the services cannot be started again while they stop.
        shipped::remove_for_user()?;
        remove_job_units()?;
        systemd::reload(&bus).await?;
        systemctl(&["stop", "omatron-*"])?;
        systemctl(&["reset-failed", "omatron-*"])?;
        cancel_jobs()?;
        remove_folder(&paths::runtime())?;
        out!("Stopped the services and timers, and removed the files that setup added.");

        let data = [paths::config(), paths::state(), paths::data()];
        if purge {
            data.iter().try_for_each(|folder| remove_folder(folder))?;
            out!("Deleted your data.");
        } else {
            let kept: Vec<_> = data
                .iter()
                .filter(|folder| folder.exists())
                .map(|folder| folder.display().to_string())
                .collect();
            out!("Kept your data (--purge deletes it): {}", kept.join(", "));
        }
        tell_what_is_left()
    }
}

/// Scheduler keeps its timer among the user's own units.
fn remove_job_units() -> Result<()> {
    let units = paths::config_home().join("systemd/user");
    let wants = fs::read_dir(&units).into_iter().flatten().flatten().map(|entry| entry.path());
    for folder in wants.filter(|path| path.extension().is_some_and(|kind| kind == "wants")).chain([units]) {
        ["omatron-jobs.timer", "omatron-jobs.service"]
            .iter()
            .try_for_each(|unit| files::remove(&folder.join(unit)))?;
    }
    Ok(())
}

/// Not through the gate, since leaving must work while it is switched off or broken. The files are set
/// aside, because a routine's script is the user's own work.
fn cancel_jobs() -> Result<()> {
    let jobs = paths::state().join("jobs");
    if fs::read_dir(&jobs).is_ok_and(|mut entries| entries.next().is_some()) {
        let aside = jobs.with_file_name(format!(
            "jobs-cancelled-{}",
            jiff::ZonedDateTime::now().strftime("%Y%m%d-%H%M%S")
        ));
        fs::rename(&jobs, &aside).with_context(|| format!("cannot move {}", jobs.display()))?;
        out!("Cancelled the jobs. Their files are in {}.", aside.display());
    }
    Ok(())
}

fn remove_folder(folder: &Path) -> Result<()> {
    if !folder.exists() {
        return Ok(());
    }
    fs::remove_dir_all(folder).with_context(|| format!("cannot remove {}", folder.display()))
}

fn tell_what_is_left() -> Result<()> {
    let lines = bindings::lines("omatron");
    if !lines.is_empty() {
        out!("\nDelete these keybind lines:\n{}", lines.join("\n"));
    }
    let programs = paths::sibling("");
    let removal = if shipped::are_packaged() {
        "remove the package omatron with pacman or apt".into()
    } else if programs.with_file_name(".crates.toml").exists() {
        "cargo uninstall omatron".into()
    } else {
        let names = ServiceName::ALL.map(ServiceName::program).join(",");
        format!("rm {}{{omatronctl,{names}}}", shlex::try_quote(&programs.to_string_lossy())?)
    };
    out!("\nTo remove the programs: {removal}");
    Ok(())
}
