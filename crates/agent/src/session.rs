//! One sandboxed CLI process, from its start to its answer. Dropping it ends its whole process tree.

use std::collections::HashSet;
use std::os::fd::OwnedFd;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use omatron_protocol::bus::mcp_bridge::McpBridgeProxy;
use omatron_protocol::text::shorten;
use omatron_protocol::{Json, Origin};
use omatron_sandbox::{Access, Sandbox};
use omatron_service::{files, paths};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::UnixListener;
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::watch;
use tokio::task::JoinSet;
use zbus::Connection;

use crate::cli::{self, Launch};
use crate::dialect::{Dialect, Sign};
use crate::home::Home;
use crate::program::Program;

const NETWORK_VARIABLES: [&str; 6] =
    ["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy"];

pub struct Session {
    name: &'static str,
    child: Child,
    stdin: ChildStdin,
    stdout: Lines<BufReader<ChildStdout>>,
    /// The last line of its stderr.
    complaint: watch::Receiver<String>,
    dialect: Box<dyn Dialect>,
    helpers: JoinSet<()>,
    home: Home,
}

impl Session {
    /// Starts the CLI and waits until it can take a prompt.
    pub async fn start(launch: &Launch, tools: Option<(&Connection, &Origin)>) -> Result<Self> {
        let provider = launch.choice.provider;
        let program = Program::locate(&provider.to_string()).await?;
        let mut home = Home::new()?;
        let mut sandbox = Sandbox::default();
        sandbox.bind(home.path(), cli::HOME, Access::Write).env("HOME", cli::HOME).cwd(cli::WORK);
        for file in &program.files {
            sandbox.read_only(file);
        }
        let catalogue = match cli::catalogue_command(provider) {
            Some(args) => String::from_utf8(command(&sandbox, &program, args)?.output().await?.stdout)?,
            None => String::new(),
        };

        let recipe = launch.recipe(&catalogue)?;
        for (path, content) in &recipe.files {
            files::write(&home.path().join(path), content)?;
        }
        let logged_in = launch.key.is_none();
        if logged_in {
            home.lend(&recipe.login)?;
        }
        let inherited = recipe.login.variables.iter().filter(|_| logged_in).chain(&NETWORK_VARIABLES);
        for (name, value) in
            inherited.filter_map(|&name| Some((name, std::env::var(name).ok()?))).chain(recipe.env)
        {
            sandbox.env(name, value);
        }
        sandbox.network(true);

        let mut helpers = JoinSet::new();
        if let Some((connection, origin)) = tools {
            let listener = UnixListener::bind(home.socket())?;
            helpers.spawn(serve_tools(listener, McpBridgeProxy::new(connection).await?, origin.clone()));
            sandbox.socket(home.socket(), cli::SOCKET).bind(
                paths::sibling("omatronctl"),
                cli::RELAY,
                Access::Read,
            );
        }
        let mut child =
            command(&sandbox, &program, &recipe.args)?.spawn().context("cannot start bubblewrap")?;
        let (stdin, stdout) =
            (child.stdin.take().context("no stdin")?, child.stdout.take().context("no stdout")?);
        let (last_line, complaint) = watch::channel(String::new());
        helpers.spawn(keep_last_line(child.stderr.take().context("no stderr")?, last_line));

        let (name, stdout, dialect) = (provider.label(), BufReader::new(stdout).lines(), recipe.dialect);
        let mut session = Self { name, child, stdin, stdout, complaint, dialect, helpers, home };
        let mut signs = session.obey(vec![session.dialect.open()]).await?;
        while !signs.contains(&Sign::Ready) {
            signs = session.next().await?;
        }
        Ok(session)
    }

    /// Gives it the prompt, and answers with the last thing that it says.
    pub async fn answer(
        &mut self,
        prompt: &str,
        idle: Duration,
        mut progress: impl FnMut(String) + Send,
    ) -> Result<String> {
        // The label keeps a leading slash from being read as one of the CLI's own commands.
        self.obey(vec![Sign::Send(self.dialect.prompt(&format!("Task:\n{prompt}")))]).await?;
        let (mut said, mut at_work) = (String::new(), HashSet::new());
        loop {
            let patience = if at_work.is_empty() { idle } else { Duration::MAX };
            let Ok(signs) = tokio::time::timeout(patience, self.next()).await else {
                bail!("{} was silent for {} s, so it was stopped", self.name, idle.as_secs());
            };
            for sign in signs? {
                match sign {
                    Sign::Said(text) if !text.trim().is_empty() => {
                        said = text.trim().into();
                        progress(said.clone());
                    }
                    Sign::Tool { id, name } => {
                        at_work.insert(id);
                        progress(format!("Using {}", plain_name(&name)));
                    }
                    Sign::ToolEnded { id } => drop(at_work.remove(&id)),
                    Sign::Done => return Ok(said),
                    _ => {}
                }
            }
        }
    }

    /// The last line of its stderr, which may say why it is slow.
    pub fn complaint(&self) -> String {
        // OpenCode puts many fields before the cause.
        shorten(self.complaint.borrow().rsplit("error.error=").next().unwrap_or_default(), 400)
    }

    async fn next(&mut self) -> Result<Vec<Sign>> {
        let Some(line) = self.stdout.next_line().await? else { return Err(self.ended().await) };
        self.home.return_tokens();
        let signs = self.dialect.read(&serde_json::from_str::<Value>(&line).unwrap_or_default());
        self.obey(signs).await
    }

    async fn obey(&mut self, signs: Vec<Sign>) -> Result<Vec<Sign>> {
        for sign in &signs {
            match sign {
                Sign::Failed(why) => bail!("{} failed: {}", self.name, shorten(why, 400)),
                Sign::Send(message)
                    if self.stdin.write_all(format!("{message}\n").as_bytes()).await.is_err() =>
                {
                    return Err(self.ended().await);
                }
                _ => {}
            }
        }
        Ok(signs)
    }

    async fn ended(&mut self) -> anyhow::Error {
        let _ = self.child.wait().await;
        while self.complaint.changed().await.is_ok() {}
        self.helpers.abort_all();
        anyhow!("{} ended without an answer: {}", self.name, self.complaint())
    }
}

fn command(sandbox: &Sandbox, program: &Program, args: &[impl AsRef<str>]) -> Result<Command> {
    let argv: Vec<String> =
        program.argv.iter().cloned().chain(args.iter().map(|arg| arg.as_ref().into())).collect();
    let mut command = Command::from(sandbox.command(&argv)?);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    Ok(command)
}

/// Whatever connects here is `origin`, whatever it may call itself.
async fn serve_tools(listener: UnixListener, bridge: McpBridgeProxy<'static>, origin: Origin) {
    while let Ok((stream, _)) = listener.accept().await {
        let Ok(stream) = stream.into_std() else { continue };
        if let Err(error) = bridge.serve_as(OwnedFd::from(stream).into(), Json(&origin)).await {
            log::warn!("cannot serve the tools: {error}");
        }
    }
}

async fn keep_last_line(stderr: ChildStderr, last: watch::Sender<String>) {
    let mut lines = BufReader::new(stderr).split(b'\n');
    while let Ok(Some(line)) = lines.next_segment().await {
        if !line.trim_ascii().is_empty() {
            last.send_replace(String::from_utf8_lossy_owned(line));
        }
    }
}

/// Each CLI decorates a tool's name in its own way.
fn plain_name(name: &str) -> String {
    let word = name.split([' ', '(']).next().unwrap_or_default();
    word.rsplit("desktop_").next().unwrap_or_default().replace('_', " ")
}
