//! The fields that describe the project as a whole: its name, version, framework, model and runtime.

use regex::regex;

use super::fields::Field;
use crate::catalog::{Catalog, Framework, Provider};
use crate::paths::is_among;
use crate::spec::{ArtifactMode, LlmSpec, RuntimeSpec, names};
use crate::text::folded;
use crate::validate::is_standard_module;

const MAX_NAME: usize = 60;

/// Names that a project's own folders and tools have, and names that Windows keeps for devices.
const RESERVED: &str = "test tests src conftest pytest setuptools pip wheel hatchling ruff mypy uv \
    local_server scripted_model scripted_team con prn aux nul com1 com2 com3 com4 com5 com6 com7 com8 com9 \
    lpt1 lpt2 lpt3 lpt4 lpt5 lpt6 lpt7 lpt8 lpt9";

/// Refuses the name of a template folder that exists but cannot be used, saying why.
pub(super) fn refuse_if_broken(field: &Field, group: &str, typed: &str, catalog: &Catalog) -> bool {
    let usable =
        if group == "tools" { catalog.tool(typed).is_some() } else { catalog.framework(typed).is_some() };
    let broken = catalog.broken_folder(group, typed).filter(|_| !usable);
    if let Some(broken) = broken {
        let message = format!("The template folder {} is broken: {}", broken.folder, broken.reason);
        field.refuse(message, "Mend that folder, or choose another.");
    }
    broken.is_some()
}

pub(super) fn framework<'a>(field: &Field, catalog: &'a Catalog) -> Option<&'a Framework> {
    let ids: Vec<_> = catalog.frameworks.iter().map(|framework| framework.id.as_str()).collect();
    let typed = field.required(&names::suggest("", &ids))?;
    if refuse_if_broken(field, "frameworks", &typed, catalog) {
        return None;
    }
    let by_title = |framework: &&Framework| folded(&framework.name) == folded(&typed);
    match catalog.frameworks.iter().find(by_title).filter(|_| names::spelled(&typed, &ids).is_none()) {
        Some(framework) => catalog.framework(field.changed(&typed, &framework.id)),
        None => catalog.framework(field.one_of("framework", &ids)?),
    }
}

/// A name for the distribution which, with `_` for `-`, is also a package that shadows nothing.
pub(super) fn name(field: &Field, framework: Option<&Framework>, catalog: &Catalog) -> String {
    let Some(typed) = field.required("Give the project a name, such as research-team.") else {
        return String::new();
    };
    let mut name = names::slug(&typed.to_lowercase(), '-');
    if name.is_empty() {
        field.refuse(format!("{typed:?} has no letter or digit."), "Use a name such as research-team.");
    } else if name.starts_with(|first: char| first.is_ascii_digit()) {
        name.insert_str(0, "app-");
    }
    let name = names::shorten(&name, MAX_NAME);
    let package = name.replace('-', "_");
    let is_taken = names::is_keyword(&package)
        || is_standard_module(&package)
        || is_among(RESERVED, &package)
        || framework.is_some_and(|framework| catalog.shadows(&framework.id, &package));
    if is_taken {
        field.repair(format!("Changed {typed:?} to \"{name}-app\", since {package} is taken in Python."));
        return name + "-app";
    }
    field.changed(&typed, name)
}

pub(super) fn version(field: &Field) -> String {
    let Some(typed) = field.prose() else { return "0.1.0".into() };
    let version = typed.trim().to_lowercase();
    let version = version.strip_prefix('v').unwrap_or(&version);
    if !is_version(version) {
        field.refuse(
            format!("{typed:?} is not a version that Python accepts."),
            "Write one such as 1.0 or 2.1.0rc1.",
        );
    }
    field.changed(&typed, version).into()
}

/// PEP 440, without epochs: a release, then optional pre-, post- and development parts and a local label.
fn is_version(version: &str) -> bool {
    let pattern = regex!(
        r"(?x-u)^ [0-9]+ (\.[0-9]+)*
        ( [._-]? (alpha|beta|preview|pre|rc|a|b|c) ([._-]?[0-9]+)? )?
        ( [._-]? (post|rev|r) ([._-]?[0-9]+)? )?
        ( [._-]? dev ([._-]?[0-9]+)? )?
        ( \+ [a-z0-9]+ ([._-][a-z0-9]+)* )? $"
    );
    pattern.is_match(version)
}

