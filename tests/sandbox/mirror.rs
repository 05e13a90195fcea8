//! A package mirror on loopback that may want a password, and small real packages to put on it.

use std::collections::BTreeMap;
use std::io::{BufRead as _, BufReader, Cursor, Write as _};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};

use base64::Engine as _;
use serde_json::json;
use sha2::Digest as _;
use tenon_tests::run;

use crate::place::Place;

pub const PASSWORD: &str = "otter-under-the-weir";

/// The user name and the password, as HTTP's basic scheme has them.
pub fn encoded() -> String {
    base64::engine::general_purpose::STANDARD.encode(format!("me:{PASSWORD}"))
}

pub fn holds_password(text: &str) -> bool {
    text.contains(PASSWORD) || text.contains(&encoded())
}

/// A build back end, which makes a package of the one module in its folder. It leaves in the package all that the
/// build could see of its home folder and its variables.
const BACKEND: &str = r#"
import os, pathlib, tomllib, zipfile

def build(folder, editable):
    about = tomllib.loads(pathlib.Path("pyproject.toml").read_text())["project"]
    name = f"{about['name']}-1.0"
    seen = [path.read_text(errors="replace") for path in pathlib.Path.home().rglob("*.conf")] + [str(os.environ)]
    needs = "".join(f"Requires-Dist: {line}\n" for line in about.get("dependencies", []))
    with zipfile.ZipFile(f"{folder}/{name}-py3-none-any.whl", "w") as wheel:
        if editable:
            wheel.writestr(f"{name}.pth", os.getcwd())
        else:
            wheel.write(f"{about['name']}.py")
        wheel.writestr(f"{about['name']}_build.py", f"SEEN = {seen!r}")
        wheel.writestr(f"{name}.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {about['name']}\nVersion: 1.0\n{needs}")
        wheel.writestr(f"{name}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{name}.dist-info/RECORD", "")
    return f"{name}-py3-none-any.whl"

def build_wheel(folder, config_settings=None, metadata_directory=None):
    return build(folder, False)

def build_editable(folder, config_settings=None, metadata_directory=None):
    return build(folder, True)
"#;

/// The `pyproject.toml` of a package that [`BACKEND`] builds. `more` follows its name and version.
pub fn pyproject(name: &str, more: &str) -> String {
    format!(
        "[build-system]\nrequires = ['backend']\nbuild-backend = 'backend'\n[project]\nname = '{name}'\nversion = '1.0'\n{more}"
    )
}

