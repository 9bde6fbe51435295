//! The compositor's own keybindings, by their description.

use anyhow::{Result, bail, ensure};
use omatron_protocol::desktop::Keybind;
use omatron_protocol::text::shorten;
use omatron_protocol::work::Target;
use omatron_protocol::{Error, Outcome};

use crate::compositor::{self, Bind, Compositor, Order};
use crate::{Context, severity};

fn described(compositor: &dyn Compositor) -> Result<impl Iterator<Item = Bind>> {
    Ok(compositor.binds()?.into_iter().filter(|bind| !bind.description.is_empty()))
}

/// Handles change when the configuration is reloaded, so none is ever kept.
fn find(compositor: &dyn Compositor, name: &str) -> Result<Bind> {
    let wanted = name.trim().to_lowercase();
    let named = described(compositor)?.filter(|bind| bind.description.to_lowercase() == wanted);
    match named.min_by_key(|bind| bind.release) {
        Some(bind) => Ok(bind),
        None => bail!(Error::failed(format!("no keybinding is described as {:?}", shorten(name, 60)))),
    }
}

pub async fn list(query: Option<&str>) -> Result<Outcome> {
    let query = query.unwrap_or_default().to_lowercase();
    let binds: Vec<Keybind> = compositor::with(move |compositor| {
        let wanted = described(compositor)?.filter(|bind| bind.description.to_lowercase().contains(&query));
        Ok(wanted.map(|bind| Keybind::from(&bind)).collect())
    })
    .await?;
    let message = match binds.len() {
        0 => "No keybinding has such a description".into(),
        count => format!("Keybindings: {count}"),
    };
    Ok(Outcome::done(message).with_data(serde_json::to_value(binds)?))
}

pub async fn resolve(name: String, from_person: bool) -> Result<Target> {
    compositor::with(move |compositor| {
        let bind = find(compositor, &name)?;
        let description = bind.description.to_lowercase();
        // With these a model could open the microphone or the prompt, and pass for the person.
        let own = description.contains("omatron") || description.contains("dictat");
        ensure!(from_person || !own, Error::refused("a model cannot use Omatron's own keybindings"));
        let destructive = is_destructive(compositor, &bind)?;
        Ok(Target {
            detail: Some(format!("{}: {}", bind.chord, bind.description)),
            destructive,
            ..Target::default()
        })
    })
    .await
}

fn is_destructive(compositor: &dyn Compositor, bind: &Bind) -> Result<bool> {
    let closes = bind.description.to_lowercase().contains("close");
    Ok(severity::sounds_destructive(&bind.description)
        || (closes && compositor.snapshot()?.focused().is_some_and(|window| window.terminal)))
}

pub async fn perform(cx: &Context<'_>, name: String) -> Result<Outcome> {
    cx.on_desktop(move |compositor, _, _| {
        let bind = find(compositor, &name)?;
        compositor.apply(Order::Trigger(&bind))?;
        Ok(Outcome::done(bind.description))
    })
    .await
}

/// For a chord that the person spelt out, which the gate did not know to be a binding.
pub fn trigger_harmless(compositor: &dyn Compositor, bind: &Bind) -> Result<()> {
    if is_destructive(compositor, bind)? {
        let Bind { chord, description, .. } = bind;
        bail!(Error::refused(format!(
            "{chord} is bound to {description:?}, which is hard to take back; ask for that by name"
        )));
    }
    compositor.apply(Order::Trigger(bind))
}
