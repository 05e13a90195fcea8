//! What a new project is called: in each style, and in its manifest.

use heck::ToUpperCamelCase as _;
use itertools::Itertools as _;
use regex::{NoExpand, Regex};

use super::Pack;
use super::manifest::Pattern;
use super::scaffold::{Variables, words};
use crate::ProjectPath;
use crate::analysis::Analysis;
use crate::paths::{PathClass, is_among};
use crate::text::folded;

/// Words that cannot name a module or a type in one of the languages, or that a layout uses already.
const RESERVED: &str = "abstract and app as assert async await bool break case catch chan class const continue \
    crate def default defer del do dyn elif else enum except extern false final finally fn for from func global \
    go goto if impl import in init interface is lambda let lib loop main map match mod move mut new none not \
    object or package pass program pub raise range ref return select self src static string struct super switch \
    system test tests trait true try type unsafe use var where while with yield";

#[derive(Debug, Clone, Copy)]
pub struct Name<'a> {
    pub project: &'a str,
    /// What its manifest calls it, if that does not follow from `project`.
    pub package: Option<&'a str>,
}

impl<'a, T: AsRef<str> + ?Sized> From<&'a T> for Name<'a> {
    fn from(project: &'a T) -> Self {
        Self { project: project.as_ref(), package: None }
    }
}

impl<'a> From<&'a Analysis> for Name<'a> {
    fn from(plan: &'a Analysis) -> Self {
        Self { project: &plan.name, package: plan.package.as_deref() }
    }
}

impl Pack {
    /// The project's name in each style, as an identifier that shadows nothing, and its `package` if it has one.
    pub(super) fn names(&self, name: Name) -> Variables {
        let mut words = words(name.project);
        words.truncate(8);
        // Runners take a file whose name starts or ends with "test" for a test.
        if words.first().is_none_or(|word| word.starts_with(|c: char| c.is_ascii_digit()) || word == "test") {
            words.insert(0, "my".into());
        }
        let taken = |name: String| self.is_built_in(&name) || is_among(RESERVED, &name);
        if taken(words.join("_")) || taken(words.concat()) || words.last().is_some_and(|word| word == "test")
        {
            words.push("app".into());
        }
        let styles = [
            ("snake", words.join("_")),
            ("kebab", words.join("-")),
            ("flat", words.concat()),
            ("pascal", words.join("_").to_upper_camel_case()),
            ("package", name.package.filter(|it| self.is_package_name(it)).unwrap_or_default().into()),
        ];
        styles.into_iter().map(|(style, name)| (style.to_owned(), name)).collect()
    }

    /// Whether a manifest can hold this name as it is.
    pub fn is_package_name(&self, name: &str) -> bool {
        self.manifest().names.form.as_ref().is_some_and(|form| form.is_match(name))
    }

    /// Gives a new project's plan the names that `request` asks for, or else the package that its paths show.
    pub fn take_names(&self, plan: &mut Analysis, request: &str) {
        let rules = &self.manifest().names;
        let (package, module) =
            (self.asked(&rules.package, request, plan), self.asked(&rules.module, request, plan));
        if let Some(module) = &module {
            self.move_code(plan, module);
        }
        let planned = self.module_of(plan);
        if rules.module_is_package {
            plan.package = planned.filter(|it| *it != self.names((&plan.name).into())["flat"]);
        } else {
            // The conventions tell a model to import the code by the project's name.
            if let Some(module) = module.as_ref().filter(|_| module == planned) {
                plan.name = words(module).join("-");
            }
            plan.package = package.or(module);
        }
        plan.package.take_if(|name| !self.is_package_name(name));
    }

    /// The first name that `patterns` find which is not that of something for the project to use.
    fn asked(&self, patterns: &[Pattern], request: &str, plan: &Analysis) -> Option<String> {
        let is_library = |name: &str| {
            let mut known =
                plan.libraries.iter().filter_map(|it| self.manifest().libraries.pattern.groups(it));
            known.any(|groups| {
                groups
                    .get("name")
                    .is_some_and(|it| folded(it) == folded(name) || name.starts_with(&format!("{it}/")))
                    || groups.get("group").is_some_and(|group| name.starts_with(group))
            })
        };
        let found = patterns.iter().filter_map(Pattern::regex).flat_map(|regex| regex.captures_iter(request));
        found
            .filter_map(|groups| Some(groups.name("name")?.as_str().trim_end_matches('.')))
            .filter(|name| name.contains('/') || !self.has_extension(name))
            .filter(|name| self.is_package_name(name) && !is_among(RESERVED, name))
            .find(|name| !self.is_built_in(name) && !is_library(name))
            .map(String::from)
    }

    /// Where a source file's path names its module.
    fn module_in(&self, path: &ProjectPath) -> Option<std::ops::Range<usize>> {
        let regex = self.manifest().names.module_in_path.as_ref()?.regex()?;
        let found = regex.captures(path.as_str())?.name("name")?;
        (self.class(path) == PathClass::Source).then(|| found.range())
    }

