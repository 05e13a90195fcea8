//! Rust repositories: workspaces, harnesses, settings, toolchains and compiled dependencies.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tenon_tests::{Judged, run};

use crate::repo::{self, Repo};

fn package(name: &str, more: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n{more}")
}

fn library(name: &str) -> String {
    format!(
        "/// ```\n/// assert_eq!({name}::add(1, 1), 2);\n/// ```\npub fn add(a: u8, b: u8) -> u8 {{ a + b }}\n\n\
         #[test]\nfn adds() {{ assert_eq!(add(2, 3), 5); }}\n"
    )
}

/// One package, whose only test has this body.
fn single(manifest: &str, test: &str) -> Repo {
    let manifest = package("sum", &format!("{manifest}\n[lib]\ndoctest = false\n"));
    Repo::of(&[("Cargo.toml", &manifest), ("src/lib.rs", &format!("#[test]\nfn holds() {{ {test} }}\n"))])
}

fn workspace() -> Repo {
    Repo::of(&[
        ("Cargo.toml", "[workspace]\nresolver = \"2\"\nmembers = [\"crates/*\"]\n"),
        ("crates/base/Cargo.toml", &package("base", "")),
        ("crates/base/src/lib.rs", &library("base")),
        ("crates/app/Cargo.toml", &package("app", "[dependencies]\nbase = { path = \"../base\" }\n")),
        ("crates/app/src/lib.rs", &library("app")),
        (
            "crates/app/tests/whole.rs",
            "#[test]\nfn one() { assert_eq!(base::add(1, 0), 1); }\n#[test]\nfn two() {}\n",
        ),
    ])
    .committed()
}

/// Each test's outcome and name, in order. A documentation test's ends with its item.
fn outcomes(repo: &Repo, folder: &str) -> Vec<String> {
    let lines = repo::outcomes(&repo.test_step(folder, &[]), "finished");
    lines.iter().map(|line| line.split(" (line").next().unwrap().to_owned()).collect()
}

/// The programs and tests that are started, in order, when a line of the shell runs the pack's test `step`.
fn started(repo: &Repo, line: &str) -> Vec<String> {
    let line =
        format!("step() {{ sh \"$TENON_SUPPORT/steps.sh\" \"$@\"; }}; {line}; cat $TENON_OUT/*.libtest");
    let report = repo.home.tenon(&["exec", "repo", "--install", "--", "sh", "-c", &line]).exits(0).stdout;
    let name = |line: &str| match serde_json::from_str::<Value>(line) {
        Ok(event) => event["name"].as_str().filter(|_| event["event"] == "started").map(String::from),
        Err(_) => line.trim().strip_prefix("Running ")?.split(' ').next().map(String::from),
    };
    report.lines().filter_map(name).collect()
}

#[test]
fn tests_of_one_name_in_several_crates_are_told_apart() {
    let repo = workspace().replacing("crates/base/src/lib.rs", "add(2, 3), 5", "add(2, 3), 6");
    let expected = [
        "failed crates/base/src/lib.rs::adds",
        "passed crates/app/src/lib.rs - add",
        "passed crates/app/src/lib.rs::adds",
        "passed crates/app/tests/whole.rs::one",
        "passed crates/app/tests/whole.rs::two",
        "passed crates/base/src/lib.rs - add",
    ];
    assert_eq!(outcomes(&repo, "repo"), expected);
}

#[test]
fn a_member_is_judged_from_below_the_root() {
    let judged = Judged::from(workspace().home.tenon(&["verify", "repo/crates/app", "--json", "--quick"]));
    let judged = judged.has("tests", "holds").has("stubs", "holds");
    let mut files: Vec<_> =
        judged.tests("passed").iter().filter_map(|name| name.split([' ', ':']).next()).collect();
    files.sort_unstable();
    assert_eq!(files, ["src/lib.rs", "src/lib.rs", "tests/whole.rs", "tests/whole.rs"]);
}

#[test]
fn a_member_that_is_not_a_default_one_is_not_built() {
    let repo = workspace()
        .replacing("Cargo.toml", "members", "default-members = [\n  'crates/base', # only\n]\nmembers")
        .with(&[("crates/app/src/lib.rs", "compile_error!(\"for another platform\");")]);
    assert_eq!(
        outcomes(&repo, "repo"),
        ["passed crates/base/src/lib.rs - add", "passed crates/base/src/lib.rs::adds"]
    );
}

