//! Runs commands, and kills them at random moments.
//!
//! A timer can land anywhere, but seldom between two renames or inside a commit. So most kills are made by
//! strace, just before a randomly chosen one of the system calls that change a disk.

use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt as _;
use std::process::{Output, Stdio};
use std::time::{Duration, Instant};

use fastrand::Rng;
use tenon_tests::{Home, binary};

const CHANGES: &str = "trace=/^(p?write|f(data)?sync|ftruncate|rename|link|unlink|mkdir|rmdir)";

/// What is known of one kind of command, from the last time that it ran to its end.
#[derive(Default)]
struct Habits {
    length: Duration,
    /// How often a thread made each system call.
    calls: BTreeMap<String, u32>,
}

pub struct Killer {
    rng: Rng,
    habits: BTreeMap<&'static str, Habits>,
    pub kills: BTreeMap<&'static str, u64>,
}

impl Killer {
    pub fn new(rng: Rng) -> Self {
        Self { rng, habits: BTreeMap::new(), kills: BTreeMap::new() }
    }

    pub fn total(&self) -> u64 {
        self.kills.values().sum()
    }

    /// Whether the command was acknowledged. Any end but that or the kill is a failure.
    pub fn run(&mut self, home: &Home, kind: &'static str, args: &[&str]) -> bool {
        let (habits, mut rng) = (self.habits.entry(kind).or_default(), self.rng.fork());
        let ended = match rng.u32(..8) {
            _ if habits.calls.is_empty() => habits.trace(home, args, None),
            // Some must finish, or there would be nothing to lose.
            0 => habits.trace(home, args, None),
            1..6 => habits.trace(home, args, Some(&mut rng)),
            _ => habits.time(home, args, rng.f64()),
        };
        let was_killed = ended.status.signal() == Some(9);
        assert!(was_killed || ended.status.success(), "{args:?}: {}", String::from_utf8_lossy(&ended.stderr));
        *self.kills.entry(kind).or_default() += u64::from(was_killed);
        !was_killed
    }
}

impl Habits {
    fn time(&self, home: &Home, args: &[&str], share: f64) -> Output {
        let mut process = home.command(args).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        std::thread::sleep(self.length.mul_f64(share));
        process.kill().unwrap();
        process.wait_with_output().unwrap()
    }

    fn trace(&mut self, home: &Home, args: &[&str], kill: Option<&mut Rng>) -> Output {
        let mut strace = home.program("strace");
        strace.args(["-f", "-qq", "-o", "calls.log", "-e", CHANGES]);
        if let Some(rng) = kill {
            let (call, times) = rng.choice(&self.calls).unwrap();
            strace.args(["-e", &format!("inject={call}:signal=KILL:when={}", rng.u32(1..=*times))]);
        }
        let start = Instant::now();
        let ended = strace.arg(binary("tenon")).args(args).output().expect("this test needs strace");
        if ended.status.success() {
            *self = Self { length: start.elapsed(), calls: count_calls(&home.read("calls.log")) };
        }
        ended
    }
}

/// A line of the log begins `THREAD CALL(`.
fn count_calls(log: &str) -> BTreeMap<String, u32> {
    let (mut by_thread, mut most) = (BTreeMap::new(), BTreeMap::new());
    for (start, _) in log.lines().filter_map(|line| line.split_once('(')) {
        if let [thread, call] = start.split_whitespace().collect::<Vec<_>>()[..] {
            let times = by_thread.entry((thread, call)).and_modify(|times| *times += 1).or_insert(1);
            most.entry(call.to_owned()).and_modify(|most| *most = u32::max(*most, *times)).or_insert(1);
        }
    }
    most
}
