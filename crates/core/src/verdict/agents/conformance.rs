//! Whether an agent project still follows its spec, and whether tests check the code that was added to it.
//!
//! The rendered tests hold the code to the spec, so they must be whole and must run. They know nothing of the user's own
//! code, which is judged as a change to what the templates gave.

use std::collections::HashSet;

use itertools::Itertools as _;

use super::manifest::{MANIFEST, with_rendered_settings};
use super::statements::{Kind, is_same_module, statements};
use super::{CustomTool, RenderRecord, ToolState, literals};
use crate::catalog::Catalog;
use crate::language::{Coverage, Outcome, TestReport, TestStatus};
use crate::paths::PathClass;
use crate::render::SPEC_FILE;
use crate::spec::Spec;
use crate::verdict::EvidenceStatus::Missing;
use crate::verdict::change::changed_lines;
use crate::verdict::{Evaluation, EvidenceKind, MutantScore, Mutants, listed};
use crate::{Files, ProjectPath, Result, render, syntax, text};

pub struct Conformance {
    /// What the templates gave, in the project's own layout where that is the only difference.
    pub rendered: Files,
    tools: Vec<CustomTool>,
    /// Why the project's tests cannot show that it follows its spec.
    doubt: Option<String>,
    /// What shows that it does not.
    departures: Vec<String>,
}

impl Conformance {
    pub fn of(project: &Files, spec: &Spec, catalog: &Catalog) -> Result<Self> {
        let record = RenderRecord::read(project);
        let (mut rendered, doubt) = match &record {
            Some(record) if record.spec(catalog).as_ref() == Some(spec) => {
                let original = record.original(project, catalog);
                let unknown = record.paths().filter(|path| is_run(path) && !original.contains_key(*path));
                let doubt = some_listed(unknown).map(|paths| {
                    format!("Other templates gave {paths}, so your edits there cannot be told from their text. Run `tenon rerender`.")
                });
                (original, doubt)
            }
            _ => {
                let today = render::project(spec, catalog)?;
                let behind = today.iter().filter(|(path, file)| {
                    is_run(path)
                        && project.get(*path).is_none_or(|own| own.bytes != file.bytes)
                        && record.as_ref().is_some_and(|record| !record.gave(path, file))
                });
                let doubt = some_listed(behind.map(|(path, _)| path)).map(|paths| {
                    format!("{SPEC_FILE} was edited after the project was rendered, which concerns {paths}. Run `tenon rerender`.")
                });
                (today, doubt)
            }
        };
        take_layout(&mut rendered, project);
        let doubt = doubt.or_else(|| altered_tests(&rendered, project, record.is_some()));
        let tools = CustomTool::all(spec, catalog, project);

        let [before, now] = [&rendered, project].map(|files| {
            let product = files.iter().filter(|(path, _)| path.inside("tests").is_none());
            product.map(|(path, file)| (path.clone(), file.clone())).collect::<Files>()
        });
        let lost = literals::lost(spec, &before, &now).into_iter().map(|(path, value)| {
            let value = value.chars().take(60).collect::<String>();
            format!("{path} no longer has `{value}` from {SPEC_FILE}. Make that change in {SPEC_FILE}, and run `tenon rerender`.")
        });
        let absent = tools.iter().filter(|tool| tool.state == ToolState::Absent).map(|tool| {
            format!(
                "No module defines {}, the function of the tool {}. Define it with `def`.",
                tool.function, tool.id
            )
        });
        let departures = lost.chain(absent).collect();
        Ok(Self { rendered, tools, doubt, departures })
    }

    /// Whether the rendered tests are all there, and are those of this spec.
    pub fn has_rendered_tests(&self) -> bool {
        self.doubt.is_none()
    }

    /// Records what reading shows.
    pub fn record(&self, evaluation: &mut Evaluation) {
        match &self.doubt {
            Some(doubt) => evaluation.record(EvidenceKind::LockedTests, Missing, doubt),
            None => self
                .departures
                .iter()
                .for_each(|it| evaluation.record(EvidenceKind::Requirements, Missing, it)),
        }
    }

