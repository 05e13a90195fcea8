//! Gathers the evidence that a project's page and its server work together.

use tenon_core::language::{Languages, Pairing};
use tenon_core::verdict::EvidenceStatus::{Fails, Holds};
use tenon_core::verdict::{Assessment, Crossing, EvidenceKind, Part, Receipt, Smoke};

use super::CheckOptions;
use crate::execution::{SandboxChoice, Served, cross};
use crate::{Code, Engine, Files, Result};

impl Engine {
    /// Adds the evidence to `remainder`, unless the project has no such parts or something fails already.
    pub(super) async fn check_crossing(
        &self,
        (receipt, languages): (&Receipt, &Languages),
        files: &Files,
        judged: &[(String, Assessment)],
        remainder: &mut Assessment,
        sandbox: Option<SandboxChoice>,
        how: &CheckOptions<'_>,
    ) -> Result<()> {
        let Some((page, server)) = Pairing::parts(receipt, languages) else { return Ok(()) };
        let all = judged.iter().map(|(_, part)| part).chain([&*remainder]);
        if all.flat_map(|part| &part.evidence).any(|evidence| evidence.status == Fails) {
            return Ok(());
        }
        let holds = |part: &Part, kind| {
            let own = judged.iter().filter(|(folder, _)| *folder == part.folder);
            own.flat_map(|(_, part)| &part.evidence).any(|it| it.kind == kind && it.status == Holds)
        };
        let page_ran = judged.iter().any(|(folder, part)| *folder == page.folder && part.tests.is_some());
        if !page_ran || !holds(server, EvidenceKind::EntryPoint) {
            remainder.evidence.push(Crossing::not_tried("one of them was not shown to run by itself"));
            return Ok(());
        }

        (how.progress)("Loading the page against the server");
        let crossed = async {
            let install = |part| self.served(part, languages, files, sandbox, how);
            match tokio::try_join!(install(page), install(server))? {
                (Some(page), Some(server)) => cross(&page, &server).await.map(Some),
                _ => Ok(None),
            }
        };
        let (evidence, finding) = match crossed.await {
            Ok(Some(crossing)) => crossing.judge(),
            Ok(None) => (Crossing::not_tried("their dependencies could not be installed again"), None),
            // A full disk says nothing about the project.
            Err(error) if error.code == Code::SandboxFolder => {
                (Crossing::not_tried("a sandbox's folder could not be used"), None)
            }
            Err(error) => return Err(error),
        };
        remainder.evidence.push(evidence);
        remainder.findings.extend(finding);
        Ok(())
    }

    /// A clean copy of the part, unless it cannot be installed.
    async fn served<'a>(
        &self,
        part: &'a Part,
        languages: &Languages,
        project: &Files,
        sandbox: Option<SandboxChoice>,
        how: &CheckOptions<'_>,
    ) -> Result<Option<Served<'a>>> {
        let Smoke::Server { args, path } = &part.smoke else { return Ok(None) };
        let (pack, around) =
            (languages.get(&part.language)?, how.surroundings.of_part(project, &part.folder));
        let bench = self.workbench(pack, sandbox, around, how.cancel.clone()).await?;
        let files = project.folder(&part.folder);
        Ok(bench.install(&files).await?.ok().then_some(Served { bench, files, args, path }))
    }
}
