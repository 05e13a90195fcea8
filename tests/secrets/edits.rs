//! What a model may do with a marker.

use serde_json::json;
use tenon_tests::{Answer, Home, ScriptedModel};

use crate::project::*;

#[test]
fn a_marker_is_neither_written_nor_turned_into_a_copy_and_a_tests_key_reaches_it() {
    let (home, real, fake) = (Home::new(), key(1), key(2));
    let settings = format!("NAME = 'shop'\nKEY = '{real}'\n");
    let test = format!("def test_key():\n    key = '{fake}'\n    assert key[3:9] == '{}'\n", &fake[3..9]);
    let test = format!("{test}    assert open('tests/.env').read() == f'KEY={{key}}'\n");
    let env = format!("KEY={fake}");
    import(&home, [("settings.py", settings.as_str()), ("tests/test_key.py", &test), ("tests/.env", &env)]);
    let model = ScriptedModel::start(|request| {
        let seen = results(request);
        let line = seen.first().and_then(|file| file.lines().nth(1)).unwrap_or_default();
        let write = |path, content: String| ("write".to_owned(), json!({ "path": path, "content": content }));
        match (request.role.as_str(), seen.len()) {
            ("writer", 0) => Answer::call("read", json!({ "path": "settings.py" })),
            ("writer", 1) => Answer::Calls(vec![
                write("settings.py", format!("NAME = 'shop'\nKEY = '[withheld-77]'\n{ADDITION}")),
                write("README.md", format!("Set {line}\n")),
            ]),
            ("writer", 3) => {
                let new = format!("{line}  # rotate yearly{}", ADDITION.trim_end());
                Answer::call("edit", json!({ "path": "settings.py", "old": line, "new": new }))
            }
            ("writer", _) => Answer::call("finish", json!({})),
            _ => planning(request),
        }
    });
    let project = refine(&home, &model, &[REQUEST, "--json"]).json();

    let told = results(model.received().last().unwrap());
    assert_eq!(told[0], "NAME = 'shop'\nKEY = '[withheld-1]'\n");
    assert!(
        told[1].contains("write a marker") && told[2].contains("copy a secret from settings.py"),
        "{told:?}"
    );
    assert_eq!(home.read("shop/settings.py"), format!("{}  # rotate yearly{ADDITION}", settings.trim_end()));
    assert!(!home.path("shop/README.md").exists());
    let tests = project["assessment"]["tests"]["tests"].as_array().unwrap();
    assert!(tests.len() == 3 && tests.iter().all(|test| test["outcome"] == "passed"), "{tests:?}");
}

#[test]
fn the_planner_of_an_agent_project_sees_no_key_of_the_prompt() {
    let (home, secret) = (Home::new(), key(3));
    let model = ScriptedModel::start(|_| Answer::text("No spec."));
    let prompt = format!("A LangGraph team of agents that researches a topic with the key {secret}");
    home.tenon(&[&["plan", &prompt][..], &model.args()].concat()).exits(0).says("Withheld from the model");
    assert!(model.received()[0].text().contains("with the key [withheld-1]"));
}
