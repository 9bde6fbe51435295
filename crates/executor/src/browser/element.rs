//! The elements that a model names by their refs, and what can be done to one.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use omatron_protocol::Error;
use serde_json::{Value, json};

use super::page::{Frame, Page};

const MAX_REFS: usize = 20_000;

/// An element keeps its ref while its document lives, and no ref is ever given to another.
#[derive(Default)]
pub struct Refs {
    known: HashMap<Frame, HashMap<u64, u64>>,
    last: u64,
    count: usize,
}

impl Refs {
    pub fn name(&mut self, frame: &Frame, node: u64) -> u64 {
        *self.known.entry(frame.clone()).or_default().entry(node).or_insert_with(|| {
            (self.last, self.count) = (self.last + 1, self.count + 1);
            self.last
        })
    }

    /// Forgets the documents that are gone, once there are many.
    pub fn keep(&mut self, frames: &[Frame]) {
        if self.count > MAX_REFS || frames.is_empty() {
            self.known.retain(|frame, _| frames.contains(frame));
            self.count = 0;
        }
    }

    pub async fn find(&self, reference: u64, page: &Page) -> Result<Element> {
        let node_in = |frame: Frame| {
            let (&node, _) = self.known.get(&frame)?.iter().find(|&(_, &known)| known == reference)?;
            Some(Element { page: page.clone(), frame, node })
        };
        page.frames()
            .await?
            .into_iter()
            .find_map(node_in)
            .with_context(|| format!("ref {reference} is {GONE}"))
    }
}

const GONE: &str = "not on this page any more; read it again";

pub struct Element {
    page: Page,
    pub frame: Frame,
    node: u64,
}

/// Goes to the element itself, so nothing that moves under a pointer meanwhile can get the click.
const CLICK: &str = r#"function () {
    const element = this instanceof Element ? this : this.parentElement;
    if (!element?.isConnected) return "gone";
    if (element.matches(":disabled, [aria-disabled=true]")) return "it is disabled";
    if (element instanceof HTMLOptionElement && element.closest("select")) {
        element.selected = true;
        for (const type of ["input", "change"]) element.closest("select").dispatchEvent(new Event(type, {bubbles: true}));
        return;
    }
    element.scrollIntoView({block: "nearest", inline: "nearest", behavior: "instant"});
    const box = element.getBoundingClientRect();
    const at = {bubbles: true, cancelable: true, composed: true, view: window, isPrimary: true, pointerType: "mouse",
        detail: 1, clientX: box.x + box.width / 2, clientY: box.y + box.height / 2};
    const send = (type, buttons = 0) => element.dispatchEvent(new PointerEvent(type, {...at, buttons}));
    send("pointerover"), send("mouseover"), send("pointerdown", 1);
    if (send("mousedown", 1)) element.focus?.({preventScroll: true});
    send("pointerup"), send("mouseup"), send("click");
}"#;

/// Checks and types in one turn of the page's thread, so the page cannot change the field in between.
const FILL: &str = r#"function (text, secretOrigin) {
    const field = this instanceof Element ? this : this.parentElement;
    if (!field?.isConnected) return "gone";
    if (field.matches(":disabled") || field.readOnly) return "it is disabled";
    field.focus();
    const isInput = field instanceof HTMLInputElement;
    if (secretOrigin !== null && !(isInput && field.type === "password" && origin === secretOrigin)) return "unsafe";
    const set = value => {
        field.value = value;
        for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, {bubbles: true}));
    };
    if (field instanceof HTMLSelectElement) {
        const option = [...field.options].find(it => [it.label, it.value].some(name => name.toLowerCase() === text.toLowerCase()));
        return option ? set(option.value) : "it has no such option";
    }
    if (isInput && /^(date|time|datetime-local|month|week|color|range)$/.test(field.type)) {
        const probe = Object.assign(field.cloneNode(), {value: text});
        return probe.value === text ? set(text) : `it takes a ${field.type} in standard form, such as 2027-01-31 or 14:30`;
    }
    if (!field.matches(":read-write")) return "it does not take text";
    const active = field.getRootNode().activeElement;
    if (active !== field && !(field.isContentEditable && active?.contains(field))) return "it does not take the focus";
    if (field.select) field.select(); else getSelection().selectAllChildren(field);
    if (!document.execCommand("insertText", false, text) && text) return "it did not take the text";
}"#;

impl Element {
    async fn call(&self, method: &str, params: Value) -> Result<Value> {
        self.page.devtools.call(&self.frame.session, method, params).await
    }

    /// Its role and name, for the approval card.
    pub async fn describe(&self) -> Result<String> {
        let asked = json!({"backendNodeId": self.node, "fetchRelatives": false});
        let answer = self
            .call("Accessibility.getPartialAXTree", asked)
            .await
            .ok()
            .with_context(|| format!("it is {GONE}"))?;
        let [role, name] =
            ["role", "name"].map(|key| answer["nodes"][0][key]["value"].as_str().unwrap_or_default());
        Ok(format!("{role} “{name}”"))
    }

    pub async fn click(&self) -> Result<()> {
        self.run(CLICK, json!([])).await
    }

    /// Replaces what the field holds.
    pub async fn fill(&self, text: &str, is_secret: bool, submit: bool) -> Result<()> {
        let origin = is_secret.then(|| self.frame.origin.clone().unwrap_or_default());
        self.run(FILL, json!([{"value": text}, {"value": origin}])).await?;
        for kind in ["keyDown", "keyUp"].into_iter().filter(|_| submit) {
            let text = if kind == "keyDown" { "\r" } else { "" };
            let enter = json!({"type": kind, "key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 13, "text": text});
            let pressed = self.page.call("Input.dispatchKeyEvent", enter).await;
            // The press may have closed the page.
            if kind == "keyDown" {
                pressed?;
            }
        }
        Ok(())
    }

    /// Runs apart from the page's scripts, which can neither see the arguments nor fake the checks.
    async fn run(&self, function: &str, arguments: Value) -> Result<()> {
        let world = self
            .call("Page.createIsolatedWorld", json!({"frameId": self.frame.id, "worldName": "omatron"}))
            .await?;
        let node = json!({"backendNodeId": self.node, "executionContextId": world["executionContextId"]});
        let object =
            self.call("DOM.resolveNode", node).await.ok().with_context(|| format!("it is {GONE}"))?;
        let call = json!({
            "objectId": object["object"]["objectId"],
            "functionDeclaration": function,
            "arguments": arguments,
            "userGesture": true,
        });
        let answer = self.call("Runtime.callFunctionOn", call).await?;
        match answer["result"]["value"].as_str() {
            _ if answer["exceptionDetails"].is_object() => bail!("that cannot be done to this element"),
            None => Ok(()),
            Some("gone") => bail!("it is {GONE}"),
            Some("unsafe") => Err(Error::refused("a secret is typed only into a password field").into()),
            Some(problem) => bail!("{problem}"),
        }
    }
}
