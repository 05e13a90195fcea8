//! Arbitrary specs, from fixed seeds: each is refused clearly, or renders with every text intact.
//!
//! The judges are CPython's parser, PyYAML and jsonschema, which share no code with Tenon.

use fastrand::Rng;
use serde_json::{Value, json};
use tenon_tests::{Home, full, repository, run};

const FRAGMENTS: &[&str] = &[
    "\"",
    "'",
    "\"\"\"",
    "'''",
    "\\",
    "\\n",
    "\\N{DASH}",
    "\\u12",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    "\t",
    " ",
    "  ",
    "{",
    "}",
    "{}",
    "{topic}",
    "{other}",
    "{{ 7 * 7 }}",
    "{% raw %}",
    "{# x #}",
    "${HOME}",
    "%s",
    ": ",
    " #",
    "- ",
    "---",
    "|",
    "&a",
    "*a",
    "!!str",
    "no",
    "null",
    "1e3",
    "```",
    "</div>",
    "eval(x)",
    "import os",
    "# noqa",
    "PACKAGE",
    "é",
    "e\u{301}",
    "研究",
    "שלום",
    "🙂",
    "👩‍👩‍👧",
    "\u{85}",
    "\u{a0}",
    "\u{2028}",
    "\u{202e}",
    "\u{feff}",
    "\u{1b}[0m",
    "\u{7f}",
    "\u{c}",
    "plain words that go on for long enough to be wrapped by a formatter ",
];

const IDS: &[&str] = &[
    "class",
    "None",
    "match",
    "1st",
    "my-task",
    "my_task",
    "My Task",
    "self",
    "state",
    "agent",
    "task",
    "tools",
    "crew",
    "graph",
    "job",
    "model",
    "main",
    "json",
    "str",
    "print",
    "request",
    "result",
    "run",
    "start",
    "end",
    "__init__",
    "coordinator",
    "研究",
    "é",
    "🙂",
    "a.b",
    "../up",
    "con",
    "x",
    "yes",
    "a_name_that_is_longer_than_any_provider_would_allow_for_one_of_its_tools",
];

struct Maker {
    rng: Rng,
    catalog: Value,
}

impl Maker {
    fn pick(&mut self, list: &Value) -> Value {
        self.rng.choice(list.as_array().unwrap()).unwrap().clone()
    }

    fn one_in(&mut self, odds: u8) -> bool {
        self.rng.u8(..odds) == 0
    }

    /// Never blank, and unlike any other text, so that finding it proves something.
    fn text(&mut self) -> String {
        let mut pieces: Vec<String> =
            (0..self.rng.usize(..9)).map(|_| self.rng.choice(FRAGMENTS).unwrap().to_string()).collect();
        pieces.push(format!("w{}", self.rng.u32(..)));
        if self.one_in(4) {
            pieces.push(self.rng.char('\u{1}'..).into());
        }
        self.rng.shuffle(&mut pieces);
        pieces.concat()
    }

