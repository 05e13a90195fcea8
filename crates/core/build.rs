//! Embeds `templates/` in the crate.

mod embed;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=../../templates");
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../templates");
    embed::embed(Some(&root), "templates.rs")
}
