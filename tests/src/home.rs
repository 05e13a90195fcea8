//! Runs `tenon` in a folder of its own, away from the developer's library, keys and servers.

use std::collections::BTreeMap;
use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A binary of this workspace, from the build that made the running test.
pub fn binary(name: &str) -> PathBuf {
    let test = std::env::current_exe().unwrap();
    let path = test.ancestors().nth(2).unwrap().join(format!("{name}{}", std::env::consts::EXE_SUFFIX));
    assert!(path.exists(), "{} is not built; run scripts/test", path.display());
    path
}

/// A folder that outlives a test run, for environments and images that are slow to make.
pub fn cache(name: &str) -> PathBuf {
    let root =
        std::env::var_os("TENON_TEST_CACHE").map_or(repository().join("target/test-cache"), PathBuf::from);
    fs::create_dir_all(root.join(name)).unwrap();
    root.join(name)
}

pub struct Home {
    folder: TempDir,
    /// Stands where local model servers would be looked for, and hangs up on whoever connects.
    nobody: String,
}

impl Default for Home {
    fn default() -> Self {
        Self::new()
    }
}

impl Home {
    pub fn new() -> Self {
        static NOBODY: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
            let listener = TcpListener::bind("127.0.0.1:0").unwrap();
            let url = format!("http://{}", listener.local_addr().unwrap());
            std::thread::spawn(move || listener.incoming().for_each(drop));
            url
        });
        Self {
            folder: tempfile::Builder::new().prefix("tenon-test-").tempdir().unwrap(),
            nobody: NOBODY.clone(),
        }
    }

    /// A path in the working folder. The data directory is `data`.
    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap_or_else(|cause| panic!("{relative}: {cause}"))
    }

    /// Any program, with the environment that keeps Tenon inside this home.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            let prefixes = [
                "TENON_",
                "OPENAI_",
                "ANTHROPIC_",
                "GEMINI_",
                "GOOGLE_API",
                "WATSONX_",
                "OLLAMA_",
                "DOCKER_",
            ];
            if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command
            .current_dir(self.folder.path())
            .stdin(Stdio::null())
            .env_remove("PYTHONDONTWRITEBYTECODE")
            .env("TENON_HOME", self.path("data"))
            .env("TENON_CACHE", cache("tenon"))
            .env("OLLAMA_HOST", &self.nobody)
            .env("TENON_LMSTUDIO_URL", &self.nobody)
            // A missing folder in place of NuGet, so C# gets the same runner on every machine.
            .env("RestoreSources", self.path("no-nuget"))
            .env("DOCKER_HOST", format!("unix://{}", self.path("no-docker.sock").display()))
            .env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", self.path("no-bus").display()));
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
}

/// A finished command.
#[derive(Debug)]
pub struct Ran {
    /// -1 if a signal ended it.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command) -> Ran {
    let output =
        command.output().unwrap_or_else(|cause| panic!("cannot start {:?}: {cause}", command.get_program()));
    Ran {
        status: output.status.code().unwrap_or(-1),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n--- stdout\n{}\n--- stderr\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let found = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(found, "no {text:?} in\n--- stdout\n{}\n--- stderr\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|cause| panic!("{cause}\n{}\n{}", self.stdout, self.stderr))
    }
}

/// Every file under `root`, by its relative path.
pub fn tree(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let (mut files, mut folders) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let (path, kind) = (entry.path(), entry.file_type().unwrap());
            if kind.is_dir() {
                folders.push(path);
            } else if kind.is_file() {
                let name = path.strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/");
                files.insert(name, fs::read(path).unwrap());
            }
        }
    }
    files
}
