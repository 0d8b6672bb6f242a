//! The label of a node in a heap tree, and which function it means.

use hashbrown::HashMap;
use profscope_model::profile::{Builder, Frame, FrameCode, Function, FunctionId, NameId, PathId};

const BELOW_THRESHOLD: &str = "(below threshold)";
/// At most this many functions of one name are searched for the nearest, which bounds the time that a label takes.
const MOST_NAMESAKES: usize = 100;
/// The endings of source files that are compiled separately, and so can each have a static function of the same name.
const UNIT_ENDINGS: [&str; 10] = ["c", "cc", "cpp", "cxx", "c++", "m", "mm", "f", "f90", "s"];

/// What a label says. Any of its texts may be empty.
#[derive(Default)]
struct Label<'a> {
    address: u64,
    name: &'a str,
    file: &'a str,
    line: u32,
    object: &'a str,
}

impl<'a> Label<'a> {
    /// From `0xADDRESS: NAME (FILE:LINE)`, `0xADDRESS: NAME (in OBJECT)` or `in N places, all below …`.
    fn parse(label: &'a str) -> Self {
        let (address, text) = match label
            .strip_prefix("0x")
            .and_then(|rest| rest.split_once(": "))
        {
            Some((address, text)) => (
                u64::from_str_radix(address, 16).unwrap_or(0),
                text.trim_start(),
            ),
            None if label.starts_with("in ") && label.contains(" below ") => (0, BELOW_THRESHOLD),
            None => (0, label),
        };
        let unplaced = Self {
            address,
            name: text,
            ..Self::default()
        };
        let Some((name, place)) = split_place(text) else {
            return unplaced;
        };
        if let Some((file, Ok(line))) = place
            .rsplit_once(':')
            .map(|(file, line)| (file, line.parse()))
        {
            return Self {
                name,
                file,
                line,
                ..unplaced
            };
        }
        match place.strip_prefix("in ").or(place.strip_prefix("within ")) {
            Some(object) => Self {
                name,
                object,
                ..unplaced
            },
            // heaptrack writes an object without `in`.
            None if place.starts_with('/') => Self {
                name,
                object: place,
                ..unplaced
            },
            None if place == "???" => Self { name, ..unplaced },
            None => unplaced,
        }
    }
}

/// Splits `NAME (PLACE)`. Both may hold brackets, but only those of a name are sure to be in pairs.
fn split_place(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_suffix(')')?;
    let mut depth = 0usize;
    let mut start = None;
    for (at, bracket) in text.match_indices(['(', ')']) {
        if bracket == "(" && depth == 0 && text[..at].ends_with(' ') {
            start = Some(at);
        }
        depth = if bracket == "(" {
            depth + 1
        } else {
            depth.saturating_sub(1)
        };
    }
    start.map(|at| (text[..at].trim_end(), &text[at + 1..]))
}

fn is_compilation_unit(file: &str) -> bool {
    file.rsplit_once('.').is_some_and(|(_, ending)| {
        UNIT_ENDINGS
            .iter()
            .any(|known| known.eq_ignore_ascii_case(ending))
    })
}

/// One of the functions that share a name.
struct Namesake {
    id: FunctionId,
    /// The address of the first label that was seen in this function.
    address: u64,
    /// The function's compilation unit. `None` while all of its labels lie in headers.
    unit: Option<PathId>,
}

/// A label has the file of its line, which for inlined code is not that of its function. So the places of one name
/// are one function, unless they lie in different compilation units.
#[derive(Default)]
pub(super) struct Places {
    by_name: HashMap<NameId, Vec<Namesake>>,
    by_unit: HashMap<(NameId, PathId), FunctionId>,
    /// A place keeps the function that it got first, in every snapshot.
    by_address: HashMap<(NameId, PathId, u64), FunctionId>,
}

impl Places {
    /// The label as a frame without a parent.
    pub fn frame(&mut self, label: &str, out: &mut Builder) -> Frame {
        let label = Label::parse(label);
        let file = out.path(label.file);
        let function = match file {
            PathId::UNKNOWN => out.function_named(label.name, "", label.object),
            _ => self.function_with_source(&label, file, out),
        };
        Frame {
            parent: None,
            function,
            file,
            line: label.line,
            code: FrameCode::UNKNOWN,
        }
    }

    fn function_with_source(
        &mut self,
        label: &Label,
        file: PathId,
        out: &mut Builder,
    ) -> FunctionId {
        let name = out.name(label.name);
        let known =
            self.by_unit
                .get(&(name, file))
                .or(self.by_address.get(&(name, file, label.address)));
        if let Some(&id) = known {
            return id;
        }
        let unit = is_compilation_unit(label.file).then_some(file);
        let namesakes = self.by_name.entry(name).or_default();
        let fitting = namesakes
            .iter_mut()
            .filter(|namesake| unit.is_none() || namesake.unit.is_none());
        let id = match fitting.min_by_key(|namesake| namesake.address.abs_diff(label.address)) {
            Some(nearest) => {
                nearest.unit = nearest.unit.or(unit);
                nearest.id
            }
            None => {
                let id = out.distinct_function(Function {
                    name,
                    file,
                    ..Function::default()
                });
                if namesakes.len() < MOST_NAMESAKES {
                    namesakes.push(Namesake {
                        id,
                        address: label.address,
                        unit,
                    });
                }
                id
            }
        };
        if unit.is_some() {
            out.set_function_file(id, file);
            self.by_unit.insert((name, file), id);
        } else {
            self.by_address.insert((name, file, label.address), id);
        }
        id
    }
}
