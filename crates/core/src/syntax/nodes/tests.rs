use super::*;
use crate::syntax::languages;
use crate::syntax::test::each;

fn records(path: &str, text: &str, pieces: &Pieces) -> Option<Vec<Record>> {
    Some(Tree::join(languages::of(path).unwrap().1, text, pieces)?.records)
}

#[test]
fn pieces_join_to_the_tree_of_the_whole_file() {
    for (path, head, element, tail) in each(|samples| samples.lists) {
        let text = format!("{head}{}{tail}", element.repeat(60));
        let whole = records(path, &text, &Pieces::whole(&text));
        for size in [100, 170, 333] {
            let pieces = Pieces::of_size(path, &text, size);
            assert!(!pieces.is_whole(), "{element}");
            assert!(records(path, &text, &pieces) == whole, "in runs of {size}: {element}");
        }
    }
}

#[test]
fn a_piece_stays_small_however_long_the_file_is() {
    for (path, head, element, tail) in each(|samples| samples.lists) {
        let text = format!("{head}{}{tail}", element.repeat(300_000 / element.len()));
        let sizes: Vec<_> = Pieces::of(path, &text).iter().map(|piece| piece.text.len()).collect();
        assert!(sizes.iter().all(|size| *size < 20_000), "{element}");
        assert!(sizes.iter().sum::<usize>() < text.len() * 11 / 10, "{element}");
    }
}

#[test]
fn a_syntax_error_away_from_the_cuts_needs_no_second_parse() {
    let functions = "function a(b) { return b + 1; }\n".repeat(1200);
    let text = format!("{functions}function c() {{ return 1 +; }}\n{functions}");
    let joined = records("a.js", &text, &Pieces::of("a.js", &text));
    assert!(joined == records("a.js", &text, &Pieces::whole(&text)));
    assert_eq!(crate::syntax::parses("a.js", &text).unwrap_err().line, Some(1201));
}

proptest::proptest! {
    #![proptest_config(proptest::prelude::ProptestConfig { cases: 200, failure_persistence: None, ..Default::default() })]
    #[test]
    fn odd_text_is_refused_in_pieces_or_gives_the_same_tree(
        (path, head, element, tail) in proptest::sample::select(each(|samples| samples.lists)),
        size in 1..200usize, at in 0..400usize, noise in "[ \n\"'`(){}é,;#/\\\\]{0,2}",
    ) {
        let mut text = format!("{head}{}{tail}", element.repeat(8));
        text.insert_str(text.floor_char_boundary(at), &noise);
        let joined = records(path, &text, &Pieces::of_size(path, &text, size));
        // How a broken file is read depends on how much of it the parser sees.
        let is_sound = |records: &Vec<Record>| records.iter().all(|record| record.flags & (ERROR | MISSING) == 0);
        if let Some((joined, whole)) = joined.zip(records(path, &text, &Pieces::whole(&text)).filter(is_sound)) {
            assert!(joined == whole, "{text}");
        }
    }
}
