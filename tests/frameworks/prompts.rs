//! From a prompt to a running project, with no model to plan it.

use tenon_tests::{Answer, Home, ScriptedModel, run};

use crate::project::Project;

fn researches_and_writes(name: &str, framework: &str) {
    let home = Home::new();
    let prompt = format!("A {name} team where one agent researches a topic and another writes a brief");
    let made = home.tenon(&["new", &prompt, "--no-llm", "-o", "out", "--json"]).exits(0).json();
    assert_eq!(made["verdict"], "validated");
    assert!(home.read("out/README.md").contains("```mermaid\nflowchart"));
    let project = Project::in_home(home).install();
    assert_eq!(project.spec["framework"], framework);

    let mut answers = ["Bees dance.", "A brief on bees."].into_iter();
    let model = ScriptedModel::start(move |_| Answer::text(answers.next().unwrap_or("One too many.")));
    assert_eq!(run(&mut project.python(&model, &["honey bees"])).exits(0).stdout, "A brief on bees.\n");
    let texts: Vec<_> = model.received().iter().map(|request| request.text().to_lowercase()).collect();
    let [research, write] = &texts[..] else { panic!("{texts:#?}") };
    assert!(research.contains("research") && research.contains("honey bees"), "{research}");
    assert!(write.contains("brief") && write.contains("bees dance."), "{write}");
    project.passes_its_own_checks();
}

#[test]
fn a_langgraph_team() {
    researches_and_writes("LangGraph", "langgraph");
}

#[test]
fn a_crewai_team() {
    researches_and_writes("CrewAI", "crewai");
}
