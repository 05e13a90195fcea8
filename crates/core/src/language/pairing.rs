//! A project of two parts: a page in `web/`, and a server in `server/` that any other pack may supply.

mod request;
#[cfg(test)]
mod tests;

use itertools::Itertools as _;

pub use self::request::server_asked_for;
use super::scaffold::{Variables, fill};
use super::{Languages, NewProject, Pack};
use crate::verdict::{Part, Receipt, Smoke};
use crate::{Code, File, Files, ProjectPath, Result, Templates};

#[derive(Debug, Clone)]
pub struct Pairing {
    page: Pack,
    server: Pack,
    /// All of `templates/pairing/`.
    templates: Files,
}

impl Pairing {
    pub const PAGE_FOLDER: &str = "web";
    pub const SERVER_FOLDER: &str = "server";
    /// The file at the root that says what the page may ask of the server.
    pub const CONTRACT: &str = "API.md";
    /// The start of the paths that the page passes on to the server.
    pub const API_PREFIX: &str = "/api/";

    pub fn new(page: &Pack, server: &Pack, templates: &Templates) -> Self {
        Self { page: page.clone(), server: server.clone(), templates: templates.files().folder("pairing") }
    }

    /// The page and the server, if a receipt has both as parts of their own.
    pub fn parts<'a>(receipt: &'a Receipt, languages: &Languages) -> Option<(&'a Part, &'a Part)> {
        let is_page = |part: &&Part| languages.get(&part.language).is_ok_and(Pack::is_page);
        let mut served = receipt.parts.iter().filter(|part| matches!(part.smoke, Smoke::Server { .. }));
        Some((served.clone().find(is_page)?, served.find(|part| !is_page(part))?))
    }

    /// Both parts' manifests and settings, and the root's files. All paths, planned ones too, are from the root.
    pub fn scaffold(&self, project: &NewProject<'_>) -> Result<Files> {
        // Under its own `server/`, the page's pack would add Express.
        let page_paths = inside(Self::PAGE_FOLDER, project.paths).filter(|path| !path.starts_with("server/"));
        let server_paths = inside(Self::SERVER_FOLDER, project.paths).collect_vec();
        let mut files = Files::new();
        for (folder, pack, paths) in [
            (Self::PAGE_FOLDER, &self.page, &page_paths.collect_vec()),
            (Self::SERVER_FOLDER, &self.server, &server_paths),
        ] {
            let (folder, own) =
                (ProjectPath::new(folder)?, pack.scaffold(&NewProject { paths, ..*project })?);
            files.extend(own.into_iter().map(|(path, file)| (path.below(Some(&folder)), file)));
        }

        let mut variables = self.variables(project.name.project);
        let mut sources = server_paths.iter().filter(|path| !self.server.class(**path).is_test_side());
        variables.insert("paths".into(), sources.join("\n"));
        variables.insert("scaffolded".into(), files.keys().join("\n"));
        for (path, template) in self.templates.folder("scaffold").texts() {
            let text = fill(template, &variables).map_err(|cause| {
                let message = format!("The template pairing/scaffold/{path} cannot be used: {cause}.");
                Code::BrokenLanguage.error(message, "Correct that file, or remove it.")
            })?;
            // A template that gives only white space gives no file.
            if !text.trim().is_empty() {
                files.insert(ProjectPath::new(path.as_str().trim_end_matches(".j2"))?, File::new(text));
            }
        }
        Ok(files)
    }

    /// How both parts are laid out and tested, and how they meet, for a prompt.
    pub fn conventions(&self, name: &str) -> String {
        let page = self.page.conventions(name);
        // The lines about the pack's own Express server do not apply.
        let page = page.lines().filter(|line| !line.contains("server/")).join("\n");
        let server = self.server.conventions(name);
        let mut variables = self.variables(name);
        variables.extend([
            ("page_conventions".into(), from_root(&page, Self::PAGE_FOLDER, &self.page, name)),
            ("server_conventions".into(), from_root(&server, Self::SERVER_FOLDER, &self.server, name)),
        ]);
        self.text("conventions.md.j2", &variables)
    }

    /// The shell lines that start and test the project outside Tenon, for its README.
    pub fn usage(&self, name: &str) -> String {
        self.text("usage.j2", &self.variables(name))
    }

    /// What the templates know of the server.
    fn variables(&self, name: &str) -> Variables {
        let layout = self.server.layout(name);
        let entry = Files::of([(&*layout.entry, "")]).unwrap_or_default();
        let usage =
            self.server.usage(name.into(), &entry, &Smoke::Server { args: Vec::new(), path: String::new() });
        let variables = [
            ("language", self.server.id.clone()),
            ("language_name", self.server.name.clone()),
            ("source", layout.source),
            ("entry", layout.entry),
            ("usage", [usage.install, usage.run].join("\n").trim().into()),
        ];
        variables.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }

    /// A broken template is shown as it is, as a pack's is.
    fn text(&self, path: &str, variables: &Variables) -> String {
        let template = self.templates.text(path).unwrap_or_default();
        fill(template, variables).as_deref().unwrap_or(template).trim().to_owned()
    }
}

fn inside<'a>(folder: &'a str, paths: &'a [&'a str]) -> impl Iterator<Item = &'a str> {
    paths.iter().filter_map(move |path| path.strip_prefix(folder)?.strip_prefix('/'))
}

/// Puts `folder` before each path that a pack's conventions have in backticks.
fn from_root(conventions: &str, folder: &str, pack: &Pack, name: &str) -> String {
    let layout = pack.layout(name);
    let is_path = |code: &str| {
        [&*layout.source, &*layout.entry, "index.html"].contains(&code)
            || ["src/", "test/", "tests/", "dist/"].iter().any(|start| code.starts_with(start))
    };
    let place = |(index, text): (usize, &str)| {
        if index % 2 == 1 && is_path(text) { format!("{folder}/{text}") } else { text.to_owned() }
    };
    conventions.split('`').enumerate().map(place).join("`")
}
