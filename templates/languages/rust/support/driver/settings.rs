//! The project's `.cargo/config.toml`. Cargo follows it by itself; these are the parts that the driver must know.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::data::Value;
use crate::system::{Result, capture, folders_up};

/// The nearest first.
pub fn files() -> Vec<PathBuf> {
    let paths = |folder: PathBuf| ["config", "config.toml"].map(|name| folder.join(".cargo").join(name));
    folders_up().into_iter().flat_map(paths).filter(|path| path.is_file()).collect()
}

/// The platform that tests are built for.
pub fn platform() -> Result<String> {
    let named = |path: &PathBuf| {
        let target = &Value::from_toml_file(path)["build"]["target"];
        let first = target.text().or(target.texts().next());
        first.map(String::from)
    };
    if let Some(platform) = files().iter().find_map(named) {
        return Ok(platform);
    }
    let about = capture(Command::new("rustc").arg("-vV"))?;
    Ok(about.lines().find_map(|line| line.strip_prefix("host: ")).unwrap_or_default().into())
}

/// The project keeps its dependencies' sources in a folder of its own.
pub fn is_vendored() -> bool {
    let has_folder = |(_, source): &(&str, &Value)| source["directory"].is_present();
    files().iter().any(|path| Value::from_toml_file(path)["source"].entries().iter().any(has_folder))
}

/// The command through which the project has its test programs started, or nothing.
pub fn runner(platform: &str) -> Result<Vec<String>> {
    let mut by_condition = Vec::new();
    for path in files() {
        for (key, table) in Value::from_toml_file(&path)["target"].entries() {
            let words = command(&table["runner"], &path);
            if !words.is_empty() && key == platform {
                return Ok(words);
            } else if !words.is_empty() && by_condition.is_empty() && key.starts_with("cfg(") {
                let facts = capture(Command::new("rustc").args(["--print=cfg", "--target", platform]))?;
                if holds(&mut key.replace(' ', "").as_str(), &facts) {
                    by_condition = words;
                }
            }
        }
    }
    Ok(by_condition)
}

fn command(value: &Value, file: &Path) -> Vec<String> {
    let words = value.text().unwrap_or_default().split_whitespace().chain(value.texts());
    let mut words: Vec<String> = words.map(Into::into).collect();
    if let Some(program) = words.first_mut().filter(|program| program.contains('/')) {
        // A path starts from the folder that holds `.cargo`.
        *program = file.ancestors().nth(2).unwrap_or(file).join(&program).display().to_string();
    }
    words
}

/// Evaluates the condition at the start of `text`, such as `cfg(all(unix,not(target_os="macos")))`, and moves past it.
fn holds(text: &mut &str, facts: &str) -> bool {
    let (word, rest) = text.split_at(text.find(['(', ')', ',']).unwrap_or(text.len()));
    let Some(inner) = rest.strip_prefix('(') else {
        *text = rest;
        return word == "true" || facts.lines().any(|fact| fact == word);
    };
    *text = inner;
    let mut parts = Vec::new();
    while !text.is_empty() && !text.starts_with(')') {
        parts.push(holds(text, facts));
        *text = text.trim_start_matches(',');
    }
    *text = text.get(1..).unwrap_or_default();
    match word {
        "any" => parts.contains(&true),
        "not" => !parts.contains(&true),
        _ => !parts.contains(&false),
    }
}
