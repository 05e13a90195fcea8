//! Cuts a large file into pieces that parse on their own.
//!
//! A parser's tree takes up to 200 times the memory of its text, so no parser is given a large file whole.
//! A piece is the file with its long lists shortened, but for one run of elements: the run, in the least
//! context that gives it its meaning. Every byte is in the run of exactly one piece.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use super::{languages, lists};

const RUN_BYTES: usize = 16_000;
/// With their context, the pieces of a file may come to this many times its size.
const MAX_OVERHEAD: usize = 6;

/// A file's runs, each before those that are nested in it. The first is the whole file.
pub struct Pieces<'a> {
    text: &'a str,
    runs: Vec<Run>,
}

struct Run {
    range: Range<usize>,
    outer: Option<usize>,
    nested: Vec<usize>,
}

pub struct Piece<'a> {
    pub text: Cow<'a, str>,
    /// The part of the file that this piece answers for, less the runs nested in it.
    pub run: Range<usize>,
    /// Where each unbroken stretch starts, in the piece and in the file.
    stretches: Vec<(usize, usize)>,
}

impl<'a> Pieces<'a> {
    pub fn whole(text: &'a str) -> Self {
        Self::from_runs(text, Vec::new())
    }

    pub fn of(path: &str, text: &'a str) -> Self {
        let mut size = RUN_BYTES;
        while size * 2 < text.len() {
            let pieces = Self::of_size(path, text, size);
            if pieces.total_bytes() <= MAX_OVERHEAD * text.len() {
                return pieces;
            }
            // Each piece repeats a large context, so there have to be fewer.
            size *= 4;
        }
        Self::whole(text)
    }

    pub(super) fn of_size(path: &str, text: &'a str, size: usize) -> Self {
        let runs = languages::of(path).map(|(_, dialect)| lists::runs(text, &dialect.lexicon, size));
        Self::from_runs(text, runs.unwrap_or_default())
    }

    fn from_runs(text: &'a str, mut ranges: Vec<Range<usize>>) -> Self {
        ranges.retain(|range| text.get(range.clone()).is_some());
        ranges.sort_by_key(|range| (range.start, Reverse(range.end)));
        let mut runs = vec![Run { range: 0..text.len(), outer: None, nested: Vec::new() }];
        for range in ranges {
            let index = runs.len();
            let mut around = std::iter::successors(Some(index - 1), |run| runs[*run].outer);
            let outer = around.find(|run| range.end <= runs[*run].range.end).unwrap_or_default();
            runs[outer].nested.push(index);
            runs.push(Run { range, outer: Some(outer), nested: Vec::new() });
        }
        Self { text, runs }
    }

    fn total_bytes(&self) -> usize {
        let mut sizes: Vec<usize> = Vec::new();
        for run in &self.runs {
            let nested: usize = run.nested.iter().map(|nested| self.runs[*nested].range.len()).sum();
            sizes.push(run.range.len() - nested + run.outer.map_or(0, |outer| sizes[outer]));
        }
        sizes.into_iter().sum()
    }

    pub fn is_whole(&self) -> bool {
        self.runs.len() == 1
    }

    pub fn iter(&self) -> impl Iterator<Item = Piece<'a>> {
        (0..self.runs.len()).map(|index| self.get(index))
    }

    /// The runs that the piece at `index` leaves out of its own, in order, each with its piece's index.
    pub(super) fn holes(&self, index: usize) -> impl Iterator<Item = (usize, &Range<usize>)> {
        self.runs[index].nested.iter().map(|nested| (*nested, &self.runs[*nested].range))
    }

    pub(super) fn get(&self, index: usize) -> Piece<'a> {
        let run = self.runs[index].range.clone();
        if self.is_whole() {
            return Piece { text: self.text.into(), run, stretches: vec![(0, 0)] };
        }
        let kept: Vec<usize> = std::iter::successors(Some(index), |run| self.runs[*run].outer).collect();
        let holes = kept.iter().flat_map(|run| self.holes(*run)).filter(|(hole, _)| !kept.contains(hole));
        let mut holes: Vec<_> = holes.map(|(_, range)| range.clone()).collect();
        holes.sort_by_key(|hole| hole.start);
        holes.push(self.text.len()..self.text.len());
        let (mut text, mut stretches, mut done) = (String::new(), Vec::new(), 0);
        for hole in holes {
            if hole.start > done || stretches.is_empty() {
                stretches.push((text.len(), done));
                text.push_str(&self.text[done..hole.start]);
            }
            done = hole.end;
        }
        Piece { text: text.into(), run, stretches }
    }
}

impl Piece<'_> {
    /// The offset in the file of the byte at `offset`.
    pub fn in_file(&self, offset: usize) -> usize {
        let (own, file) = self.stretches[self.stretches.partition_point(|(own, _)| *own <= offset) - 1];
        file + (offset - own)
    }

    /// Whether `range` is so close to a place where text was left out, that a wrong cut may be what broke it.
    pub(super) fn is_near_cut(&self, range: Range<usize>) -> bool {
        const NEAR: usize = 200;
        self.stretches[1..].iter().any(|(cut, _)| range.start <= cut + NEAR && *cut <= range.end + NEAR)
    }

    pub fn range_in_file(&self, range: Range<usize>) -> Range<usize> {
        let start = self.in_file(range.start);
        start..if range.is_empty() { start } else { self.in_file(range.end - 1) + 1 }
    }
}
