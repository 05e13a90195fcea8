//! Projects with no package, which their framework's own tools load.

use serde_json::{Value, json};
use tenon_tests::run;

use crate::project::{Project, fixture, settings_for};
use crate::services::Services;
use crate::target::Target;
use crate::team::{REQUEST, TOPIC};

#[test]
fn crewai_runs_its_yaml_as_the_readme_says() {
    let target = Target { framework: "crewai", mode: "yaml_only" };
    let project = Project::render(&target.spec()).install();
    assert!(!project.path("src").exists());
    assert!(project.home.read("out/README.md").contains("uv run crewai run --definition crew.yaml\n"));
    let services = Services::start(&project);
    let model = target.model(&services);
    let crewai = |inputs: Value| {
        let mut command =
            project.command("uv", &["run", "crewai", "run", "--definition", "crew.yaml", "--inputs"]);
        run(command.arg(inputs.to_string()).envs(settings_for(&model)).env("UV_NO_SYNC", "1"))
    };

    crewai(json!({ "request": REQUEST, "topic": TOPIC })).exits(0).says(&target.answer("tools"));
    target.check(&project.spec, &model.received(), &services);
    crewai(json!({ "request": "REFUSE" })).exits(1).says("Wrong key.");
    project.passes_its_own_checks();
}

#[test]
fn orchestrate_loads_its_definitions_and_calls_their_tools() {
    let mut spec = Target { framework: "watsonx_orchestrate", mode: "yaml_only" }.spec();
    spec["llm"] = json!({ "provider": "watsonx" });
    let project = Project::render(&spec).install();
    project.passes_its_own_checks();

    let services = Services::start(&project);
    let calls: Vec<_> = services.calls(false).into_iter().map(|call| (call.tool, call.arguments)).collect();
    let mut python = project.command("python", &[]);
    let results = run(python.arg(fixture("orchestrate.py")).arg(json!(calls).to_string())).exits(0).json();
    services.check(&serde_json::from_value::<Vec<String>>(results).unwrap(), false);
    project.stayed_on_this_machine();
}
