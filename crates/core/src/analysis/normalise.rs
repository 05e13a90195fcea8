//! Makes a plan ready to build: repairs what has one meaning, and reports the rest.

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools as _;

use super::{Analysis, ChangeKind, PlannedFile, PlannedPart, binding};
use crate::language::{Pairing, Parts};
use crate::paths::PathClass;
use crate::verdict::{Proof, Smoke};
use crate::{Code, Files, Finding, ProjectPath, Result};

/// What a plan is checked against.
pub struct Setting<'a> {
    pub parts: &'a Parts,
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
        let (parts, pack) = (setting.parts, &setting.parts.main().pack);
        self.language.clone_from(&pack.id);
        let planned =
            parts.iter().map(|it| PlannedPart { folder: it.folder.clone(), language: it.pack.id.clone() });
        self.parts = planned.filter(|_| !parts.is_single()).collect();
        if setting.existing.is_empty() || !self.files.is_empty() || !self.libraries.is_empty() {
            (self.answer, self.question) = (None, None);
        } else if self.is_reply() {
            return Ok(self);
        }
        self.requirements.extend(self.old_data_requirement());
        self.number_requirements(setting.last_requirement);
        let mut seen = HashSet::new();
        self.libraries.retain(|library| !parts.is_built_in(library) && seen.insert(library.clone()));
        if setting.request.is_some() {
            self.files.retain(|file| setting.is_plannable(&file.path));
        }
        self.name_project(setting);
        if self.files.is_empty() && setting.request.is_some() && setting.existing.is_empty() {
            self.files.push(PlannedFile {
                path: parts.main().placed(&ProjectPath::new(&pack.layout(&self.name).source)?),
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

        if setting.request.is_some() {
            self.test_results();
        }

        let mut faults = self.faults(setting);
        if parts.is_paired()
            && setting.existing.is_empty()
            && !matches!(&self.smoke, Smoke::Server { path, .. } if path.starts_with(Pairing::API_PREFIX))
        {
            let message = format!("It must be the server's, with a path under {}.", Pairing::API_PREFIX);
            faults.push(Finding::error("plan", message).field("smoke"));
        }
        if let Some(request) = setting.request.filter(|_| setting.existing.is_empty()) {
            binding::take_signatures(&mut self, request);
            if parts.is_single() {
                pack.take_names(&mut self, request);
            }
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
            (requirement.tests, requirement.test_files) = Default::default();
            requirement.is_fix = self.kind == Some(ChangeKind::Fix)
                && requirement.proof != Proof::Manual
                && !requirement.is_of_old_data();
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
        let sources = self.files.iter().filter(|file| setting.parts.class(&file.path) == PathClass::Source);
        if let Some(only) = sources.exactly_one().ok().filter(|_| setting.existing.is_empty()) {
            let stem = only.path.file_name().split('.').next().unwrap_or_default();
            let is_main = |name: &str| setting.parts.main().pack.layout(name).source == only.path.as_str();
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
        // A change to a page's template, say, has requirements and no source.
        let class = |file: &PlannedFile| setting.parts.class(&file.path);
        let has_source = self.files.iter().any(|file| class(file) == PathClass::Source);
        let is_source = |file: &PlannedFile| {
            class(file) == PathClass::Source || !has_source && !class(file).is_test_side()
        };
        for file in self.files.iter_mut().filter(|file| !is_source(file)) {
            file.requirements.clear();
        }
        for requirement in &self.requirements {
            let has_file = self.files.iter().any(|file| file.requirements.contains(&requirement.id));
            let in_main = |file: &PlannedFile| setting.parts.main().own(&file.path).is_some();
            let last = self.files.iter_mut().filter(|file| is_source(file)).max_by_key(|file| in_main(file));
            if let Some(last) = last.filter(|_| !has_file) {
                last.requirements.push(requirement.id.clone());
            }
        }
    }

    fn faults(&self, setting: &Setting) -> Vec<Finding> {
        let (parts, is_new) = (setting.parts, setting.existing.is_empty());
        let fault = |field: &str, message: String| Finding::error("plan", message).field(field);
        let mut faults = Vec::new();
        let needs_test = is_new || matches!(self.kind, Some(ChangeKind::Feature | ChangeKind::Fix));
        if needs_test && self.requirements.iter().all(|requirement| requirement.proof == Proof::Manual) {
            faults.push(fault("requirements", "There must be a requirement that a test can show.".into()));
        }
        for part in parts.iter().filter(|_| is_new) {
            let is_own = |file: &&PlannedFile| {
                part.own(&file.path).is_some() && parts.class(&file.path) == PathClass::Source
            };
            let own = self.files.iter().filter(is_own).collect_vec();
            let (language, folder) = (&part.pack.name, format!("{}/", part.folder));
            if own.is_empty() {
                let example =
                    folder.trim_start_matches('/').to_owned() + &part.pack.layout(&self.name).source;
                faults.push(fault(
                    "files",
                    format!("There must be a {language} source file, such as {example}."),
                ));
            } else if !parts.is_single() && own.iter().all(|file| file.requirements.is_empty()) {
                faults.push(fault("files", format!("A file in {folder} must have a requirement.")));
            }
        }
        let main = &parts.main().pack;
        if let Some(name) = self.package.as_ref().filter(|name| !main.is_package_name(name)) {
            faults.push(fault("package", format!("{name:?} cannot name a {} package.", main.name)));
        }
        if is_new && !parts.is_single() && self.contract.is_none() {
            faults.push(fault("contract", "There must be a contract between the parts.".into()));
        }
        if !is_new && self.files.is_empty() && self.libraries.is_empty() {
            faults.push(fault("files", "There must be a file to change, or else an answer.".into()));
        }
        for (index, file) in self.files.iter().enumerate().filter(|(_, it)| !setting.is_plannable(&it.path)) {
            let message =
                format!("{} is a test, a manifest or a setting, which Tenon writes itself.", file.path);
            faults.push(fault(&format!("files[{index}].path"), message));
        }
        if let Err(error) = self.manifests(parts, setting.existing) {
            faults.push(fault("libraries", error.message).hint(error.hint));
        }
        faults
    }

    /// `existing`, or a new scaffold if that is empty, with the plan's libraries added.
    pub fn manifests(&self, parts: &Parts, existing: &Files) -> Result<Files> {
        let mut files = existing.clone();
        let paths: Vec<_> = self.files.iter().map(|file| file.path.clone()).collect();
        if files.is_empty() {
            files = parts.scaffold(self.into(), &self.objective, &paths)?;
            if let Some(contract) = &self.contract {
                files.write(ProjectPath::new(Pairing::CONTRACT)?, format!("{}\n", contract.trim()));
            }
        } else {
            parts.list_planned_files(&mut files, &paths)?;
        }
        for library in &self.libraries {
            parts.add_library(&mut files, library)?;
        }
        Ok(files)
    }
}

impl Setting<'_> {
    /// The tests, manifests and settings of a new project have authors of their own.
    fn is_plannable(&self, path: &ProjectPath) -> bool {
        let class = self.parts.class(path);
        path.inside(".tenon").is_none()
            && (!self.existing.is_empty() || class == PathClass::Source || class.is_auxiliary())
    }
}
