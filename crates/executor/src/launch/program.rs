//! From an app's name or role to its command line.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use omatron_grammar::apps;
use omatron_protocol::Error;
use omatron_protocol::action::launch::Launch;
use omatron_protocol::desktop::Window;
use omatron_protocol::text::shorten;
use omatron_service::paths;

use crate::session::{has, tool};

const TERMINALS: &[&str] = &["foot", "alacritty", "kitty", "ghostty", "wezterm", "konsole", "xterm"];

#[derive(Default)]
pub struct Program {
    pub name: String,
    pub argv: Vec<String>,
    pub folder: Option<PathBuf>,
    /// What its window's class may be or hold, the likeliest first.
    pub classes: Vec<String>,
}

pub fn is_web_address(argument: &str) -> bool {
    argument.starts_with("https://") || argument.starts_with("http://")
}

/// Nothing that the app could take for an option.
fn checked(argument: &str) -> Result<String> {
    match paths::expand(argument) {
        _ if is_web_address(argument) => Ok(argument.into()),
        path if path.is_absolute() || argument.starts_with("./") => Ok(path.to_string_lossy().into_owned()),
        _ => bail!(Error::invalid(format!(
            "{:?} is neither a web address nor a full path",
            shorten(argument, 80)
        ))),
    }
}

impl Program {
    pub async fn find(launch: &Launch) -> Result<Self> {
        let arguments = launch.args.iter().map(|argument| checked(argument)).collect::<Result<Vec<_>>>()?;
        let mut program = match launch.app.as_str() {
            name if !launch.argv.is_empty() => Self::plain(name, [launch.argv.clone(), arguments].concat()),
            role @ ("browser" | "terminal" | "editor" | "files") => {
                Self::default_for(role, arguments).await?
            }
            name => Self::installed(name, &arguments)?,
        };
        let first = program.argv.first().with_context(|| format!("{} names no program", program.name))?;
        if !has(first) {
            bail!("{} needs {first}, which is not installed", program.name);
        }
        // A web app's window is named after its site.
        let sites =
            program.argv.iter().filter_map(|word| url::Url::parse(word.trim_start_matches("--app=")).ok());
        program.classes.extend(sites.filter_map(|site| Some(site.host_str()?.to_owned())));
        Ok(program)
    }

    fn plain(name: &str, argv: Vec<String>) -> Self {
        let program = argv.first().and_then(|first| Path::new(first).file_name());
        let classes = program.map(|name| name.to_string_lossy().into_owned()).into_iter().collect();
        Self { name: name.into(), argv, folder: None, classes }
    }

    fn installed(name: &str, arguments: &[String]) -> Result<Self> {
        let app = apps::find(name).with_context(|| format!("{:?} is not installed", shorten(name, 60)))?;
        let mut argv = app.argv(&arguments.iter().map(String::as_str).collect::<Vec<_>>())?;
        if app.terminal() {
            argv = in_terminal(argv)?;
        }
        let mut program = Self { folder: app.working_dir().map(Into::into), ..Self::plain(&app.name, argv) };
        program.classes.splice(..0, app.wm_class().into_iter().chain([app.id.as_str()]).map(Into::into));
        Ok(program)
    }

    async fn default_for(role: &str, arguments: Vec<String>) -> Result<Self> {
        let (name, omarchy, kind) = match role {
            "browser" => ("the browser", "omarchy-launch-browser", "x-scheme-handler/https"),
            "editor" => ("the editor", "omarchy-launch-editor", "text/plain"),
            "files" => ("the file manager", "omarchy-launch-nautilus", "inode/directory"),
            // An argument would be a command to run.
            _ if !arguments.is_empty() => bail!(Error::invalid("a terminal opens no files or addresses")),
            _ if has("omarchy-launch-terminal") => {
                return Ok(Self::plain("a terminal", vec!["omarchy-launch-terminal".into()]));
            }
            _ => return Ok(Self::plain("a terminal", in_terminal(Vec::new())?)),
        };
        let entry = tool(&["xdg-mime", "query", "default", kind]).await.unwrap_or_default();
        let default = Self::installed(&entry, &arguments).ok().filter(|_| !entry.is_empty());
        // Omarchy's file manager launcher takes no path.
        if has(omarchy) && (role != "files" || arguments.is_empty()) {
            let classes = default.map_or_default(|default| default.classes);
            return Ok(Self { classes, ..Self::plain(name, [vec![omarchy.into()], arguments].concat()) });
        }
        let editor =
            ["VISUAL", "EDITOR"].iter().find_map(|variable| shlex::split(&std::env::var(variable).ok()?));
        match (default, editor) {
            (Some(default), _) => Ok(default),
            (None, Some(editor)) if role == "editor" => {
                Ok(Self::plain(name, in_terminal([editor, arguments].concat())?))
            }
            _ => bail!("there is no default for {name}; set one with `xdg-mime default APP.desktop {kind}`"),
        }
    }

    /// For a window that another process opened on its behalf.
    pub fn may_own(&self, window: &Window) -> bool {
        let class = window.class.to_lowercase();
        self.classes.iter().any(|own| own.len() > 2 && class.contains(&own.to_lowercase()))
    }
}

/// The person's terminal, running `command` or else their shell.
fn in_terminal(command: Vec<String>) -> Result<Vec<String>> {
    if has("xdg-terminal-exec") {
        return Ok([vec!["xdg-terminal-exec".into()], command].concat());
    }
    let chosen = std::env::var("TERMINAL").ok().into_iter().chain(["x-terminal-emulator".into()]);
    let terminal = chosen.chain(TERMINALS.iter().map(|&name| name.into())).find(|name| has(name));
    let flag = (!command.is_empty()).then(|| "-e".into());
    Ok([terminal.context("no terminal is installed")?].into_iter().chain(flag).chain(command).collect())
}
