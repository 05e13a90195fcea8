use serde_json::{Value, json};

use super::schedule::{Graph, Step};
use super::*;
use crate::catalog::{Feature, Needs};
use crate::{Code, Templates};

fn spec_of(fields: Value, catalog: &Catalog) -> Spec {
    let mut spec = json!({
        "name": "team",
        "framework": "langgraph",
        "agents": [{ "id": "a", "role": "Author" }],
        "tasks": [{ "id": "t", "description": "Write.", "agent_id": "a" }],
    });
    spec.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    crate::spec::from_value(spec, catalog).unwrap_or_else(|error| panic!("{error}")).spec
}

fn catalog_with(files: &[(&str, &str)]) -> Catalog {
    Catalog::load(&Templates::built_in().overlaid(Files::of(files.iter().copied()).unwrap()))
}

/// Tasks from lines such as `c: a b <a`, where `<a` goes back to `a`.
fn tasks(lines: &[&str]) -> Spec {
    let task = |line: &&str| {
        let (id, rest) = line.split_once(':').unwrap();
        let (needs, back) = rest.split_once('<').map_or((rest, None), |(needs, back)| (needs, Some(back)));
        let mut task = json!({ "id": id, "description": id, "agent_id": "a", "depends_on": needs.split_whitespace().collect::<Vec<_>>() });
        if let Some(from) = back {
            task["choices"] = json!(["good", "bad"]);
            task["repeat"] = json!({ "from": from, "until": "good", "max": 3 });
        }
        task
    };
    spec_of(json!({ "tasks": lines.iter().map(task).collect::<Vec<_>>() }), &catalog_with(&[]))
}

fn waits(spec: &Spec) -> Vec<String> {
    let names = |steps: &[Step]| steps.iter().map(|step| step.task).collect::<Vec<_>>().join(" ");
    let places = Graph::new(&spec.tasks).places();
    spec.tasks
        .iter()
        .zip(places)
        .map(|(task, place)| format!("{}: {}", task.id, names(&place.waits_for)))
        .collect()
}

#[test]
fn every_combination_in_the_matrix_renders() {
    let catalog = catalog_with(&[]);
    for framework in &catalog.frameworks {
        for (index, provider) in framework.providers.iter().enumerate() {
            for &mode in &framework.modes {
                let tools: Vec<_> =
                    framework.tools.iter().filter(|tool| framework.has_tool(mode, tool)).collect();
                let serves = framework.has_feature(mode, Feature::ServeApi);
                let spec = spec_of(
                    json!({
                        "framework": framework.id, "artifact_mode": mode, "llm": { "provider": provider },
                        "template_tier": if index % 2 == 0 { "production" } else { "starter" },
                        "runtime": { "serve_api": serves, "mcp_wrapper": serves },
                        "agents": [{ "id": "a", "role": "Author", "tools": tools }],
                        "tools": tools.iter().map(|id| json!({ "id": id, "template": id })).collect::<Vec<_>>(),
                    }),
                    &catalog,
                );
                assert!(Needs::of(&spec).modes_in(framework).contains(&mode));
                let files = project(&spec, &catalog).unwrap_or_else(|error| panic!("{error}"));
                assert_eq!(files.contains_key("src/team/__main__.py"), mode != ArtifactMode::YamlOnly);
                assert_eq!(files.contains_key("Dockerfile"), index % 2 == 0);
                match single_file(&spec, &catalog) {
                    Ok(script) => assert!(script.text("team.py").unwrap().contains("# /// script\n")),
                    Err(error) => assert_eq!(
                        (&*error.code.to_string(), mode),
                        ("no_single_file", ArtifactMode::YamlOnly),
                        "{error}"
                    ),
                }
            }
        }
    }
}

#[test]
fn a_loop_takes_in_what_it_needs_and_holds_back_what_needs_it() {
    let spec =
        tasks(&["rules:", "draft:", "x: draft", "y: draft", "review: x y rules <draft", "post: draft"]);
    assert_eq!(
        waits(&spec),
        ["rules: ", "draft: rules", "x: draft", "y: draft", "review: x y", "post: review"]
    );
}