    /// The project's code with the rendered tests and their settings alone. `None` if all that it adds to those is
    /// further files of tests, which cannot keep them from running.
    pub fn with_rendered_tests(&self, evaluation: &Evaluation) -> Option<Files> {
        let (own, rendered) = (&evaluation.sources, evaluation.earlier()?);
        let is_harmless = |path: &ProjectPath| match rendered.tests.get(path) {
            Some(file) => own.tests[path] == *file,
            None => own.classes[path] != PathClass::Settings,
        };
        let manifest = own.files.decoded(MANIFEST).zip(self.rendered.decoded(MANIFEST));
        let manifest = manifest.and_then(|(own, rendered)| with_rendered_settings(&own, &rendered));
        if manifest.is_none() && own.tests.keys().all(is_harmless) {
            return None;
        }
        let mut files = own.files.clone();
        files.retain(|path, _| !own.tests.contains_key(path));
        files.extend(rendered.tests.clone());
        if let Some(text) = manifest {
            files.write(ProjectPath::new(MANIFEST).ok()?, text);
        }
        Some(files)
    }

    /// Takes the run of [`Self::with_rendered_tests`].
    pub fn record_rendered_tests(evaluation: &mut Evaluation, report: &TestReport) {
        let passing: HashSet<_> = evaluation.passing().map(|case| &case.name).collect();
        let (passed, others): (Vec<_>, Vec<_>) =
            report.tests.iter().partition(|case| case.outcome == Outcome::Passed);
        let left_out = passed.iter().map(|case| &case.name).filter(|name| !passing.contains(name));
        let detail = if report.status != TestStatus::Finished {
            "The rendered tests do not run without your additions to them or to their settings. Make the code load without those.".into()
        } else if let Some(names) = some_listed(others.iter().map(|case| &case.name)) {
            format!(
                "Without your additions to the tests or their settings, the code does not pass {names}. Mend the code, or change {SPEC_FILE} and run `tenon rerender`."
            )
        } else if let Some(names) = some_listed(left_out) {
            format!("The project's settings keep {names} from running. Let every rendered test run.")
        } else {
            return;
        };
        evaluation.record(EvidenceKind::LockedTests, Missing, detail);
    }

    /// Judges each tool, and the edits to rendered code, by itself: one that is well tested must not make up for another.
    pub fn record_own_code(&self, evaluation: &mut Evaluation, mutants: &Mutants, coverage: &Coverage) {
        let (Some(score), Some(rendered)) = (&evaluation.assessment.mutants, evaluation.earlier()) else {
            return;
        };
        let shortfall = |holds: &dyn Fn(&str, u32) -> bool| {
            let tried = mutants.first.iter().take(score.tried as usize);
            let tried = tried.filter(|it| holds(it.path.as_str(), it.mutant.line)).count() as u32;
            let survived = score.survivors.iter().filter(|it| holds(&it.path, it.line)).count() as u32;
            let own = MutantScore { tried, caught: tried.saturating_sub(survived), survivors: Vec::new() };
            (!own.suffices()).then(|| format!("{} of {}", own.caught, text::count(tried as usize, "mutant")))
        };
        let mut gaps = Vec::new();
        for (tool, path) in self.tools.iter().filter_map(|tool| Some((tool, tool.path()?.as_str()))) {
            let functions =
                syntax::functions(path, evaluation.sources.product.text(path).unwrap_or_default());
            let Some(function) = functions.iter().rfind(|it| it.name == tool.function) else { continue };
            let caught = shortfall(&|at, line| {
                at == path && (function.first_line..=function.last_line).contains(&line)
            });
            gaps.extend(caught.map(|caught| format!("Of the tool {}, the tests caught {caught}.", tool.id)));
        }

        let is_rendered_code = |path: &str| {
            self.rendered.contains_key(path)
                && self.tools.iter().all(|tool| tool.path().is_none_or(|it| it.as_str() != path))
        };
        let caught = shortfall(&|path, _| is_rendered_code(path));
        gaps.extend(
            caught.map(|caught| format!("Of your edits to rendered code, the tests caught {caught}.")),
        );
        let mut edited = changed_lines(&evaluation.sources, rendered);
        edited.retain(|path, _| is_rendered_code(path.as_str()));
        let unrun = edited.iter().filter_map(|(path, lines)| {
            let line = lines.iter().find(|line| coverage.ran(path.as_str(), **line) == Some(false))?;
            Some(format!("{path}:{line}"))
        });
        gaps.extend(some_listed(unrun).map(|places| format!("No test reaches your edit at {places}.")));

        if !gaps.is_empty() || evaluation.assessment.status(EvidenceKind::Mutants) == Some(Missing) {
            gaps.push("Add tests under tests/ that call your own code and check its results.".into());
            evaluation.record(EvidenceKind::Mutants, Missing, gaps.join(" "));
        }
    }
}

