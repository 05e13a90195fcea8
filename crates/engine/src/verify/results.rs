//! The results of whole test runs, kept by content hash, so that a base is run once however often it is compared with.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use tenon_core::language::{TestReport, TestStatus};
use tenon_core::sha256;

use crate::Files;
use crate::execution::{TestOptions, Workbench};
use crate::library::Surroundings;

const PREFIX: &str = "results-";
const KEPT: Duration = Duration::from_secs(7 * 86_400);

/// The file for one run. Errors are ignored: a missing or half-written one only means running the tests again.
pub(super) struct Results(PathBuf);

impl Results {
    /// `packages` are those that are installed, since a project with no lock may get others tomorrow.
    pub fn of(
        bench: &Workbench,
        around: &Surroundings,
        files: &Files,
        packages: &[String],
        options: &TestOptions,
    ) -> Self {
        let tree = (around.around(files).hash(), &around.folder, &around.empty_folders);
        let key = format!("{:?}", (bench.fingerprint(), &around.origin, tree, packages, &options.members));
        Self(bench.cache().join(format!("{PREFIX}{}.json", &sha256(key.as_bytes())[..32])))
    }

    pub fn load(&self) -> Option<TestReport> {
        serde_json::from_slice(&fs::read(&self.0).ok()?).ok()
    }

    /// Keeps the outcomes alone, since what tests print may hold secrets.
    pub fn store(&self, report: &TestReport) {
        if report.status != TestStatus::Finished || report.prevented.is_some() {
            return;
        }
        let mut tests = report.tests.clone();
        tests.iter_mut().for_each(|case| case.message = None);
        let _ = serde_json::to_vec(&TestReport { tests, ..TestReport::default() })
            .map(|bytes| fs::write(&self.0, bytes));
        for entry in
            self.0.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten()
        {
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            if entry.file_name().to_string_lossy().starts_with(PREFIX) && age() > Some(KEPT) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}
