//! The tools that plan, make, check and export projects.

use std::path::PathBuf;

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tenon_engine::library::{
    ExportProject, ListProjects, ProjectPage, ReadFile, WhichVersion, conflict_error,
};
use tenon_engine::planning::{RenderSpec, Validation};
use tenon_engine::runs::{
    self, Answer, AnswerQuestions, Effort, EventKind, Plan, ResumeRun, RunId, RunInfo, RunOptions, Stage,
    StartRun,
};
use tenon_engine::verify::{FolderOptions, Verification, VerifyOptions};
use tenon_engine::{Code, Empty, Error, Kind, ProjectPath, Result};

use super::Call;
use crate::progress;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// What to build, in plain words.
    prompt: String,
    #[serde(flatten)]
    choices: Choices,
}

#[derive(Deserialize, JsonSchema)]
struct Choices {
    /// By default, the prompt decides.
    kind: Option<Kind>,
    /// An agent project's framework, such as crewai or langgraph.
    framework: Option<String>,
    /// A code project's language, such as python or go.
    language: Option<String>,
    /// Plan an agent project from the prompt's keywords, with no model.
    #[serde(default)]
    no_llm: bool,
    /// How much a code project may spend on drafts, review and repair.
    effort: Option<Effort>,
}

#[derive(Deserialize, JsonSchema)]
struct Destination {
    /// A new or empty folder for the project's files, or one that it was exported to before.
    output: Option<PathBuf>,
    /// A ZIP file to write.
    zip: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Render {
    /// A spec, as `plan` gives it.
    spec: Option<JsonObject>,
    /// Or a spec's file, in JSON or YAML.
    path: Option<PathBuf>,
    /// One script, with its dependencies inline, in place of a project.
    #[serde(default)]
    single_file: bool,
    #[serde(flatten)]
    to: Destination,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Generate {
    /// What to build, in plain words. May be left out beside `spec` or `analysis`.
    #[serde(default)]
    prompt: String,
    /// Build this agent project, as `plan` gave it.
    spec: Option<JsonObject>,
    /// Build this code project, as `plan` gave it.
    analysis: Option<JsonObject>,
    #[serde(flatten)]
    choices: Choices,
    #[serde(flatten)]
    to: Destination,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Refine {
    /// The project's id, the start of it, or its name.
    id: Option<String>,
    /// Or a folder, which is taken as it stands and gets the change unless that is failing.
    path: Option<PathBuf>,
    /// What to change, or a question about the project.
    prompt: String,
    /// Let only files that match one of these globs change.
    #[serde(default)]
    only: Vec<String>,
    #[serde(flatten)]
    to: Destination,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Resume {
    /// The project's id, the start of it, or its name.
    id: String,
    /// What the agents should know as they go on.
    guidance: Option<String>,
    #[serde(flatten)]
    to: Destination,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Answers {
    /// The project's id, the start of it, or its name.
    id: String,
    answers: Vec<Answer>,
    #[serde(flatten)]
    to: Destination,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Validate {
    /// A spec, as `plan` gives it.
    spec: Option<JsonObject>,
    /// Or a spec's file, a project's folder or a Python script.
    path: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Verify {
    /// A project of the library: its id, the start of it, or its name.
    id: Option<String>,
    /// Or any folder of code.
    path: Option<PathBuf>,
    /// Try no mutants, which leaves a code project `unproven` at best.
    quick: Option<bool>,
    /// With `path`: a git branch, tag or commit. Only the change since the merge base with it is judged, uncommitted
    /// files included.
    base: Option<String>,
    /// Earlier tests, or their files, that the user has agreed may be removed, skipped or altered.
    accept: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Show {
    /// The project's id, the start of it, or its name.
    id: String,
    /// Give this one file of the project instead.
    file: Option<String>,
    /// The newest, if absent.
    version: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Export {
    /// The project's id, the start of it, or its name.
    id: String,
    /// The newest, if absent.
    version: Option<u32>,
    #[serde(flatten)]
    to: Destination,
}

pub async fn plan(call: &Call<'_>, input: Request) -> Result<Plan> {
    call.tell(progress::title(Stage::Plan));
    let request =
        StartRun { prompt: input.prompt, options: input.choices.over(call.options), ..Default::default() };
    call.cancel.run_until_cancelled(call.engine.plan(request)).await.ok_or_else(Error::cancelled)?
}

pub async fn render(call: &Call<'_>, input: Render) -> Result<Value> {
    let to = input.to.places(call)?;
    let is_written = to != runs::Destination::default();
    let rendered = match (input.spec, input.path) {
        (Some(spec), None) => call.engine.render_spec(spec.into(), input.single_file, to).await?,
        (None, Some(path)) => call.engine.render_file(call.place(&path)?, input.single_file, to).await?,
        _ => return Err(one_of("spec", "path")),
    };
    let mut value = json!(rendered.validation);
    value["files"] =
        (rendered.files.iter())
            .map(|(path, file)| {
                if is_written {
                    json!({ "path": path })
                } else {
                    json!({ "path": path, "text": file.text() })
                }
            })
            .collect();
    Ok(value)
}

pub async fn generate(call: &Call<'_>, input: Generate) -> Result<Value> {
    let plan = match (input.spec, input.analysis) {
        (None, None) => None,
        (Some(spec), None) => Some(Plan::Agents { spec: spec.into() }),
        (None, Some(analysis)) => Some(Plan::Code {
            analysis: serde_json::from_value(analysis.into()).map_err(|cause| {
                Code::InvalidPlan
                    .error(format!("The analysis is not valid: {cause}."), "Start from what `plan` gives.")
            })?,
        }),
        (Some(_), Some(_)) => return Err(one_of("spec", "analysis")),
    };
    let to = input.to.places(call)?;
    let request = StartRun {
        prompt: input.prompt,
        plan,
        destination: to.clone(),
        options: input.choices.over(call.options),
        ..Default::default()
    };
    build(call, None, to, call.engine.start_run(request)).await
}

pub async fn refine(call: &Call<'_>, Refine { id, path, prompt, only, to }: Refine) -> Result<Value> {
    let (destination, options) = (to.places(call)?, call.options.clone());
    let request = StartRun { destination, prompt, only, options, ..Default::default() };
    let request = match (id, path) {
        (Some(id), None) => StartRun { project: Some(id), ..request },
        (None, Some(path)) => call.engine.in_folder(call.place(&path)?, request).await?,
        _ => return Err(one_of("id", "path")),
    };
    build(call, request.project.clone(), request.destination.clone(), call.engine.start_run(request)).await
}

pub async fn resume(call: &Call<'_>, Resume { id, guidance, to }: Resume) -> Result<Value> {
    let (project, to) = to.or_remembered(call, &id).await?;
    let request =
        ResumeRun { id, plan: None, guidance, options: call.options.clone(), destination: to.clone() };
    build(call, Some(project), to, call.engine.resume_run(request)).await
}

pub async fn answer(call: &Call<'_>, Answers { id, answers, to }: Answers) -> Result<Value> {
    let (project, to) = to.or_remembered(call, &id).await?;
    let request = AnswerQuestions { id, answers, options: call.options.clone(), destination: to.clone() };
    build(call, Some(project), to, call.engine.answer_questions(request)).await
}

pub async fn validate(call: &Call<'_>, input: Validate) -> Result<Validation> {
    match (input.spec, input.path) {
        (Some(spec), None) => Ok(call
            .engine
            .render(RenderSpec { spec: Some(spec.into()), ..Default::default() })
            .await?
            .validation),
        (None, Some(path)) => call.engine.validate_path(call.place(&path)?).await,
        _ => Err(one_of("spec", "path")),
    }
}

pub async fn verify(call: &Call<'_>, input: Verify) -> Result<Verification> {
    let (options, tell) = (
        VerifyOptions { sandbox: call.options.sandbox, quick: input.quick, accept: input.accept },
        |line: &str| call.tell(line),
    );
    match (input.id, input.path) {
        (Some(_), None) if input.base.is_some() => {
            Err(Code::BadRequest.error("A base is only for a folder.", "Give `path` in place of `id`."))
        }
        (Some(id), None) => call.engine.verify_project(&id, options, &tell, &call.cancel).await,
        (None, Some(path)) => {
            let folder = FolderOptions { base: input.base, ..FolderOptions::default() };
            call.engine.verify_folder(&call.place(&path)?, options, folder, &tell, &call.cancel).await
        }
        _ => Err(one_of("id", "path")),
    }
}

pub async fn search(call: &Call<'_>, input: ListProjects) -> Result<ProjectPage> {
    // A whole library would fill the client's context; `more` says that there is more.
    call.engine.list_projects(ListProjects { limit: input.limit.or(Some(50)), ..input }).await
}

pub async fn show(call: &Call<'_>, Show { id, file, version }: Show) -> Result<Value> {
    Ok(match file {
        Some(file) => {
            call.engine.learn_for_agent(WhichVersion { id: id.clone(), version }).await?;
            json!(call.engine.read_file(ReadFile { id, path: ProjectPath::new(file)?, version }).await?)
        }
        None => json!(call.engine.get_project(WhichVersion { id, version }).await?),
    })
}

pub async fn export(call: &Call<'_>, Export { id, version, to }: Export) -> Result<Value> {
    let to = to.places(call)?;
    call.engine.check_destination(Some(id.clone()), to.clone()).await?;
    if to == runs::Destination::default() {
        return Err(Code::BadRequest.error("The export has nowhere to go.", "Give `output`, `zip`, or both."));
    }
    let request = ExportProject { id, version, ..Default::default() };
    let exported = call.engine.export_to(request, to).await?;
    let error = exported.iter().find_map(|exported| conflict_error(&exported.conflicts));
    Ok(json!({ "exported": exported, "error": error }))
}

pub async fn catalog(call: &Call<'_>, _: Empty) -> Result<Value> {
    let mut value = json!(call.engine.catalog(Empty {}).await?);
    value["languages"] = json!(call.engine.languages(Empty {}).await?);
    value["spec_schema"] = call.engine.spec_schema(Empty {}).await?;
    Ok(value)
}

/// Starts a run once its destination is known to be usable, follows it to its end, and delivers its files.
async fn build(
    call: &Call<'_>,
    project: Option<String>,
    to: runs::Destination,
    start: impl Future<Output = Result<RunInfo>>,
) -> Result<Value> {
    call.engine.check_destination(project, to.clone()).await?;
    let run = start.await?;
    let (mut feed, mut cancelled) = (call.engine.follow(&run.id, 0).await?, false);
    loop {
        let event = tokio::select! {
            event = feed.next() => event?,
            () = call.cancel.cancelled(), if !cancelled => {
                cancelled = true;
                call.engine.cancel_run(RunId { id: run.id.clone() }).await?;
                continue;
            }
        };
        match event.map(|event| event.kind) {
            Some(EventKind::Stage { stage, .. }) => call.tell(progress::title(stage)),
            Some(EventKind::CallStarted { role, model }) => {
                call.tell(&format!("Waiting for the {role} ({model})"))
            }
            Some(EventKind::Note { text } | EventKind::Waiting { reason: text, .. }) => call.tell(&text),
            Some(_) => {}
            None => break,
        }
    }
    let mut project =
        call.engine.get_project(WhichVersion { id: run.project.clone(), version: None }).await?;
    let run = call.engine.get_run(RunId { id: run.id }).await?;
    let (mut value, mut error) = (json!(project), run.error.clone());
    if !project.files.is_empty() && !cancelled {
        // The project is in the library even if this fails, and the client must hear of it either way.
        match call.engine.deliver(&mut project, Some(&run), to, &|line| call.tell(line), &call.cancel).await {
            Ok(exported) => {
                value = json!(project);
                value["exported"] = json!(exported);
                error = error.or(conflict_error(&project.conflicts()));
            }
            Err(failure) => error = error.or(Some(failure)),
        }
    }
    run.add_outcome(&mut value);
    value["conflicts"] = json!(project.conflicts());
    value["error"] = json!(error);
    Ok(value)
}

impl Choices {
    fn over(self, options: &RunOptions) -> RunOptions {
        let Self { kind, framework, language, no_llm, effort } = self;
        RunOptions { kind, framework, language, no_llm, effort, ..options.clone() }
    }
}

impl Destination {
    fn places(&self, call: &Call) -> Result<runs::Destination> {
        let place = |path: &Option<PathBuf>| path.as_ref().map(|path| call.place(path)).transpose();
        Ok(runs::Destination { folder: place(&self.output)?, zip: place(&self.zip)? })
    }

    /// The id of the project that `id` names, and these places or else those of its last run.
    async fn or_remembered(&self, call: &Call<'_>, id: &str) -> Result<(String, runs::Destination)> {
        let (project, earlier) = call.engine.remembered_destination(id.into()).await?;
        // The run may have been started on the command line, or by a client with other roots.
        let [folder, zip] = [earlier.folder, earlier.zip].map(|place| call.place(place?.as_path()).ok());
        Ok((project, self.places(call)?.or(runs::Destination { folder, zip })))
    }
}

fn one_of(first: &str, second: &str) -> Error {
    Code::BadRequest
        .error(format!("This tool takes either `{first}` or `{second}`."), "Give exactly one of them.")
}
