use super::*;
use crate::paths::PathClass;
use crate::{Code, ProjectPath};

const ALL: [&str; 8] = ["csharp", "go", "java", "javascript", "python", "rust", "typescript", "web"];

pub(super) fn pack(name: &str) -> Pack {
    Languages::load(&Templates::built_in()).get(name).unwrap().clone()
}

pub(super) fn files(entries: &[(&str, &str)]) -> Files {
    let mut files = Files::new();
    entries.iter().for_each(|(path, text)| files.write(ProjectPath::new(*path).unwrap(), (*text).to_owned()));
    files
}

fn scaffold(pack: &Pack, description: &str) -> Files {
    pack.scaffold(&NewProject { name: "Word count".into(), description, paths: &["server/app.ts"] }).unwrap()
}

#[test]
fn every_pack_loads_with_a_pinned_image() {
    let languages = Languages::load(&Templates::built_in());
    assert_eq!(languages.broken(), []);
    assert_eq!(languages.iter().map(|pack| &*pack.id).collect::<Vec<_>>(), ALL);
    for pack in languages.iter() {
        let tag = pack.manifest().image.rsplit(':').next().unwrap();
        assert!(tag.split('-').next().unwrap().split('.').count() == 3, "{tag}");
        let usage = pack.usage("a b".into(), &Files::new(), &Default::default());
        assert!(!usage.test.is_empty(), "{}", pack.id);
        assert!(!format!("{}{usage:?}", pack.conventions("a b")).contains("{{"), "{}", pack.id);
    }
    assert_eq!(languages.get(" C# ").unwrap().id, "csharp");
}

#[test]
fn a_new_project_is_recognised_and_its_files_have_their_roles() {
    let languages = Languages::load(&Templates::built_in());
    for pack in languages.iter() {
        for name in ["Word count", "test", "2048", "class", "load test", "日本語", ""] {
            let Layout { source, test, entry } = pack.layout(name);
            assert_eq!(
                [&source, &test].map(|path| pack.class(path)),
                [PathClass::Source, PathClass::Test],
                "{source}"
            );
            assert!(
                pack.class(&entry) == PathClass::Source || scaffold(pack, "").contains_key(&*entry),
                "{entry}"
            );
            let source = ProjectPath::new(source).unwrap();
            assert_eq!(pack.test_for(&source, "").as_str(), test);
            assert_eq!(pack.class(&pack.test_for(&source, "more")), PathClass::Test);
        }
        let mut project = scaffold(pack, "Counts.");
        assert!(
            project.keys().all(|path| pack.class(path) != PathClass::Source && !path.as_str().contains('{'))
        );
        project.extend(files(&[(&pack.layout("Word count").source, "")]));
        assert_eq!(languages.recognise(&project).unwrap().id, pack.id);
    }
    assert!(languages.recognise(&files(&[("notes.txt", "")])).is_none());
    assert_eq!(languages.recognise(&files(&[("src/App.tsx", "")])).unwrap().id, "typescript");
}

#[test]
fn a_page_gets_a_server_only_if_its_plan_has_one() {
    let has_server = |paths| {
        let files = pack("web").scaffold(&NewProject { name: "a".into(), description: "", paths });
        let files = files.unwrap();
        let manifest: serde_json::Value = serde_json::from_str(files.text("package.json").unwrap()).unwrap();
        [files.contains_key("server/main.ts"), manifest["dependencies"].get("express").is_some()]
    };
    assert_eq!(
        [has_server(&["src/App.tsx"]), has_server(&["server/app.ts", "src/App.tsx"])],
        [[false; 2], [true; 2]]
    );
}

#[test]
fn a_description_stays_text_in_every_manifest() {
    let description = "a \"b\" \\ </x> & {{ c }}\n\u{7}é";
    for pack in ALL.map(pack) {
        let project = scaffold(&pack, description);
        for (path, text) in project.iter().map(|(path, file)| (path.as_str(), file.text().unwrap())) {
            let found = match path.rsplit('.').next().unwrap() {
                "toml" => text
                    .parse::<toml::Table>()
                    .unwrap()
                    .values()
                    .find_map(|table| table.get("description")?.as_str().map(String::from)),
                "json" => serde_json::from_str::<serde_json::Value>(text).unwrap()["description"]
                    .as_str()
                    .map(String::from),
                "xml" | "csproj" => {
                    let document = roxmltree::Document::parse(text).unwrap();
                    let element = document
                        .descendants()
                        .find(|node| node.tag_name().name().eq_ignore_ascii_case("description"));
                    element.and_then(|element| element.text()).map(String::from)
                }
                _ => None,
            };
            assert_eq!(
                found.as_deref(),
                text.contains("escription").then_some("a \"b\" \\ </x> & {{ c }} é"),
                "{path}"
            );
        }
    }
}

