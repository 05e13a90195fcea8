//! The one rule for `{name}` in a spec's texts.

use super::InputSpec;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Piece<'a> {
    /// Reaches the model exactly as it is.
    Text(&'a str),
    /// Stands for the value of the input with this name.
    Input(&'a str),
}

/// Splits a text at its placeholders. Braces around anything but a declared input's name are text.
pub fn placeholders<'a>(text: &'a str, inputs: &[InputSpec]) -> Vec<Piece<'a>> {
    split(text, |name| inputs.iter().any(|input| input.name == name))
}

pub(super) fn split<'a>(text: &'a str, is_input: impl Fn(&str) -> bool) -> Vec<Piece<'a>> {
    let (mut pieces, mut done, mut open) = (Vec::new(), 0, None);
    for (at, brace) in text.match_indices(['{', '}']) {
        if brace == "{" {
            open = Some(at);
        } else if let Some(start) = open.take().filter(|start| is_input(&text[start + 1..at])) {
            pieces.extend([Piece::Text(&text[done..start]), Piece::Input(&text[start + 1..at])]);
            done = at + 1;
        }
    }
    pieces.push(Piece::Text(&text[done..]));
    pieces.retain(|piece| *piece != Piece::Text(""));
    pieces
}

#[cfg(test)]
mod tests {
    use super::Piece::{Input, Text};

    #[test]
    fn only_declared_names_are_placeholders() {
        assert_eq!(
            super::split("{a} {b} { a } {{a}} }{", |name| name == "a"),
            [Input("a"), Text(" {b} { a } {"), Input("a"), Text("} }{")]
        );
    }
}
