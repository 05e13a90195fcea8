//! Real servers that a test starts and stops: any program, a session bus, a keyring, HTTP routes.

use std::io::{BufRead as _, BufReader, Write as _};
use std::net::SocketAddr;
use std::os::unix::process::CommandExt as _;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::{Home, run};

/// Long enough for a cold install on a machine that is busy with much else.
pub const PATIENCE: Duration = Duration::from_secs(300);

/// Tries until it succeeds. The last failure is what a timeout reports.
pub fn poll<T>(patience: Duration, mut attempt: impl FnMut() -> Result<T, String>) -> Result<T, String> {
    let deadline = Instant::now() + patience;
    loop {
        match attempt() {
            Err(_) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(80)),
            outcome => return outcome,
        }
    }
}

/// Whether the condition comes to hold, however busy the machine is.
pub fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    poll(PATIENCE, || if holds() { Ok(()) } else { Err(String::new()) }).is_ok()
}

#[track_caller]
pub fn wait_until(subject: &str, holds: impl FnMut() -> bool) {
    assert!(eventually(holds), "gave up waiting for {subject}");
}

pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// A program that ends, with everything that it started, when this is dropped.
pub struct Service(pub Child);

impl Service {
    pub fn start(command: &mut Command) -> Self {
        let child = command.process_group(0).spawn();
        Self(child.unwrap_or_else(|cause| panic!("cannot start {:?}: {cause}", command.get_program())))
    }

    /// Starts a server that prints where it listens once it does.
    pub fn announced(command: &mut Command) -> (Self, String) {
        let mut service = Self::start(command.stdout(Stdio::piped()).stderr(Stdio::null()));
        let mut line = String::new();
        BufReader::new(service.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert!(!line.trim().is_empty(), "{:?} did not start", command.get_program());
        (service, line.trim().to_owned())
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        // Asked first, so that the display removes its socket.
        let group = Pid::from_child(&self.0);
        let _ = kill_process_group(group, Signal::TERM);
        if poll(Duration::from_secs(5), || self.0.try_wait().ok().flatten().ok_or_else(String::new)).is_err()
        {
            let _ = kill_process_group(group, Signal::KILL);
            let _ = self.0.wait();
        }
    }
}

/// A bus that starts no service by itself, so that nothing of the developer's desktop joins in.
const BUS: &str = r#"<busconfig><type>session</type><listen>unix:dir=RUNTIME</listen>
<policy context="default"><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy>
</busconfig>"#;

/// A session bus of the test's own.
pub struct Bus {
    /// For `DBUS_SESSION_BUS_ADDRESS`.
    pub address: String,
    services: Vec<Service>,
}

impl Bus {
    /// Its files, and its keyring's, are in the home's folder `runtime`.
    pub fn start(home: &Home) -> Self {
        let runtime = home.path("runtime");
        std::fs::create_dir_all(&runtime).unwrap();
        let config = home.write("bus.xml", BUS.replace("RUNTIME", runtime.to_str().unwrap()));
        let options = ["--nofork", "--print-address", "--config-file"];
        let (daemon, address) = Service::announced(home.program("dbus-daemon").args(options).arg(config));
        Self { address, services: vec![daemon] }
    }

    /// Adds an empty, unlocked keyring.
    pub fn add_keyring(&mut self, home: &Home) {
        let mut daemon = home.program("gnome-keyring-daemon");
        daemon.args(["--foreground", "--unlock", "--components=secrets"]).env_remove("GNOME_KEYRING_CONTROL");
        daemon.envs(["HOME", "XDG_RUNTIME_DIR", "XDG_DATA_HOME"].map(|name| (name, home.path("runtime"))));
        daemon.env("DBUS_SESSION_BUS_ADDRESS", &self.address);
        let mut keyring =
            Service::start(daemon.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()));
        keyring.0.stdin.take().unwrap().write_all(b"password").unwrap();
        self.services.insert(0, keyring);
        let is_ready = || self.ask_keyring(home, "ReadAlias", "string:default").contains("/collection/");
        poll(PATIENCE, || is_ready().then_some(()).ok_or_else(|| "no keyring".into())).unwrap();
    }

    /// Calls a method of the Secret Service, and gives the reply as text.
    pub fn ask_keyring(&self, home: &Home, method: &str, argument: &str) -> String {
        let mut ask = home.program("dbus-send");
        ask.args(["--print-reply", "--dest=org.freedesktop.secrets", "/org/freedesktop/secrets"]);
        ask.args([&format!("org.freedesktop.Secret.Service.{method}"), argument]);
        run(ask.env("DBUS_SESSION_BUS_ADDRESS", &self.address)).stdout
    }
}

/// Routes that are served on a loopback port until this is dropped.
pub struct Routes {
    pub address: SocketAddr,
    _runtime: tokio::runtime::Runtime,
}

impl Routes {
    pub fn serve(routes: axum::Router) -> Self {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap();
        runtime.spawn(async { axum::serve(listener, routes).await });
        Self { address, _runtime: runtime }
    }
}
