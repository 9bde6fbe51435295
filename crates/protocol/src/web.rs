//! What Policy and the browser both need to know of an address.

use std::net::IpAddr;

use url::{Host, Url};

pub fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// The address, if it is an http or https one.
pub fn parse(address: &str) -> Option<Url> {
    Url::parse(address).ok().filter(is_web)
}

pub fn host_of(address: &str) -> Option<String> {
    Some(Url::parse(address).ok()?.host_str()?.into())
}

pub fn is_this_machine(address: IpAddr) -> bool {
    let address = address.to_canonical();
    address.is_loopback() || address.is_unspecified()
}

/// Whether its host is this machine by its spelling alone.
pub fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        Some(Host::Ipv4(address)) => is_this_machine(address.into()),
        Some(Host::Ipv6(address)) => is_this_machine(address.into()),
        None => false,
    }
}
