//! Installs a miniature model from a stand-in for the hub, on loopback.

use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use omatron_models::{Installation, Published, installed, locate, remove};
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

const CONFIG: &str = r#"{"encoder_layers": 0, "encoder_attention_heads": 1,
    "decoder_layers": 0, "decoder_attention_heads": 1, "vocab_size": 4}"#;
const TOKENIZER: &str =
    r#"{"model": {"vocab": {"b": 1, "a": 0}}, "added_tokens": [{"id": 2, "content": "<|endoftext|>"}]}"#;

fn weights() -> Vec<u8> {
    let values: Vec<u8> = [0.5_f32, -0.25, 0.0, 0.0].iter().flat_map(|value| value.to_le_bytes()).collect();
    let names = "encoder.conv1.weight encoder.conv1.bias encoder.conv2.weight encoder.conv2.bias
        encoder.embed_positions.weight encoder.layer_norm.weight encoder.layer_norm.bias decoder.embed_tokens.weight
        decoder.embed_positions.weight decoder.layer_norm.weight decoder.layer_norm.bias";
    let tensor = TensorView::new(Dtype::F32, vec![2, 2], &values).unwrap();
    safetensors::serialize(names.split_whitespace().map(|name| (format!("model.{name}"), &tensor)), None)
        .unwrap()
}

fn files() -> HashMap<&'static str, Vec<u8>> {
    HashMap::from([
        ("config.json", CONFIG.into()),
        ("generation_config.json", "{}".into()),
        ("tokenizer.json", TOKENIZER.into()),
        ("model.safetensors", weights()),
    ])
}

/// How the hub serves the weights.
#[derive(Default)]
struct Behaviour {
    /// Hangs up at this byte of the file.
    breaks_at: Option<usize>,
    /// Hangs up after this many bytes of each answer.
    breaks_every: Option<usize>,
    ignores_ranges: bool,
    corrupts: bool,
    starts_asked: Vec<usize>,
}

struct Hub {
    url: String,
    behaviour: Arc<Mutex<Behaviour>>,
    models: TempDir,
}

impl Hub {
    fn start(behaviour: Behaviour) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        let behaviour = Arc::new(Mutex::new(behaviour));
        let shared = behaviour.clone();
        std::thread::spawn(move || {
            listener.incoming().for_each(|stream| serve(stream.unwrap(), &mut shared.lock().unwrap()))
        });
        Self { url, behaviour, models: TempDir::new().unwrap() }
    }

    fn install(&self) -> Result<(), String> {
        let hash =
            |bytes: &[u8]| Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect::<String>();
        let model = Published {
            name: "tiny",
            revision: "pinned",
            bytes: weights().len() as u64,
            weights_sha256: &hash(&weights()),
            descriptions_sha256: &hash([CONFIG, "{}", TOKENIZER].concat().as_bytes()),
        };
        let client = omatron_service::http::client().no_proxy().build().unwrap();
        let installation = Installation::new(self.models.path(), "tiny").unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime
            .block_on(installation.fetch(&client, &self.url, &model, &|_| ()))
            .map_err(|error| format!("{error:#}"))
    }

    /// Makes the hub behave from now on, and returns where each request so far asked to start.
    fn recover(&self) -> Vec<usize> {
        std::mem::take(&mut *self.behaviour.lock().unwrap()).starts_asked
    }

    fn installed(&self) -> Vec<String> {
        installed(self.models.path()).unwrap().into_iter().map(|(name, _)| name).collect()
    }
}

fn serve(mut stream: TcpStream, behaviour: &mut Behaviour) {
    let lines = BufReader::new(&stream).lines().map(Result::unwrap);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let name =
        head[0].split(' ').nth(1).unwrap().strip_prefix("/openai/whisper-tiny/resolve/pinned/").unwrap();
    let mut file = files().remove(name).unwrap();
    let mut start: usize =
        head.iter().find_map(|line| line.strip_circumfix("range: bytes=", '-')?.parse().ok()).unwrap_or(0);
    let mut end = file.len();
    if name == "model.safetensors" {
        behaviour.starts_asked.push(start);
        start *= usize::from(!behaviour.ignores_ranges);
        file[end - 1] ^= u8::from(behaviour.corrupts);
        end = behaviour.breaks_at.or(behaviour.breaks_every.map(|step| end.min(start + step))).unwrap_or(end);
    }
    let status = match start {
        0 => 200,
        _ if start < file.len() => 206,
        _ => 416,
    };
    write!(
        stream,
        "HTTP/1.1 {status} -\r\nconnection: close\r\ncontent-length: {}\r\n\r\n",
        file.len() - start
    )
    .unwrap();
    stream.write_all(&file[start..end]).unwrap();
}

