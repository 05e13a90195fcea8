//! rustfmt, on the files that a change touched.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use crate::data::Value;
use crate::system::{here, repository, write, Result};

pub fn format(paths: &[String]) -> Result<i32> {
    for path in paths.iter().filter(|path| path.ends_with(".rs")).map(|path| here().join(path)) {
        let folder = path.parent().unwrap_or(&path);
        // Given a name, rustfmt would go on to every module that the file declares.
        let mut rustfmt = Command::new("rustfmt");
        rustfmt.args(["--edition", &edition(folder)]).current_dir(folder).stdin(File::open(&path)?);
        let ran = rustfmt
            .output()
            .map_err(|_| "rustfmt is not installed. Add it: rustup component add rustfmt".to_owned())?;
        if !ran.status.success() {
            return Err(String::from_utf8_lossy(&ran.stderr).into_owned().into());
        }
        write(&path, &String::from_utf8_lossy(&ran.stdout))?;
    }
    Ok(0)
}

/// That of the package which `folder` lies in, as `cargo fmt` passes it.
fn edition(folder: &Path) -> String {
    let manifests = folder
        .ancestors()
        .take_while(|above| above.starts_with(repository()))
        .map(|above| above.join("Cargo.toml"));
    let manifests: Vec<_> =
        manifests.filter(|path| path.is_file()).map(|path| Value::from_toml_file(&path)).collect();
    let own =
        manifests.first().map(|manifest| &manifest["package"]["edition"]).filter(|own| own.is_present());
    let shared = || manifests.iter().find_map(|manifest| manifest["workspace"]["package"]["edition"].text());
    own.and_then(|own| own.text().or_else(shared)).unwrap_or("2015").into()
}
