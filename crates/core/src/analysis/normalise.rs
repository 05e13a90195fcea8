//! Makes a plan ready to build: repairs what has one meaning, and reports the rest.

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools as _;

use super::{Analysis, PlannedFile, binding};
use crate::language::{NewProject, Pack};
use crate::paths::PathClass;
use crate::verdict::{Proof, Smoke};
use crate::{Code, Files, Finding, ProjectPath, Result};

/// What a plan is checked against.
pub struct Setting<'a> {
    pub pack: &'a Pack,
    /// The request, if a model made the plan from it. What the user wrote or edited is taken at its word.
    pub request: Option<&'a str>,
    /// The project that a refinement changes.
    pub existing: &'a Files,
    /// The highest number that its requirements have.
    pub last_requirement: usize,
}

impl Analysis {
    /// Normalising it again changes nothing.
    pub fn normalised(mut self, setting: &Setting) -> Result<Self> {
        let pack = setting.pack;
        self.language.clone_from(&pack.id);
        self.number_requirements(setting.last_requirement);
        let mut seen = HashSet::new();
        self.libraries.retain(|library| !pack.is_built_in(library) && seen.insert(library.clone()));
        if setting.request.is_some() {
            // Tests and manifests have authors of their own.
            self.files.retain(|file| is_plannable(pack.class(&file.path)));
        }
        self.name_project(setting);
        if self.files.is_empty() && setting.request.is_some() && setting.existing.is_empty() {
            self.files.push(PlannedFile {
                path: ProjectPath::new(&pack.layout(&self.name).source)?,
                purpose: self.objective.clone(),
                interface: String::new(),
                uses: Vec::new(),
                requirements: Vec::new(),
            });
        }
        self.link_files(setting);
        if let Some(path) = pack.manifest().layout.page.clone() {
            self.smoke = Smoke::Server { args: Vec::new(), path };
        }

        let mut faults = self.faults(setting);
        if let Some(request) = setting.request.filter(|_| setting.existing.is_empty()) {
            binding::take_signatures(&mut self, request);
            pack.take_names(&mut self, request);
            faults.extend(binding::faults(&self, request, pack));
        }
        if faults.is_empty() {
            return Ok(self);
        }
        Err(Code::InvalidPlan
            .error("The plan cannot be built.", "Correct these fields.")
            .with_findings(faults))
    }

    fn number_requirements(&mut self, last: usize) {
        self.requirements.retain(|requirement| !requirement.text.trim().is_empty());
        let digits = |id: &str| id.trim_matches(|c: char| !c.is_ascii_digit()).to_owned();
        let mut renamed = HashMap::new();
        for (index, requirement) in self.requirements.iter_mut().enumerate() {
            let id = format!("R{}", last + index + 1);
            let old = if requirement.id.is_empty() { &id } else { &requirement.id };
            renamed.entry(digits(old)).or_insert_with(|| id.clone());
            requirement.id = id;
            requirement.tests.clear();
            if requirement.proof == Proof::Manual && requirement.steps.is_none() {
                requirement.steps =
                    Some(format!("Run the project as its README says, and check: {}", requirement.text));
            }
        }
        for file in &mut self.files {
            file.requirements =
                file.requirements.iter().filter_map(|id| renamed.get(&digits(id)).cloned()).collect();
        }
        let tested = self.requirements.iter().find(|requirement| requirement.proof != Proof::Manual);
        for example in &mut self.examples {
            let id = renamed.get(&digits(&example.requirement)).or(tested.map(|requirement| &requirement.id));
            example.requirement = id.cloned().unwrap_or_default();
        }
    }

