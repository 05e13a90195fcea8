use tenon_tests::run;

use super::{ASK, FARES, fares_tests, inside, outcomes, replays, report, tests};
use crate::repo::Repo;

const SOURCE: &str = "src/main/java/ferry/Fares.java";
const TESTS: &str = "src/test/java/ferry/FaresTest.java";

fn dependency(coordinates: &str) -> String {
    let [group, name, version] = coordinates.split(':').collect::<Vec<_>>()[..] else {
        panic!("{coordinates}")
    };
    format!(
        "<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version></dependency>"
    )
}

fn framework(name: &str) -> String {
    dependency(match name {
        "junit4" => "junit:junit:4.13.2",
        "testng" => "org.testng:testng:7.10.2",
        _ => "org.junit.jupiter:junit-jupiter:5.11.4",
    })
}

fn pom(more: &str, surefire: &str, plugins: &str) -> String {
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>ferry</groupId><artifactId>ferry</artifactId><version>7</version>
         <properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
         {more}<build><plugins>
         <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.2</version>{surefire}</plugin>{plugins}
         </plugins></build></project>"
    )
}

fn module(name: &str, dependencies: &str, build: &str) -> String {
    format!(
        "<project><modelVersion>4.0.0</modelVersion><artifactId>{name}</artifactId>
         <parent><groupId>ferry</groupId><artifactId>ferry</artifactId><version>7</version></parent>
         <dependencies>{dependencies}</dependencies><build>{build}</build></project>"
    )
}

/// One module, whose `argLine` keeps it from being plain.
fn single(name: &str) -> Repo {
    let dependencies = format!("<dependencies>{}</dependencies>", framework(name));
    let pom = pom(&dependencies, "<configuration><argLine>-Dport=Dover</argLine></configuration>", "");
    Repo::of(&[("pom.xml", &pom), (SOURCE, FARES), (TESTS, &fares_tests(name))])
}

