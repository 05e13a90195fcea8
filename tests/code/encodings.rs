//! A refinement changes the lines that it means to, however their file is saved.

use serde_json::json;
use tenon_tests::{Answer, Home};

use crate::grades::*;

#[test]
fn an_edit_keeps_each_files_encoding_mark_and_line_ends() {
    // "Оценка за работу" in Windows-1251.
    let head = b"# coding: cp1251\r\n# \xce\xf6\xe5\xed\xea\xe0 \xe7\xe0 \xf0\xe0\xe1\xee\xf2\xf3\n";
    let source = |code: &str| [head, code.replacen('\n', "\r\n", 2).as_bytes()].concat();
    let notes =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let home = Home::new();
    home.write("theirs/grades.py", source(&wrong()));
    home.write("theirs/notes.txt", notes("Pass: 51\r\nÜbung"));
    home.write("theirs/logo.bin", b"\0\x01");
    home.write(
        "theirs/tests/test_old.py",
        "from grades import grade\n\n\ndef test_old():\n    assert grade(80) == 'pass'\n",
    );
    home.tenon(&["import", "theirs"]).exits(0);
    let write = |path: &str, content: &str| ("write".to_owned(), json!({ "path": path, "content": content }));
    let whole = format!("# coding: cp1251\n# Оценка за работу\n{RIGHT}");
    let model = model([
        (
            "writer",
            Answer::Calls(vec![write("grades.py", &format!("{whole}# é\n")), write("logo.bin", "text")]),
        ),
        ("writer", Answer::Calls(vec![write("grades.py", &whole), write("notes.txt", "Pass: 50\nÜbung\n")])),
    ]);
    with(&home, &model, &["refine", "theirs", "A score of 50 passes.", "--quick", "-o", "theirs"]);

    let asked = asked(&model, "writer");
    assert_has(&asked[0], "Оценка за работу");
    assert_has(&asked[1], "windows-1251, which has no 'é'");
    assert_has(&asked[1], "logo.bin is not text");
    let files = tenon_tests::tree(&home.path("theirs"));
    assert_eq!(files["grades.py"], source(RIGHT));
    assert_eq!((&files["notes.txt"], &files["logo.bin"][..]), (&notes("Pass: 50\r\nÜbung"), &b"\0\x01"[..]));
}
