//! Where surfaces that are no windows lie: notifications, panels, menus and Omatron's own.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use omatron_protocol::desktop::Rect;
use omatron_service::{notify, paths};
use zbus::{Connection, OwnedVariant};

use crate::Context;
use crate::compositor::{self, KeyboardHold, Overlay};

/// Parts of the names of surfaces that show messages, passwords or what was copied.
const PRIVATE: &[&str] =
    &["omatron", "notification", "mako", "dunst", "swaync", "polkit", "clipboard", "reminders"];
/// Clear surfaces over the whole screen that take no input. They show only what is happening.
const SEE_THROUGH: &[&str] = &["omatron-glow", "omatron-hud", "omarchy-osd"];

/// What a model's screenshot hides besides windows.
pub async fn private(cx: &Context<'_>) -> Result<Vec<Rect>> {
    let is_private =
        |overlay: &Overlay| PRIVATE.iter().any(|part| overlay.namespace.to_lowercase().contains(part));
    Ok(all(cx).await?.into_iter().filter(is_private).map(|overlay| overlay.rect).collect())
}

pub async fn blocking_clicks(cx: &Context<'_>) -> Result<Vec<Rect>> {
    let overlays = all(cx).await?.into_iter();
    // A surface that holds the keyboard gets the clicks from everywhere too.
    let everywhere = Rect { x: -1 << 20, y: -1 << 20, width: 1 << 21, height: 1 << 21 };
    Ok(overlays
        .map(|one| if one.keyboard == KeyboardHold::Exclusive { everywhere } else { one.rect })
        .collect())
}

async fn all(cx: &Context<'_>) -> Result<Vec<Overlay>> {
    let listed = compositor::with(|compositor| compositor.overlays()).await?;
    if listed.is_some() || !notifications_may_show(&cx.service.connection).await {
        let is_solid = |overlay: &Overlay| !SEE_THROUGH.contains(&overlay.namespace.as_str());
        return Ok(listed.into_iter().flatten().filter(is_solid).collect());
    }
    let config = std::fs::read_to_string(paths::config_home().join("mako/config")).unwrap_or_default();
    let column = |monitor: &omatron_protocol::desktop::Monitor| Overlay {
        namespace: "notifications".into(),
        rect: notification_column(&config, monitor.rect),
        keyboard: KeyboardHold::None,
    };
    Ok(compositor::snapshot().await?.monitors.iter().map(column).collect())
}

/// Only mako says whether it is showing any. Another daemon always may be.
async fn notifications_may_show(connection: &Connection) -> bool {
    if omatron_protocol::bus::owner(connection, notify::NAME).await.is_none() {
        return false;
    }
    let call = connection.call_method(
        Some(notify::NAME),
        "/fr/emersion/Mako",
        Some("fr.emersion.Mako"),
        "ListNotifications",
        &(),
    );
    let Ok(Ok(reply)) = tokio::time::timeout(Duration::from_secs(2), call).await else { return true };
    !reply.body().deserialize::<Vec<HashMap<String, OwnedVariant>>>().is_ok_and(|shown| shown.is_empty())
}

/// The full height of a monitor, at the side where mako's configuration puts notifications.
fn notification_column(config: &str, monitor: Rect) -> Rect {
    let value = |key: &str| {
        config.lines().find_map(|line| Some(line.trim().strip_prefix(key)?.strip_prefix('=')?.trim()))
    };
    let width = (value("width").and_then(|width| width.parse().ok()).unwrap_or(300) + 120).min(monitor.width);
    let x = match value("anchor").unwrap_or("right") {
        anchor if anchor.ends_with("left") => 0,
        anchor if anchor.ends_with("center") => (monitor.width - width) / 2,
        _ => monitor.width - width,
    };
    Rect { x: monitor.x + x, width, ..monitor }
}
