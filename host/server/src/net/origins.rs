//! Which web pages may connect, and which requests count as coming from this machine.

use std::net::IpAddr;

use axum::http::header::{HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName};
use roost_host::content::Config;

use super::peer::Peer;

/// A request with one of these was passed on by a proxy, wherever the connection comes from.
const PROXY_HEADERS: [&str; 6] =
    ["forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip"];

#[derive(Clone)]
pub struct OriginPolicy {
    guests: bool,
    /// In the form that browsers send.
    origins: Vec<String>,
}

impl OriginPolicy {
    pub fn new(config: &Config) -> Self {
        let origins: Vec<_> =
            config.allowed_origins.iter().map(|origin| as_browsers_send(origin)).collect();
        for origin in origins.iter().filter(|origin| authority_of(origin).is_none()) {
            tracing::warn!(
                "`{origin}` in allowed_origins matches no page; write it like https://play.example.com"
            );
        }
        Self { guests: config.guests, origins }
    }

    /// A page may connect if it is listed, or if it came from this server by address. A domain name
    /// must be listed even when it matches `Host`, because its owner can point it at any address.
    /// With this server's own TLS, the certificate rules that out.
    pub fn allows_origin(&self, headers: &HeaderMap, has_tls: bool) -> bool {
        let Some(origin) = header(headers, ORIGIN) else { return true };
        let is_own = |page: Authority| {
            header(headers, HOST).is_some_and(|host| page == host)
                && (ip_of(&page).is_some()
                    || is_loopback(&page)
                    || (has_tls && origin.starts_with("https:")))
        };
        self.origins.iter().any(|allowed| allowed == origin)
            || authority_of(origin).is_some_and(is_own)
    }

    /// A public origin in the configuration means that there is a proxy. Not every proxy says that it
    /// is one, so nothing is then taken to be local.
    pub fn is_local(&self, peer: &Peer, headers: &HeaderMap) -> bool {
        peer.address.is_loopback()
            && !peer.is_trusted_proxy()
            && header(headers, HOST)
                .and_then(|host| host.parse().ok())
                .is_some_and(|host| is_loopback(&host))
            && !PROXY_HEADERS.iter().any(|name| headers.contains_key(*name))
            && self
                .origins
                .iter()
                .all(|origin| authority_of(origin).is_some_and(|page| is_loopback(&page)))
    }

    pub fn allows_guest(&self, peer: &Peer, headers: &HeaderMap) -> bool {
        self.guests || self.is_local(peer, headers)
    }
}

fn header(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

fn as_browsers_send(origin: &str) -> String {
    let origin = origin.trim().trim_end_matches('/').to_ascii_lowercase();
    let default_port = if origin.starts_with("https:") { ":443" } else { ":80" };
    origin.strip_suffix(default_port).unwrap_or(&origin).to_owned()
}

fn authority_of(origin: &str) -> Option<Authority> {
    origin.strip_prefix("http://").or(origin.strip_prefix("https://"))?.parse().ok()
}

fn ip_of(authority: &Authority) -> Option<IpAddr> {
    authority.host().trim_matches(['[', ']']).parse().ok()
}

fn is_loopback(authority: &Authority) -> bool {
    authority.host().eq_ignore_ascii_case("localhost")
        || ip_of(authority).is_some_and(|ip| ip.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::super::peer::Admission;
    use super::*;

    fn policy(origins: &[&str]) -> OriginPolicy {
        OriginPolicy {
            guests: false,
            origins: origins.iter().map(|origin| as_browsers_send(origin)).collect(),
        }
    }

    fn headers(pairs: &[(&str, &str)]) -> HeaderMap {
        pairs.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect()
    }

    #[test]
    fn a_page_must_be_listed_or_come_from_this_server_by_address() {
        let policy = policy(&["https://Play.Example.com:443/"]);
        for (host, origin, allowed) in [
            ("localhost:7878", "http://localhost:7878", true),
            ("[::1]:7878", "http://[::1]:7878", true),
            ("192.0.2.1:7878", "http://192.0.2.1:7878", true),
            ("127.0.0.1:7878", "https://play.example.com", true),
            ("127.0.0.1:7878", "http://play.example.com", false),
            ("127.0.0.1:7878", "https://play.example.com.example.net", false),
            ("localhost:7878", "http://localhost:3000", false),
            ("rebound.example.net:7878", "http://rebound.example.net:7878", false),
            ("localhost:7878", "null", false),
        ] {
            assert_eq!(
                policy.allows_origin(&headers(&[("host", host), ("origin", origin)]), false),
                allowed,
                "{origin}"
            );
        }
    }

    #[test]
    fn nothing_that_came_through_a_proxy_is_local() {
        let peer = |address: &str, trusted: &[&str]| {
            let trusted_proxies = trusted.iter().map(|it| it.parse().unwrap()).collect();
            let admission =
                Admission { most_connections: 1, trusted_proxies, connections: <_>::default() };
            admission.admit(address.parse().unwrap(), false).unwrap()
        };
        let (here, direct) = (&peer("127.0.0.1", &[]), ("host", "127.0.0.1:7878"));
        assert!(!policy(&[]).is_local(&peer("127.0.0.1", &["127.0.0.1/32"]), &headers(&[direct])));
        assert!(policy(&["http://localhost:5173"]).is_local(here, &headers(&[direct])));
        assert!(!policy(&[]).is_local(&peer("192.0.2.1", &[]), &headers(&[direct])));
        assert!(!policy(&[]).is_local(here, &headers(&[direct, ("x-forwarded-for", "127.0.0.1")])));
        assert!(!policy(&[]).is_local(here, &headers(&[("host", "play.example.com")])));
        assert!(!policy(&["https://play.example.com"]).is_local(here, &headers(&[direct])));
    }
}
