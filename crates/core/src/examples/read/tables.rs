//! Examples in tables, and in pairs of `Input:` and `Output:` lines.

use itertools::Itertools as _;
use regex::regex;

use super::Reader;
use crate::examples::compare::{ExpectedError, is_vague};
use crate::examples::literal::{Call, Literal, is_among, is_plain, quoted};
use crate::text::{folded, words};

/// The cells of a line, with its number.
type Row = (usize, Vec<String>);

const RESULT_HEADINGS: &str =
    "answer expect expected gives out output result results return returns should want";
const INPUT_HEADINGS: &str = "arg args argument arguments in input inputs";
/// Columns that hold neither an argument nor the right result.
const OTHER_HEADINGS: &str = "actual because case comment comments current currently description explanation got \
    note notes now reason remark remarks today why";
/// The first of these that a row has divides its cells.
const SEPARATORS: [&str; 8] = ["|", "\t", "->", "=>", "→", "  ", ",", ";"];

/// A cell that stands for many values: `90-100`, `< 0`, `otherwise`.
fn is_rule(cell: &str) -> bool {
    let rule = regex!(
        r"(?ix) ^[<>≤≥(…] | ^\.\.\. | ^-?[\d.]+\ ?(-|–|to|\.\.=?)\ ?-?[\d.]+$ | ^[\d.]+\+$ | \ [<>≤≥]=?\ | ^\w\ ?[-+*/%]\ ?\d
        | ^(an?|the)\ (\w+\ )?(string|text|number|list|input|value|integer)
        | \b(otherwise|else|other|any|anything|empty|negative|positive|multiples?|divisible|above|below|under|over|than|between)\b.*\d
        | \d.*\b(more|less|above|below|up|over|higher|lower)$ | ^(otherwise|else|others?|negative|positive|odd|even|empty\ \w+|any(thing)?\ \w+)$"
    );
    rule.is_match(cell)
}

impl<'a> Reader<'a> {
    pub(super) fn tables(&mut self) {
        self.find_mentions();
        let mut start = 0;
        while start < self.lines.len() {
            let first = self.lines[start];
            let separator = SEPARATORS.into_iter().find(|separator| cells(first, separator).len() > 1);
            let mut rows = Vec::new();
            for (number, line) in self.lines.iter().enumerate().skip(start) {
                let Some(row) = separator.map(|separator| cells(line, separator)) else { break };
                if line.contains("--") && line.chars().all(|c| "-=|+: \t".contains(c)) {
                    continue;
                } else if row.len() != rows.first().map_or(row.len(), |(_, first): &(_, Vec<_>)| first.len())
                {
                    break;
                }
                rows.push((number, row));
            }
            // Without lines between its cells, the first row may be a sentence above the table.
            let before = self.found.len();
            if let Some(separator) = separator.filter(|_| !rows.is_empty()) {
                for (part, function) in self.by_function(&rows) {
                    self.table(&part, separator, function);
                }
            }
            let is_read = self.found.len() > before || separator == Some("|");
            start = rows.last().filter(|_| is_read || rows.len() > 3).map_or(start, |(last, _)| *last) + 1;
        }
    }

    /// One table for each function, if a column names the functions or each has a column of its own.
    fn by_function(&self, rows: &[Row]) -> Vec<(Vec<Row>, Option<&'a str>)> {
        let (head, body) = (&rows[0], &rows[1..]);
        let without = |(line, row): &Row, dropped: &[usize]| {
            let kept = row.iter().enumerate().filter(|(at, _)| !dropped.contains(at));
            (*line, kept.map(|(_, cell)| cell.clone()).collect())
        };
        let heads_function =
            |at: &usize| head.1[*at].split_once('(').is_some_and(|(name, _)| self.function(name).is_some());
        let own = Vec::from_iter((1..head.1.len()).filter(heads_function));
        if is_among(&head.1[0], "function method")
            && body.iter().all(|(_, row)| self.plain_call(&row[0]).is_none())
        {
            let part = |group: &[Row]| {
                let part = [head].into_iter().chain(group).map(|row| without(row, &[0]));
                Some((part.collect(), Some(self.function(&group[0].1[0])?)))
            };
            body.chunk_by(|a, b| a.1[0] == b.1[0]).filter_map(part).collect()
        } else if own.len() > 1 {
            let part = |at: &usize| {
                let others = Vec::from_iter(own.iter().copied().filter(|other| other != at));
                (rows.iter().map(|row| without(row, &others)).collect(), None)
            };
            own.iter().map(part).collect()
        } else {
            vec![(rows.to_vec(), None)]
        }
    }

