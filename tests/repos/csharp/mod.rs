//! C# repositories. No test reaches NuGet, so small programs stand in for the test frameworks.

use serde_json::json;
use tenon_tests::run;

use crate::repo::Repo;

const FARES: &str =
    "public static class Fares\n{\n    public static int Fare(int metres) => 20 + metres * 4;\n}\n";

fn project(properties: &str, items: &str) -> String {
    format!(
        r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework>
        <ImplicitUsings>enable</ImplicitUsings>{properties}</PropertyGroup><ItemGroup>{items}</ItemGroup></Project>"#
    )
}

fn test_project(properties: &str, items: &str) -> String {
    project(properties, &format!(r#"<ProjectReference Include="../../src/Fares/Fares.csproj" />{items}"#))
}

fn tests(class: &str, van: u32) -> String {
    format!(
        r#"static class FaresTests {{ public static (string Name, Func<bool> Passes)[] All =
        [("Ferry.{class}.Car", () => Fares.Fare(0) == 20), ("Ferry.{class}.Van", () => Fares.Fare(6) == {van})]; }}"#
    )
}

fn library() -> Repo {
    Repo::of(&[("src/Fares/Fares.csproj", &project("", "")), ("src/Fares/Fares.cs", FARES)])
}

/// Adds a Microsoft.Testing.Platform application that writes its report when given `option`.
fn with_application(repo: Repo, name: &str, option: &str, van: u32) -> Repo {
    let properties =
        "<OutputType>Exe</OutputType><IsTestingPlatformApplication>true</IsTestingPlatformApplication>";
    let copied = r#"<None Update="option" CopyToOutputDirectory="Always" />"#;
    repo.with(&[
        (&format!("tests/{name}/{name}.csproj"), &test_project(properties, copied)),
        (&format!("tests/{name}/Program.cs"), include_str!("Application.cs")),
        (&format!("tests/{name}/Tests.cs"), &tests(name, van)),
        (&format!("tests/{name}/option"), option),
    ])
}

fn platform() -> Repo {
    with_application(library(), "Unit", "--report-trx", 44)
}

