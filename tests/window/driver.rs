//! The real window, driven through WebKit's WebDriver by what a user can read on it.

use std::cell::RefCell;
use std::net::TcpListener;
use std::process::Stdio;
use std::time::Duration;

use base64::Engine as _;
use reqwest::Method;
use serde_json::{Value, json};
use tenon_tests::{PATIENCE, Service, binary, poll, repository, run};

use crate::desktop::{Desktop, patience};

pub const ENTER: &str = "\u{E007}";
pub const ESCAPE: &str = "\u{E00C}";
pub const LEFT: &str = "\u{E012}";
pub const DOWN: &str = "\u{E015}";
pub const END: &str = "\u{E010}";
const CONTROL: &str = "\u{E009}";

/// Finds a control by its name: the whole of it, or else its start. An open dialog or menu comes first.
const FIND: &str = r#"
    const [selector, name] = arguments;
    const names = (e) => [e.getAttribute("aria-label"), e.labels?.[0]?.innerText, e.innerText]
        .map((text) => text?.replace(/\s+/g, " ").trim() ?? "");
    const scope = [...document.querySelectorAll("[role=dialog], [role=menu]")].at(-1) ?? document;
    const all = [...scope.querySelectorAll(selector)].filter((e) => !e.matches(":disabled")).reverse();
    const found = all.find((e) => names(e).includes(name))
        ?? all.find((e) => names(e).some((text) => text.startsWith(name))) ?? null;
    if (!found?.matches(".cm-content")) found?.scrollIntoView({ block: "nearest" });
    return found;"#;

pub struct Window {
    session: String,
    client: reqwest::Client,
    runtime: tokio::runtime::Runtime,
    /// What the audits found. They fail the test when the window is dropped, so that one run shows them all.
    faults: RefCell<Vec<String>>,
    _driver: Service,
}

impl Window {
    pub fn open(desktop: &Desktop) -> Self {
        Self::open_app(desktop, &binary("tenon-desktop"))
    }

    pub fn open_app(desktop: &Desktop, app: &std::path::Path) -> Self {
        #[expect(deprecated, reason = "it is the provider that Tenon itself uses")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let (driver, port) = poll(patience(), || start_driver(desktop)).unwrap();
        let mut window = Self {
            session: format!("http://127.0.0.1:{port}/session"),
            client: reqwest::Client::builder()
                .no_proxy()
                .pool_max_idle_per_host(0)
                .timeout(PATIENCE)
                .build()
                .unwrap(),
            runtime: tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap(),
            faults: RefCell::default(),
            _driver: driver,
        };
        let wanted = json!({
            "webkitgtk:browserOptions": { "binary": app, "args": [] },
            "timeouts": { "script": PATIENCE.as_millis() as u64 },
        });
        let session =
            poll(patience(), || window.post("", json!({ "capabilities": { "alwaysMatch": wanted } })))
                .unwrap();
        window.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        window.sees(PROMPT);
        window
    }

    /// Quits with the native menu's shortcut, as a user does.
    pub fn quit(&self, desktop: &Desktop) {
        let window = desktop.window_titled("Tenon").unwrap();
        desktop.xdotool(&["windowactivate", "--sync", &window, "key", "ctrl+q"]).exits(0);
        let mut names = desktop.program("dbus-send");
        names.args(["--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames"]);
        let gone = || {
            (!run(&mut names).stdout.contains("SingleInstance")).then_some(()).ok_or("it did not quit".into())
        };
        poll(patience(), gone).unwrap();
    }

    fn send(&self, method: Method, path: &str, body: Option<Value>) -> Result<Value, String> {
        let mut request = self.client.request(method, format!("{}{path}", self.session));
        if let Some(body) = body {
            request = request.json(&body);
        }
        let reply = self.runtime.block_on(async { request.send().await?.json::<Value>().await });
        let value = reply.map_err(|cause| format!("{cause:?}"))?["value"].take();
        if value["error"].is_string() { Err(value.to_string()) } else { Ok(value) }
    }

    fn post(&self, path: &str, body: Value) -> Result<Value, String> {
        self.send(Method::POST, path, Some(body))
    }

    fn try_script(&self, script: &str, args: Value) -> Result<Value, String> {
        self.post("/execute/sync", json!({ "script": script, "args": args }))
    }

    /// Runs the body of a function in the page. A promise that it returns is awaited.
    #[track_caller]
    pub fn script(&self, script: &str) -> Value {
        self.try_script(script, json!([])).unwrap()
    }

    #[track_caller]
    fn eventually<T>(&self, patience: Duration, attempt: impl FnMut() -> Result<T, String>) -> T {
        match poll(patience, attempt) {
            Ok(value) => value,
            Err(failure) => {
                self.screenshot(&format!("failed-{}", std::thread::current().name().unwrap_or_default()));
                panic!("{failure}\n--- the page\n{}", self.text().unwrap_or_else(|cause| cause))
            }
        }
    }

