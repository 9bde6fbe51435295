//! Follows the browser's events: it checks each request, and keeps track of tabs and frames.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::watch;

use super::devtools::{BROWSER, DevTools};
use super::guard::Guard;

const MAX_NOTES: usize = 10;

/// A tab, or a frame that runs in another process.
pub struct Target {
    pub session: String,
    /// Also the id of its top frame.
    pub id: String,
    /// The session of its tab.
    pub tab: String,
    pub progress: Progress,
    /// A page opened it, and it has shown nothing yet.
    pub is_fresh_popup: bool,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Progress {
    Leaving,
    Parsed,
    Loaded,
}

#[derive(Default)]
pub struct Seen {
    /// The newest last.
    pub targets: Vec<Target>,
    pub guard: Arc<Guard>,
    /// Whether the action under way says yes to a page's question.
    pub confirms: bool,
    /// Why a tab was kept from going somewhere during that action.
    pub refusal: Option<String>,
    pub notes: Vec<String>,
    /// That action made a page open an address in a new tab.
    pub opens_tab: bool,
}

pub type Watch = watch::Sender<Seen>;

impl Seen {
    /// The one that actions go to.
    pub fn tab(&self) -> Option<&Target> {
        self.targets.iter().rfind(|target| target.session == target.tab)
    }

    fn note(&mut self, note: String) {
        if self.notes.len() < MAX_NOTES {
            self.notes.push(note);
        }
    }

    fn advance(&mut self, frame: &Value, progress: Progress) {
        self.targets
            .iter_mut()
            .filter(|target| *frame == target.id)
            .for_each(|target| target.progress = progress);
    }
}

/// New targets wait until they are set up, so that no page runs unwatched.
pub fn auto_attach() -> Value {
    let filter = json!([{"type": "page"}, {"type": "iframe"}]);
    json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter})
}

pub fn on_event(watch: &Watch, devtools: &DevTools, event: &Value) {
    let (session, params) = (event["sessionId"].as_str().unwrap_or(BROWSER), &event["params"]);
    watch.send_modify(|seen| match event["method"].as_str().unwrap_or_default() {
        "Fetch.requestPaused" => {
            tokio::spawn(check(watch.clone(), devtools.clone(), seen.guard.clone(), params.clone()));
        }
        "Target.attachedToTarget" => attach(seen, devtools, session, params),
        "Target.detachedFromTarget" => {
            seen.targets
                .retain(|target| params["sessionId"] != target.session && params["sessionId"] != target.tab);
        }
        "Page.frameRequestedNavigation" if params["disposition"] != "currentTab" => {}
        "Page.frameRequestedNavigation" | "Page.frameStartedLoading" => {
            seen.advance(&params["frameId"], Progress::Leaving);
        }
        "Page.windowOpen" => {
            let has_address = params["url"].as_str().is_some_and(|url| url.starts_with("http"));
            seen.opens_tab |= has_address && params["userGesture"] == true;
        }
        "Page.frameStoppedLoading" => seen.advance(&params["frameId"], Progress::Loaded),
        "Page.domContentEventFired" => {
            for target in seen.targets.iter_mut().filter(|target| target.session == session) {
                (target.progress, target.is_fresh_popup) = (Progress::Parsed, false);
            }
        }
        "Page.javascriptDialogOpening" => {
            let accept = seen.confirms || params["type"] == "alert" || params["type"] == "beforeunload";
            devtools.send(session, "Page.handleJavaScriptDialog", json!({"accept": accept}));
            let answer = if accept { "accepted" } else { "declined; click with accept_dialog to accept it" };
            let message = params["message"].as_str().unwrap_or_default();
            seen.note(format!("A dialog ({answer}): {message}"));
        }
        "Page.fileChooserOpened" => seen.note("File choosers are turned off.".into()),
        "Browser.downloadWillBegin" => seen.note("Downloads are turned off.".into()),
        _ => {}
    });
}

fn attach(seen: &mut Seen, devtools: &DevTools, parent: &str, params: &Value) {
    let (session, info) = (params["sessionId"].as_str().unwrap_or_default(), &params["targetInfo"]);
    devtools.send(session, "Page.enable", json!({}));
    devtools.send(session, "Page.setInterceptFileChooserDialog", json!({"enabled": true, "cancel": true}));
    // Its window is on another workspace, where a page would otherwise stop drawing.
    devtools.send(session, "Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
    devtools.send(session, "Target.setAutoAttach", auto_attach());
    devtools.send(session, "Runtime.runIfWaitingForDebugger", json!({}));
    let tab =
        seen.targets.iter().find(|target| target.session == parent).map_or(session, |it| &it.tab).to_owned();
    let is_fresh_popup = info["type"] == "page" && info["openerId"].is_string();
    let progress = if is_fresh_popup { Progress::Parsed } else { Progress::Loaded };
    let id = info["targetId"].as_str().unwrap_or_default().into();
    seen.targets.push(Target { session: session.into(), id, tab, progress, is_fresh_popup });
}

async fn check(watch: Watch, devtools: DevTools, guard: Arc<Guard>, paused: Value) {
    let (url, id) = (paused["request"]["url"].as_str().unwrap_or_default(), &paused["requestId"]);
    let is_navigation = paused["resourceType"] == "Document";
    let Err(reason) = (if is_navigation { guard.navigation(url).await } else { guard.resource(url) }) else {
        devtools.send(BROWSER, "Fetch.continueRequest", json!({"requestId": id}));
        return;
    };
    // An aborted navigation leaves the tab where it was.
    devtools.send(BROWSER, "Fetch.failRequest", json!({"requestId": id, "errorReason": "Aborted"}));
    watch.send_modify(|seen| {
        let is_its_tab =
            |target: &Target| is_navigation && paused["frameId"] == target.id && target.session == target.tab;
        let Some(at) = seen.targets.iter().position(is_its_tab) else {
            return seen.note(format!("Part of the page was blocked: {reason}"));
        };
        if seen.targets[at].is_fresh_popup {
            devtools.send(BROWSER, "Target.closeTarget", json!({"targetId": seen.targets.remove(at).id}));
        }
        seen.refusal = Some(reason);
    });
}
