//! Refuses a model that cannot keep to the budget, or cannot see the attached images.

use super::Job;
use crate::models::{Model, Role};
use crate::{Engine, Kind, Result, attachments};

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
        let mut roles = self.loop_roles();
        let has_drafts =
            self.request.options.is_thorough() && (self.request.project.is_none() || self.repair);
        roles.extend(has_drafts.then_some(Role::Drafter));
        roles
    }

    /// Those that may be called for any change to code.
    pub(super) fn loop_roles(&self) -> Vec<Role> {
        let mut roles = vec![Role::Analyzer, Role::Tester, Role::Writer, Role::Debugger, Role::Judge];
        roles.extend(self.request.options.is_thorough().then_some(Role::Reviewer));
        roles
    }
}

impl Engine {
    /// Fails, before anything is stored or paid, if a role's model cannot do its part of the job.
    pub(super) async fn check_models(&self, job: &Job, roles: Vec<Role>) -> Result<()> {
        if job.chosen.usd {
            self.check_each(job, roles.clone(), |_, model| self.require_price(model)).await?;
        }
        let images = attachments::images(&job.request.attachments)?;
        if !images.is_empty() {
            let roles = roles.into_iter().filter(|role| role.sees_images()).collect();
            self.check_each(job, roles, |role, model| model.require_vision(role, &images)).await?;
        }
        Ok(())
    }

    /// Checks each model once, with the first of `roles` that it plays.
    async fn check_each(
        &self,
        job: &Job,
        mut roles: Vec<Role>,
        check: impl Fn(Role, &Model) -> Result<()>,
    ) -> Result<()> {
        let (settings, choice) = (self.settings().await?, job.model_choice());
        roles.sort_by_key(|role| choice.label(&settings, role.name()));
        roles.dedup_by_key(|role| choice.label(&settings, role.name()));
        for role in roles {
            let model = self.resolve_model(&choice, role.name()).await?;
            model.map_or(Ok(()), |model| check(role, &model))?;
        }
        Ok(())
    }
}
