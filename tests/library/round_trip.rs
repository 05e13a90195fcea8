//! Properties of any files: they come out as they went in, and the patch between two sets of them applies.

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use tenon_tests::Home;

use crate::fixture::*;

fn contents() -> impl Strategy<Value = Vec<u8>> {
    let pieces = [
        "line",
        "é",
        "日本語",
        " ",
        "\t",
        "\n",
        "\n",
        "\r\n",
        "\r\n",
        "\r",
        "\u{feff}",
        "\u{2028}",
        "-- ",
        "\\",
    ];
    prop_oneof![
        1 => Just(Vec::new()),
        2 => vec(any::<u8>(), 1..3_000),
        4 => vec(select(pieces.to_vec()), 1..80).prop_map(|pieces| pieces.concat().into_bytes()),
    ]
}

/// Few names, so that two folders have some in common. `both` is now a file and now a folder.
fn folders() -> impl Strategy<Value = Folder> {
    let parents = select(vec!["", "", "src/", "both/", "données/深い/", "a b/.hidden/"]);
    let names = select(vec![
        "a.txt",
        "both",
        "ü ber.md",
        "e\u{301}",
        "文書",
        "😀.bin",
        "-rf",
        "it's #1",
        " [x]",
        ".dot",
    ]);
    let path = (parents, names).prop_map(|(parent, name)| format!("{parent}{name}"));
    btree_map(path, (contents(), any::<bool>()), 1..12).prop_map(|mut files| {
        if files.keys().any(|path| path.starts_with("both/")) {
            files.remove("both");
        }
        files
    })
}

fn settings() -> ProptestConfig {
    let cases = if tenon_tests::full() { 500 } else { 30 };
    ProptestConfig { cases, failure_persistence: None, max_shrink_iters: 100, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(settings())]

    #[test]
    fn import_then_export_returns_the_same_bytes(files in folders()) {
        let home = Home::new();
        home.import("first", &files);
        home.ask(&["export", "first", "-o", "out", "--zip", "second.zip"]);
        prop_assert_eq!(&read(&home.path("out")), &files);
        home.ask(&["import", "second.zip"]);
        home.ask(&["export", "second", "-o", "again", "--zip", "again.zip"]);
        prop_assert_eq!(&read(&home.path("again")), &files);
        prop_assert_eq!(std::fs::read(home.path("again.zip"))?, std::fs::read(home.path("second.zip"))?);
    }

    #[test]
    fn a_change_arrives_whole_by_pull_by_export_and_by_git_apply(mut before in folders(), mut after in folders()) {
        before.extend(folder(&[("changed", "1\n")]));
        after.extend(folder(&[("changed", "2")]));
        let home = Home::new();
        home.import("source", &before);
        home.ask(&["export", "source", "-o", "copy"]);
        std::fs::remove_dir_all(home.path("source"))?;
        write(&home.path("source"), &after);
        home.ask(&["pull", "source", "source"]);
        home.ask(&["export", "source", "-o", "copy"]);
        prop_assert_eq!(&read(&home.path("copy")), &after);

        home.ask(&["export", "source", "--patch", "change.patch"]);
        write(&home.path("patched"), &before);
        home.git("patched", &["apply", "../change.patch"]);
        prop_assert_eq!(&read(&home.path("patched")), &after);
    }
}
