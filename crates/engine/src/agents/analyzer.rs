//! The Analyzer: from a request to numbered requirements, files and interfaces.

use itertools::Itertools as _;
use serde_json::{Value, json};
use tenon_core::analysis::{self, ANALYSIS_PATH, Analysis, Asked, STAND_IN, Setting};
use tenon_core::edits::{Block, read_reply};
use tenon_core::language::{Languages, Layout, Pack, Part, Parts, server_asked_for};
use tenon_core::paths::PathClass;
use tenon_core::prompt::{Brief, Excerpt};
use tenon_core::verdict::{Receipt, Requirement, Smoke};
use tenon_core::{Templates, syntax};

use super::conversation::{Means, send_back};
use super::tools::Needs;
use super::workspace::log_mends;
use super::{Existing, Request, Runner, Scope, Work, ask_for, background, documents, excerpts, tools};
use crate::events::EventKind;
use crate::journal::{Conversation, Journal};
use crate::models::Role;
use crate::{Code, ErrorAction, Files, ProjectPath, Result, verify};

/// What is assumed until the prompt, an option or the Analyzer names a language.
pub(crate) const USUAL_LANGUAGE: &str = "python";

/// A file up to this size costs less to show on a guess than to be asked for.
const SHORT_BYTES: usize = 8_000;

/// Normalises a plan and checks it. `request` is the user's text if a model made the plan from it.
fn checked_plan(
    mut analysis: Analysis,
    parts: &Parts,
    request: Option<&str>,
    existing: Option<&Existing>,
) -> Result<Analysis> {
    let earlier = existing.iter().flat_map(|it| &it.receipt).flat_map(Receipt::requirements);
    if let Some(existing) = existing {
        // The layout follows from the name that the project was made with, whatever it is called now.
        analysis.name = existing.plan().map_or(existing.name.clone(), |earlier| earlier.name);
        analysis.package = existing.plan().and_then(|earlier| earlier.package);
    }
    let (none, last_requirement) = (Files::new(), Requirement::last_number(earlier));
    analysis.normalised(&Setting {
        parts,
        request,
        existing: existing.map_or(&none, |it| &it.files),
        last_requirement,
    })
}

pub(crate) async fn plan(journal: &Journal, request: &Request) -> Result<Analysis> {
    let (languages, existing) = (Languages::load(&journal.templates), request.work.existing());
    let fixed = match existing {
        Some(existing) => Some(parts_of(existing, &languages, &journal.templates)?),
        None => parts_asked_for(request, &languages, &journal.templates)?,
    };
    let expected = fixed.clone().map_or_else(|| languages.get(USUAL_LANGUAGE).map(Parts::from), Ok)?;
    for part in expected.iter() {
        journal.note(journal.engine.readiness_for(&part.pack, request.sandbox).await?.summary);
    }

    let mut analysis = match (&request.work, &request.plan) {
        (Work::Repair(existing), _) => {
            let hint = "Restore a version that has it, or use `tenon refine`.";
            let lost = Code::NoAnalysis.error(format!("{ANALYSIS_PATH} is missing or damaged."), hint);
            return existing.plan().ok_or(lost.with_action(ErrorAction::RestoreOrRefine));
        }
        (_, Some(plan)) => users_plan(plan.clone(), &journal.templates, existing)?,
        (_, None) => analyze(journal, request, &languages, fixed.as_ref()).await?,
    };
    if analysis.is_reply() {
        return Ok(analysis);
    }
    let parts = analysis.parts(&journal.templates)?;
    if parts.main().pack.id != expected.main().pack.id {
        journal.note(journal.engine.readiness_for(&parts.main().pack, request.sandbox).await?.summary);
    }
    // A Tester that can read the project needs no more of an interface than the plan gives.
    if existing.is_none() || !journal.profile(Role::Tester).await?.explores {
        for index in 0..analysis.files.len() {
            complete_interface(journal, request, &parts, &mut analysis, index).await?;
        }
    }
    if request.plan.is_none() && existing.is_none() {
        let stated = analysis.stated_examples(request.texts(), &Files::new());
        analysis.add_examples(stated.into_iter().map(|stated| stated.example));
    }
    // The plan of an agent project is its spec, which listeners have had.
    if request.tool.is_none() {
        journal.emit(EventKind::Planned { repairs: Vec::new(), unmet: analysis.unread.clone() });
    }
    Ok(analysis)
}

