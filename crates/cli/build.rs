//! Rebuilds the crate when the browser UI, which it embeds, has been built or has new files.

fn main() {
    // Watching a folder that does not exist would rebuild the crate every time.
    let is_built = std::path::Path::new("../../ui/dist/index.html").exists();
    println!("cargo::rerun-if-changed=../../{}", if is_built { "ui/dist" } else { "ui" });
}
