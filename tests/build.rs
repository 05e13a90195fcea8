//! Lists each built-in framework and mode with its features, so that the framework tests cover a new one at once.

use std::fmt::Write as _;
use std::path::Path;
use std::{env, fs};

use toml::{Table, Value};

fn names(list: Option<&Value>) -> impl Iterator<Item = &str> {
    list.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=../templates/frameworks");
    let mut targets = String::new();
    for folder in fs::read_dir("../templates/frameworks")?.flatten().filter(|entry| entry.path().is_dir()) {
        let id = folder.file_name().display().to_string();
        let manifest: Table = fs::read_to_string(folder.path().join("manifest.toml"))?.parse()?;
        for mode in names(manifest.get("modes")) {
            let limits = manifest.get("limits").and_then(Value::as_array).into_iter().flatten();
            let own = limits.filter(|limits| limits["mode"].as_str() == Some(mode));
            let lacking: Vec<_> = own.flat_map(|limits| names(limits.get("without_features"))).collect();
            let features = names(manifest.get("features")).filter(|feature| !lacking.contains(feature));
            let code = (mode != "yaml_only").then_some("code");
            let traits: Vec<_> = code.into_iter().chain(features).collect();
            writeln!(targets, "target!({id}_{mode}, {id:?}, {mode:?}, {});", traits.join(" "))?;
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("targets.rs"), targets)?)
}
