//! The run of an agent project: a spec from keywords or from one model call, then templates.

use serde_json::{Value, json};
use tenon_core::catalog::Catalog;
use tenon_core::changes::Merged;
use tenon_core::planner::ModelPlanner;
use tenon_core::prompt::Brief;
use tenon_core::spec::{self, Normalised, Spec};
use tenon_core::verdict::{RenderRecord, merge_render};
use tenon_core::{sha256, validate};
use tenon_llm::Reply;

use super::custom_tools::ToolWriting;
use super::{EventKind, Job, Plan, Stage, StartRun};
use crate::agents::ask_for;
use crate::journal::Journal;
use crate::library::{About, NewVersion, Origin, unresolved};
use crate::models::Role;
use crate::{Assessment, Code, ErrorAction, ErrorKind, Files, Kind, Result};

pub(super) fn about(spec: &Spec) -> About {
    About {
        name: spec.name.clone(),
        description: spec.description.clone(),
        kind: Kind::Agents,
        language: Some("python".into()),
        framework: Some(spec.framework.clone()),
    }
}

/// `base` is the project that a refinement changes.
pub(super) async fn plan(journal: &Journal, request: &StartRun, base: Option<&Files>) -> Result<Spec> {
    let catalog = Catalog::load(&journal.templates);
    let Normalised { spec, repairs, warnings } = match &request.plan {
        Some(Plan::Agents { spec }) => spec::from_value(spec.clone(), &catalog)?,
        _ => from_prompt(journal, request, base, &catalog).await?,
    };
    warnings.iter().for_each(|warning| journal.note(warning.to_string()));
    journal.emit(EventKind::Planned { repairs, unmet: spec.unmet.clone() });
    Ok(spec)
}

async fn from_prompt(
    journal: &Journal,
    request: &StartRun,
    base: Option<&Files>,
    catalog: &Catalog,
) -> Result<Normalised> {
    let mut planner = match base {
        Some(files) => {
            let hint = "Restore a version that has it.";
            let lost = || Code::NoSpec.error("This project's spec file is missing.", hint);
            let earlier = validate::spec_of(files, catalog).ok_or_else(lost)??;
            ModelPlanner::refining(&earlier.spec, &request.prompt, catalog, &journal.templates)?
        }
        None => ModelPlanner::new(&request.prompt, &request.options.choices(), catalog, &journal.templates)?,
    };
    for attachment in &request.attachments {
        match &attachment.text {
            Some(text) => planner.attach(&attachment.name, text),
            None => planner.attach_image(&attachment.name),
        }
    }
    let model = if request.options.no_llm { None } else { journal.model(Role::Planner).await? };
    let Some(model) = model else {
        return if base.is_some() { Err(crate::models::no_model()) } else { planner.without_model(catalog) };
    };

    let values = json!({ "system": planner.system, "user": planner.user });
    let brief = Brief { template: "verbatim", values, excerpts: Vec::new() };
    let mut conversation = journal.conversation(Role::Planner, brief, 2).await?;
    conversation.users_texts = vec![(String::new(), planner.user.clone())];
    conversation.schema = Some(planner.schema.clone());
    if !journal.unread(&conversation, &model)?.is_empty() {
        planner.missed(format!(
            "Part of the request: it is too long for {}, which saw only its start and end.",
            model.label
        ));
    }

    let asked = json!([planner.system, planner.user, planner.schema, model.label, request.options.base_url]);
    let images = request.attachments.iter().filter_map(|it| Some([it.name.as_str(), it.base64.as_ref()?]));
    let key = sha256((asked.to_string() + &images.flatten().collect::<String>()).as_bytes());
    let library = journal.engine.open_library()?;
    let look_up = async { if request.options.fresh { Ok(None) } else { library.cached_plan(&key) } };
    if let Some(Ok(planned)) =
        journal.step("cached_plan", &key, look_up).await?.map(|reply| planner.accept(reply, catalog))
    {
        journal.note("Using the plan that this model gave for this prompt before; --fresh asks again.");
        return Ok(planned);
    }

    let accept = |reply: Value| match planner.accept(reply.clone(), catalog) {
        Ok(planned) => Ok((reply, planned)),
        Err(error) => Err(error.to_string()),
    };
    let read = |reply: &Reply| {
        let from_yaml = |problem| ModelPlanner::yaml_in(&reply.text).ok_or(problem).and_then(accept);
        reply.json(accept).or_else(from_yaml)
    };
    let problem = match ask_for(journal.into(), &mut conversation, &Files::new(), read).await {
        Ok(Ok((reply, planned))) => {
            library.cache_plan(&key, &reply)?;
            return Ok(planned);
        }
        Ok(Err(problem)) => problem,
        // A server that the user never chose must not stand between them and a project that needs none.
        Err(error) if model.discovered && error.kind == ErrorKind::Unavailable => error.message,
        Err(error) => return Err(error),
    };
    if base.is_some() {
        let message = format!("{} gave no usable spec. {problem}", model.label);
        journal.forget_steps()?;
        return Err(Code::UnusablePlan
            .error(message, "Resume with another --model, or edit the spec.")
            .with_action(ErrorAction::ResumeWithOtherModel));
    }
    journal.note(format!(
        "{} gave no usable spec, so the plan comes from the prompt's keywords. {problem}",
        model.label
    ));
    planner.without_model(catalog)
}

/// Renders, has the custom tools written, and validates. A refinement of `base` keeps the user's edits to its files.
pub(super) async fn build(
    journal: &Journal,
    (job, project): (&Job, &str),
    spec: &Spec,
    base: Option<&Files>,
) -> Result<NewVersion> {
    let catalog = &Catalog::load(&journal.templates);
    journal.stage(Stage::Render, None);
    let mut rendered = RenderRecord::render(spec, catalog, base.unwrap_or(&Files::new()))?;
    let Merged { mut files, mut conflicts } = match base {
        Some(_) => journal.engine.open_library()?.keep_edits(&journal.id, &rendered)?,
        None => Merged { files: rendered.clone(), conflicts: Vec::new() },
    };
    journal.save_draft(&files, "Rendered from the spec.")?;
    let mut told = Assessment::default();
    if conflicts.is_empty() {
        let before = files.clone();
        told = ToolWriting { journal, job, project, spec, catalog }.write(&mut files, base).await?;
        if files != before {
            // The spec and the README no longer list the written tools as unmet.
            let again = RenderRecord::render(spec, catalog, &files)?;
            Merged { files, conflicts } = merge_render(&rendered, &files, &again);
            rendered = again;
        }
        journal.save_draft(&files, "The project, with the tools that passed their tests.")?;
    }
    for conflict in &conflicts {
        journal.note(format!("{}: {}", conflict.path, conflict.detail));
    }
    journal.stage(Stage::Check, None);
    let mut assessment = unresolved(&conflicts).unwrap_or_else(|| validate::project(&files, catalog));
    if assessment.verdict.is_success() && !told.evidence.is_empty() {
        assessment.summary =
            "Every static check passed. `tenon verify` judges the project as a whole.".into();
    }
    assessment.evidence.extend(told.evidence);
    assessment.findings.extend(told.findings);
    (assessment.assumptions, assessment.simulated, assessment.manual) =
        (told.assumptions, told.simulated, told.manual);
    Ok(NewVersion { assessment, rendered: Some(rendered), ..NewVersion::new(Origin::Generated, files) })
}
