//! Stacks that lack their outer frames. perf has no flag for them, so they are known by their depth or by how they end.

use super::tally::{Step, Tally};
use profscope_model::names;
use profscope_model::profile::Builder;
use std::collections::BTreeMap;

/// Addresses from here on are the kernel's.
pub(super) const KERNEL_START: u64 = 1 << 63;
/// Where the copy of a stack runs out, `perf script` prints one more frame at this address.
const END_OF_COPY: u64 = u64::MAX;
/// Unwinding fails in a few samples of any recording, such as those taken while a program is loaded. Such stacks are
/// reported only if they are more than one in this many.
const NOTABLE_SHARE: u64 = 100;
/// Stacks at the depth limit are reported if they are more than one in this many. A single such stack must pass
/// `NOTABLE_SHARE` instead, because a stray frame pointer sometimes leads the kernel in a circle up to the limit.
const NOTABLE_SHARE_AT_LIMIT: u64 = 1000;

/// What bounds the number of addresses in a call chain.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum DepthLimit {
    /// The setting `kernel.perf_event_max_stack`. No recording states it, so it is taken to have its default.
    OfSystem,
    /// The event's own `sample_max_stack`.
    OfEvent(usize),
    /// The limit of the BPF program behind `--off-cpu`.
    OffCpu,
}

impl DepthLimit {
    /// `stated` is 0 for an event without a limit of its own.
    pub fn of(event: &[u8], stated: usize) -> Self {
        match stated {
            _ if super::events::is_off_cpu(event) => Self::OffCpu,
            0 => Self::OfSystem,
            _ => Self::OfEvent(stated),
        }
    }

    fn frames(self) -> usize {
        match self {
            Self::OfSystem => 127,
            Self::OfEvent(frames) => frames,
            Self::OffCpu => 32,
        }
    }

    fn remedy(self) -> &'static str {
        match self {
            Self::OfSystem => " Run `sysctl kernel.perf_event_max_stack=1024`, and record again.",
            Self::OfEvent(_) => " Record again with a higher limit.",
            Self::OffCpu => "",
        }
    }
}

/// How many addresses a stack has. Inlined functions and perf's marks between kernel and program do not count.
#[derive(Clone, Copy)]
pub(super) struct Depth {
    /// The addresses in both kernel and program, to which the kernel applies its limit.
    pub all: usize,
    /// The program's addresses alone, to which `perf script` applies the same limit when it unwinds a copied stack.
    pub of_program: usize,
}

/// The stacks that reach a limit by one way of counting.
#[derive(Default)]
struct AtLimit {
    stacks: u64,
    /// A deeper stack shows that the limit did not hold.
    is_exceeded: bool,
}

impl AtLimit {
    fn note(&mut self, depth: usize, limit: usize, is_whole: bool) {
        // On AArch64, perf adds the caller of a leaf to a chain that may be full already.
        self.is_exceeded |= depth > limit + 1;
        self.stacks += u64::from(depth >= limit && !is_whole);
    }

    fn cut_stacks(&self) -> u64 {
        if self.is_exceeded { 0 } else { self.stacks }
    }
}

/// Why the unwinding of a copied stack ended before the thread's first function.
#[derive(Clone, Copy)]
pub(super) enum EarlyEnd {
    MissingBinary,
    BeyondCopy,
    NoUnwindRule,
}

#[derive(Default)]
struct Limited {
    all: AtLimit,
    of_program: AtLimit,
}

#[derive(Default)]
pub(super) struct Cuts {
    stacks: u64,
    limited: BTreeMap<DepthLimit, Limited>,
    without_binary: u64,
    beyond_copy: u64,
    without_rule: u64,
}

/// Whether the stack, which is given innermost first, reaches the function in which its thread started.
fn is_whole(steps: &[Step], tally: &Tally, out: &Builder) -> bool {
    steps.last().is_some_and(|outermost| {
        let name = out.profile().names.get(tally.name_of(outermost).0);
        names::may_start_thread(name)
    })
}

