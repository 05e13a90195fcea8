//! Files and edits in a reply that is plain text.

use super::names::undecorated;
use super::tags::{self, Element};

/// A reply, split into what it says and what it writes.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Written {
    pub prose: String,
    pub blocks: Vec<Block>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Block {
    /// A fenced block, with the file name that stood before it or on its fence; or a file in a tag.
    Whole {
        name: Option<String>,
        text: String,
    },
    Edit {
        name: Option<String>,
        search: String,
        replacement: String,
    },
}

impl Block {
    /// Its text, unless it is an edit.
    pub fn into_whole(self) -> Option<String> {
        if let Self::Whole { text, .. } = self { Some(text) } else { None }
    }
}

/// `text` in a fence that nothing inside it can close.
pub fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end_matches(['\r', '\n']))
}

struct Fence<'a> {
    indent: usize,
    length: usize,
    info: &'a str,
}

fn fence(line: &str) -> Option<Fence<'_>> {
    let rest = line.trim_start_matches(' ');
    let info = rest.trim_start_matches('`');
    let length = rest.len() - info.len();
    let indent = line.len() - rest.len();
    (length >= 3 && !info.contains('`')).then(|| Fence { indent, length, info: info.trim() })
}

/// Splits a reply. The error is addressed to the model.
pub fn read_reply(reply: &str) -> Result<Written, String> {
    let mut lines: Vec<&str> = reply.lines().collect();
    let mut written = Written::default();
    let mut name = None;
    let mut at = 0;
    let mut markup_ends = 0;
    while let Some(&line) = lines.get(at) {
        let offset = offset_of(line, reply);
        let element = if offset < markup_ends { None } else { tags::element(&reply[offset..])? };
        if let Some(Element::Other { length }) = element {
            markup_ends = offset + length;
        }
        if let Some(Element::File { name: file, text, length }) = element {
            let body: Vec<&str> = text.lines().collect();
            name = None;
            match body
                .iter()
                .position(|line| !line.trim().is_empty())
                .filter(|first| is_marker(body[*first], '<'))
            {
                Some(first) => edits(&body[first..], &Some(file), &mut written.blocks)?,
                None => written.blocks.push(Block::Whole { name: Some(file), text }),
            }
            // Another tag may follow on the same line.
            (lines, at) = (reply[offset + length..].lines().collect(), 0);
            continue;
        } else if let Some(open) = fence(line) {
            let name_here = open.info.split([' ', ':']).find_map(undecorated).or(name.take());
            let is_markdown = matches!(open.info, "md" | "markdown")
                || name_here.as_ref().is_some_and(|n| n.ends_with(".md"));
            let close = at + 1 + closing(&lines[at + 1..], &open, is_markdown)?;
            let body: Vec<&str> = lines[at + 1..close].iter().map(|line| dedent(line, open.indent)).collect();
            if let Some(first) = body.iter().position(|line| is_marker(line, '<')) {
                name = body[..first].iter().find_map(|line| undecorated(line)).or(name_here);
                edits(&body[first..], &name, &mut written.blocks)?;
            } else {
                let text = body.iter().map(|line| format!("{line}\n")).collect();
                written.blocks.push(Block::Whole { name: name_here, text });
            }
            at = close;
        } else if is_marker(line, '<') {
            let close = lines[at..]
                .iter()
                .position(|line| is_marker(line, '>'))
                .map_or(lines.len() - 1, |end| at + end);
            edits(&lines[at..=close], &name, &mut written.blocks)?;
            at = close;
        } else if is_marker(line, '>') {
            return Err(MALFORMED.into());
        } else if let Some(found) = undecorated(line) {
            name = Some(found);
        } else {
            written.prose += line;
            written.prose.push('\n');
        }
        at += 1;
    }
    written.prose = written.prose.trim().to_owned();
    Ok(written)
}

