//! The commands that need no model, as a user types them.

use std::fs;

use serde_json::json;
use tenon_tests::{Home, repository, tree};

use crate::{BRIEF, NEWSROOM, each, newsroom, spec_in};

#[test]
fn a_prompt_becomes_a_validated_project_with_no_model() {
    for (prompt, framework) in
        [(BRIEF.to_owned(), "langgraph"), (BRIEF.replace("LangGraph", "CrewAI"), "crewai")]
    {
        let home = Home::new();
        let project = home.tenon(&["new", &prompt, "--no-llm", "-o", "out", "--json"]).exits(0).json();
        assert_eq!((&project["verdict"], &project["framework"]), (&json!("validated"), &json!(framework)));
        assert!(
            home.read("out/README.md").contains("```mermaid") && home.path("out/pyproject.toml").is_file()
        );
        let spec = spec_in(&home, "out");
        assert_eq!(each(&spec["agents"], "role"), ["Researcher", "Writer"]);
        assert_eq!((&spec["tasks"][1]["depends_on"], &spec["tools"]), (&json!(["research"]), &json!([])));
        home.tenon(&["validate", "out"]).exits(0).says("validated");
    }
}

#[test]
fn with_no_model_to_be_found_the_keywords_plan() {
    let home = Home::new();
    home.tenon(&["new", BRIEF, "-o", "found"]).exits(0);
    home.tenon(&["new", BRIEF, "--no-llm", "-o", "asked"]).exits(0);
    assert!(tree(&home.path("found")) == tree(&home.path("asked")));
}

#[test]
fn a_printed_plan_builds_the_same_project_by_every_way_in() {
    let home = Home::new();
    home.write("plan.json", home.tenon(&["plan", BRIEF, "--no-llm"]).exits(0).stdout);
    home.tenon(&["new", BRIEF, "--no-llm", "-o", "direct"]).exits(0);
    let planned = home.tenon(&["new", "--plan", "plan.json", "-o", "planned", "--json"]).exits(0).json();
    let rendered = home.tenon(&["render", "plan.json", "-o", "rendered", "--json"]).exits(0).json();
    assert_eq!((&planned["repairs"], &rendered["repairs"]), (&json!([]), &json!([])));
    let direct = tree(&home.path("direct"));
    assert!(direct == tree(&home.path("planned")) && direct == tree(&home.path("rendered")));
    assert_eq!(rendered["files"], json!(direct.keys().collect::<Vec<_>>()));
}

#[test]
fn bad_input_exits_2_with_its_cause_and_writes_nothing() {
    let home = newsroom();
    home.write("latin.yaml", b"name: caf\xe9");
    home.write("huge.json", " ".repeat(5_000_001));
    fs::create_dir(home.path("empty")).unwrap();
    let refusals: [(&[&str], &str); 11] = [
        (&["new", " \n", "-o", "out"], "The prompt is empty."),
        (&["plan", ""], "The prompt is empty."),
        (&["detect", ""], "The prompt is empty."),
        (&["new", BRIEF, "--framework", "langraph", "-o", "out"], "Did you mean \"langgraph\"?"),
        (&["new", "A team", "--kind", "code", "--framework", "crewai"], "has no agent framework"),
        (&["render", "missing.yaml", "-o", "out"], "Cannot read missing.yaml"),
        (&["render", "empty", "-o", "out"], "Cannot read empty"),
        (&["render", "latin.yaml", "-o", "out"], "Save it as UTF-8"),
        (&["validate", "missing"], "Cannot read missing"),
        (&["validate", "huge.json"], "5 MB"),
        (&["validate", "empty"], "has no files"),
    ];
    for (args, cause) in refusals {
        home.tenon(args).exits(2).says(cause).says("hint: ");
        let error = &home.tenon(&[args, &["--json"]].concat()).exits(2).json()["error"];
        assert_eq!(error["kind"], "input", "{args:?}");
    }
    home.tenon(&["render", "spec.yaml"]).exits(2).says("--output");
    assert!(!home.path("out").exists());
    assert_eq!(home.tenon(&["list", "--json"]).exits(0).json(), json!([]));
}

#[test]
fn render_touches_neither_the_library_nor_a_folder_with_other_files() {
    let home = newsroom();
    home.write("taken/notes.txt", "mine");
    home.tenon(&["render", "spec.yaml", "-o", "taken", "--zip", "out.zip"]).exits(2);
    home.tenon(&["render", "spec.yaml", "-o", "out", "--zip", "spec.yaml"]).exits(2);
    assert_eq!(tree(&home.path("")).keys().collect::<Vec<_>>(), ["spec.yaml", "taken/notes.txt"]);
    assert_eq!(home.read("spec.yaml"), NEWSROOM);

    home.tenon(&["render", "spec.yaml", "-o", "out", "--zip", "out.zip"]).exits(0).says("Verdict: validated");
    assert!(home.path("out.zip").is_file() && !home.path("data").exists());
}

#[test]
fn a_single_file_is_one_script_that_validates() {
    let home = newsroom();
    let rendered =
        home.tenon(&["render", "spec.yaml", "--single-file", "-o", "out", "--json"]).exits(0).json();
    assert_eq!(rendered["files"], json!(["newsroom.py"]));
    assert!(home.read("out/newsroom.py").contains("# /// script"));
    assert_eq!(home.tenon(&["validate", "out/newsroom.py", "--json"]).exits(0).json()["findings"], json!([]));
}

