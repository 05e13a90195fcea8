//! The parts of a spec that only some frameworks can honour.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::spec::{ProjectSpec, TaskSpec};

/// A part of the spec that only some frameworks can honour.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "FrameworkFeature")]
pub enum Feature {
    ServeApi,
    McpWrapper,
    Choices,
    When,
    Repeat,
    Approval,
    Chat,
    Output,
    ForEach,
    Guardrail,
    Handoffs,
    ToolApproval,
    Evals,
}

impl Feature {
    pub const ALL: [Self; 13] = [
        Self::ServeApi,
        Self::McpWrapper,
        Self::Choices,
        Self::When,
        Self::Repeat,
        Self::Approval,
        Self::Chat,
        Self::Output,
        Self::ForEach,
        Self::Guardrail,
        Self::Handoffs,
        Self::ToolApproval,
        Self::Evals,
    ];

    /// Its name in a manifest, which is that of its field in the spec, but for a tool's `approval`.
    pub fn as_str(self) -> &'static str {
        self.names().0
    }

    /// How a message speaks of it.
    pub fn in_words(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::ServeApi => ("serve_api", "an HTTP API"),
            Self::McpWrapper => ("mcp_wrapper", "an MCP server"),
            Self::Choices => ("choices", "tasks that make a choice"),
            Self::When => ("when", "branches"),
            Self::Repeat => ("repeat", "review loops"),
            Self::Approval => ("approval", "human approval"),
            Self::Chat => ("chat", "a chat that remembers"),
            Self::Output => ("output", "typed answers"),
            Self::ForEach => ("for_each", "a task for each item of a list"),
            Self::Guardrail => ("guardrail", "guardrails"),
            Self::Handoffs => ("handoffs", "handoffs between agents"),
            Self::ToolApproval => ("tool_approval", "approval of single tool calls"),
            Self::Evals => ("evals", "evals"),
        }
    }

    /// The first field of the spec that asks for it.
    pub fn field_in(self, spec: &ProjectSpec) -> Option<String> {
        let name = self.as_str();
        let runtime = |on: bool| on.then(|| format!("runtime.{name}"));
        let task = |asks: fn(&TaskSpec) -> bool| {
            Some(format!("tasks[{}].{name}", spec.tasks.iter().position(asks)?))
        };
        match self {
            Self::ServeApi => runtime(spec.runtime.serve_api),
            Self::McpWrapper => runtime(spec.runtime.mcp_wrapper),
            Self::Chat => runtime(spec.runtime.chat),
            Self::Choices => task(|task| !task.choices.is_empty()),
            Self::When => task(|task| task.when.is_some()),
            Self::Repeat => task(|task| task.repeat.is_some()),
            Self::Approval => task(|task| task.approval),
            Self::Output => task(|task| task.output.is_some()),
            Self::ForEach => task(|task| task.for_each.is_some()),
            Self::Guardrail => task(|task| task.guardrail.is_some()),
            Self::Handoffs => Some(format!(
                "agents[{}].{name}",
                spec.agents.iter().position(|agent| !agent.handoffs.is_empty())?
            )),
            Self::ToolApproval => {
                Some(format!("tools[{}].approval", spec.tools.iter().position(|tool| tool.approval)?))
            }
            Self::Evals => (!spec.evals.is_empty()).then(|| name.into()),
        }
    }
}
