//! The Test Anything Protocol, with subtests, and with several streams one after another.

use regex::regex;

use super::Parsed;
use crate::language::Outcome;

/// An `ok` or `not ok` line.
struct Point {
    indent: usize,
    /// The names of the tests around it, then its own.
    names: Vec<String>,
    outcome: Outcome,
    message: String,
    /// The comment above it, in a stream whose comments name tests and whose points are their assertions.
    heading: Option<String>,
}

fn plan(line: &str) -> Option<usize> {
    regex!(r"^1\.\.(\d+)\s*(#.*)?$").captures(line)?[1].parse().ok()
}

fn point(line: &str) -> Option<(String, Outcome)> {
    let found = regex!(r"^(not )?ok(?: +(\d+))?(?: +-)?(?: (.*))?$").captures(line)?;
    let rest = found.get(3).map_or("", |rest| rest.as_str());
    let directive = regex!(r"(?i)(?:^|\s)#\s*(skip|todo|time=)").captures(rest);
    let outcome = match directive.as_ref().map(|found| found[1].to_lowercase()).as_deref() {
        Some("todo") => Outcome::ExpectedFailure,
        _ if found.get(1).is_some() => Outcome::Failed,
        Some("skip") => Outcome::Skipped,
        _ => Outcome::Passed,
    };
    let name =
        rest[..directive.map_or(rest.len(), |found| found.get_match().start())].trim().replace("\\#", "#");
    let number = || format!("test {}", found.get(2).map_or("", |number| number.as_str()));
    Some((if name.is_empty() { number() } else { name }, outcome))
}

/// Whether a command's output is such a stream, and does not merely have a line that starts with "ok".
pub fn is_in(output: &str) -> bool {
    let starts = |line: &str| plan(line.trim_end()).is_some() || line.starts_with("TAP version ");
    output.lines().any(starts) && output.lines().any(|line| point(line.trim_end()).is_some())
}

pub fn parse(text: &str, found: &mut Parsed) {
    let mut points: Vec<Point> = Vec::new();
    let (mut planned, mut counted, mut in_details) = (None, 0, false);
    let (mut heading, mut has_headings) = (None, None);
    for whole in text.lines() {
        let (line, indent) = (whole.trim(), whole.len() - whole.trim_start().len());
        in_details = (in_details || line == "---") && indent > 0 || in_details && line.is_empty();
        if in_details {
            in_details = line != "...";
            points.last_mut().into_iter().for_each(|last| last.message += &format!("{whole}\n"));
        } else if whole.starts_with("TAP version ") {
            (heading, has_headings) = (None, None);
        } else if let Some(count) = plan(line).filter(|_| indent == 0) {
            *planned.get_or_insert(0) += count;
            has_headings.get_or_insert(false);
        } else if line.starts_with("Bail out!") {
            found.cut_short = true;
        } else if let Some((name, outcome)) = point(line) {
            counted += usize::from(indent == 0);
            has_headings.get_or_insert(false);
            let heading = heading.clone();
            add(&mut points, Point { indent, names: vec![name], outcome, message: String::new(), heading });
        } else if let Some(comment) = whole.strip_prefix("# ") {
            if *has_headings.get_or_insert(!comment.starts_with("Subtest")) {
                heading = Some(comment.trim().to_owned());
            } else if let Some(last) = points.last_mut() {
                last.message += &format!("{comment}\n");
            }
        }
    }
    found.cut_short |= planned != Some(counted);
    for test in points.chunk_by(|one, next| one.heading.is_some() && one.heading == next.heading) {
        let with = |outcome| test.iter().find(|point| point.outcome == outcome);
        let decisive = with(Outcome::Failed).or(with(Outcome::Passed)).unwrap_or(&test[0]);
        let name = decisive.heading.clone().unwrap_or_else(|| decisive.names.join(" > "));
        found.add(name, decisive.outcome, &decisive.message, None);
    }
}

/// Subtests come before the point that names them. That one is kept only if it says more than they do.
fn add(points: &mut Vec<Point>, point: Point) {
    let count = points.iter().rev().take_while(|inner| inner.indent > point.indent).count();
    let first = points.len() - count;
    for inner in &mut points[first..] {
        inner.indent = point.indent;
        inner.names.splice(0..0, point.names.clone());
        if point.outcome == Outcome::ExpectedFailure {
            inner.outcome = point.outcome;
        }
    }
    if !points[first..].iter().any(|inner| inner.outcome == point.outcome) {
        points.push(point);
    }
}
