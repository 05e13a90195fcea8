//! The Analyzer: from a request to numbered requirements, files and interfaces.

use itertools::Itertools as _;
use serde_json::{Value, json};
use tenon_core::analysis::{self, ANALYSIS_PATH, Analysis, STAND_IN, Setting};
use tenon_core::edits::{Block, read_reply};
use tenon_core::language::{Languages, Layout, Pack};
use tenon_core::paths::PathClass;
use tenon_core::prompt::{Brief, Excerpt};
use tenon_core::syntax;
use tenon_core::verdict::Smoke;

use super::workspace::log_mends;
use super::{Existing, Request, Scope, Work, ask_for, excerpts, tools};
use crate::events::EventKind;
use crate::journal::Journal;
use crate::models::Role;
use crate::{Code, ErrorAction, Files, ProjectPath, Result};

/// What is assumed until the prompt, an option or the Analyzer names a language.
pub(crate) const USUAL_LANGUAGE: &str = "python";

/// Normalises a plan and checks it. `request` is the user's text if a model made the plan from it.
pub(crate) fn checked_plan(
    mut analysis: Analysis,
    pack: &Pack,
    request: Option<&str>,
    existing: Option<&Existing>,
) -> Result<Analysis> {
    let earlier =
        existing.iter().flat_map(|it| &it.receipt).flat_map(|receipt| &receipt.parts[0].requirements);
    let numbers = earlier.filter_map(|requirement| requirement.id.strip_prefix('R')?.parse().ok());
    if let Some(existing) = existing {
        // The layout follows from the name that the project was made with, whatever it is called now.
        analysis.name = existing.plan().map_or(existing.name.clone(), |earlier| earlier.name);
        analysis.package = existing.plan().and_then(|earlier| earlier.package);
    }
    let (none, last_requirement) = (Files::new(), numbers.max().unwrap_or(0));
    analysis.normalised(&Setting {
        pack,
        request,
        existing: existing.map_or(&none, |it| &it.files),
        last_requirement,
    })
}

pub(crate) async fn plan(journal: &Journal, request: &Request) -> Result<Analysis> {
    let (languages, existing) = (Languages::load(&journal.templates), request.work.existing());
    let fixed = match existing {
        Some(existing) => Some(language_of(existing, &languages)?),
        None => request.language.as_deref().map(|language| languages.get(language)).transpose()?,
    };
    let expected = fixed.map_or(languages.get(USUAL_LANGUAGE), Ok)?;
    journal.note(journal.engine.readiness_for(expected, request.sandbox).await?.summary);

    let mut analysis = match (&request.work, &request.plan) {
        (Work::Repair(existing), _) => {
            let hint = "Restore a version that has it, or use `tenon refine`.";
            let lost = Code::NoAnalysis.error(format!("{ANALYSIS_PATH} is missing or damaged."), hint);
            return existing.plan().ok_or(lost.with_action(ErrorAction::RestoreOrRefine));
        }
        (_, Some(plan)) => checked_plan(plan.clone(), languages.get(&plan.language)?, None, existing)?,
        (_, None) => analyze(journal, request, &languages, fixed).await?,
    };
    let pack = languages.get(&analysis.language)?;
    if pack.id != expected.id {
        journal.note(journal.engine.readiness_for(pack, request.sandbox).await?.summary);
    }
    for index in 0..analysis.files.len() {
        complete_interface(journal, request, pack, &mut analysis, index).await?;
    }
    if request.plan.is_none() && existing.is_none() {
        let stated = analysis.stated_examples(request.texts(), &Files::new());
        analysis.add_examples(stated.into_iter().map(|stated| stated.example));
    }
    journal.emit(EventKind::Planned { repairs: Vec::new(), unmet: analysis.unread.clone() });
    Ok(analysis)
}

