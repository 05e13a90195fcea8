//! Shared by the build scripts that embed a folder in their crate.

use std::fmt::Write as _;
use std::path::Path;
use std::{env, fs, io};

/// Writes `table` in `OUT_DIR`: a slice of each file's path and bytes, sorted by path. With no folder, it is empty.
pub fn embed(root: Option<&Path>, table: &str) -> io::Result<()> {
    let mut text = String::from("&[\n");
    if let Some(root) = root {
        let mut paths = Vec::new();
        collect(root, "", &mut paths)?;
        paths.sort();
        for path in paths {
            let source = root.join(&path);
            let _ = writeln!(text, "    ({path:?}, include_bytes!({:?})),", source.to_string_lossy());
        }
    }
    text.push(']');
    let out = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    fs::write(Path::new(&out).join(table), text)
}

fn collect(folder: &Path, prefix: &str, paths: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        // What editors and tools leave behind must not change the templates' hash.
        if matches!(&*name, "__pycache__" | ".DS_Store" | ".ruff_cache" | ".mypy_cache") {
            continue;
        }
        if entry.file_type()?.is_dir() {
            collect(&entry.path(), &format!("{prefix}{name}/"), paths)?;
        } else {
            paths.push(format!("{prefix}{name}"));
        }
    }
    Ok(())
}
