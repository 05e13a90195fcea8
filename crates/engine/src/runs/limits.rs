//! Refuses a budget that cannot be kept to.

use super::Job;
use crate::models::Role;
use crate::{Engine, Kind, Result};

impl Job {
    /// The roles that may be called on the way to a plan.
    pub(super) fn planning_roles(&self) -> Vec<Role> {
        match self.kind {
            _ if self.request.options.no_llm || self.request.plan.is_some() => Vec::new(),
            Kind::Agents => vec![Role::Planner],
            Kind::Code => vec![Role::Analyzer],
        }
    }

    /// Those that may be called in the whole run.
    pub(super) fn roles(&self) -> Vec<Role> {
        if self.kind == Kind::Agents {
            return self.planning_roles();
        }
        let mut roles = vec![Role::Analyzer, Role::Tester, Role::Writer, Role::Debugger, Role::Judge];
        roles.extend((!self.request.options.quick).then_some(Role::Reviewer));
        roles
    }
}

impl Engine {
    /// Fails, before anything is paid, if the user named a sum and a role's model has no price to count it by.
    pub(super) async fn require_prices(&self, job: &Job, mut roles: Vec<Role>) -> Result<()> {
        if !job.chosen.usd {
            return Ok(());
        }
        let (settings, choice) = (self.settings().await?, job.model_choice());
        roles.sort_by_key(|role| choice.label(&settings, role.name()));
        roles.dedup_by_key(|role| choice.label(&settings, role.name()));
        for role in roles {
            let model = self.resolve_model(&choice, role.name()).await?;
            model.map_or(Ok(()), |model| self.require_price(&model))?;
        }
        Ok(())
    }
}
