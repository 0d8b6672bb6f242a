//! A dump with `raw`, which has the stack of each sample, and mostly its time.

use super::dump::{Dump, FrameKey, Mode};
use super::durations::durations;
use super::{SAMPLES, damaged};
use profscope_model::names::is_collector_frame;
use profscope_model::profile::*;
use profscope_model::{Result, limits};
use std::ops::Range;

/// stackprof keeps this many of a stack's innermost frames.
const MOST_FRAMES: usize = 2048;
const NANOSECONDS_PER_MICROSECOND: i64 = 1000;

/// Consecutive samples with one stack.
struct Streak {
    leaf: Option<FrameId>,
    samples: i64,
}

pub(super) fn add(dump: &Dump, out: &mut Builder) -> Result<()> {
    out.set_capabilities(Capabilities {
        evidence: Evidence::Stacks,
        // A fiber starts on an empty stack, which the general check would take for a cut.
        knows_cut_stacks: true,
        ..Capabilities::default()
    });
    let functions: Vec<_> = dump
        .frames
        .iter()
        .map(|frame| out.function(frame.function))
        .collect();
    if dump.raw_lines.is_empty() {
        for (frame, &function) in dump.frames.iter().zip(&functions) {
            frame.add_lines(function, out);
        }
    } else if dump.raw_lines.len() != dump.raw.len() {
        return Err(damaged("its lines do not fit its stacks"));
    }

    let streaks = read_streaks(dump, &functions, out)?;
    let mut samples = 0;
    for streak in &streaks {
        out.add_to_leaf(streak.leaf, &[streak.samples]);
        if !add_cost(&mut samples, streak.samples) {
            return Err(limits::overflow());
        }
    }
    let listed = dump.frames.iter().map(|frame| frame.self_samples);
    if samples < listed.fold(0, i64::saturating_add) {
        out.warn_file_incomplete("The stacks hold fewer samples than the dump's own sums do.");
    }
    add_times(dump, &streaks, samples, out);
    out.check()
}

/// `functions` are by the place of a frame in the dump.
fn read_streaks(dump: &Dump, functions: &[FunctionId], out: &mut Builder) -> Result<Vec<Streak>> {
    let (mut streaks, mut start) = (Vec::new(), 0);
    while let [depth, rest @ ..] = &dump.raw[start..] {
        let depth = usize::try_from(*depth).unwrap_or(usize::MAX);
        let Some(&samples @ 0..) = rest.get(depth) else {
            return Err(damaged("a stack lacks its count"));
        };
        let ids = start + 1..start + 1 + depth;
        start = ids.end + 1;
        let leaf = add_stack(dump, ids, functions, out)?;
        streaks.push(Streak { leaf, samples });
        if depth == MOST_FRAMES {
            out.mark_stacks_as_cut();
            out.warn_file(
                "stackprof keeps at most 2,048 frames of a stack, and some stacks lack their outer ones. \
                 Outer functions may cost more than is shown.",
            );
        }
    }
    Ok(streaks)
}

/// Adds the frames whose ids are at these places in `raw`, and returns the innermost.
fn add_stack(
    dump: &Dump,
    ids: Range<usize>,
    functions: &[FunctionId],
    out: &mut Builder,
) -> Result<Option<FrameId>> {
    let mut parent = None;
    for at in ids {
        let place = dump.place_of(FrameKey(dump.raw[at]))?;
        let file = dump.frames[place].function.file;
        let line = dump.raw_lines.get(at);
        let line = line.and_then(|&line| line.try_into().ok()).unwrap_or(0);
        parent = Some(out.frame(Frame {
            parent,
            function: functions[place],
            file: if line > 0 { file } else { PathId::UNKNOWN },
            line,
            code: FrameCode::UNKNOWN,
        }));
    }
    out.check()?;
    Ok(parent)
}

/// Puts the samples on the timeline, if the dump has a time for each of them.
fn add_times(dump: &Dump, streaks: &[Streak], samples: i64, out: &mut Builder) {
    if dump.gaps.len() as i64 != samples {
        if !dump.gaps.is_empty() {
            out.warn_file("The dump's times do not fit its samples, so it has no timeline.");
        }
        return;
    }
    // Some releases give the collector's samples a timestamp from long before. The gaps are then the better clock.
    let has_timestamps = dump.timestamps.len() == dump.gaps.len() && dump.timestamps.is_sorted();
    if !has_timestamps {
        out.warn_about_times(
            "The times are sums of the gaps between samples, which leave out stackprof's own work.",
        );
    }
    // Only by the wall clock is a gap a cost. It then includes the samples that stackprof missed.
    let time_event = (dump.mode == Mode::Wall).then(|| {
        out.event(Event {
            samples: Some(samples as u64),
            ..Event::new("microseconds", "Time", Unit::MICROSECONDS)
        })
    });
    let mut contributions = vec![Contribution::new(SAMPLES, Basis::Count)];
    contributions.extend(time_event.map(|event| Contribution::new(event, Basis::Weight)));
    let kind = out.add_sample_kind(SampleKind {
        contributions,
        ..SampleKind::default()
    });
    let (track, mut clock) = (out.start_track(), 0i64);
    let leaves = streaks
        .iter()
        .flat_map(|streak| std::iter::repeat_n(streak.leaf, streak.samples as usize));
    let profile = out.profile();
    let is_of_collector = |leaf: Option<FrameId>| {
        leaf.is_some_and(|leaf| {
            is_collector_frame(profile.name(profile.frames[leaf.index()].function))
        })
    };
    let durations = durations(dump, &Vec::from_iter(leaves.clone().map(is_of_collector)));
    for (place, (leaf, duration)) in leaves.zip(durations).enumerate() {
        clock = if has_timestamps {
            dump.timestamps[place]
        } else {
            clock.saturating_add(dump.gaps[place].max(0))
        };
        if let Some(event) = time_event {
            out.add_to_leaf_in(event, leaf, duration);
        }
        let sample = Sample {
            time: clock.saturating_mul(NANOSECONDS_PER_MICROSECOND),
            leaf,
            kind,
            count: 1,
            weight: duration,
        };
        out.add_sample(track, sample);
    }
}