/// Checks a plan that the user wrote or edited.
pub(crate) fn users_plan(
    plan: Analysis,
    templates: &Templates,
    existing: Option<&Existing>,
) -> Result<Analysis> {
    let parts = plan.parts(templates)?;
    checked_plan(plan, &parts, None, existing)
}

/// A new project's, unless its language is left to the Analyzer.
fn parts_asked_for(request: &Request, languages: &Languages, templates: &Templates) -> Result<Option<Parts>> {
    let named = request.language.as_deref().map(|language| languages.get(language)).transpose()?;
    let page = languages.iter().find(|pack| pack.is_page());
    Ok(match page.zip(server_asked_for(&request.prompt, languages)) {
        Some((page, server)) if named.is_none_or(|it| it.id == page.id || it.id == server.id) => {
            Some(Parts::page_and_server(page, server, templates))
        }
        _ => named.map(Parts::from),
    })
}

/// Those of the receipt, and any others that the project's manifests show.
fn parts_of(existing: &Existing, languages: &Languages, templates: &Templates) -> Result<Parts> {
    let mut parts = Vec::new();
    for part in existing.receipt.iter().flat_map(|receipt| &receipt.parts) {
        parts.push(Part { folder: part.folder.clone(), pack: languages.get(&part.language)?.clone() });
    }
    if existing.baseline.is_some() || parts.is_empty() {
        parts.extend(verify::parts_of(&existing.files, languages));
    }
    let mut parts = parts.into_iter().unique_by(|part| part.folder.clone());
    parts.next().map(|main| Parts::new(main, parts, templates)).ok_or_else(|| {
        let hint =
            "Name it in .tenon/project.toml, as `language = \"python\"`; `tenon doctor` lists the languages.";
        let message = format!("{} is in no language that Tenon knows.", existing.name);
        Code::UnknownLanguage.error(message, hint).with_action(ErrorAction::NameLanguage)
    })
}

async fn analyze(
    journal: &Journal,
    request: &Request,
    languages: &Languages,
    fixed: Option<&Parts>,
) -> Result<Analysis> {
    let existing = request.work.existing();
    let mut conversation = match existing.zip(fixed) {
        Some((existing, parts)) => about_change(journal, request, existing, parts).await?,
        None => about_new(journal, request, languages, fixed).await?,
    };
    conversation.users_texts = documents::users_texts(request);
    let files = existing.map(|existing| existing.files.clone()).unwrap_or_default();
    let (scope, mends) = (Scope::new(&request.only, files.keys())?, conversation.profile.mends.clone());
    let read = |reply: Value| {
        let (mut analysis, used) = Analysis::from_reply(&reply, existing.is_some(), &mends)?;
        let parts = fixed.cloned().map_or_else(|| languages.get(&analysis.language).map(Parts::from), Ok);
        let parts = parts.map_err(|error| format!("{error} {}", error.hint))?;
        analysis.examples.retain(|example| request.texts().any(|text| example.is_from(text)));
        let analysis = checked_plan(analysis, &parts, Some(&request.prompt), existing)
            .map_err(|error| error.to_string())?;
        let mut limited = analysis.files.iter().filter(|file| !parts.class(&file.path).is_test_side());
        limited.try_for_each(|file| scope.check(&file.path))?;
        log_mends(journal, "the plan", &used);
        Ok(analysis)
    };
    let runner = match fixed.filter(|_| request.work.is_explored(&conversation.profile)) {
        Some(parts) => Some(Runner::open(journal, parts.clone(), request).await?),
        None => None,
    };
    let means = Means { journal, runner: runner.as_ref(), attached: Some(&request.attached) };
    let mut planned = ask_for(means, &mut conversation, &files, |reply| reply.json(read)).await?;
    if planned.is_ok() && !conversation.tools.is_empty() && !conversation.unread().is_empty() {
        let files_named = request.attached.keys().join(", ");
        let problem = format!(
            "You have not read all that the user gave. Read the rest of {files_named}, then finish again."
        );
        send_back(journal, &mut conversation, &problem)?;
        planned = ask_for(means, &mut conversation, &files, |reply| reply.json(read)).await?.or(planned);
    }
    match planned {
        Ok(analysis) => {
            let unread = |name| format!("{name} is too long for the model, which saw only a part of it.");
            Ok(Analysis { unread: conversation.unread().iter().map(unread).collect(), ..analysis })
        }
        Err(problem) => {
            journal.forget_steps()?;
            let hint = "Resume to ask again, with another --model if you like, or reword the request.";
            Err(Code::UnusablePlan
                .error(format!("The model gave no usable plan in three tries. {problem}"), hint)
                .with_action(ErrorAction::ResumeWithOtherModel))
        }
    }
}

