//! Which packages of a repository a change can affect. In doubt, a package is affected.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools as _;
use regex::regex;
use serde_json::Value;

use crate::changes::differences;
use crate::paths::{PACKAGE_MANIFESTS, PathClass, is_among, may_be_broken};
use crate::{Files, ProjectPath, syntax};

#[derive(Default)]
struct Package {
    /// What others may call it: its names, and its folder's.
    names: Vec<String>,
    /// The parts of its files that say what it depends on.
    needs: String,
}

/// The folders of the packages that differ between two versions, and of all that depend on those.
/// `None` if the change can affect any of them.
pub fn affected(before: &Files, now: &Files) -> Option<Vec<String>> {
    let packages = packages(now);
    if !packages.keys().eq(self::packages(before).keys()) {
        return None;
    }
    let owners = differences(before, now).map(|(path, ..)| (path, owner(&packages, path)));
    let owners = owners
        .filter(|(path, owner)| !owner.is_empty() || PathClass::of(path.as_str()) != PathClass::Document);
    let mut affected: BTreeSet<&str> = owners.map(|(_, owner)| owner).collect();
    if affected.is_empty() || affected.contains("") {
        return None;
    }
    let mut open = Vec::from_iter(affected.clone());
    while let Some(folder) = open.pop() {
        let needs = |other: &Package| packages[folder].names.iter().any(|name| mentions(&other.needs, name));
        open.extend(
            packages
                .iter()
                .filter(|(other, it)| needs(it) && affected.insert(other))
                .map(|(other, _)| *other),
        );
    }
    Some(affected.into_iter().filter(|folder| !folder.is_empty()).map(String::from).collect())
}

fn owner<'a>(packages: &BTreeMap<&'a str, Package>, path: &ProjectPath) -> &'a str {
    path.folders().filter_map(|folder| packages.get_key_value(folder)).last().map_or("", |(folder, _)| folder)
}

fn normal(text: &str) -> String {
    text.to_lowercase().replace('_', "-")
}

fn mentions(text: &str, name: &str) -> bool {
    let is_inside = |c: char| c.is_alphanumeric() || c == '-';
    text.match_indices(name)
        .any(|(at, _)| !text[..at].ends_with(is_inside) && !text[at + name.len()..].starts_with(is_inside))
}

fn packages(files: &Files) -> BTreeMap<&str, Package> {
    let mut packages = BTreeMap::<&str, Package>::new();
    for (path, file) in files.iter().filter(|(path, _)| is_manifest(path) && !may_be_broken(path.as_str())) {
        let folder = path.folders().last().unwrap_or_default();
        let (name, needs) = declared(path, &file.decoded().unwrap_or_default());
        let package = packages.entry(folder).or_default();
        let names = name.into_iter().chain(folder.rsplit('/').next().map(String::from));
        package.names.extend(names.filter(|name| !name.is_empty()).map(|name| normal(&name)));
        package.needs += &format!("{}\n", normal(&needs));
    }
    // Code may import a neighbour that its manifest does not name, and any file may reach one by a path.
    for (path, text) in files.texts().filter(|(path, _)| PathClass::of(path.as_str()) != PathClass::Document)
    {
        let import = regex!(r"^\s*(pub )?(import|from|use|using|export|\} from)\b|\b(require|import)\(");
        let is_code = syntax::is_source(path.as_str()) || path.file_name().contains("requirements");
        let is_list = path.extension() == Some("txt");
        let lines =
            text.lines().filter(|line| line.contains("..") || is_code && (is_list || import.is_match(line)));
        let needs = normal(&lines.map(|line| format!("{line}\n")).join(""));
        let folder = owner(&packages, path);
        packages.get_mut(folder).into_iter().for_each(|package| package.needs += &needs);
    }
    packages
}

fn is_manifest(path: &ProjectPath) -> bool {
    is_among(PACKAGE_MANIFESTS, path.file_name())
        || path.file_name() == "go.mod"
        || path.extension() == Some("csproj")
}

