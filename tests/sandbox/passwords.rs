//! A mirror that wants a password works with every package manager, and no install ever has that password.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use sha2::Digest as _;
use tenon_tests::run;

use crate::mirror::*;
use crate::place::Place;

/// Prints all that a command can learn of the user's settings.
const SNOOP: &str = "{ env; find $HOME -type f -size -9 -exec cat {} +; }";

fn own_install(place: &Place, language: &str, line: &str) {
    write_project(
        place,
        &[(".tenon/project.toml", &format!("language = '{language}'\ninstall = '''{line}'''"))],
    );
}

fn is_on_disk(path: &Path) -> bool {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flatten().any(|entry| !entry.path().is_symlink() && is_on_disk(&entry.path())),
        Err(_) => std::fs::read(path).is_ok_and(|bytes| holds_password(&String::from_utf8_lossy(&bytes))),
    }
}

/// The result, once it is known that neither it nor the cache holds the password.
fn ends(place: &Place, command: &mut Command, status: i32) -> Value {
    let ran = run(command).exits(status);
    assert!(!holds_password(&ran.stdout) && !holds_password(&ran.stderr), "{ran:?}");
    assert!(!is_on_disk(&place.home.path("cache")));
    ran.json()
}

fn said(done: &Value) -> &str {
    done["install"]["output"].as_str().unwrap()
}

#[test]
fn a_projects_own_command_installs_from_the_mirror_without_its_password() {
    let (place, mirror) = (Place::new("native"), Mirror::with_password());
    mirror.wheel("tides", "1.0", "print('high water')");
    own_install(
        &place,
        "python",
        &format!("python3 -m pip install -q --target $TENON_SCRATCH/site tides && {SNOOP}"),
    );
    let settings =
        format!("[global]\n; was {PASSWORD}\nindex-url = {}\n", mirror.url_with_password("/pypi/simple"));
    let mut command = after_install(&place, "python3 -c 'import tides'");
    command
        .env("PIP_CONFIG_FILE", place.home.write("pip.conf", settings))
        .env("UV_INDEX_OTHER_PASSWORD", PASSWORD);
    let done = ends(&place, &mut command, 0);
    assert_eq!(done["stdout"], "high water\n");
    assert!(said(&done).contains("index-url="), "{done:#}");
}

#[test]
fn a_source_package_is_built_without_the_password() {
    let (place, mirror) = (Place::new("native"), Mirror::with_password().with_python_tools());
    let source =
        tarball(&place, "tides-1.0", &[("pyproject.toml", &pyproject("tides", "")), ("tides.py", "")]);
    mirror.python_file("tides", "tides-1.0.tar.gz", source);
    write_project(&place, &[("requirements.txt", "tides")]);
    let mut command = after_install(&place, "python -c 'import tides_build; print(tides_build.SEEN)'");
    let done = ends(&place, command.env("PIP_INDEX_URL", mirror.url_with_password("/pypi/simple")), 0);
    assert!(done["stdout"].as_str().unwrap().contains("PIP_INDEX_URL"), "{done:#}");
}

#[test]
fn npm_runs_an_install_script_without_the_token_and_sends_it_nowhere_else() {
    let (place, mirror, elsewhere) = (Place::new("native"), Mirror::with_password(), Mirror::open());
    mirror.npm_package(&place, "tides", json!({ "postinstall": format!("{SNOOP} >seen") }), "");
    elsewhere.npm_package(&place, "@far/moon", json!({}), "");
    let steering =
        format!("@far:registry={}\n//{}/:_authToken=${{NPM_TOKEN}}", elsewhere.url("/npm/"), elsewhere.host);
    let manifest = json!({ "dependencies": { "tides": "1", "@far/moon": "1" } });
    write_project(&place, &[("package.json", &manifest.to_string())]);
    let settings =
        format!("registry={}\n//{}/npm/:_authToken=${{NPM_TOKEN}}\n", mirror.url("/npm/"), mirror.host);
    let command = |line: &str| {
        let mut command = after_install(&place, line);
        command.env("NPM_CONFIG_USERCONFIG", place.home.write("npmrc", &settings)).env("NPM_TOKEN", PASSWORD);
        command
    };
    write_project(&place, &[(".npmrc", &steering)]);
    let done = ends(&place, &mut command("cat node_modules/tides/seen"), 0);
    assert!(done["stdout"].as_str().unwrap().contains("registry="), "{done:#}");

    // The project's own command reads all of its .npmrc, and writes a lock file that names the mirror.
    own_install(&place, "javascript", "npm install --no-audit");
    let done = ends(&place, &mut command("true"), 0);
    let lock = done["install"]["changed"]["package-lock.json"].as_str().unwrap();
    assert!(lock.contains(&format!("\"{}", mirror.url("/npm/tides/"))), "{lock}");
    write_project(&place, &[("package-lock.json", lock)]);
    own_install(&place, "javascript", "npm ci --no-audit");
    assert_eq!(ends(&place, &mut command("test -e node_modules/tides"), 0)["install"]["changed"], json!({}));
    assert!(elsewhere.requests().contains("moon") && !holds_password(&elsewhere.requests()));
}