#[test]
fn a_solutions_test_applications_all_run_and_no_other_project_does() {
    let listed = r#"<Solution><Project Path="src/Fares/Fares.csproj" /><Project Path="tests/Early/Early.csproj" />
        <Project Path="tests/Unit/Unit.csproj" /></Solution>"#;
    let repo = with_application(
        with_application(platform(), "Early", "--report-xunit-trx", 45),
        "Unlisted",
        "--report-trx",
        0,
    )
    .with(&[
        ("Ferry.slnx", listed),
        ("global.json", r#"{"test": {"runner": "Microsoft.Testing.Platform"}}"#),
    ]);
    let judged = repo.verify(&["--quick"]).is("failing");
    assert_eq!(judged.tests("failed"), ["Early.Van"]);
    assert_eq!(judged.tests("passed"), ["Early.Car", "Unit.Car", "Unit.Van"]);
}

#[test]
fn without_nuget_a_project_that_is_not_a_scaffold_is_unproven() {
    let packages = ["Microsoft.NET.Test.Sdk", "xunit", "xunit.runner.visualstudio"]
        .map(|name| format!(r#"<PackageReference Include="{name}" Version="2.9.3" />"#));
    // The package-free runner has no TheoryData, and would call this a failed build.
    let theory = "public class FaresTests { public static Xunit.TheoryData<int> Lengths => [1]; }";
    library()
        .with(&[
            ("tests/Unit/Unit.csproj", &test_project("<LangVersion>13</LangVersion>", &packages.concat())),
            ("tests/Unit/FaresTests.cs", theory),
        ])
        .verify(&["--quick"])
        .is("unproven")
        .says("NuGet cannot be reached");
}

#[test]
fn an_sdk_that_is_not_installed_leaves_it_unproven() {
    let repo = platform().with(&[("global.json", r#"{"sdk": {"version": "77.0.100"}}"#)]);
    repo.verify(&["--quick"]).is("unproven").says("asks for the .NET SDK 77.0.100");
}

#[test]
fn full_a_lock_file_is_kept_to() {
    let lock = |dependencies: &str| {
        format!(r#"{{"version": 1, "dependencies": {{"net10.0": {{{dependencies}}}}}}}"#)
    };
    let repo = platform().with(&[("tests/Unit/packages.lock.json", &lock(""))]);
    repo.verify(&["--quick"]).is("unproven").says("A lock file is out of date");
    let repo = repo.with(&[("tests/Unit/packages.lock.json", &lock(r#""fares": {"type": "Project"}"#))]);
    repo.home.tenon(&["exec", "repo", "--step", "test"]).exits(0);
}

#[test]
fn full_only_frameworks_with_a_runtime_are_tested() {
    let (file, one) = ("tests/Unit/Unit.csproj", "<TargetFramework>net10.0</TargetFramework>");
    let no_downloads = "<Project><PropertyGroup>
        <DisableTransitiveFrameworkReferenceDownloads>true</DisableTransitiveFrameworkReferenceDownloads></PropertyGroup></Project>";
    let repo = platform()
        .replacing(file, one, "<TargetFrameworks>net10.0-windows;net10.0</TargetFrameworks>")
        .with(&[("Directory.Build.props", no_downloads)]);
    let ran = repo
        .home
        .tenon(&["exec", "repo", "--json", "--step", "test"])
        .exits(0)
        .says("is not tested on net10.0-windows");
    assert_eq!(ran.json()["report"]["tests"].as_array().unwrap().len(), 2);
    repo.replacing(file, ";net10.0<", "<")
        .verify(&["--quick"])
        .is("unproven")
        .says("needs a runtime for net10.0-windows");
}

#[test]
fn full_an_application_that_writes_no_report_is_unproven() {
    platform()
        .with(&[("tests/Unit/option", "--other")])
        .verify(&["--quick"])
        .is("unproven")
        .says("TrxReport");
}

#[test]
fn full_vstest_runs_the_chosen_tests() {
    let items = r#"<Reference Include="$(MSBuildExtensionsPath)Microsoft.VisualStudio.TestPlatform.ObjectModel.dll" />
        <Reference Include="$(MSBuildExtensionsPath)testhost.dll" />"#;
    let properties = "<IsTestProject>true</IsTestProject><AssemblyName>Ferry.TestAdapter</AssemblyName>
        <GenerateRuntimeConfigurationFiles>true</GenerateRuntimeConfigurationFiles><TreatWarningsAsErrors>true</TreatWarningsAsErrors>";
    let repo = library().with(&[
        ("tests/Unit/Unit.csproj", &test_project(properties, items)),
        ("tests/Unit/Adapter.cs", include_str!("Adapter.cs")),
        ("tests/Unit/Tests.cs", &tests("Unit", 45)),
    ]);
    let judged = repo.verify(&["--quick"]).is("failing");
    assert_eq!((judged.tests("passed"), judged.tests("failed")), (vec!["Unit.Car"], vec!["Unit.Van"]));
    let chosen =
        r#"sh "$TENON_SUPPORT/steps.sh" test Unit.Car >&2; grep -o 'testName="[^"]*"' "$TENON_OUT"/*.trx"#;
    let ran = run(&mut repo.home.command(&["exec", "repo", "--install", "--", "sh", "-ec", chosen])).exits(0);
    assert_eq!(ran.stdout, "testName=\"Ferry.Unit.Car\"\n");
}

#[test]
fn full_a_mutant_of_an_empty_result_is_not_empty() {
    let kinds = ["List<int>", "HashSet<string>", "Dictionary<int, int>", "IEnumerable<int>", "int[][]"];
    let (mut code, mut checks) = (String::new(), Vec::new());
    for (at, kind) in kinds.iter().enumerate() {
        code += &format!("public static {kind} None{at}() {{ {kind} none = []; return none; }}\n");
        checks.push(format!("!Fares.None{at}().Any()"));
    }
    // This value has no type of its own.
    code += "public static List<int> Both(int a, int b) { return new() { a, b }; }\n";
    checks.push("Fares.Both(1, 2).Count == 2".into());
    let tests = format!(
        "static class FaresTests {{ public static (string Name, Func<bool> Passes)[] All = [(\"Ferry.Unit.None\", () => {})]; }}",
        checks.join(" && ")
    );
    let code = format!("public static class Fares {{\n{code}}}\n");
    let repo = platform().with(&[("src/Fares/Fares.cs", &code), ("tests/Unit/Tests.cs", &tests)]);
    assert_eq!(repo.verify(&[]).0["mutants"], json!({ "tried": 6, "caught": 6, "survivors": [] }));
}
