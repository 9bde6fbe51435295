//! The one way to make an HTTP client.

use std::time::Duration;

/// What TLS is built on, in clients and servers.
#[expect(
    deprecated,
    reason = "the other provider is a large C library, and brings only post-quantum key exchange"
)]
pub fn cryptography() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

pub fn client() -> reqwest::ClientBuilder {
    // It fails only if an earlier client installed it.
    let _ = cryptography().install_default();
    reqwest::Client::builder()
        .user_agent(concat!("omatron/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(15))
}
