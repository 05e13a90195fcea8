//! Reading and keeping a receipt: which tests are locked, and who changed them.

use std::collections::{BTreeMap, BTreeSet};

use encoding_rs::{Encoding, UTF_8};

use super::sources::in_utf8;
use super::{Amendment, Author, Part, RECEIPT_PATH, Receipt, Requirement, requirements_of};
use crate::agreement::Question;
use crate::syntax::TestFunction;
use crate::{Code, Files, Finding, ProjectPath, Result, sha256, syntax, text};

const FORMAT: u32 = 1;

impl Receipt {
    pub fn new(parts: Vec<Part>) -> Self {
        Self { format: FORMAT, parts, locked: BTreeMap::new(), amendments: Vec::new() }
    }

    /// The project's receipt, if it has one.
    pub fn read(files: &Files) -> Result<Option<Self>> {
        let Some(file) = files.get(RECEIPT_PATH) else { return Ok(None) };
        let bad = |cause: &dyn std::fmt::Display| {
            let hint = "Restore it from an earlier version, or delete it to have the project judged on its tests alone.";
            Code::BadReceipt.error(format!("{RECEIPT_PATH} cannot be used: {cause}."), hint)
        };
        let text = text::decode(RECEIPT_PATH, &file.bytes)?;
        let value: serde_json::Value = serde_json::from_str(&text).map_err(|cause| bad(&cause))?;
        if let Some(format) = value["format"].as_u64().filter(|format| *format > FORMAT.into()) {
            let message =
                format!("{RECEIPT_PATH} has format {format}, and this Tenon reads format {FORMAT}.");
            return Err(Code::NewerReceipt.error(message, "Update Tenon."));
        }
        let mut receipt: Self = serde_json::from_str(&text).map_err(|cause| bad(&cause))?;
        if receipt.parts.is_empty() {
            return Err(bad(&"it lists no part"));
        }
        for part in &mut receipt.parts {
            part.folder = part.folder.trim_start_matches("./").trim_end_matches('/').to_owned();
            if part.folder == "." {
                part.folder.clear();
            }
        }
        Ok(Some(receipt))
    }

    pub fn write(&self, files: &mut Files) {
        let json = serde_json::to_string_pretty(self).expect("a receipt is plain data");
        files.write(ProjectPath::new(RECEIPT_PATH).expect("a constant path"), json + "\n");
    }

    /// Locks these files as they are now. One that is locked already keeps its lock.
    pub fn lock(&mut self, files: &Files, paths: impl IntoIterator<Item = ProjectPath>) {
        for path in paths {
            if let Some(file) = files.get(&path).filter(|_| !self.is_locked(path.as_str())) {
                self.locked.insert(path, sha256(&file.bytes));
            }
        }
        self.name_tests(files);
    }

    /// Changes or adds a locked file, and writes the receipt that records it.
    pub fn amend(&mut self, files: &mut Files, path: ProjectPath, bytes: &[u8], by: Author, reason: &str) {
        files.write(path.clone(), bytes.to_vec());
        self.record(files, path, by, reason);
        self.name_tests(files);
        self.write(files);
    }

    /// Records that a file was changed or removed, so that it is locked as it is now.
    pub fn record(&mut self, files: &Files, path: ProjectPath, by: Author, reason: &str) {
        let before = self.hashes().get(&path).map_or_else(String::new, |hash| (*hash).to_owned());
        let after = files.get(&path).map(|file| sha256(&file.bytes)).unwrap_or_default();
        self.amendments.push(Amendment { path, by, reason: reason.into(), before, after });
    }

    /// The locked files, those that an amendment added too.
    pub fn locked_paths(&self) -> BTreeSet<ProjectPath> {
        self.hashes().into_keys().collect()
    }

    pub fn is_locked(&self, path: &str) -> bool {
        self.locked.contains_key(path)
            || self.amendments.iter().any(|amendment| amendment.path.as_str() == path)
    }

    /// What each locked file must hash to now. An amendment counts only if it starts where the last one ended.
    pub(super) fn hashes(&self) -> BTreeMap<ProjectPath, &str> {
        let mut hashes: BTreeMap<_, _> =
            self.locked.iter().map(|(path, hash)| (path.clone(), hash.as_str())).collect();
        for amendment in &self.amendments {
            if hashes.get(&amendment.path).is_none_or(|hash| *hash == amendment.before) {
                hashes.insert(amendment.path.clone(), &amendment.after);
            }
        }
        hashes.retain(|_, hash| !hash.is_empty());
        hashes
    }

