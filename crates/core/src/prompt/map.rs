//! A map of a repository: its folders, and the files that matter most to a request, with the names that they define.
//!
//! A file ranks by the words that it shares with the request, and passes rank on to the files whose names it uses.

use std::collections::{BTreeMap, HashMap, HashSet};

use itertools::Itertools as _;
use rayon::prelude::*;

use super::{Excerpt, Relevance};
use crate::text::{count, words};
use crate::{Files, ProjectPath, syntax};

/// The lengths at which the map is offered.
const BYTES: [usize; 4] = [12_000, 6_000, 3_000, 1_000];
const NAMES_SHOWN: usize = 12;
/// A name that more files define, such as `get`, says nothing of which one is meant.
const MAX_DEFINERS: usize = 3;
/// The share of its rank that a file passes on.
const PASSED_ON: f64 = 0.4;

struct Entry<'a> {
    path: &'a ProjectPath,
    defines: Vec<String>,
    uses: HashSet<String>,
}

/// `is_listed` leaves out what is not the project's own, such as generated code.
pub fn map(files: &Files, request: &str, is_listed: impl Fn(&ProjectPath) -> bool) -> Excerpt {
    let listed = files.iter().filter(|(path, _)| is_listed(path)).collect_vec();
    let entries: Vec<_> = (listed.par_iter())
        .map(|(path, file)| {
            let text = file.decoded().filter(|_| syntax::is_source(path.as_str())).unwrap_or_default();
            let defines =
                syntax::definitions(path.as_str(), &text).into_iter().unique().map(Into::into).collect();
            Entry { path, defines, uses: words(&text).unique().map(Into::into).collect() }
        })
        .collect();
    let (ranks, relevance) = (ranks(&entries, request), Relevance::to(request));
    let order = (0..entries.len()).sorted_by(|a, b| ranks[*b].total_cmp(&ranks[*a]));
    let line = |index: usize| {
        let Entry { path, defines, .. } = &entries[index];
        let names = relevance.rank(defines, |name| (*name).clone()).into_iter().chain(defines).unique();
        let more = if defines.len() > NAMES_SHOWN { ", …" } else { "" };
        let names = names.take(NAMES_SHOWN).join(", ");
        if names.is_empty() { format!("{path}\n") } else { format!("{path}: {names}{more}\n") }
    };
    let lines = order.take(BYTES[0] / 10).map(line).collect_vec();
    let form = |bytes: usize| {
        let whole = lines.concat();
        if lines.len() == entries.len() && whole.len() <= bytes {
            return whole;
        }
        let (mut text, mut shown) = (folders(&entries, bytes / 4), 0);
        while let Some(line) = lines.get(shown).filter(|line| text.len() + line.len() <= bytes) {
            (text, shown) = (text + line, shown + 1);
        }
        format!("{text}[and {}]", count(entries.len() - shown, "other file"))
    };
    Excerpt::new("The project's files, most relevant first", BYTES.into_iter().map(form).dedup())
}

fn ranks(entries: &[Entry], request: &str) -> Vec<f64> {
    let named: HashSet<_> = words(request).collect();
    let mut definers: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, entry) in entries.iter().enumerate() {
        entry.defines.iter().for_each(|name| definers.entry(name).or_default().push(index));
    }
    definers.retain(|_, files| files.len() <= MAX_DEFINERS);

    let mut own = vec![0.01 / entries.len() as f64; entries.len()];
    let about = |index: &usize| format!("{} {}", entries[*index].path, entries[*index].defines.join(" "));
    for (place, index) in Relevance::to(request).rank(0..entries.len(), about).into_iter().enumerate() {
        own[index] += 1.0 / (place + 2) as f64;
    }
    for (index, entry) in entries.iter().enumerate() {
        // Only a name that is no plain word is surely meant as one.
        let is_meant =
            |name: &&str| named.contains(name) && name.chars().skip(1).any(|c| c == '_' || c.is_uppercase());
        let defined = entry.defines.iter().map(String::as_str).filter(is_meant).count();
        let used = entry.uses.iter().map(String::as_str).filter(is_meant).count();
        let is_named = entry.path.extension().is_some() && request.contains(entry.path.file_name());
        own[index] += (2 * usize::from(is_named) + defined.min(1)) as f64 + used.min(3) as f64 / 4.0;
    }

    let targets = |(index, entry): (usize, &Entry)| {
        let used = entry.uses.iter().filter_map(|name| definers.get(&**name)).flatten().copied();
        used.filter(|other| *other != index).sorted().collect_vec()
    };
    let (targets, mut ranks) = (entries.iter().enumerate().map(targets).collect_vec(), own.clone());
    for _ in 0..3 {
        let mut next = own.clone();
        for (targets, rank) in targets.iter().zip(&ranks) {
            targets.iter().for_each(|target| next[*target] += PASSED_ON * rank / targets.len() as f64);
        }
        ranks = next;
    }
    ranks
}

/// One line of the folders with their sizes, as deep as fits.
fn folders(entries: &[Entry], bytes: usize) -> String {
    let at_depth = |depth: usize| {
        let mut sizes = BTreeMap::<&str, usize>::new();
        for entry in entries {
            *sizes.entry(entry.path.folders().take(depth).last().unwrap_or(".")).or_default() += 1;
        }
        sizes.iter().map(|(folder, size)| format!("{folder}/ {size}")).join(", ")
    };
    let line = (2..5).rev().map(at_depth).find(|line| line.len() <= bytes).unwrap_or_else(|| at_depth(1));
    format!("[Files in each folder: {}]\n", crate::text::head_and_tail(&line, bytes).replace('\n', " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_request_names_and_what_that_uses_come_first() {
        let mut files = Files::of([
            ("shop/billing.py", "def apply_discount(order):\n    return round_cents(order.total)\n"),
            ("shop/money.py", "def round_cents(amount):\n    return amount\n"),
            ("shop/views.py", "def checkout(order):\n    return apply_discount(order)\n"),
        ])
        .unwrap();
        for number in 0..600 {
            let path = ProjectPath::new(format!("area{}/file{number}.py", number % 6)).unwrap();
            files.write(path, format!("def work{number}():\n    return {number}\n"));
        }
        let forms = map(&files, "apply_discount is off by one", |_| true).forms;
        assert!(forms.iter().zip(BYTES).all(|(form, bytes)| form.len() <= bytes + 30));
        let lines = forms[3].lines().collect_vec();
        assert!(lines[0].contains("area5/ 100, shop/ 3") && lines.last().unwrap().ends_with("other files]"));
        assert_eq!(lines[1], "shop/billing.py: apply_discount");
        assert!(lines[2..4].iter().all(|line| line.starts_with("shop/")), "{lines:?}");
    }
}
