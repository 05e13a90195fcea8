use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::*;
use crate::spec::ArtifactMode;
use crate::{File, Files, ProjectPath};

fn with(files: &[(&str, &str)]) -> Catalog {
    Catalog::load(&Templates::built_in().overlaid(Files::of(files.iter().copied()).unwrap()))
}

fn resolve(tool: &str, given: Value) -> (Value, Vec<String>) {
    let given: BTreeMap<String, Value> = serde_json::from_value(given).unwrap();
    let (values, findings) = with(&[]).tool(tool).unwrap().resolve(&given);
    (json!(values), findings.iter().map(ToString::to_string).collect())
}

#[test]
fn every_built_in_folder_loads() {
    let catalog = with(&[]);
    assert_eq!(catalog.broken, []);
    assert_eq!((catalog.frameworks.len(), catalog.tools.len(), catalog.providers.len()), (8, 11, 9));
    assert_eq!(catalog.frameworks[0].id, "langgraph");
    for tool in &catalog.tools {
        assert_eq!(tool.resolve(&BTreeMap::new()).1, [], "{} needs an input", tool.id);
    }
}

#[test]
fn a_broken_folder_is_named_and_spoils_nothing_else() {
    let tool = "name = 'A'\ndescription = 'B'\n[python]\nfunction = 'f'\n";
    let framework = "name = 'A'\ndescription = 'B'\nmodes = ['code_only']\nproviders = ['nobody']\n";
    let catalog = with(&[
        ("frameworks/odd/manifest.toml", framework),
        ("tools/Bad Name/manifest.toml", tool),
        ("tools/bare/tool.py", ""),
        ("tools/no_code/manifest.toml", tool),
        ("tools/typo/manifest.toml", "name = 'A'\nkeyword = []\n"),
    ]);
    for (group, id, reason) in [
        ("frameworks", "odd", "\"nobody\""),
        ("tools", "Bad Name", "lower-case"),
        ("tools", "bare", "no manifest.toml"),
        ("tools", "no_code", "no tool.py"),
        ("tools", "typo", "line 2: unknown field `keyword`"),
    ] {
        let broken = catalog.broken_folder(group, id).unwrap();
        assert!(broken.reason.contains(reason), "{broken:?}");
    }
    assert_eq!((catalog.frameworks.len(), catalog.tools.len()), (8, 11));
}

#[test]
fn a_manifest_loads_as_powershell_saves_it() {
    let manifest = "\u{feff}name = 'Météo'\r\ndescription = 'B'\r\n[python]\r\nfunction = 'f'\r\n";
    let bytes: Vec<u8> = manifest.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut files = Files::of([("tools/weather/tool.py", "")]).unwrap();
    files.insert(ProjectPath::new("tools/weather/manifest.toml").unwrap(), File::new(bytes));
    let catalog = Catalog::load(&Templates::built_in().overlaid(files));
    assert_eq!(catalog.tool("weather").unwrap().name, "Météo");
    assert!(catalog.frameworks[0].has_tool(ArtifactMode::CodeOnly, "weather"));
}

#[test]
fn inputs_take_one_form() {
    let (values, findings) = resolve("http_client", json!({ "methods": "get, Post", "base_url": null }));
    assert_eq!(
        (&values["methods"], &values["base_url"], findings),
        (&json!(["GET", "POST"]), &json!(""), vec![])
    );
    assert_eq!(
        resolve("file_writer", json!({ "output_dir": ".\\out\\notes\\" })).0["output_dir"],
        "out/notes"
    );
    let command = resolve("mcp_client", json!({ "command": r#"py "C:\My Tools\s.py" ''"# })).0;
    assert_eq!(command["command"], json!(["py", r"C:\My Tools\s.py", ""]));
}

#[test]
fn wrong_inputs_are_explained() {
    for (tool, given, fault) in [
        ("file_writer", json!({ "output_dir": "../x" }), "inside the project"),
        ("file_writer", json!({ "output_dir": "/tmp" }), "inside the project"),
        ("file_writer", json!({ "output": "x" }), "It takes output_dir."),
        ("http_client", json!({ "methods": ["FETCH"] }), "not \"FETCH\""),
        ("http_client", json!({ "base_url": "example.com" }), "https://"),
        ("mcp_client", json!({ "command": "a", "url": "http://b" }), "together"),
        ("web_search", json!({ "api_key_env_var": "tvly-123" }), "not its value"),
    ] {
        let findings = resolve(tool, given).1;
        assert!(findings.len() == 1 && findings[0].contains(fault), "{findings:?}");
    }
}

#[test]
fn a_provider_joins_each_framework_that_speaks_its_protocol() {
    let manifest = "name = 'Acme'\nprotocol = 'anthropic'\ndefault_model = 'm'\nkey = 'ACME_KEY'\naddress.variable = 'ACME_URL'\n";
    let listing = "name = 'A'\ndescription = 'B'\nmodes = ['code_only']\nproviders = ['anthropic']\n";
    let catalog =
        with(&[("providers/acme/manifest.toml", manifest), ("frameworks/listing/manifest.toml", listing)]);
    let takes = |framework| catalog.framework(framework).unwrap().has_provider("acme");
    assert!(takes("langgraph") && takes("react") && !takes("listing"));
    assert_eq!(catalog.frameworks[0].providers[0], "openai");
    let variables = catalog.provider("acme").unwrap().variables.iter().map(|it| (&*it.name, it.optional));
    assert_eq!(variables.collect::<Vec<_>>(), [("ACME_KEY", false), ("ACME_URL", false)]);
}
