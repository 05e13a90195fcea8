//! A desktop of the test's own: a display, a window manager, a session bus and a keyring.

use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt as _;
use std::process::{Command, Stdio};
use std::time::Duration;

use tenon_tests::{Bus, Home, PATIENCE, Ran, ScriptedModel, Service, binary, poll, run};

/// Stands in for the browser, the file manager and the editor, and notes what it was asked to open.
const OPENER: &str = "#!/bin/sh\necho \"$(basename \"$0\") $*\" >> \"$(dirname \"$0\")/../opened\"\n";

/// How long to wait for anything. While a test is being written, a failure is better heard of soon.
pub fn patience() -> Duration {
    let sooner = std::env::var("TENON_TEST_SECONDS").ok().and_then(|seconds| seconds.parse().ok());
    sooner.map_or(PATIENCE, Duration::from_secs)
}

pub struct Desktop {
    services: Vec<Service>,
    display: String,
    bus: Bus,
    /// Stands where each hosted provider would be, and hangs up on whoever connects.
    vendors: String,
    pub home: Home,
    /// Added to the environment of every program.
    pub variables: Vec<(&'static str, String)>,
}

impl Desktop {
    pub fn start() -> Self {
        let home = Home::new();
        let bus = Bus::start(&home);
        for name in ["bin/xdg-open", "bin/editor"] {
            std::fs::set_permissions(home.write(name, OPENER), std::fs::Permissions::from_mode(0o755))
                .unwrap();
        }
        // File dialogs otherwise open on "Recent", where a typed path cannot be confirmed.
        home.write(
            "config/glib-2.0/settings/keyfile",
            "[org/gtk/settings/file-chooser]\nstartup-mode='cwd'\n",
        );
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let vendors = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || listener.incoming().for_each(drop));
        let screen = ["-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp", "-noreset"];
        let (xvfb, number) = Service::announced(home.program("Xvfb").args(screen));
        let mut desktop = Self {
            services: vec![xvfb],
            display: format!(":{number}"),
            bus,
            vendors,
            home,
            variables: Vec::new(),
        };

        let ready = desktop.home.path("managed");
        let mut openbox = desktop.program("openbox");
        openbox
            .args(["--sm-disable", "--startup", &format!("touch '{}'", ready.display())])
            .stdout(Stdio::null());
        openbox.env("XDG_CACHE_HOME", desktop.home.path("runtime"));
        desktop.services.insert(0, Service::start(&mut openbox));
        poll(patience(), || ready.exists().then_some(()).ok_or_else(|| "no window manager".into())).unwrap();
        desktop
    }

    /// Adds an empty, unlocked keyring.
    pub fn with_keyring(mut self) -> Self {
        self.bus.add_keyring(&self.home);
        self
    }

    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = self.home.program(program);
        let providers = ["OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "WATSONX_URL"];
        command
            .envs(providers.map(|name| (name, &self.vendors)))
            .envs(self.variables.iter().cloned())
            .env("PATH", format!("{}:{}", self.home.path("bin").display(), std::env::var("PATH").unwrap()))
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("GNOME_KEYRING_CONTROL")
            .env("DISPLAY", &self.display)
            .env("DBUS_SESSION_BUS_ADDRESS", &self.bus.address)
            .env("XDG_RUNTIME_DIR", self.home.path("runtime"))
            .env("XDG_DATA_HOME", self.home.path("share"))
            .env("GDK_BACKEND", "x11")
            .env("XDG_CONFIG_HOME", self.home.path("config"))
            .env("GSETTINGS_BACKEND", "keyfile")
            .env("NO_AT_BRIDGE", "1")
            // With no graphics card, compositing only costs time.
            .env("WEBKIT_DISABLE_COMPOSITING_MODE", "1");
        command
    }

    pub fn tenon(&self, args: &[&str]) -> Ran {
        run(self.program(binary("tenon")).args(args))
    }

    pub fn set(&self, key: &str, value: &str) {
        self.tenon(&["config", "set", key, value]).exits(0);
    }

