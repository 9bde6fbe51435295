//! One tab: its frames, and waiting for it.

use std::time::Duration;

use anyhow::{Result, bail};
use omatron_protocol::text::shorten;
use omatron_protocol::{Error, Outcome, web};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::devtools::{BROWSER, DevTools};
use super::guard::Guard;
use super::outline::{Node, Tree};
use super::watch::{Progress, Seen, Watch};
use crate::redact::Redactor;

/// How long a script gets to start a navigation after a click.
const REACTION: Duration = Duration::from_millis(60);
/// One that turns out to be a download never shows anything.
const NEW_TAB: Duration = Duration::from_secs(10);
const PARSING: Duration = Duration::from_secs(20);
/// Images and trackers are not worth more.
const LOADING: Duration = Duration::from_secs(1);
const MAX_FRAMES: usize = 50;

#[derive(Clone)]
pub struct Page {
    pub devtools: DevTools,
    pub session: String,
    id: String,
    watch: Watch,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Frame {
    pub session: String,
    pub id: String,
    /// Changes with each document that it loads.
    loader: String,
    /// Such as `https://example.org`. A frame without an address has that of the one around it.
    pub origin: Option<String>,
}

impl Frame {
    /// Without the path, where a form may have put a secret.
    pub fn site(&self) -> Option<String> {
        self.origin.as_ref().map(|origin| format!("{origin}/"))
    }
}

impl Page {
    pub fn newest(devtools: &DevTools, watch: &Watch) -> Option<Self> {
        let (session, id) = watch.borrow().tab().map(|tab| (tab.session.clone(), tab.id.clone()))?;
        Some(Self { devtools: devtools.clone(), session, id, watch: watch.clone() })
    }

    pub async fn call(&self, method: &str, params: Value) -> Result<Value> {
        self.devtools.call(&self.session, method, params).await
    }

    /// Starts an action. Its terms hold until the next one's replace them.
    pub fn begin(&self, guard: Guard, confirms: bool) {
        self.watch.send_modify(|seen| {
            (seen.guard, seen.confirms, seen.refusal, seen.notes) =
                (guard.into(), confirms, None, Vec::new());
            seen.opens_tab = false;
        });
    }

    /// The top one first.
    pub async fn frames(&self) -> Result<Vec<Frame>> {
        let of_tab = |seen: &Seen| -> Vec<String> {
            seen.targets.iter().filter(|it| it.tab == self.session).map(|it| it.session.clone()).collect()
        };
        let (sessions, mut frames) = (of_tab(&self.watch.borrow()), Vec::<Frame>::new());
        for session in sessions.iter().take(MAX_FRAMES) {
            let mut pending = match self.devtools.call(session, "Page.getFrameTree", json!({})).await {
                Ok(mut answer) => vec![answer["frameTree"].take()],
                Err(error) if *session == self.session => return Err(error),
                Err(_) => continue,
            };
            while let Some(mut tree) = pending.pop().filter(|_| frames.len() < MAX_FRAMES) {
                let text = |key: &str| tree["frame"][key].as_str().unwrap_or_default().to_owned();
                let origin_in = |key| web::parse(&text(key)).map(|url| url.origin().ascii_serialization());
                let inherited = || frames.iter().find(|frame| frame.id == text("parentId"))?.origin.clone();
                let origin = origin_in("url").or_else(|| origin_in("securityOrigin")).or_else(inherited);
                frames.push(Frame {
                    session: session.clone(),
                    id: text("id"),
                    loader: text("loaderId"),
                    origin,
                });
                if let Value::Array(children) = tree["childFrames"].take() {
                    pending.extend(children.into_iter().rev());
                }
            }
        }
        // The person may have opened a file or the settings in this window.
        if frames.first().is_some_and(|top| top.origin.is_none()) {
            let url = self.info().await?["url"].take();
            if url != "about:blank"
                && !url.as_str().is_some_and(|url| url.is_empty() || url.starts_with("http"))
            {
                return Err(Error::refused("the tab is not on an http or https page; open one").into());
            }
        }
        Ok(frames)
    }

