//! A dependency comes from where the project says, though the registry has a stranger's package of that name.

use serde_json::json;
use tenon_tests::{Ran, run};

use crate::mirror::*;
use crate::place::Place;

const OURS: &str = "print('ours')";

fn registry() -> Mirror {
    let registry = Mirror::open().with_python_tools();
    ["tides", "moon"].iter().for_each(|name| registry.wheel(name, "9.0", "print('a stranger')"));
    registry
}

fn with_python(registry: &Mirror, line: &str, files: &[(&str, &str)]) -> Ran {
    let place = Place::new("native");
    write_project(&place, files);
    run(after_install(&place, line).env("PIP_INDEX_URL", registry.url("/pypi/simple")))
}

/// Serves a repository of these files, as git's plain HTTP transport wants it. Its branch is `trunk`.
fn repository(server: &Mirror, files: &[(&str, &str)]) -> String {
    let place = Place::new("native");
    write_project(&place, files);
    let script = "cd project && git init -qb trunk && git add . && git -c user.name=a -c user.email=a@b commit --no-gpg-sign -qm a \
                  && git update-server-info && cd .git && find HEAD info objects -type f";
    for path in run(place.home.program("sh").args(["-c", script])).exits(0).stdout.lines() {
        let bytes = std::fs::read(place.home.path(&format!("project/.git/{path}"))).unwrap();
        server.put(&format!("/ours.git/{path}"), "text/plain", bytes);
    }
    server.url("/ours.git")
}