pub(super) fn is_end_of_copy(step: &Step) -> bool {
    step.address == END_OF_COPY
}

/// Counts the addresses in a printed chain. perf prints a line for each function inlined at an address, so the lines
/// not marked as inlined are counted. At times it marks all lines of an address as inlined; then a recursion shows only
/// in that the first line repeats.
fn printed_addresses(steps: &[Step]) -> usize {
    let at_one_address = |run: &[Step]| match run.iter().filter(|step| !step.inlined).count() {
        0 => run.iter().filter(|step| **step == run[0]).count(),
        hosts => hosts,
    };
    let runs = steps.chunk_by(|inner, outer| inner.address == outer.address);
    runs.map(at_one_address).sum()
}

impl Cuts {
    /// It is to be called once for each stack. `is_whole` is asked only about one that reaches the limit.
    pub fn note_depth(&mut self, depth: Depth, limit: DepthLimit, is_whole: impl FnOnce() -> bool) {
        self.stacks += 1;
        if depth.all >= limit.frames() {
            let (limited, is_whole) = (self.limited.entry(limit).or_default(), is_whole());
            limited.all.note(depth.all, limit.frames(), is_whole);
            limited
                .of_program
                .note(depth.of_program, limit.frames(), is_whole);
        }
    }

    pub fn note_early_end(&mut self, end: EarlyEnd) {
        match end {
            EarlyEnd::MissingBinary => self.without_binary += 1,
            EarlyEnd::BeyondCopy => self.beyond_copy += 1,
            EarlyEnd::NoUnwindRule => self.without_rule += 1,
        }
    }

    /// Takes a call chain of `perf script`, and removes the frame that only stands for the end of the copy.
    pub fn note_printed(
        &mut self,
        steps: &mut Vec<Step>,
        limit: DepthLimit,
        tally: &Tally,
        out: &Builder,
    ) {
        let ran_out = steps.len() > 1 && steps.pop_if(|last| is_end_of_copy(last)).is_some();
        if ran_out && !is_whole(steps, tally, out) {
            self.note_early_end(EarlyEnd::BeyondCopy);
        }
        if steps.len() < limit.frames() {
            self.stacks += 1;
            return;
        }
        let in_kernel = steps.iter().take_while(|step| step.address >= KERNEL_START);
        let depth = Depth {
            all: printed_addresses(steps),
            of_program: printed_addresses(&steps[in_kernel.count()..]),
        };
        self.note_depth(depth, limit, || is_whole(steps, tally, out));
    }

    /// Marks the profile if it has cut stacks, and says why.
    pub fn finish(&self, out: &mut Builder) {
        let all = self.stacks;
        let mut report = |count: u64, cause: &str, remedy: &str| {
            if count > 0 {
                out.mark_stacks_as_cut();
                out.warn_file(&format!(
                    "{count} of {all} stacks {cause}, so inclusive costs are lower bounds.{remedy}"
                ));
            }
        };
        let above = |share: u64, count: u64| if count * share > all { count } else { 0 };
        for (limit, limited) in &self.limited {
            let count = limited
                .all
                .cut_stacks()
                .max(limited.of_program.cut_stacks());
            let share = if count > 1 {
                NOTABLE_SHARE_AT_LIMIT
            } else {
                NOTABLE_SHARE
            };
            report(
                above(share, count),
                &format!("are cut at perf's limit of {} frames", limit.frames()),
                limit.remedy(),
            );
        }
        report(
            self.without_binary,
            "end in an executable or library that is missing",
            "",
        );
        report(
            above(NOTABLE_SHARE, self.beyond_copy),
            "are deeper than what perf copied",
            " Record with `--call-graph dwarf,65528`.",
        );
        report(
            above(NOTABLE_SHARE, self.without_rule),
            "end in code without unwind tables",
            "",
        );
    }
}
