//! Merges a fresh render into a project, without disturbing the tools that are written.

use std::ops::Range;

use super::RENDER_RECORD;
use super::manifest::{MANIFEST, with_merged_dependencies};
use super::statements::{Kind, Statement, statements};
use crate::changes::{self, Merged};
use crate::render::SPEC_FILE;
use crate::{File, Files, ProjectPath, edits};

/// Brings the changes from the render `base` to the render `fresh` into `yours`.
pub fn merge_render(base: &Files, yours: &Files, fresh: &Files) -> Merged {
    let mut sides = [base, yours, fresh].map(Files::clone);
    merge_dependencies(&mut sides);
    let [mut base, mut yours, fresh] = sides;
    for (path, file) in fresh.iter() {
        // The fresh spec was made from the edited one, so it holds those edits already.
        if [SPEC_FILE, RENDER_RECORD].contains(&path.as_str()) {
            base.remove(path);
            base.extend(yours.get(path).map(|own| (path.clone(), own.clone())));
        } else if let Some(merged) = tool_module(path, &base, &yours, &fresh) {
            base.insert(path.clone(), file.clone());
            yours.insert(path.clone(), merged);
        }
    }
    changes::merge(&base, &yours, &fresh)
}

fn merge_dependencies(sides: &mut [Files; 3]) {
    let texts = sides.each_ref().map(|files| files.text(MANIFEST).unwrap_or_default());
    let Some(texts) = with_merged_dependencies(texts) else { return };
    for (file, text) in sides.iter_mut().filter_map(|files| files.get_mut(MANIFEST)).zip(texts) {
        file.bytes = text.into_bytes().into();
    }
}

/// A stub's lines lie next to those of its description and of the next stub, so a merge of lines would conflict with
/// nearly every function that is written. `None` where a merge of lines is still the right one.
fn tool_module(path: &ProjectPath, base: &Files, yours: &Files, fresh: &Files) -> Option<File> {
    let own = yours.get(path).filter(|own| path.extension() == Some("py") && !own.link)?;
    if File::same(base.get(path), Some(own)) || File::same(base.get(path), fresh.get(path)) {
        return None;
    }
    let [base, yours, fresh] = [base, yours, fresh]
        .map(|files| files.decoded(path.as_str()).unwrap_or_default().replace("\r\n", "\n"));
    let bytes = edits::save(path.as_str(), Some(own), &by_statements(&base, &yours, &fresh)?).ok()?;
    Some(File { bytes: bytes.into(), ..own.clone() })
}

fn is_stub(statement: &Statement) -> bool {
    statement.function().is_some_and(|function| function.is_stub)
}

fn version_of<'s, 'a>(statement: &Statement, module: &'s [Statement<'a>]) -> Option<&'s Statement<'a>> {
    module.iter().find(|other| other.stands_for(statement))
}

fn by_statements(base: &str, text: &str, fresh: &str) -> Option<String> {
    let (base, yours, fresh) = (statements(base)?, statements(text)?, statements(fresh)?);
    if !fresh.iter().any(is_stub) {
        return None;
    }
    let (mut edits, mut code) = (Vec::<(Range<usize>, String)>::new(), Vec::new());
    for own in yours.iter().filter(|own| own.kind != Kind::Import) {
        let (old, new) = (version_of(own, &base), version_of(own, &fresh));
        let is_untouched = old.is_some_and(|old| old.text == own.text);
        match new {
            Some(new) if is_untouched => {
                edits.push((own.span.clone(), new.text.into()));
                code.push(new);
            }
            None if is_untouched => edits.push((with_gap(text, own), String::new())),
            // Both sides changed a function that is not the user's to write.
            Some(new)
                if own.function().is_some()
                    && !is_stub(new)
                    && new.text != own.text
                    && old.is_none_or(|old| old.text != new.text) =>
            {
                return None;
            }
            _ => code.push(own),
        }
    }
    let is_added = |new: &&Statement| version_of(new, &yours).is_none() && version_of(new, &base).is_none();
    for new in fresh.iter().filter(is_added).filter(|new| !matches!(new.kind, Kind::Import | Kind::Docstring))
    {
        // Only a stub can go anywhere.
        if !is_stub(new) {
            return None;
        }
        let end = text.trim_end().len();
        edits.push((end..end, format!("\n\n\n{}", new.text)));
        code.push(new);
    }
    edits.extend(imports(text, [&base, &yours, &fresh], &code));

    edits.sort_by_key(|(span, _)| (span.start, span.end));
    let (mut merged, mut done) = (String::new(), 0);
    for (span, new) in edits {
        merged.extend([text.get(done..span.start)?, &new]);
        done = span.end;
    }
    Some(merged + &text[done..])
}

/// Adds the fresh imports that `code` needs, and drops the rendered ones that nothing needs any more.
fn imports(
    text: &str,
    [base, yours, fresh]: [&[Statement]; 3],
    code: &[&Statement],
) -> Vec<(Range<usize>, String)> {
    let is_import = |statement: &&Statement| statement.kind == Kind::Import;
    let names = |import: &Statement| {
        Vec::from_iter(import.words.iter().skip_while(|word| *word != "import").skip(1).cloned())
    };
    let is_used = |name: &String| code.iter().any(|statement| statement.words.contains(name));
    let is_dropped = |own: &&Statement| {
        version_of(own, base).is_some() && version_of(own, fresh).is_none() && !names(own).iter().any(is_used)
    };
    let (dropped, kept): (Vec<_>, Vec<_>) = yours.iter().filter(is_import).partition(is_dropped);
    let mut edits = Vec::from_iter(dropped.iter().map(|own| (with_gap(text, own), String::new())));

    let is_lacking = |name: &String| is_used(name) && kept.iter().all(|own| !names(own).contains(name));
    let head = yours.iter().take_while(|own| matches!(own.kind, Kind::Docstring | Kind::Import)).last();
    for new in fresh.iter().filter(is_import).filter(|new| names(new).iter().any(is_lacking)) {
        let at = head.map_or(0, |head| line_end(text, head));
        let line = match head {
            Some(head) if head.kind == Kind::Import => format!("\n{}", new.text),
            Some(_) => format!("\n\n{}", new.text),
            None => format!("{}\n", new.text),
        };
        edits.push((at..at, line));
    }
    edits
}

fn line_end(text: &str, statement: &Statement) -> usize {
    text[statement.span.end..].find('\n').map_or(text.len(), |rest| statement.span.end + rest)
}

/// The statement with the blank lines before it.
fn with_gap(text: &str, statement: &Statement) -> Range<usize> {
    text[..statement.span.start].trim_end().len()..statement.span.end
}
