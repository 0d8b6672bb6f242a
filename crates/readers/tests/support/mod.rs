#![allow(dead_code)] // Each test file uses its own few of these.

use profscope_analysis::{
    Call, Graph, Joining, Measure, Node, PlaceCost, Selection, measures, place_costs,
};
use profscope_model::Error;
use profscope_model::profile::{FunctionId, InlinedCode, Lack, Profile, TimeRange};
use profscope_readers::binaries::{Companion, Companions, Options};
use profscope_readers::open;
use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::rc::Rc;

pub fn fixture_path(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR"))
        .join("../../tests/fixtures")
        .join(path)
}

pub fn fixture(path: &str) -> Vec<u8> {
    std::fs::read(fixture_path(path)).unwrap()
}

/// Every file directly in a format's folder, unpacked. A `gmon.out` is no profile by itself.
pub fn fixtures() -> Vec<(String, Vec<u8>)> {
    let children = |folder| {
        std::fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
    };
    let folders =
        children(fixture_path("")).filter(|path| path.is_dir() && !path.ends_with("gmon"));
    let mut found = Vec::new();
    for path in folders.flat_map(children).filter(|path| path.is_file()) {
        let mut bytes = std::fs::read(&path).unwrap();
        if bytes.starts_with(b"\x1f\x8b") {
            flate2::read::GzDecoder::new(&std::mem::take(&mut bytes)[..])
                .read_to_end(&mut bytes)
                .unwrap();
        }
        found.push((
            path.strip_prefix(fixture_path(""))
                .unwrap()
                .display()
                .to_string(),
            bytes,
        ));
    }
    found.sort();
    assert!(found.len() > 30);
    found
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn read(bytes: impl AsRef<[u8]>) -> Profile {
    open::read(bytes.as_ref(), Default::default()).unwrap()
}

pub fn refusal(bytes: impl AsRef<[u8]>) -> Error {
    open::read(bytes.as_ref(), Default::default()).unwrap_err()
}

#[track_caller]
pub fn assert_is_unknown_text(text: &str) {
    let message = refusal(text).message;
    assert!(
        message.contains("not the output of a known profiler"),
        "{text}"
    );
}

pub fn warns(profile: &Profile, phrase: &str) -> bool {
    profile
        .notes
        .warnings
        .iter()
        .any(|warning| warning.message.contains(phrase))
}

/// The names of all functions, in the order in which the file first has them.
pub fn names(profile: &Profile) -> Vec<&str> {
    profile.function_ids().map(|id| profile.name(id)).collect()
}

/// The times of a part's samples and waits, in nanoseconds since the profile's first sample.
pub fn sample_times(profile: &Profile, part: usize) -> Vec<i64> {
    let (timeline, mut times) = (profile.timeline.as_ref().unwrap(), Vec::new());
    timeline.visit_part(part, TimeRange::ALWAYS, |sample| times.push(sample.time));
    times.sort();
    times
}

/// The first event, with recursion levels, caller chains and lines joined.
pub fn folded_graph(profile: &Profile) -> Graph {
    let (measure, joining) = (Measure::of_event(profile, 0), Joining::new(profile));
    Graph::with_joining(
        Selection::new(profile, &profile.default_parts(), &measure),
        joining.as_ref(),
        &Default::default(),
    )
}

/// One event of a profile's default parts, looked up by name.
pub struct Costs<'a> {
    pub profile: &'a Profile,
    pub graph: Graph,
    measure: Measure,
}

impl<'a> Costs<'a> {
    pub fn of(profile: &'a Profile, event: &str) -> Self {
        let measure = measures(profile)
            .into_iter()
            .find(|measure| measure.event.name == event)
            .unwrap();
        Self {
            profile,
            graph: Graph::new(Selection::new(profile, &profile.default_parts(), &measure)),
            measure,
        }
    }

    /// Panics unless exactly one function has the name.
    pub fn id(&self, name: &str) -> FunctionId {
        let named: Vec<_> = self
            .profile
            .function_ids()
            .filter(|&id| self.profile.name(id) == name)
            .collect();
        assert_eq!(named.len(), 1, "functions named {name}");
        named[0]
    }

