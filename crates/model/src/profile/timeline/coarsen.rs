//! Makes a track smaller by making its time coarser. No cost is lost.

use super::{Sample, SampleKind, Track};
use hashbrown::{HashMap, HashSet};

/// Times that lie whole steps away from `anchor`.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub anchor: i64,
    pub step: i64,
}

impl Grid {
    pub fn round_down(self, time: i64) -> i64 {
        time - (time - self.anchor).rem_euclid(self.step)
    }
}

/// Joins the samples of each step that have the same stack and kind. Gives how many are left.
pub(super) fn coarsen(track: &mut Track, kinds: &[SampleKind], grid: Grid) -> usize {
    let fine = std::mem::replace(track, Track::of_part(track.part));
    let mut left = 0;
    let mut write = |joined: &mut Vec<Sample>| {
        left += joined.len();
        for sample in joined.drain(..) {
            track.push(&sample, kinds[sample.kind.index()].end_of(&sample));
        }
    };
    // The samples of the current step, and the position of each leaf and kind among them.
    let mut joined = Vec::<Sample>::new();
    let mut index = HashMap::new();
    fine.drain(|sample| {
        let time = grid.round_down(sample.time);
        if joined.first().is_some_and(|first| first.time != time) {
            for done in &joined {
                index.remove(&(done.leaf, done.kind));
            }
            write(&mut joined);
        }
        let at = *index
            .entry((sample.leaf, sample.kind))
            .or_insert(joined.len());
        match joined.get_mut(at) {
            Some(alike) => {
                alike.count = alike.count.saturating_add(sample.count);
                alike.weight = alike.weight.saturating_add(sample.weight);
            }
            None => joined.push(Sample { time, ..sample }),
        }
    });
    write(&mut joined);
    left
}

/// About what share of the samples [`coarsen`] would leave. It looks at a twentieth of each track.
pub(super) fn share_left(tracks: &[Track], grid: Grid) -> f64 {
    let (mut all, mut left) = (0, 0);
    for track in tracks {
        let mut distinct = HashSet::new();
        track.visit_middle(20, |sample| {
            all += 1;
            left += usize::from(distinct.insert((
                grid.round_down(sample.time),
                sample.leaf,
                sample.kind,
            )));
        });
    }
    left as f64 / f64::from(all.max(1))
}
