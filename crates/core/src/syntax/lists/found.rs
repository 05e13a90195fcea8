//! Gathers the elements of lists into runs of about one size.

use std::ops::Range;

/// The start of an element.
#[derive(Clone, Copy)]
struct Boundary {
    offset: usize,
    /// [`Found::taken`] at that time.
    taken: usize,
}

#[derive(Default)]
pub(super) struct List {
    /// The start of the run that is being filled, and of the latest element.
    open: Option<(Boundary, Boundary)>,
    has_runs: bool,
}

pub(super) struct Found {
    size: usize,
    pub(super) runs: Vec<Range<usize>>,
    /// The bytes that are in runs.
    taken: usize,
}

impl Found {
    pub(super) fn new(size: usize) -> Self {
        Self { size, runs: Vec::new(), taken: 0 }
    }

    pub(super) fn element(&mut self, list: &mut List, offset: usize) {
        let mut here = Boundary { offset, taken: self.taken };
        let mut start = list.open.map_or(here, |(start, _)| start);
        if self.take(start, here, self.size) {
            here.taken = self.taken;
            (start, list.has_runs) = (here, true);
        }
        list.open = Some((start, here));
    }

    pub(super) fn close(&mut self, lists: &mut [List]) {
        for list in lists.iter_mut().rev() {
            if let List { open: Some((start, last)), has_runs: true } = std::mem::take(list) {
                self.take(start, last, 1);
            }
        }
    }

    fn take(&mut self, start: Boundary, end: Boundary, least: usize) -> bool {
        let own = (end.offset - start.offset).saturating_sub(end.taken - start.taken);
        if own >= least {
            self.runs.push(start.offset..end.offset);
            self.taken += own;
        }
        own >= least
    }
}