    fn table(&mut self, rows: &[Row], separator: &str, function: Option<&'a str>) {
        let (start, first) = &rows[0];
        let is_arrow = ["->", "=>", "→"].contains(&separator);
        let has_call = |row: &[String]| row.iter().position(|cell| self.plain_call(cell).is_some());
        let has_headings = has_call(first).is_none() && !first.iter().any(|cell| is_plain(cell));
        let (headings, body) = if has_headings { (&first[..], &rows[1..]) } else { (&[][..], rows) };
        let is = |at: usize, list| {
            headings.get(at).is_some_and(|heading| words(heading).any(|word| is_among(word, list)))
        };
        let columns: Vec<_> = (0..first.len())
            .filter(|at| !is(*at, OTHER_HEADINGS) && headings.get(*at).is_none_or(|heading| heading != "#"))
            .collect();
        let titled = ["expected should want", RESULT_HEADINGS]
            .into_iter()
            .find_map(|list| columns.iter().copied().rfind(|at| is(*at, list)));

        let (calls, result): (Vec<_>, _) = if let Some(at) = body.iter().find_map(|(_, row)| has_call(row)) {
            let after: Vec<_> = columns.iter().copied().filter(|other| *other > at).collect();
            // A call and an arrow are read as a sentence, and so are calls with commas between them.
            let is_clear = after.len() == 1
                && (!has_headings && separator == "|"
                    || is_plain(&body[0].1[after[0]]) && has_headings
                    || body.iter().all(|(_, row)| is_plain(&row[after[0]])) && rows.len() > 1 && at == 0);
            let Some(result) = titled
                .or(after.first().copied().filter(|_| is_clear))
                .filter(|result| *result != at && !is_arrow)
            else {
                return;
            };
            (body.iter().map(|(_, row)| self.plain_call(&row[at]).map(|_| row[at].clone())).collect(), result)
        } else {
            let named = columns.iter().rev().find_map(|at| {
                let heading = headings.get(*at)?;
                Some((*at, self.function(heading.split('(').next()?).filter(|_| *at > 0)?))
            });
            let Some(function) =
                function.or(named.map(|(_, function)| function)).or_else(|| self.subject(*start, headings))
            else {
                return;
            };
            let parameters = self.parameters(function);
            let of_parameter = |name: &String| {
                let is_its = |at: &usize| headings.get(*at).is_some_and(|heading| is_named(name, heading));
                columns.iter().copied().find(is_its)
            };
            let by_name: Option<Vec<_>> = match parameters {
                // The last parameters may have defaults.
                [] => Some(self.declared[function].iter().map_while(of_parameter).collect()),
                _ => parameters.iter().map(of_parameter).collect(),
            };
            let by_name = by_name.filter(|found| !found.is_empty());
            let is_announced =
                self.lead(*start).to_lowercase().replace("for example,", "").contains("example");
            let last = columns
                .last()
                .copied()
                .filter(|_| is_announced && (by_name.is_some() || is_arrow && !has_headings));
            let Some(result) = named.map(|(at, _)| at).or(titled).or(last) else { return };
            let others: Vec<_> = columns.iter().copied().filter(|at| *at != result).collect();
            let is_input = others.len() == 1 && (is(others[0], INPUT_HEADINGS) || !has_headings);
            let fits = parameters.is_empty() || parameters.len() == others.len();
            let inputs = match by_name {
                Some(inputs) if inputs.len() == others.len() && !inputs.contains(&result) => inputs,
                _ if is_input || fits && (named.is_some() || is_announced || is(result, "expected")) => {
                    others
                }
                _ => return,
            };
            let is_list = is_input && parameters.len() != 1;
            let values_of = |(place, at): (usize, &usize)| {
                let takes_text = self.declared[function].get(place).and_then(|it| takes_text(it));
                arguments(&column(body, *at), is_list, has_headings, takes_text)
            };
            let values: Vec<_> = inputs.iter().enumerate().map(values_of).collect();
            // `f(n)` is a call whose argument is no value, and not a text to be passed to `f`.
            let is_call =
                |cell: &str| cell.starts_with(char::is_alphabetic) && !self.mentioned(cell).is_empty();
            let call = |row: usize| {
                if inputs.iter().any(|at| is_call(&body[row].1[*at])) {
                    return None;
                }
                let row: Option<Vec<_>> = values.iter().map(|column| column[row].clone()).collect();
                Some(format!("{function}({})", row.filter(|row| !row.is_empty())?.join(", ")))
            };
            ((0..body.len()).map(call).collect(), result)
        };
        for (((line, _), call), result) in body.iter().zip(calls).zip(results(&column(body, result))) {
            if let (Some(call), Some(result)) = (call, result) {
                self.add(*line, &call, &result, true);
            }
        }
    }

