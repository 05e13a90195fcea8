//! A module may use only its own layer and those below it.

use std::collections::HashMap;
use std::path::Path;

use regex::Regex;

/// From the top. A new module has to be given a place here.
const LAYERS: [&str; 9] = [
    "api",
    "runs",
    "agents",
    "verify",
    "planning",
    "execution",
    "journal agent_secrets attachments",
    "library models local",
    "caller data_directory debug_log engine events threads",
];

/// `Engine` owns each layer's state, so it names that type and nothing else of the layer.
const STATE: &str = "::State";

struct Source {
    path: String,
    /// Without comments and unit tests.
    code: String,
}

impl Source {
    fn new(path: &str, text: &str) -> Self {
        let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let lines: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        Self { path: path.into(), code: lines.join("\n") }
    }

    fn module(&self) -> &str {
        self.path.split(['/', '.']).next().unwrap()
    }

    fn layer(&self) -> usize {
        layer_of(self.module()).unwrap_or_else(|| panic!("{} is in no layer", self.path))
    }
}

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.split(' ').any(|name| name == module))
}

fn groups<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found.get(1).unwrap().as_str()).collect()
}

/// The modules that `source` names after `crate::`, or after enough of `super::` to leave its own.
fn modules_named(source: &Source) -> Vec<String> {
    let depth = source.path.trim_end_matches("/mod.rs").split('/').count();
    let root = format!(r"\b(?:crate::|(?:super::){{{depth}}})");
    let mut names: Vec<String> =
        groups(&format!(r"{root}(\w+)"), &source.code).into_iter().map(Into::into).collect();
    for list in groups(&format!(r"{root}\{{([^;]*)\}};"), &source.code) {
        names.extend(groups(r"(?:^|,)\s*(\w+)", list).into_iter().map(Into::into));
    }
    if source.module() == "engine" {
        names.retain(|name| {
            source.code.split(&format!("{name}::")).count()
                != source.code.split(&format!("{name}{STATE}")).count()
        });
    }
    names
}

/// Each use of a higher layer: by a path, or by calling a method that the higher layer gives `Engine`.
fn violations(sources: &[Source]) -> Vec<String> {
    let engine_impls = |source| groups(r"(?ms)^impl (?:crate::)?Engine \{(.*?)^\}", source);
    let mut methods = HashMap::new();
    for source in sources {
        let names = engine_impls(&source.code)
            .into_iter()
            .flat_map(|block| groups(r"(?m)^    \S?.*\bfn (\w+)", block));
        methods.extend(names.map(|name| (name, source)));
    }
    let mut found = Vec::new();
    for source in sources {
        let layer = source.layer();
        let mut above = modules_named(source);
        above.retain(|name| layer_of(name).is_some_and(|other| other < layer));
        let mut calls = groups(r"(?:\bengine(?:\(\))?\s*\.|\bEngine::)(\w+)", &source.code);
        calls.extend(
            engine_impls(&source.code)
                .into_iter()
                .flat_map(|block| groups(r"(?:\bself\s*\.|\bSelf::)(\w+)", block)),
        );
        calls.retain(|name| methods.get(name).is_some_and(|owner| owner.layer() < layer));
        above.extend(calls.into_iter().map(|name| format!("Engine::{name}")));
        found.extend(above.into_iter().map(|name| format!("{} uses {name}", source.path)));
    }
    found
}

#[test]
fn no_module_uses_a_higher_layer() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let read = |entry: ignore::DirEntry| {
        let path = entry.path().strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        let counts = path.ends_with(".rs") && path != "lib.rs" && !path.ends_with("/tests.rs");
        counts.then(|| {
            Source::new(&path, &std::fs::read_to_string(entry.path()).unwrap().replace("\r\n", "\n"))
        })
    };
    let sources: Vec<_> = ignore::WalkBuilder::new(&root)
        .standard_filters(false)
        .build()
        .map(Result::unwrap)
        .filter_map(read)
        .collect();
    assert!(sources.iter().any(|source| source.module() == "journal"));
    assert_eq!(violations(&sources), [""; 0]);
}

#[test]
fn each_way_of_using_a_higher_layer_is_found() {
    for (path, code, expected) in [
        ("library/a.rs", "use crate::runs::Plan;", Some("runs")),
        ("library/a.rs", "use crate::{Error,\n    verify};", Some("verify")),
        ("library/mod.rs", "use super::runs::Plan;", Some("runs")),
        ("library/store/a.rs", "use super::runs::find;", None),
        ("journal/a.rs", "self.engine\n    .start_run()", Some("Engine::start_run")),
        ("models/a.rs", "impl Engine {\n    fn f(&self) { self.start_run() }\n}", Some("Engine::start_run")),
        ("engine.rs", "use crate::{Error, runs};\nstruct S(runs::State);", None),
        ("engine.rs", "use crate::{Error, runs};\nstruct S(runs::Plan);", Some("runs")),
        ("api/a.rs", "use crate::runs::Plan;\nengine.start_run()", None),
    ] {
        let runs = Source::new("runs/mod.rs", "impl Engine {\n    pub async fn start_run(&self) {}\n}");
        let expected = Vec::from_iter(expected.map(|name| format!("{path} uses {name}")));
        assert_eq!(violations(&[runs, Source::new(path, code)]), expected, "{code}");
    }
}
