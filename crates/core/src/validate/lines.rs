//! Places in a file's text. No answer takes longer for a longer file or line.

use std::cell::OnceCell;
use std::collections::HashSet;

const BLOCK_BYTES: usize = 256;

/// Most files have no finding, so each index is made when it is first needed.
pub(super) struct Lines<'a> {
    text: &'a str,
    starts: OnceCell<Vec<usize>>,
    /// The characters before each block of bytes.
    characters: OnceCell<Vec<usize>>,
    excused: OnceCell<HashSet<usize>>,
}

fn characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| !matches!(byte, 0x80..0xc0)).count()
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, starts: OnceCell::new(), characters: OnceCell::new(), excused: OnceCell::new() }
    }

    /// The line number at a byte offset, and the offset at which that line starts.
    pub fn line_at(&self, offset: usize) -> (usize, usize) {
        let starts = self.starts.get_or_init(|| {
            std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (line, starts[line - 1])
    }

    /// The line and the column, counted from 1.
    pub fn place(&self, offset: usize) -> (u32, u32) {
        let offset = self.text.floor_char_boundary(offset);
        let (line, start) = self.line_at(offset);
        (line as u32, (self.characters_before(offset) - self.characters_before(start) + 1) as u32)
    }

    fn characters_before(&self, offset: usize) -> usize {
        let bytes = self.text.as_bytes();
        let blocks = self.characters.get_or_init(|| {
            let sums = bytes.chunks(BLOCK_BYTES).scan(0, |sum, block| {
                *sum += characters(block);
                Some(*sum)
            });
            std::iter::once(0).chain(sums).collect()
        });
        blocks[offset / BLOCK_BYTES] + characters(&bytes[offset - offset % BLOCK_BYTES..offset])
    }

    /// Whether the author has marked this line as looked at, in the way that Bandit or Ruff reads.
    pub fn is_excused(&self, offset: usize) -> bool {
        let excused = self.excused.get_or_init(|| {
            let marks = self.text.match_indices("# nosec").chain(self.text.match_indices("# noqa: S"));
            marks.map(|(at, _)| self.line_at(at).0).collect()
        });
        excused.contains(&self.line_at(offset).0)
    }
}
