//! Decides which mutants to try. Which are judged does not depend on which run ends first.

mod attempt;
mod controls;
mod trial;

use tenon_core::verdict::{FileMutant, MutantScore, Mutants, Stretch};

use self::attempt::{Attempt, Fate};
pub(super) use self::trial::Trial;
use crate::Result;

/// Of a change's functions that nothing else shows to be run, at most this many are made to raise.
const MAX_RAISING: usize = 30;

/// The score, and the changed code that no test runs. `None` if the real code does not pass when it is run as the
/// mutants are: then something other than a mutant may have failed the tests.
pub(super) async fn score(
    mut trial: Trial<'_>,
    mutants: &Mutants,
) -> Result<Option<(MutantScore, Vec<Stretch>)>> {
    let (mut attempts, mut wanted) = (Vec::<Attempt>::new(), 0);
    let mut waiting = mutants.first.iter();
    while wanted < tally(&attempts).sample() {
        wanted = tally(&attempts).sample();
        if !mutants.first.is_empty() {
            let count = mutants.first.len().min(wanted as usize);
            trial.tell(&format!("Trying {count} of {} possible mutants", mutants.total));
        }
        // One that does not compile is replaced by the next.
        while waiting.len() > 0
            && let Some(lacking @ 1..) = wanted.checked_sub(tally(&attempts).tried)
        {
            let first = attempts.len();
            attempts.extend(waiting.by_ref().take(lacking as usize).map(|mutant| trial.attempt(mutant)));
            trial.run(&mut attempts[first..]).await?;
        }
        if !trial.confirm_catches(&mut attempts).await? {
            return Ok(None);
        }
        confirm_hangs(&mut trial, &mut attempts).await?;
    }

    let mut stretches = trial.evaluation.stretches();
    let is_short =
        !tally(&attempts).suffices() || stretches.iter().any(|it| it.ran(&trial.coverage) == Some(false));
    if is_short && !trial.confirm_survivors(&mut attempts).await? {
        return Ok(None);
    }
    stretches.retain(|it| !attempts.iter().any(|attempt| attempt.is_caught() && it.holds(&attempt.mutant)));
    let unreached = unreached(&mut trial, stretches, &attempts).await?;
    Ok(unreached.map(|unreached| (tally(&attempts), unreached)))
}

fn tally(attempts: &[Attempt]) -> MutantScore {
    let survivors: Vec<_> =
        attempts.iter().filter(|it| it.fate == Fate::Survived).map(|it| it.mutant.survivor()).collect();
    let caught = attempts.iter().filter(|it| it.is_caught()).count() as u32;
    MutantScore { tried: caught + survivors.len() as u32, caught, survivors }
}

/// A busy machine must not verify weak tests, so hangs that decide the result are given longer.
async fn confirm_hangs(trial: &mut Trial<'_>, attempts: &mut [Attempt]) -> Result<()> {
    loop {
        let (score, hung) = (tally(attempts), attempts.iter().filter(|it| it.is_doubtful_hang()).count());
        let certain = MutantScore { caught: score.caught - hung as u32, ..score.clone() };
        if (certain.suffices(), certain.sample()) == (score.suffices(), score.sample()) {
            return Ok(());
        }
        attempts
            .iter_mut()
            .filter(|it| it.is_doubtful_hang())
            .take(trial.width())
            .for_each(Attempt::wait_longest);
        trial.run(attempts).await?;
    }
}

/// Of the stretches in which no mutant was caught, those that no test runs. Where the coverage does not tell, a
/// function is made to raise. `None` as for [`score`].
async fn unreached(
    trial: &mut Trial<'_>,
    stretches: Vec<Stretch>,
    attempts: &[Attempt],
) -> Result<Option<Vec<Stretch>>> {
    let (known, unknown): (Vec<_>, Vec<_>) =
        stretches.into_iter().partition(|it| it.ran(&trial.coverage).is_some());
    let mut unreached: Vec<_> =
        known.into_iter().filter(|it| it.ran(&trial.coverage) == Some(false)).collect();
    let earlier = |mutant: &FileMutant| attempts.iter().find(|it| it.mutant == *mutant).cloned();
    let functions = unknown.into_iter().filter_map(|stretch| {
        let raising = stretch.raising.as_ref().map(|it| earlier(it).unwrap_or_else(|| trial.attempt(it)))?;
        Some((stretch, raising))
    });
    let (functions, mut raising): (Vec<_>, Vec<_>) = functions.take(MAX_RAISING).unzip();
    trial.run(&mut raising).await?;
    if !trial.confirm_catches(&mut raising).await? {
        return Ok(None);
    }
    unreached.extend(
        functions.into_iter().zip(raising).filter(|(_, it)| it.fate == Fate::Survived).map(|(it, _)| it),
    );
    Ok(Some(unreached))
}
