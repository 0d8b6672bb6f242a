//! Records of `perf.data` that need a newer perf, BPF or another processor, and so are written here. The right values
//! follow from what is written.

#[path = "../../../tests/support/recordings.rs"]
mod recordings;
mod support;

use profscope_model::profile::{Profile, TimeRange};
use recordings::*;
use support::*;

const CYCLES: Event = Event {
    name: "cycles",
    fields: field::CALL_CHAIN,
    is_inherited: false,
    user_registers: 0,
    most_frames: 0,
};

fn library(path: &str, start: u64) -> Mapping {
    Mapping {
        path: path.into(),
        start,
        length: 0x1000,
        ..Mapping::default()
    }
}

/// Of the first recorded event, without the thread.
fn stack_list(profile: &Profile) -> Vec<String> {
    let all = stacks(profile, 1).into_iter();
    all.map(|(stack, cost)| format!("{} {cost}", stack.split_once(';').unwrap().1))
        .collect()
}

fn total(profile: &Profile, event: &str) -> i64 {
    Costs::of(profile, event).graph.total
}

#[test]
fn a_chain_is_cut_if_its_addresses_reach_the_limit() {
    let is_cut = |most_frames, depths: &[usize]| {
        let mut recording = Recording::of(&[Event {
            most_frames,
            ..CYCLES
        }]);
        for depth in depths {
            let in_program = vec![0x1000; depth - 2];
            recording
                .stack(&[&[KERNEL_MARK, 1 << 63, 1 << 63, USER_MARK], &in_program[..]].concat());
        }
        let profile = read(recording.0);
        warns(&profile, "are cut at perf's limit") && profile.capabilities.has_cut_stacks
    };
    assert!(is_cut(0, &[127]) && is_cut(20, &[5, 20]) && is_cut(200, &[200]));
    assert!(!is_cut(0, &[125]) && !is_cut(0, &[126]) && !is_cut(20, &[19]) && !is_cut(200, &[127]));
    // The system's limit was raised.
    assert!(!is_cut(0, &[127, 300]));
}

#[test]
fn samples_that_a_filter_dropped_are_not_lost() {
    for (flags, is_lost) in [(0, true), (1 << 15, false)] {
        let mut recording = Recording::of(&[CYCLES]);
        recording.stack(&[USER_MARK, 0x1000]);
        recording.record(13, flags, &[words(&[9])]);
        assert_eq!(read(recording.0).notes.is_incomplete(), is_lost);
    }
}

#[test]
fn each_thread_has_its_own_counters_in_an_inherited_group() {
    // As one count, 10, 40 and 50 end at 50. By thread they are 50 and 40.
    for (is_inherited, cycles) in [(false, 50), (true, 90)] {
        let event = |name| Event {
            name,
            fields: field::COUNTERS,
            is_inherited,
            ..CYCLES
        };
        let mut recording = Recording::of(&[event("cycles"), event("instructions")]);
        for (time, thread, count) in [(1, 7, 10), (2, 8, 40), (3, 7, 50)] {
            recording.sample(Sample {
                thread,
                time,
                rest: words(&[2, count, 0, 3 * count, 1]),
                ..Sample::default()
            });
        }
        let profile = read(recording.0);
        assert_eq!(
            [total(&profile, "cycles"), total(&profile, "instructions")],
            [cycles, 3 * cycles]
        );
    }
}

