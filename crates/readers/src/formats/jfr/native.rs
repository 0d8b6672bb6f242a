//! The JDK's samples of threads in native methods. They do not say whether the thread worked or waited, and they are
//! not taken of every such thread in every period.

use super::measures::Measure;
use super::samples::{Recorded, ThreadKey};
use hashbrown::HashMap;

/// The native methods of classes that start so do input and output, or wait for it.
const WAITING_CLASSES: [&str; 13] = [
    "java.io.Console",
    "java.io.File",
    "java.io.RandomAccessFile",
    "java.io.UnixFileSystem",
    "java.io.WinNTFileSystem",
    "java.net.",
    "jdk.net.",
    "sun.nio.ch.",
    "sun.nio.fs.",
    "sun.awt.windows.WToolkit",
    "io.netty.channel.",
    "org.apache.tomcat.jni.Socket",
    "org.newsclub.net.unix.",
];
/// In any other class, a native method waits if its name has one of these words.
const WAITING_WORDS: [&str; 12] = [
    "accept", "await", "connect", "epoll", "kevent", "park", "poll", "receive", "recv", "select",
    "sleep", "wait",
];
/// So many rounds in a row, each about as long as the one before, show that the same threads keep waiting.
const STEADY_ROUNDS: u32 = 2;

/// `name` is that of the innermost frame, as in `sun.nio.ch.EPoll.wait(int, long, int, int)`.
pub(super) fn is_waiting(name: &str) -> bool {
    let path = name.split('(').next().unwrap_or(name);
    let method = path.rsplit('.').next().unwrap_or(path);
    let mut spaced = String::new();
    for letter in method.chars() {
        if !letter.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.extend(Some(letter.to_ascii_lowercase()).filter(char::is_ascii_lowercase));
    }
    WAITING_CLASSES.iter().any(|class| path.starts_with(class))
        || ["read", "write"].contains(&spaced.trim_ascii())
        || spaced.split(' ').any(|word| WAITING_WORDS.contains(&word))
}

/// When the sampler last found one thread waiting.
#[derive(Clone, Copy)]
struct Visit {
    turn: usize,
    /// The turns since the visit before.
    round: usize,
    like_rounds: u32,
}

/// In each period the JVM samples one of the threads that are in native methods, and it takes them in turn. So beside
/// six threads that wait, one that works is sampled in every seventh period, and its sample stands for seven.
///
/// A thread that waits for long is sampled once in each round, which tells how long a round is.
#[derive(Default)]
pub(super) struct Rounds {
    turn: usize,
    visits: HashMap<ThreadKey, Visit>,
    /// The last that showed a steady round.
    steady: Option<Visit>,
}

impl Rounds {
    /// Takes the samples in the order of their times, and corrects the weights of work.
    pub fn weigh(&mut self, samples: &mut [Recorded]) {
        for sample in samples {
            match sample.measure {
                Measure::NativeWait => self.visit(sample.thread),
                Measure::NativeWork => {
                    let periods = self.periods_of_round() as i64;
                    sample.weight = sample.weight.map(|period| period.saturating_mul(periods));
                }
                _ => continue,
            }
            self.turn += 1;
        }
    }

    fn visit(&mut self, thread: ThreadKey) {
        let mut visit = Visit {
            turn: self.turn,
            round: 0,
            like_rounds: 0,
        };
        if let Some(last) = self.visits.get(&thread) {
            visit.round = self.turn - last.turn;
            // Threads that work come and go, so rounds differ a little.
            if last.round > 0 && visit.round.abs_diff(last.round) <= 1 + last.round / 16 {
                visit.like_rounds = last.like_rounds.saturating_add(1);
            }
        }
        self.visits.insert(thread, visit);
        if visit.like_rounds >= STEADY_ROUNDS {
            self.steady = Some(visit);
        }
    }

    /// A round that has not come again in its time is over.
    fn periods_of_round(&self) -> usize {
        let current = self
            .steady
            .filter(|visit| self.turn - visit.turn <= visit.round);
        current.map_or(1, |visit| visit.round)
    }
}
