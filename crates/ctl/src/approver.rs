//! Answers approvals on a terminal.

use std::io::{IsTerminal, Write};

use anyhow::{Context, Result, ensure};
use omatron_protocol::approval::{Answer, Question};
use omatron_protocol::bus::{APPROVER, APPROVER_PATH, ServiceName, owner};
use omatron_protocol::{Error, Json, OwnApprover};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::termios::{QueueSelector, tcflush};
use std::time::Duration;
use tokio::sync::{Mutex, watch};
use zbus::Connection;
use zbus::message::Header;

/// Lets the person at this terminal answer for the requests that this process makes.
pub async fn own(connection: &Connection) -> Result<Option<OwnApprover>> {
    if !std::io::stdin().is_terminal() || !std::io::stderr().is_terminal() {
        return Ok(None);
    }
    connection.object_server().at(APPROVER_PATH, Terminal::default()).await?;
    Ok(connection.unique_name().map(|name| OwnApprover::Terminal(name.to_string())))
}

/// Answers for everyone until it is interrupted.
pub async fn serve(connection: &Connection) -> Result<()> {
    ensure!(own(connection).await?.is_some(), Error::invalid("`omatronctl approve` needs a terminal"));
    let taken = connection.request_name_with_flags(APPROVER, zbus::fdo::RequestNameFlags::DO_NOT_QUEUE).await;
    taken.ok().context("the panel or another terminal already answers approvals")?;
    eprintln!("Waiting for requests. Ctrl-C stops.");
    connection.closed().await;
    Ok(())
}

pub async fn require_policy(call: &Header<'_>, connection: &Connection) -> Result<(), Error> {
    let policy = owner(connection, ServiceName::Policy.bus_name()).await;
    let is_policy = policy.as_deref() == call.sender().map(|sender| sender.as_str());
    is_policy.ok_or_else(|| Error::refused("only Policy asks"))
}

#[derive(Default)]
struct Terminal {
    turn: Mutex<()>,
    withdrawn: watch::Sender<Vec<String>>,
}

#[zbus::interface(name = "org.omatron.Approver1")]
impl Terminal {
    /// Puts a question, as JSON, to the person. The reply is the answer: deny, once, task or always.
    async fn ask(
        &self,
        question: Json<Question>,
        #[zbus(header)] call: Header<'_>,
        #[zbus(connection)] connection: &Connection,
    ) -> Result<Answer, Error> {
        require_policy(&call, connection).await?;
        let mut withdrawn = self.withdrawn.subscribe();
        let asked = async {
            let _turn = self.turn.lock().await;
            prompt(&question.0).await
        };
        tokio::select! {
            answer = asked => Ok(answer?),
            _ = withdrawn.wait_for(|ids| ids.contains(&question.0.id)) => {
                eprintln!("\nThat request was withdrawn.");
                Ok(Answer::Deny)
            }
        }
    }

    /// The question with this id no longer needs an answer.
    async fn withdraw(&self, id: String) {
        self.withdrawn.send_modify(|ids| ids.push(id));
    }
}

async fn prompt(question: &Question) -> Result<Answer> {
    // What was typed before the question appeared is no answer to it.
    tcflush(std::io::stdin(), QueueSelector::IFlush)?;
    eprint!("{}", card(question));
    std::io::stderr().flush()?;
    // A blocking read could not be withdrawn, and would swallow the answer to the next question.
    while poll(&mut [PollFd::new(&std::io::stdin(), PollFlags::IN)], Some(&Timespec::default()))? == 0 {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    let mut line = String::new();
    std::io::stdin().read_line(&mut line)?;
    let typed = line.trim().to_lowercase();
    let chosen = question.offers.iter().find(|offer| {
        let word = choice(**offer).0;
        typed == word || typed == word[..1]
    });
    Ok(chosen.copied().unwrap_or(Answer::Deny))
}

fn choice(answer: Answer) -> (&'static str, &'static str) {
    match answer {
        Answer::Once => ("yes", "[y]es"),
        Answer::Task => ("task", "for this [t]ask"),
        Answer::Always => ("always", "[a]lways"),
        Answer::Deny => ("no", "[N]o"),
    }
}

fn card(question: &Question) -> String {
    let mut lines = vec![format!("\nAsked by {}", question.who)];
    lines.extend(question.heard.iter().map(|heard| format!("Heard: {heard}")));
    for step in &question.steps {
        lines.push(format!("  {}", step.summary));
        let detail = step.detail.as_deref().unwrap_or_default();
        lines.extend(detail.lines().map(|line| format!("    | {line}")));
        lines.push(format!("    Rule: {}", step.rule));
    }
    lines.extend(question.grant.iter().map(|grant| format!("A grant would cover: {grant}")));
    let choices: Vec<&str> =
        question.offers.iter().chain(&[Answer::Deny]).map(|offer| choice(*offer).1).collect();
    lines.push(format!("Allow? {}: ", choices.join(", ")));
    lines.join("\n")
}
