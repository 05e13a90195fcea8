//! The errors that tests demand. One that the request never gave is the plan's own idea, and is shown as an assumption.

use std::sync::LazyLock;

use itertools::Itertools as _;
use regex::Regex;

use super::Analysis;
use crate::text::words;

/// How the test libraries of the languages expect an error.
static EXPECTS_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    let calls = r"(\braises|\bassertRaises\w*|\.throws|\.rejects|\.toThrow\w*|\bassertThrows\w*|\.Throws\w*|\.is_err|\.unwrap_err)";
    Regex::new(&format!(r"{calls}\s*[(<.]|#\[should_panic|\bif [^\n]*\berr == nil"))
        .expect("a constant pattern")
});

pub fn expects_error(test: &str) -> bool {
    EXPECTS_ERROR.is_match(test)
}

static SPEAKS_OF_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    let stems = r"err\b|rais|throw|panic|reject|refus|fails? (with|on|if|for|when)|result<";
    Regex::new(&format!(r"(?i)error|exception|\b({stems})")).expect("a constant pattern")
});

/// `ValueError` and its like. The bare words name no kind.
fn kinds(text: &str) -> impl Iterator<Item = &str> {
    words(text)
        .filter(|word| ["Error", "Exception"].iter().any(|end| word.len() > end.len() && word.ends_with(end)))
}

/// Whether `text` speaks of the error that `test` expects.
fn gives(text: &str, test: &str) -> bool {
    let (given, expected) = (kinds(text).collect_vec(), kinds(test).collect_vec());
    SPEAKS_OF_ERROR.is_match(text)
        && (given.is_empty() || expected.is_empty() || expected.iter().any(|kind| given.contains(kind)))
}

/// Where the error that a test expects comes from.
#[derive(Debug, PartialEq, Eq)]
pub enum Demand<'a> {
    /// It expects none, or one that the request or an assumption gives.
    Given,
    /// This sentence of the plan.
    Planned(&'a str),
    Invented,
}

impl Analysis {
    /// `requirements` are the ids of those that `test`, its source, is for.
    pub fn demand(&self, request: &str, test: &str, requirements: &[String]) -> Demand<'_> {
        let mut stated = self.assumptions.iter().map(String::as_str).chain([request]);
        if !expects_error(test) || stated.any(|text| gives(text, test)) {
            return Demand::Given;
        }
        let (own, others): (Vec<_>, Vec<_>) =
            self.requirements.iter().partition(|it| requirements.contains(&it.id));
        let planned = own.into_iter().map(|it| &it.text).chain(&self.edge_cases);
        let mut planned = planned.chain(others.into_iter().map(|it| &it.text)).chain([&self.outputs]);
        planned.find(|text| gives(text, test)).map_or(Demand::Invented, |text| Demand::Planned(text))
    }

    /// Takes out what the plan says of an error that a test expected `before` and that no test expects `now`.
    pub fn drop_errors(&mut self, before: &str, now: &str) {
        let gone = kinds(before).filter(|kind| !kinds(now).contains(kind)).collect_vec();
        for sentences in [&mut self.assumptions, &mut self.edge_cases] {
            sentences.retain(|sentence| !kinds(sentence).any(|kind| gone.contains(&kind)));
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Demand::{Given, Invented, Planned};
    use super::*;

    #[test]
    fn an_error_comes_from_the_request_an_assumption_the_plan_or_nowhere() {
        const PLANNED: &str = "A negative score raises ValueError.";
        let plan = json!({ "requirements": [{ "id": "R1", "text": PLANNED }], "assumptions": ["Text is a TypeError."] });
        let plan: Analysis = serde_json::from_value(plan).unwrap();
        for (request, test, expected) in [
            ("Grade a score.", "assert grade(1) == 'error'", Given),
            ("Grade a score.", "with pytest.raises(ValueError): grade(-1)", Planned(PLANNED)),
            ("Grade it pass or fail.", "self.assertRaises(ValueError, grade, -1)", Planned(PLANNED)),
            ("Reject negative scores.", "with pytest.raises(ValueError): grade(-1)", Given),
            ("Raise KeyError for none.", "with pytest.raises(ValueError): grade(-1)", Planned(PLANNED)),
            ("Grade a score.", "with pytest.raises(TypeError): grade('a')", Given),
            ("Grade a score.", "assert.throws(() => grade(101), RangeError);", Invented),
            ("Grade a score.", "expect(() => grade(101)).toThrow(RangeError);", Invented),
            ("Grade a score.", "assertThrows(ArithmeticException.class, () -> grade(101));", Invented),
        ] {
            assert_eq!(plan.demand(request, test, &["R1".into()]), expected, "{request} {test}");
        }
        let silent = Analysis::default();
        for test in
            ["assert!(grade(101).is_err());", "if _, err := Grade(101); err == nil {", "#[should_panic]"]
        {
            assert_eq!(silent.demand("Grade a score.", test, &[]), Invented, "{test}");
        }
    }
}
