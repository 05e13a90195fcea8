//! Embeds the browser UI if it has been built, so that the command line also builds with no Node.

#[path = "../core/embed.rs"]
mod embed;

fn main() -> std::io::Result<()> {
    let root = std::env::current_dir()?.join("../../ui/dist");
    let built = root.join("index.html").exists();
    // Watching a folder that does not exist would rebuild the crate every time.
    println!("cargo::rerun-if-changed=../../{}", if built { "ui/dist" } else { "ui" });
    embed::embed(built.then_some(&root), "ui.rs")
}
