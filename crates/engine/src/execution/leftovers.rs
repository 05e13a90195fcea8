//! Removes what one run of the tests left in the home and output folders, so that it cannot sway the next.
//!
//! The mirror restores the project's own files, and the sandbox or the test server empties the temporary folder.

use std::collections::BTreeSet;

use tenon_core::paths::{TOOL_OUTPUT, is_among};
use tenon_sandbox::{Area, Result, Workspace};

#[derive(Default)]
pub(super) struct Leftovers {
    /// The paths in the home folder and in the output folders before the first run.
    clean: Option<[BTreeSet<String>; 2]>,
    /// `clean` also has the build output of a run that passed.
    is_built: bool,
}

impl Leftovers {
    /// Call before each run. `output` names the project's output folders.
    pub async fn remove(&mut self, space: &dyn Workspace, output: &[String]) -> Result<()> {
        // A test may have removed the home folder itself.
        let home = space.list(Area::Home, &[]).await.unwrap_or_default().into_keys().collect();
        let present = [home, build_output(space, output).await?];
        let Some(clean) = &self.clean else {
            self.clean = Some(present);
            return Ok(());
        };
        for ((area, present), clean) in [Area::Home, Area::Project].into_iter().zip(present).zip(clean) {
            let is_new = |path: &str| present.contains(path) && !clean.contains(path);
            let is_outermost =
                |path: &&String| !path.rsplit_once('/').is_some_and(|(folder, _)| is_new(folder));
            let added: Vec<_> = present.difference(clean).filter(is_outermost).cloned().collect();
            if !added.is_empty() {
                space.change(area, added, Vec::new()).await?;
            }
        }
        Ok(())
    }

    /// Call after a run that passed. The first one's output stays, so that later builds are incremental.
    pub async fn keep_build(&mut self, space: &dyn Workspace, output: &[String]) -> Result<()> {
        if let Some([_, kept]) = self.clean.as_mut().filter(|_| !self.is_built) {
            (*kept, self.is_built) = (build_output(space, output).await?, true);
        }
        Ok(())
    }
}

/// What the output folders hold. Installed packages are too many to list for each run.
async fn build_output(space: &dyn Workspace, output: &[String]) -> Result<BTreeSet<String>> {
    let (packages, built): (Vec<_>, Vec<_>) =
        output.iter().cloned().partition(|name| is_among(TOOL_OUTPUT, name));
    if built.is_empty() {
        return Ok(BTreeSet::new());
    }
    let is_built =
        |path: &String| path.rsplit('/').skip(1).any(|folder| built.iter().any(|name| name == folder));
    Ok(space.list(Area::Project, &packages).await?.into_keys().filter(is_built).collect())
}
