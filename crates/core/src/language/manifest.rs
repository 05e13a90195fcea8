//! The shape of a pack's `manifest.toml`. docs/languages.md describes each field.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use regex::Regex;
use serde::Deserialize;

use super::Format;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub name: String,
    #[serde(default)]
    pub aliases: Vec<String>,
    #[serde(default)]
    pub keywords: Vec<String>,
    pub extensions: Vec<String>,
    /// A command that names one of these is given the pack's toolchain.
    #[serde(default)]
    pub programs: Vec<String>,
    pub image: String,
    /// Another pack, whose support scripts this one uses.
    pub support: Option<String>,
    pub reports: Vec<Format>,
    /// Matches source that opens a window.
    pub graphical: Option<Pattern>,
    /// Shell lines for the README of a pack with no `readme`. They are not run.
    #[serde(default)]
    pub usage: String,
    pub readme: Option<Readme>,
    #[serde(default)]
    pub names: Names,
    pub layout: LayoutTemplates,
    pub paths: Paths,
    pub libraries: Libraries,
    pub tools: Vec<Tool>,
    #[serde(default)]
    pub environment: BTreeMap<String, String>,
    pub install: Install,
    pub commands: Commands,
    #[serde(default)]
    pub examples: Examples,
}

/// Templates of what a new project's README and AGENTS.md say. All but `tests` are lines for `sh`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Readme {
    pub install: String,
    pub test: String,
    /// Also has `entry`, `args` and `server`.
    pub run: String,
    pub format: String,
    /// Where tests go, as a sentence.
    pub tests: String,
    /// Matches source that starts a program.
    pub starts: Option<Pattern>,
}

/// How the names that a request gives are found. Each pattern but `form` has the group `name`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Names {
    /// Matches every name that the scaffold can hold with no escaping.
    pub form: Option<Pattern>,
    /// Find the manifest's name in a request.
    pub package: Vec<Pattern>,
    /// Find the name that the code is imported by in a request.
    pub module: Vec<Pattern>,
    /// Finds that name in a source file's path.
    pub module_in_path: Option<Pattern>,
    /// The two names are one, so the plan's paths decide it.
    pub module_is_package: bool,
}

