//! Reads the text back out of output in which no secret stands in one piece: what `xxd`, `hexdump` and `od` print,
//! and UTF-16 that was printed as if it were UTF-8.

use std::ops::Range;

use regex::regex;

/// Each such part of `text`, with the texts that it may stand for.
pub(super) fn find(text: &str) -> impl Iterator<Item = (Range<usize>, Vec<String>)> {
    // Lines in a row that each start with an offset, or hold only short columns.
    let dumps = regex!(r"(?m)(?:^[0-9a-f]{6,8}:? [^\n]*\n?|^(?: +[!-~]{1,4})+ *$\n?)+");
    // A line with the zero bytes of UTF-16, as they are or escaped.
    let wide_lines = regex!(r"(?m)^.*(?:\x00|\\x00|\\u0000).*$");
    let wide = wide_lines.find_iter(text).map(|line| (line.range(), vec![without_zeros(line.as_str())]));
    wide.chain(dumps.find_iter(text).map(|dump| {
        let (mut bytes, mut little_endian, mut characters) = (Vec::new(), Vec::new(), String::new());
        for line in dump.as_str().lines() {
            let columns = || line.split_whitespace().skip(usize::from(!line.starts_with(' ')));
            for group in columns().map_while(hexadecimal) {
                bytes.extend(&group);
                little_endian.extend(group.iter().rev());
            }
            let printed = columns().filter(|column| *column != r"\0");
            characters.extend(printed.map(|column| if column.len() == 1 { column } else { "\n" }));
        }
        let [bytes, little_endian] =
            [bytes, little_endian].map(|it| without_zeros(&String::from_utf8_lossy(&it)));
        let end = dump.start() + dump.as_str().trim_end().len();
        (dump.start()..end, vec![bytes, little_endian, characters])
    }))
}

fn without_zeros(text: &str) -> String {
    ["\0", r"\x00", r"\u0000"].iter().fold(text.into(), |text, zero| text.replace(zero, ""))
}

fn hexadecimal(group: &str) -> Option<Vec<u8>> {
    let byte = |start| u8::from_str_radix(group.get(start..start + 2)?, 16).ok();
    (0..group.len()).step_by(2).map(byte).collect()
}
