//! The lines that a change answers for: those that it added, less code that was only moved or renamed.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use itertools::Itertools as _;
use similar::{ChangeTag, TextDiff};

use super::renames::Renames;
use crate::verdict::sources::{Sources, text_of};
use crate::{ProjectPath, syntax};

/// A function's file, owner and name.
type Identity<'a> = (&'a ProjectPath, Option<String>, String);

struct Definition<'a> {
    identity: Identity<'a>,
    lines: std::ops::RangeInclusive<u32>,
    /// Its text without its name and its indentation.
    shape: String,
}

/// For each file of the product that differs from the baseline, its new lines of code.
pub(in crate::verdict) fn changed_lines<'a>(
    now: &'a Sources,
    before: &Sources,
) -> BTreeMap<&'a ProjectPath, BTreeSet<u32>> {
    let (renames, differs) =
        (Renames::between(before, now), |path: &ProjectPath| now.files.get(path) != before.files.get(path));
    let new: Vec<_> = now.product.texts().filter(|(path, _)| differs(path)).collect();
    let old = before.product.texts().filter(|(path, _)| differs(path));
    let old: Vec<_> = old.map(|(path, text)| (path, renames.apply(text))).collect();
    let mut removed: Vec<_> =
        old.iter().filter(|(path, _)| !now.files.contains_key(*path)).map(|(_, text)| &**text).collect();
    let mut changed = BTreeMap::new();
    for (path, text) in &new {
        let earlier = text_of(&before.files, path);
        let earlier = earlier.as_ref().map(|earlier| renames.apply(earlier));
        let earlier = earlier.as_deref().or_else(|| take_origin(text, &mut removed));
        let added = added_lines(earlier.unwrap_or_default(), text);
        let code = syntax::tokens(path.as_str(), text).into_iter().filter(|token| !token.is_in_inline_test);
        changed.insert(
            *path,
            code.flat_map(|token| token.lines).filter(|line| added.contains(line)).collect::<BTreeSet<_>>(),
        );
    }

    let present: Vec<_> = new.iter().flat_map(|(path, text)| definitions(path, text)).collect();
    let identities: HashSet<_> = present.iter().map(|function| &function.identity).collect();
    let earlier = old.iter().flat_map(|(path, text)| definitions(path, text));
    let origins = earlier.map(|function| (function.shape, function.identity)).into_group_map();
    let existed: HashSet<_> = origins.values().flatten().collect();
    for Definition { identity, lines, shape } in &present {
        // A copy is new code, and so is an old function that was given another's body.
        let is_origin = |origin: &Identity| {
            origin == identity || !(identities.contains(origin) || existed.contains(identity))
        };
        if origins.get(shape).is_some_and(|origins| origins.iter().any(is_origin))
            && let Some(added) = changed.get_mut(identity.0)
        {
            lines.clone().for_each(|line| _ = added.remove(&line));
        }
    }
    changed
}

/// The removed file that a new one was moved from: that which has most of its lines, and over half.
fn take_origin<'a>(text: &str, removed: &mut Vec<&'a str>) -> Option<&'a str> {
    let lines: HashSet<_> = text.lines().collect();
    let shared = removed.iter().map(|old| old.lines().unique().filter(|line| lines.contains(line)).count());
    let (index, count) = shared.enumerate().max_by_key(|(_, count)| *count)?;
    (count * 2 > lines.len()).then(|| removed.remove(index))
}

pub(super) fn added_lines(before: &str, after: &str) -> BTreeSet<u32> {
    let (before, after) = (before.replace('\r', ""), after.replace('\r', ""));
    let diff = TextDiff::from_lines(&before, &after);
    let added = diff.iter_all_changes().filter(|change| change.tag() == ChangeTag::Insert);
    added.filter_map(|change| change.new_index()).map(|index| index as u32 + 1).collect()
}

fn definitions<'a>(path: &'a ProjectPath, text: &str) -> Vec<Definition<'a>> {
    let all: Vec<_> = text.lines().collect();
    let definition = |function: syntax::Function| {
        let own = all.get(function.first_line as usize - 1..function.last_line as usize)?;
        let indent = own.first()?.strip_suffix(own[0].trim_start())?;
        let own = own.iter().map(|line| line.strip_prefix(indent).unwrap_or(line)).join("\n");
        Some(Definition {
            shape: own.replacen(&format!("{}(", function.name), "(", 1),
            lines: function.first_line..=function.last_line,
            identity: (path, function.owner, function.name),
        })
    };
    syntax::functions(path.as_str(), text).into_iter().filter_map(definition).collect()
}
