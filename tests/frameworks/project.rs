//! A rendered project in a scratch home, and the commands that its README gives.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tenon_tests::{Home, ScriptedModel, cache, free_port, repository, run, wait_until};

pub struct Project {
    /// The project is its folder `out`.
    pub home: Home,
    /// The spec that the project keeps, after the normaliser.
    pub spec: Value,
    outside: Outside,
}

pub fn fixture(name: &str) -> PathBuf {
    repository().join("tests/frameworks/fixtures").join(name)
}

impl Project {
    pub fn render(spec: &Value) -> Self {
        Self::render_in(Home::new(), spec)
    }

    pub fn render_in(home: Home, spec: &Value) -> Self {
        home.write("spec.json", spec.to_string());
        let report = home.tenon(&["render", "spec.json", "-o", "out", "--json"]).exits(0).json();
        assert_eq!(report["verdict"], "validated", "{report:#}");
        Self::in_home(home)
    }

    pub fn in_home(home: Home) -> Self {
        let spec = serde_json::from_str(&home.read("out/spec.json")).unwrap();
        Self { home, spec, outside: Outside::start() }
    }

    pub fn package(&self) -> String {
        self.spec["name"].as_str().unwrap().replace('-', "_")
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.home.path("out").join(relative)
    }

    /// The installer alone may reach the package index.
    pub fn uv(&self, args: &[&str]) -> Command {
        let mut command = self.home.program("uv");
        command.args(args).current_dir(self.path("")).env_remove("VIRTUAL_ENV");
        command.env("UV_PYTHON_DOWNLOADS", "never");
        command
    }

    pub fn install(self) -> Self {
        run(&mut self.uv(&["sync"])).exits(0);
        self.share_bytecode();
        self
    }

    /// Compiling a framework takes longer than running it. uv links the same files into each environment,
    /// so one folder of bytecode serves them all; Python compiles again whatever file differs.
    pub fn share_bytecode(&self) {
        let version = fs::read_dir(self.path(".venv/lib")).unwrap().next().unwrap().unwrap().path();
        let packages = version.join("site-packages");
        let interpreter = fs::canonicalize(self.path(".venv/bin/python")).unwrap();
        let standard = interpreter.ancestors().nth(2).unwrap().join("lib").join(version.file_name().unwrap());
        for (source, shared) in [(packages, self.family()), (standard, "standard")] {
            let link = self.home.path("bytecode").join(source.strip_prefix("/").unwrap());
            fs::create_dir_all(link.parent().unwrap()).unwrap();
            symlink(cache(&format!("frameworks/bytecode/{shared}")), link).unwrap();
        }
    }

    /// Projects of one family have the same versions of the packages that they share.
    fn family(&self) -> &'static str {
        if self.spec["framework"].as_str().unwrap().starts_with("crewai") { "crewai" } else { "others" }
    }

    /// A program in the project's environment, with a home folder of its own and no way out to the network.
    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let inherited = std::env::var_os("PATH").unwrap();
        let path = [self.path(".venv/bin")].into_iter().chain(std::env::split_paths(&inherited));
        let mut command = self.home.program(program);
        command.args(args).current_dir(self.path("")).env("PATH", std::env::join_paths(path).unwrap());
        command.env("PYTHONPYCACHEPREFIX", self.home.path("bytecode"));
        for name in ["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"] {
            command.env(name, self.home.path("user"));
        }
        for name in ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"] {
            command.env(name, &self.outside.url);
        }
        command.env("no_proxy", "127.0.0.1").env("NO_PROXY", "127.0.0.1");
        command.env_remove("all_proxy").env_remove("ALL_PROXY");
        command
    }

    /// `python -m PACKAGE`.
    pub fn python(&self, model: &ScriptedModel, args: &[&str]) -> Command {
        let mut command = self.command("python", &["-m", &self.package()]);
        command.args(args).envs(settings_for(model));
        command
    }

    pub fn passes_its_own_checks(&self) {
        self.passes_its_tests(&[]);
        self.passes_the_linters(Path::new("."));
    }

    pub fn passes_its_tests(&self, args: &[&str]) {
        let tested = run(self.command("pytest", &["-q", "--tb=short"]).args(args)).exits(0).says(" passed");
        assert!(!tested.stdout.contains(" skipped"), "{}", tested.stdout);
        self.stayed_on_this_machine();
    }

    pub fn passes_the_linters(&self, target: &Path) {
        run(self.command("ruff", &["check", "--no-cache"]).arg(target)).exits(0);
        let shared = cache(&format!("frameworks/mypy/{}", self.family()));
        let turn = File::create(shared.join("lock")).unwrap();
        turn.lock().unwrap();
        let mut mypy = self.command("mypy", &["--python-executable", ".venv/bin/python", "--cache-dir"]);
        run(mypy.arg(shared).arg(target)).exits(0);
    }

    /// As Windows PowerShell would. The byte-order mark is in the text already.
    pub fn save_settings_as_utf16(&self) {
        let settings = self.home.read("out/.env");
        self.home.write("out/.env", settings.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    }

    /// No telemetry, version check or download was attempted.
    pub fn stayed_on_this_machine(&self) {
        assert_eq!(*self.outside.requests.lock().unwrap(), [] as [String; 0]);
    }
}

pub fn settings_for(model: &ScriptedModel) -> [(&str, &str); 2] {
    [("OPENAI_BASE_URL", &model.url), ("OPENAI_API_KEY", "the-key")]
}

/// The proxy through which a project would reach any other host. It notes the request and hangs up.
struct Outside {
    url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Outside {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let noted = requests.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let first = BufReader::new(&stream).lines().next();
                noted.lock().unwrap().extend(first.and_then(Result::ok));
            }
        });
        Self { url, requests }
    }
}

/// A server that a test started, which ends with the test.
pub struct Running(Child, tempfile::NamedTempFile);

impl Running {
    /// Starts the command with a free port as its last argument, and waits until it listens there.
    pub fn listening(command: &mut Command) -> (Self, u16) {
        let port = free_port();
        let log = tempfile::NamedTempFile::new().unwrap();
        command.arg(port.to_string()).stdout(log.as_file().try_clone().unwrap());
        let mut running = Self(command.stderr(log.as_file().try_clone().unwrap()).spawn().unwrap(), log);
        wait_until("the server to listen", || {
            assert!(running.0.try_wait().unwrap().is_none(), "{}", running.output());
            std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        (running, port)
    }

    /// What it has printed so far.
    pub fn output(&self) -> String {
        fs::read_to_string(&self.1).unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
