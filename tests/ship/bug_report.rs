//! A run's debug log, and `tenon bug-report`.

use std::os::unix::fs::PermissionsExt as _;

use serde_json::json;
use tenon_tests::{Answer, Home, ScriptedModel, run};

use crate::text;

#[test]
fn a_report_has_the_runs_log_and_no_secret_or_project_file() {
    let mut rng = fastrand::Rng::with_seed(1);
    let [key, password] = [(); 2].map(|()| (0..24).map(|_| rng.alphanumeric()).collect::<String>() + "7q");
    let home = Home::new();
    home.write("shop/shop.py", format!("DB_PASSWORD = '{password}'\nMOTTO = 'only in the file'\n"));
    home.write("shop/tests/test_shop.py", "import shop\n\n\ndef test_motto():\n    assert shop.MOTTO\n");
    home.tenon(&["import", "shop"]).exits(0);

    let mut command = Some(format!("echo {password}"));
    let refusal = format!("Refused {key} and {password}");
    let model = ScriptedModel::start(move |request| match request.role.as_str() {
        "analyzer" => Answer::json(json!({
            "objective": "Tell the opening hours.",
            "requirements": [{ "id": "R1", "text": "is_open is true from 9." }],
            "files": [{ "path": "shop.py", "interface": "def is_open(hour: int) -> bool: ...", "requirements": ["R1"] }],
        })),
        "tester" => Answer::text(
            "```\nfrom shop import is_open\n\n\ndef test_r1():\n    assert is_open(9) == True\n```",
        ),
        _ => match command.take() {
            Some(command) => Answer::call("run", json!({ "command": command })),
            None => Answer::Status(400, refusal.clone()),
        },
    });
    let refine = [&["refine", "shop", "Add is_open(hour)."][..], &model.args()].concat();
    run(home.command(&refine).env("TENON_API_KEY", &key)).exits(3);
    assert!(model.received()[0].headers["authorization"].to_str().unwrap().contains(&key));

    let report = home.tenon(&["bug-report", "--json"]).exits(0).json();
    let log = format!("data/logs/{}.log", text(&report, "run"));
    assert_eq!(report["log"], home.read(&log));
    assert_eq!(home.path(&log).metadata().unwrap().permissions().mode() & 0o777, 0o600);

    home.tenon(&["bug-report", "shop", "-o", "report.md"]).exits(0);
    let written = home.read("report.md");
    let version = format!("# Tenon {}", env!("CARGO_PKG_VERSION"));
    for expected in
        [&version, "Python", "call_started", "install ended", "sh -c echo ", "status=400", "Refused"]
    {
        assert!(written.contains(expected), "no {expected} in {written}");
    }
    for private in [&key[..12], &password[..12], "only in the file"] {
        assert!(!written.contains(private), "{private} in {written}");
    }
    home.tenon(&["bug-report", "-o", "report.md"]).exits(2).says("exists already");

    home.tenon(&["delete", "shop"]).exits(0);
    home.tenon(&["trash", "empty"]).exits(0);
    assert!(!home.path(&log).exists());
}

#[test]
fn a_report_needs_neither_a_run_nor_a_sound_library() {
    let home = Home::new();
    home.tenon(&["bug-report"]).exits(0).says("Run: none");
    home.write("data/library.db", "not a database, and long enough to have a header");
    home.tenon(&["list"]).exits(2);
    home.tenon(&["bug-report"]).exits(0).says("is damaged");
}
