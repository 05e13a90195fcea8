//! What to try next while a project fails, decided from the rounds so far.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Move {
    /// Give the failure to the Debugger.
    Debug,
    /// Write the files concerned again, without sight of the failed code.
    Rewrite,
    /// Put the failing tests to the judge, since two separate implementations fail them. Debug if they stand.
    Appeal,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    /// The best attempt so far, or a test was amended.
    Better,
    NoBetter,
    /// The agent offered nothing, so asking it the same again is pointless.
    Nothing,
    /// It offered code that had been tried already.
    Repeat,
}

/// `None` when nothing is left to try. A failing example of the user's shows that the code is wrong, not a test.
pub fn next_move(rounds: &[(Move, Progress)], an_example_fails: bool) -> Option<Move> {
    let stalled = rounds.rsplit(|(_, progress)| *progress == Progress::Better).next().unwrap_or_default();
    let has_tried = |wanted| stalled.iter().any(|(tried, _)| *tried == wanted);
    let repeats = stalled.iter().filter(|(_, progress)| *progress == Progress::Repeat).count();
    match stalled {
        // Even a fresh start led to known code. Only the judge can still change anything.
        [.., (Move::Rewrite, Progress::Repeat)] if an_example_fails => None,
        _ if repeats > 1 && (an_example_fails || has_tried(Move::Appeal)) => None,
        [] | [(_, Progress::NoBetter)] => Some(Move::Debug),
        _ if an_example_fails || !has_tried(Move::Rewrite) => Some(Move::Rewrite),
        _ if !has_tried(Move::Appeal) => Some(Move::Appeal),
        [.., (Move::Appeal, Progress::NoBetter)] => Some(Move::Debug),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::Move::{Appeal, Debug, Rewrite};
    use super::Progress::{Better, NoBetter, Nothing, Repeat};
    use super::*;

    #[test]
    fn repair_escalates_while_it_stalls_and_starts_again_after_progress() {
        let table: [(&[Progress], bool, &[Move]); 9] = [
            (&[NoBetter; 8], false, &[Debug, Debug, Rewrite, Appeal, Debug]),
            (&[Nothing; 8], false, &[Debug, Rewrite, Appeal]),
            (&[Better; 3], false, &[Debug; 3]),
            (
                &[NoBetter, NoBetter, Better, Nothing, Nothing],
                false,
                &[Debug, Debug, Rewrite, Debug, Rewrite],
            ),
            (&[Nothing, NoBetter, Better, NoBetter], false, &[Debug, Rewrite, Appeal, Debug]),
            (&[NoBetter; 6], true, &[Debug, Debug, Rewrite, Rewrite, Rewrite, Rewrite]),
            (&[Repeat; 8], true, &[Debug, Rewrite]),
            (&[Repeat; 8], false, &[Debug, Rewrite, Appeal]),
            (&[NoBetter, Repeat, NoBetter, Repeat, Repeat], true, &[Debug, Debug, Rewrite, Rewrite]),
        ];
        for (results, an_example_fails, expected) in table {
            let mut rounds = Vec::new();
            for progress in results {
                rounds.extend(next_move(&rounds, an_example_fails).map(|next| (next, *progress)));
            }
            assert_eq!(Vec::from_iter(rounds.iter().map(|(made, _)| *made)), expected, "{results:?}");
        }
    }
}