    fn name_project(&mut self, setting: &Setting) {
        // A pack's conventions follow from the project's name, so a script's file names its project.
        let sources = self.files.iter().filter(|file| setting.pack.class(&file.path) == PathClass::Source);
        if let Some(only) = sources.exactly_one().ok().filter(|_| setting.existing.is_empty()) {
            let stem = only.path.file_name().split('.').next().unwrap_or_default();
            let is_main = |name: &str| setting.pack.layout(name).source == only.path.as_str();
            if !is_main(&self.name) && is_main(stem) {
                self.name = stem.to_owned();
            }
        }
        let wording = deunicode::deunicode(if self.name.is_empty() { &self.objective } else { &self.name })
            .to_lowercase();
        let words: Vec<&str> =
            wording.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty()).take(5).collect();
        self.name = if words.is_empty() { "project".into() } else { words.join("-") };
    }

    fn link_files(&mut self, setting: &Setting) {
        let mut seen = HashSet::new();
        self.files.retain(|file| seen.insert(file.path.clone()));
        let known: BTreeSet<_> = seen.into_iter().chain(setting.existing.keys().cloned()).collect();
        for file in &mut self.files {
            let used = file.uses.iter().filter_map(|used| crate::edits::resolve(used.as_str(), &known).ok());
            file.uses = used.filter(|used| *used != file.path && known.contains(used)).collect();
        }
        // Each file after those that it uses. Files that use each other stay in their order.
        let mut waiting = std::mem::take(&mut self.files);
        while !waiting.is_empty() {
            let pending: HashSet<&ProjectPath> = waiting.iter().map(|file| &file.path).collect();
            let ready = waiting.iter().position(|file| !file.uses.iter().any(|used| pending.contains(used)));
            self.files.push(waiting.remove(ready.unwrap_or(0)));
        }
        let is_source = |file: &PlannedFile| setting.pack.class(&file.path) == PathClass::Source;
        for file in self.files.iter_mut().filter(|file| !is_source(file)) {
            file.requirements.clear();
        }
        for requirement in &self.requirements {
            let has_file = self.files.iter().any(|file| file.requirements.contains(&requirement.id));
            if let (false, Some(last)) = (has_file, self.files.iter_mut().rfind(|file| is_source(file))) {
                last.requirements.push(requirement.id.clone());
            }
        }
    }

    fn faults(&self, setting: &Setting) -> Vec<Finding> {
        let pack = setting.pack;
        let fault = |field: &str, message: String| Finding::error("plan", message).field(field);
        let mut faults = Vec::new();
        if self.requirements.iter().all(|requirement| requirement.proof == Proof::Manual) {
            faults.push(fault("requirements", "There must be a requirement that a test can show.".into()));
        }
        if !self.files.iter().any(|file| pack.class(&file.path) == PathClass::Source) {
            let example = pack.layout(&self.name).source;
            let message = format!("There must be a {} source file, such as {example}.", pack.name);
            faults.push(fault("files", message));
        }
        if let Some(name) = self.package.as_ref().filter(|name| !pack.is_package_name(name)) {
            faults.push(fault("package", format!("{name:?} cannot name a {} package.", pack.name)));
        }
        for (index, file) in self.files.iter().enumerate() {
            if !is_plannable(pack.class(&file.path)) || file.path.inside(".tenon").is_some() {
                let message =
                    format!("{} is a test, a manifest or a setting, which Tenon writes itself.", file.path);
                faults.push(fault(&format!("files[{index}].path"), message));
            }
        }
        if let Err(error) = self.manifests(pack, setting.existing) {
            faults.push(fault("libraries", error.message).hint(error.hint));
        }
        faults
    }

    /// `existing`, or a new scaffold if that is empty, with the plan's libraries added.
    pub fn manifests(&self, pack: &Pack, existing: &Files) -> Result<Files> {
        let mut files = existing.clone();
        let paths: Vec<_> = self.files.iter().map(|file| file.path.as_str()).collect();
        if files.is_empty() {
            files = pack.scaffold(&NewProject {
                name: self.into(),
                description: &self.objective,
                paths: &paths,
            })?;
        } else {
            pack.list_planned_files(&mut files, &paths)?;
        }
        for library in &self.libraries {
            pack.add_library(&mut files, library)?;
        }
        Ok(files)
    }
}

/// Tests, manifests and the runner's settings are not the plan's to name.
fn is_plannable(class: PathClass) -> bool {
    class == PathClass::Source || class.is_auxiliary()
}