/// A manifest's name for its package, and the part of it that lists dependencies: all of it, if it cannot be read.
fn declared(path: &ProjectPath, text: &str) -> (Option<String>, String) {
    let data = match path.extension() {
        Some("json") => serde_json::from_str::<Value>(text).ok(),
        Some("toml") => toml::from_str::<Value>(text).ok(),
        _ => None,
    };
    if let Some(data) = data {
        let places = ["/name", "/package/name", "/project/name", "/tool/poetry/name"];
        let name = places.iter().find_map(|place| data.pointer(place)?.as_str());
        return (name.map(String::from), dependencies(&data).join("\n"));
    }
    let name = match (path.file_name(), roxmltree::Document::parse(text)) {
        ("pom.xml", Ok(pom)) => {
            let own = pom.root_element().children().find(|node| node.has_tag_name("artifactId"));
            own.and_then(|node| node.text()).map(|name| name.trim().into())
        }
        ("go.mod", _) => regex!(r#"(?m)^module\s+"?([^\s"]+)"#).captures(text).map(|found| found[1].into()),
        ("setup.py", _) => regex!(r#"\bname\s*=\s*["']([^"']+)"#).captures(text).map(|found| found[1].into()),
        (name, _) => name.strip_suffix(".csproj").map(String::from),
    };
    (name, text.into())
}

fn dependencies(data: &Value) -> Vec<String> {
    let lists = data.as_object().into_iter().flatten();
    let each = |(key, value): (&String, &Value)| match key.to_lowercase().contains("dependenc") {
        true => vec![value.to_string()],
        false => dependencies(value),
    };
    lists.flat_map(each).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_changing(files: &[(&str, &str)], path: &str) -> Option<String> {
        let before = Files::of(files.iter().copied()).unwrap();
        let mut now = before.clone();
        now.write(ProjectPath::new(path).unwrap(), "changed");
        affected(&before, &now).map(|folders| folders.join(" "))
    }

    #[test]
    fn a_change_affects_its_package_and_those_that_depend_on_it() {
        let files = [
            ("package.json", r#"{"name": "shop", "workspaces": ["p/*"]}"#),
            ("p/money/package.json", r#"{"name": "@shop/cents", "description": "For the till"}"#),
            ("p/till/package.json", r#"{"name": "till", "dependencies": {"@shop/cents": "*"}}"#),
            ("p/app/package.json", r#"{"name": "app", "devDependencies": {"till": "*"}}"#),
            ("p/stock/package.json", r#"{"name": "stock", "dependencies": {"till-roll": "1"}}"#),
            ("p/report/package.json", r#"{"name": "report"}"#),
            ("p/report/a.js", "import { count } from '../stock/a.js';"),
        ];
        for (path, expected) in [
            ("p/money/a.js", Some("p/app p/money p/till")),
            ("p/app/README.md", Some("p/app")),
            ("p/stock/a.js", Some("p/report p/stock")),
            ("tsconfig.json", None),
            ("README.md", None),
            ("p/new/package.json", None),
        ] {
            assert_eq!(after_changing(&files, path).as_deref(), expected, "{path}");
        }
    }

    #[test]
    fn each_kind_of_manifest_names_its_dependencies() {
        for (manifest, used, user) in [
            (
                "Cargo.toml",
                "[package]\nname = 'a-b'",
                "[target.'cfg(unix)'.dev-dependencies]\na_b.workspace = true",
            ),
            ("pyproject.toml", "[project]\nname = 'A_B'", "[dependency-groups]\ndev = ['a-b>=1']"),
            ("go.mod", "module example.org/ab", "require example.org/ab v0.0.0"),
            (
                "pom.xml",
                "<project><artifactId>ab</artifactId></project>",
                "<project><dependency>ab</dependency></project>",
            ),
            ("build.gradle", "", "implementation project(':one')"),
            ("x.csproj", "", r#"<ProjectReference Include="..\one\x.csproj"/>"#),
        ] {
            let paths = ["one", "two"].map(|folder| format!("{folder}/{manifest}"));
            let files = [(&*paths[0], used), (&*paths[1], user), ("three/package.json", "{}")];
            assert_eq!(after_changing(&files, "one/a").as_deref(), Some("one two"), "{manifest}");
            assert_eq!(after_changing(&files, "two/a").as_deref(), Some("two"), "{manifest}");
        }
    }
}
