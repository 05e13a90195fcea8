//! The programs that make the examples' calls, written by the pack's `examples.j2`, and the records that they leave.

use std::collections::BTreeMap;

use itertools::Itertools as _;
use minijinja::{AutoEscape, Environment};
use serde_json::{Value, json};

use super::compare::Outcome;
use super::literal::{Call, Literal, quoted};
use super::{Example, ExampleResult};
use crate::language::Pack;
use crate::paths::PathClass;
use crate::syntax::{self, Function};
use crate::text::{folded, words};
use crate::{Files, ProjectPath};

/// The file in `$TENON_OUT` to which a program adds its records.
pub const RECORDS: &str = "examples";
/// Some compilers limit the size of a function.
const MOST_CALLS: usize = 200;

/// Calls into one source file, which one program makes in order.
#[derive(Debug, Clone)]
pub struct Program {
    path: ProjectPath,
    /// Each example's index, with what the template is told of it.
    cases: Vec<(usize, Value)>,
}

struct Defined<'a> {
    path: &'a ProjectPath,
    function: Function,
}

impl Program {
    /// The programs for those of `examples` whose code can be found.
    pub fn all(pack: &Pack, files: &Files, examples: &[Example]) -> Vec<Self> {
        let is_source = |path: &&ProjectPath| pack.class(*path) == PathClass::Source;
        let wanted: Vec<_> =
            examples.iter().enumerate().filter(|(_, example)| !example.is_transcript()).collect();
        if wanted.is_empty() || pack.examples_template().is_none() {
            return Vec::new();
        }
        let mut defined = Vec::new();
        for path in files.keys().filter(is_source) {
            let text = files.decoded(path.as_str()).unwrap_or_default();
            let functions = syntax::functions(path.as_str(), &text);
            defined.extend(functions.into_iter().map(|function| Defined { path, function }));
        }
        let mut by_file: BTreeMap<&ProjectPath, Vec<_>> = BTreeMap::new();
        for (index, example) in wanted {
            if let Some((path, mut case)) = case(example, &defined) {
                case["index"] = index.into();
                by_file.entry(path).or_default().push((index, case));
            }
        }
        let mut programs = Vec::new();
        for (path, mut cases) in by_file {
            // A session loads the code afresh, and leaves its own state behind.
            cases.sort_by_key(|(_, case)| case["is_session"] == true);
            programs.extend(
                cases.chunks(MOST_CALLS).map(|cases| Self { path: path.clone(), cases: cases.into() }),
            );
        }
        programs
    }

    /// The project with this program in it.
    pub fn written(&self, pack: &Pack, files: &Files) -> Result<Files, String> {
        let (path, manifest) = (self.path.as_str(), pack.manifest());
        let context = json!({
            "path": path,
            "folder": &path[..path.len() - self.path.file_name().len()],
            "source": files.decoded(path),
            "cases": self.cases.iter().map(|(_, case)| case).collect::<Vec<_>>(),
        });
        let mut environment = Environment::new();
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.add_filter("utf8", |text: &str| format!("{:?}", text.as_bytes()));
        let fill = |template: &str| {
            environment
                .render_str(template, minijinja::value::Serde(&context))
                .map_err(|cause| cause.to_string())
        };
        let place = fill(manifest.examples.file.as_ref().unwrap_or(&manifest.layout.snippet))?;
        let mut files = files.clone();
        let text = fill(pack.examples_template().unwrap_or_default())?;
        files.write(ProjectPath::new(place).map_err(|error| error.message)?, text);
        Ok(files)
    }

    /// The same program with no calls. If even that does not start, no part of this one will.
    #[must_use]
    pub fn emptied(&self) -> Self {
        Self { path: self.path.clone(), cases: Vec::new() }
    }

    /// Smaller programs, to find the calls that do not compile: one for each function, else two halves.
    pub fn split(&self) -> Vec<Self> {
        let mut parts: Vec<&[_]> =
            self.cases.chunk_by(|(_, a), (_, b)| a["function"] == b["function"]).collect();
        if !(2..=4).contains(&parts.len()) {
            parts = self.cases.chunks(self.cases.len().div_ceil(2).max(1)).collect();
        }
        parts.retain(|part| part.len() < self.cases.len());
        parts.into_iter().map(|cases| Self { path: self.path.clone(), cases: cases.into() }).collect()
    }

    /// Enters the records in `results`. If the program ended during a call, that example fails with `ending`,
    /// and the calls after it are returned.
    pub fn record(mut self, records: &Records, ending: &str, results: &mut [ExampleResult]) -> Option<Self> {
        for (index, case) in &self.cases {
            if let Some(Some(outcome)) = records.ended.get(index) {
                let is_met = outcome.meets(&results[*index].expected);
                results[*index]
                    .set(&outcome.shown(), is_met.filter(|is_met| *is_met || case["may_need_state"] != true));
            }
        }
        let at = self.cases.iter().position(|(index, _)| Some(*index) == records.running)?;
        results[self.cases[at].0].set(ending, Some(false));
        self.cases.drain(..=at);
        (!self.cases.is_empty()).then_some(self)
    }
}