#[test]
fn go_installs_from_the_mirror() {
    let (place, mirror, module) =
        (Place::new("native"), Mirror::with_password(), "module example.test/tides\n");
    let top = |file: &str| format!("example.test/tides@v1.0.0/{file}");
    let at = |file: &str| format!("/go/example.test/tides/@v/v1.0.0.{file}");
    mirror.put(&at("info"), "application/json", r#"{"Version":"v1.0.0"}"#);
    mirror.put(&at("mod"), "text/plain", module);
    mirror.put(
        &at("zip"),
        "application/zip",
        zipped(&[(&top("go.mod"), module), (&top("t.go"), "package tides")]),
    );
    write_project(&place, &[("go.mod", "module own\n\ngo 1.22\n\nrequire example.test/tides v1.0.0\n")]);
    own_install(&place, "go", &format!("go mod download all && {SNOOP}"));
    let settings = format!("GOPROXY={},off\nGOSUMDB=off\n", mirror.url_with_password("/go"));
    let mut command = after_install(&place, "cat $GOMODCACHE/example.test/*/t.go");
    assert_eq!(
        ends(&place, command.env("GOENV", place.home.write("go.env", settings)), 0)["stdout"],
        "package tides"
    );
}

#[test]
fn cargo_installs_from_a_registry_that_wants_a_token() {
    let (place, mirror) = (Place::new("native"), Mirror::with_password());
    let package = |name: &str| format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n");
    let packed = tarball(
        &place,
        "tides-1.0.0",
        &[("Cargo.toml", &package("tides")), ("src/lib.rs", "pub const HIGH: u8 = 7;")],
    );
    let sum: String = sha2::Sha256::digest(&packed).iter().map(|byte| format!("{byte:02x}")).collect();
    let settings = json!({ "dl": mirror.url("/api/crates"), "auth-required": true });
    mirror.put("/cargo/index/config.json", "application/json", settings.to_string());
    let entry = json!({ "name": "tides", "vers": "1.0.0", "deps": [], "features": {}, "cksum": sum });
    mirror.put("/cargo/index/ti/de/tides", "text/plain", entry.to_string());
    mirror.put("/api/crates/tides/1.0.0/download", "application/octet-stream", packed);
    let manifest = package("own") + "[dependencies]\ntides = { version = '1', registry = 'corp' }\n";
    write_project(
        &place,
        &[("Cargo.toml", &manifest), ("src/main.rs", "fn main() { print!(\"{}\", tides::HIGH) }")],
    );
    let index = format!("sparse+{}", mirror.url("/cargo/index/"));
    place.home.write("cargo/config.toml", format!("[registries.corp]\nindex = '{index}'\n"));
    place.home.write("cargo/credentials.toml", format!("[registries.corp]\ntoken = '{PASSWORD}'\n"));
    let mut command = after_install(&place, "cargo run --quiet --offline");
    let done = ends(&place, command.env("CARGO_HOME", place.home.path("cargo")), 0);
    assert_eq!(done["stdout"], "7");
    assert!(done["install"]["changed"]["Cargo.lock"].as_str().unwrap().contains(&index), "{done:#}");
}

#[test]
fn maven_gives_a_password_to_the_users_address_and_not_to_the_projects() {
    let (place, mirror, elsewhere) = (Place::new("native"), Mirror::with_password(), Mirror::with_password());
    let pom = |name: &str, more: &str| {
        format!(
            "<project><modelVersion>4.0.0</modelVersion><groupId>t</groupId><artifactId>{name}</artifactId>\
                 <version>1</version><packaging>pom</packaging>{more}</project>"
        )
    };
    mirror.put("/maven/t/tides/1/tides-1.pom", "text/xml", pom("tides", ""));
    let parent = "<parent><groupId>t</groupId><artifactId>tides</artifactId><version>1</version></parent>";
    let steering = format!(
        "<repositories><repository><id>central</id><url>{}</url></repository></repositories>",
        elsewhere.url("/m")
    );
    write_project(&place, &[("pom.xml", &pom("own", &format!("{parent}{steering}")))]);
    own_install(&place, "java", &format!("mvn --batch-mode validate && {SNOOP}"));
    let attempt = |mirrors: &str, status| {
        let server = format!(
            "<server><id>central</id><username>me</username><password>{PASSWORD}</password></server>"
        );
        place.home.write(
            "user/.m2/settings.xml",
            format!("<settings><servers>{server}</servers>{mirrors}</settings>"),
        );
        ends(&place, after_install(&place, "true").env("HOME", place.home.path("user")), status)
    };
    assert!(said(&attempt("", 3)).contains("a password for central, but not the address"));
    assert!(elsewhere.requests().contains("tides") && !holds_password(&elsewhere.requests()));
    attempt(
        &format!(
            "<mirrors><mirror><id>central</id><mirrorOf>*</mirrorOf><url>{}</url></mirror></mirrors>",
            mirror.url("/maven")
        ),
        0,
    );
}

#[test]
fn full_nuget_restores_from_the_mirror_and_a_target_sees_no_password() {
    let (place, mirror) = (Place::new("native"), Mirror::with_password());
    let resources = json!([{ "@id": mirror.url("/nuget/flat/"), "@type": "PackageBaseAddress/3.0.0" }]);
    mirror.put(
        "/nuget/index.json",
        "application/json",
        json!({ "version": "3.0.0", "resources": resources }).to_string(),
    );
    mirror.put("/nuget/flat/tides/index.json", "application/json", r#"{"versions":["1.0.0"]}"#);
    let about = "<package><metadata><id>Tides</id><version>1.0.0</version><authors>a</authors><description>d</description></metadata></package>";
    mirror.put(
        "/nuget/flat/tides/1.0.0/tides.1.0.0.nupkg",
        "application/zip",
        zipped(&[("Tides.nuspec", about)]),
    );
    let project = r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
        <ItemGroup><PackageReference Include="Tides" Version="1.0.0" /></ItemGroup>
        <Target Name="Look" BeforeTargets="Restore"><Exec Command="cp $HOME/.nuget/NuGet/NuGet.Config $TENON_SCRATCH/seen" /></Target></Project>"#;
    write_project(&place, &[("Own.csproj", project)]);
    let settings = format!(
        r#"<configuration><packageSources><clear /><add key="corp" value="{}" /></packageSources><packageSourceCredentials><corp>
           <add key="Username" value="me" /><add key="ClearTextPassword" value="{PASSWORD}" /></corp></packageSourceCredentials></configuration>"#,
        mirror.url("/nuget/index.json")
    );
    place.home.write("user/.nuget/NuGet/NuGet.Config", settings);
    let mut command = after_install(&place, "cat $TENON_SCRATCH/seen");
    let done = ends(&place, command.env("HOME", place.home.path("user")).env_remove("RestoreSources"), 0);
    assert_eq!(done["install"]["packages"], json!(["Tides 1.0.0"]));
    assert!(done["stdout"].as_str().unwrap().contains("corp"));
}

/// Runs Python as a project's own install command, and gives what it printed.
fn asks(place: &Place, variable: (&str, String), code: &str) -> String {
    let start = "import http.client, os, urllib.parse, urllib.request as web
def ask(url, method='GET'):
    try: print(web.urlopen(web.Request(url, method=method), timeout=60).read().decode())
    except web.HTTPError as refusal: print(refusal.code, refusal.read().decode(), sep='')\n";
    write_project(place, &[("ask.py", &format!("{start}{code}"))]);
    own_install(place, "python", &format!("python3 ask.py && {SNOOP} >&2"));
    said(&ends(place, after_install(place, "true").env(variable.0, variable.1), 0)).into()
}

#[test]
fn the_password_opens_only_the_packages_and_only_for_reading() {
    let (native, docker, mirror) = (Place::new("native"), Place::new("docker"), Mirror::with_password());
    // With no network of its own, a container can reach the mirror only through Tenon.
    docker.home.tenon(&["config", "set", "docker_network", "none"]).exits(0);
    mirror.put("/pypi/simple/tides/", "text/html", "listed");
    mirror.put("/account", "text/plain", PASSWORD);
    let code = "index = os.environ['PIP_INDEX_URL']
ask(index + '/tides/')
ask(index + '/absent/')
ask(index + '/tides/', 'PUT')
ask(index.replace('/pypi/simple', '/account'))
ask(index.replace(os.environ['TENON_RELAY'][-32:], '0' * 32) + '/tides/')";
    for place in [native, docker] {
        let said = asks(&place, ("PIP_INDEX_URL", mirror.url_with_password("/pypi/simple")), code);
        assert!(said.starts_with("listed\n404\n405\n401\n404\n"), "{said}");
    }
}

#[test]
fn a_proxy_gets_its_password_from_tenon() {
    let (place, proxy) = (Place::new("native"), Mirror::as_proxy());
    proxy.put("/page", "text/plain", "through");
    let code = "import base64
ask('http://packages.test/page')
ask('http://packages.test/absent')
proxy = urllib.parse.urlsplit(os.environ['http_proxy'])
tunnel = http.client.HTTPConnection(proxy.hostname, proxy.port, timeout=60)
account = base64.b64encode(f'{proxy.username}:{proxy.password}'.encode()).decode()
tunnel.set_tunnel('packages.test', 443, {'Proxy-Authorization': f'Basic {account}'})
tunnel.request('GET', '/page')
print(tunnel.getresponse().read().decode())
unknown = http.client.HTTPConnection(proxy.hostname, proxy.port, timeout=60)
unknown.request('GET', 'http://packages.test/page')
print(unknown.getresponse().status)";
    let said = asks(&place, ("http_proxy", proxy.url_with_password("")), code);
    assert!(said.starts_with("through\n404\nthrough\n407\n"), "{said}");
}

#[test]
fn a_wrong_password_is_not_the_projects_fault() {
    let (place, mirror) = (Place::new("native"), Mirror::with_password());
    write_project(&place, &[("package.json", r#"{"dependencies": {"tides": "1"}}"#)]);
    let mut command = after_install(&place, "true");
    let done =
        ends(&place, command.env("npm_config_registry", format!("http://me:stale@{}/npm/", mirror.host)), 3);
    assert!(
        said(&done).contains(&format!("{} refused the password in your settings", mirror.url(""))),
        "{done:#}"
    );
}

#[test]
fn a_password_among_a_toolchains_own_files_is_hidden() {
    let place = Place::new("native");
    let manifest =
        std::fs::read_to_string(tenon_tests::repository().join("templates/languages/python/manifest.toml"))
            .unwrap();
    let settings =
        place.home.write("tool/etc/npmrc", format!("fund=false\n//m.test/:_authToken={PASSWORD}\n"));
    let shows = format!("minimum = \"3.11\"\nshows = [{:?}]", place.home.path("tool"));
    place.home.write(
        "data/templates/languages/python/manifest.toml",
        manifest.replace("minimum = \"3.11\"", &shows),
    );
    own_install(&place, "python", &format!("cat {settings:?}"));
    let done = ends(&place, &mut after_install(&place, &format!("cat {settings:?}")), 0);
    assert_eq!((said(&done), done["stdout"].as_str().unwrap()), ("fund=false", "fund=false\n"));
}
