//! The page's self-signed certificate. It is kept, so that a browser has to be told to trust it only once.

use std::net::IpAddr;
use std::sync::Arc;

use anyhow::Result;
use jiff::ToSpan;
use jiff::civil::Date;
use omatron_service::{files, http, paths};
use rcgen::{CertificateParams, DnType, ExtendedKeyUsagePurpose, KeyPair, date_time_ymd};
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;
use serde::{Deserialize, Serialize};
use tokio_rustls::TlsAcceptor;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Identity {
    address: IpAddr,
    renew_on: Date,
    certificate: Vec<u8>,
    key: Vec<u8>,
}

pub fn acceptor(address: IpAddr) -> Result<TlsAcceptor> {
    let (path, today) = (paths::state().join("phone-certificate.json"), jiff::ZonedDateTime::now().date());
    let kept = files::read(&path)?.and_then(|text| serde_json::from_str::<Identity>(&text).ok());
    let identity = match kept.filter(|kept| kept.address == address && today < kept.renew_on) {
        Some(kept) => kept,
        None => {
            let made = Identity::generate(address, today)?;
            files::write(&path, serde_json::to_vec(&made)?)?;
            made
        }
    };
    let tls = ServerConfig::builder_with_provider(http::cryptography().into())
        .with_safe_default_protocol_versions()?;
    let (chain, key) = (vec![identity.certificate.into()], PrivatePkcs8KeyDer::from(identity.key).into());
    Ok(Arc::new(tls.with_no_client_auth().with_single_cert(chain, key)?).into())
}

impl Identity {
    /// Safari refuses one that lasts much over a year, or does not say that it is for a server.
    fn generate(address: IpAddr, today: Date) -> Result<Self> {
        let midnight = |date: Date| date_time_ymd(date.year().into(), date.month() as u8, date.day() as u8);
        let (mut parameters, key) = (CertificateParams::new([address.to_string()])?, KeyPair::generate()?);
        parameters.distinguished_name.push(DnType::CommonName, "Omatron");
        parameters.extended_key_usages.push(ExtendedKeyUsagePurpose::ServerAuth);
        (parameters.not_before, parameters.not_after) =
            (midnight(today - 2.days()), midnight(today + 360.days()));
        let certificate = parameters.self_signed(&key)?.der().to_vec();
        Ok(Self { address, renew_on: today + 330.days(), certificate, key: key.serialize_der() })
    }
}
