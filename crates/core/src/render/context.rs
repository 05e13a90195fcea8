//! The values that templates see. docs/extending.md lists them.

use std::collections::{BTreeMap, HashMap, HashSet};

use heck::ToUpperCamelCase as _;
use itertools::Itertools as _;
use serde::Serialize;
use serde_json::Value;

use super::layers::Layers;
use super::schedule::{self, Place, Turn};
use super::signature::{self, Parameter};
use super::{broken, mermaid};
use crate::Result;
use crate::catalog::{Catalog, Feature, Framework, InputKind, Provider, Python, Variable};
use crate::spec::{
    AgentSpec, ArtifactMode, EvalSpec, InputSpec, LlmSpec, RuntimeSpec, Spec, TaskSpec, Tier, ToolSpec,
    json_schema,
};

#[derive(Serialize)]
pub struct Context<'a> {
    name: &'a str,
    package: &'a str,
    /// The package's name in the form of a class's.
    class_name: String,
    description: &'a str,
    version: &'a str,
    framework: &'a Framework,
    mode: ArtifactMode,
    production: bool,
    /// Whether the spec asks for each feature, by its name.
    uses: BTreeMap<&'static str, bool>,
    llm: &'a LlmSpec,
    provider: &'a Provider,
    inputs: &'a [InputSpec],
    agents: Vec<Agent<'a>>,
    tasks: Vec<Task<'a>>,
    tools: Vec<Tool<'a>>,
    runtime: &'a RuntimeSpec,
    evals: &'a [EvalSpec],
    unmet: &'a [String],
    decisions: Vec<Decision<'a>>,
    /// The tasks for a framework that takes one list of them.
    turns: Vec<Turn>,
    /// No task can run more often than this, whatever the reviews say.
    most_rounds: usize,
    diagram: String,
    python: &'a str,
    dependencies: Vec<&'a str>,
    dev_dependencies: Vec<&'a str>,
    environment: BTreeMap<&'a str, &'a str>,
    variables: Vec<Variable>,
}

#[derive(Serialize)]
struct Agent<'a> {
    #[serde(flatten)]
    spec: &'a AgentSpec,
    symbol: String,
    model: &'a str,
    /// Its tools' positions in `tools`.
    tool_indexes: Vec<usize>,
    /// The positions of `handoffs` in `agents`.
    handoff_indexes: Vec<usize>,
}

#[derive(Serialize)]
struct Task<'a> {
    #[serde(flatten)]
    spec: &'a TaskSpec,
    symbol: String,
    /// Its agent's position in `agents`.
    agent_index: usize,
    /// The positions of `depends_on` in `tasks`.
    dependency_indexes: Vec<usize>,
    /// Whether nothing depends on it, so that its answer is printed.
    is_final: bool,
    /// `output`, with a place for the task's choice if it has any.
    schema: Option<Value>,
    /// The property of a typed answer that holds the choice.
    choice_field: Option<String>,
    #[serde(flatten)]
    place: Place<'a>,
}

/// A task whose choice can leave a final task with nothing to do. Its answer is then the one to show.
#[derive(Serialize)]
struct Decision<'a> {
    task: &'a str,
    /// The tasks that wait for one of its choices.
    branches: Vec<&'a str>,
}

#[derive(Serialize)]
struct Tool<'a> {
    #[serde(flatten)]
    spec: &'a ToolSpec,
    symbol: String,
    /// What the model reads.
    description: &'a str,
    unmet: bool,
    python: &'a Python,
    /// What the model passes.
    signature: Vec<Parameter>,
    /// The function of `tool.py` that does the work.
    function: String,
    /// The templates of the modules that it needs.
    modules: Vec<String>,
    /// The environment variables that it reads.
    variables: Vec<Variable>,
}

impl<'a> Context<'a> {
    pub fn new(spec: &'a Spec, catalog: &'a Catalog, layers: &'a Layers<'a>) -> Result<Self> {
        let provider = (catalog.provider(&spec.llm.provider))
            .ok_or_else(|| broken(&format!("providers/{}", spec.llm.provider), "It is no longer there."))?;
        let symbols = Symbols::new(spec, layers);
        let tool = |tool: &'a ToolSpec| Tool::new(tool, layers, &symbols);
        let tools: Vec<Tool> = spec.tools.iter().map(tool).collect();
        let variables = provider.variables.iter().chain(tools.iter().flat_map(|tool| &tool.variables));
        let variables = variables.unique_by(|variable| &variable.name).cloned().collect();
        let repeats = spec.tasks.iter().filter_map(|task| task.repeat.as_ref());
        let graph = schedule::Graph::new(&spec.tasks);
        Ok(Self {
            name: &spec.name,
            package: spec.package(),
            class_name: spec.package().to_upper_camel_case(),
            description: &spec.description,
            version: &spec.version,
            framework: layers.framework,
            mode: layers.mode,
            production: spec.template_tier == Tier::Production,
            uses: Feature::ALL
                .map(|feature| (feature.as_str(), layers.conditions.contains(&feature.as_str())))
                .into(),
            llm: &spec.llm,
            provider,
            inputs: &spec.inputs,
            agents: agents(spec, &symbols),
            tasks: tasks(spec, &graph, &symbols),
            tools,
            runtime: &spec.runtime,
            evals: &spec.evals,
            unmet: &spec.unmet,
            decisions: decisions(&spec.tasks),
            turns: graph.turns(),
            most_rounds: 1 + repeats.map(|repeat| (repeat.max as usize).saturating_sub(1)).sum::<usize>(),
            diagram: mermaid(spec),
            python: layers.recipes().rev().find_map(|recipe| recipe.python.as_deref()).unwrap_or(">=3.11"),
            dependencies: layers.dependencies(),
            dev_dependencies: layers.dev_dependencies(),
            environment: (layers.recipes().flat_map(|recipe| &recipe.environment))
                .map(|(name, value)| (&**name, &**value))
                .collect(),
            variables,
        })
    }
}