#[test]
fn only_the_chosen_tests_and_members_run() {
    let repo = workspace();
    assert_eq!(
        started(&repo, "step test crates/app/tests/whole.rs::two"),
        ["crates/app/tests/whole.rs", "two"]
    );
    let base = ["crates/base/src/lib.rs", "adds", "crates/base/src/lib.rs - add (line 1)"];
    assert_eq!(started(&repo, "export TENON_MEMBERS=crates/base; step test"), base);
}

#[test]
fn the_target_that_failed_last_is_tried_first() {
    let repo = workspace().with(&[("crates/app/tests/whole.rs", "#[test]\nfn one() { panic!() }\n")]);
    let twice = "export TENON_FAIL_FAST=1; step test; rm $TENON_OUT/*.libtest; step test";
    assert_eq!(started(&repo, twice), ["crates/app/tests/whole.rs", "one"]);
}

#[test]
fn a_harness_of_the_projects_own_gets_no_flags_and_counts_as_one_test() {
    let targets = "[[test]]\nname = 'strict'\nharness = false\n\n[[test]]\nname = 'other'\npath = 'checks/bad.rs'\nharness = false\n";
    let repo = single(targets, "").with(&[
        ("tests/strict.rs", "fn main() { assert_eq!(std::env::args().count(), 1); }"),
        ("checks/bad.rs", "fn main() { println!(\"\\\"quoted\\\"\"); std::process::exit(1); }"),
    ]);
    let expected = ["failed checks/bad.rs::main", "passed src/lib.rs::holds", "passed tests/strict.rs::main"];
    assert_eq!(outcomes(&repo, "repo"), expected);
}

#[test]
fn tests_see_the_projects_settings_and_the_usual_profile() {
    let settings = "[env]\nFROM = 'settings'\n[build]\nrustflags = ['--cfg', 'flagged']\n\
                    [target.'cfg(all(unix, not(target_os = \"none\")))']\nrunner = 'env THROUGH=runner'\n";
    let test = r#"
        assert!(cfg!(flagged) && cfg!(debug_assertions));
        assert_eq!([std::env::var("FROM").unwrap(), std::env::var("THROUGH").unwrap()], ["settings", "runner"]);
        assert!(std::backtrace::Backtrace::force_capture().to_string().contains("src/lib.rs:"));
        std::fs::write("target/scratch", "").unwrap();
    "#;
    let repo = single("", test).with(&[(".cargo/config.toml", settings)]);
    assert_eq!(outcomes(&repo, "repo"), ["passed src/lib.rs::holds"]);
}

#[test]
fn a_projects_own_line_gets_a_report() {
    let repo = single("[features]\nmore = []\n", "assert!(cfg!(feature = \"more\"));")
        .with(&[(".tenon/project.toml", "test = 'cargo test --features more'")]);
    assert_eq!(outcomes(&repo, "repo"), ["passed src/lib.rs::holds"]);
}

#[test]
fn a_toolchain_that_is_missing_is_not_the_projects_fault() {
    single("rust-version = '1.999'", "")
        .verify(&["--quick"])
        .is("unproven")
        .says("rustup toolchain install 1.999");
    let repo = single("", "").with(&[("rust-toolchain.toml", "[toolchain]\nchannel = '1.998.0'\n")]);
    assert_eq!(outcomes(&repo, "repo"), ["passed src/lib.rs::holds"]);
    let repo = repo.replacing("src/lib.rs", "{  }", "{ std::not_yet(); }");
    repo.verify(&["--quick"]).is("unproven").says("rustup toolchain install 1.998.0");
}

#[test]
fn the_installed_toolchain_that_the_project_names_is_used() {
    let repo = single("", "assert_eq!(env!(\"TOOLCHAIN\"), \"own\");")
        .with(&[("rust-toolchain", "own\n")])
        .after(
            "cd ..; bin=rustup/toolchains/own-x86_64-unknown-linux-gnu/bin; mkdir -p $bin
             printf '#!/bin/sh\\nTOOLCHAIN=own exec %s \"$@\"\\n' \"$(rustc --print sysroot)/bin/cargo\" >$bin/cargo
             chmod +x $bin/cargo; rustc --print sysroot >sysroot",
        );
    // With another home, rustup's own `rustc` would find no toolchain.
    let path = format!("{}/bin:{}", repo.home.read("sysroot").trim(), std::env::var("PATH").unwrap());
    let mut command = repo.home.command(&["exec", "repo", "--step", "test"]);
    run(command.env("RUSTUP_HOME", repo.home.path("rustup")).env("PATH", path)).exits(0);
}

