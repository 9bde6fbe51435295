//! The memory of preferences and notes. Later models read it, so the person sees what a model puts there.

use anyhow::Result;
use omatron_protocol::Outcome;
use omatron_protocol::action::Effect;
use omatron_protocol::action::memory::{Memory as Request, MemoryVerb};
use omatron_service::memory::Memory;
use omatron_service::notify::Notification;

use crate::Context;

pub async fn perform(request: &Request, cx: &Context<'_>) -> Result<Outcome> {
    let [key, text] = [&request.key, &request.text].map(|part| part.as_deref().unwrap_or_default());
    let either = if key.is_empty() { text } else { key };
    let change = match request.action {
        MemoryVerb::Remember => Memory::update(|memory| memory.remember(key, text))?,
        MemoryVerb::Note => Memory::update(|memory| memory.note(text))?,
        MemoryVerb::Forget => Memory::update(|memory| memory.forget(either))?,
        MemoryVerb::Recall => {
            let found = Memory::load()?.recall(either);
            return Ok(match found.lines().count() {
                0 => Outcome::done("Nothing like that is remembered"),
                count => Outcome::done(format!("Recalled {count} entries")).with_data(found),
            });
        }
    };
    if !cx.work.origin.is_person() {
        let title = format!("{} changed Omatron's memory", cx.work.origin);
        let notification = Notification { title: &title, ..Notification::new(&change) };
        if notification.show(&cx.service.connection).await.is_err() {
            cx.service.report(Ok(&format!("{title}. {change}"))).await;
        }
    }
    Ok(Outcome::done(format!("{}: done", request.describe())).with_data(change))
}
