use serde_json::{Value, json};

use crate::catalog::Catalog;
use crate::spec::{Normalised, from_value, load, normalise};
use crate::{Error, Templates};

fn catalog() -> Catalog {
    Catalog::load(&Templates::built_in())
}

/// A spec with one agent and one task, under the fields given.
fn with(fields: Value) -> Value {
    let mut spec = json!({
        "name": "team", "framework": "langgraph", "llm": { "provider": "openai", "model": "m" },
        "agents": [{ "id": "a", "role": "R", "goal": "G" }],
        "tasks": [task("t", json!({}))],
    });
    spec.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    spec
}

fn task(id: &str, fields: Value) -> Value {
    let mut task = json!({ "id": id, "description": "D", "agent_id": "a", "expected_output": "E" });
    task.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    task
}

/// Also checks that the result is a fixed point, in both of its saved forms.
#[track_caller]
fn accepted(spec: Value) -> Normalised {
    let catalog = catalog();
    let first = from_value(spec, &catalog).unwrap_or_else(|error| panic!("{error}"));
    for text in [first.spec.to_json(), first.spec.to_yaml()] {
        let second = normalise(&load("", &text).unwrap(), &catalog).unwrap();
        assert_eq!((&second.spec, &second.repairs[..]), (&first.spec, &[][..]), "{text}");
    }
    first
}

fn refused(text: &str) -> Error {
    load("s.yaml", text).and_then(|raw| normalise(&raw, &catalog())).unwrap_err()
}

fn repairs(normalised: &Normalised) -> Vec<String> {
    normalised.repairs.iter().map(ToString::to_string).collect()
}

#[test]
fn a_complete_spec_needs_no_repair() {
    let normalised = accepted(with(json!({})));
    assert_eq!((normalised.repairs, normalised.warnings), (vec![], vec![]));
}

#[test]
fn the_least_that_is_required_is_enough() {
    let spec = json!({
        "name": "x", "framework": "watsonx Orchestrate",
        "agents": [{ "role": "Fact Checker" }], "tasks": [{ "description": "Check." }],
    });
    let Normalised { spec, repairs, .. } = accepted(spec);
    assert_eq!((&*spec.agents[0].id, &*spec.tasks[0].agent_id), ("fact_checker", "fact_checker"));
    assert_eq!((spec.artifact_mode.as_str(), &*spec.llm.provider), ("yaml_only", "watsonx"));
    let fields: Vec<_> = repairs.iter().map(|repair| &*repair.field).collect();
    for field in ["framework", "agents[0].id", "agents[0].goal", "tasks[0].agent_id", "artifact_mode", "llm"]
    {
        assert!(fields.contains(&field), "{field} in {fields:?}");
    }
}

