//! The command line in a terminal, in a pipe and in a shell.

use std::process::{Command, Stdio};

use serde_json::json;
use tenon_tests::{Answer, Home, Ran, ScriptedModel, binary, repository, run};

use crate::{TEAM, spec};

/// A shell in which `tenon` is the built binary.
fn shell(home: &Home, program: &str) -> Command {
    let mut command = home.program(program);
    let path = format!("{}:{}", binary("tenon").parent().unwrap().display(), std::env::var("PATH").unwrap());
    command.env("PATH", path).env("TERM", "xterm").env("SHELL", "/bin/sh");
    command.env_remove("NO_COLOR").env_remove("CLICOLOR").env_remove("CLICOLOR_FORCE");
    command
}

/// Runs a shell line on a pseudo-terminal, at which `typed` is typed.
pub fn on_terminal(home: &Home, line: &str, typed: &str) -> Ran {
    let keys = std::fs::File::open(home.write("typed", typed)).unwrap();
    run(shell(home, "script").args(["-qec", &format!("stty cols 100; {line}"), "/dev/null"]).stdin(keys))
}

fn has_style(text: &str) -> bool {
    text.split("\x1b[")
        .skip(1)
        .any(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').starts_with('m'))
}

#[test]
fn a_terminal_gets_a_live_line_and_a_pipe_plain_lines_and_no_color_is_obeyed() {
    let home = Home::new();
    let new = format!("tenon new '{TEAM}' --no-llm");
    assert!(on_terminal(&home, &new, "").exits(0).says("Rendering").stdout.contains("\x1b[2K"));
    let piped = run(shell(&home, "sh").args(["-c", &new])).exits(0);
    assert!(piped.stderr.lines().any(|line| line == "Rendering") && !piped.stderr.contains(['\x1b', '\r']));
    for line in ["tenon --help", "tenon new --wrong"] {
        assert!(has_style(&on_terminal(&home, line, "").stdout), "{line}");
    }
    for line in ["tenon --help", "tenon new --wrong", "tenon show nothing", "tenon list", &new] {
        assert!(!has_style(&on_terminal(&home, &format!("NO_COLOR=1 {line}"), "").stdout), "{line}");
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_a_disk_with_no_space_is_not() {
    let home = Home::new();
    home.write("spec.json", spec("piped").to_string());
    home.tenon(&["new", "--plan", "spec.json"]).exits(0);
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    for line in [
        "list",
        "list --json",
        "show piped README.md",
        "export piped --patch",
        "schema",
        "completions bash",
        "serve --openapi",
        "--help",
    ] {
        let args: Vec<_> = line.split(' ').collect();
        assert_eq!(run(home.command(&args).stdout(closed())).exits(0).stderr, "", "{line}");
    }
    run(home.command(&["new", "--plan", "spec.json", "-o", "out"]).stdout(closed()).stderr(closed()))
        .exits(0);
    assert!(home.path("out/README.md").exists());
    run(home.command(&["schema"]).stdout(std::fs::File::create("/dev/full").unwrap()))
        .exits(2)
        .says("Cannot write");
}

#[test]
fn completions_complete() {
    let home = Home::new();
    let complete = |words: &str| {
        let line = format!(
            "source <(tenon completions bash); COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _tenon tenon \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"; echo \"${{COMPREPLY[*]}}\""
        );
        run(shell(&home, "bash").args(["-c", &line])).exits(0).stdout
    };
    assert_eq!(
        ["tenon val", "tenon new --fram", "tenon plan --format m"].map(complete),
        ["validate\n", "--framework\n", "mermaid\n"]
    );
    for name in ["zsh", "fish", "powershell", "elvish"] {
        home.tenon(&["completions", name]).exits(0).says("max-runs");
    }
}

#[test]
fn every_command_has_an_example_whose_options_exist() {
    let home = Home::new();
    let help = home.tenon(&["--help"]).exits(0).stdout;
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names: Vec<_> = listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    assert!(names.len() > 25, "{names:?}");
    for name in names.into_iter().filter(|name| *name != "help") {
        let help = home.tenon(&[name, "--help"]).exits(0).stdout;
        let examples = help.split_once("\nExample").unwrap_or_else(|| panic!("{name} has no example")).1;
        let examples: Vec<_> =
            examples.lines().filter_map(|line| Some(line.split_once(&format!("tenon {name}"))?.1)).collect();
        assert!(!examples.is_empty(), "{name}'s example is of another command");
        for example in examples {
            // Arguments are read in order, so a wrong one is refused before `--help` is seen.
            let own = [" -- ", " > ", " < ", " | ", " #"]
                .iter()
                .fold(example, |rest, mark| rest.split(mark).next().unwrap());
            run(shell(&home, "sh").args(["-c", &format!("tenon {name} {own} --help")]))
                .exits(0)
                .says("Usage:");
        }
    }
}

#[test]
fn the_script_in_the_api_manual_runs_as_written() {
    let page = std::fs::read_to_string(repository().join("docs/api.md")).unwrap();
    let script = page.split_once("```sh\n").and_then(|(_, rest)| rest.split_once("```")).unwrap().0;
    let home = Home::new();
    let mut bash = shell(&home, "bash");
    bash.env("no_proxy", "127.0.0.1")
        .args(["-ec", &format!("trap 'kill $! 2>/dev/null || :' EXIT\n{script}")]);
    assert_eq!(run(&mut bash).exits(0).stdout, "validated\n");
    home.tenon(&["import", "team.zip"]).exits(0);
}

#[test]
fn a_plan_prints_as_mermaid() {
    let home = Home::new();
    let spec = home.tenon(&["plan", TEAM, "--no-llm"]).exits(0).json();
    let diagram = home.tenon(&["plan", TEAM, "--no-llm", "--format", "mermaid"]).exits(0).stdout;
    assert!(diagram.starts_with("flowchart TD\n") && diagram.ends_with("    t0 --> t1\n"), "{diagram}");
    assert!(
        spec["agents"]
            .as_array()
            .unwrap()
            .iter()
            .all(|agent| diagram.contains(agent["role"].as_str().unwrap()))
    );

    let model = ScriptedModel::start(|_| {
        Answer::json(json!({
            "name": "adder",
            "objective": "Add numbers",
            "requirements": [{ "id": "R1", "text": "add(a, b) returns the sum" }],
            "files": [
                { "path": "src/adder/sums.py", "purpose": "The \"sum\"", "interface": "def add(a, b): ...", "requirements": ["R1"] },
                { "path": "src/adder/cli.py", "purpose": "Arguments", "interface": "def main(): ...", "uses": ["src/adder/sums.py"] },
            ],
        }))
    });
    let mut command = home.command(&["plan", "A Python tool that adds numbers", "--format", "mermaid"]);
    run(command.args(model.args()))
        .exits(0)
        .says("f0[\"src/adder/sums.py<br/>The #34;sum#34;<br/>R1\"]")
        .says("f1 --> f0");
}

#[test]
fn with_a_terminal_and_no_prompt_new_asks() {
    let home = Home::new();
    home.write("taken/notes.txt", "mine");
    let answers = format!("\n{TEAM}\n\ncrew\nPydantic\ntaken\n  my team \n");
    let asked = on_terminal(&home, "tenon new", &answers).exits(0);
    asked.says("[agents]").says("[langgraph]").says("Type one of those").says("validated");
    assert!(home.read("my team/spec.json").contains("pydantic_ai"));
    assert_eq!(tenon_tests::tree(&home.path("taken")).len(), 1);

    let asked =
        on_terminal(&home, "tenon new --framework react --zip team.zip", &format!("{TEAM}\n")).exits(0);
    assert!(!asked.stdout.contains("Framework (") && home.path("team.zip").exists());
    on_terminal(&home, "tenon new", "\x04").exits(2).says("nothing was made");
    home.tenon(&["new"]).exits(2).says("The prompt is empty.");
    assert_eq!(home.tenon(&["list", "--json"]).json().as_array().unwrap().len(), 2);
}