/// Where `part`, a slice of `text`, starts in it.
fn offset_of(part: &str, text: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// What is in the fence that a tag's `text` starts with, and what follows that fence.
pub(super) fn leading_fence(text: &str, is_markdown: bool) -> Option<(String, &str)> {
    let mut lines: Vec<&str> = text.lines().skip_while(|line| line.trim().is_empty()).collect();
    let open = fence(lines.first()?)
        .filter(|open| !is_markdown || matches!(open.info, "" | "md" | "markdown" | "text"))?;
    // The closing tag may stand on the closing fence's line.
    for line in &mut lines[1..] {
        *line = line
            .split_once("</")
            .map(|(start, _)| start)
            .filter(|start| fence(start).is_some_and(|it| it.info.is_empty()))
            .unwrap_or(line);
    }
    // A fence that the closing tag follows is the last, whatever fences the next files have.
    let is_last = |pair: &[&str]| fence(pair[0]).is_some() && pair[1].trim_start().starts_with("</");
    let end =
        lines[1..].windows(2).position(is_last).filter(|_| is_markdown).map_or(lines.len(), |last| last + 2);
    let close = 1 + closing(&lines[1..end], &open, is_markdown).ok()?;
    let body = lines[1..close].iter().map(|line| format!("{}\n", dedent(line, open.indent))).collect();
    Some((body, &text[offset_of(lines[close], text) + lines[close].len()..]))
}

fn dedent(line: &str, indent: usize) -> &str {
    &line[indent.min(line.len() - line.trim_start_matches(' ').len())..]
}

/// Where the block ends, in the lines after its opening fence.
fn closing(lines: &[&str], open: &Fence, is_markdown: bool) -> Result<usize, String> {
    let fence_at =
        |index: usize| fence(lines[index]).filter(|f| f.length >= open.length && f.indent < open.indent + 4);
    let mut inside_another = false;
    for index in 0..lines.len() {
        let Some(found) = fence_at(index) else { continue };
        if inside_another || !found.info.is_empty() {
            inside_another = !found.info.is_empty();
            continue;
        }
        // In Markdown, a bare fence may open an inner block: it does if more follow before the next file's name.
        let next_file = (index + 2..lines.len()).find(|&later| {
            fence_at(later).is_some()
                && fence_at(later - 1).is_none()
                && undecorated(lines[later - 1]).is_some()
        });
        let later =
            (index + 1..next_file.unwrap_or(lines.len())).filter(|&later| fence_at(later).is_some()).count();
        if !is_markdown || open.length > 3 || later < 2 {
            return Ok(index);
        }
        inside_another = true;
    }
    Err("A code fence is never closed, so the file may be cut off.".into())
}

const MALFORMED: &str = "An edit is malformed. Each needs the lines `<<<<<<< SEARCH`, `=======` and `>>>>>>> REPLACE`, once, in that order.";

fn is_marker(line: &str, sign: char) -> bool {
    let word = line.trim().trim_start_matches(sign);
    let signs = line.trim().len() - word.len();
    matches!((sign, signs, word.trim()), ('<', 5.., "SEARCH") | ('=', 7, "") | ('>', 5.., "REPLACE"))
}

fn edits(mut lines: &[&str], name: &Option<String>, blocks: &mut Vec<Block>) -> Result<(), String> {
    while let Some(start) = lines.iter().position(|line| !line.trim().is_empty()) {
        lines = &lines[start..];
        let end = lines.iter().position(|line| is_marker(line, '>')).ok_or(MALFORMED)?;
        let inner = lines.get(1..end).filter(|_| is_marker(lines[0], '<')).ok_or(MALFORMED)?;
        let halves: Vec<_> = inner.split(|line| is_marker(line, '=')).collect();
        let [search, replacement] = halves[..] else { return Err(MALFORMED.into()) };
        if inner.iter().any(|line| is_marker(line, '<')) {
            return Err(MALFORMED.into());
        }
        blocks.push(Block::Edit {
            name: name.clone(),
            search: search.join("\n"),
            replacement: replacement.join("\n"),
        });
        lines = &lines[end + 1..];
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn whole(name: Option<&str>, text: &str) -> Block {
        Block::Whole { name: name.map(Into::into), text: text.into() }
    }

    #[test]
    fn a_name_stands_before_the_fence_or_on_it() {
        let reply = "Two files.\n### a.py\n\n```python\nx = 1\n```\n```src/b.py\ny = 2\n```\n```python\nz\n```\nDone.";
        let written = read_reply(reply).unwrap();
        assert_eq!(
            written.blocks,
            [whole(Some("a.py"), "x = 1\n"), whole(Some("src/b.py"), "y = 2\n"), whole(None, "z\n")]
        );
        assert_eq!(written.prose, "Two files.\n\nDone.");
    }

    #[test]
    fn an_inner_fence_does_not_end_the_file() {
        let readme = "# T\n```sh\nrun\n```\ntext\n```\nout\n```\nend\n";
        for fence in ["```", "````"] {
            let reply = format!("README.md\n{fence}markdown\n{readme}{fence}\n\na.py\n```\nx\n```");
            assert_eq!(
                read_reply(&reply).unwrap().blocks,
                [whole(Some("README.md"), readme), whole(Some("a.py"), "x\n")]
            );
        }
        let code = "def f():\n    \"\"\"\n    ```\n    f()\n    ```\n    \"\"\"\n";
        assert_eq!(read_reply(&format!("```python\n{code}```")).unwrap().blocks, [whole(None, code)]);
        assert_eq!(read_reply(&fenced(readme)).unwrap().blocks, [whole(None, readme)]);
    }

    #[test]
    fn a_file_that_is_cut_off_is_refused() {
        assert!(read_reply("```python\ndef f():\n").unwrap_err().contains("never closed"));
    }

    #[test]
    fn content_is_kept_verbatim() {
        let text = "<a>&amp;&amp; &lt;</a>\n\tx\n";
        assert_eq!(read_reply(&format!("```xml\n{text}```")).unwrap().blocks, [whole(None, text)]);
    }

    #[test]
    fn edits_are_read_with_or_without_a_fence() {
        let edit = "<<<<<<< SEARCH\nx = 1\n=======\nx = 2\n>>>>>>> REPLACE";
        let expected =
            || Block::Edit { name: Some("a.py".into()), search: "x = 1".into(), replacement: "x = 2".into() };
        for reply in [
            format!("a.py\n{edit}\n{edit}"),
            format!("a.py\n```py\n{edit}\n\n{edit}\n```"),
            format!("```\na.py\n{edit}\n{edit}\n```"),
        ] {
            assert_eq!(read_reply(&reply).unwrap().blocks, [expected(), expected()], "{reply}");
        }
    }

    #[test]
    fn malformed_edits_are_refused() {
        for reply in [
            "<<<<<<< SEARCH\na\n>>>>>>> REPLACE",
            "<<<<<<< SEARCH\na\n=======\nb",
            "<<<<<<< SEARCH\na\n=======\nb\n=======\nc\n>>>>>>> REPLACE",
            "<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE\n>>>>>>> REPLACE",
        ] {
            assert_eq!(read_reply(reply).unwrap_err(), MALFORMED, "{reply}");
        }
    }
}
