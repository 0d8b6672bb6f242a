//! The JDK's samples of threads in native methods. They do not say whether the thread worked or waited, and they are
//! not taken of every such thread in every period.

use super::measures::Measure;
use super::samples::Recorded;
use hashbrown::HashMap;
use std::hash::Hash;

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
/// On a busy machine the sampler falls behind, so a round may take up to this many periods for each of its samples.
const MOST_DELAY: i64 = 3;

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

/// One pass of the sampler over the threads in native methods. It runs from one sample of a waiting thread to that
/// thread's next sample, and no thread occurs twice in between.
#[derive(Clone, Copy)]
struct Round {
    /// The indexes, among the native samples, of the two samples that bound the round.
    first: usize,
    last: usize,
    nanoseconds: i64,
}

impl Round {
    fn turns(self) -> usize {
        self.last - self.first
    }

    /// Whether a sample was taken in about each of its periods, as when some thread is in a native method throughout.
    fn is_unbroken(self, period: i64) -> bool {
        self.nanoseconds / MOST_DELAY <= period.saturating_mul(self.turns() as i64)
    }
}

/// One native sample.
struct Turn<Thread> {
    thread: Thread,
    time: i64,
    is_waiting: bool,
}

/// Finds all rounds, in the order of their ends.
fn rounds<Thread: Eq + Hash>(turns: &[Turn<Thread>]) -> Vec<Round> {
    let (mut rounds, mut last_turns) = (Vec::new(), HashMap::new());
    // From this turn on, no thread has occurred twice.
    let mut distinct_from = 0;
    for (last, turn) in turns.iter().enumerate() {
        let Some(first) = last_turns.insert(&turn.thread, last) else {
            continue;
        };
        if turn.is_waiting && first >= distinct_from {
            let nanoseconds = turn.time.saturating_sub(turns[first].time);
            rounds.push(Round {
                first,
                last,
                nanoseconds,
            });
        }
        distinct_from = distinct_from.max(first + 1);
    }
    rounds
}

/// Returns how many periods a sample stands for: the length of the round that holds it, or else of an adjacent round,
/// as at either end of the recording. It is 1 if there is no such unbroken round.
fn periods_of(turn: usize, rounds: &[Round], period: i64) -> usize {
    let next = rounds.partition_point(|round| round.last < turn);
    let mut nearby = rounds.get(next).into_iter().chain(rounds[..next].last());
    let reaches =
        |round: &Round| round.first <= turn + round.turns() && turn <= round.last + round.turns();
    let round = nearby.find(|round| reaches(round) && round.is_unbroken(period));
    round.map_or(1, |round| round.turns())
}

/// Corrects the weights of native work. The samples must be in the order of their times.
///
/// In each period the JVM samples one of the threads that are in native methods, and it takes them in turn. So beside
/// six threads that wait, one that works is sampled in every seventh period, and its sample stands for seven. A thread
/// that waits for long is sampled once in each round, which tells how long a round is.
pub(super) fn weigh_work(samples: &mut [Recorded]) {
    let is_native = |measure| [Measure::NativeWait, Measure::NativeWork].contains(&measure);
    let mut native: Vec<_> = samples
        .iter_mut()
        .filter(|sample| is_native(sample.measure))
        .collect();
    let turn = |sample: &&mut Recorded| Turn {
        thread: sample.thread,
        time: sample.time,
        is_waiting: sample.measure == Measure::NativeWait,
    };
    let rounds = rounds(&Vec::from_iter(native.iter().map(turn)));
    for (turn, sample) in native.iter_mut().enumerate() {
        if let (Measure::NativeWork, Some(period)) = (sample.measure, sample.weight) {
            sample.weight = Some(period.saturating_mul(periods_of(turn, &rounds, period) as i64));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PERIOD: i64 = 20;

    /// A letter for each sample's thread, of which `W` works. Gives the periods that each of its samples stands for.
    fn periods(threads: &str, pace: i64) -> Vec<usize> {
        let turn = |(thread, number): (char, i64)| Turn {
            thread,
            time: number * pace,
            is_waiting: thread != 'W',
        };
        let rounds = rounds(&Vec::from_iter(threads.chars().zip(0..).map(turn)));
        let of_work = threads.match_indices('W');
        of_work
            .map(|(turn, _)| periods_of(turn, &rounds, PERIOD))
            .collect()
    }

    #[test]
    fn work_stands_for_a_whole_round_from_the_first_sample_on() {
        assert_eq!(periods("WabcdeWabcdeW", PERIOD), [6, 6, 6]);
    }

    #[test]
    fn a_thread_that_was_away_meanwhile_shows_no_round() {
        assert_eq!(periods("aWWWa", PERIOD), [1, 1, 1]);
        assert_eq!(periods("aWaWa", 10 * PERIOD), [1, 1]);
    }
}