    pub fn node(&self, name: &str) -> Node {
        *self.graph.node(self.id(name))
    }

    pub fn self_cost(&self, name: &str) -> i64 {
        self.node(name).self_cost.unwrap()
    }

    pub fn inclusive(&self, name: &str) -> i64 {
        self.node(name).inclusive.unwrap()
    }

    /// By line of a function: its self cost together with the cost of its calls.
    pub fn lines(&self, name: &str) -> Vec<(u32, i64)> {
        let id = self.id(name);
        let parts = self.profile.default_parts();
        let selection = Selection::new(self.profile, &parts, &self.measure);
        let with_calls = |line: &PlaceCost| {
            line.self_cost + line.calls.iter().map(|call| call.cost).sum::<i64>()
        };
        place_costs(selection, None, |function| function == id, false)
            .iter()
            .map(|line| (line.place.line, with_calls(line)))
            .collect()
    }

    pub fn call(&self, caller: &str, callee: &str) -> Call {
        *self
            .graph
            .callees(self.id(caller))
            .find(|call| call.callee == self.id(callee))
            .unwrap()
    }
}

/// Seeded numbers for property tests (a linear congruential generator with Knuth's constants).
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

/// A file of `tests/fixtures/perf_data/src`, unpacked.
pub fn kiln_file(name: &str) -> Vec<u8> {
    unpacked_fixture(&format!("perf_data/src/{name}"))
}

pub fn unpacked_fixture(path: &str) -> Vec<u8> {
    let (bytes, mut unpacked) = (fixture(path), Vec::new());
    match flate2::read::GzDecoder::new(&bytes[..]).read_to_end(&mut unpacked) {
        Ok(_) => unpacked,
        Err(_) => bytes,
    }
}

pub fn companion(name: &str, bytes: Vec<u8>) -> Companion {
    Companion {
        name: name.into(),
        source: Rc::new(bytes),
    }
}

/// Those files of `tests/fixtures/perf_data/src`.
pub fn kiln_companions(names: &[&str]) -> Vec<Companion> {
    names
        .iter()
        .map(|name| companion(name, kiln_file(name)))
        .collect()
}

pub fn read_with(
    bytes: impl AsRef<[u8]>,
    files: Vec<Companion>,
    inlined_code: Option<InlinedCode>,
) -> Profile {
    let companions = Companions::new(
        files,
        Options {
            inlined_code,
            ..Options::default()
        },
    );
    open::read(bytes.as_ref(), companions).unwrap()
}

/// The cost of each stack in one event, as `THREAD;OUTERMOST OBJECT;…;INNERMOST OBJECT`.
pub fn stacks(profile: &Profile, event: usize) -> BTreeMap<String, i64> {
    let title = |id| {
        format!(
            "{} {}",
            profile.name(id),
            profile.paths.get(profile.function(id).object.0)
        )
    };
    let mut stacks = BTreeMap::new();
    for part in &profile.parts {
        let flat = part
            .self_cost
            .column(event)
            .map(|(id, cost)| (vec![title(FunctionId(id as u32))], cost));
        let stacked = part.stacks.column(event).map(|(leaf, cost)| {
            let frames = std::iter::successors(Some(profile.frames[leaf]), |frame| {
                Some(profile.frames[frame.parent?.index()])
            });
            (frames.map(|frame| title(frame.function)).collect(), cost)
        });
        for (mut titles, cost) in flat.chain(stacked).filter(|(_, cost)| *cost != 0) {
            titles.push(part.label.clone());
            titles.reverse();
            *stacks.entry(titles.join(";")).or_default() += cost;
        }
    }
    stacks
}

pub fn wanted(profile: &Profile) -> Vec<(&str, Lack)> {
    profile
        .wanted_files()
        .into_iter()
        .map(|(file, _)| (&*file.object, file.lack))
        .collect()
}
