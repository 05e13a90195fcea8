//! Keeps a run within its budget, and refuses a budget that cannot be kept to.

use super::{Job, Run};
use crate::models::Limit;
use crate::{Code, Engine, Error, Kind, Result};

impl Job {
    /// The roles that may be called on the way to a plan.
    pub(super) fn planning_roles(&self) -> Vec<&'static str> {
        match self.kind {
            _ if self.request.options.no_llm || self.request.plan.is_some() => Vec::new(),
            Kind::Agents => vec!["planner"],
            Kind::Code => vec!["analyzer"],
        }
    }

    /// Those that may be called in the whole run.
    pub(super) fn roles(&self) -> Vec<&'static str> {
        if self.kind == Kind::Agents {
            return self.planning_roles();
        }
        let reviewer = (!self.request.options.quick).then_some("reviewer");
        ["analyzer", "tester", "writer", "debugger", "judge"].into_iter().chain(reviewer).collect()
    }
}

impl Engine {
    /// Fails, before anything is paid, if the user named a sum and a role's model has no price to count it by.
    pub(super) async fn require_prices(&self, job: &Job, mut roles: Vec<&'static str>) -> Result<()> {
        if !job.chosen.usd {
            return Ok(());
        }
        let (settings, choice) = (self.settings().await?, job.model_choice());
        roles.sort_by_key(|role| choice.label(&settings, role));
        roles.dedup_by_key(|role| choice.label(&settings, role));
        for role in roles {
            let model = self.resolve_model(&choice, role).await?;
            model.map_or(Ok(()), |model| self.require_price(&model))?;
        }
        Ok(())
    }
}

impl Run {
    pub(super) fn out_of_budget(&self, limit: Limit) -> Error {
        self.job.budget.stop(limit, &self.spend().total, self.elapsed())
    }

    /// Does the run's `work`. When its time is up, whatever is in flight is ended as by a cancel.
    pub(super) async fn within_time<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let Some(left) = self.job.budget.time_left(self.elapsed()) else { return work.await };
        let mut work = std::pin::pin!(work);
        if let Ok(outcome) = tokio::time::timeout(left, &mut work).await {
            return outcome;
        }
        // The work is left to wind down, since dropping it would not wait for its sandbox to be cleared.
        self.cancel.cancel();
        let is_cancel = |error: &Error| error.code == Code::Cancelled;
        work.await.map_err(|error| if is_cancel(&error) { self.out_of_budget(Limit::Minutes) } else { error })
    }
}