    pub async fn accessible_nodes(&self, frame: &Frame) -> Result<Vec<Node>> {
        let asked = json!({"frameId": frame.id});
        match self.devtools.call_for(&frame.session, "Accessibility.getFullAXTree", asked).await {
            Ok(Tree { nodes }) => Ok(nodes),
            Err(error) if frame.id == self.id => Err(error),
            Err(_) => Ok(Vec::new()),
        }
    }

    async fn info(&self) -> Result<Value> {
        Ok(self.devtools.call(BROWSER, "Target.getTargetInfo", json!({"targetId": self.id})).await?["targetInfo"].take())
    }

    /// Its title and address.
    pub async fn heading(&self) -> Result<String> {
        // The browser's own copy of the title lags behind, and the page cannot answer while it is leaving.
        let asking = self.call("Runtime.evaluate", json!({"expression": "document.title"}));
        let own = timeout(LOADING, asking).await.ok().and_then(Result::ok).unwrap_or_default();
        let (info, redactor) = (self.info().await?, Redactor::load()?);
        let [title, url] = [own["result"].get("value").unwrap_or(&info["title"]), &info["url"]]
            .map(|text| shorten(&redactor.apply(text.as_str().unwrap_or_default()), 500));
        Ok(format!("{title:?} at {url}"))
    }

    pub async fn navigate(&self, url: &str) -> Result<()> {
        let answer = self.call("Page.navigate", json!({"url": url})).await?;
        if let Some(problem) = answer["errorText"].as_str() {
            if self.watch.borrow().refusal.is_some() {
                return Ok(());
            }
            if answer["isDownload"] == true {
                return Err(Error::refused("that address is a download, and downloads are turned off").into());
            }
            bail!("cannot open {url}: {problem}");
        }
        Ok(())
    }

    pub async fn give_time_to_react(&self) {
        let is_moving =
            |seen: &Seen| seen.tab().is_none_or(|tab| tab.id != self.id || tab.progress == Progress::Leaving);
        // The page's own clock, which runs late when the machine is busy.
        let pause = format!("new Promise(done => setTimeout(done, {}))", REACTION.as_millis());
        let mut seen = self.watch.subscribe();
        tokio::select! {
            _ = timeout(LOADING, self.call("Runtime.evaluate", json!({"expression": pause, "awaitPromise": true}))) => {}
            () = async { drop(seen.wait_for(is_moving).await) } => {}
        }
    }

    /// Waits for whatever an action set off, and tells where the browser is then.
    pub async fn arrival(&self, done: &str) -> Result<Outcome> {
        let has = |progress| {
            move |seen: &Seen| seen.refusal.is_some() || seen.tab().is_none_or(|tab| tab.progress >= progress)
        };
        let has_its_new_tab = |seen: &Seen| {
            let is_there = seen.tab().is_none_or(|tab| tab.id != self.id && !tab.is_fresh_popup);
            !seen.opens_tab || seen.refusal.is_some() || is_there
        };
        let mut seen = self.watch.subscribe();
        let _ = timeout(NEW_TAB, seen.wait_for(has_its_new_tab)).await.is_ok();
        let _ = timeout(PARSING, seen.wait_for(has(Progress::Parsed))).await.is_ok();
        let _ = timeout(LOADING, seen.wait_for(has(Progress::Loaded))).await.is_ok();
        // A popup may have begun to load only now.
        let is_parsed = timeout(PARSING, seen.wait_for(has(Progress::Parsed))).await.is_ok();

        let (mut refusal, mut notes) = (None, Vec::new());
        self.watch.send_modify(|seen| {
            (seen.confirms, refusal, notes) = (false, seen.refusal.take(), std::mem::take(&mut seen.notes));
        });
        if let Some(reason) = refusal {
            return Err(Error::refused(format!("the page was kept from going on: {reason}")).into());
        }
        let Some(page) = Self::newest(&self.devtools, &self.watch) else {
            return Ok(Outcome::done(format!("{done}; the last tab has closed")));
        };
        let (redactor, mut lines) = (Redactor::load()?, vec![page.heading().await?]);
        lines.extend(notes.iter().map(|note| shorten(&redactor.apply(note), 500)));
        let loading = if is_parsed { "" } else { "; the page is still loading" };
        Ok(Outcome::done(format!("{done}{loading}")).with_data(lines.join("\n")))
    }
}
