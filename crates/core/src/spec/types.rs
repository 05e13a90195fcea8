//! The fields of a spec, with every default filled in. Their doc comments are the published schema's.
//!
//! A field is declared here and nowhere else: the normaliser's lists of names, the planner's schema and the
//! editor's blank items all come from these types. `required` names what a person must write.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

/// An agent project: who the agents are, what they do, in which order, and with which tools.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[schemars(extend("required" = ["name", "framework", "agents", "tasks"]))]
pub struct ProjectSpec {
    /// The project's name, in lower case with hyphens.
    pub name: String,
    /// What the project is for.
    pub description: String,
    /// The project's version, as Python packages write it.
    pub version: String,
    /// Notes of your own. They are kept in the project's spec and have no other effect.
    pub metadata: BTreeMap<String, Value>,
    pub template_tier: Tier,
    /// A framework from `tenon frameworks`.
    pub framework: String,
    pub artifact_mode: ArtifactMode,
    pub llm: LlmSpec,
    /// Values given when the project runs. `{name}` in a text stands for the input of that name.
    pub inputs: Vec<InputSpec>,
    pub agents: Vec<AgentSpec>,
    pub tasks: Vec<TaskSpec>,
    pub tools: Vec<ToolSpec>,
    pub runtime: RuntimeSpec,
    /// Cases that the project's own command runs against its real model.
    #[serde(default)]
    pub evals: Vec<EvalSpec>,
    /// Parts of the request that the spec cannot express.
    pub unmet: Vec<String>,
}

/// `production` adds a Dockerfile, a CI workflow, logging and retries.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "TemplateTier")]
pub enum Tier {
    #[default]
    Starter,
    Production,
}

/// Whether agents and tasks are written as Python, as YAML, or as YAML that Python loads.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS,
)]
#[serde(rename_all = "snake_case")]
pub enum ArtifactMode {
    #[default]
    CodeOnly,
    YamlOnly,
    CodeAndYaml,
}

