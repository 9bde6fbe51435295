//! Reads the policy from its syntax tree, which keeps the order and the lines that serde would lose.

use anyhow::{Result, anyhow, bail};
use jsonc_parser::ast::{ObjectProp, Value};
use jsonc_parser::common::Ranged;
use omatron_protocol::Capability;
use omatron_protocol::rules::{Rule, Rules, Verdict};
use omatron_service::jsonc;

use super::{LaunchEntry, Limits, Permit, Places, Policy};
use crate::decide::Verb;

#[rustfmt::skip]
const KEYS: [&str; 17] = [
    "person", "enabled", "yolo", "capabilities", "agents", "workspaces", "apps", "paths", "write", "launch",
    "forbidKeys", "run", "sites", "browser", "maxTextLength", "screenshot", "audit",
];

impl Policy {
    pub fn parse(text: &str, places: &Places) -> Result<Self> {
        let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &jsonc::options())
            .map_err(|error| anyhow!("line {}: {}", error.line_display(), error.kind()))?;
        let Some(Value::Object(root)) = &parsed.value else {
            bail!("line 1: the policy must be one {{ … }} object")
        };
        let mut reader =
            Reader { breaks: text.match_indices('\n').map(|(at, _)| at).collect(), warnings: Vec::new() };
        let mut policy = Self::empty();
        let mut person = None;
        for (key, field) in reader.known(&root.properties, &KEYS)? {
            match key {
                "person" => person.get_or_insert_with(Vec::new).extend(reader.by_capability(field)?.0),
                _ => reader.section(key, field, &mut policy)?,
            }
        }
        if let Some(rules) = person {
            policy.person = Rules(rules);
        }
        for rule in &mut policy.paths.0 {
            rule.pattern = places.expand(rule.pattern.as_str()).into();
        }
        policy.paths.0.extend(places.fixed_rules());
        Ok(Self { warnings: reader.warnings, ..policy })
    }

    /// The person may do everything, and models nothing.
    fn empty() -> Self {
        Self {
            person: for_all(Verdict::Allow, 0),
            disabled_at: None,
            lease_minutes: None,
            capabilities: Rules::default(),
            agents: Rules::default(),
            workspaces: Rules::default(),
            apps: Rules::default(),
            paths: Rules::default(),
            commands: Rules::default(),
            network: Rules::default(),
            sites: Rules::default(),
            forbid_keys: Rules::default(),
            launch: Default::default(),
            limits: Limits::default(),
            warnings: Vec::new(),
        }
    }
}

fn for_all(value: Verdict, line: usize) -> Rules {
    Rules(vec![Rule { pattern: "*".into(), value, line }])
}

type Field<'a> = &'a ObjectProp<'a>;

struct Reader {
    /// The offset of each line break.
    breaks: Vec<usize>,
    warnings: Vec<String>,
}

