//! The capability matrix: which framework can do what a spec asks.

use itertools::Itertools as _;

use super::{Catalog, Feature, Framework, Provider};
use crate::Finding;
use crate::spec::{ArtifactMode, ProjectSpec};

/// What a project asks of its framework.
#[derive(Debug, Clone, Default)]
pub struct Needs<'a> {
    /// Any, if none.
    pub mode: Option<ArtifactMode>,
    /// Any, if none.
    pub provider: Option<&'a str>,
    /// The ids of tool templates.
    pub tools: Vec<&'a str>,
    pub features: Vec<Feature>,
    pub agents: usize,
}

impl<'a> Needs<'a> {
    pub fn of(spec: &'a ProjectSpec) -> Self {
        Self {
            agents: spec.agents.len(),
            mode: Some(spec.artifact_mode),
            provider: Some(&spec.llm.provider),
            tools: spec.tools.iter().map(|tool| &*tool.template).collect(),
            features: Feature::ALL.into_iter().filter(|feature| feature.field_in(spec).is_some()).collect(),
        }
    }

    /// The modes in which `framework` meets every need.
    pub fn modes_in(&self, framework: &Framework) -> Vec<ArtifactMode> {
        let fits = |&mode: &ArtifactMode| {
            self.mode.is_none_or(|wanted| wanted == mode)
                && framework.max_agents.is_none_or(|most| self.agents <= most as usize)
                && self.provider.is_none_or(|provider| framework.has_provider(provider))
                && self.tools.iter().all(|tool| framework.has_tool(mode, tool))
                && self.features.iter().all(|&feature| framework.has_feature(mode, feature))
        };
        framework.modes.iter().copied().filter(fits).collect()
    }
}

impl Catalog {
    /// The frameworks that meet every need, the default first.
    pub fn supporting(&self, needs: &Needs) -> Vec<&Framework> {
        self.frameworks.iter().filter(|framework| !needs.modes_in(framework).is_empty()).collect()
    }

    /// What the spec's framework cannot do, each at its field and with the combinations that would work.
    /// Names that the catalog does not know at all are the caller's to report.
    pub fn check(&self, spec: &ProjectSpec) -> Vec<Finding> {
        let Some(framework) = self.framework(&spec.framework) else { return Vec::new() };
        let (name, mode, needs) = (&framework.name, spec.artifact_mode, Needs::of(spec));
        let subject = match framework.modes.len() {
            1 => name.clone(),
            _ => format!("{name} in the mode {mode}"),
        };
        let mut faults = Vec::new();
        if !framework.modes.contains(&mode) {
            let hint = format!("Its modes are: {}.", framework.modes.iter().join(", "));
            faults.push(("artifact_mode".into(), format!("{name} has no mode {mode}."), hint));
        }
        if let Some(provider) = self.provider(&spec.llm.provider).filter(|it| !framework.has_provider(&it.id))
        {
            let Provider { id, protocol, .. } = provider;
            let message = format!("{name} cannot use the provider {id}, whose protocol is {protocol}.");
            let hint = format!("Its providers are: {}.", framework.providers.join(", "));
            faults.push(("llm.provider".into(), message, hint));
        }
        if let Some(most) = framework.max_agents.filter(|&most| needs.agents > most as usize) {
            let message = format!("{name} takes at most {most} agents.");
            faults.push(("agents".into(), message, "Use fewer.".into()));
        }
        for (index, tool) in spec.tools.iter().enumerate() {
            if self.tool(&tool.template).is_some() && !framework.has_tool(mode, &tool.template) {
                let message = format!("{subject} cannot use the tool {}.", tool.template);
                faults.push((format!("tools[{index}].template"), message, "Leave the tool out.".into()));
            }
        }
        for &feature in needs.features.iter().filter(|&&feature| !framework.has_feature(mode, feature)) {
            let message =
                format!("{subject} does not support {} (`{}`).", feature.in_words(), feature.as_str());
            faults.push((feature.field_in(spec).unwrap_or_default(), message, "Leave the field out.".into()));
        }
        if faults.is_empty() {
            return Vec::new();
        }
        let others = self.alternatives(&needs);
        let finding = |(field, message, hint): (String, String, String)| {
            Finding::error("spec", message).hint(format!("{hint} {others}")).field(field)
        };
        faults.into_iter().map(finding).collect()
    }

    /// A sentence that names every framework and mode that can do all the rest.
    fn alternatives(&self, needs: &Needs) -> String {
        let mut any_mode = Needs { mode: None, ..needs.clone() };
        any_mode.tools.retain(|tool| self.tool(tool).is_some());
        let describe = |it: &Framework| format!("{} ({})", it.id, any_mode.modes_in(it).iter().join(", "));
        let combinations = self.supporting(&any_mode).into_iter().map(describe).join(", ");
        match combinations.is_empty() {
            true => "No framework does everything that this spec asks.".into(),
            false => format!("These would work: {combinations}."),
        }
    }
}