#[test]
fn a_model_is_converted_found_and_removed() {
    let hub = Hub::start(Behaviour::default());
    hub.install().unwrap();
    let folder = locate(hub.models.path(), "tiny").unwrap();
    assert_eq!(fs::read_to_string(folder.join("vocabulary.txt")).unwrap(), "a\nb\n<|endoftext|>\n<|0.00|>\n");
    let quantised = [127, (-64_i8).cast_unsigned(), 0, 0];
    assert!(fs::read(folder.join("model.bin")).unwrap().array_windows().any(|bytes| bytes == &quantised));
    assert_eq!(fs::read_dir(hub.models.path()).unwrap().count(), 1, "the download is deleted");

    remove(hub.models.path(), "tiny").unwrap();
    assert_eq!(fs::read_dir(hub.models.path()).unwrap().count(), 0);
    assert!(
        locate(hub.models.path(), "tiny")
            .unwrap_err()
            .to_string()
            .contains("`omatronctl model install tiny`")
    );
}

#[test]
fn an_interrupted_download_installs_nothing_and_resumes() {
    let hub = Hub::start(Behaviour { breaks_at: Some(300), ..Behaviour::default() });
    assert!(hub.install().unwrap_err().contains("again to resume"));
    assert!(hub.installed().is_empty());
    hub.recover();
    hub.install().unwrap();
    assert_eq!(hub.recover(), [300]);
    assert_eq!(hub.installed(), ["tiny"]);
}

#[test]
fn a_connection_that_keeps_breaking_is_picked_up_again() {
    let hub = Hub::start(Behaviour { breaks_every: Some(400), ..Behaviour::default() });
    hub.install().unwrap();
    assert_eq!(hub.recover()[..3], [0, 400, 800]);
}

#[test]
fn a_mirror_that_cannot_resume_sends_the_file_afresh() {
    let hub = Hub::start(Behaviour { breaks_at: Some(300), ..Behaviour::default() });
    hub.install().unwrap_err();
    *hub.behaviour.lock().unwrap() = Behaviour { ignores_ranges: true, ..Behaviour::default() };
    hub.install().unwrap();
}

#[test]
fn weights_with_the_wrong_hash_are_discarded() {
    let hub = Hub::start(Behaviour { corrupts: true, ..Behaviour::default() });
    assert!(hub.install().unwrap_err().contains("does not match the publisher's SHA-256"));
    assert!(hub.installed().is_empty());
    hub.recover();
    hub.install().unwrap();
    assert_eq!(hub.recover(), [0]);
}

#[test]
fn a_folder_is_imported_whole_or_not_at_all() {
    let (models, source) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    files().into_iter().for_each(|(name, bytes)| fs::write(source.path().join(name), bytes).unwrap());
    Installation::new(models.path(), "mine").unwrap().import(source.path()).unwrap();
    locate(models.path(), "mine").unwrap();

    fs::write(source.path().join("model.safetensors"), &weights()[..500]).unwrap();
    let error = Installation::new(models.path(), "cut").unwrap().import(source.path()).unwrap_err();
    assert!(format!("{error:#}").contains("model.safetensors is damaged"));
    assert_eq!(fs::read_dir(models.path()).unwrap().count(), 1);
}

#[test]
fn remove_takes_only_a_models_name() {
    let data = TempDir::new().unwrap();
    let models = data.path().join("models");
    fs::create_dir(&models).unwrap();
    for name in ["", ".", "..", "../models", data.path().to_str().unwrap(), "absent"] {
        remove(&models, name).unwrap_err();
    }
    assert!(models.exists());
}
