//! Patches, commits and pulls.

use std::fs;

use tenon_tests::{Answer, Home, ScriptedModel, tree};

use crate::project::*;

/// Changes `app.cfg` from `before` to `after`, and gives the patch and the file that applying it leaves.
fn patched(before: &[u8], after: Option<&[u8]>) -> (String, Option<Vec<u8>>) {
    let home = Home::new();
    home.write("shop/app.cfg", before);
    import(&home, [("notes.txt", "one\n")]);
    copy(&home, "shop", "patched");
    home.write("shop/notes.txt", "two\n");
    match after {
        Some(after) => drop(home.write("shop/app.cfg", after)),
        None => fs::remove_file(home.path("shop/app.cfg")).unwrap(),
    }
    home.tenon(&["pull", "shop"]).exits(0);
    home.tenon(&["export", "shop", "--patch", "change.patch"]).exits(0);
    git(&home, "patched", &["apply", "../change.patch"]);
    assert_eq!(home.read("patched/notes.txt"), "two\n");
    (home.read("change.patch"), tree(&home.path("patched")).remove("app.cfg"))
}

#[test]
fn a_patch_shows_no_secret_and_still_applies() {
    let (secret, far) = (key(1), "# far\n".repeat(10));
    let before = format!("a = 1\nkey = {secret}\nb = 2\n{far}c = 3\n");
    for (after, is_text) in [
        (before.replace("c = 3", "c = 4"), true),
        (before.replace("a = 1", "a = 5"), false),
        (before.replace("key =", "renamed ="), false),
        (before.replace(&secret, "${KEY}"), false),
    ] {
        let (patch, applied) = patched(before.as_bytes(), Some(after.as_bytes()));
        assert_withheld("the patch", &patch, &secret);
        assert_eq!(
            (applied.unwrap(), !patch.contains("GIT binary patch")),
            (after.into_bytes(), is_text),
            "{patch}"
        );
    }
    let (patch, applied) = patched(before.as_bytes(), None);
    assert!(
        applied.is_none() && patch.contains("# -key = [withheld]") && !patch.contains("literal 1"),
        "{patch}"
    );
}

#[test]
fn a_binary_patch_of_a_legacy_file_does_not_carry_its_secret() {
    let file = |value: &str| {
        [b"# d\xe9j\xe0 vu\n", format!("key = {}\n{}a = {value}\n", key(1), "#\n".repeat(9)).as_bytes()]
            .concat()
    };
    let (patch, applied) = patched(&file("1"), Some(&file("2")));
    assert!(patch.contains("\ndelta ") && !patch.contains("\nliteral "), "{patch}");
    assert_eq!(applied, Some(file("2")));
}

#[test]
fn a_change_that_brings_a_new_secret_is_left_out_and_named() {
    let [before, after] = [1, 2].map(|seed| format!("key = {}\n", key(seed)));
    let (patch, applied) = patched(before.as_bytes(), Some(after.as_bytes()));
    assert!(patch.contains("app.cfg is left out") && !patch.contains("sk-"), "{patch}");
    assert_eq!(applied.unwrap(), before.as_bytes());
}

#[test]
fn a_commit_leaves_secrets_out_even_where_gitignore_asks_for_them() {
    let (home, account) = (Home::new(), r#"{"type": "service_account", "private_key": "made-up"}"#);
    let config = format!("const key = '{}'\n", key(1));
    let files = [
        (".gitignore", "*.js\n!config.js\n!.env.local\n"),
        ("config.js", &config),
        ("cloud/prod [1].json", account),
        (".env.example", "KEY=\n"),
    ];
    import(&home, files);
    home.write("filled", "KEY=made-up\n");
    home.tenon(&["edit", "shop", ".env.local", "--from", "filled"]).exits(0);
    home.tenon(&["export", "shop", "-o", "out", "--git"])
        .exits(0)
        .says("config.js may hold an API key")
        .says(".env.local");
    assert_eq!(git(&home, "out", &["ls-files"]).stdout, ".env.example\n.gitignore\ntests/test_old.py\n");
    assert_eq!(home.read("out/config.js"), config);
}

#[test]
fn a_pull_leaves_filled_in_values_in_the_folder_and_an_export_keeps_them() {
    let home = Home::new();
    import(&home, [(".npmrc", "save-exact=true\n"), ("notes.txt", "one\n")]);
    home.write("blank", "PIN=\n\n\n\nMODE=\n");
    home.tenon(&["edit", "shop", "api/.env.local", "--from", "blank"]).exits(0);
    home.tenon(&["export", "shop", "-o", "shop"]).exits(0);
    home.write("shop/api/.env.local", "PIN=1234\n\n\n\nMODE=\n");
    home.write("shop/.npmrc", "save-exact=true\n//registry.invalid/:_authToken=made-up\n");
    home.write("shop/notes.txt", "two\n");
    home.tenon(&["pull", "shop"]).exits(0).says("left out api/.env.local").says("left out .npmrc");

    let show = |path| home.tenon(&["show", "shop", path]).exits(0).stdout;
    assert_eq!(
        [".npmrc", "api/.env.local", "notes.txt"].map(show),
        ["save-exact=true\n", "PIN=\n\n\n\nMODE=\n", "two\n"]
    );
    home.write("blank", "PIN=\n\n\n\nMODE=\nPORT=\n");
    home.tenon(&["edit", "shop", "api/.env.local", "--from", "blank"]).exits(0);
    home.tenon(&["export", "shop", "-o", "shop"]).exits(0);
    assert_eq!(home.read("shop/api/.env.local"), "PIN=1234\n\n\n\nMODE=\nPORT=\n");
    assert!(home.read("shop/.npmrc").contains("made-up"));
}

#[test]
fn a_patch_changes_a_file_in_utf_16_without_showing_its_password() {
    let wide = |size: &str| -> Vec<u8> {
        let text = format!("\u{feff}size = {size}\r\npassword = Vb2nnT8qLx\r\n");
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let (patch, applied) = patched(&wide("1"), Some(&wide("2")));
    assert!(applied == Some(wide("2")) && patch.contains("#  password = [withheld]"), "{patch}");
}

#[test]
fn a_value_of_the_env_file_that_was_left_out_is_withheld_wherever_the_project_repeats_it() {
    let (home, secret) = (Home::new(), random(&mut fastrand::Rng::with_seed(8), 14));
    let example = "SESSION_KEY=for-dev-4711\n";
    home.write("shop/.env", format!("DB_PASSWORD={secret}\n{example}"));
    let settings = format!("ACCOUNT = ('me', '{secret}')\n");
    import(
        &home,
        [("settings.py", settings.as_str()), (".env.example", example), (".env.test", "MODE=test\n")],
    );
    home.tenon(&["show", "shop", ".env.test"]).exits(0);

    let model = ScriptedModel::start(|request| match request.role.as_str() {
        "writer" => Answer::Status(400, "No more.".into()),
        _ => planning(request),
    });
    refine(&home, &model, &[REQUEST]);
    let requests: String = model.received().iter().map(|request| request.body.to_string()).collect();
    assert!(requests.contains("ACCOUNT = ('me', '[withheld-"), "{requests}");
    assert_withheld("a request", &requests, &secret);
    assert_withheld("the patch", &home.tenon(&["export", "shop", "--patch"]).exits(0).stdout, &secret);
    home.tenon(&["export", "shop", "-o", "out", "--git"]).exits(0);
    assert_eq!(git(&home, "out", &["ls-files"]).stdout, ".env.example\ntests/test_old.py\n");
}