    /// The innermost module that holds all the planned code, with dots between its parts.
    fn module_of(&self, plan: &Analysis) -> Option<String> {
        let paths = plan.files.iter().map(|file| &file.path);
        let modules =
            paths.filter_map(|path| Some(path.as_str()[self.module_in(path)?].split('/').collect_vec()));
        let shared = modules.reduce(|one, other| {
            one.into_iter().zip(other).take_while(|(a, b)| a == b).map(|(part, _)| part).collect()
        })?;
        (!shared.is_empty()).then(|| shared.join("."))
    }

    /// Moves the planned code into `module`, if it all lies in one other.
    fn move_code(&self, plan: &mut Analysis, module: &str) -> Option<()> {
        let old = self.module_of(plan).filter(|old| !format!("{old}.").starts_with(&format!("{module}.")))?;
        let word = Regex::new(&format!(r"\b{}\b", regex::escape(&old))).ok()?;
        for file in &mut plan.files {
            for path in file.uses.iter_mut().chain([&mut file.path]) {
                let Some(start) = self.module_in(path).map(|range| range.start) else { continue };
                let (above, inside) = path.as_str().split_at(start);
                if let Some(rest) = inside.strip_prefix(&old.replace('.', "/")) {
                    *path = ProjectPath::new(format!("{above}{}{rest}", module.replace('.', "/"))).ok()?;
                }
            }
            let renamed = |line: &str| match line.split(' ').next() {
                Some("package" | "import" | "from") => word.replace(line, NoExpand(module)).into_owned(),
                _ => line.to_owned(),
            };
            file.interface = file.interface.split_inclusive('\n').map(renamed).collect();
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::tests::pack;
    use crate::Files;
    use crate::analysis::{Analysis, Setting};

    fn planned(language: &str, request: &str, path: &str, libraries: &[&str]) -> (Analysis, String) {
        let interface = if language == "java" { "package words;\nclass Words {}" } else { "" };
        let plan = json!({
            "name": "words",
            "requirements": [{ "id": "R1", "text": "It counts." }],
            "libraries": libraries,
            "files": [{ "path": path, "interface": interface }],
        });
        let (pack, none) = (pack(language), Files::new());
        let parts = (&pack).into();
        let setting = Setting { parts: &parts, request: Some(request), existing: &none, last_requirement: 0 };
        let plan = serde_json::from_value::<Analysis>(plan).unwrap().normalised(&setting).unwrap();
        assert_eq!(plan.clone().normalised(&Setting { request: None, ..setting }).unwrap(), plan);
        let manifests = plan.manifests(&parts, &none).unwrap();
        let texts = manifests.texts().map(|(_, text)| text.to_owned()).collect::<String>();
        let told = texts + &pack.conventions(&plan);
        (plan, told)
    }

    #[test]
    fn the_name_that_was_asked_for_is_the_manifests() {
        let java = "src/main/java/words/Words.java";
        for (language, request, path, expected) in [
            ("go", "A Go module github.com/acme/tool.", "words.go", "module github.com/acme/tool\n"),
            ("go", "The module path is `acme.dev/x/v2`", "words.go", "in the module `acme.dev/x/v2`"),
            ("javascript", "An npm package @acme/words.js", "src/w.js", r#""name": "@acme/words.js""#),
            ("typescript", "Publish it as `@acme/count`.", "src/w.ts", r#""name": "@acme/count""#),
            ("rust", "A crate named word-tools, please", "src/lib.rs", "use word_tools::*;"),
            ("python", "A package called acme-words", "words.py", "name = \"acme-words\""),
            ("python", "Its import name is acme_words.", "src/words/a.py", "from acme_words import"),
            ("java", "Put it in the package com.acme.text.", java, "<groupId>com.acme.text</groupId>"),
            ("java", "Count words", "src/main/java/org/acme/Words.java", "`package org.acme;`"),
        ] {
            let (_, told) = planned(language, request, path, &[]);
            assert!(told.contains(expected), "{request}: {told}");
        }
        let (plan, _) = planned("java", "Put it in the package com.acme.text.", java, &[]);
        assert_eq!(plan.files[0].path.as_str(), "src/main/java/com/acme/text/Words.java");
        assert!(plan.files[0].interface.starts_with("package com.acme.text;\n"));
    }

    #[test]
    fn what_the_project_only_uses_does_not_name_it() {
        for (language, request, path, library) in [
            ("go", "Use the module github.com/google/uuid", "words.go", "github.com/google/uuid@v1.6.0"),
            ("javascript", "With the package @scope/parser", "src/w.js", "@scope/parser@2"),
            ("rust", "Use a crate called regex", "src/lib.rs", "regex"),
            ("python", "Use the module named json", "words.py", "none"),
            ("python", "A module called words.py", "words.py", "none"),
            ("python", "A package named \"a\\\"\n[evil]\"", "words.py", "none"),
            ("java", "Use the classes in package java.time", "src/main/java/words/Words.java", "none"),
            ("java", "Use those in package org.json", "src/main/java/words/Words.java", "org.json:json:1"),
        ] {
            let (plan, _) = planned(language, request, path, &[library]);
            assert_eq!((plan.package, plan.files[0].path.as_str()), (None, path), "{request}");
        }
    }
}
