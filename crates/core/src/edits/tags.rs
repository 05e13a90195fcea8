//! Files that a model gives in tags of its own making, such as `<file path="a.py">`.
//!
//! This is not XML: nothing in a file's text is escaped, so no XML parser can read it.

use std::ops::Range;

use heck::ToSnakeCase as _;
use regex::regex;

use super::names::undecorated;
use super::reply::leading_fence;

/// What an element at the start of a line turned out to be. `length` is in bytes, from the start of the line.
pub(super) enum Element {
    File {
        name: String,
        text: String,
        length: usize,
    },
    /// Markup of another kind. No tag inside it is a file.
    Other {
        length: usize,
    },
}

/// Words in a tag's name that say that it holds a file.
const FILE_WORDS: &[&str] = &["file", "artifact", "write", "create", "save", "code", "document"];
/// Words that say that it holds less than the whole of one.
const PART_WORDS: &[&str] = &[
    "append", "delete", "diff", "edit", "insert", "patch", "read", "remove", "replace", "search", "snippet",
    "view",
];
/// Words in the name of a tag that may have files inside it.
const WRAPPER_WORDS: &[&str] = &[
    "answer",
    "artifacts",
    "call",
    "calls",
    "changes",
    "documents",
    "files",
    "implementation",
    "output",
    "project",
    "reply",
    "response",
    "result",
    "solution",
    "tests",
    "tool",
];
/// Attributes and inner tags that give a file's name. Other markup uses the vague ones for anything.
const PATH_KEYS: &[&str] = &["path", "file", "filename", "file_name", "filepath", "file_path", "target_file"];
const VAGUE_KEYS: &[&str] = &["name", "title", "src", "identifier", "id"];
const CONTENT_KEYS: &[&str] = &["content", "contents", "code", "text", "file_text", "file_content", "body"];

const CDATA: &str = "<![CDATA[";

struct Tag<'a> {
    name: &'a str,
    attributes: &'a str,
    /// All that follows it in the reply.
    rest: &'a str,
}

impl<'a> Tag<'a> {
    /// The opening tag that `text` starts with. One that closes itself holds nothing, and is not taken.
    fn at(text: &'a str) -> Option<Self> {
        let tag = regex!(
            r#"\A<([A-Za-z][\w:-]*)((?:\s+[\w:-]+\s*=\s*(?:"[^"\n]*"|'[^'\n]*'|[^\s"'<>]*[^\s"'<>/]))*)\s*>"#
        );
        let (whole, [name, attributes]) = tag.captures(text)?.extract();
        Some(Self { name, attributes, rest: &text[whole.len()..] })
    }

    fn says(&self, words: &[&str]) -> bool {
        self.name.to_snake_case().split('_').any(|word| words.contains(&word))
    }

    fn is(&self, keys: &[&str]) -> bool {
        keys.contains(&self.name.to_snake_case().as_str())
    }

    fn attribute(&self, keys: &[&str]) -> Option<&'a str> {
        let pairs = regex!(r#"([\w:-]+)\s*=\s*("[^"]*"|'[^']*'|\S+)"#).captures_iter(self.attributes);
        let mut pairs = pairs.map(|pair| pair.extract().1);
        let [_, value] = pairs.find(|[key, _]| keys.contains(&key.to_snake_case().as_str()))?;
        Some(value.trim_matches(['"', '\'']).trim()).filter(|value| !value.is_empty())
    }

    fn file_name(&self) -> Option<String> {
        let path = self.attribute(PATH_KEYS);
        if !self.says(FILE_WORDS) {
            // As in `<Route path="/index.html">`, a capital is JSX.
            return path.filter(|_| !self.name.starts_with(char::is_uppercase)).and_then(undecorated);
        }
        let vague = || VAGUE_KEYS.iter().find_map(|key| undecorated(self.attribute(&[key])?));
        let plain = || self.attribute(&["name"]).filter(|name| self.says(&["file"]) && !name.contains(' '));
        path.map(as_path).or_else(vague).or_else(|| plain().map(as_path))
    }

