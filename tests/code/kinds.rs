//! Every kind of change to a repository, by a capable model.

use serde_json::json;
use tenon_tests::Answer;

use crate::grades::{asked, assert_has};
use crate::shop::*;

#[test]
fn a_fix_follows_the_guidelines_and_leaves_only_itself_and_a_test_in_the_projects_style() {
    let (home, model) = (home(), model(fix("r1")));
    home.write("shop/AGENTS.md", "Never use floats.\n");
    home.write("shop/shop/CLAUDE.md", "Amounts are in cents.\n");
    home.write("shop/docs/AGENTS.md", "Write in French.\n");
    let before = files(&home);
    let project = refine(&home, &model, "An order of exactly 50 should be free.").exits(0).json();
    assert_eq!((&project["verdict"], &project["outcome"]), (&json!("verified"), &json!("changed")));
    assert_eq!(model.roles(), ["analyzer", "tester", "writer", "reviewer"]);
    assert_eq!(changed(&home, &before), ["shop/prices.py", TEST_FILE]);
    assert_has(&home.read("shop/test/prices_test.py"), "def test_free_from_fifty():");
    let assessment = &project["assessment"];
    assert_eq!(assessment["requirements"][0]["tests"], json!(["test/prices_test.py::test_free_from_fifty"]));
    assert_has(
        &assessment["evidence"].to_string(),
        "test_free_from_fifty fails on the code from before the fix",
    );
    assert_eq!(assessment["amendments"], json!([]));
    for role in ["tester", "writer", "reviewer"] {
        let text = &asked(&model, role)[0];
        assert!(
            text.find("in cents").unwrap() < text.find("Never use floats").unwrap()
                && !text.contains("French")
        );
    }
    let patch = home.tenon(&["export", "shop", "--patch", "--json"]).json();
    assert_eq!(patch["patch"].as_str().unwrap().matches("diff --git").count(), 2);
    assert_has(&home.tenon(&["show", "shop", "--json"]).json()["files"].to_string(), ".tenon/report.md");
}

#[test]
fn a_fix_whose_test_passed_before_is_unproven() {
    let mut answers = fix("r1");
    answers[1] = does("tester", [add_test("test_r1_large", "[is_free(49), is_free(51)] == [False, True]")]);
    let (home, model) = (home(), model(answers));
    let project = refine(&home, &model, "An order of exactly 50 should be free.").exits(1).json();
    assert_has(&asked(&model, "tester")[1], "do not show the fault");
    assert_has(
        project["assessment"]["summary"].as_str().unwrap(),
        "No test of R1 fails on the code from before",
    );
}

#[test]
fn a_rename_a_move_and_a_deletion_take_one_conversation_each_for_tests_and_code() {
    let paths = ["shop/prices.py", "shop/money.py", "shop/cart.py", "shop/legacy.py", TEST_FILE];
    let rename =
        "sed -i 's/\\btotal\\b/add_up/; s/shop.prices/shop.money/' shop/*.py test/*.py; echo x > shop/a.pyc";
    let model = model([
        planned(plan("refactor", None, &paths)),
        does(
            "tester",
            [
                edit(TEST_FILE, "shop.prices import is_free, total", "shop.money import add_up, is_free"),
                edit(TEST_FILE, " total(", " add_up("),
            ],
        ),
        ("writer", Answer::call("move", json!({ "from": "shop/prices.py", "to": "shop/money.py" }))),
        (
            "writer",
            Answer::Calls(vec![
                call("delete", json!({ "path": "test" })),
                call("run", json!({ "command": format!("{rename}; echo >> {TEST_FILE}"), "keep": true })),
                call("delete", json!({ "path": "shop/legacy.py" })),
            ]),
        ),
        ("writer", Answer::text("Now:\n\nshop/cart.py\n```\nfrom shop.money import add_up\n```")),
    ]);
    let home = home();
    home.write("shop/.gitignore", "*.pyc\n");
    let before = files(&home);
    let project = refine(&home, &model, "Rename prices to money and total to add_up; delete legacy.").json();
    assert_eq!(project["verdict"], "verified", "{}", project["assessment"]["summary"]);
    assert_eq!(
        changed(&home, &before),
        ["shop/cart.py", "shop/legacy.py", "shop/money.py", "shop/prices.py", TEST_FILE]
    );
    assert_eq!(home.read("shop/shop/cart.py"), CART.replace("total", "add_up").replace("prices", "money"));
    let told = &asked(&model, "writer")[2];
    assert_has(told, "Kept: shop/cart.py");
    assert_has(told, "Not kept: test/prices_test.py");
    assert_has(&project["assessment"]["amendments"][0]["reason"].to_string(), "Altered test_total.");
}