#[test]
fn a_library_is_declared_once_and_its_version_can_change() {
    for (language, built_in, first, second, entry) in [
        ("python", "json", "httpx", "httpx>=0.28", r#""httpx>=0.28","#),
        ("javascript", "node:fs", "@a/httpx", "@a/httpx@5", r#""@a/httpx": "5""#),
        ("typescript", "fs/promises", "httpx@4", "httpx@^5.1", r#""httpx": "^5.1""#),
        (
            "go",
            "net/http",
            "example.com/httpx",
            "example.com/httpx@v1.2.0",
            "\nrequire example.com/httpx v1.2.0\n",
        ),
        ("rust", "std::io", "httpx", "httpx@1[a, b]", r#"httpx = { version = "1", features = ["a", "b"] }"#),
        ("java", "java.util", "a.b:httpx:1.0", "a.b:httpx:2.0", "httpx</artifactId>\n      <version>2.0<"),
        (
            "csharp",
            "System.Text.Json",
            "httpx",
            "httpx@2.0",
            r#"<PackageReference Include="httpx" Version="2.0" />"#,
        ),
    ] {
        let pack = pack(language);
        let mut project = scaffold(&pack, "Counts.");
        pack.add_library(&mut project, built_in).unwrap();
        assert_eq!(project, scaffold(&pack, "Counts."), "{language}");
        [first, second].iter().for_each(|library| pack.add_library(&mut project, library).unwrap());
        let text: String = project.values().filter_map(|file| file.text()).collect();
        assert!(text.contains(entry) && text.matches("httpx").count() == 1, "{text}");
        for bad in ["x\"\ny = \"1", "../x", "x</version>", "--index-url x", ""] {
            assert_eq!(
                pack.add_library(&mut project, bad).unwrap_err().code,
                Code::BadLibrary,
                "{language}: {bad}"
            );
        }
    }
}

#[test]
fn a_broken_pack_names_its_fault_and_spoils_no_other() {
    let user = files(&[("languages/go/manifest.toml", "name = \"Go\"\nimge = 1\n")]);
    let languages = Languages::load(&Templates::built_in().overlaid(user));
    assert!(languages.get("go").unwrap_err().message.contains("manifest.toml, line 2: unknown field `imge`"));
    assert_eq!(languages.iter().count(), ALL.len() - 1);
}

#[test]
fn project_settings_are_read_as_windows_saves_them() {
    let read = |text: &str| ProjectSettings::of(&files(&[(PROJECT_SETTINGS, text)]));
    assert_eq!(read("\u{feff}language = 'go'\r\ntest = 'make'\r\n").unwrap().test.as_deref(), Some("make"));
    assert!(read("\ntests = 'make'").unwrap_err().message.contains("line 2"));
}

#[test]
fn pythons_scaffold_ships_the_planned_files_and_follows_later_plans() {
    let python = pack("python");
    let new = |paths| python.scaffold(&NewProject { name: "a".into(), description: "", paths }).unwrap();
    let shipped = |files: &Files| {
        let manifest: toml::Table = files.text("pyproject.toml").unwrap().parse().unwrap();
        serde_json::json!(manifest["tool"].get("setuptools"))
    };
    let data = serde_json::json!({"*": ["**/*"]});
    for (paths, expected) in [
        (
            &["b.py", "a.py", "tests/test_a.py", "scripts/c.py"][..],
            serde_json::json!({"py-modules": ["a", "b"]}),
        ),
        (&["src/a/__init__.py", "src/a/b.json"], serde_json::json!({"package-data": data})),
        (
            &["main.py", "src/a/b.py"],
            serde_json::json!({"py-modules": ["main"], "packages": {"find": {"where": [".", "src"], "include": ["a*"]}}, "package-data": data}),
        ),
    ] {
        assert_eq!(shipped(&new(paths)), expected, "{paths:?}");
    }
    let own = files(&[("pyproject.toml", "[project]\nname = 'a'\n")]);
    let listing = files(&[("pyproject.toml", "[tool.setuptools]\npy-modules = [\"a\"]\n[tool.x]\n")]);
    for (mut project, expected) in [(new(&["a.py"]), true), (new(&[]), true), (own, false), (listing, true)] {
        project.extend(files(&[("a.py", "")]));
        python.list_planned_files(&mut project, &["b.py"]).unwrap();
        let listed = project.text("pyproject.toml").unwrap().contains(r#"py-modules = ["a", "b"]"#);
        assert_eq!(listed, expected);
    }
}

#[test]
fn a_toml_manifest_keeps_its_layout_when_a_library_is_added() {
    let python = |list: &str| format!("[tool.x]\ndependencies = [\"z\"]\n\n[project]\n{list}");
    for (language, before, library, after) in [
        ("python", python(""), "a", python("dependencies = [\n    \"a\",\n]\n")),
        ("python", python("dependencies = ['b']  # c\n"), "a", python("dependencies = ['b', \"a\"]  # c\n")),
        ("python", python("dependencies = ['A_b<2']\n"), "a-b", python("dependencies = ['A_b<2']\n")),
        (
            "python",
            python("dependencies = [\n    'a',  # why\n]\n"),
            "a>=2",
            python("dependencies = [\n    \"a>=2\",  # why\n]\n"),
        ),
        (
            "python",
            "\u{feff}[project]\r\ndependencies = [\r\n    \"b\",\r\n]\r\n".into(),
            "a",
            "\u{feff}[project]\r\ndependencies = [\r\n    \"a\",\r\n    \"b\",\r\n]\r\n".into(),
        ),
        ("rust", "[package]\n".into(), "a@1", "[package]\n\n[dependencies]\na = \"1\"\n".into()),
        (
            "rust",
            "[dependencies]\na = \"1\" # why\n".into(),
            "a@2",
            "[dependencies]\na = \"2\" # why\n".into(),
        ),
        (
            "rust",
            "[dependencies.a]\nversion = \"1\"\noptional = true\n".into(),
            "a@2",
            "[dependencies.a]\nversion = \"2\"\noptional = true\n".into(),
        ),
    ] {
        let path = if language == "rust" { "Cargo.toml" } else { "pyproject.toml" };
        let mut project = Files::of([(path, &*before)]).unwrap();
        pack(language).add_library(&mut project, library).unwrap();
        assert_eq!(project.text(path), Some(&*after));
    }
    for unusable in ["[tool.poetry]\n", "[project\n", "[project]\ndependencies = 1\n"] {
        let mut project = Files::of([("pyproject.toml", unusable)]).unwrap();
        assert_eq!(pack("python").add_library(&mut project, "a").unwrap_err().code, Code::BadLibrary);
    }
}