/// `fares` has JUnit 5 and a generated class. `desk` needs it, and has JUnit 4 and a filtered resource.
fn reactor() -> Repo {
    let gate = r#"<plugin><artifactId>maven-checkstyle-plugin</artifactId><version>3.6.0</version>
        <configuration><checkstyleRules><module name="Checker"><module name="JavadocPackage"/></module></checkstyleRules></configuration>
        <executions><execution><phase>validate</phase><goals><goal>check</goal></goals></execution></executions></plugin>"#;
    let modules = "<packaging>pom</packaging><modules><module>fares</module><module>desk</module></modules>";
    let generator = "<plugins><plugin><groupId>org.codehaus.mojo</groupId><artifactId>templating-maven-plugin</artifactId>
        <version>3.0.0</version><executions><execution><goals><goal>filter-sources</goal></goals></execution></executions></plugin></plugins>";
    let filtered = "<resources><resource><directory>src/main/resources</directory><filtering>true</filtering></resource></resources>";
    let desk = [
        ("port", r#"assertEquals("Dover", System.getProperty("port"));"#),
        (
            "sign",
            r#"assertEquals("desk", new String(Fares.class.getResourceAsStream("/sign.txt").readAllBytes()));"#,
        ),
        ("version", "assertEquals(7, Version.NUMBER);"),
    ];
    Repo::of(&[
        ("pom.xml", &pom(modules, "<configuration><argLine>-Dport=Dover</argLine></configuration>", gate)),
        (
            "fares/pom.xml",
            &module(
                "fares",
                &framework("junit5").replace("</version>", "</version><scope>test</scope>"),
                generator,
            ),
        ),
        (&format!("fares/{SOURCE}"), FARES),
        (
            "fares/src/main/java-templates/ferry/Version.java",
            "package ferry; public class Version { public static int NUMBER = ${project.version}; }",
        ),
        (&format!("fares/{TESTS}"), &fares_tests("junit5")),
        ("desk/pom.xml", &module("desk", &(dependency("ferry:fares:7") + &framework("junit4")), filtered)),
        ("desk/src/main/resources/sign.txt", "${project.artifactId}"),
        ("desk/src/test/java/ferry/DeskTest.java", &tests("junit4", "DeskTest", &desk)),
    ])
}

#[test]
fn modules_run_with_their_plugins_and_a_failure_hides_no_later_test() {
    let repo = reactor().replacing(&format!("fares/{TESTS}"), "44", "45");
    let judged = repo.verify(&["--quick"]).is("failing");
    assert_eq!(judged.tests("failed"), [format!("fares/{TESTS}::FaresTest.van")]);
    assert_eq!(judged.tests("passed").len(), 4, "{:#}", judged.0);
}

#[test]
fn a_mutant_is_replayed_with_junit_5() {
    replays(&single("junit5"));
}

#[test]
fn full_a_mutant_is_replayed_with_junit_4_and_testng() {
    replays(&single("junit4"));
    replays(&single("testng"));
}

#[test]
fn full_a_run_of_a_new_test_is_replayed_for_that_test_alone() {
    let line = format!(
        r#"{ASK} ask '[]' >&2; sed -i 's/void van/void lorry/' {TESTS}
        ask '["FaresTest.lorry"]'; ask '["FaresTest.lorry"]'; ask '[]'"#
    );
    let expected = "tenon-server 0 tool FaresTest.lorry:passed\ntenon-server 0 replay FaresTest.lorry:passed\n\
                    tenon-server 0 tool FaresTest.car:passed FaresTest.lorry:passed\n";
    assert_eq!(run(&mut inside(&single("junit5"), &line)).exits(0).stdout, expected);
}

#[test]
fn full_maven_decides_what_a_replay_cannot() {
    // Only Surefire sets this property, and the compiler copies a constant into the test's own class.
    let methods = [
        ("limit", "assertEquals(5, Fares.LIMIT);"),
        ("started", r#"assertNotNull(System.getProperty("surefire.test.class.path"));"#),
    ];
    let repo = single("junit5").with(&[(TESTS, &tests("junit5", "FaresTest", &methods))]).replacing(
        SOURCE,
        "class Fares {",
        "class Fares { static final int LIMIT = 5;",
    );
    let line = format!(
        r#"{ASK} ask '[]' >&2; sed -i 's/\* 4/* 5/' {SOURCE}; ask '["FaresTest.started"]'
        sed -i 's/LIMIT = 5/LIMIT = 6/' {SOURCE}; ask '["FaresTest.limit"]'"#
    );
    let expected =
        "tenon-server 0 tool FaresTest.started:passed\ntenon-server 1 tool FaresTest.limit:failed\n";
    assert_eq!(run(&mut inside(&repo, &line)).exits(0).stdout, expected);
}

#[test]
fn full_strong_tests_are_verified_and_weak_ones_are_not() {
    let repo = single("junit4");
    repo.verify(&[]).is("verified");
    let weak = tests("junit4", "FaresTest", &[("car", "assertTrue(Fares.fare(5) > -100);")]);
    repo.with(&[(TESTS, &weak)]).verify(&[]).is("unproven").has("mutants", "missing");
}

#[test]
fn full_only_the_affected_modules_are_tested() {
    let repo = reactor();
    let line = format!("{ASK} export TENON_MEMBERS=desk; ask '[]'");
    let expected = "tenon-server 0 tool DeskTest.port:passed DeskTest.sign:passed DeskTest.version:passed\n";
    assert_eq!(run(&mut inside(&repo, &line)).exits(0).stdout, expected);
    let judged =
        tenon_tests::Judged::from(repo.committed().home.tenon(&["verify", "repo/desk", "--quick", "--json"]));
    assert_eq!(judged.has("tests", "holds").tests("passed").len(), 3);
}

#[test]
fn full_each_way_that_a_run_ends_is_told_apart() {
    let repo = single("junit5").replacing(SOURCE, "return 18;", "return ) 18;");
    assert_eq!(report(&repo, "repo")["status"], "build_failed");
    let repo = repo.replacing(SOURCE, "return ) 18;", "System.exit(0); return 18;");
    assert_eq!(report(&repo, "repo")["status"], "crashed");
    let named = r#"package ferry; import org.junit.jupiter.api.*; @DisplayName("The fares") class FaresTest {
        @org.junit.jupiter.params.ParameterizedTest @org.junit.jupiter.params.provider.ValueSource(ints = {1, 2}) void one(int n) { Assertions.assertEquals(1, n); }
        @Disabled @Test void later() {}
        @Nested class Inner { @Test @DisplayName("a label") void deep() {} } }"#;
    let expected = [
        "failed FaresTest.one[2]",
        "passed FaresTest$Inner.deep",
        "passed FaresTest.one[1]",
        "skipped FaresTest.later",
    ];
    assert_eq!(outcomes(&report(&repo.with(&[(TESTS, named)]), "repo")), expected);
}

#[test]
fn full_a_jdk_that_is_not_installed_leaves_it_unproven() {
    let repo = single("junit4").replacing("pom.xml", "source>17", "source>99").replacing(
        "pom.xml",
        "target>17",
        "target>99",
    );
    repo.verify(&["--quick"]).is("unproven").says("No JDK that Tenon found");
}

#[test]
fn full_the_wrappers_maven_runs_the_projects_own_line() {
    let version = r#"assertTrue(System.getProperty("tool").startsWith("3.9.9"));"#;
    let repo = single("junit4").replacing("pom.xml", "-Dport=Dover", "-Dtool=${maven.version}").with(&[
        (
            ".mvn/wrapper/maven-wrapper.properties",
            "distributionUrl=file:/nowhere/apache-maven-3.9.9-bin.zip\n",
        ),
        ("mvnw", "exit 1\n"),
        (".tenon/project.toml", "test = 'sh mvnw test -Dtest=ToolTest'\n"),
        ("src/test/java/ferry/ToolTest.java", &tests("junit4", "ToolTest", &[("version", version)])),
    ]);
    assert_eq!(outcomes(&report(&repo, "repo")), ["passed ToolTest.version"]);
}

#[test]
fn full_a_module_that_needs_a_jar_is_packaged() {
    let unpack = "<plugins><plugin><artifactId>maven-dependency-plugin</artifactId><version>3.8.1</version><executions><execution>
        <phase>generate-resources</phase><goals><goal>unpack-dependencies</goal></goals></execution></executions></plugin></plugins>";
    let repo = reactor().replacing("desk/pom.xml", "</build>", &format!("{unpack}</build>"));
    let report = report(&repo, "repo");
    assert_eq!((report["status"].as_str(), outcomes(&report).len()), (Some("finished"), 5), "{report:#}");
}

#[test]
fn a_long_chain_of_calls_compiles() {
    let chain = format!("class Names {{ Object all = new StringBuilder(){}; }}", ".append(1)".repeat(800));
    let repo = single("junit5");
    let before = outcomes(&report(&repo, "repo"));
    assert!(!before.is_empty());
    assert_eq!(outcomes(&report(&repo.with(&[("src/main/java/Names.java", &chain)]), "repo")), before);
}
