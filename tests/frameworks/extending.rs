//! The worked example of docs/extending.md, taken from that page.

use serde_json::{Value, json};
use tenon_tests::{Answer, Home, ScriptedModel, repository, run};

use crate::project::Project;
use crate::runs::small;
use crate::team::tool_results;

/// A home with each file that the page shows as a path in bold, followed by a code block.
fn extended() -> Home {
    let (home, page) =
        (Home::new(), std::fs::read_to_string(repository().join("docs/extending.md")).unwrap());
    for listing in page.split("\n**`templates/").skip(1) {
        let (path, rest) = listing.split_once("`**\n\n```").unwrap();
        let code = rest.split_once('\n').unwrap().1.split_once("```").unwrap().0;
        home.write(&format!("data/templates/{path}"), code);
    }
    home
}

fn planned(home: Home, prompt: &str) -> Project {
    let made = home.tenon(&["new", prompt, "--no-llm", "-o", "out", "--json"]).exits(0).json();
    assert_eq!(made["verdict"], "validated");
    Project::in_home(home).install()
}

fn ids(rows: &Value) -> Vec<&str> {
    rows.as_array().unwrap().iter().map(|row| row["id"].as_str().unwrap()).collect()
}

#[test]
fn a_tool_is_planned_rendered_and_called() {
    let project = planned(extended(), "A ReAct agent that edits an essay and checks the word count");
    let model = ScriptedModel::start(|request| match tool_results(request).pop() {
        None if request.body["tools"].is_array() => {
            Answer::call("word_count", json!({ "text": "to be or not" }))
        }
        result => Answer::Text(result.unwrap_or("Done.".into())),
    });
    run(&mut project.python(&model, &[])).exits(0);
    let results: Vec<_> = model.received().iter().flat_map(tool_results).collect();
    assert_eq!(results[0], "4 words; the limit is 500.");
}

#[test]
fn a_framework_is_planned_and_passes_the_tests_that_it_inherits() {
    let project =
        planned(extended(), "A bare Claude team where one agent drafts a poem and another reviews it");
    assert_eq!(
        (&project.spec["framework"], &project.spec["llm"]["provider"]),
        (&json!("bare"), &json!("anthropic"))
    );
    project.passes_its_own_checks();

    let mut spec = small("poems", "bare");
    spec["agents"][0]["tools"] = json!(["word_count"]);
    project.home.write("tools.json", spec.to_string());
    project
        .home
        .tenon(&["render", "tools.json", "-o", "refused"])
        .exits(2)
        .says("cannot use the tool word_count");
}

#[test]
fn a_broken_folder_is_named_and_spoils_nothing_else() {
    let home = extended();
    home.write("data/templates/tools/weather/manifest.toml", "name = \"Weather\"\ndescription = oops\n");
    let catalog = home.tenon(&["frameworks", "--json"]).exits(0).json();
    assert_eq!(catalog["broken"][0]["folder"], "tools/weather");
    assert!(ids(&catalog["frameworks"]).contains(&"bare") && ids(&catalog["tools"]).contains(&"word_count"));
    assert!(catalog["frameworks"][0]["tools"].as_array().unwrap().contains(&json!("word_count")));
    home.tenon(&["frameworks"]).exits(0).says("tools/weather").says("line 2");

    let mut spec = small("poems", "langgraph");
    spec["tools"] = json!([{ "id": "sky", "template": "weather" }]);
    home.write("weather.json", spec.to_string());
    home.tenon(&["render", "weather.json", "-o", "refused"]).exits(2).says("tools/weather is broken");
    Project::render_in(home, &small("poems", "langgraph"));
}
