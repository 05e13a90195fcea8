//! Tells a build that the machine cannot do from one that the code breaks.

const LIBRARY: &str = "Install that library's development package.";
const PROGRAM: &str = "Install that program where the system keeps its own, such as /usr/local/bin.";
const NEWER: &str = "Install a newer Rust: rustup update";

/// Words that are all on one line, and the next step.
const SIGNS: &[(&[&str], &str)] = &[
    (&["requires rustc "], NEWER),
    (&["feature `edition", "is required"], NEWER),
    (&["lock file version", "does not understand"], NEWER),
    (&["lock file version", "requires"], NEWER),
    (&["error[E0554]"], "Install nightly Rust, and name it in rust-toolchain.toml."),
    (&["target may not be installed"], "Install that target: rustup target add"),
    (&["linker `", "not found"], PROGRAM),
    (&["invalid linker name"], PROGRAM),
    (&["cannot find 'ld'"], PROGRAM),
    (&["could not execute process"], PROGRAM),
    (&["failed to find tool"], PROGRAM),
    (&["cannot find -l"], LIBRARY),
    (&["unable to find library -l"], LIBRARY),
    (&["ld: library", "not found"], LIBRARY),
    (&["The system library", "was not found"], LIBRARY),
    (&["fatal error: ", "No such file or directory"], LIBRARY),
    (&["No space left on device"], "Free some space."),
];

/// The cause and the next step, unless the project is to blame for what Cargo printed.
pub fn cause(printed: &str) -> Option<String> {
    let advise = |line: &str, advice: &str| format!("{}\n{advice}", line.trim());
    let by_sign = printed.lines().find_map(|line| {
        let (_, advice) = SIGNS.iter().find(|(words, _)| words.iter().all(|word| line.contains(word)))?;
        Some(advise(line, advice))
    });
    // Cargo gives the folder of a package that is the project's own.
    let is_of_dependency =
        |line: &&str| line.contains("failed to run custom build command") && !line.contains("(/");
    by_sign.or_else(|| {
        let advice = "A dependency's build script failed. Install the programs and libraries that it needs.";
        printed.lines().find(is_of_dependency).map(|line| advise(line, advice))
    })
}
