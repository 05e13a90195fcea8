//! Reads the examples in a request with no model, which might miscopy or skip them.
//!
//! A misread example makes right code fail, so a rule or a vague result is left alone.

mod prose;
mod sessions;
mod tables;

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools as _;

use super::literal::Call;
use super::{Example, squashed};
use crate::text::{folded, words};

/// An example as a text gives it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stated {
    pub example: Example,
    /// It says what must be. Otherwise it may only describe what the code does today, as a bug report does.
    pub is_demand: bool,
}

/// The examples of `functions` and `programs` in `text`, in its order. Give all of the project's functions at
/// once: a table that names no function is taken to be about the only one. Each has its parameters, as `name` or `name: type`.
pub fn read(text: &str, functions: &BTreeMap<String, Vec<String>>, programs: &[String]) -> Vec<Stated> {
    // Beside straight quotes, typographic ones are part of a value.
    let straightened = |line: &str| match line.contains('"') {
        true => line.into(),
        false if line.contains(['“', '\'']) => line.replace(['“', '”'], "\""),
        false => line.replace(['‘', '’'], "'").replace('−', "-"),
    };
    let text = text.lines().map(straightened).collect::<Vec<_>>().join("\n");
    let mut reader = Reader {
        lines: text.lines().collect(),
        functions: functions.keys().map(|name| (folded(name), name.as_str())).collect(),
        declared: functions,
        programs,
        mentions: Vec::new(),
        signatures: BTreeMap::new(),
        found: Vec::new(),
    };
    reader.consoles();
    reader.transcripts();
    reader.tables();
    reader.labelled();
    reader.prose();
    reader.found.sort_by_key(|(line, _)| *line);
    let mut all = IndexMap::new();
    for (_, stated) in reader.found {
        let key = (stated.example.call.clone(), squashed(&stated.example.result));
        all.entry(key).or_insert_with(|| stated.clone()).is_demand |= stated.is_demand;
    }
    all.into_values().collect()
}

struct Reader<'a> {
    lines: Vec<&'a str>,
    /// By their names without style.
    functions: BTreeMap<String, &'a str>,
    /// Each function's parameters, as the plan or the code declares them.
    declared: &'a BTreeMap<String, Vec<String>>,
    programs: &'a [String],
    /// The lines that mention functions, with those functions.
    mentions: Vec<(usize, Vec<&'a str>)>,
    /// The parameters of each function whose signature the text gives.
    signatures: BTreeMap<&'a str, Vec<String>>,
    /// Each with its line.
    found: Vec<(usize, Stated)>,
}

impl<'a> Reader<'a> {
    fn add(&mut self, line: usize, call: &str, result: &str, is_demand: bool) {
        let example = Example { requirement: String::new(), call: call.into(), result: result.into() };
        self.found.push((line, Stated { example, is_demand }));
    }

    fn function(&self, name: &str) -> Option<&'a str> {
        self.functions.get(&folded(name)).copied().filter(|_| !name.is_empty())
    }

    /// The call, if `code` is just one of a known function with plain values.
    fn plain_call<'c>(&self, code: &'c str) -> Option<Call<'c>> {
        Call::parse(code).filter(|call| self.function(call.name()).is_some())
    }

    /// The known functions that `text` has before a bracket or in backticks.
    fn mentioned(&self, text: &str) -> Vec<&'a str> {
        let is_code = |word: &&str| text.contains(&format!("{word}(")) || text.contains(&format!("`{word}`"));
        words(text)
            .filter_map(|word| self.function(word).filter(|_| is_code(&word)))
            .sorted()
            .dedup()
            .collect()
    }
}

fn is_fence(line: &str) -> bool {
    ["```", "~~~", "\"\"\"", "'''", "*/"].iter().any(|mark| line.trim_start().starts_with(mark))
}
