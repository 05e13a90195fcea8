//! Someone at a shell, with variables of their own and perhaps a keyring.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::{Value, json};
use tenon_tests::{Bus, Home, Ran, binary, run};

use crate::server::{DESCRIPTION, Server, refuse};

pub const KEY: &str = "sk-planted-5d0b7e91c4";
pub const PROMPT: &str = "A LangGraph agent that writes poems";

pub struct User {
    bus: Option<Bus>,
    variables: BTreeMap<String, String>,
    /// Stands for every vendor that a test does not point at a server of its own.
    pub vendors: Server,
    pub home: Home,
}

impl User {
    pub fn new() -> Self {
        let vendors = Server::start(|_| refuse(400, json!("no test should reach this server")));
        let urls = [
            "OPENAI_BASE_URL",
            "ANTHROPIC_BASE_URL",
            "GOOGLE_GEMINI_BASE_URL",
            "WATSONX_URL",
            "WATSONX_IAM_URL",
        ];
        let variables = urls.map(|name| (name.into(), vendors.url.clone())).into();
        Self { bus: None, variables, vendors, home: Home::new() }
    }

    pub fn with_keyring() -> Self {
        let mut user = Self::new();
        let mut bus = Bus::start(&user.home);
        bus.add_keyring(&user.home);
        user.export("DBUS_SESSION_BUS_ADDRESS", &bus.address);
        Self { bus: Some(bus), ..user }
    }

    /// How many entries the Secret Service itself says that it has for Tenon.
    pub fn stored_keys(&self) -> usize {
        let found = self.bus.as_ref().unwrap().ask_keyring(
            &self.home,
            "SearchItems",
            "dict:string:string:service,tenon",
        );
        assert!(found.contains("array"), "{found}");
        found.matches("/collection/").count()
    }

    pub fn export(&mut self, name: &str, value: &str) -> &mut Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = self.home.program(program);
        command.envs(&self.variables);
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(binary("tenon"));
        command.args(args);
        command
    }

    pub fn tenon(&self, args: &[&str]) -> Ran {
        run(&mut self.command(args))
    }

    #[track_caller]
    pub fn set(&self, name: &str, value: &str) {
        self.tenon(&["config", "set", name, value]).exits(0);
    }

    /// `tenon key set ARGS`, with this on standard input.
    pub fn pipe_key(&self, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        let file = self.home.write("piped", input);
        let ran =
            run(self.command(&[&["key", "set"], args].concat()).stdin(std::fs::File::open(&file).unwrap()));
        std::fs::remove_file(file).unwrap();
        ran
    }

    /// Makes an agent project, which takes one call.
    pub fn make(&self, options: &[&str]) -> Ran {
        self.tenon(&[&["new", PROMPT, "--fresh", "--json"], options].concat())
    }

    /// The same, where the model's plan must be taken. Gives the project.
    #[track_caller]
    pub fn made(&self, options: &[&str]) -> Value {
        let ran = self.make(options).exits(0);
        assert_eq!(ran.json()["description"], DESCRIPTION, "{}", ran.stderr);
        ran.json()
    }

    /// What `tenon models` says of one connection.
    pub fn connection(&self, name: &str) -> Value {
        let overview = self.tenon(&["models", "--json"]).exits(0).json();
        overview["connections"]
            .as_array()
            .unwrap()
            .iter()
            .find(|found| found["name"] == name)
            .cloned()
            .unwrap_or_default()
    }
}

/// The options that choose the model `m` of a Chat Completions server.
pub fn at(server: &Server) -> [&str; 4] {
    ["--model", "compatible/m", "--base-url", &server.url]
}
