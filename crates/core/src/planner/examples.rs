//! Evals that a prompt gives as examples: `"Where is my order?" should mention "tracking"`.

use regex::regex;

use super::words::{Gap, Span, Words};
use crate::spec::EvalSpec;

/// Words between a request and what is expected of its answer.
const EXPECTS: &str =
    "should must expect give return answer reply respond say mention contain produce output get";
/// Words that lead up to an example.
const LEADS_IN: &str = "for example instance e g test tests it with eval evals case cases check that when if the a \
    user customer i asks ask asked says given input question on and add include an examples";

pub(super) struct Example {
    pub span: Span,
    pub eval: EvalSpec,
}

pub(super) fn find(words: &Words) -> Vec<Example> {
    let quotes = quotes(words);
    let (mut found, mut rest) = (Vec::<Example>::new(), &quotes[..]);
    while let [(input, text), later @ ..] = rest {
        rest = later;
        let floor = found.last().map_or(0, |last| last.span.end);
        let leads_in = |&at: &usize| words.is(at, LEADS_IN);
        let start = (floor..input.start).rev().take_while(leads_in).last().unwrap_or(input.start);
        let start =
            (start..input.start).find(|&at| !words.is(at, "it and that a the")).unwrap_or(input.start);
        let is_announced = words
            .has(&(start..input.start), "example instance test eval ask given input question g")
            || (floor > 0 && start == floor)
            || words.gap(input.start) == Gap::Sentence
            || words.is(input.end, "should must");
        let end = words.end(input.end.min(words.len() - 1), Gap::Sentence);
        let expected = later.first().filter(|(next, _)| next.start < end && next.start - input.end <= 8);
        let between = input.end..expected.map_or(end, |(next, _)| next.start);
        let gap = &words.prompt[words.all[input.end - 1].bytes.end..];
        let is_arrow = between.is_empty() && gap.chars().take(8).any(|c| ">→".contains(c));
        let is_expected = is_arrow || (is_announced && words.has(&between, EXPECTS));
        let is_forbidden = between.clone().any(|at| words.is(at, "not never"));
        let input = text.to_string();
        match expected {
            Some((next, expect)) if is_expected && !is_forbidden => {
                found.push(Example {
                    span: start..next.end,
                    eval: EvalSpec { input, expect: expect.to_string(), judge: false },
                });
                rest = &later[1..];
            }
            _ if is_expected && words.has(&between, "should must expect") => {
                let end = expected.map_or(end, |(next, _)| next.end);
                let expect = crate::spec::names::sentence(&words.quoted(&(between.start..end)));
                found.push(Example { span: start..end, eval: EvalSpec { input, expect, judge: true } });
                rest = &later[usize::from(expected.is_some())..];
            }
            _ => {}
        }
    }
    found
}

/// The texts in quotation marks, with their words.
pub(super) fn quotes<'a>(words: &Words<'a>) -> Vec<(Span, &'a str)> {
    let marks = regex!(r#""([^"\n]+)"|“([^”\n]+)”|(?:^|[\s(])'([^\n]+?)'(?:$|[\s,.;:)])"#);
    let quote = |found: regex::Captures<'a>| {
        let text = found.iter().skip(1).flatten().next()?;
        let position = |byte: usize| words.all.partition_point(|word| word.bytes.start < byte);
        let span = position(text.start())..position(text.end());
        (!span.is_empty()).then_some((span, text.as_str().trim()))
    };
    marks.captures_iter(words.prompt).filter_map(quote).take(200).collect()
}
