//! Renders an agent project from its spec.
//!
//! The result depends on nothing but the spec and the templates. Only the templates that this project
//! needs are parsed, and the work is linear in the size of the spec.

mod context;
mod diagram;
mod layers;
mod python;
mod quote;
pub(crate) mod schedule;
mod signature;

use itertools::Itertools as _;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value};
use rayon::prelude::*;

pub use diagram::{mermaid, mermaid_of_files};

use self::context::Context;
use self::layers::{Layers, RUNTIME};
use crate::catalog::{Catalog, Framework};
use crate::spec::{ArtifactMode, Spec};
use crate::{Code, Error, File, Files, ProjectPath, Result, text};

/// Where a project keeps the spec that it was made from.
pub const SPEC_FILE: &str = "spec.json";

/// The whole project.
pub fn project(spec: &Spec, catalog: &Catalog) -> Result<Files> {
    let mut files = Renderer::new(spec, catalog, spec.artifact_mode)?.files(|_| true)?;
    files.write(ProjectPath::new(SPEC_FILE)?, spec.to_json());
    Ok(files)
}

/// The project's package as one script, `PACKAGE.py`, with its dependencies inline (PEP 723).
pub fn single_file(spec: &Spec, catalog: &Catalog) -> Result<Files> {
    let framework = framework_of(spec, catalog)?;
    let has_code_only = framework.modes.contains(&ArtifactMode::CodeOnly);
    if spec.artifact_mode == ArtifactMode::YamlOnly || !has_code_only {
        let others = catalog.frameworks.iter().filter(|other| other.modes.contains(&ArtifactMode::CodeOnly));
        return Err(Code::NoSingleFile.error(
            format!("A {} project in the mode {} cannot be one script.", framework.name, spec.artifact_mode),
            format!(
                "Leave out --single-file, or use the mode code_only with one of: {}.",
                others.map(|other| &*other.id).join(", ")
            ),
        ));
    }
    let renderer = Renderer::new(spec, catalog, ArtifactMode::CodeOnly)?;
    let package = renderer.files(|path| path.starts_with("src/"))?.folder(&format!("src/{}", spec.package()));
    let header = renderer.text("script_header.j2", Value::from(()))?;
    let body =
        python::bundle(&package).map_err(|cause| broken(&format!("frameworks/{}", framework.id), cause))?;
    let script = File { executable: true, ..File::new(header + &body) };
    Ok([(ProjectPath::new(format!("{}.py", spec.package()))?, script)].into_iter().collect())
}

fn framework_of<'a>(spec: &Spec, catalog: &'a Catalog) -> Result<&'a Framework> {
    (catalog.framework(&spec.framework))
        .ok_or_else(|| broken(&format!("frameworks/{}", spec.framework), "It is no longer there."))
}

fn broken(template: &str, cause: impl std::fmt::Display) -> Error {
    Code::BrokenTemplate.error(
        format!("templates/{template} cannot be used. {cause}"),
        "Mend or remove it under templates/ in the data directory.",
    )
}

struct Renderer<'a> {
    spec: &'a Spec,
    catalog: &'a Catalog,
    layers: Layers<'a>,
    context: Value,
    jinja: Environment<'static>,
}

impl<'a> Renderer<'a> {
    fn new(spec: &'a Spec, catalog: &'a Catalog, mode: ArtifactMode) -> Result<Self> {
        let layers = Layers::new(spec, catalog, framework_of(spec, catalog)?, mode)?;
        let context = Value::from(Serde(Context::new(spec, catalog, &layers)?));

        let mut jinja = Environment::new();
        let syntax =
            SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build();
        jinja.set_syntax(syntax.map_err(Error::internal)?);
        jinja.set_undefined_behavior(UndefinedBehavior::Strict);
        jinja.set_auto_escape_callback(|_| AutoEscape::None);
        jinja.set_auto_reload(false);
        quote::add_filters(&mut jinja);
        jinja.add_filter("inlined", python::inlined);
        // As globals, the values are also in sight of imported macros.
        for name in context.try_iter().map_err(Error::internal)? {
            jinja.add_global(name.to_string(), context.get_item(&name).map_err(Error::internal)?);
        }
        let (templates, roots) = (catalog.shared_templates(), layers.search_path());
        jinja.set_loader(move |name| {
            let Some(file) = roots.iter().find_map(|root| templates.files().get(&*format!("{root}{name}")))
            else {
                return Ok(None);
            };
            let unreadable =
                |error: Error| minijinja::Error::new(minijinja::ErrorKind::InvalidOperation, error.message);
            Ok(Some(source(name, file).map_err(unreadable)?))
        });
        Ok(Self { spec, catalog, layers, context, jinja })
    }