    /// Makes `model` the default one.
    pub fn use_model(&self, model: &ScriptedModel) {
        self.set("connections.compatible.url", &model.url);
        self.set("model", "compatible/scripted");
    }

    /// Waits until a file of the working folder holds this text.
    #[track_caller]
    pub fn awaits(&self, file: &str, text: &str) {
        let read = || std::fs::read_to_string(self.home.path(file)).unwrap_or_default();
        let found = poll(patience(), || read().contains(text).then_some(()).ok_or_else(read));
        assert!(found.is_ok(), "no {text:?} in {file}: {found:?}");
    }

    /// Writes every notification that is sent to the file `notifications`.
    pub fn watch_notifications(&mut self) {
        let log = std::fs::File::create(self.home.path("notifications")).unwrap();
        let mut monitor = self.program("dbus-monitor");
        self.services
            .insert(0, Service::start(monitor.arg("interface=org.freedesktop.Notifications").stdout(log)));
        self.awaits("notifications", "NameLost");
    }

    /// Gives the window with this title another size.
    pub fn resize(&self, title: &str, width: u32, height: u32) {
        let window = poll(patience(), || self.window_titled(title)).unwrap();
        self.xdotool(&["windowsize", "--sync", &window, &width.to_string(), &height.to_string()]).exits(0);
    }

    pub fn xdotool(&self, args: &[&str]) -> Ran {
        run(self.program("xdotool").args(args))
    }

    /// The id of the visible window with this title.
    pub fn window_titled(&self, title: &str) -> Result<String, String> {
        let found = self.xdotool(&["search", "--onlyvisible", "--name", &format!("^{title}$")]).stdout;
        found.lines().next().map(str::to_owned).ok_or(format!("no window is titled {title:?}"))
    }

    /// Drags a file or folder from another program onto Tenon's window, and lets go once `is_over` returns.
    pub fn drop_on_window(&self, path: &std::path::Path, is_over: impl FnOnce()) {
        // The system's own Python is the one that has GTK's bindings.
        let script = tenon_tests::repository().join("tests/window/drag_source.py");
        let _source = Service::start(self.program("/usr/bin/python3").arg(script).arg(path));
        let [source, target] =
            ["Source", "Tenon"].map(|title| poll(patience(), || self.window_titled(title)).unwrap());
        let steps = format!(
            "windowmove --sync {source} 0 0 windowraise {source} mousemove --window {source} 15 10 sleep 0.3 mousedown 1 \
             sleep 0.3 mousemove_relative 30 30 sleep 0.3 mousemove --window {target} 500 400 sleep 0.3 mousemove_relative 5 5"
        );
        self.xdotool(&steps.split_whitespace().collect::<Vec<_>>()).exits(0);
        is_over();
        self.xdotool(&["mouseup", "1"]).exits(0);
        // The path is handed over after the drop, so its source has to outlive that.
        std::thread::sleep(Duration::from_secs(1));
    }

    /// Answers a native file dialog, which WebDriver cannot reach, with real keys.
    pub fn answer_dialog(&self, title: &str, path: &std::path::Path) {
        let dialog = poll(patience(), || self.window_titled(title)).unwrap();
        let gone = || self.window_titled(title).err().ok_or(format!("{title:?} stays open"));
        // A dialog that is still setting itself up loses keys, so each attempt types the whole path.
        poll(patience(), || {
            self.xdotool(&[
                "windowactivate",
                "--sync",
                &dialog,
                "sleep",
                "0.5",
                "key",
                "slash",
                "sleep",
                "0.5",
            ]);
            // A prefix that is not a path until the end keeps the dialog from completing names meanwhile.
            self.xdotool(&["key", "ctrl+a", "type", &format!("?{}", path.display())]);
            self.xdotool(&["key", "Home", "Delete", "End", "sleep", "0.5", "key", "Return"]);
            poll(Duration::from_secs(10), gone)
        })
        .unwrap();
    }
}