#[test]
fn time_off_the_processor_counts_in_either_layout_and_the_other_samples_keep_their_times() {
    let chain = call_chain(&[USER_MARK, 0x2010, 0x1010]);
    let raw = [&words(&[pair(PROCESS, 8), 500])[..], &chain, &[0; 12]].concat();
    let in_raw_data = [&(raw.len() as u32).to_le_bytes()[..], &raw].concat();
    for (fields, thread, period, rest) in [
        (field::CALL_CHAIN, 8, 500, chain),
        (field::RAW, 0, 0, in_raw_data),
    ] {
        let name = "offcpu-time";
        let mut recording = Recording::of(&[
            CYCLES,
            Event {
                name,
                fields,
                ..CYCLES
            },
        ]);
        recording.map(PROCESS, &library("/app", 0x1000));
        recording.map(PROCESS, &library("/libwait.so", 0x2000));
        for time in [5000, 8000] {
            recording.sample(Sample {
                thread: PROCESS,
                time,
                period: 1,
                rest: call_chain(&[USER_MARK, 0x1010]),
                ..Sample::default()
            });
        }
        recording.sample(Sample {
            event: 1,
            thread,
            time: u64::MAX << 32,
            period,
            rest,
        });
        let profile = read(recording.0);
        let waits: Vec<_> = stacks(&profile, 2).into_iter().collect();
        assert_eq!(
            waits,
            [(":8 8;[unknown] /app;[unknown] /libwait.so".into(), 500)]
        );
        assert!(warns(&profile, "off the CPU") && !profile.notes.is_incomplete());
        assert_eq!(
            profile.timeline.unwrap().span,
            TimeRange { from: 0, to: 3001 }
        );
    }
}

#[test]
fn a_bpf_program_has_the_name_under_which_it_was_loaded_at_the_time() {
    const START: u64 = 0xffff_ffff_c000_0000;
    let mut recording = Recording::of(&[CYCLES]);
    for (name, is_gone) in [
        ("bpf_prog_1_old", 0),
        ("bpf_prog_2_new", 0),
        ("bpf_prog_1_old", 1),
    ] {
        recording.record(
            17,
            1,
            &[words(&[START, pair(0x40, is_gone << 16 | 1)]), text(name)],
        );
    }
    recording.stack(&[KERNEL_MARK, START + 0x3f]);
    recording.stack(&[KERNEL_MARK, START + 0x40]);
    assert_eq!(
        stack_list(&read(recording.0)),
        ["[unknown]  1", "bpf_prog_2_new bpf_prog_2_new 1"]
    );
}

/// In `libwheel.so`, `spin` calls the leaf `shape` from 0x20c, and has saved the link register from 0x204 on.
#[test]
fn on_aarch64_the_link_register_gives_the_caller_of_a_function_without_a_frame_record() {
    const SIGNED: u64 = 0x2a << 48;
    let functions = |chain: &[u64], link: u64| {
        let mut recording = Recording::of(&[Event {
            fields: field::CALL_CHAIN | field::USER_REGISTERS,
            user_registers: 1 << 30,
            ..CYCLES
        }]);
        recording.map(PROCESS, &library("libwheel.so", 0x1000));
        recording.sample(Sample {
            period: 1,
            rest: [call_chain(chain), words(&[2, link])].concat(),
            ..Sample::default()
        });
        let profile = read_with(recording.0, kiln_companions(&["libwheel.so"]), None);
        assert_eq!(profile.notes.warnings, []);
        stack_list(&profile)[0].replace(" libwheel.so", "")
    };
    assert_eq!(
        functions(&[USER_MARK, 0x122c, 0x9000], 0x1210 | SIGNED),
        "[unknown] ;spin;shape 1"
    );
    assert_eq!(
        functions(&[USER_MARK, 0x122c, 0x1210], 0x1210),
        "spin;shape 1"
    );
    // Back in `spin`, the register still holds where `shape` returned to.
    assert_eq!(
        functions(&[USER_MARK, 0x1214, 0x9000], 0x1210),
        "[unknown] ;spin 1"
    );
}

/// Copies would be 20,000,000 mappings, which is past the limit.
#[test]
fn children_that_each_map_a_library_share_the_mappings_of_their_parent() {
    let mut recording = Recording::of(&[CYCLES]);
    for number in 1..=5000 {
        recording.map(PROCESS, &library("/libcommon.so", number * 0x1000));
    }
    for child in 100..4100 {
        recording.fork(child);
        recording.map(child, &library("/libplugin.so", 0x1000));
    }
    recording.stack(&[USER_MARK, 0x1010]);
    assert_eq!(
        stack_list(&read(recording.0)),
        ["[unknown] /libcommon.so 1"]
    );
}
