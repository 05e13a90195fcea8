//! A real Docker engine, started by the tests and private to them.

use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::{LazyLock, Mutex};

use tenon_tests::{Home, Ran, cache, eventually, repository, run};

/// The flags leave the machine's network alone. The shell stops the engine when its input closes, however the tests end.
const DAEMON: &str = r#"
    echo '{}' >"$0/daemon.json"
    PATH=$PATH:/usr/sbin dockerd --bridge=none --iptables=false --ip-forward=false --ip-masq=false --group "$1" \
        --config-file "$0/daemon.json" --data-root "$0/data" --exec-root "$0/exec" --pidfile "$0/pid" -H "unix://$0/d.sock" >"$0/log" 2>&1 &
    read -r _; kill $!; wait; umount "$0/exec/netns/default"; rm -rf --one-file-system "$0""#;

pub struct Engine {
    home: Home,
    folder: PathBuf,
    daemon: Mutex<Child>,
    imported: Mutex<Vec<String>>,
}

/// The image that a language's pack names.
pub fn image_of(language: &str) -> String {
    let manifest =
        std::fs::read_to_string(repository().join(format!("templates/languages/{language}/manifest.toml")));
    manifest.unwrap().lines().find_map(|line| line.strip_prefix("image = ")).unwrap().trim_matches('"').into()
}

impl Engine {
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Engine> = LazyLock::new(Engine::start);
        &SHARED
    }

    pub fn start() -> Self {
        let (home, folder) =
            (Home::new(), tempfile::Builder::new().prefix("tenon-docker-").tempdir().unwrap().keep());
        let mut command = home.program(if rustix::process::getuid().is_root() { "env" } else { "sudo" });
        command.args(["sh", "-c", DAEMON]).arg(&folder).arg(rustix::process::getgid().as_raw().to_string());
        let daemon =
            command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let engine = Self { home, folder, daemon: daemon.into(), imported: Mutex::default() };
        let answers = eventually(|| engine.socket().exists() && engine.docker(&["version"]).status == 0);
        assert!(answers, "dockerd did not start:\n{:?}", std::fs::read_to_string(engine.folder.join("log")));
        engine
    }

    pub fn socket(&self) -> PathBuf {
        self.folder.join("d.sock")
    }

    pub fn address(&self) -> String {
        format!("unix://{}", self.socket().display())
    }

    pub fn docker(&self, args: &[&str]) -> Ran {
        run(self.home.program("docker").env("DOCKER_HOST", self.address()).args(args))
    }

    /// Gives the engine an image of this machine's toolchain, under the name that the language's pack asks for.
    pub fn import(&self, language: &str) {
        static PACKING: Mutex<()> = Mutex::new(());
        let mut imported = self.imported.lock().unwrap();
        if imported.iter().any(|done| done == language) {
            return;
        }
        let (archive, _alone) = (cache("images").join(format!("{language}.tar")), PACKING.lock().unwrap());
        let script = repository().join("tests/sandbox/image.sh");
        let changed = |path: &PathBuf| path.metadata().and_then(|about| about.modified()).ok();
        if changed(&archive) < changed(&script) {
            run(self.home.program(script).arg(language).arg(&archive)).exits(0);
        }
        self.docker(&["import", archive.to_str().unwrap(), &image_of(language)]).exits(0);
        imported.push(language.into());
    }

    pub fn containers(&self) -> usize {
        self.docker(&["ps", "--all", "--quiet"]).exits(0).stdout.lines().count()
    }

    pub fn stop(&self) {
        let mut daemon = self.daemon.lock().unwrap();
        drop(daemon.stdin.take());
        daemon.wait().unwrap();
    }
}
