//! The same spec gives the same bytes.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use serde_json::Value;
use tenon_tests::{Home, binary, cache, run, tree};

use crate::{NEWSROOM, newsroom, spec_in};

/// Runs a command that takes a destination, and gives the folder's files and the ZIP.
fn made(home: &Home, command: &mut Command) -> (BTreeMap<String, Vec<u8>>, Vec<u8>) {
    run(command.args(["-o", "made", "--zip", "made.zip"])).exits(0);
    let made = (tree(&home.path("made")), fs::read(home.path("made.zip")).unwrap());
    fs::remove_dir_all(home.path("made")).unwrap();
    fs::remove_file(home.path("made.zip")).unwrap();
    made
}

/// A program under another clock, time zone and locale.
fn elsewhere(home: &Home, [clock, zone, locale]: [&str; 3]) -> Command {
    let (locales, name) = (cache("locales"), format!("{locale}.UTF-8"));
    if !locales.join(&name).join("LC_IDENTIFICATION").exists() {
        run(home.program("localedef").args(["-f", "UTF-8", "-i", locale]).arg(locales.join(&name))).exits(0);
    }
    let mut command = home.program("faketime");
    command
        .args(["--exclude-monotonic", "-m", clock])
        .env("TZ", zone)
        .env("LOCPATH", locales)
        .env("LC_ALL", name);
    command
}

#[test]
fn clocks_time_zones_and_locales_change_nothing() {
    // Before the first date that a ZIP can hold, and after the last of 32 bits. Turkish has its own capital of "i".
    let places = [
        (["1975-03-01 23:59:59", "America/Los_Angeles", "tr_TR"], "1975 Mart -0700"),
        (["2041-12-31 12:00:00", "Asia/Kathmandu", "de_DE"], "2041 Dezember +0545"),
    ];
    let home = newsroom();
    let prompt = "AN INVOICE TEAM IN CREWAI THAT READS PDFS, WRITES A BRIEF AND SAVES IT TO A FILE";
    for args in [
        &["render", "spec.yaml"][..],
        &["render", "spec.yaml", "--single-file"],
        &["new", prompt, "--no-llm"],
    ] {
        let expected = made(&home, &mut home.command(args));
        for (place, date) in places {
            run(elsewhere(&home, place).args(["date", "+%Y %B %z"])).exits(0).says(date);
            assert!(
                made(&home, elsewhere(&home, place).arg(binary("tenon")).args(args)) == expected,
                "{args:?} in {place:?}"
            );
        }
    }
}

#[test]
fn every_framework_and_mode_gives_the_same_bytes_in_every_run() {
    let (home, other) = (Home::new(), Home::new());
    let tools = "[web_search, pdf_reader, sql_query, file_writer, calculator, http_client]";
    for framework in home.tenon(&["frameworks", "--json"]).exits(0).json()["frameworks"].as_array().unwrap() {
        for mode in framework["modes"].as_array().unwrap() {
            let spec = format!(
                "{{name: team, framework: {}, artifact_mode: {mode}, template_tier: production, \
                 agents: [{{id: a, tools: {tools}}}], inputs: [z, y, x], \
                 tasks: [{{id: s, description: '{{x}} {{q}} {{p}}'}}, {{description: T}}, {{description: U, depends_on: [s]}}]}}",
                framework["id"]
            );
            let [first, second] = [&home, &other].map(|home| {
                home.write("spec.yaml", &spec);
                made(home, &mut home.command(&["render", "spec.yaml"]))
            });
            assert!(first == second, "{spec}");
        }
    }
}

fn with_keys_reversed(value: Value) -> Value {
    match value {
        Value::Object(fields) => {
            fields.into_iter().rev().map(|(key, value)| (key, with_keys_reversed(value))).collect()
        }
        Value::Array(items) => items.into_iter().map(with_keys_reversed).collect(),
        other => other,
    }
}

#[test]
fn every_saved_form_of_a_spec_gives_the_same_bytes() {
    let home = newsroom();
    let expected = made(&home, &mut home.command(&["render", "spec.yaml"]));
    home.tenon(&["render", "spec.yaml", "-o", "out"]).exits(0);
    let json = home.read("out/spec.json");
    let marked = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        marked(text).encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    let escape =
        |unit: u16| if unit < 128 { char::from(unit as u8).to_string() } else { format!("\\u{unit:04x}") };
    let forms = [
        ("plain.json", json.clone().into_bytes()),
        ("reordered.json", with_keys_reversed(spec_in(&home, "out")).to_string().into_bytes()),
        ("ascii.json", json.encode_utf16().map(escape).collect::<String>().into_bytes()),
        ("notepad.json", marked(&json).into_bytes()),
        ("powershell.json", utf16(&json, u16::to_le_bytes)),
        ("json-without-an-ending", json.into_bytes()),
        ("crlf.yml", NEWSROOM.replace('\n', "\r\n").into_bytes()),
        ("notepad.yaml", marked(NEWSROOM).into_bytes()),
        ("powershell.yaml", utf16(NEWSROOM, u16::to_le_bytes)),
        ("big endian.YAML", utf16(NEWSROOM, u16::to_be_bytes)),
        ("commented.txt", format!("# Notes\n---\n{NEWSROOM}...\n").into_bytes()),
    ];
    for (name, bytes) in forms {
        home.write(name, bytes);
        assert!(made(&home, &mut home.command(&["render", name])) == expected, "{name}");
    }
    for name in ["spec.yaml", "powershell.json"] {
        assert!(made(&home, &mut home.command(&["new", "--plan", name])) == expected, "{name}");
    }
}
