//! A full-screen program is tried in a terminal.

use serde_json::json;
use tenon_tests::{Answer, Home};

use crate::grades::{RIGHT, analysis, asked, assert_has, code, file, model, new};

fn program(body: &str) -> String {
    format!(
        "import curses\n\n\n{RIGHT}\n\nif __name__ == \"__main__\":\n    screen = curses.initscr()\n    curses.cbreak()\n    screen.addstr(23, 70, grade(80))\n    screen.refresh()\n    {body}\n    curses.endwin()\n"
    )
}

#[test]
fn a_program_that_fills_the_screen_must_stay_open_and_take_its_keys() {
    let mut plan = analysis();
    plan["smoke"] = json!({ "kind": "terminal", "stdin": "q" });
    let quits_on = |key: char| program(&format!("while screen.getkey() != '{key}': pass"));
    let model = model([
        ("analyzer", Answer::json(plan)),
        ("writer", code(&program("pass"))),
        ("debugger", file("It did not wait.", "grades.py", &quits_on('x'))),
        ("debugger", file("The key was wrong.", "grades.py", &quits_on('q'))),
    ]);
    let project = new(&Home::new(), &model, &[]).exits(0).json();

    let failures = asked(&model, "debugger");
    assert_has(&failures[0], "ends at once in a terminal");
    assert_has(&failures[1], r#"does not end after the keys "q""#);
    assert_eq!(project["verdict"], "verified");
    assert_has(&project["assessment"]["evidence"].to_string(), "stays open in a terminal");
}
