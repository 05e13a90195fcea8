//! Has the code loop write an agent project's custom tools. Each is a change of its own, so one that fails costs no other.

use serde_json::json;
use tenon_core::analysis::{Analysis, ChangeKind};
use tenon_core::catalog::Catalog;
use tenon_core::changes::differences;
use tenon_core::language::{Languages, Pack};
use tenon_core::paths::PathClass;
use tenon_core::spec::Spec;
use tenon_core::verdict::EvidenceStatus::{Holds, Missing};
use tenon_core::verdict::{CustomTool, Evidence, EvidenceKind, RequirementStatus, Smoke, ToolState};
use tenon_core::{prompt, validate};

use super::Job;
use crate::agents::{self, Existing, Request, Work};
use crate::journal::Journal;
use crate::library::Surroundings;
use crate::models::Role;
use crate::{Assessment, Files, Finding, ProjectPath, Result, Verdict};

const LANGUAGE: &str = "python";
/// Where a project whose tools run on a server lists what they need there.
const SERVER_REQUIREMENTS: &str = "tools/requirements.txt";

pub(super) struct ToolWriting<'a> {
    pub journal: &'a Journal,
    pub job: &'a Job,
    /// The project's id.
    pub project: &'a str,
    pub spec: &'a Spec,
    pub catalog: &'a Catalog,
}

/// A tool's code and tests in the project, with the loop's verdict on them; or why there are none.
type Outcome = Result<(Files, Assessment), String>;

impl ToolWriting<'_> {
    /// Writes what it can into `files`, and gives what the user should know of that. `base` is the project that a
    /// refinement changes.
    pub async fn write(&self, files: &mut Files, base: Option<&Files>) -> Result<Assessment> {
        let (mut told, wanted) = (Assessment::default(), self.wanted(files, base));
        for id in wanted {
            let outcome = match Box::pin(self.attempt(&id, files)).await {
                Ok(None) => break,
                Ok(Some(outcome)) => outcome,
                Err(error) if self.journal.cancel.is_cancelled() => return Err(error),
                // A project with a stub needs no model, so a model's trouble must not cost the user that project.
                Err(error) => Err(error.message),
            };
            match outcome {
                Ok((written, judged)) => {
                    self.journal.note(format!("The tool {id} is written, and passes its tests."));
                    *files = written;
                    tell(&mut told, &id, judged);
                }
                Err(cause) => {
                    let message = format!("The tool {id} is still a stub. {cause}");
                    let hint = format!(
                        "Write its function, or say more: tenon refine {} \"Write {id}: ...\"",
                        self.project
                    );
                    self.journal.note(&message);
                    told.findings.push(Finding::warning("tools", message).hint(hint));
                }
            }
        }
        self.journal.secrets().redact_data(&told)
    }

    /// The stubs' ids. A refinement leaves alone those that it neither changes nor names.
    fn wanted(&self, files: &Files, base: Option<&Files>) -> Vec<String> {
        let earlier = base.and_then(|base| validate::spec_of(base, self.catalog)?.ok());
        let words = Vec::from_iter(self.job.request.prompt.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let is_asked_for = |id: &String| {
            let now = self.spec.tools.iter().find(|tool| tool.id == *id);
            earlier.iter().flat_map(|earlier| &earlier.spec.tools).all(|tool| Some(tool) != now)
                || words.iter().any(|word| word.eq_ignore_ascii_case(id))
        };
        let stubs = self.tools(files).into_iter().filter(|tool| tool.state == ToolState::Stub);
        stubs.map(|tool| tool.id).filter(is_asked_for).collect()
    }

    fn tools(&self, files: &Files) -> Vec<CustomTool> {
        CustomTool::all(self.spec, self.catalog, files)
    }

    /// `None` if there is no model to ask.
    async fn attempt(&self, id: &str, files: &Files) -> Result<Option<Outcome>> {
        let Self { journal, job, .. } = self;
        if job.request.options.no_llm || journal.model(Role::Writer).await?.is_none() {
            return Ok(None);
        }
        let python = Languages::load(&journal.templates).get(LANGUAGE)?.clone();
        let tool = self.tools(files).into_iter().find(|tool| tool.id == id);
        let Some(CustomTool { function, code: Some((module, stub)), .. }) = tool else { return Ok(None) };
        if journal.engine.readiness_for(&python, job.request.options.sandbox).await?.sandbox.is_none() {
            return Ok(Some(Err("No sandbox here can run its tests; `tenon doctor` says why.".into())));
        } else if validate::project(files, self.catalog).verdict == Verdict::Failing {
            return Ok(Some(Err("The project fails a static check.".into())));
        }
        journal.engine.check_models(job, job.loop_roles()).await?;
        journal.note(format!("Writing the tool {id}."));

        let request = self.request(id, (&module, &function, &stub), files)?;
        let mut plan = agents::plan(journal, &request).await?;
        if let Some(reply) = plan.question.take().or(plan.answer.take()) {
            return Ok(Some(Err(format!("The model needs to know more: {reply}"))));
        }
        plan.files.retain(|file| !python.class(&file.path).is_test_side());
        let plan = Analysis { kind: Some(ChangeKind::Feature), smoke: Smoke::Library, ..plan };
        let (mut written, judged) = agents::build(journal, &request, plan).await?;
        // With a receipt, it would be taken for a code project.
        let is_record = |path: &ProjectPath| path.inside(".tenon").is_some();
        written.retain(|path, _| !is_record(path));
        written.extend(files.clone().into_iter().filter(|(path, _)| is_record(path)));
        let fault = shortfall(&judged).or_else(|| self.trespass(id, &module, [files, &written], &python));
        Ok(Some(fault.map_or(Ok((written, judged)), Err)))
    }

    fn request(
        &self,
        id: &str,
        (module, function, stub): (&ProjectPath, &str, &str),
        files: &Files,
    ) -> Result<Request> {
        let tool = self.spec.tools.iter().find(|tool| tool.id == id);
        let users = self.spec.agents.iter().filter(|agent| agent.tools.iter().any(|it| it == id));
        let import = module.inside("src").map(|path| path.as_str().trim_end_matches(".py").replace('/', "."));
        let requirements = files.contains_key(SERVER_REQUIREMENTS).then_some(SERVER_REQUIREMENTS);
        let values = json!({
            "tool": tool,
            "parameters": tool.and_then(|tool| tool.parameters.as_ref()).map(|schema| json!(schema).to_string()),
            "agents": Vec::from_iter(users),
            "module": module,
            "import": import,
            "function": function,
            "stub": stub,
            "requirements": requirements,
            "project": self.spec.description,
            "request": self.job.request.prompt,
        });
        let existing = Existing {
            name: self.spec.name.clone(),
            files: files.clone(),
            receipt: None,
            // The render is no version yet, so it has no number.
            baseline: Some((0, files.clone())),
            was_edited: false,
            earlier: Vec::new(),
        };
        Ok(Request {
            prompt: prompt::render(&self.journal.templates, "prompts/custom_tool.md", values)?,
            only: [module.as_str()].into_iter().chain(requirements).map(String::from).collect(),
            tool: Some(id.into()),
            language: None,
            is_users_plan: false,
            ..self.job.for_agents(Work::Change(existing), Surroundings::of_project(self.project))
        })
    }

    /// What the change did beyond writing the tool `id`, or left undone.
    fn trespass(
        &self,
        id: &str,
        module: &ProjectPath,
        [before, after]: [&Files; 2],
        python: &Pack,
    ) -> Option<String> {
        let is_its_own = |path: &ProjectPath| match python.class(path) {
            PathClass::Manifest => true,
            PathClass::Test | PathClass::Fixture => !before.contains_key(path),
            _ => path == module,
        };
        if let Some((path, ..)) = differences(before, after).find(|(path, ..)| !is_its_own(path)) {
            return Some(format!("The model's attempt changed {path} too."));
        }
        for (old, new) in self.tools(before).iter().zip(self.tools(after)) {
            if new.id == id && new.state != ToolState::Written {
                return Some(format!("The model did not write {} with the tool's arguments.", new.function));
            } else if new.id != id && !new.has_code_of(old) {
                return Some(format!("The model's attempt changed the tool {} too.", new.id));
            }
        }
        let errors = validate::project(after, self.catalog).findings;
        errors
            .iter()
            .find(|it| it.is_error())
            .map(|error| format!("The model's attempt fails a static check: {error}"))
    }
}