#[test]
fn documents_settings_and_tests_change_alone_and_no_lock_file_appears() {
    let home = home();
    home.write(
        "shop/pyproject.toml",
        "[project]\nname = \"shop\"\nversion = \"1.0\"\n\n[tool.setuptools]\npackages = [\"shop\"]\n",
    );
    home.write("shop/pytest.ini", "[pytest]\n");
    let before = files(&home);
    let upkeep = model([
        planned(plan("upkeep", None, &["README.md", "pyproject.toml", "pytest.ini"])),
        does(
            "writer",
            [
                edit("README.md", "A shop", "A tea shop"),
                edit("pyproject.toml", "1.0", "1.1"),
                edit("pytest.ini", "]", "]\naddopts = -q"),
            ],
        ),
    ]);
    assert_eq!(refine(&home, &upkeep, "Prepare 1.1.").exits(0).json()["verdict"], "validated");
    assert_eq!(upkeep.roles(), ["analyzer", "writer"]);
    assert_eq!(changed(&home, &before), ["README.md", "pyproject.toml", "pytest.ini"]);

    let tests = model([
        planned(plan("upkeep", None, &[TEST_FILE])),
        does("tester", [add_test("test_nothing", "total([]) == 0")]),
    ]);
    assert_eq!(refine(&home, &tests, "Test an empty list.").exits(0).json()["verdict"], "validated");
    assert_eq!(tests.roles(), ["analyzer", "tester"]);
}

#[test]
fn an_expectation_that_the_request_changes_waits_for_the_user() {
    let model = model([
        planned(plan("feature", Some("Free from 100."), &["shop/prices.py", TEST_FILE])),
        does(
            "tester",
            [edit(
                TEST_FILE,
                "test_free():\n    assert [is_free(10), is_free(90)]",
                "test_r1_free():\n    assert [is_free(99), is_free(100)]",
            )],
        ),
        does("writer", [edit("shop/prices.py", "> 50", ">= 100")]),
    ]);
    let home = home();
    let project = refine(&home, &model, "Make orders free from 100.").exits(1).json();
    assert_eq!(
        project["assessment"]["changed_tests"],
        json!([{ "name": "test/prices_test.py::test_free", "accepted": false }])
    );
    assert_has(&home.read("shop/test/prices_test.py"), "def test_free():\n    assert [is_free(99)");
    home.tenon(&["verify", project["id"].as_str().unwrap(), "--accept", "test_free"]).exits(0);
}

#[test]
fn data_that_the_old_code_saved_must_open() {
    const STORE: &str = "import pickle\n\n\ndef save(path, names):\n    with open(path, \"wb\") as file:\n        pickle.dump(names, file)\n\n\n\
        def load(path):\n    with open(path, \"rb\") as file:\n        return pickle.load(file)\n";
    let tests = "from shop.store import load, save\n\n\n\
        def test_r1_counts(tmp_path):\n    save(tmp_path / \"a\", [\"tea\"])\n    assert load(tmp_path / \"a\") == {\"tea\": 1}\n\n\n\
        def test_r2_old_cart():\n    assert load(\"test/old.cart\") == {\"tea\": 1}\n";
    let mut plan = plan("feature", Some("A cart has counts."), &["shop/store.py"]);
    plan["stored_data"] = "A pickled list of names.".into();
    let make = "python -c 'from shop.store import save; save(\"test/old.cart\", [\"tea\"])'";
    let model = model([
        planned(plan),
        ("tester", Answer::call("run", json!({ "command": make, "keep": true }))),
        does("tester", [call("write", json!({ "path": "test/store_test.py", "content": tests }))]),
        does("writer", [edit("shop/store.py", "dump(names,", "dump(dict.fromkeys(names, 1),")]),
        does(
            "debugger",
            [edit(
                "shop/store.py",
                "return pickle.load(file)",
                "cart = pickle.load(file)\n    return dict.fromkeys(cart, 1) if isinstance(cart, list) else cart",
            )],
        ),
    ]);
    let home = home();
    home.write("shop/shop/store.py", STORE);
    let project =
        crate::grades::with(&home, &model, &["refine", "./shop", "Keep counts in the cart.", "--quick"])
            .json();
    assert_has(
        &asked(&model, "tester")[0],
        "R2 (def test_r2_...): Data that the code saved before this change still opens",
    );
    assert_has(&asked(&model, "debugger")[0], "FAILED test/store_test.py::test_old_cart");
    assert_eq!(project["assessment"]["requirements"][1]["status"], "passed");
    assert!(std::fs::read(home.path("shop/test/old.cart")).unwrap().starts_with(b"\x80"));
}