#[test]
fn validate_finds_each_kind_of_damage_at_its_place() {
    let home = newsroom();
    let key = ["sk", "proj", "Q7tB9zLm2XwV4kRa8NcE1uHs"].join("-");
    let faults = [
        ("src/newsroom/extra.py", "x = 1\ndef f(:\n".to_owned(), "syntax", 2),
        ("src/newsroom/extra.py", "import os\nimport flask\n".into(), "imports", 2),
        ("src/newsroom/extra.py", "from .absent import x\n".into(), "imports", 1),
        (
            "src/newsroom/extra.py",
            "import subprocess as s\n\ns.run(input(), shell=True)\n".into(),
            "security",
            3,
        ),
        ("src/newsroom/extra.py", "import pickle\npickle.loads(b'')\n".into(), "security", 2),
        ("src/newsroom/extra.py", format!("KEY = '{key}'\n"), "secrets", 1),
        ("settings.yaml", "a: 1\nb: c: d\n".into(), "yaml", 2),
    ];
    let rendered = home.tenon(&["render", "spec.yaml", "-o", "out", "--json"]).exits(0).json();
    assert_eq!(rendered["findings"], json!([]), "a task that mentions eval is no finding");
    for (path, text, check, line) in faults {
        let file = home.write(&format!("out/{path}"), &text);
        let ran = home.tenon(&["validate", "out", "--json"]).exits(1);
        let (report, finding) = (ran.json(), &ran.json()["findings"][0]);
        assert_eq!(report["verdict"], "failing");
        assert_eq!(
            json!([finding["path"], finding["check"], finding["line"]]),
            json!([path, check, line]),
            "{text}"
        );
        assert!(!ran.stdout.contains(&key));
        fs::remove_file(file).unwrap();
    }
    fs::remove_file(home.path("out/src/newsroom/__main__.py")).unwrap();
    home.tenon(&["validate", "out"]).exits(1).says("`python -m newsroom` cannot run");
}

#[test]
fn a_crews_yaml_must_name_agents_that_exist() {
    let home = Home::new();
    home.tenon(&["new", "A CrewAI team with a researcher and a writer", "--no-llm", "-o", "out"]).exits(0);
    let path = tree(&home.path("out")).into_keys().find(|path| path.ends_with("tasks.yaml")).unwrap();
    let path = format!("out/{path}");
    home.write(&path, home.read(&path).replace("agent: writer", "agent: author"));
    home.tenon(&["validate", "out"]).exits(1).says("There is no agent \"author");
}

#[test]
fn rerender_follows_an_edited_spec_and_keeps_other_edits() {
    let home = newsroom();
    home.tenon(&["new", "--plan", "spec.yaml", "-o", "first"]).exits(0);
    assert_eq!(home.tenon(&["rerender", "newsroom", "--json"]).exits(0).json()["changed"], false);

    home.write("edited.json", home.read("first/spec.json").replace("Write a brief.", "Write a sonnet."));
    home.write("README.md", home.read("first/README.md") + "\nMy own note.\n");
    home.tenon(&["edit", "newsroom", "spec.json", "--from", "edited.json"]).exits(0);
    home.tenon(&["edit", "newsroom", "README.md", "--from", "README.md"]).exits(0);
    let updated = home.tenon(&["rerender", "newsroom", "--json"]).exits(0).json();
    assert_eq!(
        json!([updated["changed"], updated["verdict"], updated["conflicts"]]),
        json!([true, "validated", []])
    );

    home.tenon(&["export", "newsroom", "-o", "second"]).exits(0);
    let code = String::from_utf8(tree(&home.path("second/src")).into_values().flatten().collect()).unwrap();
    assert!(code.contains("Write a sonnet.") && !code.contains("Write a brief."));
    assert!(home.read("second/README.md").ends_with("My own note.\n"));
}

#[test]
fn detect_shows_the_words_that_decided() {
    let home = Home::new();
    let prompt = "A Crew AI team that reads PDFs without a database";
    let said = home
        .tenon(&["detect", prompt])
        .exits(0)
        .says("crewai, from \"Crew AI\"")
        .says("pdf_reader, from \"PDFs\"");
    assert!(!said.stdout.contains("sql_query"));
    home.tenon(&["detect", "A Discord bot that summarises threads"])
        .exits(0)
        .says("code, from \"Discord bot\"");
}

#[test]
fn frameworks_lists_the_matrix_and_names_a_broken_folder() {
    let home = newsroom();
    home.write("data/templates/tools/weather/manifest.toml", "name = ");
    let catalog = home.tenon(&["frameworks", "--json"]).exits(0).json();
    let mut ids = each(&catalog["frameworks"], "id");
    ids.sort_unstable();
    let all = [
        "crewai",
        "crewai_flow",
        "google_adk",
        "langgraph",
        "openai_agents",
        "pydantic_ai",
        "react",
        "watsonx_orchestrate",
    ];
    assert_eq!((&ids[..], each(&catalog["broken"], "folder")), (&all[..], vec!["tools/weather"]));
    home.tenon(&["frameworks"])
        .exits(0)
        .says("code_and_yaml")
        .says("api_key_env_var")
        .says("templates/tools/weather");
    home.tenon(&["render", "spec.yaml", "-o", "out"]).exits(0);
}

#[test]
fn the_published_schema_is_current() {
    let published = fs::read_to_string(repository().join("docs/spec.schema.json")).unwrap();
    let printed = Home::new().tenon(&["schema"]).exits(0).stdout;
    assert!(published == printed, "it is stale; run `tenon schema > docs/spec.schema.json`");
}

#[test]
fn the_manuals_example_renders_with_nothing_to_warn_of() {
    let manual = fs::read_to_string(repository().join("docs/agent-projects.md")).unwrap();
    let home = Home::new();
    home.write("spec.yaml", manual.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap());
    assert_eq!(home.tenon(&["validate", "spec.yaml", "--json"]).exits(0).json()["findings"], json!([]));
}