    /// `Input: a = 1, b = 2`, and then `Output: 3`.
    pub(super) fn labelled(&mut self) {
        let pair = regex!(
            r"(?im)\A\W*input\b[^:\n]*:[ *`]*(.+?)[-\s,;|=>→*`]+(?:output|expected|result)\b[^:\n]*:[ *`]*(.+?)[ *`]*$"
        );
        for number in 0..self.lines.len() {
            let text = self.lines[number..self.lines.len().min(number + 3)].join("\n");
            if self.lines[number].contains(':')
                && let Some((_, [input, result])) = pair.captures(&text).map(|found| found.extract())
                && is_plain(result)
                && let Some(call) =
                    self.subject(number + 1, &[]).map(|function| format!("{function}({input})"))
                && let Some(parsed) = Call::parse(&call).filter(|call| !call.arguments.is_empty())
            {
                let values: Vec<_> = parsed.arguments.iter().map(|argument| argument.text).collect();
                // The names are kept only where they are known to be the parameters'.
                let parameters = self.parameters(parsed.path);
                let has_names = parsed.arguments.iter().all(|argument| {
                    argument.name.is_some_and(|name| parameters.iter().any(|known| is_named(known, name)))
                });
                let call =
                    if has_names { call.clone() } else { format!("{}({})", parsed.path, values.join(", ")) };
                self.add(number, &call, result, true);
            }
        }
    }

    /// The lines that introduce the one at `start`.
    fn lead(&self, start: usize) -> String {
        let above = self.lines[..start].iter().rev().filter(|line| line.contains(char::is_alphabetic));
        above.take(2).join("\n")
    }

    /// The function that the line at `start` is about: the one last mentioned, else the only one. Of several, it is
    /// the one whose parameters are among the `headings`.
    fn subject(&self, start: usize, headings: &[String]) -> Option<&'a str> {
        let fits = |function: &&&str| {
            let parameters = self.signatures.get(*function).unwrap_or(&self.declared[**function]);
            !parameters.is_empty()
                && parameters.iter().all(|name| headings.iter().any(|heading| is_named(name, heading)))
        };
        match self.mentions[..self.mentions.partition_point(|(line, _)| *line < start)].last() {
            Some((_, found)) if found.len() == 1 => Some(found[0]),
            Some((_, found)) => {
                found.iter().find(fits).copied().filter(|_| found.iter().filter(fits).count() == 1)
            }
            None => self.functions.values().next().copied().filter(|_| self.functions.len() == 1),
        }
    }

    /// Notes where functions are mentioned, and the first signature of each.
    fn find_mentions(&mut self) {
        for (number, line) in self.lines.iter().enumerate() {
            // A title needs no brackets: "## fee", "Examples for fee:".
            let title = line
                .rsplit(". ")
                .next()
                .filter(|end| end.starts_with('#') || end.contains("xamples") && end.ends_with(':'));
            let titled =
                Vec::from_iter(title.into_iter().flat_map(words).filter_map(|word| self.function(word)));
            let found = if titled.len() == 1 { titled } else { self.mentioned(line) };
            self.mentions.extend((!found.is_empty()).then_some((number, found)));
            for (at, _) in line.match_indices('(') {
                let Some(function) = words(&line[..at]).next_back().and_then(|name| self.function(name))
                else {
                    continue;
                };
                let parts = cells(line[at + 1..].split(')').next().unwrap_or_default(), ",");
                if parts.iter().all(|part| part.starts_with(char::is_alphabetic) && !is_plain(part)) {
                    self.signatures.entry(function).or_insert(parts);
                }
            }
        }
    }

    fn parameters(&self, function: &str) -> &[String] {
        self.signatures.get(function).map_or(&[], Vec::as_slice)
    }
}

/// Whether a parameter, as a signature has it, has this name. Its type may stand before or after the name.
fn is_named(parameter: &str, name: &str) -> bool {
    words(parameter.split([':', '=']).next().unwrap_or_default()).any(|word| folded(word) == folded(name))
}

