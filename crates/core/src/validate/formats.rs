//! Whether a file of a known data format parses.

use regex::{Captures, Regex};
use serde::de::IgnoredAny;

use super::data::{check_yaml, is_yaml_template};
use crate::Finding;
use crate::paths::is_among;
use crate::spec::names::sentence;

const XML: &str =
    "xml xsd xsl xslt svg plist csproj fsproj vbproj props targets slnx resx xaml nuspec runsettings";
/// The starts of the names of JSON files whose readers allow comments.
const COMMENTED_JSON: &str = "tsconfig jsconfig appsettings launchSettings devcontainer deno. biome. tslint. typedoc. \
    turbo. pyrightconfig. global.json";

/// The first syntax error of a JSON, notebook, JSON Lines, YAML, TOML or XML file. Other files have none.
///
/// The message holds no position, so it stays the same when the fault only moves.
pub fn malformed(path: &str, text: &str) -> Option<Finding> {
    let text = crate::text::without_bom(text);
    let name = path.rsplit('/').next()?;
    let json = |text: &str| serde_json::from_str::<IgnoredAny>(text).err();
    let (format, line, cause) = match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        _ if path.contains("template") && ["{{", "{%", "<%"].iter().any(|mark| text.contains(mark)) => {
            return None;
        }
        ending if ending == "jsonc" || ending == "json" && allows_comments(path, name) => {
            let text = without_comments(text);
            json(&text)
                .filter(|_| !text.trim().is_empty())
                .map(|cause| ("JSON", cause.line(), cause.to_string()))?
        }
        "json" | "ipynb" | "geojson" | "webmanifest" => {
            json(text).map(|cause| ("JSON", cause.line(), cause.to_string()))?
        }
        "jsonl" | "ndjson" => {
            let mut lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
            lines.find_map(|(text, line)| Some(("JSON Lines", line, json(text)?.to_string())))?
        }
        "yaml" | "yml" if !is_yaml_template(text) => {
            check_yaml(text, false).err().map(|cause| ("YAML", cause.place.line as usize, cause.message))?
        }
        "toml" => {
            let cause = toml::de::DeTable::parse(text).err()?;
            let before = text.get(..cause.span().map_or(0, |span| span.start)).unwrap_or_default();
            ("TOML", before.matches('\n').count() + 1, cause.message().to_owned())
        }
        ending if is_among(XML, ending) => {
            let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
            match roxmltree::Document::parse_with_options(text, options).err()? {
                // A DTD in another file may declare it.
                roxmltree::Error::UnknownEntityReference(..) if text.contains("<!DOCTYPE") => return None,
                cause => ("XML", cause.pos().row as usize, cause.to_string()),
            }
        }
        _ => return None,
    };
    let message = format!("Not valid {format}. {}", sentence(without_position(&cause)));
    Some(Finding::error("syntax", message).in_file(path).on_line(line.max(1) as u32))
}

fn allows_comments(path: &str, name: &str) -> bool {
    path.split('/').any(|part| part.starts_with('.'))
        || COMMENTED_JSON.split_whitespace().any(|start| name.starts_with(start))
}

/// Also without commas before a closing bracket. Lines stay where they are.
fn without_comments(text: &str) -> String {
    [r"//.*|/\*(?s:.*?)\*/", r",(?<end>\s*[\]}])"].iter().fold(text.into(), |text: String, extra| {
        let pattern =
            Regex::new(&format!(r#"(?<text>"(?:\\.|[^"\\])*")|{extra}"#)).expect("the pattern is valid");
        let kept = |found: &Captures| match found.name("text").or(found.name("end")) {
            Some(kept) => kept.as_str().to_owned(),
            None => found[0].matches('\n').collect(),
        };
        pattern.replace_all(&text, kept).into()
    })
}

/// Parsers end a message with "at line 1 column 2" or "at 1:2".
fn without_position(cause: &str) -> &str {
    let is_position = |rest: &str| rest.trim_start_matches("line ").starts_with(|c: char| c.is_ascii_digit());
    cause.rsplit_once(" at ").filter(|(_, rest)| is_position(rest)).map_or(cause, |(start, _)| start)
}

#[cfg(test)]
mod tests {
    use super::malformed;

    #[test]
    fn each_format_is_parsed_and_the_message_does_not_move_with_the_fault() {
        for (path, sound, broken) in [
            ("a.json", "\u{feff}[1, 2]", "[1 2]"),
            ("a.ipynb", r#"{"cells": []}"#, r#"{"cells": ["a" "b"]}"#),
            (".github/a.json", "{\"a\": \"//,]\", /* b */ } // c", "{\"a\": 1 \"b\": 2}"),
            ("templates/a.toml", "a = {{ b }}", "a = "),
            ("a.jsonl", "{}\n\n[1]\n", "{"),
            ("a.yml", "a: 1\n---\na: 2", "a: b: c"),
            ("a.toml", "a = 1", "a = "),
            ("a.csproj", "<a><b/></a>", "<a><b></a>"),
            ("a.svg", "<!DOCTYPE a SYSTEM \"a.dtd\"><a>&nbsp;</a>", "<a>&nbsp;</a>"),
        ] {
            assert_eq!(malformed(path, sound), None);
            let [first, moved] = ["", "\n\n"].map(|gap| malformed(path, &format!("{gap}{broken}")).unwrap());
            assert_eq!((first.line, moved.line, first.message), (Some(1), Some(3), moved.message), "{path}");
        }
        for path in ["tsconfig.app.json", ".vscode/settings.json", "a.jsonc", "a.txt", "json"] {
            assert_eq!(malformed(path, "{ // note\n}"), None, "{path}");
        }
    }
}
