//! During an install, a mirror that needs a password is known by an address on Tenon's relay.

use crate::system::variable;

/// Turns each `RELAY/https/HOST~PORT` back into `https://HOST:PORT`.
pub fn without_relay(text: &str) -> String {
    let relay = variable("TENON_RELAY") + "/";
    if relay == "/" {
        return text.into();
    }
    let mut parts = text.split(&relay);
    let mut restored = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (scheme, rest) = part.split_once('/').unwrap_or_default();
        let (host, path) = rest.split_at(rest.find(['/', '"']).unwrap_or(rest.len()));
        restored += &format!("{scheme}://{}{path}", host.replace('~', ":"));
    }
    restored
}
