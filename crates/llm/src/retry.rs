//! Which faults are tried again, how often, and after how long.

use std::time::Duration;

use crate::{Fault, FaultKind};

/// A server that asks for more than this is reported instead: the run can be resumed later.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

/// The failed attempts of one call.
#[derive(Default)]
pub(crate) struct Retries {
    failures: Vec<FaultKind>,
}

impl Retries {
    const MOST: usize = 8;

    /// The wait before the next attempt, or `None` to give up. `unit` is the first backoff.
    pub fn after(&mut self, fault: &Fault, unit: Duration) -> Option<Duration> {
        let allowed = match (fault.kind, fault.should_retry) {
            (_, Some(false)) => 0,
            (FaultKind::RateLimited, _) => 6,
            (FaultKind::Overloaded, _) => 4,
            (FaultKind::Broken, _) => 3,
            (FaultKind::Unreachable | FaultKind::Unusable, _) | (FaultKind::Rejected, Some(true)) => 2,
            (FaultKind::Silent, _) => 1,
            _ => 0,
        };
        let earlier = self.failures.iter().filter(|kind| **kind == fault.kind).count();
        self.failures.push(fault.kind);
        if earlier >= allowed || self.failures.len() > Self::MOST {
            return None;
        }
        match (fault.wait, fault.kind) {
            (Some(wait), _) => (wait <= LONGEST_WAIT).then_some(wait),
            // The server is well; only the answer was bad.
            (None, FaultKind::Unusable) => Some(Duration::ZERO),
            // Jitter keeps runs that failed together from returning together.
            (None, _) => Some((unit * (1 << earlier)).mul_f64(0.75 + fastrand::f64() / 2.0)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    fn waits(fault: &Fault) -> Vec<Duration> {
        let mut retries = Retries::default();
        std::iter::from_fn(|| retries.after(fault, SECOND)).collect()
    }

    #[test]
    fn the_backoff_doubles_and_ends() {
        let waits = waits(&Fault::new(FaultKind::Overloaded, ""));
        assert_eq!(waits.len(), 4);
        for (wait, middle) in waits.iter().zip([1.0, 2.0, 4.0, 8.0]) {
            assert!((0.75..=1.25).contains(&(wait.as_secs_f64() / middle)), "{waits:?}");
        }
    }

    #[test]
    fn the_server_has_the_last_word() {
        let limited = Fault::new(FaultKind::RateLimited, "");
        assert_eq!(waits(&Fault { wait: Some(SECOND * 36), ..limited.clone() }), [SECOND * 36; 6]);
        assert_eq!(waits(&Fault { wait: Some(SECOND * 3600), ..limited.clone() }), []);
        assert_eq!(waits(&Fault { should_retry: Some(false), ..limited }), []);
        let again = |kind| waits(&Fault { should_retry: Some(true), ..Fault::new(kind, "") }).len();
        assert_eq!((again(FaultKind::Rejected), again(FaultKind::NoCredit)), (2, 0));
    }
}
