//! The names that a change gave to the product's own functions, types and files, and where it moved them.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use itertools::Itertools as _;
use regex::{Captures, regex};

use crate::changes::differences;
use crate::verdict::Sources;
use crate::{Files, ProjectPath, syntax};

#[derive(Debug, Default)]
pub(super) struct Renames {
    /// Each old name, and its new one.
    names: HashMap<String, String>,
    /// For the old name of a definition and its old module, its new module.
    modules: HashMap<(String, String), String>,
    /// The names of the definitions and modules that are no longer where they were.
    displaced: HashSet<String>,
}

/// For each name that some files define, those files.
type Definitions<'a> = HashMap<&'a str, Vec<&'a ProjectPath>>;

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    regex!(r"\w+|\S").find_iter(text).map(|word| word.as_str())
}

fn module(path: &ProjectPath) -> &str {
    let mut parts = path.as_str().rsplit('/').map(|part| part.split('.').next().unwrap_or(part));
    parts.find(|part| !["__init__", "index", "mod"].contains(part)).unwrap_or_default()
}

/// The lines of `files` that have a name of `own`, each under its words with those names left out.
fn by_shape<'a>(
    files: &[(&'a ProjectPath, &'a str)],
    own: &HashSet<&str>,
) -> HashMap<String, Vec<Vec<&'a str>>> {
    let lines = files.iter().flat_map(|(_, text)| text.lines());
    let shaped = lines.map(|line| {
        let shape = words(line).map(|word| if own.contains(word) { "\0" } else { word }).join(" ");
        (shape, words(line).filter(|word| own.contains(word)).collect::<Vec<_>>())
    });
    shaped.filter(|(_, names)| !names.is_empty()).into_group_map()
}

impl Renames {
    pub fn between(before: &Sources, now: &Sources) -> Self {
        let changed: Vec<_> = differences(&before.product, &now.product).map(|(path, ..)| path).collect();
        fn texts<'a>(files: &'a Files, paths: &[&'a ProjectPath]) -> Vec<(&'a ProjectPath, &'a str)> {
            paths.iter().filter_map(|path| Some((*path, files.text(path.as_str())?))).collect()
        }
        fn defined<'a>(files: &[(&'a ProjectPath, &'a str)]) -> Definitions<'a> {
            let each = |&(path, text): &(&'a ProjectPath, &'a str)| {
                syntax::definitions(path.as_str(), text).into_iter().map(move |name| (name, path))
            };
            files.iter().flat_map(each).unique().into_group_map()
        }
        let (old, new) = (texts(&before.product, &changed), texts(&now.product, &changed));
        let (had, has) = (defined(&old), defined(&new));
        let gone: HashSet<_> = had.keys().copied().filter(|name| !has.contains_key(name)).collect();
        let fresh: HashSet<_> = has.keys().copied().filter(|name| !had.contains_key(name)).collect();

        // A name was replaced by another if lines differ by those two alone, and say nothing else of either.
        let (old_lines, new_lines) = (by_shape(&old, &gone), by_shape(&new, &fresh));
        let alike = old_lines.iter().filter_map(|(shape, old)| Some((old, new_lines.get(shape)?)));
        let lines =
            alike.filter(|(old, new)| old.len() == new.len()).flat_map(|(old, new)| old.iter().zip(new));
        let pairs: Vec<_> = lines.flat_map(|(old, new)| old.iter().zip(new)).unique().collect();
        let (olds, news) = (pairs.iter().counts_by(|pair| pair.0), pairs.iter().counts_by(|pair| pair.1));
        let mut renames = Self::default();
        for (old, new) in pairs.iter().filter(|(old, new)| (olds[old], news[new]) == (1, 1)) {
            renames.names.insert((**old).into(), (**new).into());
        }
        for (name, from) in &had {
            let to = has
                .get(renames.names.get(*name).map_or(*name, String::as_str))
                .map_or(&[][..], Vec::as_slice);
            for left in from.iter().filter(|path| !to.contains(path)) {
                renames.displaced.insert((*name).into());
                if let Ok(arrived) = to.iter().filter(|path| !from.contains(path)).exactly_one() {
                    renames.modules.insert(((*name).into(), module(left).into()), module(arrived).into());
                }
            }
        }
        let removed = old.iter().filter(|(path, _)| !now.product.contains_key(*path));
        renames.displaced.extend(removed.map(|(path, _)| module(path).to_owned()));
        renames
    }

    /// Earlier code, with the names that things have now.
    pub fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.names.is_empty() && self.modules.is_empty() {
            return text.into();
        }
        regex!(r"\w+((\.|::)\w+)*").replace_all(text, |path: &Captures| {
            let parts: Vec<_> = regex!(r"\w+|\W+").find_iter(&path[0]).map(|part| part.as_str()).collect();
            let renamed = parts.iter().enumerate().map(|(at, part)| {
                let moved =
                    parts.get(at + 2).and_then(|name| self.modules.get(&((*name).into(), (*part).into())));
                self.names.get(*part).or(moved).map_or(*part, String::as_str)
            });
            renamed.collect::<String>()
        })
    }

    /// Whether an earlier import may no longer work as it is.
    pub fn displaces(&self, import: &str) -> bool {
        let is_left = |word: &str| self.modules.keys().any(|(_, module)| module == word);
        regex!(r"[\w-]+")
            .find_iter(import)
            .any(|word| self.displaced.contains(word.as_str()) || is_left(word.as_str()))
    }
}
