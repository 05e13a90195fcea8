//! A spec with every field set loses nothing when it is saved, refined or renamed.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use super::CATALOG;
use crate::planner::{ModelPlanner, reply};
use crate::spec::{self, ProjectSpec, json_schema};

const TEXT: [&str; 14] =
    ["a", "Zoë", " ", "\n", "\"", "'", ": ", " #", "[1]", "{other}", "\\", "null", "研究", "🙂"];
const AWKWARD: [&str; 10] =
    ["Lead Writer", "class", "1st", "Café", "研究", "a.b", "__x__", "fooBar", "None?", "it's-ok"];

/// The ids of three agents, three tasks and two tools, and an input's name.
type Ids = [String; 9];

fn whole(ids: &Ids, seed: u64) -> Value {
    let [lead, clerk, aide, read, judge, each, pay, fetch, input] = ids;
    let rng = &mut Rng::with_seed(seed);
    let mut text =
        || format!("x{}y", (0..rng.usize(..6)).map(|_| *rng.choice(&TEXT).unwrap()).collect::<String>());
    let rng = &mut Rng::with_seed(seed);
    let schema = |description: String| {
        let items = json!({ "description": description, "items": { "type": "string" }, "type": "array" });
        json!({ "properties": { "items": items }, "required": ["items"], "type": "object" })
    };
    json!({
        "name": "every-field", "description": text(), "version": "1.2.3", "metadata": { "note": text() },
        "template_tier": "production", "framework": "react", "artifact_mode": "code_only",
        "llm": { "provider": "anthropic", "model": "some-model", "temperature": f64::from(rng.u8(1..20)) / 10.0 },
        "inputs": [{ "name": input, "description": text(), "default": text() }],
        "agents": [
            { "id": lead, "role": format!("Lead at {{{input}}}"), "goal": text(), "backstory": text(),
              "tools": [pay, fetch], "llm_override": "other-model", "handoffs": [clerk, aide] },
            { "id": clerk, "role": "Clerk", "goal": text(), "handoffs": [lead] },
            { "id": aide, "role": "Aide", "goal": text() },
        ],
        "tasks": [
            { "id": read, "description": text(), "agent_id": clerk, "expected_output": text(), "output": schema(text()) },
            { "id": judge, "description": format!("{} {{{input}}}", text()), "agent_id": lead, "depends_on": [read],
              "choices": ["good", "no"], "repeat": { "from": read, "until": "good", "max": rng.u32(4..9) } },
            { "id": each, "description": text(), "agent_id": aide, "depends_on": [judge, read], "approval": true,
              "when": { "task": judge, "is": "good" },
              "for_each": { "task": read, "field": "items", "max": rng.u32(1..99) },
              "guardrail": { "rule": format!("{} {{{input}}}", text()), "max": rng.u32(4..9) } },
        ],
        "tools": [
            { "id": pay, "template": "custom", "inputs": { "description": json!([text()]).to_string() },
              "approval": true, "parameters": schema(text()) },
            { "id": fetch, "template": "http_client", "inputs": { "methods": ["GET", "POST"] } },
        ],
        "runtime": { "serve_api": true, "mcp_wrapper": true, "mcp_port": rng.u16(9000..), "healthcheck_path": "/up", "chat": true },
        "evals": [{ "input": text(), "expect": text(), "judge": true }],
        "unmet": [text()],
    })
}

/// The paths of the fields that a schema declares, such as `.tasks.when.is`.
fn declared(root: &Value, schema: &Value, path: &str, paths: &mut BTreeSet<String>) {
    let target = schema["$ref"].as_str().and_then(|reference| json_schema::target(root, reference));
    let inner = schema["anyOf"].as_array().into_iter().flatten().chain(target).chain(schema.get("items"));
    inner.for_each(|inner| declared(root, inner, path, paths));
    for (name, inner) in schema["properties"].as_object().into_iter().flatten() {
        paths.insert(format!("{path}.{name}"));
        declared(root, inner, &format!("{path}.{name}"), paths);
    }
}

fn written(value: &Value, path: &str, paths: &mut BTreeSet<String>) {
    value.as_array().into_iter().flatten().for_each(|item| written(item, path, paths));
    for (name, inner) in value.as_object().into_iter().flatten() {
        paths.insert(format!("{path}.{name}"));
        written(inner, &format!("{path}.{name}"), paths);
    }
}

/// Whether `kept` has all that `given` has. It may have more: defaults, and a stub's line in `unmet`.
fn holds(kept: &Value, given: &Value) -> bool {
    match given {
        Value::Object(fields) => fields.iter().all(|(name, value)| holds(&kept[name], value)),
        Value::Array(items) => items.iter().enumerate().all(|(at, item)| holds(&kept[at], item)),
        _ => kept == given,
    }
}

#[test]
fn the_spec_of_this_test_has_every_field() {
    let root = schemars::schema_for!(ProjectSpec).to_value();
    let (mut all, mut set) = <(BTreeSet<_>, BTreeSet<_>)>::default();
    declared(&root, &root, "", &mut all);
    written(&whole(&Ids::default(), 0), "", &mut set);
    assert!(all.contains(".tasks.guardrail.rule"));
    assert_eq!(all.difference(&set).collect::<Vec<_>>(), [""; 0], "Set these in `whole`.");
}

#[test]
fn saving_refining_and_renaming_lose_nothing() {
    CATALOG.with(|catalog| {
        for seed in 0..40 {
            let mut awkward = AWKWARD;
            Rng::with_seed(seed).shuffle(&mut awkward);
            let given = whole(&std::array::from_fn(|at| awkward[at].into()), seed);
            let spec =
                spec::from_value(given, catalog).unwrap_or_else(|error| panic!("{seed}: {error}")).spec;

            let ids = (spec.agents.iter().map(|agent| &agent.id))
                .chain(spec.tasks.iter().map(|task| &task.id))
                .chain(spec.tools.iter().map(|tool| &tool.id))
                .chain([&spec.inputs[0].name]);
            let renamed = whole(&ids.cloned().collect::<Vec<_>>().try_into().unwrap(), seed);
            assert!(holds(&spec.to_value(), &renamed), "{seed}: {}", spec.to_yaml());

            for saved in [spec.to_json(), spec.to_yaml()] {
                assert_eq!(
                    spec::normalise(&spec::load("", &saved).unwrap(), catalog).unwrap().spec,
                    spec,
                    "{seed}"
                );
            }

            // With a word of removal, nothing is taken from the earlier spec's agents, tasks and tools.
            let planner =
                ModelPlanner::refining(&spec, "Remove nothing", catalog, catalog.templates()).unwrap();
            let reply = reply::as_asked(&spec);
            let (mut asked, mut sent) = <(BTreeSet<_>, BTreeSet<_>)>::default();
            declared(&planner.schema, &planner.schema, "", &mut asked);
            written(&reply, "", &mut sent);
            asked.retain(|path| !path.starts_with(".coverage"));
            assert_eq!(asked, sent, "{seed}");
            assert_eq!(planner.accept(reply, catalog).unwrap().spec, spec, "{seed}");
        }
    });
}
