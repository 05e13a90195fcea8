//! Asks a pack what its package would lack once installed.

use serde::Deserialize;
use tenon_core::language::ProjectSettings;
use tenon_core::paths::PathClass;

use super::jobs::within;
use super::workbench::Workbench;
use super::{mirror, smoke};
use crate::{Files, ProjectPath, Result};

/// What a pack's `package` command writes to `package.json` in the folder for reports.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Package {
    /// Code that it does not ship, and data that lies among the code that it ships.
    pub left_out: Vec<ProjectPath>,
    /// Other data that it does not ship, and that its code names.
    pub outside: Vec<ProjectPath>,
    /// What else cannot work once it is installed, each as a clause: `a.py imports b, which only the tests install`.
    pub faults: Vec<String>,
}

impl Package {
    pub fn unshipped(&self) -> impl Iterator<Item = &ProjectPath> {
        self.left_out.iter().chain(&self.outside)
    }
}

impl Workbench {
    /// The inner error is the output of a package that cannot be built. A project that is no package lacks nothing.
    pub async fn package(&self, files: &Files) -> Result<Result<Package, String>> {
        let command = self.pack().manifest().commands.package.as_ref();
        // A project's own install command decides for itself what is installed.
        let is_usual = ProjectSettings::of(files).is_ok_and(|own| own.install.is_none());
        let Some(command) = command.filter(|_| is_usual) else { return Ok(Ok(Package::default())) };
        let state = &mut *self.lock().await;
        if let Err(failure) = state.prepare(files).await? {
            return Ok(Err(failure.output()));
        }
        let of =
            |class| -> Vec<_> { files.keys().filter(|path| self.pack().class(*path) == class).collect() };
        let listed = serde_json::json!({ "source": of(PathClass::Source), "data": of(PathClass::Data) });
        let input = mirror::entry(&ProjectPath::new("files.json")?, &crate::File::new(listed.to_string()));
        mirror::reset_out(&*state.space, vec![input]).await?;
        let ran = state.run(within(state.job(command, &[]), smoke::TIME), "").await?;
        let written = mirror::read_out(&*state.space).await?;
        let package = written.text("package.json").and_then(|text| serde_json::from_str(text).ok());
        Ok(package.filter(|_| ran.ok()).ok_or_else(|| ran.output()))
    }
}
