//! Where a key is sent, and who said so.
//!
//! A key in a variable is not stored with a host, so it goes only to an address that the user gave at this machine. A
//! remote caller may name any other, which is then called without it.

use std::fmt;

use itertools::Itertools as _;
use serde::{Deserialize, Serialize};
use tenon_llm::providers::WATSONX_TOKEN_URL;
use url::Url;

use super::connection::Connection;
use crate::{Caller, Code, Error, ErrorAction};

/// A URL in place of a connection's own.
#[derive(Debug, Clone, Copy)]
pub(super) struct BaseUrl<'a> {
    pub url: &'a str,
    pub given_by: Caller,
}

/// The places that receive a connection's key.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Address {
    url: String,
    /// Where the key is exchanged for a token.
    pub token_url: Option<String>,
}

impl Address {
    /// Whether a key that is meant for this address may go to `other`. Tenants of a gateway differ only by path.
    pub fn covers(&self, other: &Self) -> bool {
        let (Ok(own), Ok(url)) = (Url::parse(&self.url), Url::parse(&other.url)) else { return false };
        let below = url.path().strip_prefix(own.path().trim_end_matches('/'));
        own.origin() == url.origin()
            && own.query() == url.query()
            && below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            && self.token_url == other.token_url
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.url.trim_end_matches('/'))?;
        self.token_url.iter().try_for_each(|url| write!(f, " and {url}"))
    }
}

/// A URL or a value as one word of a command that a hint suggests. A remote caller may have written it.
pub(super) fn shell_word(text: &str) -> String {
    shlex::try_quote(text).map_or_else(|_| "VALUE".into(), Into::into)
}

impl Connection {
    /// None if it has no URL.
    pub fn address(&self) -> Option<Address> {
        let exchange = || self.options.get("token_url").map_or(WATSONX_TOKEN_URL, String::as_str).to_owned();
        Some(Address {
            url: self.url.as_ref()?.to_string(),
            token_url: (self.api() == "watsonx").then(exchange),
        })
    }

    /// The connection as it would be without what remote callers have said.
    pub fn as_user_gave(&self) -> &Self {
        self.users.as_deref().unwrap_or(self)
    }

    pub fn is_at_users_address(&self) -> bool {
        self.as_user_gave().address().zip(self.address()).is_some_and(|(given, here)| given.covers(&here))
    }

    /// Why the key in `variable` is not sent, if it is not.
    pub fn withholds(&self, variable: &str) -> Option<Error> {
        if self.is_at_users_address() && self.as_user_gave().key_variables.iter().any(|name| name == variable)
        {
            return None;
        }
        let message = format!(
            "The key in {variable} is not sent to {}, because a request over HTTP chose that for {}.",
            self.address().map(|here| here.to_string()).unwrap_or_default(),
            self.name
        );
        let hint = self.how_to_confirm();
        Some(Code::KeyForOtherHost.error(message, hint).with_action(ErrorAction::SaveKeyAgain))
    }

    /// A hint that says how to confirm an address that a remote caller set.
    pub fn how_to_confirm(&self) -> String {
        let (name, now, given) =
            (&self.name, serde_json::json!(self.own), serde_json::json!(self.as_user_gave().own));
        let changed =
            ["api", "url", "region", "token_url", "key_variable"].into_iter().filter(|f| now[f] != given[f]);
        let command = |field: &str| match now[field].as_str() {
            Some(value) => format!("`tenon config set connections.{name}.{field} {}`", shell_word(value)),
            None => format!("`tenon config unset connections.{name}.{field}`"),
        };
        match changed.map(command).join(" and ") {
            none if none.is_empty() => {
                "If you trust that address, give it yourself with --model and --base-url, or store a key for it.".into()
            }
            commands => format!("If you trust that address, confirm it with {commands}."),
        }
    }
}
