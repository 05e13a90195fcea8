//! Which functions can be compared: those that the request is about, and whose result is all that they do.

use std::collections::HashSet;

use itertools::Itertools as _;

use crate::analysis::{Analysis, PlannedFile};
use crate::language::{Pack, Parts};
use crate::paths::PathClass;
use crate::syntax::{self, Function};
use crate::text::{folded, words};
use crate::verdict::{Smoke, listed};
use crate::{Files, ProjectPath};

/// Each file costs drafts of its own.
const MOST_FILES: usize = 3;
const MOST_FUNCTIONS: usize = 6;
/// A draft is a whole file, so it costs as much as that did.
const MOST_BYTES: usize = 12_000;

/// A planned file that is drafted.
#[derive(Debug, Clone)]
pub struct Subject {
    pub path: ProjectPath,
    /// Its declarations alone.
    pub interface: String,
    pub functions: Vec<Function>,
}

impl Subject {
    /// The files to draft, and a sentence about each thing that is left out.
    pub fn all(plan: &Analysis, parts: &Parts, files: &Files, request: &str) -> (Vec<Self>, Vec<String>) {
        let (mut subjects, mut skipped) = (Vec::new(), Vec::new());
        for (file, functions) in asked_for(plan, parts, request) {
            let (path, pack) = (&file.path, parts.pack_of(&file.path));
            if pack.manifest().examples.effects.is_none() {
                skipped.push(format!("No drafts were made, because Tenon makes none in {}.", pack.name));
                continue;
            }
            let (acting, mut functions): (Vec<_>, Vec<_>) =
                functions.into_iter().partition(|function| has_effects(pack, files, path, &function.name));
            skipped.extend(not_compared(&acting, "it does more than give a result"));
            let others = functions.split_off(functions.len().min(MOST_FUNCTIONS));
            skipped.extend(not_compared(&others, "its file has too many functions"));
            if subjects.len() == MOST_FILES {
                skipped.extend(not_compared(&functions, "the project has too many files"));
            } else if files.get(path).is_none_or(|code| code.bytes.len() > MOST_BYTES) {
                skipped.extend(not_compared(&functions, "its file is too long"));
            } else if !functions.is_empty() {
                let interface = file.bare_outline().unwrap_or_default();
                subjects.push(Self { path: path.clone(), interface, functions });
            }
        }
        if subjects.is_empty() && skipped.is_empty() {
            skipped
                .push("No drafts were made, because the request asks for no function with a result.".into());
        }
        (subjects, skipped.into_iter().unique().collect())
    }

    /// Why `draft` cannot stand in the place of the file, in words for its author.
    pub fn fault(&self, pack: &Pack, draft: &str) -> Option<String> {
        let path = self.path.as_str();
        if let Err(finding) = syntax::parses(path, draft) {
            return Some(finding.to_string());
        }
        let defined = syntax::functions(path, draft);
        let files = Files::from_iter([(self.path.clone(), crate::File::new(draft.to_owned()))]);
        self.functions.iter().find_map(|Function { name, .. }| {
            if defined.iter().all(|function| function.name != *name) {
                return Some(format!("It does not define {name}."));
            }
            has_effects(pack, &files, &self.path, name)
                .then(|| format!("Its {name} does more than give a result."))
        })
    }
}

pub(super) fn not_compared(functions: &[Function], reason: &str) -> Option<String> {
    let names = functions.iter().map(|function| &function.name).collect_vec();
    (!names.is_empty()).then(|| format!("{} was not compared with drafts, because {reason}.", listed(&names)))
}

/// The functions that the request names or, if it names none, those of a library. The request says nothing of the
/// Analyzer's own helpers, so drafts of them would differ for no fault of anybody's.
fn asked_for<'a>(plan: &'a Analysis, parts: &Parts, request: &str) -> Vec<(&'a PlannedFile, Vec<Function>)> {
    let sources = plan.files.iter().filter(|file| parts.class(&file.path) == PathClass::Source);
    let mut all = sources.map(|file| (file, file.functions_with_results())).collect_vec();
    for (_, functions) in &mut all {
        functions.retain(|it| it.owner.is_none() && !it.parameters.is_empty() && !it.name.starts_with('_'));
    }
    // A plain word is a function's name only before a bracket, between backticks or after "function".
    let marks = [("", "("), ("`", "`"), ("function ", ""), ("", " function")];
    let is_named = |Function { name, .. }: &Function| {
        let is_plain = name.chars().all(char::is_lowercase);
        words(request).any(|word| {
            let is_marked =
                |(before, after): &(&str, &str)| request.contains(&format!("{before}{word}{after}"));
            folded(word) == folded(name) && (!is_plain || marks.iter().any(is_marked))
        })
    };
    let names_any = all.iter().flat_map(|(_, functions)| functions).any(is_named);
    for (file, functions) in &mut all {
        let is_used =
            plan.files.iter().any(|other| other.uses.contains(&file.path) && !other.names().is_empty());
        let is_offered = plan.smoke == Smoke::Library && !is_used && !file.requirements.is_empty();
        functions.retain(|function| if names_any { is_named(function) } else { is_offered });
    }
    all.retain(|(_, functions)| !functions.is_empty());
    all
}

/// Whether the function, or one of the project's that it calls, uses files, the clock, chance or the like.
fn has_effects(pack: &Pack, files: &Files, path: &ProjectPath, name: &str) -> bool {
    let mut bodies = Vec::new();
    for (own, text) in files.texts().filter(|(own, _)| pack.class(*own) == PathClass::Source || *own == path)
    {
        let tokens = syntax::tokens(own.as_str(), text);
        for function in syntax::functions(own.as_str(), text) {
            let lines = function.first_line..=function.last_line;
            let inside = tokens.iter().filter(|it| !it.is_literal && lines.contains(it.lines.start()));
            bodies.push((function, inside.map(|token| token.text).join(" ")));
        }
    }
    let (mut reached, mut waiting) = (HashSet::from([name]), vec![name]);
    while let Some(name) = waiting.pop() {
        for (_, body) in bodies.iter().filter(|(it, _)| it.name == name || it.owner.as_deref() == Some(name))
        {
            if pack.manifest().examples.effects.as_ref().is_some_and(|effects| effects.is_match(body)) {
                return true;
            }
            waiting.extend(words(body).filter(|word| reached.insert(word)));
        }
    }
    false
}
