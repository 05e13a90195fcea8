//! Projects and files that are far larger than the model's context.

use serde_json::{Value, json};
use tenon_tests::{Answer, Home, Received, ScriptedModel};

use crate::grades::*;

const CONTEXT: usize = 8192;

fn small_context() -> Home {
    let home = Home::new();
    home.tenon(&["config", "set", "connections.compatible.context", &CONTEXT.to_string()]).exits(0);
    home
}

/// Three bytes a token is more than any tokenizer makes of these requests; the reply's room counts too.
fn assert_all_fit(model: &ScriptedModel) {
    for request in model.received() {
        let tokens = (request.text().len() + request.body["tools"].to_string().len()) / 3;
        assert!(
            tokens + request.body["max_tokens"].as_u64().unwrap() as usize <= CONTEXT,
            "{}: {tokens}",
            request.role
        );
    }
}

fn uses(number: usize) -> Vec<usize> {
    let mut used = if number == 0 { vec![] } else { vec![number / 2, number - 1] };
    used.dedup();
    used
}

fn signature(number: usize) -> String {
    format!("def stage_{number}(amount_{number}: int) -> int")
}

/// The number of the file that a request is about, which is the last one that it names so.
fn subject(request: &Received, before: &str) -> usize {
    request.text().rsplit(before).next().unwrap().split('.').next().unwrap().parse().unwrap()
}

#[test]
fn sixty_files_are_written_with_no_request_over_the_context() {
    let file = |number: usize| {
        let used: Vec<String> = uses(number).iter().map(|used| format!("step_{used}.py")).collect();
        json!({ "path": format!("step_{number}.py"), "purpose": "Adds its number.", "uses": used, "requirements": [format!("R{}", number + 1)] })
    };
    let requirement = |number: usize| json!({ "id": format!("R{}", number + 1), "text": format!("stage_{number} adds all numbers up to {number}.") });
    // The files come in the wrong order, and without interfaces, as in any plan this long.
    let plan = json!({
        "name": "steps",
        "language": "python",
        "requirements": (0..60).map(requirement).collect::<Value>(),
        "files": (0..60).rev().map(file).collect::<Value>(),
    });
    let model = ScriptedModel::start(move |request| match request.role.as_str() {
        "analyzer" if request.text().contains("Give the interface") => {
            code(&format!("{}: ...\n", signature(subject(request, "interface of step_"))))
        }
        "analyzer" => Answer::json(plan.clone()),
        "tester" => {
            let n = subject(request, "which tests step_");
            code(&format!(
                "from step_{n} import stage_{n}\n\n\ndef test_r{}_sum():\n    assert stage_{n}(7) == {}\n",
                n + 1,
                7 + n * (n + 1) / 2
            ))
        }
        "writer" => {
            let n = subject(request, "Write step_");
            let (import, inner) = if n == 0 {
                (String::new(), String::new())
            } else {
                (format!("from step_{0} import stage_{0}\n\n\n", n - 1), format!("stage_{}", n - 1))
            };
            let remarks = "    # This remark gives the file the weight of a real one.\n".repeat(40);
            code(&format!("{import}{}:\n{remarks}    return {inner}(amount_{n}) + {n}\n", signature(n)))
        }
        _ => no_findings(),
    });
    let home = small_context();
    let project =
        with(&home, &model, &["new", "A Python pipeline of sixty steps", "-o", "out"]).exits(0).json();
    assert_eq!(project["assessment"]["tests"]["tests"].as_array().unwrap().len(), 60);
    assert_all_fit(&model);

    let writers: Vec<Received> =
        model.received().into_iter().filter(|request| request.role == "writer").collect();
    assert_eq!(
        writers.iter().map(|request| subject(request, "Write step_")).collect::<Vec<_>>(),
        (0..60).collect::<Vec<_>>()
    );
    for (number, request) in writers.iter().enumerate() {
        uses(number)
            .into_iter()
            .chain([number])
            .for_each(|needed| assert_has(&request.text(), &signature(needed)));
        assert_eq!(request.body["messages"][0], writers[0].body["messages"][0], "the prefix is stable");
    }
}

#[test]
fn a_large_file_is_read_and_edited_in_parts() {
    let filler =
        |number| format!("def filler_{number}(value: int) -> int:\n    return value + {number}\n\n\n");
    let source: String = (0..2000)
        .map(|number| if number == 1200 { format!("{}\n\n", wrong()) } else { filler(number) })
        .collect();
    let home = small_context();
    home.write("big/grades.py", source.replace('\n', "\r\n"));
    home.write(
        "big/tests/test_old.py",
        "from grades import filler_3\n\n\ndef test_filler():\n    assert filler_3(1) == 4\n",
    );
    home.tenon(&["import", "big"]).exits(0);
    let edit = json!({ "path": "grades.py", "old": "zero\")\n    return \"pass\" if score > 50", "new": "zero\")\n    return \"pass\" if score >= 50" });
    let model = model([
        ("writer", Answer::call("write", json!({ "path": "grades.py", "content": RIGHT }))),
        ("writer", Answer::call("read", json!({ "path": "grades.py", "from": 6000 }))),
        ("writer", Answer::call("edit", edit)),
    ]);
    with(&home, &model, &["refine", "big", "grade should pass a score of 50", "--quick", "-o", "out"])
        .exits(1)
        .says("would shrink the file");
    assert_all_fit(&model);
    let writer = asked(&model, "writer");
    assert_has(&writer[0], "score > 50");
    assert_has(&writer[2], "def filler_1500(");
    assert_eq!(home.read("out/grades.py"), source.replace("> 50", ">= 50").replace('\n', "\r\n"));
}
