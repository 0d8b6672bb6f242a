//! Simulated threads, as `perf script` prints them with their switches. Times are in milliseconds.

use super::{perf_sample, perf_switch};

/// The innermost frames of each kind of wait.
pub const SLEEP: &str = "nanosleep";
pub const LOCK: &str = "pthread_mutex_lock;futex_wait";
pub const JOIN: &str = "pthread_join;futex_wait";
pub const READ: &str = "sk_wait_data";
pub const INPUT: &str = "ep_poll";

#[derive(Debug, Clone, Copy)]
pub enum Step {
    /// For so long, in this stack of the program's functions.
    Run(u32, &'static str),
    /// The same, with the frames of the wait.
    Wait(u32, &'static str, &'static str),
    Preempted(u32),
}

/// A program's threads, each with its name, its start and its steps.
#[derive(Debug, Clone, Default)]
pub struct Simulation {
    threads: Vec<(&'static str, u32, Vec<Step>)>,
}

impl Simulation {
    pub fn thread(mut self, name: &'static str, start: u32, steps: &[Step]) -> Self {
        self.threads.push((name, start, steps.into()));
        self
    }

    pub fn threads(self, count: usize, name: &'static str, start: u32, steps: &[Step]) -> Self {
        (0..count).fold(self, |all, _| all.thread(name, start, steps))
    }

    pub fn with_switches(&self) -> String {
        self.text(true)
    }

    pub fn without_switches(&self) -> String {
        self.text(false)
    }

    fn text(&self, has_switches: bool) -> String {
        let mut records = Vec::new();
        for ((name, start, steps), id) in self.threads.iter().zip(1..) {
            let (who, mut time) = (format!("{name} {id}"), *start);
            for &step in steps {
                let (Step::Run(length, _) | Step::Wait(length, ..) | Step::Preempted(length)) =
                    step;
                let end = time + length;
                match step {
                    Step::Run(_, stack) => {
                        records.extend((time..end).map(|at| (at, perf_sample(&who, at, stack))))
                    }
                    _ if !has_switches => {}
                    Step::Wait(_, stack, frames) => {
                        let sample = at_switch(&who, time, stack, frames);
                        records.extend([
                            (time, sample + &perf_switch(&who, time, "OUT")),
                            (end, perf_switch(&who, end, "IN")),
                        ]);
                    }
                    Step::Preempted(_) => records.extend([
                        (time, perf_switch(&who, time, "OUT preempt")),
                        (end, perf_switch(&who, end, "IN")),
                    ]),
                }
                time = end;
            }
        }
        records.sort_by_key(|&(time, _)| time);
        records.into_iter().map(|(_, text)| text).collect()
    }
}

/// The frames of the wait are the C library's, so that they are no own code.
fn at_switch(who: &str, time: u32, stack: &str, frames: &str) -> String {
    let sample = perf_sample(who, time, &format!("{stack};{frames}"))
        .replace("1000000 cpu-clock", "1 context-switches");
    sample.replacen("/bin/app", "/usr/lib/libc.so.6", frames.split(';').count())
}
