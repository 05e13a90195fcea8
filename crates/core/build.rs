//! The compiler tracks each embedded template, but would not notice a new one.

fn main() {
    println!("cargo::rerun-if-changed=../../templates");
}
