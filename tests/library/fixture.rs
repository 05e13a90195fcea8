//! What these tests share: folders as values, and short ways to ask Tenon about them.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead as _, BufReader, Write as _};
use std::os::unix::fs::PermissionsExt as _;
use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc::{Receiver, channel};

use rusqlite::{Connection, OpenFlags};
use serde_json::{Value, json};
use tenon_tests::{Answer, Home, Ran, ScriptedModel, run, tree};

/// Each file's bytes, and whether it is executable.
pub type Folder = BTreeMap<String, (Vec<u8>, bool)>;

pub fn folder(texts: &[(&str, &str)]) -> Folder {
    texts.iter().map(|(path, text)| (path.to_string(), (text.as_bytes().into(), false))).collect()
}

pub fn read(root: &Path) -> Folder {
    let is_executable = |path: &str| root.join(path).metadata().unwrap().permissions().mode() & 0o100 != 0;
    tree(root).into_iter().map(|(path, bytes)| (path.clone(), (bytes, is_executable(&path)))).collect()
}

pub fn write(root: &Path, files: &Folder) {
    for (path, (bytes, executable)) in files {
        let path = root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        chmod(&path, if *executable { 0o755 } else { 0o644 });
    }
}

pub fn chmod(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

pub fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

/// A model that runs `tenon ARGS` for each of `commands` before its first answer, as a user might while they wait.
pub fn interrupted_model(home: &Home, commands: &[&[&str]], spec: Value) -> (ScriptedModel, Receiver<Ran>) {
    let mut commands: Vec<_> =
        commands.iter().map(|args| home.command(&[&["--json"], *args].concat())).collect();
    let (results, received) = channel();
    let model = ScriptedModel::start(move |_| {
        commands.drain(..).for_each(|mut command| results.send(run(&mut command)).unwrap());
        Answer::json(spec.clone())
    });
    (model, received)
}

/// The result of one call to `tenon mcp`.
pub fn call_tool(home: &Home, name: &str, arguments: Value) -> Value {
    let mut mcp = home.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let client = json!({ "name": "test", "version": "1" });
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    for mut message in [
        json!({ "id": 1, "method": "initialize", "params": hello }),
        json!({ "method": "notifications/initialized" }),
        json!({ "id": 2, "method": "tools/call", "params": { "name": name, "arguments": arguments } }),
    ] {
        message["jsonrpc"] = json!("2.0");
        writeln!(mcp.stdin.as_ref().unwrap(), "{message}").unwrap();
    }
    let lines = BufReader::new(mcp.stdout.take().unwrap()).lines();
    let reply =
        lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap()).find(|it| it["id"] == 2);
    mcp.wait().unwrap();
    reply.unwrap()["result"].clone()
}

/// The names directly in a folder, hidden ones too.
pub fn entries(root: &Path) -> Vec<String> {
    let names = fs::read_dir(root).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// Bytes that do not compress.
pub fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::fill(&mut bytes);
    bytes
}

/// One field of each object in an array.
pub fn each<'a>(objects: &'a Value, field: &str) -> Vec<&'a str> {
    objects.as_array().unwrap().iter().map(|object| object[field].as_str().unwrap()).collect()
}

/// The command gave exit status 2, this error code, and a next step.
#[track_caller]
pub fn refused(ran: Ran, code: &str) -> Ran {
    let ran = ran.exits(2).says("\nhint: ");
    assert_eq!(ran.json()["error"]["code"], code, "{}", ran.stderr);
    ran
}

pub fn spec(name: &str) -> Value {
    json!({
        "name": name,
        "framework": "react",
        "agents": [{ "id": "writer", "role": "Writer", "goal": "Write briefs" }],
        "tasks": [{ "id": "write", "description": "Write a brief", "agent_id": "writer", "expected_output": "A brief" }],
    })
}

/// Opens a database without changing it, and fails unless SQLite finds it whole.
#[track_caller]
pub fn sound_database(path: &Path) -> Connection {
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).unwrap();
    assert_eq!(db.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
    assert!(!db.prepare("PRAGMA foreign_key_check").unwrap().exists([]).unwrap());
    db
}

pub trait User {
    /// Runs `tenon --json ARGS`.
    fn attempt(&self, args: &[&str]) -> Ran;
    /// The same, for a command that must succeed.
    fn ask(&self, args: &[&str]) -> Value;
    fn refuses(&self, args: &[&str], code: &str) -> Ran;
    /// Writes the folder `name` and imports it.
    fn import(&self, name: &str, files: &Folder) -> Value;
    /// Makes an agent project.
    fn generate(&self, name: &str) -> Value;
    fn edit(&self, project: &str, path: &str, contents: impl AsRef<[u8]>) -> Value;
    /// The names that `list ARGS` gives, in order.
    fn listed(&self, args: &[&str]) -> Vec<String>;
    /// What `export ARGS` puts in a new folder.
    fn exported(&self, args: &[&str]) -> Folder;
    fn git(&self, folder: &str, args: &[&str]) -> String;
}

impl User for Home {
    fn attempt(&self, args: &[&str]) -> Ran {
        self.tenon(&[&["--json"], args].concat())
    }

    #[track_caller]
    fn ask(&self, args: &[&str]) -> Value {
        self.attempt(args).exits(0).json()
    }

    #[track_caller]
    fn refuses(&self, args: &[&str], code: &str) -> Ran {
        refused(self.attempt(args), code)
    }

    #[track_caller]
    fn import(&self, name: &str, files: &Folder) -> Value {
        write(&self.path(name), files);
        self.ask(&["import", name])
    }

    #[track_caller]
    fn generate(&self, name: &str) -> Value {
        self.write("plan.json", spec(name).to_string());
        self.ask(&["new", "--plan", "plan.json"])
    }

    #[track_caller]
    fn edit(&self, project: &str, path: &str, contents: impl AsRef<[u8]>) -> Value {
        self.write("edited", contents);
        self.ask(&["edit", project, path, "--from", "edited"])
    }

    #[track_caller]
    fn listed(&self, args: &[&str]) -> Vec<String> {
        each(&self.ask(&[&["list"], args].concat()), "name").into_iter().map(Into::into).collect()
    }

    #[track_caller]
    fn exported(&self, args: &[&str]) -> Folder {
        let name = format!("export-{}", fastrand::u64(..));
        self.ask(&[&["export", "-o", &name], args].concat());
        let files = read(&self.path(&name));
        fs::remove_dir_all(self.path(&name)).unwrap();
        files
    }

    #[track_caller]
    fn git(&self, folder: &str, args: &[&str]) -> String {
        let mut git = self.program("git");
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@localhost", "-C", folder]);
        run(git.args(args)).exits(0).stdout
    }
}
