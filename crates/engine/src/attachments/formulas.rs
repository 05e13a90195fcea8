//! Writes out what a formula says by position. Read line by line, 2 to the power of 10 would be "210".

use pdfboss_text::{Ruling, TextSpan};

/// A page's runs of text, with each fraction as `(a)/(b)`, and raised and lowered text as `^{a}` and `_{b}`.
/// The fractions' bars are taken out of `rulings`, where they could pass for a table's lines.
pub(super) fn written_out(mut spans: Vec<TextSpan>, rulings: &mut Vec<Ruling>) -> Vec<TextSpan> {
    let mut at = 0;
    while at < spans.len() {
        at = join_limits(&mut spans, at).unwrap_or(at) + 1;
    }
    // The shortest first, so that an inner fraction is part of the outer one's text.
    let mut by_length: Vec<_> = rulings.drain(..).enumerate().collect();
    by_length.sort_by(|(_, a), (_, b)| (a.end.x - a.start.x).abs().total_cmp(&(b.end.x - b.start.x).abs()));
    by_length.retain(|(_, bar)| join_fraction(&mut spans, bar).is_none());
    by_length.sort_by_key(|(position, _)| *position);
    rulings.extend(by_length.into_iter().map(|(_, ruling)| ruling));
    join_scripts(spans)
}

/// Adds the limits that are centred over and under a sum to its sign, and gives the sign's new position.
fn join_limits(spans: &mut Vec<TextSpan>, at: usize) -> Option<usize> {
    let mut sign = Some(&spans[at]).filter(|span| ["∑", "∏", "⋃", "⋂"].contains(&span.text.trim()))?.clone();
    let centre = f32::midpoint(sign.x, sign.end_x);
    let is_limit =
        |span: &&TextSpan| span.size < sign.size * 0.9 && (span.x - centre).abs() < sign.size * 4.0;
    // TeX draws the upper limit before the sign, and other programs after it.
    let is_upper = |span: &&TextSpan| is_limit(span) && span.y > sign.y;
    let start = at - spans[..at].iter().rev().take_while(is_upper).count();
    let end = at + 1 + spans[at + 1..].iter().take_while(is_limit).count();
    let (upper, lower): (Vec<_>, Vec<_>) =
        spans[start..at].iter().chain(&spans[at + 1..end]).cloned().partition(|span| span.y > sign.y);
    for (mark, limit) in [('_', lower), ('^', upper)] {
        let Some(limit) = as_one(limit) else { continue };
        if (f32::midpoint(limit.x, limit.end_x) - centre).abs() > 1.5 {
            return None;
        }
        sign.x = sign.x.min(limit.x);
        append(&mut sign, &format!("{mark}{{{}}}", limit.text.trim()), limit.end_x);
    }
    spans.splice(start..end, [sign]);
    Some(start)
}

/// A bar is a fraction's if the text above it is drawn just before the text below it, both are centred on it,
/// and one is as long as it. A table's line or an underline is not all of these.
fn join_fraction(spans: &mut Vec<TextSpan>, bar: &Ruling) -> Option<()> {
    let (left, right, y) = (bar.start.x.min(bar.end.x), bar.start.x.max(bar.end.x), bar.start.y);
    if (bar.end.y - y).abs() > 0.5 {
        return None;
    }
    let is_over = |span: &TextSpan| span.x >= left - 1.0 && span.end_x <= right + 1.0;
    let is_above = |span: &TextSpan| is_over(span) && (0.0..span.size * 1.6).contains(&(span.y - y));
    let is_below = |span: &TextSpan| is_over(span) && (0.0..span.size * 1.8).contains(&(y - span.y));
    let middle = 1 + spans.windows(2).position(|pair| is_above(&pair[0]) && is_below(&pair[1]))?;
    let start = middle - spans[..middle].iter().rev().take_while(|span| is_above(span)).count();
    let end = middle + spans[middle..].iter().take_while(|span| is_below(span)).count();
    let parts = [&spans[start..middle], &spans[middle..end]];
    let margins = parts.map(|part| (part[0].x - left, right - part[part.len() - 1].end_x));
    let is_centred = margins.iter().all(|(before, after)| (before - after).abs() < 1.5);
    let is_filled = margins.iter().any(|(before, _)| *before < 1.5);
    let size = spans[start].size;
    let is_underlined = spans[start].y - y < size * 0.2;
    if !is_centred || !is_filled || is_underlined {
        return None;
    }
    let (above, below) = (as_one(parts[0].to_vec())?, as_one(parts[1].to_vec())?);
    let text = format!("({})/({})", above.text.trim(), below.text.trim());
    // The bar lies a quarter of the font's size above the formula's baseline.
    let y = y - size / 4.0;
    let fraction = TextSpan { text, x: left, end_x: right, y, end_y: y, glyph_x: Box::default(), ..above };
    spans.splice(start..end, [fraction]);
    Some(())
}