/// Whether a parameter, as `name: type`, is declared as text or as a number. `None` if as neither.
fn takes_text(parameter: &str) -> Option<bool> {
    let plain = regex!(
        r"(?i): *(?:optional\[|option<)?(?:&(?:'\w+ )?)?(\w+)[\]>?]?(?: *\| *(?:none|null|undefined))*$"
    );
    let kind = plain.captures(parameter)?.get(1)?.as_str();
    let is_number =
        regex!(r"(?i)^((u?int|float|[iuf])\d*|[iu]size|number|integer|long|double)$").is_match(kind);
    (is_number || is_among(kind, "str string")).then_some(!is_number)
}

/// Divides a line wherever `separator` is outside quotes, brackets and backticks.
fn cells(line: &str, separator: &str) -> Vec<String> {
    let line = line.trim().trim_start_matches("- ").trim_start_matches("* ");
    let line = if separator == "|" {
        line.strip_prefix('|').map_or(line, |rest| rest.strip_suffix('|').unwrap_or(rest))
    } else {
        line
    };
    let (mut found, mut start, mut depth, mut quote, mut previous) = (Vec::new(), 0, 0_usize, None, ' ');
    for (at, c) in line.char_indices() {
        match quote {
            _ if previous == '\\' || at < start => {}
            Some(open) => quote = quote.filter(|_| c != open),
            None if "\"'`".contains(c) && !previous.is_alphanumeric() && line[at + 1..].contains(c) => {
                quote = Some(c)
            }
            None if "([{".contains(c) && separator != "|" => depth += 1,
            None if ")]}".contains(c) => depth = depth.saturating_sub(1),
            None if depth == 0 && line[at..].starts_with(separator) => {
                found.push(&line[start..at]);
                start = at + separator.len();
            }
            None => {}
        }
        previous = c;
    }
    found.push(&line[start..]);
    found.retain(|cell| separator != "  " || !cell.trim().is_empty());
    let tidy = |cell: &str| {
        cell.trim().trim_start_matches("**").trim_end_matches("**").trim_matches('`').replace("\\|", "|")
    };
    found.into_iter().map(tidy).collect()
}

fn column(rows: &[Row], at: usize) -> Vec<&str> {
    rows.iter().map(|(_, row)| row[at].as_str()).collect()
}

fn is_number(cell: &str) -> bool {
    matches!(Literal::parse(cell), Some(Literal::Number(_)))
}

/// Text without quotes that may be a value.
fn is_bare(cell: &str) -> bool {
    !is_plain(cell) && !is_vague(cell) && !is_rule(cell)
}

/// A column's cells as arguments. Bare cells are descriptions, unless the parameter takes text or, with no such
/// type to go by, most of the column is bare.
fn arguments(
    cells: &[&str],
    may_be_list: bool,
    may_be_bare: bool,
    takes_text: Option<bool>,
) -> Vec<Option<String>> {
    let is_given = |cell: &str| {
        is_plain(cell) || may_be_list && !cell.is_empty() && Call::parse(&format!("f({cell})")).is_some()
    };
    let bare = cells.iter().filter(|cell| !is_given(cell) && is_bare(cell)).count();
    let has_quotes = cells.iter().any(|cell| is_plain(cell) && cell.starts_with(['"', '\'', '[', '{']));
    let is_mostly_bare =
        may_be_bare && bare > 0 && bare >= cells.iter().filter(|cell| is_given(cell)).count();
    let is_text = !has_quotes && takes_text.unwrap_or(is_mostly_bare);
    let argument = |cell: &&str| match is_given(cell) {
        true if !(is_text && is_number(cell)) => Some((*cell).to_owned()),
        is_given => (is_text && (is_given || is_bare(cell))).then(|| quoted(cell)),
    };
    cells.iter().map(argument).collect()
}

/// A column's cells as results. Digits among bare words are text too.
fn results(cells: &[&str]) -> Vec<Option<String>> {
    let is_text = |cell: &str| is_bare(cell) && ExpectedError::parse(cell).is_none();
    let has_text = cells
        .iter()
        .any(|cell| is_text(cell) && !cell.contains([' ', '(']) && !is_among(cell, "inf infinity nan"));
    let result = |cell: &&str| match super::prose::value(cell) {
        _ if has_text && is_number(cell) => Some(quoted(cell)),
        // A remark may follow the value.
        Some((value, rest)) if rest.is_empty() || rest.trim_start_matches('`').starts_with(" (") => {
            Some(value.to_owned())
        }
        _ => is_bare(cell).then(|| cell.replace('`', "")),
    };
    cells.iter().map(result).collect()
}