/// How the program from the pack's `examples.j2` is run.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Examples {
    /// A template of where it is put. A snippet's place, if absent.
    pub file: Option<String>,
    /// The snippet command, if empty.
    pub command: Vec<String>,
    /// Matches the words of a terminal line that start the project's program, such as `cargo run --`.
    pub launcher: Option<Pattern>,
    /// Matches the tokens, joined by spaces, of a function that does more than give a result. Without it, no drafts are made.
    pub effects: Option<Pattern>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LayoutTemplates {
    pub source: String,
    pub test: String,
    pub entry: String,
    /// Where the tests of any one source file go.
    pub test_for: String,
    /// How a test of the requirement `id` begins, which the Tester is shown beside each requirement.
    pub test_name: Option<String>,
    /// Where a snippet is put to be run.
    pub snippet: String,
    /// The path at which every project of this pack serves a page, which is then its smoke check.
    pub page: Option<String>,
    /// What the Analyzer must know of the layout before it has chosen a language.
    pub note: Option<String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Paths {
    /// Files that show a project to be in this language.
    pub markers: Vec<Glob>,
    pub manifests: Vec<Glob>,
    pub settings: Vec<Glob>,
    pub tests: Vec<Glob>,
    /// Examples and tooling. They count as the product only if the tests depend on them.
    pub other: Vec<Glob>,
    /// Generated and vendored code, which is never stubbed or mutated.
    pub generated: Vec<Glob>,
    /// Names of folders that tools make. They are kept between steps, and never read back.
    pub output: Vec<String>,
    /// Folders in the sandbox to put first on `PATH`.
    pub programs: Vec<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Libraries {
    /// How a library is named, for people and models.
    pub form: String,
    /// Has the group `name`. Each named group is a variable of `line`.
    pub pattern: Pattern,
    /// Names that need no installing, separated by white space.
    #[serde(default)]
    pub built_in: String,
    /// The same, for whole families of names.
    pub built_in_pattern: Option<Pattern>,
    /// The modules of Python's standard library are built in too.
    #[serde(default)]
    pub built_in_python_modules: bool,
    pub file: Glob,
    /// The dotted key of a TOML array of requirements, of which `line` is one.
    pub toml_array: Option<String>,
    /// The key of an array in the same file that may list the modules in the project's root.
    pub module_list: Option<String>,
    /// The dotted key of a TOML table of libraries, in which `line` is this one's value.
    pub toml_table: Option<String>,
    /// In another format, `line` goes after the first match. With none of these three, the file is JSON and
    /// `line` is the version.
    pub after: Option<Pattern>,
    /// A pattern for the library's present entry, in which `NAME` stands for its name.
    #[serde(default)]
    pub existing: String,
    /// Is added to the file where `after` has no match.
    pub section: Option<String>,
    pub line: String,
}

/// A program that the native sandboxes need from this machine.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    pub name: String,
    /// What it may be called, best first.
    pub programs: Vec<String>,
    /// Arguments that make it describe itself.
    pub probes: Vec<Vec<String>>,
    /// These find the groups `version`, `root` and `program` in what the probes print.
    pub patterns: Vec<Pattern>,
    /// It does not print its root, which is the folder above its own, if that has a `lib`.
    #[serde(default)]
    pub root_above: bool,
    pub minimum: Option<String>,
    /// A variable that is set to its root.
    pub variable: Option<String>,
    #[serde(default)]
    pub optional: bool,
    /// Paths outside its root that it reads, which a sandbox shows where they exist.
    #[serde(default)]
    pub shows: Vec<String>,
    /// Where other versions of it may be. Each ends in `/*`, and may start with `~` or `$NAME`.
    #[serde(default)]
    pub versions: Vec<String>,
    /// A command that installs it under `{folder}`, at `{folder}/*/bin` or `{folder}/*`.
    #[serde(default)]
    pub fetch: Vec<String>,
    /// The command that a user installs it with, for `linux`, `macos` and `windows`.
    pub install: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Install {
    /// Files besides the manifests whose change calls for a new install.
    pub watches: Vec<Glob>,
    /// The user's variables that the package manager reads. A final `*` stands for any ending.
    pub variables: Vec<String>,
    /// The user's settings files. Each key is a path in the install's home folder, and its value lists where
    /// the file may be on this machine.
    pub settings: BTreeMap<String, Vec<String>>,
}

/// Each is a program and its arguments, in which `{support}`, `{scratch}` and the like name folders.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Commands {
    pub install: Vec<String>,
    /// Follows each install, with no network.
    pub setup: Option<Vec<String>>,
    pub build: Vec<String>,
    pub lint: Vec<String>,
    /// Given paths, formats them in place with the formatter that the project has chosen.
    pub format: Option<Vec<String>>,
    /// Given paths, writes what the project's chosen linter says of them.
    pub lint_files: Option<Vec<String>>,
    pub test: Vec<String>,
    /// Given a project's own test command, runs that and has it write a report.
    pub own_test: Option<Vec<String>>,
    /// Stays running, and tests once for each line of its input.
    pub test_server: Option<Vec<String>>,
    pub run: Vec<String>,
    /// Given a path and the command that starts a server, loads that page in a browser.
    pub page: Option<Vec<String>>,
    /// Given a port and a page's command, runs that so that it can call a server in another sandbox.
    pub bridge: Option<Vec<String>>,
    /// Says what the project's package would lack once installed.
    pub package: Option<Vec<String>>,
    pub load: Vec<String>,
    pub snippet: Vec<String>,
}

/// A regular expression that is compiled when first used, since most commands use none of a pack's.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(Arc<(String, OnceLock<Option<Regex>>)>);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        regex_syntax::ast::parse::Parser::new().parse(&text).map_err(|cause| cause.kind().to_string())?;
        Ok(Self(Arc::new((text, OnceLock::new()))))
    }
}

impl Pattern {
    pub fn regex(&self) -> Option<&Regex> {
        self.0.1.get_or_init(|| Regex::new(&self.0.0).ok()).as_ref()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text))
    }

    /// The named groups of the first match.
    pub fn groups(&self, text: &str) -> Option<BTreeMap<String, String>> {
        let (regex, found) = self.regex().and_then(|regex| Some((regex, regex.captures(text)?)))?;
        let group = |name: &str| Some((name.to_owned(), found.name(name)?.as_str().to_owned()));
        Some(regex.capture_names().flatten().filter_map(group).collect())
    }
}

/// A path from the project's root. `*` is any part of a name, and `**` any number of folders.
#[derive(Debug, Clone, Deserialize)]
pub struct Glob(String);

impl Glob {
    pub fn matches(&self, path: &str) -> bool {
        fn parts(glob: &str, path: &str) -> bool {
            match (glob.split_once('/'), path.split_once('/')) {
                (Some(("**", rest)), deeper) => {
                    parts(rest, path) || deeper.is_some_and(|(_, path)| parts(glob, path))
                }
                (Some((first, glob)), Some((folder, path))) => name(first, folder) && parts(glob, path),
                (Some(_), None) => false,
                (None, deeper) => glob == "**" || (deeper.is_none() && name(glob, path)),
            }
        }
        fn name(glob: &str, text: &str) -> bool {
            let Some((start, glob)) = glob.split_once('*') else { return glob == text };
            let Some(text) = text.strip_prefix(start) else { return false };
            (0..=text.len()).filter_map(|skipped| text.get(skipped..)).any(|rest| name(glob, rest))
        }
        parts(&self.0, path)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
