//! Prints how many microseconds a decision takes under the shipped policy, for `cargo xtask bench policy`.

use std::hint::black_box;
use std::time::Instant;

use omatron_policy::decide::{Case, decide};
use omatron_policy::file::{Places, Policy};
use omatron_policy::grants::Grants;
use omatron_protocol::work::Facts;
use omatron_protocol::{Model, Origin};
use serde_json::{from_value, json};

fn main() -> anyhow::Result<()> {
    let policy = Policy::parse(omatron_service::DEFAULT_POLICY, &Places::of_user())?;
    let window = json!({
        "class": "chromium", "initial_class": "chromium", "exe": "/usr/lib/chromium/chromium", "workspace": {"id": 2, "name": "2"},
        "title": "Hotels in Kyoto, sorted by price and distance from the station - Chromium", "initial_title": "New Tab - Chromium",
    });
    let file = omatron_service::paths::home().join("Documents/trips/kyoto/hotels.md");
    let cases = [
        ("switch workspace", json!({"do": "workspace"}), json!({"workspace": {"name": "3"}})),
        ("type into a window", json!({"do": "type", "text": "hello"}), json!({"window": window})),
        ("write a file", json!({"do": "write", "path": file, "content": ""}), json!({"path": file})),
        ("run a program", json!({"do": "run", "command": "python3", "args": ["-c", "1"]}), json!({})),
        (
            "open a page",
            json!({"do": "browser_open"}),
            json!({"site": "https://example.org/hotels?city=kyoto"}),
        ),
    ];
    let (origin, grants) = (Origin::Model(Model::unnamed("task")), Grants::default());
    for (name, action, target) in cases {
        let (action, facts) =
            (from_value(action)?, Facts { target: from_value(target)?, ..Facts::default() });
        let case = Case {
            origin: &origin,
            action: &action,
            facts: &facts,
            confirm: false,
            leased: false,
            grants: &grants,
            secret: None,
        };
        let time = |_| {
            let start = Instant::now();
            let _ = black_box(decide(&policy, black_box(case)));
            start.elapsed().as_secs_f64() * 1e6
        };
        println!("{}", json!([name, (0..20_000).map(time).collect::<Vec<_>>()]));
    }
    Ok(())
}
