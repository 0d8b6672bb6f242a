//! How the time of one operand splits into running and waiting: by the own function that answers for it, and by thread.

use crate::base::memo::MemoKey;
use crate::figures::scene::Scene;
use crate::files::basis::divisions;
use crate::selection::operands::Side;
use crate::selection::transforms::Transforms;
use hashbrown::HashMap;
use profscope_analysis::visit_stints;
use profscope_model::profile::{FrameId, FunctionId, Meaning, State, TimeRange};
use std::rc::Rc;

/// A thread counts as working if it has this share of the time in which any thread ran.
const LEAST_OF_WORKER: f64 = 0.02;
/// A stretch in which a thread runs alone goes on over a break of up to this share of its length so far, or of this many
/// nanoseconds.
const LONGEST_BREAK_SHARE: f64 = 0.1;
const LONGEST_BREAK: i64 = 5_000_000;

/// Who answers for a stack under the lens.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Owner {
    /// The last own function on the stack.
    Own(FunctionId),
    /// The stack has no own function. This is its innermost one.
    Outside(FunctionId),
    Unshown,
}

/// The stints of one owner in one state. Costs are in the scene's measure, and lengths in nanoseconds.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Spent {
    pub cost: i64,
    /// The cost of running while no other thread held the run up.
    pub alone: i64,
    /// The sum of their lengths over all threads, and their number.
    pub length: i64,
    pub count: usize,
    pub longest: TimeRange,
    /// The part that the longest is in.
    pub part: usize,
    pub is_of_several_parts: bool,
}

/// A stretch in which only one thread ran.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Solo {
    pub range: TimeRange,
    pub part: usize,
    /// The thread's share of the elapsed time within the range.
    pub elapsed: i64,
}

#[derive(Default)]
pub(crate) struct TimeSplit {
    /// By frame of the operand's file. It is empty, and so is `spent`, unless the measure is elapsed or busy time.
    pub owners: Vec<Owner>,
    pub spent: HashMap<(Owner, State), Spent>,
    /// The time that threads ran, added up over them.
    pub running: i64,
    /// The same for each of the operand's threads.
    pub running_by_thread: Vec<i64>,
    /// How many threads did some of the work.
    pub worker_count: usize,
    /// The longest of each part.
    pub solos: Vec<Solo>,
    pub stint_count: usize,
}

/// Stints of one owner and state that follow each other without a break. A wait is in several stints if it held the run up
/// for only some of its time.
#[derive(Clone, Copy)]
struct Stretch {
    owner: Owner,
    state: State,
    range: TimeRange,
    cost: i64,
    alone: i64,
}

impl Stretch {
    /// Returns whether `next` goes on with this stretch, and is now part of it.
    fn take_in(&mut self, next: &Self) -> bool {
        let goes_on =
            (self.owner, self.state, self.range.to) == (next.owner, next.state, next.range.from);
        if goes_on {
            (self.range.to, self.cost, self.alone) = (
                next.range.to,
                self.cost + next.cost,
                self.alone + next.alone,
            );
        }
        goes_on
    }
}

#[derive(PartialEq)]
struct SplitKey(Side);

impl MemoKey for SplitKey {
    type Value = TimeSplit;
    const KEPT: usize = 2;
}

impl TimeSplit {
    /// `scene` must be unfolded. The split is empty for a file without elapsed time.
    pub fn of(scene: &Scene, side: Side) -> Rc<Self> {
        scene
            .projection
            .memos
            .get(SplitKey(side), || Self::new(scene, side))
    }

    fn new(scene: &Scene, side: Side) -> Self {
        let operand = scene.projection.operands.get(side);
        let (profile, meaning) = (operand.profile(scene.data), operand.measure.event.meaning);
        let mut split = Self::default();
        if profile.event_meaning(Meaning::Elapsed).is_none() {
            return split;
        }
        if meaning.is_worked_out() {
            split.owners = owners(scene, side);
        }
        let threads = operand.threads(scene.data);
        let mut running = vec![0i64; threads.list.len()];
        let undivided: Vec<_> = divisions(profile)
            .iter()
            .map(|division| division.meter.undivided())
            .collect();
        for &part in &operand.parts {
            let undivided = &undivided[profile.parts[part].run.index()];
            let (mut solo, mut longest_solo) = (Solo::default(), Solo::default());
            let mut stretch = None::<Stretch>;
            for range in operand.ranges() {
                visit_stints(profile, part, range, |stint| {
                    split.stint_count += 1;
                    let mut alone = 0;
                    if stint.state == State::Running {
                        running[threads.place_of(part)] += stint.range.length();
                        for piece in overlaps(undivided, stint.range) {
                            alone += piece.length();
                            solo.add(part, piece);
                            if solo.elapsed > longest_solo.elapsed {
                                longest_solo = solo;
                            }
                        }
                    }
                    if meaning.is_worked_out() {
                        let cost = if meaning == Meaning::Busy {
                            stint.busy
                        } else {
                            stint.elapsed
                        };
                        let next = Stretch {
                            owner: split.owner_of(stint.leaf),
                            state: stint.state,
                            range: stint.range,
                            cost,
                            alone: alone.min(cost),
                        };
                        if !stretch
                            .as_mut()
                            .is_some_and(|stretch| stretch.take_in(&next))
                        {
                            split.add(part, stretch.replace(next));
                        }
                    }
                });
            }
            split.add(part, stretch);
            split
                .solos
                .extend((longest_solo.elapsed > 0).then_some(longest_solo));
        }
        split.running = running.iter().copied().fold(0, i64::saturating_add);
        let least = LEAST_OF_WORKER * split.running as f64;
        split.worker_count = running
            .iter()
            .filter(|&&time| time > 0 && time as f64 >= least)
            .count();
        // Among hundreds of equal threads, none has that share.
        if split.worker_count == 0 {
            split.worker_count = running.iter().filter(|&&time| time > 0).count();
        }
        split.running_by_thread = running;
        split
    }

