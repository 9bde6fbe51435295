//! Starts and ends the browser's process.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};
use omatron_protocol::work::BrowserTerms;
use omatron_service::{Busy, files, paths};
use serde_json::json;
use tokio::process::Child;
use tokio::time::timeout;

use super::devtools::{BROWSER, DevTools};
use super::page::Page;
use super::watch::{self, Watch};
use crate::launch::Placement;

const PROGRAMS: [&str; 6] =
    ["chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "brave", "brave-browser"];

/// By this Executor knows the window as Omatron's own.
const CLASS: &str = "omatron-browser";

const FLAGS: [&str; 12] = [
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-default-browser-check",
    "--hide-crash-restore-bubble",
    "--password-store=basic",
    "--deny-permission-prompts",
    "--disable-extensions",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-backgrounding-occluded-windows",
    // A page that comes back from memory would pass no check.
    "--disable-back-forward-cache",
];

/// Chromium reads descriptor 3 and writes 4. The arguments stay arguments.
const WITH_PIPE: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#;

pub struct Chromium {
    process: Child,
    devtools: DevTools,
    watch: Watch,
}

impl Chromium {
    /// `busy` is kept for as long as the browser runs.
    pub async fn start(terms: &BrowserTerms, busy: Busy) -> Result<Self> {
        let (program, folder) = (program(&terms.command)?, paths::state().join("browser"));
        prepare(&folder)?;
        let placement = if terms.headless { None } else { Some(Placement::for_model().await?) };
        let mut command = crate::session::command("sh");
        command.args(["-c", WITH_PIPE]).arg(&program).args(FLAGS).arg(format!("--class={CLASS}"));
        command.arg(format!("--user-data-dir={}", folder.join("profile").display()));
        command.args([if terms.headless { "--headless" } else { "--ozone-platform=wayland" }, "about:blank"]);
        // Away from the person's flags and extensions, their keyring and portals, and their other apps.
        command.env("XDG_CONFIG_HOME", folder.join("config")).env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        command.env("PATH", format!("{}:{}", folder.join("bin").display(), omatron_sandbox::PATH));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
        let mut process = command.spawn().with_context(|| format!("cannot start {}", program.display()))?;
        if let Some((placement, pid)) = placement.as_ref().zip(process.id()) {
            placement.expect(pid, CLASS).await?;
        }

        let (input, output) = process.stdin.take().zip(process.stdout.take()).context("no pipe")?;
        let watch = Watch::default();
        let for_events = (watch.clone(), busy);
        let devtools = DevTools::start(input, output, move |devtools, event| {
            let (watch, _busy) = &for_events;
            watch::on_event(watch, devtools, event);
        });
        let chromium = Self { process, devtools, watch };
        chromium.take_control().await.with_context(|| format!("{} did not start", program.display()))?;
        if let Some(placement) = placement {
            placement.adopt(|window| window.class == CLASS).await?;
        }
        Ok(chromium)
    }

    async fn take_control(&self) -> Result<()> {
        let call = async |method, params| self.devtools.call(BROWSER, method, params).await;
        call("Fetch.enable", json!({"patterns": [{"urlPattern": "*"}]})).await?;
        call("Browser.setDownloadBehavior", json!({"behavior": "deny", "eventsEnabled": true})).await?;
        call("Target.setAutoAttach", watch::auto_attach()).await?;
        self.watch.subscribe().wait_for(|seen| seen.tab().is_some()).await?;
        Ok(())
    }

    pub fn is_running(&self) -> bool {
        self.devtools.is_open()
    }

    /// The newest tab.
    pub fn page(&self) -> Option<Page> {
        Page::newest(&self.devtools, &self.watch)
    }

    pub async fn new_page(&self) -> Result<Page> {
        // In the background, since a tab in front asks the compositor for the focus.
        let options = json!({"url": "about:blank", "background": true});
        let id = &self.devtools.call(BROWSER, "Target.createTarget", options).await?["targetId"];
        self.watch.subscribe().wait_for(|seen| seen.targets.iter().any(|target| *id == target.id)).await?;
        self.page().context("the new tab has closed")
    }

    /// Politely at first, so that it saves its cookies.
    pub async fn close(mut self) {
        self.devtools.send(BROWSER, "Browser.close", json!({}));
        if timeout(Duration::from_secs(5), self.process.wait()).await.is_err() {
            let _ = self.process.kill().await;
        }
    }
}

fn program(configured: &str) -> Result<PathBuf> {
    if !configured.is_empty() {
        let found = which::which(paths::expand(configured));
        return found.with_context(|| format!("browser.command in the policy is {configured:?}"));
    }
    let found = PROGRAMS.iter().find_map(|name| which::which(name).ok());
    found.context("no Chromium is installed; install one, or set browser.command in the policy")
}

fn prepare(folder: &Path) -> Result<()> {
    let preferences = folder.join("profile/Default/Preferences");
    if !preferences.exists() {
        let off = json!({"enabled": false});
        let settings = json!({
            "credentials_enable_service": false,
            "autofill": {"profile_enabled": false, "credit_card_enabled": false},
            // Loading ahead would fetch pages that were never checked.
            "net": {"network_prediction_options": 2},
            "printing": off,
            "translate": off,
        });
        files::write(&preferences, settings.to_string())?;
    }
    // Chromium hands a mailto: link to these without asking.
    files::create_folder(&folder.join("bin"))?;
    for opener in ["bin/xdg-open", "bin/xdg-email"].map(|name| folder.join(name)) {
        if !opener.is_symlink() {
            std::os::unix::fs::symlink("/bin/false", opener)?;
        }
    }
    Ok(())
}
