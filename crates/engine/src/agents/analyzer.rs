//! The Analyzer: from a request to numbered requirements, files and interfaces.

use serde_json::{Value, json};
use tenon_core::analysis::{self, ANALYSIS_PATH, Analysis, STAND_IN, Setting};
use tenon_core::edits::{Block, read_reply};
use tenon_core::language::{Languages, Layout, Pack};
use tenon_core::paths::PathClass;
use tenon_core::prompt::{Brief, Excerpt};
use tenon_core::verdict::Smoke;
use tenon_core::{Templates, syntax};

use super::{Base, Scope, memory};
use crate::runs::{Conversation, EventKind, Plan, Run};
use crate::{Code, Files, Result};

/// What is assumed until the prompt, an option or the Analyzer names a language.
pub(crate) const USUAL_LANGUAGE: &str = "python";

/// Settles a plan that the user gave or edited.
pub(crate) fn settle(analysis: &Analysis, templates: &Templates, base: Option<&Base>) -> Result<Analysis> {
    settled(analysis.clone(), Languages::load(templates).get(&analysis.language)?, None, base)
}

fn settled(
    mut analysis: Analysis,
    pack: &Pack,
    request: Option<&str>,
    base: Option<&Base>,
) -> Result<Analysis> {
    let earlier = base
        .and_then(|base| base.receipt.as_ref())
        .into_iter()
        .flat_map(|receipt| &receipt.parts[0].requirements);
    let numbers = earlier.filter_map(|requirement| requirement.id.strip_prefix('R')?.parse().ok());
    if let Some(base) = base {
        // The layout follows from the name that the project was made with, whatever it is called now.
        analysis.name = stored(base).map_or(base.name.clone(), |earlier| earlier.name);
    }
    let existing = base.map_or(&Files::new(), |base| &base.files).clone();
    analysis.settled(&Setting {
        pack,
        request,
        existing: &existing,
        last_requirement: numbers.max().unwrap_or(0),
    })
}

fn stored(base: &Base) -> Option<Analysis> {
    serde_json::from_str(base.files.text(ANALYSIS_PATH)?).ok()
}

pub(crate) async fn plan(run: &Run, base: Option<&Base>) -> Result<Analysis> {
    let languages = Languages::load(&run.templates);
    let request = &run.job.request;
    let fixed = match base {
        Some(base) => Some(language_of(base, &languages)?),
        None => request.options.language.as_deref().map(|language| languages.get(language)).transpose()?,
    };
    let expected = fixed.map_or(languages.get(USUAL_LANGUAGE), Ok)?;
    say_what_can_run(run, expected).await?;

    let mut analysis = match (&request.plan, base) {
        (_, Some(base)) if run.job.repair => {
            let hint = "Restore a version that has it, or use `tenon refine`.";
            return stored(base).ok_or_else(|| {
                Code::NoAnalysis.error(format!("{ANALYSIS_PATH} is missing or damaged."), hint)
            });
        }
        (Some(Plan::Code { analysis }), _) => settle(analysis, &run.templates, base)?,
        _ => analyze(run, &languages, fixed, base).await?,
    };
    let pack = languages.get(&analysis.language)?;
    if pack.id != expected.id {
        say_what_can_run(run, pack).await?;
    }
    for index in 0..analysis.files.len() {
        complete_interface(run, pack, &mut analysis, index, base).await?;
    }
    run.emit(EventKind::Planned { repairs: Vec::new(), unmet: Vec::new() });
    Ok(analysis)
}

fn language_of<'a>(base: &Base, languages: &'a Languages) -> Result<&'a Pack> {
    if let Some(receipt) = &base.receipt {
        return languages.get(&receipt.parts[0].language);
    }
    languages.recognise(&base.files).ok_or_else(|| {
        let hint =
            "Name it in .tenon/project.toml, as `language = \"python\"`; `tenon doctor` lists the languages.";
        Code::UnknownLanguage.error(format!("{} is in no language that Tenon knows.", base.name), hint)
    })
}

async fn say_what_can_run(run: &Run, pack: &Pack) -> Result<()> {
    let readiness = run.engine.readiness_for(pack, run.job.request.options.sandbox).await?;
    run.note(readiness.summary);
    Ok(())
}