/// Whether what the file says decides what the project or its tests do.
fn is_run(path: &ProjectPath) -> bool {
    !path.as_str().starts_with('.') && matches!(path.extension(), Some("py" | "yaml" | "yml"))
}

fn some_listed(names: impl Iterator<Item = impl ToString>) -> Option<String> {
    let names = names.map(|name| name.to_string()).collect_vec();
    (!names.is_empty()).then(|| listed(&names))
}

/// A formatter, a comment or other line ends make no edit.
fn take_layout(rendered: &mut Files, project: &Files) {
    let is_laid_out_anew = |path: &&ProjectPath| {
        let [old, new] =
            [&*rendered, project].map(|files| Some(files.decoded(path.as_str())?.replace('\r', "")));
        path.extension() == Some("py")
            && rendered.get(*path) != project.get(*path)
            && old.zip(new).is_some_and(|(old, new)| is_same_module(&old, &new))
    };
    let same = rendered.keys().filter(is_laid_out_anew).map(|path| (path.clone(), project[path].clone()));
    let same = same.collect_vec();
    rendered.extend(same);
}

/// What to say if a rendered file of tests has lost one of its statements. It may have gained others.
fn altered_tests(rendered: &Files, project: &Files, has_record: bool) -> Option<String> {
    let is_whole = |path: &ProjectPath, text: &str| {
        let Some(own) = project.decoded(path.as_str()).map(|own| own.replace('\r', "")) else { return false };
        let text = text::without_bom(text).replace('\r', "");
        if own == text || path.extension() != Some("py") {
            return own == text;
        }
        statements(&text).zip(statements(&own)).is_some_and(|(before, now)| {
            let mut code = before.iter().filter(|it| !matches!(it.kind, Kind::Docstring | Kind::Import));
            // Of two functions with one name, the later counts.
            code.all(|old| {
                now.iter().rfind(|new| new.stands_for(old)).is_some_and(|new| new.words == old.words)
            })
        })
    };
    let altered =
        rendered.texts().filter(|(path, text)| path.inside("tests").is_some() && !is_whole(path, text));
    let paths = some_listed(altered.map(|(path, _)| path))?;
    Some(if has_record {
        format!(
            "Rendered tests were changed or removed ({paths}), so nothing shows that the code follows {SPEC_FILE}. \
             Take them from `tenon render {SPEC_FILE} -o NEW_FOLDER`, and keep your own beside them."
        )
    } else {
        format!(
            "The tests are not those that this Tenon renders from {SPEC_FILE} ({paths}), so nothing shows that the code \
             follows it. If an earlier Tenon made the project, run `tenon rerender ID`; or, if it is in no library, \
             `tenon render {SPEC_FILE} -o NEW_FOLDER`, and take your own code there."
        )
    })
}