/// The file that an example calls into, and what the template is told of it.
fn case<'a>(example: &Example, defined: &[Defined<'a>]) -> Option<(&'a ProjectPath, Value)> {
    let code = example.code().trim().trim_matches('`');
    let Some(mut call) = Call::parse(code) else {
        // Only a language that evaluates text can run this. It is given each file that defines one of the names.
        let defines = |word: &str, found: &Defined| {
            found.function.owner.as_ref().unwrap_or(&found.function.name) == word
        };
        let only_file = |word| {
            let paths = defined.iter().filter(|found| defines(word, found)).map(|found| found.path);
            paths.dedup().exactly_one().ok()
        };
        let paths: Vec<_> = words(code).filter_map(only_file).unique().collect();
        let (setup, last) = code.rsplit_once('\n').unwrap_or(("", code));
        let case = json!({ "code": code, "setup": setup, "last": last, "is_session": !setup.is_empty(), "paths": paths });
        return Some((paths.first()?, case));
    };
    let Defined { path, function } = resolve(&call, defined)?;
    let place = |at: usize, name: Option<&str>| match name {
        Some(name) => {
            function.parameters.iter().position(|parameter| folded(&parameter.name) == folded(name))
        }
        None => Some(at),
    };
    let (mut places, mut written) = (Vec::new(), Vec::new());
    for (at, argument) in call.arguments.iter_mut().enumerate() {
        let at = place(at, argument.name);
        let type_text =
            at.and_then(|at| function.parameters.get(at)?.type_text.as_deref()).unwrap_or_default();
        let mut text = argument.text.to_owned();
        // Tables give digits without quotes, even where they are text. An example of an error may mean the number.
        if matches!(argument.value, Literal::Number(_))
            && matches!(folded(type_text).as_str(), "str" | "string")
            && !type_text.contains('[')
            && super::compare::ExpectedError::parse(&example.result).is_none()
        {
            (argument.value, text) = (Literal::Text(text.clone()), quoted(&text));
        }
        written.push(argument.name.map_or_else(|| text.clone(), |name| format!("{name}={text}")));
        places.push(at);
    }
    let ordered = (0..places.len())
        .map(|at| Some(&call.arguments[places.iter().position(|place| *place == Some(at))?]));
    let ordered: Option<Vec<_>> = ordered.collect();
    let values =
        ordered.as_ref().map(|all| all.iter().map(|argument| argument.value.clone()).collect::<Vec<_>>());
    // A wrong result proves nothing if it may depend on earlier calls, as that of a stack's `pop` does.
    let is_sibling = |other: &&Defined| {
        other.path == *path && other.function.owner == function.owner && !other.function.is_static
    };
    let may_need_state = example.code() != example.call
        || call.arguments.is_empty()
        || !function.is_static && defined.iter().filter(is_sibling).count() > 1;
    let case = json!({ "may_need_state": may_need_state, "function": {
            "name": function.name,
            "owner": function.owner,
            "package": function.package,
            "is_static": function.is_static,
            "types": function.parameters.iter().map(|parameter| &parameter.type_text).collect::<Vec<_>>(),
        },
        "written": written,
        "json": values.clone().map(|values| Literal::List(values).json()),
        "arguments": values,
    });
    Some((path, case))
}

/// The function that fits the call best. There is none if two in different places fit equally well.
fn resolve<'d, 'a>(call: &Call, defined: &'d [Defined<'a>]) -> Option<&'d Defined<'a>> {
    let is_qualified = |Defined { path, function }: &Defined| {
        let places = [function.owner.as_deref(), function.package.as_deref(), Some(path.as_str())];
        call.qualifier().is_none_or(|wanted| {
            places.into_iter().flatten().flat_map(words).any(|word| folded(word) == folded(wanted))
        })
    };
    let fit = |found: &Defined| {
        let function = &found.function;
        let has_room = function.parameters.len() >= call.arguments.len();
        (
            has_room,
            function.is_static,
            function.owner.is_none(),
            function.name == call.name(),
            !function.name.starts_with('_'),
        )
    };
    let is_named = |found: &&Defined| folded(&found.function.name) == folded(call.name());
    let named = defined.iter().filter(is_named).filter(|found| is_qualified(found));
    let best = named.max_set_by_key(|found| fit(found));
    let is_in_one_place = best.iter().map(|found| (found.path, &found.function.owner)).all_equal();
    best.last().copied().filter(|_| is_in_one_place)
}

/// What a program has written: `ready`, then for each call `INDEX start` and `INDEX KIND TEXT`.
#[derive(Debug, Default, PartialEq)]
pub struct Records {
    /// The program compiled, and the code loaded.
    pub is_ready: bool,
    /// The call that began and has not ended.
    pub running: Option<usize>,
    /// `None` for a call that could not be made.
    ended: BTreeMap<usize, Option<Outcome>>,
}

impl Records {
    pub fn read(text: &str) -> Self {
        let mut records = Self::default();
        for line in text.lines() {
            records.is_ready |= line == "ready";
            let mut parts = line.splitn(3, ' ');
            let (Some(Ok(index)), Some(kind)) = (parts.next().map(str::parse), parts.next()) else {
                continue;
            };
            let text = parts.next().unwrap_or_default();
            records.running = (kind == "start").then_some(index);
            let outcome = match kind {
                "value" => Some(Outcome::Value(text.into())),
                "printed" => serde_json::from_str(text).ok().map(Outcome::Printed),
                "error" => Some(Outcome::Error(text.into())),
                "raised" => text.split_once(':').map(|(types, message)| Outcome::Raised {
                    types: words(types).map(String::from).collect(),
                    message: message.trim().into(),
                }),
                _ => None,
            };
            records.ended.insert(index, outcome);
        }
        records
    }
}