    /// The files whose paths are `wanted`. A template that gives only white space gives no file.
    fn files(&self, wanted: impl Fn(&str) -> bool) -> Result<Files> {
        let (templates, mut jobs) = (self.layers.files(), Vec::new());
        for (target, template) in templates.iter().filter(|(target, _)| wanted(target)) {
            let copies = self.copies(target.replace("PACKAGE", self.spec.package()), template)?;
            jobs.extend(copies.into_iter().map(|(path, locals)| (path, template, locals)));
        }
        let render = |(path, template, locals): (_, &String, _)| {
            (path, template.ends_with(".j2"), self.file(template, locals))
        };
        let mut files = Files::new();
        // The results are taken in order, so the same fault is reported each time.
        for (path, is_template, file) in jobs.into_par_iter().map(render).collect::<Vec<_>>() {
            let file = file?;
            if !is_template || !file.bytes.trim_ascii().is_empty() {
                files.insert(ProjectPath::new(path)?, file);
            }
        }
        self.add_runtime(&mut files)?;
        Ok(files)
    }

    /// Adds each module of the shared runtime that the package imports and does not have, and what those import.
    fn add_runtime(&self, files: &mut Files) -> Result<()> {
        let package = format!("src/{}", self.spec.package());
        let modules = files.texts().filter(|(path, _)| path.extension() == Some("py"));
        let mut wanted: Vec<_> = modules
            .filter_map(|(path, text)| Some(python::package_imports(path.inside(&package)?.as_str(), text)))
            .flatten()
            .collect();
        while let Some(module) = wanted.pop() {
            let (path, template) = (format!("{package}/{module}"), format!("{RUNTIME}{module}"));
            if !files.contains_key(&*path) && self.catalog.templates().files().contains_key(&*template) {
                let file = self.file(&template, Value::from(()))?;
                wanted.extend(python::package_imports(&module, file.text().unwrap_or_default()));
                files.insert(ProjectPath::new(path)?, file);
            }
        }
        Ok(())
    }

    /// A path with `AGENT` or `TOOL` in it stands for one file for each agent or tool.
    fn copies(&self, target: String, template: &str) -> Result<Vec<(String, Value)>> {
        let repeated = [("AGENT", "agents", "agent"), ("TOOL", "tools", "tool")];
        let Some((word, list, item)) = repeated.into_iter().find(|(word, ..)| target.contains(word)) else {
            return Ok(vec![(target, Value::from(()))]);
        };
        let copy = |value: Value| {
            let path = target.replace(word, &value.get_attr("symbol")?.to_string());
            Ok((path, Value::from_pairs([(item, value)])))
        };
        let items = self.context.get_attr(list).and_then(|items| items.try_iter()?.map(copy).collect());
        items.map_err(|cause: minijinja::Error| broken(template, cause))
    }

    fn file(&self, template: &str, locals: Value) -> Result<File> {
        let file = self.catalog.templates().files().get(template);
        let file = file.ok_or_else(|| broken(template, "It is missing."))?;
        let text = if template.ends_with(".py.j2") {
            python::tidy(&self.text(template, locals)?, self.spec.package())
                .map_err(|cause| broken(template, cause))?
        } else if template.ends_with(".j2") {
            self.text(template, locals)?
        } else if template.ends_with(".py") {
            source(template, file)?
        } else {
            return Ok(file.clone());
        };
        Ok(File::new(text))
    }

    fn text(&self, template: &str, locals: Value) -> Result<String> {
        self.jinja.get_template(template).and_then(|parsed| parsed.render(locals)).map_err(|error| {
            // The innermost error names the included template and its line.
            let causes =
                std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
            broken(template, causes.last().map(|cause| format!("The cause: {cause}.")).unwrap_or_default())
        })
    }
}

/// A template's text, the same whichever editor saved it.
fn source(name: &str, file: &File) -> Result<String> {
    let text = text::decode(name, &file.bytes)?;
    Ok(if text.contains('\r') { text.replace("\r\n", "\n") } else { text })
}

#[cfg(test)]
mod tests;