/// One span with the text of all, which stand on one line.
fn as_one(spans: Vec<TextSpan>) -> Option<TextSpan> {
    join_scripts(spans).into_iter().reduce(|mut joined, span| {
        let text = format!("{}{}", space_between(&joined, &span), span.text);
        append(&mut joined, &text, span.end_x);
        joined
    })
}

fn space_between(first: &TextSpan, second: &TextSpan) -> &'static str {
    if second.x - first.end_x > first.size * 0.2 { " " } else { "" }
}

/// Adds smaller text that is raised or lowered to the text that it follows.
fn join_scripts(spans: Vec<TextSpan>) -> Vec<TextSpan> {
    let mut joined: Vec<TextSpan> = Vec::new();
    // The baseline and the size of each script that is open on the last span, the innermost last.
    let mut open: Vec<(f32, f32)> = Vec::new();
    for mut span in spans {
        let Some(base) = joined.last_mut() else {
            joined.push(span);
            continue;
        };
        let is_upright = span.rotate == 0 && base.rotate == 0 && !span.vertical;
        // A subscript under a superscript starts where that one did.
        let earliest = if open.is_empty() { base.end_x - base.size / 2.0 } else { base.x };
        let follows = is_upright && (earliest..base.end_x + base.size / 2.0).contains(&span.x);
        let is_script_of = |(y, size): (f32, f32)| {
            span.size < size * 0.9 && (size * 0.1..size * 0.9).contains(&(span.y - y).abs())
        };
        let continued =
            open.iter().position(|(y, size)| (span.y - y).abs() < 0.3 && (span.size - size).abs() < 0.3);
        let levels = || [(base.y, base.size)].into_iter().chain(open.iter().copied()).enumerate();
        let parent = levels().filter(|(_, level)| is_script_of(*level)).last();
        match (continued, parent) {
            (Some(depth), _) if follows => {
                close(base, &mut open, depth + 1);
                append(base, &span.text, span.end_x);
            }
            (_, Some((depth, (y, _)))) if follows && !span.text.trim().is_empty() => {
                close(base, &mut open, depth);
                let (space, mark) = (space_between(base, &span), if span.y > y { '^' } else { '_' });
                append(base, &format!("{space}{mark}{{{}", span.text), span.end_x);
                open.push((span.y, span.size));
            }
            _ => {
                close(base, &mut open, 0);
                // TeX hangs a tall bracket or sign from its top, which would put it on a line of its own.
                let is_tall = span.text.starts_with(['∑', '∏', '⋃', '⋂', '∫', '√'])
                    || span.text.chars().all(|c| "()[]{}|".contains(c));
                let is_next = is_upright && (span.x - base.end_x).abs() < base.size;
                if is_tall && is_next && (0.0..base.size * 2.0).contains(&(span.y - base.y)) {
                    (span.y, span.end_y) = (base.y, base.y);
                }
                joined.push(span);
            }
        }
    }
    if let Some(last) = joined.last_mut() {
        close(last, &mut open, 0);
    }
    joined
}

/// Ends the open scripts but for the outer `depth`.
fn close(span: &mut TextSpan, open: &mut Vec<(f32, f32)>, depth: usize) {
    span.text += &"}".repeat(open.drain(depth..).count());
}

fn append(span: &mut TextSpan, text: &str, end_x: f32) {
    span.text += text;
    span.end_x = span.end_x.max(end_x);
    span.bbox.x1 = span.bbox.x1.max(end_x);
    // It holds a position for each character, or none.
    span.glyph_x = Box::default();
}
