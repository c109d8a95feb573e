//! The server to probe, as users write it.

use std::fmt;
use std::net::Ipv6Addr;
use std::str::FromStr;

use pqlab_model::text::excerpt;
use rustls::pki_types::ServerName;

use crate::route::HTTPS_PORT;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Target {
    /// A DNS name or an IP address.
    pub host: String,
    pub port: u16,
}

impl FromStr for Target {
    type Err = String;

    /// `HOST:PORT`, `HOST`, `[IPV6]:PORT` or an `https://` address.
    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_ascii_lowercase();
        let authority = match lower.strip_prefix("https://") {
            Some(rest) => rest.split(['/', '?', '#']).next().unwrap_or(rest),
            None => &lower,
        };
        let bare = |host: &str| host.trim_start_matches('[').trim_end_matches(']').to_owned();
        let (host, port) = match authority.rsplit_once(':') {
            Some((host, port)) if bare(authority).parse::<Ipv6Addr>().is_err() => {
                (bare(host), port.parse().ok())
            }
            _ => (bare(authority), Some(HTTPS_PORT)),
        };
        match port {
            Some(port @ 1..) if ServerName::try_from(host.as_str()).is_ok() => {
                Ok(Self { host, port })
            }
            _ => Err(format!(
                "`{}` is not HOST:PORT with a port from 1 to 65535, such as localhost:8443",
                excerpt(text, 80)
            )),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.host.contains(':') {
            true => write!(f, "[{}]:{}", self.host, self.port),
            false => write!(f, "{}:{}", self.host, self.port),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn usual_spellings() {
        let spellings = [
            ("localhost:8443", "localhost:8443"),
            (" Server.Test ", "server.test:443"),
            ("https://server.test:8443/a:b?c", "server.test:8443"),
            ("127.0.0.1:1", "127.0.0.1:1"),
            ("[::1]:8443", "[::1]:8443"),
            ("[::1]", "[::1]:443"),
            ("::1", "[::1]:443"),
        ];
        for (text, target) in spellings {
            assert_eq!(text.parse::<Target>().unwrap().to_string(), target);
        }
        for wrong in ["", ":443", "a:", "a:0", "a:65536", "a:b", "http://a", "a b:1", "u@a:1"] {
            assert!(wrong.parse::<Target>().is_err(), "{wrong}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_parses_prints_as_itself(text in "(https://)?[a1é.:\\[\\]/]{0,8}(:[0-9]{1,5})?") {
            if let Ok(target) = text.parse::<Target>() {
                prop_assert_eq!(target.to_string().parse(), Ok(target));
            }
        }
    }
}