    /// Saves how the window looks, if `TENON_SCREENSHOTS` names a folder.
    fn screenshot(&self, name: &str) {
        let Some(folder) = std::env::var_os("TENON_SCREENSHOTS") else { return };
        // WebKit answers at the next paint, which never comes on a page that is still.
        let flicker = "window.dot = document.body.appendChild(document.createElement('div'));
            dot.style.cssText = 'position: fixed; top: 0; width: 1px; height: 1px';
            dot.animate({ background: ['#0000', '#0001'] }, { duration: 400, iterations: Infinity, easing: 'steps(2)' });";
        let png =
            self.try_script(flicker, json!([])).and_then(|_| self.send(Method::GET, "/screenshot", None));
        let _ = self.try_script("dot.remove()", json!([]));
        if let Ok(Value::String(png)) = png {
            let png = base64::engine::general_purpose::STANDARD.decode(png).unwrap();
            std::fs::write(std::path::Path::new(&folder).join(format!("{name}.png")), png).unwrap();
        }
    }

    pub fn text(&self) -> Result<String, String> {
        Ok(self
            .try_script("return document.body.innerText", json!([]))?
            .as_str()
            .unwrap_or_default()
            .to_owned())
    }

    /// Waits until a JavaScript expression is true.
    #[track_caller]
    pub fn until(&self, condition: &str) -> &Self {
        self.until_within(patience(), condition)
    }

    #[track_caller]
    pub fn until_within(&self, patience: Duration, condition: &str) -> &Self {
        let script = format!("return Boolean({condition})");
        self.eventually(patience, || {
            (self.try_script(&script, json!([]))? == true)
                .then_some(())
                .ok_or(format!("never true: {condition}"))
        });
        self
    }

    #[track_caller]
    pub fn sees(&self, text: &str) -> &Self {
        self.sees_in("body", text)
    }

    #[track_caller]
    pub fn sees_in(&self, selector: &str, text: &str) -> &Self {
        let (selector, text) = (json!(selector), json!(text));
        self.until(&format!(r"[...document.querySelectorAll({selector})].some((e) => e.innerText.replace(/\s+/g, ' ').includes({text}))"))
    }

    #[track_caller]
    pub fn no_longer_sees(&self, text: &str) -> &Self {
        self.until(&format!("!document.body.innerText.includes({})", json!(text)))
    }

    fn find(&self, selector: &str, name: &str) -> Result<String, String> {
        let found = self.try_script(FIND, json!([selector, name]))?;
        let id = found.as_object().and_then(|element| element.values().next()?.as_str());
        id.map(|id| format!("/element/{id}")).ok_or(format!("nothing is named {name:?} among {selector}"))
    }

    /// Clicks a control once it has stopped moving, so that the click lands where it was aimed.
    #[track_caller]
    pub fn click_in(&self, selector: &str, name: &str) -> &Self {
        let mut last = Value::Null;
        self.eventually(patience(), || {
            let element = self.find(selector, name)?;
            let place = json!([element, self.send(Method::GET, &format!("{element}/rect"), None)?]);
            if std::mem::replace(&mut last, place) != last {
                return Err(format!("{name:?} keeps moving"));
            }
            self.post(&format!("{element}/click"), json!({}))
        });
        self
    }

    #[track_caller]
    pub fn click(&self, name: &str) -> &Self {
        self.click_in("button, summary, [role^=menuitem], [role=switch]", name)
    }

    #[track_caller]
    pub fn tab(&self, name: &str) -> &Self {
        self.click_in("[role=tab]", name).sees_in("[role=tab][aria-selected=true]", name)
    }

    /// Replaces a field's text by typing.
    #[track_caller]
    pub fn fill(&self, label: &str, text: &str) -> &Self {
        self.focus(label).control("a").keys(text)
    }

    /// Replaces a field's text all at once, as a paste does.
    #[track_caller]
    pub fn paste(&self, label: &str, text: &str) -> &Self {
        self.focus(label).control("a").insert(text)
    }

    /// Puts text at the cursor all at once.
    #[track_caller]
    pub fn insert(&self, text: &str) -> &Self {
        self.try_script("document.execCommand('insertText', false, arguments[0])", json!([text])).unwrap();
        self
    }

    #[track_caller]
    pub fn focus(&self, label: &str) -> &Self {
        let focus = format!(
            "const e = (function () {{ {FIND} }})(...arguments); e?.focus(); return e === document.activeElement"
        );
        let args = json!(["input, textarea, select, .cm-content", label]);
        self.eventually(patience(), || {
            (self.try_script(&focus, args.clone())? == true)
                .then_some(())
                .ok_or(format!("no field {label:?}"))
        });
        self
    }

    /// Waits until the field with this label holds exactly this text.
    #[track_caller]
    pub fn holds(&self, label: &str, text: &str) -> &Self {
        let read = format!("return (function () {{ {FIND} }})(...arguments)?.value");
        self.eventually(patience(), || {
            let value = self.try_script(&read, json!(["input, textarea, select", label]))?;
            (value == text).then_some(()).ok_or(format!("{label:?} holds {value}, not {text:?}"))
        });
        self
    }

