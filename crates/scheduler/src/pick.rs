//! Which jobs a person means.

use omatron_grammar::words;
use omatron_protocol::action::job::Pick;
use omatron_protocol::text::shorten;
use omatron_protocol::{Error, Result};

use crate::job::Job;
use crate::{calendar, store};

const MAX_NAMED: usize = 5;

fn key_words(text: &str) -> Vec<String> {
    words::split(text).into_iter().map(|word| word.text).filter(|word| !words::is_filler(word)).collect()
}

/// Whether `text` has the words of `name`, side by side.
pub fn mentions(text: &str, name: &str) -> bool {
    let name = key_words(name);
    !name.is_empty() && key_words(text).windows(name.len()).any(|words| words == name)
}

/// A whole text beats one that only has the words.
fn among(mut jobs: Vec<Job>, pick: &Pick) -> Vec<Job> {
    jobs.retain(|job| pick.kind.is_none_or(|kind| kind == job.kind));
    jobs.retain(|job| pick.seconds.is_none_or(|seconds| Some(seconds) == job.seconds));
    if let Some(name) = &pick.name {
        let is_whole = |job: &Job| job.text.to_lowercase() == name.to_lowercase();
        let has_whole = !pick.all && jobs.iter().any(is_whole);
        jobs.retain(|job| if has_whole { is_whole(job) } else { mentions(&job.text, name) });
    }
    jobs
}

pub fn matching(pick: &Pick) -> Result<Vec<Job>> {
    match pick.name.as_deref().filter(|id| store::jobs().contains(id)) {
        Some(id) => Ok(store::job(id)?
            .into_iter()
            .filter(|job| pick.kind.is_none_or(|kind| kind == job.kind))
            .collect()),
        None => Ok(among(store::all_jobs().sound, pick)),
    }
}

/// Exactly one job, unless all were asked for.
pub fn chosen(pick: &Pick) -> Result<Vec<Job>> {
    let jobs = matching(pick)?;
    match jobs.len() {
        0 if !pick.all => Err(Error::failed(none(pick))),
        2.. if !pick.all => Err(Error::failed(format!("which {}?\n{}", pick.noun(), summary(&jobs, true)))),
        _ => Ok(jobs),
    }
}

pub fn none(pick: &Pick) -> String {
    match (&pick.name, pick.seconds) {
        (Some(name), _) => format!("there is no {} “{}”", pick.noun(), shorten(name, 60)),
        (None, Some(_)) => format!("there is no {} of that length", pick.noun()),
        (None, None) => format!("there are no {}s", pick.noun()),
    }
}

/// A line for each of the first few.
pub fn summary(jobs: &[Job], with_ids: bool) -> String {
    let now = calendar::now();
    let line = |job: &Job| {
        let id = if with_ids { format!(" ({})", job.id) } else { String::new() };
        format!("{}: {}{id}", shorten(&job.text, 60), job.status(&now))
    };
    let more = (jobs.len() > MAX_NAMED).then(|| format!("and {} more", jobs.len() - MAX_NAMED));
    jobs.iter().take(MAX_NAMED).map(line).chain(more).collect::<Vec<_>>().join("\n")
}
