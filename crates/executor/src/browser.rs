//! Omatron's own Chromium, with its own profile, driven over a DevTools pipe.

mod chromium;
mod devtools;
mod element;
mod guard;
mod outline;
mod page;
mod watch;

use std::os::unix::fs::FileExt;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chromium::Chromium;
use element::Refs;
use guard::Guard;
use omatron_protocol::action::browser::{Open, Read, Screenshot};
use omatron_protocol::text::shorten;
use omatron_protocol::work::{Target, Work};
use omatron_protocol::{Action, Error, Outcome};
use page::Page;
use serde_json::json;
use tokio::sync::Mutex;

use crate::Context;
use crate::redact::Redactor;

/// For one action, so that a page that hangs cannot keep the browser from being closed.
const PATIENCE: Duration = Duration::from_secs(60);
const MAX_SCREENSHOT_HEIGHT: f64 = 8000.0;
const NOT_OPEN: &str = "the browser is not open; use desktop_browser_open";

/// One browser serves all clients, an action at a time.
#[derive(Default)]
pub struct Browser(Mutex<State>);

#[derive(Default)]
struct State {
    chromium: Option<Chromium>,
    refs: Refs,
}

impl Browser {
    pub async fn resolve(&self, action: &Action) -> Result<Target> {
        let site = match action {
            Action::BrowserOpen(Open { url: Some(url), .. }) => Some(guard::address(url)?.into()),
            Action::BrowserOpen(_) | Action::BrowserClose(_) => None,
            _ => return in_time(self.0.lock().await.target(action)).await,
        };
        Ok(Target { site, ..Target::default() })
    }

    pub async fn perform(&self, cx: &Context<'_>) -> Result<Outcome> {
        in_time(self.0.lock().await.perform(cx)).await
    }
}

async fn in_time<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let late = "the page does not answer; desktop_browser_close ends it";
    tokio::time::timeout(PATIENCE, work).await.ok().context(late)?
}

