//! Assertions on a verdict.

use serde_json::Value;

use crate::Ran;

/// What `tenon verify --json` printed.
pub struct Judged(pub Value);

impl From<Ran> for Judged {
    #[track_caller]
    fn from(ran: Ran) -> Self {
        let json = ran.json();
        ran.exits(i32::from(json["verdict"] != "verified" && json["verdict"] != "validated"));
        Self(json)
    }
}

impl Judged {
    #[track_caller]
    pub fn is(self, verdict: &str) -> Self {
        assert_eq!(self.0["verdict"], verdict, "{:#}", self.0);
        self
    }

    #[track_caller]
    pub fn on(self, basis: &str) -> Self {
        assert_eq!(self.0["basis"], basis, "{:#}", self.0);
        self
    }

    #[track_caller]
    pub fn has(self, kind: &str, status: &str) -> Self {
        let found = self.0["evidence"]
            .as_array()
            .unwrap()
            .iter()
            .any(|evidence| evidence["kind"] == kind && evidence["status"] == status);
        assert!(found, "no evidence of {kind} that is {status:?} in {:#}", self.0);
        self
    }

    /// The text is in the summary, the evidence or a finding.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let said = ["summary", "evidence", "findings"].map(|field| self.0[field].to_string()).concat();
        assert!(said.contains(text), "no {text:?} in {:#}", self.0);
        self
    }

    /// The names of the tests in the report that have this outcome.
    pub fn tests(&self, outcome: &str) -> Vec<&str> {
        let all = self.0["tests"]["tests"].as_array().into_iter().flatten();
        all.filter(|test| test["outcome"] == outcome).filter_map(|test| test["name"].as_str()).collect()
    }
}
