//! One HTTPS connection: a file of the page, or the way into its WebSocket.

use std::sync::Arc;
use std::time::Duration;

use hyper::body::Incoming;
use hyper::header::{self, HeaderValue};
use hyper::server::conn::http1;
use hyper::upgrade::OnUpgrade;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::sync::{OwnedSemaphorePermit, mpsc};
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;

use super::access::Refusal;
use super::{Site, browser};

/// For the TLS handshake and every request before the WebSocket.
const PATIENCE: Duration = Duration::from_secs(10);
const MOST_HEADER_BYTES: usize = 16 << 10;
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const FILES: [(&str, &str, &str); 5] = [
    ("/", "text/html", include_str!("../../page/index.html")),
    ("/style.css", "text/css", include_str!("../../page/style.css")),
    ("/page.js", "text/javascript", include_str!("../../page/page.js")),
    ("/sound.js", "text/javascript", include_str!("../../page/sound.js")),
    ("/capture.js", "text/javascript", include_str!("../../page/capture.js")),
];

type Upgrades = mpsc::Sender<(OnUpgrade, OwnedSemaphorePermit)>;

/// Whatever goes wrong is the visitor's affair, and ends the connection.
pub async fn serve(stream: TcpStream, site: Arc<Site>) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let (upgrades, mut upgraded) = mpsc::channel(1);
    let service = hyper::service::service_fn(|request| {
        std::future::ready(Ok::<_, !>(secure(answer(request, &site, &upgrades).unwrap_or_else(refuse))))
    });
    let requests = async {
        let stream = TokioIo::new(site.tls.accept(stream).await.ok()?);
        let connection =
            http1::Builder::new().max_buf_size(MOST_HEADER_BYTES).serve_connection(stream, service);
        connection.with_upgrades().await.ok()
    };
    tokio::time::timeout(PATIENCE, requests).await.ok()??;
    let (upgrade, _seat) = upgraded.try_recv().ok()?;
    browser::serve(TokioIo::new(upgrade.await.ok()?), site.board.clone()).await;
    Some(())
}

fn answer(
    mut request: Request<Incoming>,
    site: &Site,
    upgrades: &Upgrades,
) -> Result<Response<String>, Refusal> {
    site.access.admit(&request, jiff::Timestamp::now())?;
    if request.uri().path() == "/socket" {
        let response = create_response_with_body(&request, String::new)
            .map_err(|_| (StatusCode::BAD_REQUEST, "This is a WebSocket."))?;
        let seat = site.seats.clone().try_acquire_owned();
        let seat =
            seat.map_err(|_| (StatusCode::SERVICE_UNAVAILABLE, "Eight browsers are connected already."))?;
        let _ = upgrades.try_send((hyper::upgrade::on(&mut request), seat));
        return Ok(response);
    }
    let file = FILES.into_iter().find(|(path, ..)| *path == request.uri().path());
    let (_, kind, content) = file.ok_or((StatusCode::NOT_FOUND, "There is no such page."))?;
    Ok(respond(StatusCode::OK, kind, content.replace("token=TOKEN", &format!("token={}", site.access.token))))
}

fn refuse((status, reason): Refusal) -> Response<String> {
    respond(status, "text/plain", format!("{reason}\n"))
}

fn respond(status: StatusCode, kind: &str, body: String) -> Response<String> {
    let response =
        Response::builder().status(status).header(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"));
    response.header(header::CONNECTION, "close").body(body).expect("the headers are valid")
}

fn secure(mut response: Response<String>) -> Response<String> {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