async fn about_new(
    journal: &Journal,
    request: &Request,
    languages: &Languages,
    fixed: Option<&Parts>,
) -> Result<Conversation> {
    let mut packs: Vec<&Pack> =
        fixed.map_or_else(|| languages.iter().collect(), |parts| vec![&parts.main().pack]);
    packs.sort_by_key(|pack| pack.id != USUAL_LANGUAGE);
    let layout = |pack: &&Pack| {
        let Layout { source, entry, .. } = pack.layout(STAND_IN);
        json!({ "id": pack.id, "source": source, "entry": entry, "note": pack.manifest().layout.note })
    };
    let in_parts = fixed.filter(|parts| !parts.is_single());
    let values = json!({
        "request": request.prompt,
        "languages": packs.iter().map(layout).collect::<Vec<_>>(),
        "conventions": fixed.map(|parts| parts.conventions(STAND_IN.into())),
        "stand_in": STAND_IN,
        "library_form": in_parts.map(Parts::library_form),
    });
    let brief =
        Brief { template: "analyzer", values, excerpts: documents::excerpts(request, &request.prompt, true) };
    let mut conversation = journal.conversation(Role::Analyzer, brief, 3).await?;
    let asked = if in_parts.is_some() { Asked::NewInParts } else { Asked::New };
    conversation.schema = Some(analysis::schema(&Vec::from_iter(packs.iter().map(|pack| &*pack.id)), asked));
    // Only a document that may not fit is worth the tools.
    if request.attached.size() > conversation.profile.read_bytes as u64 {
        offer_tools(&mut conversation, Needs::default());
    }
    Ok(conversation)
}

