//! Search, filters, names, copies and the trash.

use tenon_tests::Home;

use crate::fixture::*;

fn described(home: &Home, name: &str, description: &str, path: &str) {
    home.import(name, &folder(&[("README.md", &format!("# Title\r\r{description}\r\n")), (path, "")]));
}

#[test]
fn search_finds_prefixes_accents_and_unspaced_scripts_in_names_prompts_descriptions_and_paths() {
    let home = Home::new();
    described(&home, "Crème Brûlée", "Recipes from Łódź and the Straße.", "src/OvenTimer.java");
    described(&home, "天气预报", "查询北京的天气和API接口", "forecast.py");
    described(&home, "yoho", "東京のニュースを要約するツール", "資料/한국어를.md");
    let made = home.ask(&["new", "A LangGraph agent that writes a brief about zeppelins", "--no-llm"]);
    home.ask(&["rename", made["id"].as_str().unwrap(), "agent"]);
    let cases: [(&str, &[&str]); 5] = [
        (
            "Crème Brûlée",
            &["creme", "BRÛL", "cre\u{300}me", "bru cr", "lodz", "strasse", "oventimer", "timer", "src/oven"],
        ),
        ("天气预报", &["天", "天气", "预报", "北京", "北京 天气", "api接口", "ｆｏｒｅ", "forecast.py"]),
        ("yoho", &["東京", "ニュース", "ﾆｭｰｽ", "要約", "資料", "한국어", "yoh"]),
        ("agent", &["zep", "zeppelins langgraph"]),
        ("", &["eppelin", "北天", "京東", "creme zeppelins"]),
    ];
    for (name, queries) in cases {
        for query in queries {
            assert_eq!(home.listed(&[query]).join(", "), name, "{query}");
        }
    }
    home.tenon(&["list", "eppelin"]).exits(0).says("No project matches.");
}

#[test]
fn what_is_typed_is_never_syntax() {
    let home = Home::new();
    described(&home, "cats", "Cats OR dogs, NOT birds, in C++.", "a");
    described(&home, "dogs", "Dogs only, 100% sure.", "a");
    let long = "cats ".repeat(5_000);
    let cats = [
        "cats OR dogs",
        "dogs NOT birds",
        "\"cats",
        "cats*",
        "-cats",
        "^cats",
        "(cats",
        "{cats}",
        "c++",
        "++",
        &long,
    ];
    for query in cats {
        assert_eq!(home.listed(&["--", query]), ["cats"], "{query}");
    }
    assert_eq!(home.listed(&["%"]), ["dogs"]);
    for query in ["name:cats", "NEAR(cats dogs)", "AND", "*", "\"", "_", "\\", "'; DROP TABLE projects; --"] {
        assert_eq!(home.listed(&["--", query]), [""; 0], "{query}");
    }
    assert_eq!(home.listed(&[" "]), ["dogs", "cats"]);
}

#[test]
fn lists_filter_sort_and_page() {
    let home = Home::new();
    described(&home, "beta", "Made after nothing.", "main.py");
    home.generate("gamma");
    described(&home, "Álpha", "Made after beta.", "notes.txt");
    home.edit("beta", "later.txt", "");
    home.ask(&["tag", "gamma", "Work", "old"]);
    home.ask(&["tag", "gamma", "OLD", "--remove"]);
    home.ask(&["star", "alpha"]);
    let cases: [(&[&str], &[&str]); 15] = [
        (&[], &["beta", "Álpha", "gamma"]),
        (&["--sort", "name"], &["Álpha", "beta", "gamma"]),
        (&["--sort", "created"], &["Álpha", "gamma", "beta"]),
        (&["--kind", "agents"], &["gamma"]),
        (&["--kind", "code", "--language", "Python"], &["beta"]),
        (&["--framework", "react"], &["gamma"]),
        (&["--verdict", "unchecked"], &["beta", "Álpha"]),
        (&["--tag", "work"], &["gamma"]),
        (&["--tag", "old"], &[]),
        (&["--starred"], &["Álpha"]),
        (&["made", "--starred"], &["Álpha"]),
        (&["made", "--sort", "name"], &["Álpha", "beta"]),
        (&["--limit", "2"], &["beta", "Álpha"]),
        (&["--limit", "2", "--offset", "2"], &["gamma"]),
        (&["later"], &["beta"]),
    ];
    for (args, names) in cases {
        assert_eq!(home.listed(args), names, "{args:?}");
    }
    home.edit("alpha", "newest.txt", "");
    assert_eq!(home.listed(&["beta"]), ["beta", "Álpha"], "a matching name comes first");
    assert_eq!(home.listed(&["beta", "--offset", "1", "--limit", "1"]), ["Álpha"]);
    assert_eq!(home.listed(&["beta", "--sort", "updated"]), ["Álpha", "beta"]);
}

#[test]
fn a_project_is_renamed_and_copied_and_found_by_name_or_the_start_of_its_id() {
    let home = Home::new();
    let id = home.import("first", &folder(&[("a", "1")]))["id"].as_str().unwrap().to_owned();
    home.edit(&id[..6], "a", "2");
    home.ask(&["rename", "first", "second"]);
    home.refuses(&["rename", "second", " "], "bad_name");
    assert_eq!((home.listed(&["first"]).len(), home.listed(&["sec"]).len()), (0, 1));

    assert_eq!(home.ask(&["duplicate", "second"])["name"], "second copy");
    home.edit("second copy", "a", "3");
    assert_eq!(home.exported(&["second copy", "--version", "1"]), folder(&[("a", "1")]));
    assert_eq!(home.exported(&["second"]), folder(&[("a", "2")]));
    home.ask(&["rename", "second copy", "Second"]);
    home.refuses(&["delete", "second"], "ambiguous_project").says(&id);
    home.refuses(&["show", "third"], "no_project");
}

#[test]
fn a_deleted_project_comes_back_whole_until_the_trash_is_emptied() {
    let home = Home::new();
    home.import("kept", &folder(&[("a", "1")]));
    home.generate("lost");
    home.edit("lost", "a", "1");
    let before = (home.ask(&["show", "lost"]), home.ask(&["versions", "lost"]));
    home.ask(&["delete", "lost"]);
    assert_eq!((home.listed(&[]), home.listed(&["lost"])), (vec!["kept".into()], vec![]));
    assert_eq!(each(&home.ask(&["trash"]), "name"), ["lost"]);
    home.refuses(&["show", "lost"], "project_in_trash");
    home.ask(&["trash", "restore", "lost"]);
    assert_eq!((home.ask(&["show", "lost"]), home.ask(&["versions", "lost"])), before);

    home.refuses(&["trash", "empty", "lost"], "not_in_trash");
    home.ask(&["delete", "lost"]);
    home.ask(&["delete", "kept"]);
    home.ask(&["trash", "empty", "lost"]);
    home.refuses(&["trash", "restore", "lost"], "not_in_trash");
    home.ask(&["trash", "restore", "kept"]);
    assert_eq!(home.exported(&["kept"]), folder(&[("a", "1")]));
    let db = sound_database(&home.path("data/library.db"));
    assert_eq!(db.query_row("SELECT count(*) FROM blobs", [], |row| row.get(0)), Ok(1));
}
