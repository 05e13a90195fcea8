use std::env;

use tenon_tests::{Judged, run};

use super::{ASK, FARES, fares_tests, inside, outcomes, replays, report, tests};
use crate::repo::Repo;

const SOURCE: &str = "src/main/java/ferry/Fares.java";
const TESTS: &str = "src/test/java/ferry/FaresTest.java";
const WRAPPER: &str = "gradle/wrapper/gradle-wrapper.properties";

/// `fares` has JUnit 5 and a coverage gate that no test meets. `desk` needs it, and has JUnit 4.
fn two_projects() -> Repo {
    let shared = "subprojects {\n  apply plugin: 'java'\n  repositories { mavenCentral() }\n}\n";
    let fares = "apply plugin: 'jacoco'
        dependencies {
          testImplementation 'org.junit.jupiter:junit-jupiter:5.11.4'
          testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.11.4'
        }
        jacocoTestCoverageVerification { violationRules { rule { limit { minimum = 1.0 } } } }
        test { useJUnitPlatform(); finalizedBy jacocoTestCoverageVerification }";
    let desk = "dependencies { implementation project(':fares'); testImplementation 'junit:junit:4.13.2' }
        test { systemProperty 'port', 'Dover' }";
    let methods = [
        ("bus", "assertEquals(60, Fares.fare(10));"),
        ("port", r#"assertEquals("Dover", System.getProperty("port"));"#),
    ];
    Repo::of(&[
        ("settings.gradle", "include 'fares', 'desk'\n"),
        ("build.gradle", shared),
        ("fares/build.gradle", fares),
        (&format!("fares/{SOURCE}"), FARES),
        (&format!("fares/{TESTS}"), &fares_tests("junit5")),
        ("desk/build.gradle", desk),
        ("desk/src/test/java/ferry/DeskTest.java", &tests("junit4", "DeskTest", &methods)),
    ])
}

fn kotlin_script(library: &str, framework: &str) -> String {
    format!(
        "plugins {{ java }}\nrepositories {{ mavenCentral() }}\ndependencies {{ testImplementation(\"{library}\") }}\ntasks.test {{ {framework}() }}\n"
    )
}

#[test]
fn projects_run_with_the_users_gradle_where_the_wrappers_cannot_be_had() {
    let repo = two_projects()
        .replacing("desk/src/test/java/ferry/DeskTest.java", "60", "61")
        .with(&[(WRAPPER, "distributionUrl=file:/nowhere/gradle-1.0-bin.zip\n")]);
    let ran =
        run(&mut repo.home.command(&["exec", "repo", "--memory", "4096", "--json", "--step", "test"])).json();
    let expected =
        ["failed DeskTest.bus", "passed DeskTest.port", "passed FaresTest.car", "passed FaresTest.van"];
    assert_eq!(outcomes(&ran["report"]), expected);
    assert_eq!(ran["report"]["status"], "finished");
    assert!(ran["install"]["notes"].to_string().contains("so yours is used"), "{ran:#}");
}

#[test]
fn with_no_gradle_it_is_unproven() {
    let path = env::var_os("PATH").unwrap();
    let without =
        env::join_paths(env::split_paths(&path).filter(|folder| !folder.join("gradle").exists())).unwrap();
    let repo = two_projects();
    let ran = run(repo.home.command(&["verify", "repo", "--json"]).env("PATH", without));
    Judged::from(ran).is("unproven").says("Gradle is not installed");
}

#[test]
fn full_a_mutant_is_replayed_with_a_kotlin_script() {
    let script = kotlin_script("org.testng:testng:7.10.2", "useTestNG");
    replays(&Repo::of(&[("build.gradle.kts", &script), (SOURCE, FARES), (TESTS, &fares_tests("testng"))]));
}

#[test]
fn full_gradle_runs_the_chosen_tests_of_the_affected_projects() {
    let line = format!(
        r#"{ASK} sh "$TENON_SUPPORT/steps.sh" test DeskTest.port FaresTest.van >&2; cat "$TENON_OUT"/*.events | grep -o '::[A-Za-z.]*'
        export TENON_MEMBERS=desk; ask '[]'; sed -i 's/\* 4/* 5/' fares/{SOURCE}; ask '[]'"#
    );
    let ran = run(&mut inside(&two_projects(), &line)).exits(0);
    let lines: Vec<_> = ran.stdout.lines().collect();
    assert_eq!(
        lines[..3],
        [
            "::DeskTest.port",
            "::FaresTest.van",
            "tenon-server 0 tool DeskTest.bus:passed DeskTest.port:passed"
        ]
    );
    assert!(lines[3].starts_with("tenon-server 1 replay DeskTest.bus:failed"), "{lines:?}");
}

#[test]
fn full_the_wrapper_brings_its_own_gradle() {
    // The distribution is this machine's Gradle under another version's name, and is served from the project's folder.
    let prepare = r#"home=$(dirname "$(dirname "$(readlink -f "$(command -v gradle)")")")
        gradle --no-daemon --offline --gradle-user-home ../gradle-home wrapper --no-validate-url
        mkdir -p ../made/gradle-77.0/bin ../made/gradle-77.0/lib
        printf '#!/bin/sh\nexec %s/bin/gradle -Pwrapped=yes "$@"\n' "$home" >../made/gradle-77.0/bin/gradle
        jar --create --file ../made/gradle-77.0/lib/gradle-launcher-77.0.jar settings.gradle
        jar --create --no-manifest --file gradle/wrapper/gradle-77.0-bin.zip -C ../made .
        echo distributionUrl=gradle-77.0-bin.zip >gradle/wrapper/gradle-wrapper.properties"#;
    let repo = two_projects().after(prepare).replacing(
        "desk/build.gradle",
        "'Dover'",
        "findProperty('wrapped') ? 'Dover' : 'Calais'",
    );
    assert!(outcomes(&report(&repo, "repo")).contains(&"passed DeskTest.port".into()));
}

#[test]
fn full_code_that_does_not_compile_is_told_from_a_build_that_cannot_run() {
    let repo = two_projects().replacing(&format!("fares/{SOURCE}"), "return 18;", "return ) 18;");
    assert_eq!(report(&repo, "repo")["status"], "build_failed");
    let lacking = "task banner(type: Exec) { commandLine 'no-such-program' }\ncompileJava.dependsOn banner\napply plugin: 'jacoco'";
    let repo = two_projects().replacing("fares/build.gradle", "apply plugin: 'jacoco'", lacking);
    repo.verify(&["--quick"]).is("unproven").says("no-such-program");
}
