//! Orders as Lua for Hyprland, built from typed values alone.

use std::fmt::Write;

use omatron_protocol::desktop::WindowId;

use super::{Order, WorkspaceName};

/// A string literal in which no byte can mean anything to Lua or to Hyprland's request parser.
pub fn quote(text: &str) -> String {
    let mut literal = String::from('"');
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b" _.:-".contains(&byte) {
            literal.push(byte.into());
        } else {
            let _ = write!(literal, "\\{byte:03}");
        }
    }
    literal + "\""
}

pub fn workspace(name: &WorkspaceName) -> String {
    match name {
        WorkspaceName::Named(name) => format!("name:{name}"),
        other => other.to_string(),
    }
}

/// Hyprland's dispatch takes a function as well as a dispatcher.
fn function(body: &str) -> String {
    format!("function() {body} end")
}

/// The name of the rule for a model's next window of this class, and of the global that holds it.
fn rule(class: &str) -> String {
    quote(&format!("omatron-placement-{class}"))
}

fn placement(class: &str, to: &WorkspaceName) -> String {
    let pattern = quote(&format!("(?i){}", class.replace(|c: char| !c.is_alphanumeric(), ".")));
    let (name, effect) = (rule(class), quote(&format!("{} silent", workspace(to))));
    format!(
        "_G[{name}]=hl.window_rule({{name={name},enabled=true,match={{class={pattern}}},workspace={effect}}})"
    )
}

pub fn dispatcher(order: Order<'_>) -> String {
    let on = |verb: &str, id: WindowId, rest: String| format!("{verb}({{window=\"address:{id}\",{rest}}})");
    let switch = |on: bool| format!("action=\"{}\"", if on { "on" } else { "off" });
    let mode =
        |mode: &str, on: bool| format!("mode=\"{mode}\",action=\"{}\"", if on { "set" } else { "unset" });
    let call = match order {
        Order::Focus(id) => on("focus", id, String::new()),
        Order::Close(id) => on("window.close", id, String::new()),
        Order::Kill(window) => on("window.kill", window.address, String::new()),
        Order::Float(id, state) => on("window.float", id, switch(state)),
        Order::Fullscreen(id, state) => on("window.fullscreen", id, mode("fullscreen", state)),
        Order::Maximize(id, state) => on("window.fullscreen", id, mode("maximized", state)),
        Order::Pin(id, state) => on("window.pin", id, switch(state)),
        Order::Center(id) => on("window.center", id, String::new()),
        Order::Move(id, x, y) => on("window.move", id, format!("x={x},y={y}")),
        Order::Resize(id, x, y) => on("window.resize", id, format!("x={x},y={y}")),
        Order::Send(id, to) => {
            on("window.move", id, format!("workspace={},follow=false", quote(&workspace(to))))
        }
        Order::Shift(id, toward) => on("window.move", id, format!("direction=\"{}\"", toward.name())),
        Order::Swap(id, other) => on("window.swap", id, format!("target=\"address:{other}\"")),
        Order::Show(WorkspaceName::Special(name)) => format!("workspace.toggle_special({})", quote(name)),
        Order::Show(name) => format!("focus({{workspace={}}})", quote(&workspace(name))),
        Order::ShowLast => "focus({workspace=\"previous\"})".into(),
        Order::FocusMonitor(name) => format!("focus({{monitor={}}})", quote(name)),
        Order::FocusToward(toward) => format!("focus({{direction=\"{}\"}})", toward.name()),
        // The handle of a Lua binding is its function's place in the registry.
        Order::Trigger(bind) => return format!("debug.getregistry()[tonumber({})]", quote(&bind.handle)),
        Order::Expect { class, workspace, .. } => return function(&placement(class, workspace)),
        Order::StopExpecting { class } => {
            return function(&format!(
                "local rule=_G[{}] if rule then rule:set_enabled(false) end",
                rule(class)
            ));
        }
        Order::Exit => "exit()".into(),
        Order::ToggleSplit => "layout(\"togglesplit\")".into(),
        Order::WorkspaceToMonitor(name) => format!("workspace.move({{monitor={}}})", quote(name)),
    };
    format!("hl.dsp.{call}")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_literal_holds_its_text_and_nothing_else(text in "(?s).*") {
            let literal = quote(&text);
            let mut parts = literal[1..literal.len() - 1].split('\\');
            let mut bytes = parts.next().unwrap().as_bytes().to_vec();
            for part in parts {
                bytes.push(part[..3].parse().unwrap());
                bytes.extend(part[3..].bytes());
            }
            prop_assert_eq!(bytes, text.as_bytes());
            prop_assert_eq!(literal.matches(['"', '\n', ';', '/', ']']).count(), 2);
        }
    }
}