    /// A wait without cost, such as a heartbeat's, is not counted, even if its function has others that hold the run up.
    fn add(&mut self, part: usize, stretch: Option<Stretch>) {
        let Some(stretch) = stretch.filter(|stretch| stretch.cost > 0) else {
            return;
        };
        let spent = self
            .spent
            .entry((stretch.owner, stretch.state))
            .or_default();
        spent.cost = spent.cost.saturating_add(stretch.cost);
        spent.alone = spent.alone.saturating_add(stretch.alone);
        spent.length = spent.length.saturating_add(stretch.range.length());
        spent.is_of_several_parts |= spent.count > 0 && spent.part != part;
        spent.count += 1;
        if stretch.range.length() > spent.longest.length() {
            (spent.longest, spent.part) = (stretch.range, part);
        }
    }

    pub fn owner_of(&self, leaf: Option<FrameId>) -> Owner {
        leaf.and_then(|leaf| self.owners.get(leaf.index()).copied())
            .unwrap_or(Owner::Unshown)
    }

    pub fn spent_by(&self, owner: Owner, state: State) -> Spent {
        self.spent.get(&(owner, state)).copied().unwrap_or_default()
    }

    /// The kind of wait that has most of an owner's cost. `None` if no wait of the owner has any.
    pub fn main_wait(&self, owner: Owner) -> Option<(State, Spent)> {
        let waits = HOLDING_WAITS
            .into_iter()
            .map(|state| (state, self.spent_by(owner, state)));
        waits
            .filter(|(_, spent)| spent.cost > 0)
            .max_by_key(|(_, spent)| spent.cost)
    }

    /// The cost of all owners in a state.
    pub fn cost_in(&self, state: State) -> i64 {
        self.spent
            .iter()
            .filter(|((_, each), _)| *each == state)
            .map(|(_, spent)| spent.cost)
            .sum()
    }
}

/// The waits that can hold a run up, apart from the collector's pauses.
pub(crate) const HOLDING_WAITS: [State; 4] = [State::Lock, State::Io, State::Sleep, State::Blocked];

impl Solo {
    /// Goes on with more time in which the same part ran alone, or starts anew.
    fn add(&mut self, part: usize, piece: TimeRange) {
        let longest_break =
            LONGEST_BREAK.max((LONGEST_BREAK_SHARE * self.range.length() as f64) as i64);
        if self.elapsed == 0 || piece.from - self.range.to > longest_break {
            *self = Self {
                range: piece,
                part,
                elapsed: 0,
            };
        }
        self.range.to = piece.to;
        self.elapsed += piece.length();
    }
}

/// The pieces of `sorted` that lie in the range.
fn overlaps(sorted: &[TimeRange], range: TimeRange) -> impl Iterator<Item = TimeRange> {
    let first = sorted.partition_point(|each| each.to <= range.from);
    let reaching = sorted[first..]
        .iter()
        .take_while(move |each| each.from < range.to);
    reaching.map(move |each| each.intersection(range))
}

fn owners(scene: &Scene, side: Side) -> Vec<Owner> {
    let (operand, ownership) = (scene.projection.operands.get(side), scene.ownership());
    let frames = operand.profile(scene.data).sampled_frames();
    let mut owners = Vec::with_capacity(frames.len());
    for (frame, shown) in frames
        .iter()
        .zip(Transforms::of(scene.lens).shown_frames(scene.data, operand))
    {
        let above = frame
            .parent
            .map_or(Owner::Unshown, |parent| owners[parent.index()]);
        owners.push(match (shown, above) {
            (Some(id), _) if ownership.is_own[id.index()] => Owner::Own(id),
            (Some(id), Owner::Outside(_) | Owner::Unshown) => Owner::Outside(id),
            _ => above,
        });
    }
    owners
}
