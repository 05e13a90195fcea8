//! Decides what loading a page against its server has shown.

use itertools::Itertools as _;
use serde::Deserialize;

use super::EvidenceStatus::{Fails, Holds, Missing};
use super::{Evidence, EvidenceKind, EvidenceStatus, listed, prevented};
use crate::Finding;
use crate::language::Pairing;
use crate::text::head_and_tail;

/// What happened when both parts ran.
#[derive(Debug, Clone)]
pub struct Crossing {
    pub visit: Visit,
    /// The path of the server's own smoke check.
    pub server_path: String,
    pub server_output: String,
}

#[derive(Debug, Clone)]
pub enum Visit {
    /// The server did not start, or ended before the visit did.
    ServerDown,
    /// A browser loaded the page. `errors` is what the check printed, if the page had any.
    Loaded { calls: Vec<ApiCall>, errors: Option<String> },
    /// There was no browser or no call, so Tenon asked the page's address for the server's path. `status` is the
    /// server's, if the request reached it.
    ProxyOnly { has_browser: bool, status: Option<u16>, output: String },
}

/// A request of the page's that was passed on to the server.
#[derive(Debug, Clone, Deserialize)]
pub struct ApiCall {
    pub method: String,
    pub path: String,
    /// `None` if the server never answered.
    pub status: Option<u16>,
}

impl ApiCall {
    fn failed(&self) -> bool {
        match self.status {
            // This is how a page learns that nobody has signed in.
            Some(401) => false,
            Some(403) => self.method != "GET",
            status => status.is_none_or(|status| status >= 400),
        }
    }

    fn text(&self) -> String {
        let status = self.status.map_or("no answer".into(), |status| format!("status {status}"));
        format!("{} {} ({status})", self.method, head_and_tail(&self.path, 200))
    }
}

impl Crossing {
    pub fn not_tried(reason: &str) -> Evidence {
        let detail = format!("The page was not tried against the server, because {reason}.");
        Evidence { kind: EvidenceKind::EntryPoint, status: Missing, detail }
    }

    /// The evidence and, unless it holds, what both parts printed.
    pub fn judge(&self) -> (Evidence, Option<Finding>) {
        let ((status, detail), page_output) = match &self.visit {
            Visit::ServerDown => {
                ((Fails, "The server did not keep running while the page was loaded.".into()), "")
            }
            Visit::Loaded { calls, errors } => {
                (self.loaded(calls, errors.as_deref()), errors.as_deref().unwrap_or_default())
            }
            Visit::ProxyOnly { has_browser, status, output } => {
                (self.proxied(*has_browser, *status), &**output)
            }
        };
        let printed = [("The page's check", page_output), ("The server", &self.server_output)]
            .into_iter()
            .filter(|(_, output)| !output.trim().is_empty())
            .map(|(who, output)| format!("{who} printed:\n{}", head_and_tail(output.trim(), 2000)))
            .join("\n");
        let finding = match status {
            _ if printed.is_empty() => None,
            Fails => Some(Finding::error("entry_point", printed)),
            Missing if matches!(self.visit, Visit::Loaded { .. }) => {
                Some(Finding::warning("entry_point", printed))
            }
            _ => None,
        };
        (Evidence { kind: EvidenceKind::EntryPoint, status, detail }, finding)
    }

    fn loaded(&self, calls: &[ApiCall], errors: Option<&str>) -> (EvidenceStatus, String) {
        let names = |calls: &[&ApiCall]| listed(&calls.iter().map(|call| call.text()).unique().collect_vec());
        let (failed, answered): (Vec<_>, Vec<_>) = calls.iter().partition(|call| call.failed());
        // No lack of a network explains a route or a field that the two parts disagree about.
        let is_refused = failed.iter().any(|call| call.status.is_some_and(|status| status < 500));
        let cause = if failed.is_empty() { errors.unwrap_or_default() } else { &self.server_output };
        if let Some(lack) = prevented(cause).filter(|_| !is_refused) {
            (Missing, format!("The page and the server together need {lack}, which checks do not have here."))
        } else if !failed.is_empty() {
            (Fails, format!("The page makes a request that the server does not serve: {}.", names(&failed)))
        } else if errors.is_some() {
            (Fails, "The page does not render without errors against the server.".into())
        } else {
            (Holds, format!("The page renders against the server, which answers {}.", names(&answered)))
        }
    }

    fn proxied(&self, has_browser: bool, status: Option<u16>) -> (EvidenceStatus, String) {
        let why = match has_browser {
            true => "The page asks the server for nothing when it loads, so nothing shows that they agree.",
            false => "Loading the page against the server needs a browser (Chromium, Chrome or Edge).",
        };
        let request = format!("GET {}", self.server_path);
        match status {
            Some(status @ ..400) => (
                Missing,
                format!("{why} Through the page's proxy, the server answers {request} with status {status}."),
            ),
            _ if !self.server_path.starts_with(Pairing::API_PREFIX) => (Missing, why.into()),
            Some(status) => (Fails, format!("Through the page's proxy, {request} gives status {status}.")),
            None => (Fails, format!("The page's proxy does not pass {request} on to API_PROXY_TARGET.")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_page_that_the_server_answered_holds() {
        let loaded = |calls: &[(&str, Option<u16>)], errors: Option<&str>| {
            let call = |&(method, status): &(&str, _)| ApiCall {
                method: method.into(),
                path: "/api/a".into(),
                status,
            };
            Visit::Loaded { calls: calls.iter().map(call).collect(), errors: errors.map(Into::into) }
        };
        let proxied = |has_browser, status| Visit::ProxyOnly { has_browser, status, output: String::new() };
        let offline = "Network is unreachable";
        for (visit, server_output, status, said) in [
            (loaded(&[("GET", Some(200))], None), "", Holds, "GET /api/a (status 200)"),
            (loaded(&[("GET", Some(401)), ("GET", Some(403))], None), "", Holds, "status 401"),
            (
                loaded(&[("GET", Some(200)), ("PUT", Some(405))], None),
                "",
                Fails,
                ": PUT /api/a (status 405).",
            ),
            (loaded(&[("POST", Some(403))], None), "", Fails, "POST /api/a (status 403)"),
            (loaded(&[("GET", None)], None), "", Fails, "(no answer)"),
            (loaded(&[("GET", Some(500))], Some(offline)), "KeyError", Fails, "status 500"),
            (loaded(&[("GET", Some(500))], None), offline, Missing, "the network"),
            (loaded(&[("GET", Some(404))], None), offline, Fails, "status 404"),
            (loaded(&[("GET", Some(200))], Some("TypeError")), "", Fails, "does not render"),
            (loaded(&[("GET", Some(200))], Some(offline)), "", Missing, "the network"),
            (proxied(true, Some(200)), "", Missing, "for nothing"),
            (proxied(false, Some(200)), "", Missing, "needs a browser"),
            (proxied(false, Some(502)), "", Fails, "GET /api/b gives status 502"),
            (proxied(true, None), "", Fails, "does not pass GET /api/b"),
            (Visit::ServerDown, "", Fails, "did not keep running"),
        ] {
            let crossing =
                Crossing { visit, server_path: "/api/b".into(), server_output: server_output.into() };
            let (evidence, _) = crossing.judge();
            assert!(
                evidence.status == status && evidence.detail.contains(said),
                "{crossing:?}: {evidence:?}"
            );
        }
    }
}