    /// What is inside it, and what follows its closing tag. The first `skip` bytes cannot hold that tag.
    fn split(&self, skip: usize) -> Option<(&'a str, &'a str)> {
        let (mut depth, mut offset) = (0, skip);
        for line in self.rest[skip..].split_inclusive('\n') {
            // A tag in the middle of a line, with no partner on it, is taken for part of a string or a comment.
            let mut unclosed = Vec::new();
            for found in regex!(r"<(/?)([\w:-]+)(?:\s[^<>]*)?>").captures_iter(line) {
                let (tag, [slash, name]) = found.extract();
                let range = found.get_match().range();
                if name != self.name || tag.ends_with("/>") {
                    continue;
                } else if slash.is_empty() {
                    unclosed.push(range.start);
                } else if unclosed.pop().is_none() && stands_apart(line, &range) {
                    if depth == 0 {
                        return Some((&self.rest[..offset + range.start], &self.rest[offset + range.end..]));
                    }
                    depth -= 1;
                }
            }
            depth += unclosed.iter().filter(|start| line[..**start].trim().is_empty()).count();
            offset += line.len();
        }
        None
    }

    fn unclosed(&self) -> String {
        format!("A <{}> tag is never closed, so the file may be cut off.", self.name)
    }

    /// The text of the file that it holds, out of any fence or CDATA, and what follows its closing tag.
    fn contents(&self, file: &str) -> Result<(String, &'a str), String> {
        let start = self.rest.trim_start();
        let split_at = |after: &str| self.split(self.rest.len() - after.len()).ok_or_else(|| self.unclosed());
        if let Some(data) = start.strip_prefix(CDATA) {
            // XML writes `]]>` by ending one section and starting another.
            let mut ends = data.match_indices("]]>").map(|(at, end)| (at, &data[at + end.len()..]));
            let closing = format!("</{}", self.name);
            let (end, after) = ends
                .find(|(_, after)| after.trim_start().starts_with(&closing))
                .ok_or_else(|| self.unclosed())?;
            return Ok((as_lines(&data[..end].replace(&format!("]]>{CDATA}"), "")), split_at(after)?.1));
        }
        let is_markdown = file.ends_with(".md");
        if let Some((text, after)) = leading_fence(self.rest, is_markdown) {
            let (inside, rest) = split_at(after)?;
            // Markdown may start with a fence of its own, and go on after it.
            if !is_markdown || inside[self.rest.len() - after.len()..].trim().is_empty() {
                return Ok((text, rest));
            }
        }
        split_at(self.rest).map(|(inside, rest)| (as_lines(inside), rest))
    }

    /// The file of a tag that has its text, and perhaps its name, in inner tags.
    fn parts(&self, mut name: Option<String>) -> Result<Option<(String, String, &'a str)>, String> {
        let (mut text, mut rest) = (None, self.rest);
        while let Some(inner) = Tag::at(rest.trim_start()) {
            if inner.is(CONTENT_KEYS) && text.is_none() {
                let (contents, after) = inner.contents(name.as_deref().unwrap_or_default())?;
                (text, rest) = (Some(contents), after);
                continue;
            }
            let Some((value, after)) = inner.rest.split_once(&format!("</{}>", inner.name)) else { break };
            if inner.is(PATH_KEYS) || inner.is(&["name"]) && name.is_none() {
                name = Some(as_path(value));
            }
            rest = after;
        }
        match (name, text, rest.trim_start().strip_prefix(&format!("</{}>", self.name))) {
            (Some(name), Some(text), Some(rest)) => Ok(Some((name, text, rest))),
            (Some(_), _, None) if self.split(0).is_none() => Err(self.unclosed()),
            _ => Ok(None),
        }
    }

    fn file(&self) -> Result<Option<(String, String, &'a str)>, String> {
        let Some(name) = self.file_name() else {
            return if self.says(FILE_WORDS) { self.parts(None) } else { Ok(None) };
        };
        // In an XML file, an inner tag is more likely the file's own.
        let inner = Tag::at(self.rest.trim_start()).filter(|_| !name.ends_with(".xml"));
        if inner.is_some_and(|inner| inner.is(&["content", "contents", "description"]))
            && let Some(file) = self.parts(Some(name.clone()))?
        {
            return Ok(Some(file));
        }
        let (text, rest) = self.contents(&name)?;
        Ok(Some((name, text, rest)))
    }
}

