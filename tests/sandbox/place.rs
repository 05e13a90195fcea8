//! A scratch home with a project in it, and one sandbox to run things in.

use std::io::{BufRead as _, BufReader};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tenon_tests::{Home, Ran, run};

use crate::engine::Engine;

pub struct Place {
    pub home: Home,
    sandbox: &'static str,
    docker_host: Option<String>,
}

impl Place {
    /// `sandbox` is a value of `--sandbox`.
    pub fn new(sandbox: &'static str) -> Self {
        Self::for_language(sandbox, "python")
    }

    pub fn for_language(sandbox: &'static str, language: &str) -> Self {
        if sandbox == "docker" {
            Engine::shared().import(language);
            return Self::on(&Engine::shared().address());
        }
        let home = Home::new();
        home.write("project/note.txt", "original");
        Self { home, sandbox, docker_host: None }
    }

    pub fn on(docker_host: &str) -> Self {
        let place = Self { sandbox: "docker", docker_host: Some(docker_host.into()), ..Self::new("native") };
        // The tests' engine has no bridge.
        place.home.tenon(&["config", "set", "docker_network", "host"]).exits(0);
        place
    }

    /// `tenon VERB SUBJECT --sandbox ... ARGS`.
    pub fn command(&self, verb: &str, subject: &str, args: &[&str]) -> Command {
        let mut command = self.home.command(&[verb, subject, "--sandbox", self.sandbox]);
        command.args(args).envs(self.docker_host.iter().map(|address| ("DOCKER_HOST", address)));
        command
    }

    pub fn exec(&self, args: &[&str]) -> Ran {
        run(&mut self.command("exec", "project", args))
    }

    pub fn python(&self, options: &[&str], code: &str) -> Command {
        self.command("exec", "project", &[options, &["--", "python3", "-S", "-c", code]].concat())
    }

    pub fn batch(&self, actions: Value) -> Value {
        self.home.write("batch.json", actions.to_string());
        self.exec(&["--json", "--language", "python", "--batch", "batch.json"]).json()
    }

    /// For a test that needs no package.
    pub fn skip_install(&self) {
        self.home.write("project/.tenon/project.toml", "install = 'true'");
    }

    /// Puts the project in the library, and gives its id.
    pub fn import(&self) -> String {
        self.home.tenon(&["import", "project", "--json"]).exits(0).json()["id"].as_str().unwrap().into()
    }
}

/// A process that is killed if its test fails.
pub struct Started(pub Child);

impl Started {
    /// Returns once it has printed `ready`.
    pub fn ready(command: &mut Command) -> Self {
        let mut started = Self(
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap(),
        );
        let line = started.line();
        assert_eq!(
            line,
            "ready\n",
            "{:?}",
            std::io::read_to_string(started.0.stderr.take().filter(|_| line.is_empty()).unwrap())
        );
        started
    }

    pub fn line(&mut self) -> String {
        let mut line = String::new();
        BufReader::with_capacity(1, self.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        line
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    pub fn wait(mut self) -> Ran {
        let stderr = std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap();
        Ran { status: self.0.wait().unwrap().code().unwrap_or(-1), stdout: String::new(), stderr }
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        let _ = self.0.kill().and(self.0.wait());
    }
}
