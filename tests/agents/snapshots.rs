//! One rendered project for each framework and mode in the catalog, so that a template's change shows as a diff.

use std::collections::HashMap;

use serde_json::json;
use tenon_tests::{Home, tree};

#[test]
fn each_framework_and_mode_renders_as_before() {
    let home = Home::new();
    let catalog = home.tenon(&["frameworks", "--json"]).exits(0).json();
    // Most files are shared, and are shown only in the first project that has them.
    let mut first_seen = HashMap::new();
    for framework in catalog["frameworks"].as_array().unwrap() {
        for mode in framework["modes"].as_array().unwrap() {
            let name = format!("{}_{}", framework["id"].as_str().unwrap(), mode.as_str().unwrap());
            let spec = json!({
                "name": "sums", "framework": framework["id"], "artifact_mode": mode,
                "agents": [
                    { "id": "adder", "role": "Adder", "goal": "Add without a slip.", "tools": ["calculator"] },
                    { "id": "teller", "role": "Teller", "goal": "Explain it to a child." },
                ],
                "tasks": [
                    { "id": "add", "description": "Add the numbers.", "agent_id": "adder" },
                    { "id": "tell", "description": "Tell the sum.", "agent_id": "teller", "depends_on": ["add"] },
                ],
            });
            home.write("spec.json", spec.to_string());
            home.tenon(&["render", "spec.json", "-o", &name]).exits(0);

            let mut listing = String::new();
            for (path, bytes) in
                tree(&home.path(&name)).into_iter().filter(|(path, _)| !path.starts_with(".tenon/"))
            {
                let text = String::from_utf8(bytes).unwrap();
                let first = first_seen.entry((path.clone(), text.clone())).or_insert_with(|| name.clone());
                listing += &match *first == name {
                    true => format!("==== {path}\n{text}\n"),
                    false => format!("==== {path}, as in {first}\n"),
                };
            }
            insta::with_settings!({ omit_expression => true }, { insta::assert_snapshot!(name, listing) });
        }
    }
}