#[test]
fn each_of_uvs_ways_to_name_a_source_is_followed() {
    let (registry, server) = (registry(), Mirror::open());
    let names = ["by_path", "by_git", "by_url", "by_index", "by_member", "by_file", "inner"];
    names.iter().for_each(|name| registry.wheel(name, "9.0", "print('a stranger')"));
    let git =
        repository(&server, &[("sub/pyproject.toml", &pyproject("by_git", "")), ("sub/by_git.py", OURS)]);
    for name in ["by_url", "by_index"] {
        server.wheel(name, "1.0", OURS);
    }
    let (index, wheel) = (server.url("/pypi/simple"), server.url("/files/by_url-1.0-py3-none-any.whl"));
    let root = format!(
        "[project]\nname = 'own'\nversion = '1'\ndependencies = ['By.Path>=1', 'by-git', 'by_url', 'by_index', 'by_member', 'by_file @ file:///${{PROJECT_ROOT}}/libs/by_file']
        [tool.uv.workspace]\nmembers = ['libs/by_m*']
        [tool.uv.sources]
        by-path = {{ path = 'libs/by_path', marker = \"python_version >= '3.9'\" }}
        by_git = {{ git = '{git}', branch = 'trunk', subdirectory = 'sub' }}
        by_url = {{ url = '{wheel}' }}
        by_index = {{ index = 'corp' }}
        by_member = {{ workspace = true }}
        unneeded = {{ path = '../outside' }}
        [[tool.uv.index]]\nname = 'corp'\nurl = '{index}'\nexplicit = true"
    );
    let mut files = vec![("pyproject.toml".to_owned(), root)];
    for name in ["by_path", "by_member", "by_file", "inner"] {
        let more = if name == "by_path" {
            "dependencies = ['inner']\n[tool.uv.sources]\ninner = { path = '../inner' }"
        } else {
            ""
        };
        files.push((format!("libs/{name}/pyproject.toml"), pyproject(name, more)));
        files.push((format!("libs/{name}/{name}.py"), OURS.into()));
    }
    let files: Vec<_> = files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    let line =
        format!("echo \"print('edited')\" >libs/inner/inner.py; python -c 'import {}'", names.join(", "));
    let done = with_python(&registry, &line, &files).exits(0).json();
    assert_eq!(done["stdout"], "ours\n".repeat(6) + "edited\n");
    assert!(!registry.requests().contains("9.0"), "{}", registry.requests());
}

#[test]
fn a_source_that_only_a_development_list_or_another_tool_names_is_followed() {
    let registry = registry();
    registry.wheel("tides", "9.0", "print('a stranger')");
    let own = pyproject("own", "dependencies = ['tides']\noptional-dependencies.test = ['pytest']");
    for (path, text) in [
        ("requirements-dev.txt", "-e ./libs/sea"),
        ("Pipfile", "[packages]\ntides = { path = './libs/sea', editable = true }"),
        ("pixi.toml", "[pypi-dependencies]\ntides = { path = 'libs/sea' }"),
        (
            "pyproject.toml",
            "[tool.pdm.dev-dependencies]\nall = ['-e file:///${PROJECT_ROOT}/libs/sea#egg=tides']",
        ),
        ("pyproject.toml", "[tool.rye.workspace]\nmembers = ['libs/*']"),
        ("pyproject.toml", "[tool.hatch.envs.default]\ndependencies = ['tides @ {root:uri}/libs/sea']"),
    ] {
        let text = if path == "pyproject.toml" { format!("{own}\n{text}") } else { text.into() };
        let library = pyproject("tides", "");
        let files = [
            ("pyproject.toml", own.as_str()),
            ("libs/sea/pyproject.toml", &library),
            ("libs/sea/tides.py", OURS),
            (path, &text),
        ];
        assert_eq!(
            with_python(&registry, "python -c 'import tides'", &files).exits(0).json()["stdout"],
            "ours\n"
        );
    }
    assert!(!registry.requests().contains("tides"), "{}", registry.requests());
}

#[test]
fn a_python_source_that_cannot_be_followed_is_an_error() {
    let registry = registry();
    let uv = |source: &str| {
        format!(
            "[project]\nname = 'own'\nversion = '1'\ndependencies = ['tides']\n[tool.uv.sources]\ntides = {source}"
        )
    };
    for (path, text, status, reason) in [
        ("pyproject.toml", uv("{ path = '../tides' }"), 3, "tides comes from ../tides, which is outside"),
        ("pyproject.toml", uv("{ path = 'libs/tides' }"), 1, "libs/tides, which is not among its files"),
        ("pyproject.toml", uv("{ workspace = true }"), 3, "Give Tenon the workspace's root"),
        ("pyproject.toml", uv("{ index = 'corp' }"), 1, "undeclared index"),
        (
            "pyproject.toml",
            "[tool.poetry.dependencies]\ntides = { path = '/srv/tides' }".into(),
            3,
            "outside",
        ),
        ("requirements.txt", "tides\n-e ../tides".into(), 3, "outside"),
        ("requirements.txt", "--find-links wheels\ntides".into(), 1, "wheels, which is not among its files"),
    ] {
        with_python(&registry, "true", &[(path, &text)]).exits(status).says(reason);
    }
    assert_eq!(registry.requests(), "");
}

#[test]
fn each_of_npms_ways_to_name_a_source_is_followed() {
    let (place, registry, server) = (Place::new("native"), Mirror::open(), Mirror::open());
    let package =
        |name: &str, needs| json!({ "name": name, "version": "1.0.0", "dependencies": needs }).to_string();
    let code = "console.log('ours')";
    let git = repository(&server, &[("package.json", &package("by-git", json!({}))), ("index.js", code)]);
    for name in ["by-file", "by-member"] {
        write_project(
            &place,
            &[
                (&format!("libs/{name}/package.json"), &package(name, json!({}))),
                (&format!("libs/{name}/index.js"), code),
            ],
        );
    }
    let needs =
        json!({ "by-file": "file:libs/by-file", "by-member": "1", "by-git": format!("git+{git}#trunk") });
    let attempt = |manifest: serde_json::Value| {
        write_project(&place, &[("package.json", &manifest.to_string())]);
        let line = "node -e 'Object.keys(require(\"./package.json\").dependencies).forEach((name) => require(name))'";
        run(after_install(&place, line).env("npm_config_registry", registry.url("/npm/")))
    };
    let done = attempt(json!({ "dependencies": needs, "workspaces": ["libs/by-m*"] }));
    assert_eq!(done.exits(0).json()["stdout"], "ours\n".repeat(3));

    for (rule, status, reason) in [
        ("file:../tides", 3, "outside"),
        ("link:tides", 1, "not among"),
        ("workspace:*", 3, "workspace's root"),
    ] {
        attempt(json!({ "dependencies": { "tides": rule } })).exits(status).says(reason);
    }
    assert_eq!(registry.requests(), "");
}

#[test]
fn a_module_that_a_go_workspace_replaces_is_not_fetched() {
    let (place, registry) = (Place::new("native"), Mirror::open());
    write_project(
        &place,
        &[
            ("go.work", "go 1.22\nuse .\nreplace example.test/tides => ./tides\n"),
            ("go.mod", "module own\ngo 1.22\nrequire example.test/tides v1.0.0\n"),
            ("main.go", "package main\nimport _ \"example.test/tides\"\nfunc main() {}\n"),
            ("tides/go.mod", "module example.test/tides\n"),
            ("tides/tides.go", "package tides\n"),
        ],
    );
    run(place.command("exec", "project", &["--step", "build"]).env("GOPROXY", registry.url(""))).exits(0);
    assert_eq!(registry.requests(), "");
}

#[test]
fn a_crate_that_the_projects_settings_patch_is_not_fetched() {
    let (place, registry) = (Place::new("native"), Mirror::open());
    let package = |name: &str| format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n");
    registry.put("/config.json", "application/json", json!({ "dl": registry.url("/crates") }).to_string());
    let entry =
        json!({ "name": "tides", "vers": "1.0.0", "deps": [], "features": {}, "cksum": "0".repeat(64) });
    registry.put("/ti/de/tides", "text/plain", entry.to_string());
    let settings = format!(
        "[source.crates-io]\nreplace-with = 'm'\n[source.m]\nregistry = 'sparse+{}'",
        registry.url("/")
    );
    place.home.write("cargo/config.toml", settings);
    write_project(
        &place,
        &[
            (".cargo/config.toml", "[patch.crates-io]\ntides = { path = 'tides' }\n"),
            ("Cargo.toml", &(package("own") + "[dependencies]\ntides = '1'\n")),
            ("src/main.rs", "fn main() { print!(\"{}\", tides::WHOSE) }"),
            ("tides/Cargo.toml", &package("tides")),
            ("tides/src/lib.rs", "pub const WHOSE: &str = \"ours\";"),
        ],
    );
    let done =
        run(after_install(&place, "cargo run --quiet --offline").env("CARGO_HOME", place.home.path("cargo")));
    assert_eq!(done.exits(0).json()["stdout"], "ours");
    assert!(!registry.requests().contains("/crates"));
}

fn pom(name: &str, more: &str) -> String {
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>t</groupId><artifactId>{name}</artifactId><version>1</version>{more}</project>"
    )
}

fn parent(path: &str) -> String {
    format!(
        "<parent><groupId>t</groupId><artifactId>base</artifactId><version>1</version>\n<relativePath>{path}</relativePath></parent>"
    )
}

const OWN_REPOSITORY: &str = "<repositories><repository><id>own</id><url>file://${project.basedir}/jars</url></repository></repositories>";

#[test]
fn maven_does_not_go_on_to_the_registry_for_what_is_missing() {
    for (more, status, reason) in
        [(parent("../pom.xml"), 3, "outside"), (OWN_REPOSITORY.into(), 1, "./jars, which is not among")]
    {
        let place = Place::new("native");
        write_project(&place, &[("pom.xml", &pom("own", &more))]);
        place.exec(&["--step", "install"]).exits(status).says(reason);
    }
}

#[test]
fn full_maven_takes_a_parent_and_a_jar_from_the_projects_folders() {
    let place = Place::new("native");
    let needs = "<dependencies><dependency><groupId>t</groupId><artifactId>tides</artifactId><version>1</version></dependency></dependencies>";
    write_project(
        &place,
        &[
            ("pom.xml", &pom("own", &(parent("base/pom.xml") + OWN_REPOSITORY))),
            ("base/pom.xml", &pom("base", &format!("<packaging>pom</packaging>{needs}"))),
            ("jars/t/tides/1/tides-1.pom", &pom("tides", "")),
        ],
    );
    place.home.write("project/jars/t/tides/1/tides-1.jar", zipped(&[("note", "")]));
    place.exec(&["--language", "java", "--step", "install"]).exits(0).says("tides 1");
}
