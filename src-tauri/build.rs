use std::path::Path;

fn main() {
    println!("cargo::rerun-if-changed=ui/dist");
    if !Path::new("ui/dist/index.html").exists() {
        println!(
            "cargo::error=The window's pages are not built. \
             Run `npm --prefix ui ci && npm --prefix ui run build`, then build again."
        );
        return;
    }
    tauri_build::build();
}