pub fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, text) in files {
        archive.start_file(*path, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn tarball(place: &Place, top: &str, files: &[(&str, &str)]) -> Vec<u8> {
    let folder = format!("packing-{}", fastrand::u64(..));
    files.iter().for_each(|(path, text)| drop(place.home.write(&format!("{folder}/{top}/{path}"), text)));
    run(place.home.program("tar").args(["-czf", "packed.tgz", "-C", &folder, top])).exits(0);
    std::fs::read(place.home.path("packed.tgz")).unwrap()
}

/// A content type and a body.
type Page = (&'static str, Vec<u8>);

#[derive(Clone)]
pub struct Mirror {
    pub host: String,
    /// By path.
    files: Arc<Mutex<BTreeMap<String, Page>>>,
    /// The head of each request.
    requests: Arc<Mutex<Vec<String>>>,
}

impl Mirror {
    pub fn open() -> Self {
        Self::start(None)
    }

    pub fn with_password() -> Self {
        Self::start(Some("authorization:"))
    }

    /// An HTTP proxy that wants the password, and has its own files for every host.
    pub fn as_proxy() -> Self {
        Self::start(Some("proxy-authorization:"))
    }

    fn start(header: Option<&'static str>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = listener.local_addr().unwrap().to_string();
        let mirror = Self { host, files: Arc::default(), requests: Arc::default() };
        let served = mirror.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let served = served.clone();
                std::thread::spawn(move || served.answer(&stream, header));
            }
        });
        mirror
    }

    fn answer(&self, mut stream: &TcpStream, header: Option<&str>) -> std::io::Result<()> {
        let lines = BufReader::new(stream).lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        self.requests.lock().unwrap().push(head.join("\n"));
        let mut words = head.first().map_or("", String::as_str).split(' ');
        let (method, target) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let path =
            target.strip_prefix("http://").and_then(|rest| Some(&rest[rest.find('/')?..])).unwrap_or(target);
        let is_let_in = header.is_none_or(|name| {
            head.iter().any(|line| line.to_lowercase().starts_with(name) && holds_password(line))
        });
        if is_let_in && method == "CONNECT" {
            stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            return self.answer(stream, None);
        }
        let (status, kind, body) =
            match self.files.lock().unwrap().get(path.split('?').next().unwrap()).cloned() {
                _ if !is_let_in && header == Some("authorization:") => (401, "text/plain", Vec::new()),
                _ if !is_let_in => (407, "text/plain", Vec::new()),
                Some((kind, body)) => (200, kind, body),
                // As some servers do, it quotes the request.
                None => (404, "text/plain", head.join("\n").into_bytes()),
            };
        let fixed = "WWW-Authenticate: Basic realm=\"mirror\"\r\nConnection: close";
        write!(
            stream,
            "HTTP/1.1 {status} -\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n{fixed}\r\n\r\n",
            body.len()
        )?;
        stream.write_all(if method == "HEAD" { &[] } else { &body })?;
        stream.shutdown(Shutdown::Write)
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.host)
    }

    pub fn url_with_password(&self, path: &str) -> String {
        format!("http://me:{PASSWORD}@{}{path}", self.host)
    }

    pub fn put(&self, path: &str, kind: &'static str, body: impl Into<Vec<u8>>) {
        self.files.lock().unwrap().insert(path.into(), (kind, body.into()));
    }

    pub fn requests(&self) -> String {
        self.requests.lock().unwrap().join("\n\n")
    }

    /// Its link starts at the server's root, and leads out of the index's folder.
    pub fn python_file(&self, name: &str, file: &str, bytes: Vec<u8>) {
        self.put(
            &format!("/pypi/simple/{}/", name.replace('_', "-")),
            "text/html",
            format!("<a href=\"/files/{file}\">{file}</a>"),
        );
        self.put(&format!("/files/{file}"), "application/octet-stream", bytes);
    }

    pub fn wheel(&self, name: &str, version: &str, code: &str) {
        let info = |file: &str| format!("{name}-{version}.dist-info/{file}");
        let wheel = zipped(&[
            (&format!("{name}.py"), code),
            (&info("METADATA"), &format!("Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")),
            (&info("WHEEL"), "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"),
            (&info("RECORD"), ""),
        ]);
        self.python_file(name, &format!("{name}-{version}-py3-none-any.whl"), wheel);
    }

    /// What every Python install asks for, and the back end of [`pyproject`].
    pub fn with_python_tools(self) -> Self {
        [("pytest", ""), ("ruff", ""), ("backend", BACKEND)]
            .iter()
            .for_each(|(name, code)| self.wheel(name, "1.0", code));
        self
    }

    pub fn npm_package(&self, place: &Place, name: &str, scripts: serde_json::Value, code: &str) {
        let mut about = json!({ "name": name, "version": "1.0.0", "scripts": scripts });
        let packed = tarball(place, "package", &[("package.json", &about.to_string()), ("index.js", code)]);
        let (path, hash) = (format!("/npm/{name}/-/file-1.0.0.tgz"), sha2::Sha512::digest(&packed));
        let integrity = format!("sha512-{}", base64::engine::general_purpose::STANDARD.encode(hash));
        about["dist"] = json!({ "tarball": self.url(&path), "integrity": integrity });
        let listing =
            json!({ "name": name, "dist-tags": { "latest": "1.0.0" }, "versions": { "1.0.0": about } });
        self.put(&format!("/npm/{}", name.replace('/', "%2f")), "application/json", listing.to_string());
        self.put(&path, "application/octet-stream", packed);
    }
}

/// `tenon exec --install -- sh -c LINE`, with a cache of its own and none of this machine's mirrors or proxies.
pub fn after_install(place: &Place, line: &str) -> Command {
    let mut command = place.command("exec", "project", &["--json", "--install", "--", "sh", "-c", line]);
    for (name, _) in std::env::vars() {
        let upper = name.to_uppercase();
        if upper.ends_with("PROXY") || ["PIP_", "UV_", "NPM_"].iter().any(|start| upper.starts_with(start)) {
            command.env_remove(name);
        }
    }
    let nothing = place.home.write("nothing", "");
    command.envs(
        ["PIP_CONFIG_FILE", "UV_CONFIG_FILE", "NPM_CONFIG_USERCONFIG", "GOENV"].map(|name| (name, &nothing)),
    );
    command.env("TENON_CACHE", place.home.path("cache"));
    command
}

pub fn write_project(place: &Place, files: &[(&str, &str)]) {
    files.iter().for_each(|(path, text)| drop(place.home.write(&format!("project/{path}"), text)));
}
