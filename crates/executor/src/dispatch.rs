//! Hands each action to the module that knows it.

use anyhow::{Result, bail};
use omatron_protocol::work::Target;
use omatron_protocol::{Action, Error, Origin, Outcome};
use omatron_service::Service;

use crate::input::{self, keybind, mouse};
use crate::{Context, arrange, command, launch, screenshot, system, window, workspace};

/// What lasts from one action to the next.
pub struct Dispatch {
    pub service: Service,
    browser: crate::browser::Browser,
}

impl Dispatch {
    pub fn new(service: Service) -> Self {
        Self { browser: Default::default(), service }
    }

    pub async fn resolve(&self, action: &Action, origin: &Origin) -> Result<Target> {
        match action {
            Action::Window(change) => window::resolve(change).await,
            Action::Workspace(switch) => workspace::resolve(switch, origin).await,
            Action::Arrange(arrange) => arrange::resolve(arrange, origin).await,
            Action::Launch(app) => launch::resolve(app, origin).await,
            Action::OpenUrl(open) => launch::resolve(&launch::of_url(&open.url)?, origin).await,
            Action::Command(run) => command::resolve(run),
            Action::Key(press) => Ok(input::chords(press).map(|_| Target::default())?),
            Action::Keybind(bind) => keybind::resolve(bind.name.clone(), origin.is_person()).await,
            Action::Mouse(action) => mouse::resolve(action.clone()).await,

            Action::Run(run) => crate::run::resolve(run),
            Action::Write(write) => crate::files::resolve(action, &write.path).await,
            Action::Edit(edit) => crate::files::resolve(action, &edit.path).await,
            Action::UndoWrite(undo) => crate::files::resolve(action, &undo.path).await,
            _ if action.is_in_browser() => self.browser.resolve(action).await,
            _ => Ok(Target::default()),
        }
    }

    pub async fn perform(&self, cx: &Context<'_>) -> Result<Outcome> {
        match &cx.work.action {
            Action::Window(change) => window::perform(cx, change.clone()).await,
            Action::Workspace(switch) => workspace::perform(cx, switch.clone()).await,
            Action::Arrange(arrange) => arrange::perform(cx, arrange.clone()).await,
            Action::System(action) => system::perform(cx, &action.control).await,
            Action::Notify(notice) => system::notify(&self.service, notice).await,
            Action::Screenshot(request) => screenshot::perform(cx, request.clone()).await,
            Action::Launch(app) => launch::perform(cx, app).await,
            Action::OpenUrl(open) => launch::perform(cx, &launch::of_url(&open.url)?).await,
            Action::Command(run) => command::perform(cx, run).await,
            Action::Type(typing) => input::write(cx, &typing.text, typing.submit).await,
            Action::Dictate(words) => input::write(cx, &words.text, words.submit).await,
            Action::TypeSecret(secret) => input::write_secret(cx, secret.submit).await,
            Action::Erase(erase) => input::erase(cx, erase.clone()).await,
            Action::Key(press) => input::press(cx, press).await,
            Action::Keybinds(list) => keybind::list(list.query.as_deref()).await,
            Action::Keybind(bind) => keybind::perform(cx, bind.name.clone()).await,
            Action::Mouse(action) => mouse::perform(cx, action.clone()).await,
            Action::ClipboardRead(_) => input::read_clipboard(cx).await,
            Action::ClipboardWrite(copy) => input::write_clipboard(cx, &copy.text).await,

            Action::Run(run) => crate::run::perform(run, cx).await,
            Action::Write(_) | Action::Edit(_) | Action::UndoWrite(_) => crate::files::perform(cx.work).await,
            Action::Memory(request) => crate::memory::perform(request, cx).await,
            Action::ReadWindow(_) => crate::accessibility::read(cx.work).await,
            Action::ClickNamed(click) => crate::accessibility::click(click, cx.work).await,
            Action::WaitFor(wait) => crate::accessibility::wait(wait, cx.work).await,
            action if action.is_in_browser() => self.browser.perform(cx).await,
            other => bail!(Error::invalid(format!("Executor does not do this: {}", other.describe()))),
        }
    }
}
