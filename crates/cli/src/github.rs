//! A verdict in GitHub Actions: the job's log with its annotations, and its summary.

use std::fs::File;
use std::io::Write as _;
use std::path::{Component, Path, PathBuf};

use tenon_engine::verify::{Remark, markdown, remarks};
use tenon_engine::{Assessment, Code, Result, Severity};

fn escaped(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn annotation(Remark { severity, path, line, message, change }: Remark, folder: &Path) -> String {
    let mut properties = String::from("title=Tenon");
    if let Some(path) = path {
        let file =
            folder.join(path).components().filter(|part| *part != Component::CurDir).collect::<PathBuf>();
        let file =
            escaped(&file.to_string_lossy().replace('\\', "/")).replace(':', "%3A").replace(',', "%2C");
        properties +=
            &format!(",file={file}{}", line.map(|line| format!(",line={line}")).unwrap_or_default());
    }
    let change = change.map(|(before, after)| format!(" {before} -> {after}")).unwrap_or_default();
    let level = if severity == Severity::Error { "error" } else { "warning" };
    format!("::{level} {properties}::{}\n", escaped(&(message + &change)))
}

/// `report`, and an annotation for each remark. Their paths are from the workspace, in which `folder` lies.
pub fn log(assessment: &Assessment, folder: &Path, report: &str) -> String {
    let workspace = std::env::var_os("GITHUB_WORKSPACE").unwrap_or_default();
    let whole = std::path::absolute(folder).unwrap_or_default();
    let folder = whole.strip_prefix(&workspace).ok().filter(|_| !workspace.is_empty()).unwrap_or(folder);
    // The report quotes what tests printed, in which a line could be a command to the runner.
    let token = format!("{:032x}", fastrand::u128(..));
    let annotations: String =
        remarks(assessment).into_iter().map(|remark| annotation(remark, folder)).collect();
    format!("::stop-commands::{token}\n{report}\n::{token}::\n{annotations}")
}

pub fn write_summary(assessment: &Assessment) -> Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY") else { return Ok(()) };
    let file = File::options().create(true).append(true).open(&path);
    file.and_then(|mut file| writeln!(file, "{}\n", markdown(assessment))).map_err(|cause| {
        let message = format!("Cannot write the job's summary to {}: {cause}.", path.display());
        Code::WriteFailed.error(message, "Check GITHUB_STEP_SUMMARY, or leave out --github.")
    })
}