    /// Picks from the drop-down list with this label.
    #[track_caller]
    pub fn choose(&self, label: &str, option: &str) -> &Self {
        let pick = "const option = [...document.activeElement.options].find((o) => !o.disabled && o.text.startsWith(arguments[0]));
            document.activeElement.value = option.value;
            document.activeElement.dispatchEvent(new Event('change', { bubbles: true }));";
        self.eventually(patience(), || self.focus(label).try_script(pick, json!([option])));
        self
    }

    /// Types wherever the focus is.
    #[track_caller]
    pub fn keys(&self, text: &str) -> &Self {
        self.press(text.chars().flat_map(|key| [("keyDown", key.to_string()), ("keyUp", key.to_string())]))
    }

    #[track_caller]
    pub fn control(&self, key: &str) -> &Self {
        let chord = [("keyDown", CONTROL), ("keyDown", key), ("keyUp", key), ("keyUp", CONTROL)];
        self.press(chord.into_iter().map(|(motion, key)| (motion, key.to_owned())))
    }

    #[track_caller]
    fn press(&self, keys: impl Iterator<Item = (&'static str, String)>) -> &Self {
        let actions: Vec<_> = keys.map(|(motion, key)| json!({ "type": motion, "value": key })).collect();
        self.post(
            "/actions",
            json!({ "actions": [{ "type": "key", "id": "keyboard", "actions": actions }] }),
        )
        .unwrap();
        self
    }

    /// Fails on any serious fault that axe-core finds on this screen, in either theme, or on anything that
    /// overflows the window.
    #[track_caller]
    pub fn audit(&self, screen: &str) -> &Self {
        self.until("!document.querySelector('.loading') && document.fonts.status === 'loaded'");
        if self.script("return typeof axe") == "undefined" {
            let source = std::fs::read_to_string(repository().join("ui/node_modules/axe-core/axe.min.js"));
            self.script(&source.expect("axe-core is not installed; run `npm --prefix ui ci`"));
        }
        let before = self.script("return document.documentElement.dataset.theme");
        for theme in ["dark", "light"] {
            self.script(&format!("document.documentElement.dataset.theme = '{theme}'"));
            self.screenshot(&format!("{screen}-{theme}"));
            // Only colour differs between the themes, so the other rules need one run.
            let rules =
                if theme == "dark" { "runOnly: ['color-contrast', 'link-in-text-block']" } else { "" };
            // The guards around a pop-up pass the focus on at once, by a handler that axe-core cannot see.
            let faults = self.script(&format!(
                "return axe.run({{ exclude: '[data-base-ui-focus-guard]' }}, {{ preload: false, resultTypes: ['violations'], {rules} }}).then((result) => result.violations
                    .filter((fault) => ['serious', 'critical'].includes(fault.impact))
                    .flatMap((fault) => fault.nodes.map((node) => [fault.id, node.html, node.failureSummary])))"
            ));
            let described =
                faults.as_array().unwrap().iter().map(|fault| format!("{screen}, {theme}: {fault}"));
            self.faults.borrow_mut().extend(described);
        }
        self.script(&format!("document.documentElement.dataset.theme = {before}"));
        let overflow = self.script("const main = document.querySelector('main'); return [main.scrollWidth - main.clientWidth, main.scrollHeight - main.clientHeight]");
        if overflow != json!([0, 0]) {
            self.faults.borrow_mut().push(format!("{screen} overflows the window by {overflow}"));
        }
        self
    }
}

/// The prompt's label.
pub const PROMPT: &str = "What shall we build?";

impl Drop for Window {
    fn drop(&mut self) {
        let _ = self.send(Method::DELETE, "", None);
        self.faults.borrow().iter().for_each(|fault| eprintln!("{fault}"));
        assert!(
            std::thread::panicking() || self.faults.borrow().is_empty(),
            "the audits found the faults above"
        );
    }
}

/// The driver cannot pick a port itself, and ends at once if the one that it is given has been taken.
fn start_driver(desktop: &Desktop) -> Result<(Service, u16), String> {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut command = desktop.program("WebKitWebDriver");
    command.args(["--host=127.0.0.1", &format!("--port={port}")]).env("TAURI_WEBVIEW_AUTOMATION", "true");
    let mut driver = Service::start(command.stdout(Stdio::null()));
    let pid = driver.0.id();
    let listening = poll(patience(), || match driver.0.try_wait().unwrap() {
        Some(_) => Ok(false),
        None => listens(pid, port).then_some(true).ok_or_else(|| "WebKitWebDriver does not listen".into()),
    })?;
    listening.then_some((driver, port)).ok_or_else(|| "WebKitWebDriver ended".into())
}

/// Whether it is this process that listens on the port, so that no request goes to a stranger.
fn listens(pid: u32, port: u16) -> bool {
    let sockets = std::fs::read_to_string("/proc/net/tcp").unwrap();
    let rows = sockets.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let mut inodes = rows.filter(|row| row[1].ends_with(&format!(":{port:04X}")) && row[3] == "0A");
    let Some(socket) = inodes.next().map(|row| format!("socket:[{}]", row[9])) else { return false };
    let open = std::fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    open.filter_map(|file| std::fs::read_link(file.path()).ok()).any(|target| target.as_os_str() == &*socket)
}
