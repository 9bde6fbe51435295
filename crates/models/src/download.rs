//! Fetches one file, carrying on from whatever an earlier attempt left.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use reqwest::{Client, StatusCode, header};
use sha2::{Digest, Sha256};
use tokio::time::timeout;

const STALL_LIMIT: Duration = Duration::from_secs(60);

/// Completes the file at `path`, which may not pass `limit` bytes. `progress` hears how much of it is there.
pub async fn download(
    client: &Client,
    url: &str,
    path: &Path,
    limit: u64,
    progress: &dyn Fn(u64),
) -> Result<()> {
    let mut file = File::options().create(true).append(true).open(path)?;
    let mut furthest = file.metadata()?.len();
    loop {
        let outcome = append_rest(client, url, &mut file, limit, progress).await;
        let reached = file.metadata()?.len();
        // A broken connection is worth another try for as long as each one gets further.
        if outcome.is_ok() || reached <= furthest {
            return outcome.with_context(|| format!("cannot download {url}"));
        }
        furthest = reached;
    }
}

async fn append_rest(
    client: &Client,
    url: &str,
    file: &mut File,
    limit: u64,
    progress: &dyn Fn(u64),
) -> Result<()> {
    let mut length = file.metadata()?.len();
    let mut request = client.get(url);
    if length > 0 {
        request = request.header(header::RANGE, format!("bytes={length}-"));
    }
    let response = timeout(STALL_LIMIT, request.send()).await.context("the server does not answer")?;
    let mut response = response.map_err(reqwest::Error::without_url)?;
    match response.status() {
        StatusCode::RANGE_NOT_SATISFIABLE => return Ok(()),
        StatusCode::PARTIAL_CONTENT => {}
        status => {
            ensure!(status == StatusCode::OK, "the server answered {status}");
            file.set_len(0)?;
            length = 0;
        }
    }
    while let Some(chunk) = timeout(STALL_LIMIT, response.chunk()).await.context("the download stalled")?? {
        length += chunk.len() as u64;
        ensure!(length <= limit, "the server sends more than the expected {limit} bytes");
        file.write_all(&chunk)?;
        progress(length);
    }
    Ok(())
}

/// The hash of the files' contents, one after another.
pub fn sha256(paths: &[PathBuf]) -> Result<String> {
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 1 << 20];
    for path in paths {
        let mut file = File::open(path)?;
        while let length @ 1.. = file.read(&mut buffer)? {
            hasher.update(&buffer[..length]);
        }
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