/// Reads the element, if any, that starts the first line of `text`. The error is addressed to the model.
pub(super) fn element(text: &str) -> Result<Option<Element>, String> {
    let mut start = text.trim_start_matches([' ', '\t']);
    let is_indented = start.len() < text.len();
    while let Some(tag) = Tag::at(start) {
        let is_jsx = is_indented && tag.name.starts_with(char::is_uppercase);
        if is_jsx || tag.says(PART_WORDS) {
            break;
        } else if let Some((name, contents, rest)) = tag.file()? {
            return Ok(Some(Element::File { name, text: contents, length: text.len() - rest.len() }));
        } else if !tag.says(WRAPPER_WORDS) && !tag.says(FILE_WORDS) {
            return Ok(tag.split(0).map(|(_, rest)| Element::Other { length: text.len() - rest.len() }));
        }
        start = tag.rest.trim_start_matches([' ', '\t']);
    }
    Ok(None)
}

/// Whether the closing tag at `range` starts its line, or has only other tags after it, and so is in no string.
fn stands_apart(line: &str, range: &Range<usize>) -> bool {
    let ends_line = regex!(r#"\A(?:\s*</[\w:-]+>)*\s*(?:\z|<\w[^<>]*>(?:[^"'`]|\z))"#);
    line[..range.start].trim().is_empty() || ends_line.is_match(&line[range.end..])
}

fn as_path(value: &str) -> String {
    undecorated(value).unwrap_or_else(|| value.trim().to_owned())
}

/// Without the line ends and the indentation that belong to the tags around it, and with its last line ended.
fn as_lines(text: &str) -> String {
    let text =
        text.split_once('\n').filter(|(first, _)| first.trim().is_empty()).map_or(text, |(_, rest)| rest);
    let last_line = text.rfind('\n').map_or(0, |end| end + 1);
    let text = if text[last_line..].trim().is_empty() { &text[..last_line] } else { text };
    text.lines().map(|line| format!("{line}\n")).collect()
}

#[cfg(test)]
mod tests {
    use crate::edits::{Block, read_reply};

    fn files(reply: &str) -> Vec<(String, String)> {
        let whole = |block| match block {
            Block::Whole { name, text } => (name.unwrap_or_default(), text),
            other => panic!("{other:?} in {reply}"),
        };
        read_reply(reply)
            .unwrap_or_else(|problem| panic!("{problem} {reply}"))
            .blocks
            .into_iter()
            .map(whole)
            .collect()
    }

    /// Each has NAME and TEXT to fill in.
    const FORMS: [&str; 14] = [
        "<file path=\"NAME\">\nTEXT</file>",
        "<file path=NAME>TEXT</file>",
        "<File\n  language=\"x\"\n  filePath=\"./NAME\"\n>\nTEXT</File>",
        "<python filename='NAME'>\nTEXT</python>",
        "<write_file><path>NAME</path><content>TEXT</content></write_file>",
        "<write_to_file>\n  <path> NAME </path>\n  <content>\nTEXT  </content>\n  <line_count>2</line_count>\n</write_to_file>",
        "<create_file>\n<content>\nTEXT</content>\n<file_path>NAME</file_path>\n</create_file>",
        "<artifact type='code' name='NAME'>\n````text\nTEXT````\n</artifact>",
        "<artifact title=\"The file\" identifier=\"NAME\">````\nTEXT````</artifact>",
        "<artifact name='NAME'><![CDATA[TEXT]]></artifact>",
        "<file name=\"NAME\">\n  <![CDATA[\nTEXT]]>\n</file>",
        "<file><name>NAME</name><content><![CDATA[\nTEXT]]></content></file>",
        "<files>\n  <file path=\"NAME\">\nTEXT  </file>\n</files>",
        "<response><files><file path=\"NAME\">\nTEXT</file></files></response>",
    ];

    #[test]
    fn a_file_in_a_tag_is_taken_verbatim() {
        for (name, text) in [
            ("src/a.py", "def f(a):\n\n    return a < 1 and \"&amp;\" > ''  \n"),
            ("a.py", "OPEN = '<file path=\"b.py\">'\nEND = '</file></content>'\n"),
            ("a.py", "\"\"\"\n```\nf()\n```\n\"\"\"\n"),
            ("index.html", "<!doctype html>\n<body>\n<code name=\"b.js\">x</code>\n<br>\n</body>\n"),
            ("part.html", "<code>x</code>\n"),
            (
                "list.xml",
                "<file path=\"b.py\">\n  <file>c</file>\n  <content>\n  </content>\n<file />\n</file>\n",
            ),
            ("App.jsx", "const a = (\n  <File name=\"b.py\">\n    {x}\n  </File>\n);\n"),
            ("pkg/__init__.py", ""),
        ] {
            for form in FORMS {
                let reply =
                    format!("Here it is.\n{}\nDone.", form.replace("NAME", name).replace("TEXT", text));
                assert_eq!(files(&reply), [(name.into(), text.into())], "{reply}");
                assert_eq!(files(&reply.replace('\n', "\r\n")), [(name.into(), text.into())], "{reply}");
            }
        }
    }

    #[test]
    fn wrappings_are_taken_off_only_where_they_are_not_the_files_own() {
        for (reply, name, text) in [
            ("<file name='Makefile'>all:</file>", "Makefile", "all:\n"),
            ("<file path='a.py'>\n<content>\nx\n</content>\n</file>", "a.py", "x\n"),
            ("<file path='a.xml'>\n<content>x</content>\n</file>", "a.xml", "<content>x</content>\n"),
            ("<file path='a.txt'>\n```\n</file>\n```\n</file>", "a.txt", "</file>\n"),
            (
                "<file path='a.txt'><![CDATA[\n</file>\na[b[0]]]]><![CDATA[>1]]></file>",
                "a.txt",
                "</file>\na[b[0]]>1\n",
            ),
            ("<file path='a.md'>\n```sh\nrun\n```\n</file>", "a.md", "```sh\nrun\n```\n"),
            ("<file path='a.md'>\n```\nrun\n```\nText\n</file>", "a.md", "```\nrun\n```\nText\n"),
            (
                "<file path='a.md'>\n```markdown\n# T\n```sh\nrun\n```\n```\n</file>",
                "a.md",
                "# T\n```sh\nrun\n```\n",
            ),
        ] {
            assert_eq!(files(reply), [(name.into(), text.into())], "{reply}");
        }
    }

    #[test]
    fn tags_fences_edits_and_prose_may_be_mixed() {
        let reply =
            "Why.\n<file path='a.py'>1</file><file path='b.py'>2</file>\nc.py\n```\n3\n```\nLIBRARIES: x";
        let expected = [("a.py", "1\n"), ("b.py", "2\n"), ("c.py", "3\n")];
        assert_eq!(files(reply), expected.map(|(name, text)| (name.into(), text.into())));
        assert_eq!(read_reply(reply).unwrap().prose, "Why.\n\nLIBRARIES: x");

        let edit = "<file path='a.py'>\n<<<<<<< SEARCH\nx\n=======\ny\n>>>>>>> REPLACE\n</file>";
        let expected = Block::Edit { name: Some("a.py".into()), search: "x".into(), replacement: "y".into() };
        assert_eq!(read_reply(edit).unwrap().blocks, [expected]);
    }

    #[test]
    fn other_markup_is_no_file() {
        for reply in [
            "I would write <file path=\"a.py\"> here.",
            "<file path=\"a.py\"/>",
            "<file path=a.py/>",
            "<read_file><path>a.py</path></read_file>",
            "<append_file path=\"a.py\">x</append_file>",
            "<Route path=\"/index.html\">x</Route>",
            "render(\n  <File name=\"a.py\">\n    x\n  </File>\n);",
            "<property name=\"hibernate.dialect\">x</property>",
            "<coverage>\n<class filename=\"a.py\">\n</class>\n<file name=\"a.py\">\n</file>\n</coverage>",
            "<think>\n<file path=\"a.py\">a draft</file>\n</think>",
            "<code>x</code>",
        ] {
            assert_eq!(files(reply), [], "{reply}");
        }
        let markup = "<file path=\"b.py\">\nx\n</file>\n<file path=\"c.py\">\n";
        assert_eq!(files(&format!("a.xml\n```xml\n{markup}```")), [("a.xml".into(), markup.into())]);
    }

    #[test]
    fn a_tag_that_is_not_closed_may_be_cut_off() {
        let forms = FORMS.map(|form| form.replace("NAME", "a.py"));
        let cut = forms.iter().map(|form| format!("{}x = 1\n", form.split_once("TEXT").unwrap().0));
        let others = [
            "<write_file><path>a.py</path>",
            "<write_file><path>a.py</path><content>x</content>",
            "<file path='a.py'>\n```\nx\n```\n",
            "<file path='a.py'>\nx\n<file path='b.py'>\ny\n</file>",
        ];
        for reply in cut.chain(others.map(String::from)) {
            assert!(read_reply(&reply).is_err_and(|problem| problem.contains("may be cut off")), "{reply}");
        }
    }
}