    /// The locked files that differ from what the receipt records.
    pub fn broken_locks(&self, files: &Files) -> Vec<Finding> {
        let broken = self.hashes().into_iter().filter_map(|(path, hash)| match files.get(&path) {
            Some(file) if is_unchanged(&file.bytes, hash) => None,
            Some(_) => Some(broken_lock(&path, "This locked file was changed")),
            None => Some(broken_lock(&path, "This locked file was removed")),
        });
        broken.collect()
    }

    /// Takes out the requirements whose tests, named in the project's own way, are all gone, and their examples.
    pub fn drop_abandoned(&mut self, files: &Files) -> Vec<Requirement> {
        let is_abandoned = |requirement: &mut Requirement| {
            let mut texts = requirement.test_files.iter().filter_map(|path| files.decoded(path.as_str()));
            !requirement.test_files.is_empty()
                && !texts.any(|text| requirement.tests.iter().any(|name| text.contains(name)))
        };
        let mut dropped = Vec::new();
        for part in &mut self.parts {
            dropped.extend(part.requirements.extract_if(.., is_abandoned));
            part.examples.retain(|example| dropped.iter().all(|it| it.id != example.requirement));
        }
        dropped
    }

    pub fn requirements(&self) -> impl Iterator<Item = &Requirement> {
        self.parts.iter().flat_map(|part| &part.requirements)
    }

    pub fn questions(&self) -> impl Iterator<Item = &Question> {
        self.parts.iter().flat_map(|part| &part.questions)
    }

    /// Whether it promises nothing that a verdict could check, as after a change that adds no behaviour.
    pub fn is_blank(&self) -> bool {
        self.parts.iter().all(|part| {
            part.requirements.is_empty()
                && part.examples.is_empty()
                && part.findings.is_empty()
                && part.unread.is_empty()
                && part.questions.is_empty()
        })
    }

    fn name_tests(&mut self, files: &Files) {
        let with_text = |path: ProjectPath| files.get(&path).map(|file| (path, in_utf8(file)));
        let tests = syntax::tests_of(&self.hashes().into_keys().filter_map(with_text).collect());
        for part in &mut self.parts {
            let in_part = |path: &ProjectPath| part.folder.is_empty() || path.inside(&part.folder).is_some();
            for requirement in part.requirements.iter_mut().filter(|it| it.test_files.is_empty()) {
                let own = tests.iter().filter(|(path, test)| {
                    in_part(path) && requirements_of(&test.full_name).contains(&requirement.id)
                });
                requirement.tests = own.map(|(_, test)| test.name.clone()).collect();
            }
        }
    }
}

/// The tests in `before` that do not stand in `now` as they were, apart from white space.
pub fn altered_tests(path: &ProjectPath, before: &str, now: &str) -> Vec<TestFunction> {
    if before == now {
        return Vec::new();
    }
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let (now, lines) = (squeezed(now), before.lines().collect::<Vec<_>>());
    // Tests mostly keep their order, so each search starts where the last one ended.
    let mut from = 0;
    let mut tests = syntax::tests(path.as_str(), before);
    tests.retain(|test| {
        let text = squeezed(
            &lines.get(test.line as usize - 1..test.last_line as usize).unwrap_or_default().concat(),
        );
        let found = now[from..].find(&text).map(|at| from + at).or_else(|| now.find(&text));
        from = found.unwrap_or(from);
        found.is_none()
    });
    tests
}

pub(super) fn broken_lock(path: &ProjectPath, what: &str) -> Finding {
    Finding::error("locks", format!("{what}, and the receipt records no such amendment."))
        .hint("Restore it, or amend the test in Tenon so that the change is recorded.")
        .in_file(path)
}

/// Git and editors change line ends, the byte-order mark and the last line break without changing a test.
fn is_unchanged(bytes: &[u8], hash: &str) -> bool {
    let is_locked = |bytes: &[u8]| sha256(bytes).eq_ignore_ascii_case(hash);
    let resaved = || {
        let mark = Encoding::for_bom(bytes).filter(|(it, _)| *it == UTF_8).map_or(0, |(_, length)| length);
        let lines = bytes[mark..].split(|byte| *byte == b'\n');
        let lines: Vec<_> = lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line)).collect();
        let filled = lines.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1);
        let bare = lines[..filled].join(&b'\n');
        [lines.join(&b'\n'), lines.join(&b"\r\n"[..]), [&bare[..], b"\n"].concat(), bare]
    };
    is_locked(bytes) || resaved().iter().any(|form| is_locked(form))
}