/// The model that the project's agents call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[schemars(extend("required" = []))]
pub struct LlmSpec {
    /// A provider that the framework supports; see `tenon frameworks`.
    pub provider: String,
    /// The model's name, as the provider spells it.
    pub model: String,
    #[schemars(range(min = 0, max = 2))]
    pub temperature: f64,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
#[schemars(extend("required" = ["name"]))]
pub struct InputSpec {
    pub name: String,
    pub description: String,
    /// The value when none is given.
    pub default: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct AgentSpec {
    pub id: String,
    /// Who the agent is, such as "Researcher".
    pub role: String,
    /// What the agent tries to achieve.
    pub goal: String,
    /// Background and standing instructions.
    pub backstory: String,
    /// The ids of the tools that the agent may call.
    pub tools: Vec<String>,
    /// Another model of the same provider, for this agent only.
    pub llm_override: Option<String>,
    /// The ids of the agents to whom this one may pass its task. Whoever has it last gives the answer.
    pub handoffs: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
#[schemars(extend("required" = ["description"]))]
pub struct TaskSpec {
    pub id: String,
    /// What the agent is asked to do.
    pub description: String,
    /// The id of the agent that does it.
    pub agent_id: String,
    /// What a good answer looks like.
    pub expected_output: String,
    /// The ids of the tasks that finish first. This task sees their answers.
    pub depends_on: Vec<String>,
    /// The task chooses one of these: on the last line of its answer, or in a field of a typed one.
    pub choices: Vec<String>,
    pub when: Option<When>,
    pub repeat: Option<Repeat>,
    /// A person must agree before the task runs. With nobody to ask, the project stops.
    pub approval: bool,
    /// The JSON Schema of a typed answer. An answer that does not fit it is asked for again.
    pub output: Option<Map<String, Value>>,
    pub for_each: Option<ForEach>,
    pub guardrail: Option<Guardrail>,
}

/// Run only if an earlier task made this choice. A skipped task counts as finished.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[ts(rename = "TaskWhen")]
pub struct When {
    /// The id of a task that has `choices`.
    pub task: String,
    /// One of that task's choices.
    pub is: String,
}

/// Go back to an earlier task until this one makes a certain choice.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
#[schemars(extend("required" = ["from", "until"]))]
#[ts(rename = "TaskRepeat")]
pub struct Repeat {
    /// The id of the task to go back to: this one, or one that it depends on, directly or not.
    pub from: String,
    /// The choice that ends the loop.
    pub until: String,
    /// The most times that this task runs.
    #[schemars(range(min = 1, max = 1000))]
    pub max: u32,
}

/// Do the task once for each item of a list in an earlier task's typed answer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
#[schemars(extend("required" = ["task"]))]
#[ts(rename = "TaskForEach")]
pub struct ForEach {
    /// The id of a task that has `output`.
    pub task: String,
    /// The property that holds the list, with dots for one further in. Empty if the answer is the list.
    pub field: String,
    /// The most items that are worked on. The answer says how many were left out.
    #[schemars(range(min = 1, max = 1000))]
    pub max: u32,
}

/// A rule that a model checks each answer against. An answer that breaks it goes back.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
#[schemars(extend("required" = ["rule"]))]
#[ts(rename = "TaskGuardrail")]
pub struct Guardrail {
    pub rule: String,
    /// The most answers that are tried. If the last breaks the rule too, the run stops.
    #[schemars(range(min = 1, max = 1000))]
    pub max: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
#[schemars(extend("required" = ["template"]))]
pub struct ToolSpec {
    /// The name by which agents and the model know the tool.
    pub id: String,
    /// A tool from `tenon frameworks`, such as `web_search`.
    pub template: String,
    /// The template's settings.
    pub inputs: BTreeMap<String, Value>,
    /// A person must agree to each call, before it has any effect.
    pub approval: bool,
    /// For a `custom` tool, the JSON Schema of its arguments. With none, it takes one text.
    pub parameters: Option<Map<String, Value>>,
}

/// A request, and what its answer must be like.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
#[schemars(extend("required" = ["input", "expect"]))]
pub struct EvalSpec {
    /// The user's request.
    pub input: String,
    /// Words that the answer must contain, in any letter case.
    pub expect: String,
    /// Read `expect` as a description, and have a model judge whether the answer meets it.
    pub judge: bool,
}

/// How the project is served, besides one run on the command line.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct RuntimeSpec {
    /// Add an HTTP API.
    pub serve_api: bool,
    /// Add an MCP server that offers the project as a tool.
    pub mcp_wrapper: bool,
    #[schemars(range(min = 1))]
    pub mcp_port: u16,
    /// Where the API answers health checks.
    pub healthcheck_path: String,
    /// Make each run a turn of a conversation, which is kept in SQLite.
    pub chat: bool,
}

impl Default for Repeat {
    fn default() -> Self {
        Self { from: String::new(), until: String::new(), max: 3 }
    }
}

impl Default for ForEach {
    fn default() -> Self {
        Self { task: String::new(), field: String::new(), max: 100 }
    }
}

impl Default for Guardrail {
    fn default() -> Self {
        Self { rule: String::new(), max: 3 }
    }
}

impl Default for RuntimeSpec {
    fn default() -> Self {
        Self {
            serve_api: false,
            mcp_wrapper: false,
            mcp_port: 8080,
            healthcheck_path: "/health".into(),
            chat: false,
        }
    }
}

impl Tier {
    pub const ALL: [Self; 2] = [Self::Starter, Self::Production];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Starter => "starter",
            Self::Production => "production",
        }
    }
}

impl ArtifactMode {
    pub const ALL: [Self; 3] = [Self::CodeOnly, Self::YamlOnly, Self::CodeAndYaml];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::CodeOnly => "code_only",
            Self::YamlOnly => "yaml_only",
            Self::CodeAndYaml => "code_and_yaml",
        }
    }
}

impl fmt::Display for ArtifactMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