#[test]
fn a_table_that_is_altered_unplanned_gets_a_test_of_its_earlier_rows() {
    const TABLE: &str = "CREATE TABLE IF NOT EXISTS orders (amount)";
    let store = format!(
        "def count(db):\n    db.execute(\"{TABLE}\")\n    return len(db.execute(\"SELECT amount FROM orders\").fetchall())\n"
    );
    let test = |name: &str, set_up: &str, rows| {
        let text = format!(
            "\n\ndef {name}():\n    import sqlite3, shop.store\n    db = sqlite3.connect(\":memory:\")\n    {set_up}\n    assert shop.store.count(db) == {rows}\n"
        );
        does("tester", [edit(TEST_FILE, "", &text)])
    };
    let model = model([
        planned(plan("feature", Some("Orders are paid or not."), &["shop/store.py"])),
        test("test_r1_none", "pass", 0),
        does("writer", [edit("shop/store.py", "amount", "amount, paid")]),
        test("test_r2_earlier", &format!("db.executescript(\"{TABLE}; INSERT INTO orders VALUES (5)\")"), 1),
    ]);
    let home = home();
    home.write("shop/shop/store.py", store);
    let args = ["refine", "./shop", "Say whether an order is paid.", "--quick", "--max-calls", "5"];
    crate::grades::with(&home, &model, &args).exits(1);
    assert_has(&asked(&model, "tester")[1], TABLE);
    assert_has(&asked(&model, "debugger")[0], "no such column: paid");
}

#[test]
fn what_a_change_only_declares_is_shown_by_failing_before_it_and_the_next_change_is_not_asked_again() {
    let home = home();
    home.write(
        "shop/shop/legacy.py",
        "import pickle\n\n\ndef unused(data):\n    return pickle.loads(data)\n",
    );
    let test = "\n\ndef test_r1_rate():\n    import shop.prices\n\n    assert shop.prices.RATE == 20\n";
    let declaring = model([
        planned(plan("feature", Some("The rate is 20."), &["shop/prices.py"])),
        does("tester", [edit(TEST_FILE, "", test)]),
        does("writer", [edit("shop/prices.py", "", "\n\nRATE = 20\n")]),
    ]);
    let project = refine(&home, &declaring, "Add the rate.").exits(0).json();
    assert_eq!(project["assessment"]["findings"], json!([]), "nothing is said of a file that was left alone");
    refine(&home, &model(fix("r2")), "Make 50 free.").exits(0);
}

#[test]
fn a_test_that_cannot_load_before_the_change_counts_only_if_it_uses_what_is_new() {
    for (claim, verdict) in [("RATE == 20", "verified"), ("len('ab') == 2", "unproven")] {
        let test = format!("from shop.prices import RATE\n\n\ndef test_r1_rate():\n    assert {claim}\n");
        let declaring = model([
            planned(plan("feature", Some("The rate is 20."), &["shop/prices.py"])),
            does("tester", [call("write", json!({ "path": "test/rate_test.py", "content": test }))]),
            does("writer", [edit("shop/prices.py", "", "\n\nRATE = 20\n")]),
        ]);
        let project = refine(&home(), &declaring, "Add the rate.").json();
        let evidence = project["assessment"]["evidence"].as_array().unwrap();
        let stubs = evidence.iter().find(|it| it["kind"] == "stubs").unwrap();
        assert_eq!(
            (&project["verdict"], stubs["status"] == "holds"),
            (&json!(verdict), verdict == "verified")
        );
    }
}
