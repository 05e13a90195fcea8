//! A spec with every field. The tests that its project is rendered with run each field in the real framework.

use serde_json::{Value, json};
use tenon_core::catalog::Feature;

use crate::project::Project;
use crate::target::Target;

/// The claims desk, without what the target cannot do.
pub fn spec(target: Target) -> Value {
    let mut spec: Value = serde_saphyr::from_str(include_str!("fixtures/desk.yaml")).unwrap();
    (spec["framework"], spec["artifact_mode"]) = (json!(target.framework), json!(target.mode));
    for feature in Feature::ALL.into_iter().filter(|&feature| !target.has(feature)) {
        let (holders, field) = match feature {
            Feature::ServeApi | Feature::McpWrapper | Feature::Chat => {
                (&mut spec["runtime"], feature.as_str())
            }
            Feature::Evals => (&mut spec, "evals"),
            Feature::Handoffs => (&mut spec["agents"], "handoffs"),
            Feature::ToolApproval => (&mut spec["tools"], "approval"),
            _ => (&mut spec["tasks"], feature.as_str()),
        };
        match holders {
            Value::Array(items) => items.iter_mut().for_each(|item| item[field] = Value::Null),
            holder => holder[field] = Value::Null,
        }
    }
    if !target.has(Feature::Handoffs) {
        // Otherwise no work would reach the agent that has the tools.
        spec["tasks"][3]["agent_id"] = json!("cashier");
    }
    spec
}

pub fn passes_its_own_checks(target: Target) {
    Project::render(&spec(target)).install().passes_its_own_checks();
}
