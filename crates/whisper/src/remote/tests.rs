//! Against a stand-in for the hosted service, on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc;

use super::*;

const KEY: &str = "gsk_dummy_key";
const HELLO: (u16, &str, &str) = (200, "", r#"{"text": " Hello. "}"#);

/// A server that gives `replies` in turn, each a status, a header line and a body. It passes on the requests.
fn serve(model: &str, replies: &[(u16, &'static str, &'static str)]) -> (Remote, mpsc::Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}/v1/", listener.local_addr().unwrap());
    let (sender, requests) = mpsc::channel();
    let replies = replies.to_vec();
    std::thread::spawn(move || {
        for (stream, (status, header, body)) in listener.incoming().zip(replies) {
            let mut stream = BufReader::new(stream.unwrap());
            let head: Vec<_> =
                stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            let length =
                head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).unwrap();
            let mut form = vec![0; length];
            stream.read_exact(&mut form).unwrap();
            sender.send(head.join("\n") + &String::from_utf8_lossy(&form)).unwrap();
            let reply = format!("HTTP/1.1 {status} -\r\n{header}connection: close\r\n\r\n{body}");
            stream.get_mut().write_all(reply.as_bytes()).unwrap();
        }
    });
    (Remote { endpoint, model: model.into(), key: Some(format!("{KEY}\n")) }, requests)
}

fn run<T>(work: impl AsyncFnOnce(&Client) -> Result<T>) -> Result<T, String> {
    let client = omatron_service::http::client().no_proxy().build().unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(work(&client)).map_err(|error| format!("{error:?}"))
}

fn send(remote: &Remote) -> Result<String, String> {
    let terms = ["Omarchy".into(), "Hyprland".into()];
    run(async |client| remote.send(client, &remote.url()?, &[0.1; 160], Some("de"), &terms).await)
}

fn has_field(request: &str, name: &str, value: &str) -> bool {
    request.contains(&format!("name=\"{name}\"\r\n\r\n{value}\r\n"))
}

#[test]
fn whisper_models_get_a_prompt_and_one_language() {
    let (remote, requests) = serve("whisper-large-v3-turbo", &[HELLO]);
    assert_eq!(send(&remote).unwrap(), "Hello.");
    let request = requests.recv().unwrap();
    assert!(request.starts_with("POST /v1/audio/transcriptions "));
    assert!(
        request.contains(&format!("authorization: Bearer {KEY}\n"))
            && request.contains("filename=\"speech.wav\"")
    );
    assert!(has_field(&request, "prompt", "Omarchy, Hyprland") && has_field(&request, "language", "de"));
    assert!(has_field(&request, "response_format", "verbose_json"));
}

#[test]
fn gpt_transcribe_gets_keywords_and_a_list_of_languages() {
    let (remote, requests) = serve("gpt-transcribe", &[HELLO]);
    send(&remote).unwrap();
    let request = requests.recv().unwrap();
    assert!(has_field(&request, "keywords[]", "Hyprland") && has_field(&request, "languages[]", "de"));
    assert!(has_field(&request, "response_format", "json") && !request.contains("name=\"prompt\""));
}

#[test]
fn silence_is_never_sent() {
    let (remote, requests) = serve("whisper", &[HELLO]);
    assert_eq!(run(async |client| remote.transcribe(client, &[0.0; 32_000], None, &[]).await).unwrap(), "");
    assert!(requests.try_recv().is_err());
}

#[test]
fn text_that_the_server_itself_doubts_is_dropped() {
    let body = r#"{"text": "Thank you.", "segments": [{"no_speech_prob": 0.9, "avg_logprob": -1.4}]}"#;
    assert_eq!(send(&serve("whisper", &[(200, "", body)]).0).unwrap(), "");
}

#[test]
fn passing_failures_are_retried_and_others_are_not() {
    let attempts = |replies: &[_]| {
        let (remote, requests) = serve("whisper", replies);
        (send(&remote).is_ok(), requests.try_iter().count())
    };
    let soon = "retry-after-ms: 1\r\n";
    assert_eq!(attempts(&[(429, soon, ""), (503, soon, ""), HELLO]), (true, 3));
    assert_eq!(attempts(&[(500, soon, ""), (500, soon, ""), (500, soon, ""), HELLO]), (false, 3));
    assert_eq!(attempts(&[(400, "", ""), HELLO]), (false, 1));
    assert_eq!(attempts(&[(500, "x-should-retry: false\r\n", ""), HELLO]), (false, 1));
    assert_eq!(attempts(&[(400, "x-should-retry: true\r\n", ""), HELLO]), (true, 2));
}

#[test]
fn errors_name_the_cause_and_never_the_key() {
    let leak = r#"{"error": {"message": "Bad request with gsk_dummy_key"}}"#;
    for (reply, cause) in [
        ((401, "", leak), "the API key was refused"),
        ((400, "", leak), "Bad request with [key]"),
        ((413, "", ""), "too large"),
        ((429, "retry-after: 99\r\n", ""), "the rate limit is reached; try again in 99 s"),
        ((200, "", "<html>"), "not a transcription"),
    ] {
        let error = send(&serve("whisper", &[reply]).0).unwrap_err();
        assert!(error.contains(cause) && !error.contains(KEY), "{error}");
    }
}

#[test]
fn the_prompt_keeps_to_its_limit_in_whole_terms() {
    let vocabulary = vec!["Größenwahn".to_string(); 200];
    assert!((PROMPT_BYTES - 20..=PROMPT_BYTES).contains(&fitting_terms(&vocabulary).join(", ").len()));
}
