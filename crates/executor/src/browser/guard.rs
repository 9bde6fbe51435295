//! Where the browser may go. Policy sees only the address that is asked for, not where that leads.

use omatron_protocol::Error;
use omatron_protocol::rules::{Rules, Verdict};
use omatron_protocol::web::{self, is_local, is_this_machine, is_web};
use omatron_protocol::work::Terms;
use url::Url;

/// By default it allows nothing.
#[derive(Clone, Default)]
pub struct Guard {
    sites: Rules,
    allow_localhost: bool,
}

/// An address as a person would type it.
pub fn address(text: &str) -> Result<Url, Error> {
    let text = text.trim();
    let has_scheme = text.split_once(':').is_some_and(|(scheme, rest)| {
        !scheme.contains(['/', '[']) && !rest.starts_with(|c: char| c.is_ascii_digit())
    });
    let url = Url::parse(&if has_scheme { text.to_owned() } else { format!("https://{text}") });
    let mut url = url.map_err(|error| Error::invalid(format!("{text:?} is not a web address: {error}")))?;
    if !has_scheme && is_local(&url) {
        let _ = url.set_scheme("http");
    }
    if is_web(&url) { Ok(url) } else { Err(Error::refused(ONLY_WEB)) }
}

const ONLY_WEB: &str = "the browser opens http and https addresses only";

/// Each check's error is the reason, which names no more of the address than its host.
impl Guard {
    pub fn new(terms: &Terms) -> Self {
        Self { sites: terms.sites.clone(), allow_localhost: terms.browser.allow_localhost }
    }

    pub fn page(&self, url: &str) -> Result<(), String> {
        let url = web::parse(url).ok_or(ONLY_WEB)?;
        self.resource(url.as_str())?;
        let host = url.host_str().unwrap_or_default();
        let Some(rule) = self.sites.for_site(&url) else {
            return Err(format!("no rule of sites matches {host}"));
        };
        let named = format!("sites {:?} (policy.jsonc line {})", rule.pattern.as_str(), rule.line);
        match rule.value {
            Verdict::Allow => Ok(()),
            Verdict::Ask => Err(format!("{host} needs a yes, by {named}; ask with desktop_browser_open")),
            Verdict::Deny => Err(format!("{host} is denied by {named}")),
        }
    }

    /// As [`Self::page`], and a name that stands for this machine counts as it.
    pub async fn navigation(&self, url: &str) -> Result<(), String> {
        self.page(url)?;
        if let Some(name) =
            Url::parse(url).ok().as_ref().and_then(Url::domain).filter(|_| !self.allow_localhost)
        {
            let mut addresses = tokio::net::lookup_host((name, 0)).await.into_iter().flatten();
            if addresses.any(|address| is_this_machine(address.ip())) {
                return Err(not_local(name));
            }
        }
        Ok(())
    }

    /// Images and scripts come from many hosts, which `sites` does not list.
    pub fn resource(&self, url: &str) -> Result<(), String> {
        match Url::parse(url) {
            Ok(url) if !self.allow_localhost && is_local(&url) => {
                Err(not_local(url.host_str().unwrap_or_default()))
            }
            _ => Ok(()),
        }
    }
}

fn not_local(host: &str) -> String {
    format!("{host} is this machine, and browser.allowLocalhost is false")
}

#[cfg(test)]
mod tests {
    use omatron_protocol::rules::Rule;

    use super::*;

    #[test]
    fn only_web_addresses_open() {
        assert_eq!(address(" example.org/a:b").unwrap().as_str(), "https://example.org/a:b");
        assert_eq!(address("localhost:3000").unwrap().as_str(), "http://localhost:3000/");
        for text in
            ["file:///etc/passwd", "javascript:alert(1)", "chrome://settings", "view-source:http://a", ""]
        {
            assert!(address(text).is_err(), "{text}");
        }
    }

    #[test]
    fn this_machine_is_known_however_it_is_written() {
        let everything = Rule { pattern: "*".into(), value: Verdict::Allow, line: 1 };
        let guard = Guard { sites: Rules(vec![everything]), allow_localhost: false };
        for host in ["LOCALHOST.", "a.localhost", "127.1", "0x7f000001", "0", "[::1]", "[::ffff:127.0.0.1]"] {
            assert!(guard.page(&format!("http://{host}:8/")).is_err(), "{host}");
        }
        assert_eq!(guard.page("https://localhost.example/"), Ok(()));
    }
}