pub fn positions<'a>(ids: impl Iterator<Item = &'a String>) -> HashMap<&'a str, usize> {
    ids.enumerate().map(|(index, id)| (&**id, index)).collect()
}

fn agents<'a>(spec: &'a Spec, symbols: &Symbols<'a>) -> Vec<Agent<'a>> {
    let tools = positions(spec.tools.iter().map(|tool| &tool.id));
    let agents = positions(spec.agents.iter().map(|agent| &agent.id));
    let agent = |agent: &'a AgentSpec| Agent {
        spec: agent,
        symbol: symbols.of(&agent.id, "agent"),
        model: agent.llm_override.as_deref().unwrap_or(&spec.llm.model),
        tool_indexes: agent.tools.iter().map(|id| tools[&**id]).collect(),
        handoff_indexes: agent.handoffs.iter().map(|id| agents[&**id]).collect(),
    };
    spec.agents.iter().map(agent).collect()
}

fn tasks<'a>(spec: &'a Spec, graph: &schedule::Graph<'a>, symbols: &Symbols<'a>) -> Vec<Task<'a>> {
    let agents = positions(spec.agents.iter().map(|agent| &agent.id));
    let needed: HashSet<&usize> = graph.dependencies.iter().flatten().collect();
    let task = |(index, (task, place)): (usize, (&'a TaskSpec, Place<'a>))| {
        let choosing = task.output.as_ref().filter(|_| !task.choices.is_empty());
        let (schema, choice_field) =
            choosing.and_then(|output| json_schema::with_choice(output, &task.choices)).unzip();
        Task {
            spec: task,
            symbol: symbols.of(&task.id, "task"),
            agent_index: agents[&*task.agent_id],
            dependency_indexes: graph.dependencies[index].clone(),
            is_final: !needed.contains(&index),
            schema: schema.or_else(|| task.output.clone().map(Value::from)),
            choice_field,
            place,
        }
    };
    spec.tasks.iter().zip(graph.places()).enumerate().map(task).collect()
}

fn decisions(tasks: &[TaskSpec]) -> Vec<Decision<'_>> {
    let needed: HashSet<_> = tasks.iter().flat_map(|task| &task.depends_on).collect();
    let mut branches =
        (tasks.iter().filter_map(|task| Some((&task.when.as_ref()?.task, &*task.id)))).into_group_map();
    // A task that is skipped makes no choice, so its own branches are skipped with it.
    let mut deciding = HashSet::new();
    for task in tasks.iter().rev() {
        if !needed.contains(&task.id) || deciding.contains(&task.id) {
            deciding.extend(task.when.as_ref().map(|when| &when.task));
        }
    }
    let deciders = tasks.iter().filter(|task| deciding.contains(&task.id));
    deciders
        .filter_map(|task| Some(Decision { task: &task.id, branches: branches.remove(&task.id)? }))
        .collect()
}

impl<'a> Tool<'a> {
    fn new(spec: &'a ToolSpec, layers: &Layers<'a>, symbols: &Symbols<'a>) -> Self {
        let template = layers.tools[&*spec.template];
        let given =
            |name: &str| spec.inputs.get(name).and_then(Value::as_str).filter(|text| !text.trim().is_empty());
        let named =
            (template.inputs.iter().filter(|input| input.kind == InputKind::Variable)).filter_map(|input| {
                let description = format!("For the tool {}. {}", spec.id, input.description);
                Some(Variable { name: given(&input.name)?.into(), description, optional: false })
            });
        Self {
            spec,
            symbol: symbols.of(&spec.id, "tool"),
            description: given("description").unwrap_or(&template.description),
            unmet: template.unmet,
            python: &template.python,
            signature: signature::parameters(spec.parameters.as_ref(), &template.python),
            function: template.function_of(&spec.id),
            modules: layers.modules_of(template).into_iter().map(|(_, template)| template).collect(),
            variables: named.chain(template.python.variables.iter().cloned()).collect(),
        }
    }
}

/// Python names for ids, which differ from each other and from every name in the templates.
struct Symbols<'a> {
    in_templates: HashSet<&'a str>,
    /// Each id with its kind, such as `("research", "task")`.
    ids: HashSet<(&'a str, &'static str)>,
}

impl<'a> Symbols<'a> {
    fn new(spec: &'a Spec, layers: &Layers<'a>) -> Self {
        let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let mut taken = HashSet::new();
        for source in layers.sources() {
            for suffix in ["_agent", "_task", "_tool"] {
                for (at, _) in source.match_indices(suffix) {
                    let (start, end) = (source[..at].trim_end_matches(in_name).len(), at + suffix.len());
                    taken.extend((!source[end..].starts_with(in_name)).then(|| &source[start..end]));
                }
            }
        }
        let ids = (spec.agents.iter().map(|agent| (&*agent.id, "agent")))
            .chain(spec.tasks.iter().map(|task| (&*task.id, "task")))
            .chain(spec.tools.iter().map(|tool| (&*tool.id, "tool")));
        Self { in_templates: taken, ids: ids.collect() }
    }

    /// `research` and `research_task` both give `research_task`, unless a spec has both.
    fn of(&self, id: &'a str, kind: &'static str) -> String {
        let stem = id.strip_suffix(kind).and_then(|stem| stem.strip_suffix('_'));
        let stem = stem.filter(|&stem| !self.ids.contains(&(stem, kind))).unwrap_or(id);
        let symbol = format!("{stem}_{kind}");
        if self.in_templates.contains(&*symbol) { symbol + "_" } else { symbol }
    }
}