/// Why the loop's verdict does not show that the tool works. Surviving mutants alone do not throw away code that passes.
fn shortfall(judged: &Assessment) -> Option<String> {
    let has = |wanted: &[RequirementStatus]| judged.requirements.iter().any(|it| wanted.contains(&it.status));
    let passes = judged.verdict != Verdict::Failing
        && [EvidenceKind::Tests, EvidenceKind::Stubs]
            .into_iter()
            .all(|kind| judged.status(kind) == Some(Holds))
        && judged.status(EvidenceKind::Review) != Some(Missing)
        && has(&[RequirementStatus::Passed, RequirementStatus::Simulated])
        && !has(&[RequirementStatus::Untested]);
    (!passes).then(|| format!("The model's attempt did not pass. {}", judged.summary))
}

/// Adds to `told` what the loop's verdict shows and leaves open about a tool that is kept.
fn tell(told: &mut Assessment, id: &str, judged: Assessment) {
    let detail = format!("The tool {id} was written, and passes its tests.");
    told.evidence.push(Evidence { kind: EvidenceKind::Requirements, status: Holds, detail });
    let about_it = |lines: Vec<String>| lines.into_iter().map(move |line| format!("{id}: {line}"));
    told.assumptions.extend(about_it(judged.assumptions));
    told.simulated.extend(about_it(judged.simulated));
    told.manual.extend(about_it(judged.manual));
    if !judged.verdict.is_success() {
        let message = format!("The tool {id} passes its tests, but is not verified. {}", judged.summary);
        told.findings.push(Finding::warning("tools", message));
    }
}
