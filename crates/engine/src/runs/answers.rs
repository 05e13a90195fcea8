//! Answering what a run asked, which starts the run that goes on from there.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::verdict::{Part, Receipt, listed};
use ts_rs::TS;

use super::{Job, Question, ResumeRun, RunInfo, RunOptions, RunOutcome, StartRun};
use crate::{Code, Destination, Engine, Result};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct AnswerQuestions {
    /// The project's id, the start of it or its name; or the id of its run.
    pub id: String,
    pub answers: Vec<Answer>,
    /// As for `resume_run`. The rest are those of the run that asked.
    #[serde(default)]
    #[ts(as = "Option<RunOptions>", optional)]
    pub options: RunOptions,
    /// In place of the one that the run remembers.
    #[serde(skip)]
    pub destination: Destination,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    /// Its id, such as `Q1`.
    pub question: String,
    /// One of its options, another value as code writes it, or `any` if the result does not matter.
    pub answer: String,
}

impl Engine {
    pub async fn answer_questions(&self, request: AnswerQuestions) -> Result<RunInfo> {
        let AnswerQuestions { id, answers, options, destination } = request;
        let (project, last) = self.run_or_project(id.clone()).await?;
        let given = ResumeRun { id, options, destination, ..ResumeRun::default() };
        if let Some(run) = last.as_ref().filter(|run| run.outcome() == Some(RunOutcome::Question))
            && let [Answer { question, answer }] = &answers[..]
            && run.questions.iter().any(|asked| asked.is_called(question))
        {
            return self.refine_with(run, answer, given).await;
        }
        // The receipt's, since a version that was edited has no assessment to list them.
        let id = project.clone();
        let (shown, files) =
            self.library(move |library| Ok((library.project(&id)?, library.files(&id, None)?))).await?;
        let receipt = Receipt::read(&files)?;
        let open = Vec::from_iter(receipt.iter().flat_map(|it| &it.parts).flat_map(Part::open_questions));
        let mut answered = Vec::<Question>::new();
        for Answer { question, answer } in &answers {
            let asked = open.iter().find(|asked| asked.is_called(question));
            let asked = asked.ok_or_else(|| not_asked(&shown.summary.name, question, &open))?;
            answered.retain(|earlier| earlier.id != asked.id);
            answered.push(asked.answered(answer)?);
        }
        if answered.is_empty() {
            return Err(
                Code::BadAnswer.error("No answer was given.", "Give at least one, with its question's id.")
            );
        }
        self.repair(project, last, given, answered).await
    }

    /// The Analyzer asked before it changed anything, so the answer is the next request of that conversation.
    async fn refine_with(&self, run: &RunInfo, answer: &str, given: ResumeRun) -> Result<RunInfo> {
        let job = Job::of(run)?;
        let (options, given_for) = self.resumed_options(Some(&job), &given.options).await?;
        let request = StartRun {
            prompt: answer.into(),
            options,
            destination: given.destination.or(job.destination.destination()),
            source: job.destination.source(),
            ..job.request
        };
        let templates = self.templates();
        let (job, target) = self.admit(request, given_for, &templates).await?;
        self.launch(job, target, templates).await
    }
}

fn not_asked(project: &str, name: &str, open: &[&Question]) -> crate::Error {
    let hint = match &Vec::from_iter(open.iter().map(|question| &question.id))[..] {
        [] => "It has none that is open. Use `tenon refine` to change it.".into(),
        ids => format!("Answer {}.", listed(ids)),
    };
    Code::NoQuestion.error(format!("{project} has no open question {name:?}."), hint)
}
