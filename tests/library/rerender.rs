//! `rerender` with a folder, whose own spec then counts.

use serde_json::{Value, json};
use tenon_tests::{Home, tree};

const MODULE: &str = "src/shop/tools/custom.py";
const BODY: &str = "return request.upper()";

fn spec(goal: &str, tools: &[&str]) -> String {
    let custom = |id| json!({ "id": id, "template": "custom", "inputs": { "description": goal } });
    let spec = json!({
        "name": "shop",
        "framework": "react",
        "agents": [{ "id": "clerk", "role": "Clerk", "goal": goal, "tools": tools }],
        "tasks": [{ "id": "report", "description": "Report.", "agent_id": "clerk" }],
        "tools": Vec::from_iter(tools.iter().map(custom)),
    });
    spec.to_string()
}

/// Writes the tool, adds to a rendered file, adds a file, and then changes the spec.
fn edit(home: &Home, folder: &str) {
    let path = |name: &str| format!("{folder}/{name}");
    let module = home.read(&path(MODULE));
    home.write(
        &path(MODULE),
        module.split("raise NotImplementedError").next().unwrap().to_owned() + BODY + "\n",
    );
    home.write(&path("README.md"), home.read(&path("README.md")) + "\nMy own words.\n");
    home.write(&path("notes.txt"), "Mine.");
    home.write(&path("spec.json"), spec("Sell more.", &["stock", "price"]));
}

#[test]
fn a_folders_edited_spec_is_rendered_around_its_other_edits() {
    let ways: [(&[&str], &str, &[&str]); 5] = [
        (&["render"], "out", &["out"]),
        (&["render"], "shop", &["./shop"]),
        (&["new", "--no-llm", "--plan"], "out", &["out"]),
        (&["new", "--no-llm", "--plan"], "out", &["shop", "-o", "out"]),
        (&["new", "--no-llm", "--plan"], "shop", &["shop"]),
    ];
    for (make, folder, target) in ways {
        let home = Home::new();
        home.write("first.json", spec("Help.", &["stock"]));
        home.tenon(&[make, &["first.json", "-o", folder]].concat()).exits(0);
        edit(&home, folder);
        let rerender = || home.tenon(&[&["rerender", "--json"], target].concat()).exits(0).json();

        let done = rerender();
        let read = |name: &str| home.read(&format!("{folder}/{name}"));
        assert_eq!(done["unmet"], json!(["The tool price is a stub: write its function."]), "{target:?}");
        assert!(read("src/shop/agents.py").contains("Sell more."));
        assert!(read(MODULE).contains(BODY) && read(MODULE).contains("def price_impl"), "{}", read(MODULE));
        assert!(
            read("README.md").contains("My own words.") && !read("README.md").contains("stock is a stub")
        );
        assert_eq!(read("notes.txt"), "Mine.");
        assert_eq!(rerender()["changed"], false);
    }
}

#[test]
fn a_folder_that_cannot_be_rendered_stays_as_it_is_and_out_of_the_library() {
    let home = Home::new();
    home.write("code/main.py", "");
    home.tenon(&["rerender", "code", "--json"]).exits(2).says("no_spec");

    home.write("first.json", spec("Help.", &[]));
    home.tenon(&["render", "first.json", "-o", "out"]).exits(0);
    home.write("out/spec.json", spec("Help.", &[]).replace("react", "reakt"));
    let before = tree(&home.path("out"));
    home.tenon(&["rerender", "out"]).exits(2).says("reakt");
    assert!(tree(&home.path("out")) == before);
    assert_eq!(home.tenon(&["list", "--json"]).exits(0).json(), Value::Array(Vec::new()));
}

#[test]
fn a_folder_that_is_in_no_library_takes_newer_templates_without_conflicts() {
    let home = Home::new();
    let template = "data/templates/shared/project/always/GUIDE.md.j2";
    home.write(template, "old\n");
    home.write("first.json", spec("Help.", &[]));
    home.tenon(&["render", "first.json", "-o", "out"]).exits(0);
    home.write(template, "new\n");
    home.tenon(&["rerender", "out"]).exits(0);
    assert_eq!(home.read("out/GUIDE.md"), "new\n");
}
