//! A project on the command line: as a package, as one script, and installed by pip.

use std::fs::File;
use std::path::Path;

use serde_json::{Value, json};
use tenon_tests::{Answer, Home, ScriptedModel, full, run};

use crate::project::{Project, settings_for};
use crate::services::Services;
use crate::target::Target;
use crate::team::{REQUEST, TOPIC, task_of};

pub fn on_the_command_line(target: Target) {
    let project = Project::render(&target.spec()).install();
    let services = Services::start(&project);
    let input = format!("--input=topic={TOPIC}");
    let mut printed = vec![("self", "aside"), ("run", "tools")];
    printed.extend(target.branches().then_some(("publish", "publish")));
    let printed: String =
        printed.iter().map(|(id, name)| format!("## {id}\n\n{}\n\n", target.answer(name))).collect();

    let model = target.model(&services);
    let mut command = project.python(&model, &[REQUEST, &input]);
    command.stdin(File::open(project.home.write("typed", "Yes\r\n")).unwrap());
    // As on Windows, where neither files nor pipes are UTF-8 unless a program says so.
    command.envs([("LC_ALL", "C.UTF-8"), ("PYTHONIOENCODING", "cp1252"), ("PYTHONWARNDEFAULTENCODING", "1")]);
    let ran = run(&mut command).exits(0).says("Finished the task join_up");
    assert_eq!(ran.stdout, printed);
    assert_eq!(ran.stderr.contains("May the task publish run?"), target.branches());
    let own_warning = |line: &&str| line.contains("/out/src/") && line.contains("Warning");
    assert_eq!(ran.stderr.lines().find(own_warning), None);
    target.check(&project.spec, &model.received(), &services);

    let model = target.model(&services);
    let refused = run(&mut project.python(&model, &["REFUSE"])).exits(1).says("Wrong key.");
    assert_eq!((&*refused.stdout, model.received().len()), ("", 1));

    if target.branches() {
        let model = target.model(&services);
        let unasked =
            run(&mut project.python(&model, &[])).exits(1).says("The task publish was not approved");
        let asked: Vec<_> = model.received().iter().map(task_of).collect();
        assert!(asked.contains(&"review".into()) && !asked.contains(&"publish".into()), "{asked:?}");
        assert_eq!(unasked.stdout, "");
    }

    // A script is the same for both of CrewAI's modes that have code.
    if target.mode == "code_only" {
        project.home.tenon(&["render", "spec.json", "-o", "script", "--single-file"]).exits(0);
        project.save_settings_as_utf16();
        let (model, script) = (target.model(&services), format!("../script/{}.py", project.package()));
        let mut command = project.command("python", &[&script, REQUEST, &input]);
        command.args(target.branches().then_some("--approve=publish")).envs(settings_for(&model));
        assert_eq!(run(&mut command).exits(0).stdout, printed);
        target.check(&project.spec, &model.received(), &services);
        if full() || target.framework == "react" {
            project.passes_the_linters(Path::new(&script));
        }
    }
    project.stayed_on_this_machine();
}

pub fn its_own_checks(target: Target) {
    Project::render(&target.spec()).install().passes_its_own_checks();
}

/// The tools' own tests are the same in every project, but for the generation of the MCP SDK.
#[test]
fn the_tools_pass_their_own_tests() {
    its_own_checks(Target { framework: "react", mode: "code_only" });
    let crew = Project::render(&Target { framework: "crewai", mode: "code_and_yaml" }.spec()).install();
    crew.passes_its_tests(&["tests/test_tool_mcp_client.py", "tests/test_tool_calls.py"]);
    crew.passes_the_linters(Path::new("."));
}

/// The least that a spec can say.
pub fn small(name: &str, framework: &str) -> Value {
    json!({
        "name": name, "framework": framework,
        "agents": [{ "id": "poet", "role": "Poet" }],
        "tasks": [{ "id": "write", "description": "Write about {topic}.", "agent_id": "poet" }],
    })
}

fn poet() -> ScriptedModel {
    ScriptedModel::start(|_| Answer::text("A poem."))
}

#[test]
fn a_script_installs_its_own_dependencies() {
    let mut spec = small("poems", "react");
    spec["inputs"] = json!([{ "name": "topic" }]);
    let (project, model) = (Project::render(&spec), poet());
    project.home.tenon(&["render", "spec.json", "-o", "script", "--single-file"]).exits(0);
    let script = |args: &[&str]| {
        run(project
            .uv(&["run", "poems.py"])
            .args(args)
            .current_dir(project.home.path("script"))
            .envs(settings_for(&model)))
    };
    script(&[]).exits(2).says("These inputs need a value: topic.");
    assert_eq!(script(&["the", "sea"]).exits(0).stdout, "A poem.\n");
    assert!(model.received()[0].text().contains("Write about the sea."));
}

#[test]
fn pip_installs_a_project_that_is_named_like_its_dependency() {
    let (project, model) = (Project::render(&small("OpenAI", "react")), poet());
    run(&mut project.uv(&["venv", "--seed"])).exits(0);
    let mut pip = project.home.program(project.path(".venv/bin/pip"));
    run(pip.args(["install", "--no-compile", "./out"])).exits(0);
    std::fs::remove_dir_all(project.path("src")).unwrap();

    assert_eq!(project.package(), "openai_app");
    assert_eq!(run(&mut project.python(&model, &[])).exits(0).stdout, "A poem.\n");
    assert!(model.received()[0].text().contains("Write about {topic}."));
}

#[test]
fn a_name_gives_way_only_to_its_own_frameworks_modules() {
    for (name, framework, package) in [
        ("agents", "openai_agents", "agents_app"),
        ("agents", "langgraph", "agents"),
        ("instructor", "crewai", "instructor_app"),
        ("local-server", "react", "local_server_app"),
        ("yaml", "langgraph", "yaml_app"),
    ] {
        assert_eq!(Project::render(&small(name, framework)).package(), package);
    }
}

#[test]
fn a_project_with_no_code_cannot_be_one_script() {
    let home = Home::new();
    home.write("spec.json", small("poems", "watsonx_orchestrate").to_string());
    home.tenon(&["render", "spec.json", "-o", "out", "--single-file"]).exits(2).says("langgraph");
    assert!(!home.path("out").exists());
}
