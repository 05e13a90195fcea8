//! The commands with which a person installs, tests and runs a project outside Tenon.

use serde::Serialize;

use super::scaffold::{Variables, fill_or_keep};
use super::{Name, Pack};
use crate::paths::PathClass;
use crate::verdict::Smoke;
use crate::{Files, ProjectPath};

/// What an entry point is usually called, the likeliest first.
const ENTRY_NAMES: [&str; 7] = ["__main__", "main", "program", "cli", "server", "index", "app"];

/// Each command is a line for `sh`, or empty.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Usage {
    /// Several lines.
    pub install: String,
    pub test: String,
    /// A server's takes its port from `PORT`.
    pub run: String,
    pub format: String,
    /// Where tests go, as a sentence.
    pub tests: String,
}

impl Pack {
    pub fn usage(&self, name: Name, files: &Files, smoke: &Smoke) -> Usage {
        let (manifest, mut variables) = (self.manifest(), self.names(name));
        let paths = Vec::from_iter(files.keys().map(ProjectPath::as_str));
        variables.insert("paths".into(), paths.join("\n"));
        let fill = |template: &str| fill_or_keep(template, &variables).trim().to_owned();
        let Some(readme) = &manifest.readme else {
            return Usage { install: fill(&manifest.usage), ..Usage::default() };
        };
        Usage {
            install: fill(&readme.install),
            test: fill(&readme.test),
            format: fill(&readme.format),
            tests: fill(&readme.tests),
            run: self.run_line(&readme.run, variables.clone(), files, smoke).unwrap_or_default(),
        }
    }

    fn run_line(
        &self,
        template: &str,
        mut variables: Variables,
        files: &Files,
        smoke: &Smoke,
    ) -> Option<String> {
        let (args, input) = match smoke {
            Smoke::Library => return None,
            Smoke::Command { args, stdin } => (args, stdin.as_str()),
            Smoke::Terminal { args, .. } | Smoke::Server { args, .. } => (args, ""),
        };
        let (entry, args) =
            (self.entry_point(files)?, shlex::try_join(args.iter().map(String::as_str)).ok()?);
        let server = if matches!(smoke, Smoke::Server { .. }) { "yes" } else { "" };
        let more = [("entry", entry.as_str()), ("args", &args), ("server", server)];
        variables.extend(more.map(|(name, value)| (name.to_owned(), value.to_owned())));
        let line = fill_or_keep(template, &variables).trim().to_owned();
        if input.is_empty() || line.is_empty() {
            return Some(line);
        }
        let (format, words) = match input.strip_suffix('\n') {
            Some(lines) => (r"%s\n", lines.split('\n').collect()),
            None => ("%s", vec![input]),
        };
        Some(format!("printf '{format}' {} | {line}", shlex::try_join(words).ok()?))
    }

    /// The source file that starts the program.
    fn entry_point<'a>(&self, files: &'a Files) -> Option<&'a ProjectPath> {
        let starts = self.manifest().readme.as_ref()?.starts.as_ref();
        let rank = |(path, text): &(&ProjectPath, &str)| {
            let stem = path.file_name().split('.').next().unwrap_or_default().to_lowercase();
            let place = ENTRY_NAMES.iter().position(|name| *name == stem).unwrap_or(ENTRY_NAMES.len());
            (place > 0 && !starts.is_some_and(|starts| starts.is_match(text)), place)
        };
        let sources = files.texts().filter(|(path, _)| self.class(*path) == PathClass::Source);
        sources.min_by_key(rank).map(|(path, _)| path)
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::{files, pack};
    use super::*;

    #[test]
    fn the_run_line_starts_the_real_entry_point_with_the_plans_arguments() {
        let smoke = Smoke::Command { args: vec!["-n".into(), "a; b".into()], stdin: String::new() };
        let (go, guard) = ("package main\nfunc main() {}", "if __name__ == '__main__': pass");
        for (language, entries, line) in [
            ("go", [("a.go", ""), ("cmd/tool/main.go", go)], "go run ./cmd/tool -n 'a; b'"),
            ("go", [("a.go", ""), ("start.go", go)], "go run . -n 'a; b'"),
            ("python", [("a.py", ""), ("b c.py", guard)], "python 'b c.py' -n 'a; b'"),
            ("python", [("src/w/a.py", guard), ("src/w/__main__.py", "")], "python -m w -n 'a; b'"),
            ("javascript", [("src/a.js", ""), ("src/main.js", "")], "npm start -- -n 'a; b'"),
            ("javascript", [("src/a.js", ""), ("src/cli.js", "")], "node src/cli.js -n 'a; b'"),
            (
                "typescript",
                [("src/a.ts", ""), ("src/cli.ts", "")],
                "npm run build && node dist/src/cli.js -n 'a; b'",
            ),
            ("rust", [("src/lib.rs", ""), ("src/main.rs", "")], "cargo run -- -n 'a; b'"),
            (
                "java",
                [("src/main/java/w/A.java", ""), ("src/main/java/w/B.java", "static void main(")],
                r#"mvn -q compile exec:java -Dexec.mainClass=w.B -Dexec.args="-n 'a; b'""#,
            ),
            (
                "csharp",
                [("src/W/A.cs", ""), ("src/W/Program.cs", "")],
                "dotnet run --project src/W -- -n 'a; b'",
            ),
        ] {
            let usage = |smoke| pack(language).usage("w".into(), &files(&entries), smoke);
            assert_eq!(usage(&smoke).run, line);
            assert_eq!(usage(&Smoke::Library).run, "");
        }
        let typed = Smoke::Command { args: Vec::new(), stdin: "1\n$(two)\n".into() };
        let usage = pack("python").usage("w".into(), &files(&[("w.py", "")]), &typed);
        assert_eq!(usage.run, r"printf '%s\n' 1 '$(two)' | python w.py");
    }
}