#[test]
fn what_the_sandbox_lacks_is_named() {
    let linked = "#[link(name = \"absent_library\")] extern \"C\" { fn absent(); } unsafe { absent() }";
    single("", linked).verify(&["--quick"]).is("unproven").says("development package");
    let outside = "[dependencies]\nbase = { path = '../base' }\n";
    single(outside, "")
        .verify(&["--quick"])
        .is("unproven")
        .says("../base/Cargo.toml is outside the repository");
}

#[test]
fn a_locked_dependency_is_compiled_once_and_the_projects_code_never_with_a_network() {
    let manifest = "[dev-dependencies]\nitoa = '1'\n";
    let repo = single(manifest, "assert_eq!(itoa::Buffer::new().format(7), \"7\");")
        .with(&[("build.rs", "fn main() { std::fs::write(\"built\", \"\").unwrap(); }")])
        .after("cargo generate-lockfile -q; cargo update -q itoa --precise 1.0.9")
        .committed();
    let done = repo
        .home
        .tenon(&["exec", "repo", "--json", "--install", "--", "test", "!", "-e", "built"])
        .exits(0)
        .json();
    assert_eq!(
        (&done["install"]["packages"], &done["install"]["changed"]),
        (&json!(["itoa 1.0.9"]), &json!({}))
    );

    let mut again = repo.home.command(&["exec", "repo", "--json", "--step", "test"]);
    let report = run(again.env("CARGO_NET_OFFLINE", "true")).exits(0).json()["report"].take();
    let output = report["output"].as_str().unwrap();
    assert!(output.contains("Compiling sum") && !output.contains("Compiling itoa"), "{output}");
    assert_eq!(report["tests"][0]["name"], "src/lib.rs::holds");
}

#[test]
fn an_install_leaves_nothing_but_the_lock_in_a_new_package() {
    let repo = Repo::of(&[("Cargo.toml", &package("sum", ""))]);
    assert_eq!(
        repo.home.tenon(&["exec", "repo", "--install", "--", "ls", "-A"]).exits(0).stdout,
        "Cargo.lock\nCargo.toml\n"
    );
}

#[test]
fn a_mutant_that_the_changes_own_test_misses_still_meets_the_others() {
    let code = |body: &str, more: &str| {
        format!(
            "pub fn fee(days: u8) -> u8 {{\n{body}\n}}\n#[test]\nfn late() {{ assert_eq!(fee(4), 12); }}\n{more}"
        )
    };
    let repo = single("", "").with(&[("src/lib.rs", &code("days * 3", ""))]).committed();
    let changed =
        code("if days > 8 { 24 } else { days * 3 }", "#[test]\nfn most() { assert_eq!(fee(20), 24); }\n");
    let judged = repo.with(&[("src/lib.rs", &changed)]).change();
    let survivors = judged.0["mutants"]["survivors"].as_array().unwrap().iter();
    let survivors: BTreeSet<_> = survivors.map(|it| it["after"].as_str().unwrap()).collect();
    assert_eq!(survivors, ["days > 9", "days >= 8"].into(), "{:#}", judged.0);
}

#[test]
fn a_comparison_that_a_test_only_calls_is_not_verified() {
    let code = "pub fn order(a: u8, b: u8) -> std::cmp::Ordering { b.cmp(&a) }\n#[test]\nfn calls() { order(1, 1); }\n";
    let repo = single("", "assert!(true)").committed();
    let code = repo.home.read("repo/src/lib.rs") + code;
    let repo = repo.with(&[("src/lib.rs", &code)]);
    repo.change().is("unproven").says("caught 0 of 1");
    repo.replacing("src/lib.rs", "order(1, 1);", "assert!(order(1, 1).is_eq());").change().is("verified");
}

#[test]
fn a_change_that_breaks_a_members_example_fails() {
    let repo = workspace().with(&[("crates/app/examples/demo.rs", "fn main() { app::two(); }\n")]);
    let repo = repo.appending("crates/app/src/lib.rs", "pub fn two() {}\n").committed();
    repo.replacing("crates/app/src/lib.rs", "two()", "two(_: u8)").change().is("failing");
}

#[test]
fn a_member_that_plain_cargo_leaves_out_cannot_fail_the_build() {
    let repo = single("[workspace]\nmembers = [\"board\"]\n", "assert!(true);").with(&[
        ("board/Cargo.toml", &package("board", "")),
        ("board/src/lib.rs", "compile_error!(\"only for the board\");\n"),
    ]);
    repo.verify(&["--quick"]).is("unproven").says("default-members");
}