pub(super) fn mode(field: &Field, framework: Option<&Framework>) -> ArtifactMode {
    field.variant(&ArtifactMode::ALL, ArtifactMode::as_str).unwrap_or_else(|| {
        let mode = framework.and_then(|framework| framework.modes.first().copied()).unwrap_or_default();
        if mode != ArtifactMode::default() {
            field.defaulted(mode.as_str());
        }
        mode
    })
}

pub(super) fn llm(field: &Field, framework: Option<&Framework>, catalog: &Catalog) -> LlmSpec {
    let (provider, model, temperature) = if field.is_scalar() {
        let typed = field.line().unwrap_or_default();
        field.repair("Read as a provider, a model, or both with a slash between them.");
        let (first, rest) = typed.split_once('/').unwrap_or((&typed, ""));
        match find_provider(first, catalog) {
            Some(provider) => (Some(provider), Some(rest.trim().to_owned()), None),
            None => (None, Some(typed.clone()), None),
        }
    } else {
        let fields = field.fields::<LlmSpec>();
        let named = fields.get("provider");
        let provider = named.prose().and_then(|typed| {
            let Some(provider) = find_provider(&typed, catalog) else {
                let ids: Vec<_> = catalog.providers.iter().map(|provider| provider.id.as_str()).collect();
                named.unknown("provider", &typed, &ids);
                return None;
            };
            named.changed(&typed, &provider.id);
            Some(provider)
        });
        (provider, fields.get("model").line(), fields.get("temperature").number(0.0..=2.0))
    };
    let model = model.filter(|model| !model.is_empty());
    let provider = provider.or_else(|| {
        let maker = model.as_deref().and_then(maker).and_then(|id| catalog.provider(id));
        let provider = maker.or_else(|| catalog.provider(framework?.providers.first()?))?;
        field.repair(format!("provider was not given; set to {:?}.", provider.id));
        Some(provider)
    });
    let model = model.or_else(|| {
        field.repair(format!("model was not given; set to {:?}.", provider?.default_model));
        Some(provider?.default_model.clone())
    });
    LlmSpec {
        provider: provider.map(|provider| provider.id.clone()).unwrap_or_default(),
        model: model.unwrap_or_default(),
        temperature: temperature.unwrap_or_default(),
    }
}

fn find_provider<'a>(typed: &str, catalog: &'a Catalog) -> Option<&'a Provider> {
    let typed = folded(typed);
    let is_named = |provider: &&Provider| {
        let mut names = [&provider.id, &provider.name].into_iter().chain(&provider.aliases);
        names.any(|name| folded(name) == typed)
    };
    catalog.providers.iter().find(is_named)
}

/// The provider of a model whose name only one of them uses.
fn maker(model: &str) -> Option<&'static str> {
    let makers = [("claude-", "anthropic"), ("gemini-", "gemini"), ("ibm/", "watsonx")];
    makers.into_iter().find(|(start, _)| model.starts_with(start)).map(|(_, provider)| provider)
}

pub(super) fn runtime(field: &Field) -> RuntimeSpec {
    let fields = field.fields::<RuntimeSpec>();
    let (default, health) = (RuntimeSpec::default(), fields.get("healthcheck_path"));
    let path = health.line().map(|typed| {
        let path = format!("/{}", typed.trim_start_matches('/'));
        let is_plain = path.chars().all(|c| c.is_ascii_alphanumeric() || "/-._~".contains(c));
        if !is_plain || path.split('/').any(|part| part == "." || part == "..") {
            health.refuse(
                format!("{typed:?} is not a plain path."),
                "Use letters, digits and - . _ ~ /, as in /health.",
            );
        }
        health.changed(&typed, path)
    });
    RuntimeSpec {
        serve_api: fields.get("serve_api").flag(),
        mcp_wrapper: fields.get("mcp_wrapper").flag(),
        mcp_port: fields.get("mcp_port").whole_number(1..=u16::MAX).unwrap_or(default.mcp_port),
        healthcheck_path: path.unwrap_or(default.healthcheck_path),
        chat: fields.get("chat").flag(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn versions_are_those_that_python_packages_may_have() {
        for version in ["1", "1.10", "2.1.0rc1", "1.0.0-beta.2", "1.0a1.post2.dev3", "1.0.dev", "1.0+local.7"]
        {
            assert!(super::is_version(version), "{version}");
        }
        for version in
            ["", "draft", "1..0", "1.", ".1", "1.0-snapshot", "1.0+", "1.0 2", "1.0.dev1a1", "1.0\""]
        {
            assert!(!super::is_version(version), "{version}");
        }
    }
}
