//! Disassembles the functions that have a cost. This is done in advance, because neither the page's views nor a saved
//! report can go back to the binaries later.

use crate::binary::Binary;
use crate::decode::{self, Decoded, Detail, Flow};
use hashbrown::HashMap;
use profscope_model::profile::{
    Builder, Disassembly, Instruction, Machine, PathId, Profile, Routine,
};
use std::ops::Range;
use std::rc::Rc;

/// A function of one of the binaries, by that binary's place among them.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Costly {
    binary: usize,
    addresses: Range<u64>,
}

/// Maps a path from DWARF to the id that the profile has for that file, even if the profiler wrote `./a.c` as
/// `././a.c`.
struct SourceFiles {
    by_plain_path: HashMap<String, PathId>,
    by_path: HashMap<String, PathId>,
}

fn plain(path: &str) -> String {
    path.split('/')
        .filter(|&part| part != ".")
        .collect::<Vec<_>>()
        .join("/")
}

impl SourceFiles {
    fn new(profile: &Profile) -> Self {
        Self {
            by_plain_path: profile
                .paths
                .iter()
                .map(plain)
                .zip((0..).map(PathId))
                .collect(),
            by_path: HashMap::from([(String::new(), PathId::UNKNOWN)]),
        }
    }

    fn id(&mut self, path: &str, out: &mut Builder) -> PathId {
        let find = || {
            self.by_plain_path
                .get(&plain(path))
                .copied()
                .unwrap_or_else(|| out.path(path))
        };
        *self.by_path.entry_ref(path).or_insert_with(find)
    }
}

pub(crate) fn add_disassemblies(
    binaries: &[(PathId, Rc<Binary>)],
    most_instructions: usize,
    out: &mut Builder,
) {
    if binaries.is_empty() || most_instructions == 0 {
        return;
    }
    if binaries
        .iter()
        .any(|(_, binary)| binary.machine() == Machine::Other)
    {
        out.warn_file("Only code for x86-64 and AArch64 is disassembled.");
    }
    let mut routines = vec![Vec::new(); binaries.len()];
    let (mut count, mut files) = (0, SourceFiles::new(out.profile()));
    for Costly { binary, addresses } in costliest_first(binaries, out.profile()) {
        if count >= most_instructions {
            break;
        }
        if let Some(routine) = routine(&binaries[binary].1, &addresses, &mut files, out) {
            count += routine.instructions.len();
            routines[binary].push(routine);
        }
    }
    for ((object, binary), routines) in binaries.iter().zip(routines) {
        // If a path has several builds, report each even without routines: the builder then shows no instructions for
        // that path.
        let builds = binaries.iter().filter(|(other, _)| other == object);
        if routines.is_empty() && builds.count() == 1 {
            continue;
        }
        let (build_id, size) = (&binary.main.build_id, binary.main.file.source.size());
        out.add_disassembly(Disassembly {
            object: *object,
            build: Some(
                build_id
                    .as_ref()
                    .map_or_else(|| size.to_string(), ToString::to_string),
            ),
            routines,
        });
    }
}

/// The functions, ordered by the cost of their instructions and calls in the event that is shown first.
fn costliest_first(binaries: &[(PathId, Rc<Binary>)], profile: &Profile) -> Vec<Costly> {
    let event = profile.preferred_event.unwrap_or(0);
    let places: HashMap<_, _> = binaries
        .iter()
        .enumerate()
        .map(|(place, (object, _))| (*object, place))
        .collect();
    let binary_of = |function| places.get(&profile.function(function).object).copied();
    let mut by_address = HashMap::<(usize, u64), i64>::new();
    let mut add = |function, address, cost: i64| {
        if let Some(binary) = binary_of(function).filter(|_| address != 0) {
            let sum = by_address.entry((binary, address)).or_default();
            *sum = sum.saturating_add(cost);
        }
    };
    let mut totals = vec![0i64; profile.frames.len()];
    for part in &profile.parts {
        for (frame, cost) in part.stacks.column(event) {
            totals[frame] = totals[frame].saturating_add(cost);
        }
        part.sites.visit(
            |function| binary_of(function).is_some(),
            |site, costs| {
                add(
                    site.function,
                    site.place.address,
                    costs.get(event).copied().unwrap_or(0),
                )
            },
        );
    }
    for (at, frame) in profile.frames.iter().enumerate().rev() {
        if let Some(parent) = frame.parent {
            totals[parent.index()] = totals[parent.index()].saturating_add(totals[at]);
        }
        if !frame.code.is_inlined() {
            add(
                frame.function,
                profile.addresses.instruction(frame.code),
                totals[at],
            );
        }
    }
    let mut by_function = HashMap::<Costly, i64>::new();
    for ((binary, address), cost) in by_address {
        if let Some(addresses) = binaries[binary].1.function_at(address) {
            let sum = by_function.entry(Costly { binary, addresses }).or_default();
            *sum = sum.saturating_add(cost);
        }
    }
    let mut functions: Vec<_> = by_function.into_iter().collect();
    functions.sort_by_key(|(function, cost)| {
        (
            std::cmp::Reverse(*cost),
            function.binary,
            function.addresses.start,
        )
    });
    functions
        .into_iter()
        .map(|(function, _)| function)
        .collect()
}

fn routine(
    binary: &Binary,
    addresses: &Range<u64>,
    files: &mut SourceFiles,
    out: &mut Builder,
) -> Option<Routine> {
    let decoded = decode::function(binary, addresses, Detail::Text)?;
    let end = decoded.last()?.addresses.end;
    let instruction = |decoded: Decoded| {
        let line = binary.line(decoded.addresses.start);
        Instruction {
            address: decoded.addresses.start,
            jump: match decoded.flow {
                Flow::Jump(target) => target.filter(|target| addresses.contains(target)),
                Flow::Onward | Flow::Call => None,
            },
            text: decoded.text,
            intel_text: decoded.intel_text,
            file: files.id(line.file, out),
            line: line.number,
        }
    };
    let symbol = binary.symbol_at(addresses.start);
    Some(Routine {
        name: symbol.map_or_else(
            || format!("{:#x}", addresses.start),
            |symbol| binary.brief(&symbol.name).to_string(),
        ),
        start: addresses.start,
        end,
        instructions: decoded.into_iter().map(instruction).collect(),
    })
}