#[test]
fn awkward_ids_are_renamed_and_their_references_follow() {
    let normalised = accepted(with(json!({ "tasks": [
        task("my-task", json!({})),
        task("my_task", json!({})),
        task("class", json!({ "depends_on": ["my-task"] })),
        task("1st", json!({ "depends_on": ["my_task", "CLASS", "class"], "agent_id": "A" })),
    ] })));
    let tasks = &normalised.spec.tasks;
    let ids: Vec<_> = tasks.iter().map(|task| &*task.id).collect();
    assert_eq!(ids, ["my_task_2", "my_task", "class_task", "task_1st"]);
    assert_eq!(tasks[2].depends_on, ["my_task_2"]);
    assert_eq!(tasks[3].depends_on, ["my_task", "class_task"]);
    assert!(repairs(&normalised).contains(&r#"tasks[2].id: Changed "class" to "class_task"."#.into()));
}

#[test]
fn a_name_becomes_a_package_that_shadows_nothing() {
    for (name, package) in [
        ("Research Team", "research_team"),
        ("json", "json_app"),
        ("test", "test_app"),
        ("class", "class_app"),
        ("3d-print", "app_3d_print"),
        ("team-", "team"),
        ("Équipe", "equipe"),
    ] {
        let normalised = accepted(with(json!({ "name": name })));
        assert_eq!((normalised.spec.package(), normalised.repairs.len()), (package, 1));
    }
}

#[test]
fn a_renamed_input_keeps_its_placeholders_and_makes_no_new_one() {
    let spec = accepted(with(json!({
        "inputs": [{ "name": "User Name", "default": "" }, { "name": "Topic" }],
        "tasks": [task("t", json!({ "description": "{User Name}, {Topic}, {topic} and {{Topic}}" }))],
    })))
    .spec;
    assert_eq!(spec.tasks[0].description, "{user_name}, {topic_2}, {topic} and {{topic_2}}");
    assert_eq!(spec.inputs[0].default.as_deref(), Some(""));
}

#[test]
fn unquoted_yaml_is_read_as_its_field_needs() {
    let text = "name: x\nversion: 1.10\nframework: LangGraph\nllm: ollama/qwen3:8b\nagents:\n  a: {role: 007}\ntasks:\n\
        - {id: 1, description: Pick, choices: [yes, no]}\n\
        - {description: Go, when: {task: 1, is: NO}, approval: yes, expectedOutput: E}\n";
    let spec = normalise(&load("", text).unwrap(), &catalog()).unwrap().spec;
    assert_eq!((&*spec.version, &*spec.agents[0].role, &*spec.llm.model), ("1.10", "007", "qwen3:8b"));
    let second = &spec.tasks[1];
    assert_eq!((&*second.when.as_ref().unwrap().is, second.approval), ("no", true));
    assert_eq!((&second.depends_on[..], &*second.expected_output), (&["task_1".to_owned()][..], "E"));
    accepted(spec.to_value());
}

#[test]
fn tools_are_declared_filled_in_and_listed_when_they_are_stubs() {
    let spec = accepted(with(json!({
        "agents": [{ "id": "a", "tools": ["Web Search", "file_writer", "send-mail"] }],
        "tools": [{ "id": "save", "template": "file-writer" }, { "id": "send-mail", "template": "custom" }],
    })))
    .spec;
    assert_eq!(spec.agents[0].tools, ["web_search", "save", "send_mail"]);
    assert_eq!(spec.tools[0].inputs["output_dir"], "output");
    assert_eq!(spec.unmet, ["The tool send_mail is a stub: write its function."]);
}

#[test]
fn what_has_no_effect_is_a_warning() {
    let normalised = accepted(with(json!({
        "$schema": "spec.schema.json", "colour": "red",
        "agents": [{ "id": "a", "verbose": true }, { "id": "idle" }], "tools": ["calculator"],
    })));
    let fields: Vec<_> = normalised.warnings.iter().filter_map(|warning| warning.field.as_deref()).collect();
    assert_eq!(fields, ["colour", "agents[0].verbose", "agents[1]", "tools[0]"]);
}

#[test]
fn what_has_several_meanings_is_refused_at_its_place() {
    let head = "name: x\nframework: langgraph\nagents: [{id: a}, {id: b}]\n";
    let one = "- {id: t, description: D, agent_id: a";
    for (rest, expected) in [
        (
            "tasks:\n- {id: s, description: D, agent_id: a, depends_on: [u]}\n\
             - {id: t, description: D, agent_id: a, depends_on: [u]}\n\
             - {id: u, description: D, agent_id: a, depends_on: [t]}",
            "s.yaml:6:52: tasks[1].depends_on: These tasks wait for each other in a cycle: t -> u -> t.",
        ),
        (&format!("tasks:\n{one}, depends_on: [t]}}"), "cycle: t -> t."),
        (
            &format!("tasks:\n{one}}}\ntools:\n- id: s\n  template: web_serch"),
            r#"s.yaml:8:13: tools[0].template: There is no tool "web_serch". Did you mean "web_search"?"#,
        ),
        (
            "tasks:\n- {id: t, description: D, agent_id: c}",
            r#"5:37: tasks[0].agent_id: There is no agent "c"."#,
        ),
        ("tasks:\n- {id: t, description: D}", "tasks[0].agent_id: This is required."),
        (
            "tasks:\n- {id: t, descripton: D, agent_id: a}",
            "5:11: tasks[0].descripton: There is no such field. Did",
        ),
        (&format!("tasks:\n{one}}}\n{one}}}"), r#"6:8: tasks[1].id: "t" is already the id of tasks[0]."#),
        ("tasks:\n- id: t\n  agent_id: a\n  description: {topic}", "This must be text, but is a mapping."),
        ("tasks: []", "4:8: tasks: A spec needs at least one task."),
        ("tasks: [do it]", "tasks[0]: This must be a mapping"),
        (&format!("tasks:\n{one}}}\nllm: {{temperature: 3}}"), "Write a number from 0 to 2."),
        (&format!("tasks:\n{one}}}\nruntime: {{mcp_port: 70000}}"), "from 1 to 65535."),
        (&format!("tasks:\n{one}}}\nartifact_mode: yaml_only"), "6:16: artifact_mode: LangGraph has no mode"),
        (&format!("tasks:\n{one}, when: {{task: t, is: x}}}}"), "has no choices to branch on."),
        (&format!("tasks:\n{one}, choices: [ok], repeat: {{from: t, until: ok}}}}"), "at least two choices."),
        (&format!("tasks:\n{one}, choices: [ok, OK]}}"), "differ only in letter case."),
        (
            &format!(
                "tasks:\n{one}, choices: [x, y], repeat: {{from: u, until: x}}}}\n- {{id: u, description: D, agent_id: b}}"
            ),
            r#"tasks[0].repeat.from: "t" cannot go back to "u""#,
        ),
    ] {
        let error = refused(&format!("{head}{rest}"));
        assert!(error.to_string().contains(expected), "{rest}\n{error}");
        assert_eq!(error.message, "s.yaml has 1 error.", "{error}");
    }
    assert!(refused("").to_string().contains("The spec is empty."));
    assert_eq!(refused("description: nothing else").findings.len(), 4);
}

#[test]
fn the_longest_chain_is_sorted_or_refused_without_recursion() {
    let chain = |length: usize, end: &[&str]| {
        let link = |n: usize| task(&format!("t{n}"), json!({ "depends_on": [format!("t{}", n + 1)] }));
        let last = task(&format!("t{length}"), json!({ "depends_on": end }));
        with(json!({ "tasks": (1..length).map(link).chain([last]).collect::<Vec<_>>() }))
    };
    let normalised = accepted(chain(2_000, &[]));
    assert_eq!((&*normalised.spec.tasks[0].id, &*normalised.spec.tasks[1_999].id), ("t2000", "t1"));
    assert!(from_value(chain(2_000, &["t1"]), &catalog()).unwrap_err().to_string().contains("t2000 -> t1."));
    assert!(from_value(chain(2_001, &[]), &catalog()).unwrap_err().message.contains("2,000 tasks"));
    let crowd = with(json!({ "agents": vec![json!({ "role": "R" }); 501] }));
    assert!(from_value(crowd, &catalog()).unwrap_err().message.contains("500 agents"));
}

#[test]
fn a_loop_holds_only_the_tasks_between_its_ends() {
    let repeat = json!({ "from": "draft", "until": "good" });
    let spec = accepted(with(json!({ "tasks": [
        task("facts", json!({})),
        task("draft", json!({ "depends_on": ["facts"] })),
        task("aside", json!({ "depends_on": ["draft"] })),
        task("polish", json!({ "depends_on": ["draft"] })),
        task("review", json!({ "depends_on": ["polish", "facts"], "choices": ["good", "bad"], "repeat": repeat })),
    ] })))
    .spec;
    let places = crate::render::schedule::Graph::new(&spec.tasks).places();
    assert_eq!(places[4].redo, ["draft", "polish", "review"]);
}

#[test]
fn a_text_that_the_framework_would_rewrite_gets_a_warning() {
    let warnings = |mode: &str| {
        let tasks = [task("t", json!({ "description": "List the {tools}." }))];
        accepted(with(json!({ "framework": "crewai", "artifact_mode": mode, "tasks": tasks }))).warnings
    };
    assert!(matches!(&warnings("yaml_only")[..], [only] if only.message.contains("{tools}")));
    assert_eq!(warnings("code_only"), []);
}

fn claims() -> Value {
    json!({ "type": "object", "properties": { "claims": { "type": "array" }, "total": { "type": "number" } } })
}

#[test]
fn a_list_is_found_and_waited_for() {
    let spec = accepted(with(json!({ "tasks": [
        task("pay", json!({ "for_each": { "task": "Read It" }, "output": { "type": "integer" } })),
        task("Read It", json!({ "output": claims().to_string() })),
        task("log", json!({ "for_each": { "task": "pay", "max": 2 }, "guardrail": "Name nobody." })),
    ] })))
    .spec;
    let [read, pay, log] = &spec.tasks[..] else { panic!("{spec:?}") };
    assert_eq!(json!(read.output), claims());
    assert_eq!(
        json!([pay.depends_on, pay.for_each]),
        json!([["read_it"], { "task": "read_it", "field": "claims", "max": 100 }])
    );
    assert_eq!(json!(log.for_each), json!({ "task": "pay", "field": "", "max": 2 }));
    assert_eq!(json!(log.guardrail), json!({ "rule": "Name nobody.", "max": 3 }));
}

#[test]
fn a_schema_is_read_as_yaml_and_powershell_save_it() {
    let text = "name: x\nframework: react\nagents: [{id: a}]\ntasks:\n- description: D\n  output:\n    type: Object\n    \
        required: price\n    properties:\n      price: {type: [number, null], minimum: 0.50, description: 2024}\n      \
        paid: boolean\n      size: {enum: [no, 1]}\n";
    let spec = normalise(&load("", text).unwrap(), &catalog()).unwrap().spec;
    let properties = json!({
        "paid": { "type": "boolean" }, "size": { "enum": ["no", 1] },
        "price": { "type": ["number", "null"], "minimum": 0.5, "description": "2024" },
    });
    assert_eq!(
        json!(spec.tasks[0].output),
        json!({ "type": "object", "required": ["price"], "properties": properties })
    );
    accepted(spec.to_value());
}

#[test]
fn a_schema_that_would_check_nothing_or_could_not_be_met_is_refused() {
    let object = |properties: Value| json!({ "type": "object", "properties": properties });
    for (fields, expected) in [
        (json!({ "output": { "name": "string" } }), "tasks[1].output.name: JSON Schema has no such keyword"),
        (json!({ "output": { "type": "object", "propertes": {} } }), "Did you mean properties?"),
        (
            json!({ "output": object(json!({ "a": { "type": "text" } })) }),
            r#"properties.a.type: There is no type "text""#,
        ),
        (
            json!({ "output": { "properties": { "a": {} }, "required": ["b"] } }),
            r#"There is no property "b""#,
        ),
        (json!({ "output": object(json!({ "a": { "required": true } })) }), "Write a list of names"),
        (json!({ "output": { "$ref": "https://example.com/a.json" } }), "a place in this schema"),
        (json!({ "output": { "type": "array", "minItems": -1 } }), "Write a whole number"),
        (json!({ "output": "{\"type\": " }), "This is not JSON"),
        (json!({ "output": { "type": "array" }, "choices": ["a", "b"] }), "no place for the task's choice"),
        (json!({ "for_each": { "task": "t" } }), r#"The task "t" has no typed answer with a list"#),
        (
            json!({ "for_each": { "task": "read", "field": "total" } }),
            r#"There is no list "total". Use one of: claims"#,
        ),
        (json!({ "for_each": { "task": "read" }, "choices": ["a", "b"] }), "cannot make one choice"),
        (json!({ "guardrail": { "max": 2 } }), "tasks[1].guardrail.rule: This is required"),
    ] {
        let spec = with(json!({ "tasks": [task("read", json!({ "output": claims() })), task("t", fields)] }));
        let error = from_value(spec, &catalog()).unwrap_err();
        assert!(error.to_string().contains(expected) && error.findings.len() == 1, "{error}");
    }
    let tool =
        |parameters| json!({ "tools": [{ "id": "mail", "template": "custom", "parameters": parameters }] });
    for (fields, expected) in [
        (tool(json!({ "type": "string" })), "A tool's arguments are an object"),
        (tool(object(json!({ "from": {} }))), "Call it from_value"),
        (json!({ "agents": [{ "id": "a", "handoffs": ["a"] }] }), "cannot pass work on to itself"),
        (
            json!({ "agents": [{ "id": "a", "handoffs": ["b"] }] }),
            r#"agents[0].handoffs[0]: There is no agent "b""#,
        ),
        (json!({ "evals": [{ "input": "Hello" }] }), "evals[0].expect: This is required"),
    ] {
        let error = from_value(with(fields), &catalog()).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn an_agent_that_is_handed_work_is_not_idle() {
    let agents = json!([{ "id": "a", "handoffs": ["Fact Checker"] }, { "id": "Fact Checker" }]);
    let normalised = accepted(with(json!({ "agents": agents })));
    assert_eq!(
        (&normalised.spec.agents[0].handoffs[..], normalised.warnings),
        (&["fact_checker".into()][..], vec![])
    );
}