async fn about_change(
    journal: &Journal,
    request: &Request,
    existing: &Existing,
    parts: &Parts,
) -> Result<Conversation> {
    let is_source = |path: &ProjectPath| parts.class(path) == PathClass::Source;
    let mut shown = excerpts::overview(&existing.files, request, is_source);
    let nearest =
        shown.iter().take(4).filter_map(|it| existing.files.get_key_value(&*it.title)).map(|(path, _)| path);
    let background = background::text(journal, request, (&existing.files, parts), nearest)?;
    let promised = existing.receipt.iter().flat_map(|receipt| &receipt.parts);
    let values = json!({
        "request": request.prompt,
        "language": parts.name(),
        "parts": (!parts.is_single()).then(|| parts.iter().map(|it| format!("{}/ ({})", it.folder, it.pack.name)).join(", ")),
        "library_form": parts.library_form(),
        "background": background,
        "conventions": existing.baseline.is_none().then(|| parts.conventions((&existing.plan().unwrap_or_default()).into())),
        "only": request.only,
        "requirements": promised.clone().flat_map(|part| &part.requirements).collect_vec(),
        "examples": promised.clone().flat_map(|part| &part.examples).take(30).collect_vec(),
        "findings": promised.flat_map(|part| &part.findings).collect_vec(),
    });
    let brief = Brief { template: "change_analyzer", values, excerpts: Vec::new() };
    let mut conversation = journal.conversation(Role::Analyzer, brief, 3).await?;
    // A model that can look for itself is better served by room for what it finds.
    if conversation.profile.explores {
        let is_short =
            |excerpt: &Excerpt| excerpt.forms.first().is_some_and(|whole| whole.len() < SHORT_BYTES);
        shown.truncate(4);
        shown.retain(|excerpt| is_short(excerpt) || request.prompt.contains(&excerpt.title));
    }
    let mut first = documents::excerpts(request, &request.prompt, true);
    first.push(background::map(request, parts));
    conversation.brief.excerpts = [first, shown].concat();
    conversation.schema = Some(analysis::schema(&[], Asked::Change));
    offer_tools(&mut conversation, Needs { result: None, is_change: true, has_parts: !parts.is_single() });
    Ok(conversation)
}

/// A call is checked against its schema before it is read, and a plan needs only the fields that apply to it.
fn offer_tools(conversation: &mut Conversation, needs: Needs) {
    fn loosen(schema: &mut Value) {
        if let Some(fields) = schema.as_object_mut() {
            fields.retain(|name, _| !["required", "additionalProperties"].contains(&&**name));
            fields.values_mut().for_each(loosen);
        }
    }
    let mut result = conversation.schema.clone();
    result.iter_mut().for_each(loosen);
    tools::offer(conversation, Needs { result, ..needs });
}

/// Asks for an interface that the plan left out, as a long plan must, or that is not valid code.
async fn complete_interface(
    journal: &Journal,
    request: &Request,
    parts: &Parts,
    analysis: &mut Analysis,
    index: usize,
) -> Result<()> {
    let mut file = analysis.files[index].clone();
    let exists = request.work.existing().is_some_and(|existing| existing.files.contains_key(&file.path));
    // A library's tests have nothing but its interface to call.
    let is_used = analysis.files.iter().any(|other| other.uses.contains(&file.path))
        || matches!(analysis.smoke, Smoke::Library) && !file.requirements.is_empty();
    let is_wanted = is_used && file.interface.is_empty() && syntax::is_source(file.path.as_str());
    // A file that is moved here has its interface already, and tests are the Tester's.
    let is_free = request.work.existing().is_some()
        && (file.interface.is_empty() && file.requirements.is_empty()
            || parts.class(&file.path) != PathClass::Source);
    if exists || is_free || !(is_wanted || file.interface_fault().is_some()) {
        return Ok(());
    }
    let values = json!({
        "request": request.prompt,
        "objective": analysis.objective,
        "language": parts.pack_of(&file.path).name,
        "conventions": if request.work.baseline().is_none() { parts.conventions((&*analysis).into()) } else { String::new() },
        "file": file,
        "requirements": analysis.requirements_of(&file),
    });
    let used =
        analysis.reached_from(&file).into_iter().filter_map(|path| analysis.file(path.as_str())).take(12);
    let excerpts =
        used.map(|used| Excerpt::new(format!("{} (interface)", used.path), [used.outline()])).collect();
    let brief = Brief { template: "interface", values, excerpts };
    let read = |reply: &tenon_llm::Reply| {
        let Some(Block::Whole { text, .. }) = read_reply(&reply.text)?.blocks.into_iter().next() else {
            return Err("It has no fenced code block.".to_owned());
        };
        file.interface = text;
        file.interface_fault().map_or(Ok(file.interface.clone()), Err)
    };
    let mut conversation = journal.conversation(Role::Analyzer, brief, 2).await?;
    if let Ok(interface) = ask_for(journal.into(), &mut conversation, &Files::new(), read).await? {
        analysis.files[index].interface = interface;
    }
    Ok(())
}