    fn ids(&mut self, least: usize, most: usize) -> Vec<&'static str> {
        let count = self.rng.usize(least..=most);
        self.rng.choose_multiple(IDS.iter().copied(), count)
    }

    fn spec(&mut self, framework: &Value) -> Value {
        let mode = self.pick(&framework["modes"]);
        let limits = framework["limits"].as_array().unwrap().iter().find(|limits| limits["mode"] == mode);
        let has = |feature: &str| {
            let lists = |list: &Value| list.as_array().unwrap().contains(&feature.into());
            lists(&framework["features"]) && !limits.is_some_and(|limits| lists(&limits["without_features"]))
        };
        let (agent_ids, task_ids, tool_ids) = (self.ids(1, 3), self.ids(1, 5), self.ids(0, 2));
        let tools: Vec<_> = tool_ids.iter().map(|id| self.tool(id, has("tool_approval"))).collect();
        let agent = |id| {
            let others = agent_ids.iter().filter(|other| has("handoffs") && *other != id && self.rng.bool());
            let handoffs: Vec<_> = others.collect();
            json!({ "id": id, "role": self.text(), "goal": self.text(), "backstory": self.text(), "tools": tool_ids, "handoffs": handoffs })
        };
        let agents: Vec<_> = agent_ids.iter().map(agent).collect();
        let mut tasks: Vec<Value> = Vec::new();
        for (index, id) in task_ids.iter().enumerate() {
            let earlier: Vec<_> = task_ids[..index].iter().filter(|_| self.rng.bool()).collect();
            let mut task = json!({
                "id": id, "description": self.text(), "expected_output": self.text(),
                "agent_id": self.rng.choice(&agent_ids), "depends_on": earlier,
            });
            if has("choices") && self.rng.bool() {
                task["choices"] = json!(["it's \"fine\"", "no\\{way}"]);
                task["approval"] = self.rng.bool().into();
                if let Some(from) = earlier.first().filter(|_| self.rng.bool()) {
                    task["repeat"] = json!({ "from": from, "until": task["choices"][0], "max": 2 });
                }
            }
            if let Some(chooser) = tasks.iter().find(|task| task["choices"].is_array() && self.rng.bool()) {
                task["when"] = json!({ "task": chooser["id"], "is": chooser["choices"][1] });
            }
            if has("output") && self.one_in(3) {
                task["output"] = self.schema();
            }
            let lister = tasks.iter().find(|task| task["output"].is_object() && task["for_each"].is_null());
            if let Some(lister) = lister.filter(|_| has("for_each") && task["choices"].is_null()) {
                task["for_each"] = json!({ "task": lister["id"], "field": "items", "max": 5 });
            }
            if has("guardrail") && self.one_in(3) {
                task["guardrail"] = json!({ "rule": self.text() });
            }
            tasks.push(task);
        }
        self.rng.shuffle(&mut tasks);
        let inputs = json!([{ "name": "topic", "description": self.text(), "default": self.text() }]);
        let evals = (has("evals") && self.one_in(3))
            .then(|| json!({ "input": self.text(), "expect": self.text(), "judge": self.rng.bool() }));
        json!({
            "evals": Vec::from_iter(evals),
            "name": self.rng.choice(IDS), "description": self.text(), "metadata": { self.text(): self.text() },
            "framework": framework["id"], "artifact_mode": mode,
            "template_tier": self.pick(&json!(["starter", "production"])),
            "llm": { "provider": self.pick(&framework["providers"]), "model": "a\"b'c\\{d}: #e" },
            "inputs": if self.rng.bool() { inputs } else { json!([]) },
            "agents": agents, "tasks": tasks, "tools": tools, "unmet": [self.text()],
            "runtime": { "serve_api": has("serve_api") && self.one_in(4), "mcp_wrapper": has("mcp_wrapper") && self.one_in(4), "chat": has("chat") && self.one_in(3) },
        })
    }

    fn schema(&mut self) -> Value {
        let item =
            json!({ "type": "string", "enum": [self.text(), self.text()], "description": self.text() });
        let note = json!({ "type": "string", "default": self.text(), "description": self.text() });
        json!({ "type": "object", "properties": { "items": { "type": "array", "items": item }, "note": note } })
    }

    fn tool(&mut self, id: &str, can_ask: bool) -> Value {
        let template = self.pick(&self.catalog["tools"].clone())["id"].clone();
        let inputs = if template == "custom" { json!({ "description": self.text() }) } else { json!({}) };
        let parameters = (template == "custom" && self.rng.bool()).then(|| self.schema());
        json!({ "id": id, "template": template, "inputs": inputs, "parameters": parameters, "approval": can_ask && self.rng.bool() })
    }

    /// Puts something of another shape at a place chosen at random.
    fn damage(&mut self, value: &mut Value) {
        let children: Vec<&mut Value> = match value {
            Value::Object(fields) => fields.values_mut().collect(),
            Value::Array(items) => items.iter_mut().collect(),
            _ => Vec::new(),
        };
        match self.rng.choice(children).filter(|_| !self.one_in(4)) {
            Some(child) => self.damage(child),
            None => {
                *value = self
                    .pick(&json!([null, -1, 1e99, true, "", "\u{0}", "nowhere", [], [[]], {}, { "a": {} }]))
            }
        }
    }
}

#[test]
fn every_spec_is_refused_clearly_or_renders_with_its_texts_intact() {
    let home = Home::new();
    let catalog = home.tenon(&["frameworks", "--json"]).exits(0).json();
    let (cases, mut rendered, mut refused) = (if full() { 800 } else { 120 }, 0, 0);
    for (seed, framework) in (0..cases).zip(catalog["frameworks"].as_array().unwrap().iter().cycle()) {
        let mut maker = Maker { rng: Rng::with_seed(seed), catalog: catalog.clone() };
        let mut spec = maker.spec(framework);
        let is_damaged = maker.one_in(3);
        if is_damaged {
            maker.damage(&mut spec);
        }
        let [file, folder] = ["spec.json", "project"].map(|name| format!("cases/{seed}/{name}"));
        home.write(&file, format!("{spec:#}"));
        let mut command = home.command(&["render", &file, "-o", &folder, "--json"]);
        let ran = run(command
            .args((spec["artifact_mode"] == "code_only" && maker.one_in(4)).then_some("--single-file")));
        let story = format!("seed {seed}: {spec}\n{}{}", ran.stdout, ran.stderr);
        if ran.status == 0 {
            assert_eq!(ran.json()["verdict"], "validated", "{story}");
            if !is_damaged {
                home.write(&format!("cases/{seed}/whole"), "");
            }
            rendered += 1;
            continue;
        }
        assert_eq!(ran.status, 2, "{story}");
        let error = &ran.json()["error"];
        assert_eq!(error["code"], "invalid_spec", "{story}");
        let is_placed = |finding: &Value| {
            finding["line"].is_u64() && finding["column"].is_u64() && finding["hint"].is_string()
        };
        assert!(
            error["findings"].as_array().is_some_and(|all| !all.is_empty() && all.iter().all(is_placed)),
            "{story}"
        );
        assert!(!home.path(&folder).exists(), "{story}");
        refused += 1;
    }
    assert!(rendered > cases / 2 && refused > cases / 10, "{rendered} rendered, {refused} refused");
    let judge = repository().join("tests/agents/intact.py");
    let mut command = home.program("uv");
    command
        .args(["run", "--quiet", "--script"])
        .arg(judge)
        .arg("cases")
        .arg(repository().join("docs/spec.schema.json"));
    run(&mut command).exits(0).says(&format!("{rendered} projects are intact"));
}
