//! Reads the bytes back out of what `xxd`, `hexdump` and `od` print, where no secret stands in one piece.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// Lines in a row that each start with an offset, or hold only short columns.
static DUMP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)(?:^[0-9a-f]{6,8}:? [^\n]*\n?|^(?: +[!-~]{1,4})+ *$\n?)+").expect("a constant pattern")
});

/// Each dump in `text`, with the texts that it may stand for.
pub(super) fn find(text: &str) -> impl Iterator<Item = (Range<usize>, [String; 3])> {
    DUMP.find_iter(text).map(|dump| {
        let (mut bytes, mut little_endian, mut characters) = (Vec::new(), Vec::new(), String::new());
        for line in dump.as_str().lines() {
            let columns = || line.split_whitespace().skip(usize::from(!line.starts_with(' ')));
            for group in columns().map_while(hexadecimal) {
                bytes.extend(&group);
                little_endian.extend(group.iter().rev());
            }
            characters.extend(columns().map(|column| if column.len() == 1 { column } else { "\n" }));
        }
        let [bytes, little_endian] = [bytes, little_endian].map(|it| String::from_utf8_lossy(&it).into());
        let end = dump.start() + dump.as_str().trim_end().len();
        (dump.start()..end, [bytes, little_endian, characters])
    })
}

fn hexadecimal(group: &str) -> Option<Vec<u8>> {
    let byte = |start| u8::from_str_radix(group.get(start..start + 2)?, 16).ok();
    (0..group.len()).step_by(2).map(byte).collect()
}