impl Reader {
    fn section(&mut self, key: &str, field: Field, policy: &mut Policy) -> Result<()> {
        let limits = &mut policy.limits;
        match key {
            "enabled" => policy.disabled_at = (!self.flag(field)?).then(|| self.line(field)),
            "capabilities" => policy.capabilities.0.extend(self.by_capability(field)?.0),
            "agents" => policy.agents.0.extend(self.rules(field, Self::by_capability)?),
            "workspaces" => policy.workspaces.0.extend(self.rules(field, Self::verdict)?),
            "apps" => policy.apps.0.extend(self.rules(field, Self::by_verb)?),
            "paths" => policy.paths.0.extend(self.rules(field, Self::verdict)?),
            "sites" => policy.sites.0.extend(self.rules(field, Self::verdict)?),
            "maxTextLength" => limits.text_length = self.number(field)?,
            "forbidKeys" => {
                let line = self.line(field);
                let chords = self.words(field)?.into_iter();
                policy.forbid_keys.0.extend(chords.map(|chord| Rule {
                    pattern: chord.into(),
                    value: (),
                    line,
                }));
            }
            "launch" => {
                for entry in self.object(field)? {
                    policy.launch.insert(entry.name.as_str().to_lowercase(), self.launch_entry(entry)?);
                }
            }
            "audit" if !self.flag(field)? => self.warn(field, "the audit log cannot be turned off"),
            "yolo" => {
                let (mut enabled, mut minutes) = (false, 60);
                for (key, field) in self.fields(field, &["enabled", "maxMinutes"])? {
                    if key == "enabled" {
                        enabled = self.flag(field)?
                    } else {
                        minutes = self.number(field)?
                    }
                }
                policy.lease_minutes = enabled.then_some(minutes);
            }
            "write" => {
                for (key, field) in self.fields(field, &["backup", "maxBytes"])? {
                    if key == "backup" {
                        limits.backup = self.flag(field)?
                    } else {
                        limits.write_bytes = self.number(field)?
                    }
                }
            }
            "screenshot" => {
                for (key, field) in self.fields(field, &["maxWidth", "redactDenied"])? {
                    match key {
                        "maxWidth" => limits.screenshot_width = self.number(field)?,
                        _ => limits.mask_denied = self.flag(field)?,
                    }
                }
            }
            "run" => {
                for (key, field) in
                    self.fields(field, &["commands", "network", "timeoutMs", "maxOutputBytes", "cwd"])?
                {
                    match key {
                        "commands" => policy.commands.0.extend(self.rules(field, Self::permit)?),
                        "network" => policy.network.0.extend(self.rules(field, Self::permit)?),
                        "timeoutMs" => limits.run_timeout_ms = self.number(field)?,
                        "maxOutputBytes" => limits.run_output_bytes = self.number(field)?,
                        _ => limits.run_folder = Some(self.text(field)?).filter(|folder| !folder.is_empty()),
                    }
                }
            }
            "browser" => {
                for (key, field) in self.fields(field, &["command", "headless", "allowLocalhost"])? {
                    match key {
                        "command" => limits.browser.command = self.text(field)?,
                        "headless" => limits.browser.headless = self.flag(field)?,
                        _ => limits.browser.allow_localhost = self.flag(field)?,
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn launch_entry(&mut self, field: Field) -> Result<LaunchEntry> {
        let mut entry = LaunchEntry {
            argv: Vec::new(),
            takes_arguments: false,
            verdict: Verdict::Ask,
            line: self.line(field),
        };
        if !matches!(field.value, Value::Object(_)) {
            return Ok(LaunchEntry { argv: self.argv(field)?, ..entry });
        }
        for (key, field) in self.fields(field, &["command", "args", "action"])? {
            match key {
                "command" => entry.argv = self.argv(field)?,
                "args" => entry.takes_arguments = self.flag(field)?,
                _ => entry.verdict = self.verdict(field)?,
            }
        }
        Ok(entry)
    }

    fn argv(&self, field: Field) -> Result<Vec<String>> {
        match &field.value {
            Value::StringLit(line) => shlex::split(&line.value)
                .ok_or_else(|| self.expected(field, "a command with its quotes closed")),
            _ => self.words(field),
        }
    }

    fn rules<V>(
        &mut self,
        field: Field,
        value: impl Fn(&mut Self, Field) -> Result<V>,
    ) -> Result<Vec<Rule<V>>> {
        let entries = self.object(field)?.iter();
        entries
            .map(|entry| {
                Ok(Rule {
                    pattern: entry.name.as_str().into(),
                    value: value(self, entry)?,
                    line: self.line(entry),
                })
            })
            .collect()
    }

    fn by_capability(&mut self, field: Field) -> Result<Rules> {
        self.by_name(field, &Capability::all().map(Capability::name).collect::<Vec<_>>())
    }

    fn by_verb(&mut self, field: Field) -> Result<Rules> {
        self.by_name(field, &Verb::ALL.map(Verb::name))
    }

    /// One verdict for all `names`, or one for each.
    fn by_name(&mut self, field: Field, names: &[&str]) -> Result<Rules> {
        let Value::Object(object) = &field.value else {
            return Ok(for_all(self.verdict(field)?, self.line(field)));
        };
        self.known(&object.properties, &[names, &["*"]].concat())?;
        let mut rules = self.rules(field, Self::verdict)?;
        // A name beats "*" wherever it stands.
        rules.sort_by_key(|rule| rule.pattern.as_str() != "*");
        Ok(Rules(rules))
    }

    /// Skipping a misspelt "deny" would loosen the policy, so whatever is unknown denies.
    fn verdict(&mut self, field: Field) -> Result<Verdict> {
        let verdict = field.value.as_string_lit().and_then(|word| Verdict::named(word.value.trim()));
        Ok(verdict.unwrap_or_else(|| {
            self.warn(field, "its value is not \"allow\", \"ask\" or \"deny\", so it counts as deny");
            Verdict::Deny
        }))
    }

    fn permit(&mut self, field: Field) -> Result<Permit> {
        let read_only =
            field.value.as_string_lit().is_some_and(|word| word.value.eq_ignore_ascii_case("read"));
        Ok(Permit { verdict: if read_only { Verdict::Allow } else { self.verdict(field)? }, read_only })
    }

    fn fields<'a, 'k>(&mut self, field: Field<'a>, keys: &[&'k str]) -> Result<Vec<(&'k str, Field<'a>)>> {
        self.known(self.object(field)?, keys)
    }

    /// The fields that `keys` names. A near miss is an error, since a rule was meant and would be lost.
    fn known<'a, 'k>(
        &mut self,
        fields: &'a [ObjectProp<'a>],
        keys: &[&'k str],
    ) -> Result<Vec<(&'k str, Field<'a>)>> {
        let mut found = Vec::new();
        for field in fields {
            let name = field.name.as_str();
            if let Some(key) = keys.iter().find(|key| key.eq_ignore_ascii_case(name)) {
                found.push((*key, field));
            } else if let Some(meant) = jsonc::nearest(name, keys.iter().copied()) {
                bail!("line {}: {}", self.line(field), jsonc::hint(name, meant));
            } else if !name.starts_with('$') {
                self.warn(field, "it is not known, and has no effect");
            }
        }
        Ok(found)
    }

    fn object<'a>(&self, field: Field<'a>) -> Result<&'a [ObjectProp<'a>]> {
        field
            .value
            .as_object()
            .map(|object| &object.properties[..])
            .ok_or_else(|| self.expected(field, "a { … } object"))
    }

    fn flag(&self, field: Field) -> Result<bool> {
        field
            .value
            .as_boolean_lit()
            .map(|flag| flag.value)
            .ok_or_else(|| self.expected(field, "true or false"))
    }

    fn number<N: std::str::FromStr>(&self, field: Field) -> Result<N> {
        let number = field.value.as_number_lit().and_then(|number| number.value.parse().ok());
        number.ok_or_else(|| self.expected(field, "a whole number, 0 or more"))
    }

    fn text(&self, field: Field) -> Result<String> {
        field
            .value
            .as_string_lit()
            .map(|text| text.value.to_string())
            .ok_or_else(|| self.expected(field, "text in quotes"))
    }

    fn words(&self, field: Field) -> Result<Vec<String>> {
        let word = |item: &Value| Some(item.as_string_lit()?.value.to_string());
        let words = field.value.as_array().and_then(|list| list.elements.iter().map(word).collect());
        words.ok_or_else(|| self.expected(field, "a list of texts in quotes"))
    }

    fn line(&self, field: Field) -> usize {
        self.breaks.partition_point(|&at| at < field.start()) + 1
    }

    fn expected(&self, field: Field, what: &str) -> anyhow::Error {
        anyhow!("line {}: {:?} must be {what}", self.line(field), field.name.as_str())
    }

    fn warn(&mut self, field: Field, problem: &str) {
        self.warnings.push(format!("line {}: {:?}: {problem}", self.line(field), field.name.as_str()));
    }
}