async fn analyze(
    run: &Run,
    languages: &Languages,
    fixed: Option<&Pack>,
    base: Option<&Base>,
) -> Result<Analysis> {
    let request = &run.job.request;
    let mut packs: Vec<&Pack> = fixed.map_or_else(|| languages.iter().collect(), |pack| vec![pack]);
    packs.sort_by_key(|pack| pack.id != USUAL_LANGUAGE);
    let layout = |pack: &&Pack| {
        let Layout { source, entry, .. } = pack.layout(STAND_IN);
        json!({ "id": pack.id, "source": source, "entry": entry, "note": pack.manifest().layout.note })
    };
    let mut values = json!({
        "request": request.prompt,
        "languages": packs.iter().map(layout).collect::<Vec<_>>(),
        "conventions": fixed.filter(|_| base.is_none()).map(|pack| pack.conventions(STAND_IN)),
        "only": request.only,
        "stand_in": STAND_IN,
    });
    let mut excerpts = memory::attachments(request, &request.prompt);
    if let (Some(base), Some(pack)) = (base, fixed) {
        let is_source = |path: &crate::ProjectPath| pack.class(path) == PathClass::Source;
        values["existing"] = json!({
            "paths": base.files.keys().filter(|path| is_source(path)).map(|path| path.as_str()).collect::<Vec<_>>().join("\n"),
            "requirements": base.receipt.as_ref().map(|receipt| &receipt.parts[0].requirements),
        });
        let mut near =
            memory::nearest(&base.files, &request.prompt, |path| pack.class(path) == PathClass::Source);
        if near.is_empty() {
            near = base
                .files
                .iter()
                .filter(|(path, _)| is_source(path))
                .filter_map(|(path, file)| Some((path, file.decoded()?)))
                .take(20)
                .collect();
        }
        let is_named = |path: &crate::ProjectPath| {
            request.prompt.contains(path.as_str()) || request.only.iter().any(|glob| glob == path.as_str())
        };
        excerpts.splice(0..0, memory::overview(&near, &request.prompt, is_named));
    }

    let mut conversation = Conversation::new("analyzer", Brief { template: "analyzer", values, excerpts });
    conversation.schema = Some(analysis::schema(
        &packs.iter().map(|pack| pack.id.as_str()).collect::<Vec<_>>(),
        base.is_some(),
    ));
    let scope = Scope::new(&request.only)?;
    let read = |reply: Value| {
        let mut analysis = Analysis::from_reply(&reply, base.is_some())?;
        let pack = fixed
            .map_or_else(|| languages.get(&analysis.language), Ok)
            .map_err(|error| format!("{error} {}", error.hint))?;
        analysis.examples.retain(|example| request.texts().any(|text| example.is_from(text)));
        let analysis =
            settled(analysis, pack, Some(&request.prompt), base).map_err(|error| error.to_string())?;
        analysis.files.iter().try_for_each(|file| scope.check(&file.path))?;
        Ok(analysis)
    };
    run.ask_for(conversation, 3, |reply| reply.json(read)).await?.or_else(|problem| {
        run.forget_last(3)?;
        let hint = "Resume to ask again, with another --model if you like, or reword the request.";
        Err(Code::UnusablePlan
            .error(format!("The model gave no usable plan in three tries. {problem}"), hint))
    })
}

/// Asks for an interface that the plan left out, as a long plan must, or that is not valid code.
async fn complete_interface(
    run: &Run,
    pack: &Pack,
    analysis: &mut Analysis,
    index: usize,
    base: Option<&Base>,
) -> Result<()> {
    let mut file = analysis.files[index].clone();
    let exists = base.is_some_and(|base| base.files.contains_key(&file.path));
    // A library's tests have nothing but its interface to call.
    let is_used = analysis.files.iter().any(|other| other.uses.contains(&file.path))
        || matches!(analysis.smoke, Smoke::Library) && !file.requirements.is_empty();
    let is_wanted = is_used && file.interface.is_empty() && syntax::is_source(file.path.as_str());
    if exists || !(is_wanted || file.interface_fault().is_some()) {
        return Ok(());
    }
    let values = json!({
        "request": run.job.request.prompt,
        "objective": analysis.objective,
        "language": pack.name,
        "conventions": pack.conventions(&analysis.name),
        "file": file,
        "requirements": analysis.requirements_of(&file),
    });
    let used =
        analysis.reached_from(&file).into_iter().filter_map(|path| analysis.file(path.as_str())).take(12);
    let excerpts =
        used.map(|used| Excerpt::new(format!("{} (interface)", used.path), [used.outline()])).collect();
    let conversation = Conversation::new("analyzer", Brief { template: "interface", values, excerpts });
    let read = |reply: &tenon_llm::Reply| {
        let Some(Block::Whole { text, .. }) = read_reply(&reply.text)?.blocks.into_iter().next() else {
            return Err("It has no fenced code block.".to_owned());
        };
        file.interface = text;
        file.interface_fault().map_or(Ok(file.interface.clone()), Err)
    };
    if let Ok(interface) = run.ask_for(conversation, 2, read).await? {
        analysis.files[index].interface = interface;
    }
    Ok(())
}
