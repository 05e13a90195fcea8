//! A small repository, as its owner has it.

use std::process::Command;

use serde_json::Value;
use tenon_tests::{Home, Judged, Ran, run};

pub struct Repo {
    pub home: Home,
}

impl Repo {
    /// A folder with these files, and no git yet.
    pub fn of(files: &[(&str, &str)]) -> Self {
        Self { home: Home::new() }.with(files)
    }

    pub fn with(self, files: &[(&str, &str)]) -> Self {
        for (path, text) in files {
            self.home.write(&format!("repo/{path}"), text);
        }
        self
    }

    /// Replaces text that stands once in the file.
    #[track_caller]
    pub fn replacing(self, path: &str, old: &str, new: &str) -> Self {
        let text = self.home.read(&format!("repo/{path}"));
        assert_eq!(text.matches(old).count(), 1, "{old:?} in {path}");
        self.with(&[(path, &text.replace(old, new))])
    }

    /// A line of the shell, to be run in the folder with no git settings but an author.
    pub fn shell(&self, line: &str) -> Command {
        let mut command = self.home.program("sh");
        command.args(["-ec", line]).current_dir(self.home.path("repo"));
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.org");
        }
        command
    }

    #[track_caller]
    pub fn after(self, line: &str) -> Self {
        run(&mut self.shell(line)).exits(0);
        self
    }

    /// Commits every file, on the branch `main` at first.
    #[track_caller]
    pub fn committed(self) -> Self {
        self.after("[ -d .git ] || git init -q -b main; git add -A; git commit -qm commit")
    }

    /// `tenon verify` on the folder.
    pub fn run(&self, options: &[&str]) -> Ran {
        self.home.tenon(&[&["verify", "repo"], options].concat())
    }

    #[track_caller]
    pub fn verify(&self, options: &[&str]) -> Judged {
        Judged::from(self.run(&[&["--json"], options].concat()))
    }

    /// What `tenon exec` gives for the test step in `folder`: the install and the report.
    pub fn test_step(&self, folder: &str, options: &[&str]) -> Value {
        self.home.tenon(&[&["exec", folder, "--step", "test", "--json"], options].concat()).json()
    }

    /// The verdict on what has changed since the last commit.
    #[track_caller]
    pub fn change(&self) -> Judged {
        self.verify(&["--base", "HEAD"]).on("change")
    }
}

/// Each test's outcome and name, sorted, from a test step that ended with `status`.
#[track_caller]
pub fn outcomes(done: &Value, status: &str) -> Vec<String> {
    assert_eq!(done["report"]["status"], status, "{done:#}");
    let line =
        |test: &Value| format!("{} {}", test["outcome"].as_str().unwrap(), test["name"].as_str().unwrap());
    let mut lines: Vec<_> = done["report"]["tests"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}
