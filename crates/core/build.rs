//! Embeds `templates/` in the crate.

mod embed;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=../../templates");
    // Cargo runs this in the package's folder. A path compiled in would outlive a copy of `target`.
    let root = std::env::current_dir()?.join("../../templates");
    embed::embed(Some(&root), "templates.rs")
}