fn reference(action: &Action) -> Option<u64> {
    match action {
        Action::BrowserClick(click) => Some(click.r#ref),
        Action::BrowserType(typing) => Some(typing.r#ref),
        Action::BrowserTypeSecret(typing) => Some(typing.r#ref),
        _ => None,
    }
}

impl State {
    fn page(&self) -> Result<Page> {
        self.chromium.as_ref().filter(|it| it.is_running()).and_then(Chromium::page).context(NOT_OPEN)
    }

    async fn target(&self, action: &Action) -> Result<Target> {
        let page = self.page()?;
        let Some(reference) = reference(action) else {
            return Ok(Target {
                site: page.frames().await?.first().and_then(page::Frame::site),
                ..Target::default()
            });
        };
        let element = self.refs.find(reference, &page).await?;
        let detail = Redactor::load()?.apply(&element.describe().await?);
        Ok(Target { site: element.frame.site(), detail: Some(shorten(&detail, 300)), ..Target::default() })
    }

    async fn perform(&mut self, cx: &Context<'_>) -> Result<Outcome> {
        let (work, guard) = (cx.work, Guard::new(&cx.work.terms));
        match &work.action {
            Action::BrowserOpen(open) => return self.open(open, guard, cx).await,
            Action::BrowserClose(_) => return Ok(self.close().await),
            _ => {}
        }
        let (page, now) = (self.page()?, self.target(&work.action).await?);
        let is_same =
            now.site == work.target.site && (now.detail.is_none() || now.detail == work.target.detail);
        ensure!(is_same, Error::refused("the page changed after the check; read it again"));
        if let Some(site) = &now.site {
            guard.page(site).map_err(Error::refused)?;
        }
        let confirms = matches!(&work.action, Action::BrowserClick(click) if click.accept_dialog);
        page.begin(guard.clone(), confirms);
        let element = async |reference| self.refs.find(reference, &page).await;
        let done = match &work.action {
            Action::BrowserRead(read) => return self.read(read, &page, &guard).await,
            Action::BrowserScreenshot(shot) => return screenshot(shot, &page, &guard, work).await,
            Action::BrowserClick(click) => element(click.r#ref).await?.click().await.map(|()| "Clicked")?,
            Action::BrowserType(typing) => {
                element(typing.r#ref).await?.fill(&typing.text, false, typing.submit).await?;
                "Filled in the field"
            }
            Action::BrowserTypeSecret(typing) => {
                let secret = work.terms.secret.as_ref().context("no secret came with the request")?;
                element(typing.r#ref).await?.fill(secret.expose(), true, typing.submit).await?;
                "Filled in the secret"
            }
            _ => bail!("not an action of the browser"),
        };
        if !matches!(&work.action, Action::BrowserType(typing) if !typing.submit) {
            page.give_time_to_react().await;
        }
        page.arrival(done).await
    }

    async fn open(&mut self, open: &Open, guard: Guard, cx: &Context<'_>) -> Result<Outcome> {
        if let Some(url) = &cx.work.target.site {
            guard.navigation(url).await.map_err(Error::refused)?;
        }
        let page = match (self.page(), &self.chromium) {
            (Ok(_), Some(chromium)) if open.reuse_tab == Some(false) => chromium.new_page().await?,
            (Ok(page), _) => page,
            _ => {
                self.close().await;
                self.chromium = Some(Chromium::start(&cx.work.terms.browser, cx.service.hold().await).await?);
                self.page()?
            }
        };
        page.begin(guard, false);
        if let Some(url) = &cx.work.target.site {
            page.navigate(url).await?;
        }
        page.arrival("Opened the page").await
    }

    async fn close(&mut self) -> Outcome {
        self.refs.keep(&[]);
        match self.chromium.take() {
            Some(chromium) => chromium.close().await,
            None => return Outcome::done("The browser was not open"),
        }
        Outcome::done("Closed the browser")
    }

    async fn read(&mut self, read: &Read, page: &Page, guard: &Guard) -> Result<Outcome> {
        let (redactor, mut items) = (Redactor::load()?, Vec::new());
        let frames = page.frames().await?;
        self.refs.keep(&frames);
        for frame in &frames {
            if frame.site().is_none_or(|site| guard.page(&site).is_ok()) {
                let found = outline::items(&page.accessible_nodes(frame).await?, &redactor);
                items.extend(found.into_iter().filter(|item| item.fits(read)).map(|item| (frame, item)));
            }
        }
        let (total, max) = (items.len(), read.max.unwrap_or(200).min(5000) as usize);
        let mut lines = vec![page.heading().await?];
        lines.extend(
            items
                .iter()
                .take(max)
                .map(|(frame, item)| format!("[{}] {item}", self.refs.name(frame, item.node))),
        );
        let message = match total > max {
            true => format!("Read {max} of {total} elements; narrow with filter or roles, or raise max"),
            false => format!("Read {total} elements"),
        };
        Ok(Outcome::done(message).with_data(lines.join("\n")))
    }
}

async fn screenshot(shot: &Screenshot, page: &Page, guard: &Guard, work: &Work) -> Result<Outcome> {
    let redactor = Redactor::load()?;
    for frame in page.frames().await? {
        frame.site().map_or(Ok(()), |site| guard.page(&site)).map_err(Error::refused)?;
        let shows_secret =
            !redactor.is_empty() && outline::shows_secret(&page.accessible_nodes(&frame).await?, &redactor);
        ensure!(!shows_secret, Error::refused("the page shows a stored secret; read it instead"));
    }
    let mut options = json!({"format": "png", "optimizeForSpeed": true});
    if shot.full_page {
        let size = &page.call("Page.getLayoutMetrics", json!({})).await?["cssContentSize"];
        let [width, height] =
            ["width", "height"].map(|side| size[side].as_f64().map(|it| it.min(MAX_SCREENSHOT_HEIGHT)));
        options["captureBeyondViewport"] = true.into();
        options["clip"] = json!({"x": 0, "y": 0, "width": width, "height": height, "scale": 1});
    }
    let png = STANDARD
        .decode(page.call("Page.captureScreenshot", options).await?["data"].as_str().unwrap_or_default())?;
    let (mut file, mut message) =
        (crate::session::memory_file()?, "Took a screenshot of the page".to_owned());
    file.write_all_at(&png, 0)?;
    if shot.save {
        message += &format!(", saved as {}", crate::screenshot::keep(&mut file, work)?.display());
    }
    Ok(Outcome::done(message).with_image(file.into()))
}
