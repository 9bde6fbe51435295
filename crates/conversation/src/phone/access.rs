//! Who may use the phone page.

use std::net::SocketAddr;

use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hyper::{Request, StatusCode, header};
use jiff::{SignedDuration, Timestamp};
use subtle::ConstantTimeEq;

pub struct Access {
    pub address: SocketAddr,
    pub token: String,
    pub expires_at: Timestamp,
}

pub type Refusal = (StatusCode, &'static str);

impl Access {
    pub fn new(address: SocketAddr, seconds: u32) -> Result<Self> {
        let mut token = [0; 24];
        getrandom::fill(&mut token).ok().context("the system gives no random numbers")?;
        let expires_at = Timestamp::now() + SignedDuration::from_secs(seconds.into());
        Ok(Self { address, token: URL_SAFE_NO_PAD.encode(token), expires_at })
    }

    /// As a browser writes it.
    fn host(&self) -> String {
        self.address.to_string().trim_end_matches(":443").into()
    }

    pub fn url(&self) -> String {
        format!("https://{}/?token={}", self.host(), self.token)
    }

    pub fn has_expired(&self, now: Timestamp) -> bool {
        now >= self.expires_at
    }

    /// The host is checked too, since another site's name can be made to point here.
    pub fn admit<B>(&self, request: &Request<B>, now: Timestamp) -> Result<(), Refusal> {
        let (headers, host) = (request.headers(), self.host());
        let is_our_origin = match headers.get(header::ORIGIN) {
            Some(origin) => *origin == format!("https://{host}"),
            None => !headers.contains_key(header::UPGRADE),
        };
        if !is_our_origin || headers.get(header::HOST).is_none_or(|named| *named != host) {
            return Err((StatusCode::FORBIDDEN, "Only Omatron's own page may connect here."));
        }
        let mut query = request.uri().query().unwrap_or_default().split('&');
        let token = query.find_map(|pair| pair.strip_prefix("token=")).unwrap_or_default();
        if !bool::from(token.as_bytes().ct_eq(self.token.as_bytes())) || self.has_expired(now) {
            return Err((
                StatusCode::UNAUTHORIZED,
                "This link is wrong or has expired. Run `omatronctl phone`.",
            ));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_right_token_stops_working_at_its_time() {
        let access = Access::new("[::1]:443".parse().unwrap(), 60).unwrap();
        let request = Request::get(access.url()).header(header::HOST, "[::1]").body(()).unwrap();
        assert_eq!(access.admit(&request, Timestamp::now()), Ok(()));
        assert_eq!(access.admit(&request, access.expires_at).unwrap_err().0, StatusCode::UNAUTHORIZED);
    }
}
