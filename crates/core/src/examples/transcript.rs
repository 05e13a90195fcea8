//! Examples that are lines typed at a terminal.

use itertools::Itertools as _;

use super::Example;
use super::compare::same_lines;
use super::literal::{Literal, is_among};
use crate::Files;
use crate::language::Pack;
use crate::paths::PathClass;
use crate::text::folded;

/// Commands that a transcript uses to make input and to look at output.
pub(super) const SHELL_TOOLS: &str =
    "awk cat cp cut diff echo export grep head ls mkdir mv printf rm sed seq sort tail tee touch tr uniq wc";

/// The commands of a line, each with the `|`, `&&` or `;` that follows it.
pub(super) fn commands(line: &str) -> Vec<&str> {
    let (mut found, mut start, mut quote, mut previous) = (Vec::new(), 0, None, ' ');
    for (at, c) in line.char_indices() {
        match quote {
            _ if previous == '\\' && quote != Some('\'') => {}
            Some(open) => quote = quote.filter(|_| c != open),
            None if "'\"".contains(c) => quote = Some(c),
            None if "|;&".contains(c) && !line[at + 1..].starts_with(c) && (c != '&' || previous == '&') => {
                found.push(&line[start..=at]);
                start = at + 1;
            }
            None => {}
        }
        previous = c;
    }
    found.push(&line[start..]);
    found.into_iter().map(str::trim).filter(|command| !command.is_empty()).collect()
}

/// A program's name without its folder, ending and style.
pub(super) fn stem(word: &str) -> String {
    folded(word.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default())
}

pub(super) fn shell_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub struct Transcript<'a> {
    example: &'a Example,
    files: &'a Files,
    pack: &'a Pack,
    /// With `tenon_program` wherever the project's program is started.
    lines: Vec<String>,
}

impl<'a> Transcript<'a> {
    /// There is none if the example never starts the project's program, or needs some other one.
    pub fn new(pack: &'a Pack, files: &'a Files, example: &'a Example) -> Option<Self> {
        example.is_transcript().then_some(())?;
        let of_class = |class| files.keys().filter(move |path| pack.class(*path) == class);
        let is_file = |name: &str| {
            of_class(PathClass::Source)
                .flat_map(|path| path.as_str().split('/'))
                .any(|part| stem(part) == name)
        };
        let is_declared = |name: &str| {
            let mut manifests = of_class(PathClass::Manifest).filter_map(|path| files.text(path.as_str()));
            manifests.any(|text| {
                text.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c))
                    .any(|word| folded(word) == name)
            })
        };
        let launcher = pack.manifest().examples.launcher.as_ref().and_then(|pattern| pattern.regex());
        let rewritten = |command: &str| {
            let first = command.split_whitespace().next()?;
            let (name, is_tool) = (stem(first), is_among(first, SHELL_TOOLS));
            let length = match launcher.and_then(|launcher| launcher.find(command)) {
                Some(found) => found.end(),
                None if pack.manifest().programs.iter().any(|program| program == first) => return None,
                None if is_file(&name) || !is_tool && (first.starts_with("./") || is_declared(&name)) => {
                    first.len()
                }
                None => return is_tool.then(|| command.to_owned()),
            };
            Some(format!("tenon_program {}", &command[length..]))
        };
        let mut lines = Vec::new();
        for line in example.call.trim().lines() {
            let parts = commands(line.trim().strip_prefix("$ ")?).into_iter().map(rewritten);
            lines.push(parts.collect::<Option<Vec<_>>>()?.join(" "));
        }
        let starts_program = lines.iter().any(|line| line.contains("tenon_program "));
        starts_program.then_some(Self { example, files, pack, lines })
    }

    /// A script for `sh` that prints what the last line prints. `program` is the command that runs the project.
    pub fn script(&self, program: &[String]) -> String {
        let program = program.iter().map(|word| shell_quoted(word)).join(" ");
        // What the program keeps from one line to the next must not reach another example.
        let mut script =
            format!("HOME=$(mktemp -d) TMPDIR=$(mktemp -d)\ntenon_program() {{ {program} \"$@\"; }}\n");
        for (at, line) in self.lines.iter().enumerate() {
            let silence = if at + 1 < self.lines.len() { " >/dev/null 2>&1" } else { "" };
            script += &format!("{{ {line}\n}}{silence}\n");
        }
        script
    }

    /// Whether the output is the one shown. It cannot be told if the program lacked a file or typed input.
    pub fn is_met(&self, succeeded: bool, stdout: &str, stderr: &str) -> Option<bool> {
        let expected = match Literal::parse(&self.example.result) {
            Some(Literal::Text(text)) if same_lines(&text, stdout) => text,
            _ => self.example.result.clone(),
        };
        // The build's warnings come before the program's own complaints.
        let complaints =
            || (0..=stderr.lines().count()).map(|skipped| stderr.lines().skip(skipped).join("\n"));
        let is_met = if expected.trim().is_empty() {
            // A stack trace names source files, and a refusal does not.
            let mut sources = self.files.keys().filter(|path| self.pack.class(*path) == PathClass::Source);
            succeeded || !sources.any(|path| stderr.contains(path.file_name()))
        } else {
            complaints().any(|end| {
                same_lines(&expected, &format!("{stdout}\n{end}"))
                    || same_lines(&expected, &format!("{end}\n{stdout}"))
            })
        };
        let prompt = stdout.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
        let prompt = prompt.find([':', '>', '?']).map(|end| &prompt[..=end]);
        let waits_for_input = prompt.is_some_and(|prompt| expected.contains(prompt))
            && (!stdout.ends_with('\n') || !succeeded)
            && !self.lines.last().is_some_and(|line| line.contains(['|', '<']));
        (is_met || !(waits_for_input || self.lacks_file(succeeded, &format!("{stdout}{stderr}"))))
            .then_some(is_met)
    }

    /// The program failed over a file that only the user has.
    fn lacks_file(&self, succeeded: bool, output: &str) -> bool {
        let Some((last, earlier)) = self.lines.split_last() else { return false };
        last.split_whitespace().map(|word| word.trim_matches(['"', '\'', '<'])).any(|word| {
            let has_ending =
                word.rsplit_once('.').is_some_and(|(_, ending)| ending.starts_with(char::is_alphabetic));
            (has_ending || word.contains('/') && word.contains(char::is_alphabetic))
                && (!succeeded || output.contains(word))
                && !self.files.contains_key(word.trim_start_matches("./"))
                && !earlier.iter().any(|line| line.contains(word))
        })
    }
}
