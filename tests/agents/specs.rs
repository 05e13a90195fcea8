//! What the normaliser repairs and refuses, as the commands report it.

use serde_json::json;
use tenon_tests::{Home, tree};

use crate::{NEWSROOM, each, spec_in};

const SLOPPY: &str = "\
name: JSON
framework: Lang Graph
colour: red
agents:
  - {id: class, role: Writer, goal: Write.}
tasks:
  - {id: 1st-draft, description: Draft., agent_id: class}
  - {id: my-task, description: Edit., agent_id: Class, depends_on: [1st-draft]}
  - {id: my_task, description: Finish., agent_id: class, depends_on: [my-task]}
";

#[test]
fn repairs_are_listed_in_the_output_and_never_in_the_project() {
    let home = Home::new();
    home.write("spec.yaml", SLOPPY);
    for (command, folder) in [(&["render"][..], "rendered"), (&["new", "--plan"], "built")] {
        let ran =
            home.tenon(&[command, &["spec.yaml", "-o", folder, "--json"]].concat()).exits(0).says("colour");
        let report = ran.json();
        for field in ["name", "framework", "agents[0].id", "tasks[0].id", "tasks[1].id", "tasks[1].agent_id"]
        {
            assert!(each(&report["repairs"], "field").contains(&field), "{field} in {report:#}");
        }
        let spec = spec_in(&home, folder);
        assert_eq!(each(&spec["tasks"], "id"), ["task_1st_draft", "my_task_2", "my_task"]);
        assert_eq!(spec["tasks"][2]["depends_on"], json!(["my_task_2"]));
        assert!(home.path(&format!("{folder}/src/json_app/__main__.py")).is_file());
    }
    home.tenon(&["validate", "spec.yaml"])
        .exits(0)
        .says("repaired: agents[0].id: Changed \"class\" to \"class_agent\".");

    let clean = home.tenon(&["render", "rendered/spec.json", "-o", "clean", "--json"]).exits(0).json();
    assert_eq!(clean["repairs"], json!([]));
    assert!(tree(&home.path("clean")) == tree(&home.path("rendered")));
}

#[test]
fn what_has_no_one_meaning_is_refused_at_its_line_and_column() {
    let faults = [
        (
            "expected_output: Notes.",
            "depends_on: [review]",
            "spec.yaml:31:17: tasks[0].depends_on: These tasks wait for each other in a cycle: research -> review -> draft -> research.",
        ),
        (
            "template: web_search",
            "template: web_serch",
            "spec.yaml:52:15: tools[0].template: There is no tool \"web_serch\". Did you mean \"web_search\"?",
        ),
        (
            "depends_on: [research]",
            "depend_on: [research]",
            "spec.yaml:36:5: tasks[1].depend_on: There is no such field.",
        ),
        (
            "framework: langgraph",
            "framework: crewai",
            "These would work: langgraph (code_only), crewai_flow (code_only), ",
        ),
        ("goal: Find facts.", "goal: Find: facts.", "spec.yaml:19:15: "),
    ];
    for (before, after, expected) in faults {
        let home = Home::new();
        home.write("spec.yaml", NEWSROOM.replace(before, after));
        home.tenon(&["render", "spec.yaml", "-o", "out"]).exits(2).says(expected);
        home.tenon(&["new", "--plan", "spec.yaml", "-o", "out"]).exits(2).says(expected);
        home.tenon(&["validate", "spec.yaml"]).exits(1).says("Verdict: failing").says(expected);
        assert!(!home.path("out").exists());
    }
}

#[test]
fn the_largest_spec_renders_and_a_larger_one_names_the_limit() {
    let home = Home::new();
    let write = |agents: usize, tasks: usize| {
        let task = |n: usize| {
            let earlier: Vec<_> = n.checked_sub(1).iter().map(|n| format!("t{n}")).collect();
            json!({ "id": format!("t{n}"), "description": "Work.", "agent_id": format!("a{}", n % agents), "depends_on": earlier })
        };
        let agents: Vec<_> = (0..agents).map(|n| json!({ "id": format!("a{n}") })).collect();
        let tasks: Vec<_> = (0..tasks).map(task).collect();
        home.write(
            "spec.json",
            json!({ "name": "crowd", "framework": "langgraph", "agents": agents, "tasks": tasks })
                .to_string(),
        );
    };
    for (agents, tasks, limit) in [(501, 501, "500 agents"), (1, 2_001, "2,000 tasks")] {
        write(agents, tasks);
        home.tenon(&["render", "spec.json", "-o", "out"]).exits(2).says(limit);
    }
    write(500, 2_000);
    assert_eq!(
        home.tenon(&["render", "spec.json", "-o", "out", "--json"]).exits(0).json()["verdict"],
        "validated"
    );
}
