//! Other people's well-tested packages, fetched as the test runs: accepted as they are, and refused once their assertions are removed.

use tenon_tests::{Home, repository, run};

use tenon_tests::Judged;

fn accepted_only_with_assertions(name: &str, version: &str) {
    let home = Home::new();
    let (release, folder) = (format!("{name}=={version}"), format!("{name}-{version}"));
    run(home.program("python3").args(["-m", "pip", "download", "--no-deps", "--no-binary", name, &release]))
        .exits(0);
    run(home.program("tar").args(["xzf", &format!("{folder}.tar.gz")])).exits(0);
    let verify = || {
        let judged = Judged::from(home.tenon(&["verify", &folder, "--json"])).on("tests_only");
        println!("{folder}: caught {} of {}", judged.0["mutants"]["caught"], judged.0["mutants"]["tried"]);
        judged
    };
    verify().is("verified");

    run(home.program("python3").arg(repository().join("tests/verdict/remove_assertions.py")).arg(&folder))
        .exits(0);
    verify().is("unproven").has("mutants", "missing");
}

#[test]
fn full_itsdangerous() {
    accepted_only_with_assertions("itsdangerous", "2.2.0");
}

#[test]
fn full_inflection() {
    accepted_only_with_assertions("inflection", "0.5.1");
}
