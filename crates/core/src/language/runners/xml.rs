//! The two XML reports: JUnit's, which many runners write, and Visual Studio's TRX.

use itertools::Itertools as _;
use roxmltree::{Document, Node};

use super::Parsed;
use crate::language::Outcome;
use crate::text::without_bom;

fn document<'a>(text: &'a str, found: &mut Parsed) -> Option<Document<'a>> {
    let document = Document::parse(without_bom(text)).ok();
    found.cut_short |= document.is_none();
    document
}

fn inner<'a, 'b>(node: Node<'a, 'b>, name: &str) -> Option<Node<'a, 'b>> {
    node.descendants().find(|inner| inner.tag_name().name() == name)
}

/// Drops the frames of the runner and the runtime from a stack trace.
fn own_frames(trace: &str) -> String {
    let foreign = ["at org.junit.", "at java.base/", "at jdk.", "at System.", "at Xunit."];
    trace.lines().filter(|line| !foreign.iter().any(|start| line.trim_start().starts_with(start))).join("\n")
}

pub fn junit(text: &str, found: &mut Parsed) {
    let Some(document) = document(text, found) else { return };
    for case in document.descendants().filter(|node| node.has_tag_name("testcase")) {
        let (outcome, detail) =
            match (inner(case, "failure").or(inner(case, "error")), inner(case, "skipped")) {
                (Some(failure), _) => (Outcome::Failed, Some(failure)),
                (_, Some(skip)) if skip.attribute("type") == Some("pytest.xfail") => {
                    (Outcome::ExpectedFailure, Some(skip))
                }
                (_, Some(skip)) => (Outcome::Skipped, Some(skip)),
                _ => (Outcome::Passed, None),
            };
        let summary = detail.and_then(|detail| detail.attribute("message")).unwrap_or_default();
        let trace = own_frames(detail.and_then(|detail| detail.text()).unwrap_or_default());
        let message = if trace.contains(summary) { trace } else { format!("{summary}\n{trace}") };

        let (class, own) =
            (case.attribute("classname").unwrap_or_default(), case.attribute("name").unwrap_or_default());
        let own = own.strip_suffix("()").unwrap_or(own);
        // Vitest gives a file where the others give a class.
        let (name, hint) = if class.contains('/') || class.contains(".test.") || class.contains(".spec.") {
            (format!("{class}::{own}"), class.to_owned())
        } else {
            let simple = class.rsplit('.').next().unwrap_or_default();
            let name = if simple.is_empty() { own.to_owned() } else { format!("{simple}.{own}") };
            (name, class.split('$').next().unwrap_or_default().replace('.', "/"))
        };
        found.add(name, outcome, &message, Some(case.attribute("file").map_or(hint, Into::into)));
    }
}

pub fn trx(text: &str, found: &mut Parsed) {
    let Some(document) = document(text, found) else { return };
    for result in document.descendants().filter(|node| node.tag_name().name() == "UnitTestResult") {
        let outcome = match result.attribute("outcome") {
            Some("Passed") => Outcome::Passed,
            Some("NotExecuted" | "Inconclusive") => Outcome::Skipped,
            _ => Outcome::Failed,
        };
        let part = |name| inner(result, name).and_then(|node| node.text()).unwrap_or_default();
        let whole = result.attribute("testName").unwrap_or_default();
        let (method, arguments) = whole.split_at(whole.find('(').unwrap_or(whole.len()));
        // Namespaces are left out, as they are for Java.
        let start = method.rmatch_indices('.').nth(1).map_or(0, |(dot, _)| dot + 1);
        let class = method[start..].split_once('.').map(|(class, _)| class.to_owned());
        let message = format!("{}\n{}", part("Message"), own_frames(part("StackTrace")));
        found.add(format!("{}{arguments}", &method[start..]), outcome, &message, class);
    }
}