fn language_of<'a>(existing: &Existing, languages: &'a Languages) -> Result<&'a Pack> {
    if let Some(receipt) = &existing.receipt {
        return languages.get(&receipt.parts[0].language);
    }
    languages.recognise(&existing.files).ok_or_else(|| {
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
    fixed: Option<&Pack>,
) -> Result<Analysis> {
    let (existing, prompt) = (request.work.existing(), &request.prompt);
    let mut packs: Vec<&Pack> = fixed.map_or_else(|| languages.iter().collect(), |pack| vec![pack]);
    packs.sort_by_key(|pack| pack.id != USUAL_LANGUAGE);
    let layout = |pack: &&Pack| {
        let Layout { source, entry, .. } = pack.layout(STAND_IN);
        json!({ "id": pack.id, "source": source, "entry": entry, "note": pack.manifest().layout.note })
    };
    let values = json!({
        "request": prompt,
        "languages": packs.iter().map(layout).collect::<Vec<_>>(),
        "conventions": fixed.filter(|_| existing.is_none()).map(|pack| pack.conventions(STAND_IN)),
        "only": request.only,
        "stand_in": STAND_IN,
    });
    let brief = Brief { template: "analyzer", values, excerpts: excerpts::attachments(request, prompt) };
    let mut conversation = journal.conversation(Role::Analyzer, brief, 3).await?;
    conversation.users_texts = excerpts::users_texts(request);
    let schema = analysis::schema(&Vec::from_iter(packs.iter().map(|pack| &*pack.id)), existing.is_some());
    conversation.schema = Some(schema.clone());
    if let Some((existing, pack)) = existing.zip(fixed) {
        let is_source = |path: &ProjectPath| pack.class(path) == PathClass::Source;
        let paths = existing.files.keys().filter(|path| is_source(path)).join("\n");
        let requirements = existing.receipt.as_ref().map(|receipt| &receipt.parts[0].requirements);
        let values = json!({ "existing": { "paths": paths, "requirements": requirements } });
        conversation.brief.add(values, excerpts::overview(&existing.files, request, is_source));
        tools::offer(&mut conversation, Some(schema));
    }

    let (scope, mends) = (Scope::new(&request.only)?, conversation.profile.mends.clone());
    let read = |reply: Value| {
        let (mut analysis, used) = Analysis::from_reply(&reply, existing.is_some(), &mends)?;
        let pack = fixed.map_or_else(|| languages.get(&analysis.language), Ok);
        let pack = pack.map_err(|error| format!("{error} {}", error.hint))?;
        analysis.examples.retain(|example| request.texts().any(|text| example.is_from(text)));
        let analysis =
            checked_plan(analysis, pack, Some(prompt), existing).map_err(|error| error.to_string())?;
        analysis.files.iter().try_for_each(|file| scope.check(&file.path))?;
        log_mends(journal, "the plan", &used);
        Ok(analysis)
    };
    let files = existing.map(|existing| existing.files.clone()).unwrap_or_default();
    match ask_for(journal, &mut conversation, &files, |reply| reply.json(read)).await? {
        Ok(analysis) => {
            let unread = |name| format!("{name} is too long for the model, which saw only a part of it.");
            Ok(Analysis { unread: conversation.unread.iter().map(unread).collect(), ..analysis })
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

/// Asks for an interface that the plan left out, as a long plan must, or that is not valid code.
async fn complete_interface(
    journal: &Journal,
    request: &Request,
    pack: &Pack,
    analysis: &mut Analysis,
    index: usize,
) -> Result<()> {
    let mut file = analysis.files[index].clone();
    let exists = request.work.existing().is_some_and(|existing| existing.files.contains_key(&file.path));
    // A library's tests have nothing but its interface to call.
    let is_used = analysis.files.iter().any(|other| other.uses.contains(&file.path))
        || matches!(analysis.smoke, Smoke::Library) && !file.requirements.is_empty();
    let is_wanted = is_used && file.interface.is_empty() && syntax::is_source(file.path.as_str());
    if exists || !(is_wanted || file.interface_fault().is_some()) {
        return Ok(());
    }
    let values = json!({
        "request": request.prompt,
        "objective": analysis.objective,
        "language": pack.name,
        "conventions": pack.conventions(&*analysis),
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
    if let Ok(interface) = ask_for(journal, &mut conversation, &Files::new(), read).await? {
        analysis.files[index].interface = interface;
    }
    Ok(())
}