#[test]
fn loops_that_share_a_task_run_in_turn() {
    let spec = tasks(&["draft:", "legal: draft <draft", "style: draft <draft"]);
    assert_eq!(waits(&spec), ["draft: ", "legal: draft", "style: legal"]);
    assert_eq!(Graph::new(&spec.tasks).places()[2].redo, ["draft", "legal", "style"]);
}

#[test]
fn a_waiting_task_follows_each_run_of_concurrent_ones() {
    let spec = tasks(&["a:", "b:", "c: a", "d: a", "e: b", "f: c", "g: e"]);
    let turns = Graph::new(&spec.tasks).turns();
    let concurrent = turns.iter().filter(|turn| turn.concurrent).map(|turn| &*spec.tasks[turn.task_index].id);
    assert_eq!(concurrent.collect::<Vec<_>>(), ["a", "b", "d", "e"]);
    assert!(turns[1].agent_is_busy && !turns[0].agent_is_busy);
}

#[test]
fn an_id_never_takes_a_name_that_the_templates_use() {
    let catalog = catalog_with(&[]);
    let fields = json!({
        "agents": [{ "id": "create", "role": "R" }],
        "tasks": [{ "id": "t", "description": "D", "agent_id": "create" }],
    });
    let files = project(&spec_of(fields, &catalog), &catalog).unwrap();
    assert!(files.text("src/team/agents.py").unwrap().contains("def create_agent_(job"));
}

#[test]
fn an_id_that_names_its_kind_keeps_that_name_unless_another_needs_it() {
    let catalog = catalog_with(&[]);
    let agents = ["a", "a_agent", "news_agent"].map(|id| json!({ "id": id, "role": "R" }));
    let files = project(&spec_of(json!({ "agents": agents }), &catalog), &catalog).unwrap();
    for name in ["a_agent", "a_agent_agent", "news_agent"] {
        assert_eq!(files.text("src/team/agents.py").unwrap().matches(&format!("def {name}(")).count(), 1);
    }
}

#[test]
fn a_broken_template_is_named_with_its_line_and_spoils_no_other_framework() {
    let catalog = catalog_with(&[("frameworks/langgraph/always/notes.md.j2", "fine\n{{ nothing.here }}\n")]);
    let error = project(&spec_of(json!({}), &catalog), &catalog).unwrap_err();
    assert_eq!(error.code, Code::BrokenTemplate);
    assert!(error.message.contains("frameworks/langgraph/always/notes.md.j2:2"), "{error}");
    assert!(project(&spec_of(json!({ "framework": "react" }), &catalog), &catalog).is_ok());
}

#[test]
fn an_unsupported_spec_is_told_what_would_work() {
    let catalog = catalog_with(&[]);
    let mut spec = (*tasks(&["draft:", "review: draft <draft"])).clone();
    spec.framework = "crewai".into();
    let findings = catalog.check(&spec);
    let finding =
        findings.iter().find(|finding| finding.field.as_deref() == Some("tasks[1].repeat")).unwrap();
    assert!(
        finding.to_string().contains("These would work: langgraph (code_only), crewai_flow (code_only), ")
    );
}

#[test]
fn a_shared_module_joins_only_a_project_that_uses_it() {
    let catalog = catalog_with(&[]);
    let has = |fields: Value| {
        let files = project(&spec_of(fields, &catalog), &catalog).unwrap();
        ["job", "chat", "state", "typed"].map(|module| files.contains_key(&*format!("src/team/{module}.py")))
    };
    assert_eq!(has(json!({})), [true, false, false, false]);
    assert_eq!(has(json!({ "runtime": { "chat": true } })), [true, true, true, false]);
}

#[test]
fn the_diagram_shows_each_field() {
    let spec =
        crate::spec::load("", include_str!("../../../../tests/frameworks/fixtures/desk.yaml")).unwrap();
    insta::assert_snapshot!(mermaid(&crate::spec::normalise(&spec, &catalog_with(&[])).unwrap().spec));
}

#[test]
fn no_template_tests_a_providers_id() {
    let templates = Templates::built_in();
    let tests = regex::regex!(r"provider\.id\s*(==|!=|in |not in )");
    let found: Vec<_> =
        templates.files().texts().filter(|(_, text)| tests.is_match(text)).map(|(path, _)| path).collect();
    assert_eq!(found, [] as [&ProjectPath; 0]);
}
