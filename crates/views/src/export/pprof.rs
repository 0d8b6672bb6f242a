//! pprof's gzipped protocol buffer.

use super::conversion::{Remarks, all_events, home_files, name_with_step, name_without_unit};
use super::converted::Converted;
use super::namesakes::{Identity, distinct_names};
use super::stacks;
use flate2::{Compression, write::GzEncoder};
use hashbrown::HashMap;
use profscope_analysis::Selection;
use profscope_model::profile::{Event, Frame, FunctionId, PathId, Profile, Unit};
use profscope_pprof_messages::{Function, Line, Location, Mapping, Sample, ValueType, field};
use prost::encoding::{message, string, uint64};
use std::borrow::Cow;
use std::io::Write;

pub fn convert(selection: Selection) -> Converted {
    let profile = selection.profile;
    let mut remarks = Remarks::about(selection);
    let mut file = File::new(
        profile,
        distinct_names(profile, Identity::NameFileAndObject, &mut remarks),
    );
    let mut measures = all_events(selection);
    for measure in &mut measures {
        let is_shown = measure.terms == selection.measure.terms;
        if matches!(measure.event.unit, Unit::Time(_))
            && (measure.event.decimals > 0 || unit(&measure.event).is_none())
        {
            // The old unit must not stay in the name, where the next reader would take it for the true one.
            let name = name_without_unit(&measure.event).into();
            *measure = measure.rescaled(&Event {
                name,
                unit: Unit::NANOSECONDS,
                decimals: 0,
                ..measure.event.clone()
            });
        }
        let name = file.text(&name_with_step(&measure.event, &mut remarks));
        let unit = file.text(unit(&measure.event).unwrap_or_default());
        message::encode(
            field::SAMPLE_TYPE,
            &ValueType { name, unit },
            &mut file.bytes,
        );
        if is_shown {
            uint64::encode(field::DEFAULT_SAMPLE_TYPE, &name, &mut file.bytes);
        }
    }
    let mut unassigned: Vec<_> = measures
        .iter()
        .map(|measure| selection.measured_in(measure).total())
        .collect();
    // pprof writes a frame as a number, so the length of its name does not count against the size limit.
    stacks::visit(
        selection,
        &measures,
        &|_| 0,
        &mut remarks,
        |stack, costs| {
            file.sample(stack, costs);
            for (rest, &cost) in unassigned.iter_mut().zip(costs) {
                *rest = rest.saturating_sub(cost);
            }
        },
    );
    if unassigned.iter().any(|&cost| cost != 0) {
        file.sample(&[], &unassigned);
    }
    for remark in &remarks.0 {
        let comment = file.text(remark);
        uint64::encode(field::COMMENT, &comment, &mut file.bytes);
    }
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    let bytes = packer
        .write_all(&file.bytes)
        .and_then(|()| packer.finish())
        .expect("writing to memory cannot fail");
    Converted {
        bytes,
        note: remarks.note(),
    }
}

fn unit(event: &Event) -> Option<&'static str> {
    Some(match event.unit {
        Unit::Count | Unit::Samples | Unit::Percent => "count",
        Unit::Bytes => "bytes",
        Unit::NANOSECONDS => "nanoseconds",
        Unit::MICROSECONDS => "microseconds",
        Unit::MILLISECONDS => "milliseconds",
        Unit::SECONDS => "seconds",
        Unit::Time(_) => return None,
    })
}

/// Fields may come in any order, so each table entry is written when it is first needed.
struct File<'a> {
    profile: &'a Profile,
    names: Vec<Cow<'a, str>>,
    home_files: Vec<PathId>,
    bytes: Vec<u8>,
    texts: HashMap<String, u64>,
    mappings: HashMap<PathId, u64>,
    functions: HashMap<FunctionId, u64>,
    locations: HashMap<(FunctionId, u32), u64>,
}

impl<'a> File<'a> {
    fn new(profile: &'a Profile, names: Vec<Cow<'a, str>>) -> Self {
        let (bytes, texts, mappings, functions, locations) = Default::default();
        let home_files = home_files(profile);
        let mut file = Self {
            profile,
            names,
            home_files,
            bytes,
            texts,
            mappings,
            functions,
            locations,
        };
        file.text("");
        file
    }

    fn text(&mut self, text: &str) -> u64 {
        let next = self.texts.len() as u64;
        *self.texts.entry(text.into()).or_insert_with_key(|text| {
            string::encode(field::STRING, text, &mut self.bytes);
            next
        })
    }

    fn sample(&mut self, stack: &[Frame], costs: &[i64]) {
        let locations = stack.iter().map(|frame| self.location(frame)).collect();
        message::encode(
            field::SAMPLE,
            &Sample {
                locations,
                values: costs.into(),
                labels: Vec::new(),
            },
            &mut self.bytes,
        );
    }

    fn location(&mut self, frame: &Frame) -> u64 {
        // In pprof a line is always in its function's file, so a line of any other file is dropped.
        let line = if frame.file == self.home_files[frame.function.index()] {
            frame.line
        } else {
            0
        };
        let next = self.locations.len() as u64 + 1;
        let id = *self.locations.entry((frame.function, line)).or_insert(next);
        if id == next {
            let lines = vec![Line {
                function: self.function(frame.function),
                line: line.into(),
            }];
            let mapping = self.mapping(self.profile.function(frame.function).object);
            message::encode(
                field::LOCATION,
                &Location {
                    id,
                    mapping,
                    address: 0,
                    lines,
                },
                &mut self.bytes,
            );
        }
        id
    }

    fn function(&mut self, function: FunctionId) -> u64 {
        let next = self.functions.len() as u64 + 1;
        let id = *self.functions.entry(function).or_insert(next);
        if id == next {
            let name = self.text(&self.names[function.index()].clone());
            let file = self.text(
                self.profile
                    .path(self.home_files[function.index()])
                    .unwrap_or_default(),
            );
            message::encode(
                field::FUNCTION,
                &Function {
                    id,
                    name,
                    system_name: 0,
                    file,
                },
                &mut self.bytes,
            );
        }
        id
    }

    fn mapping(&mut self, object: PathId) -> u64 {
        let next = self.mappings.len() as u64 + 1;
        let id = *self.mappings.entry(object).or_insert(next);
        if id == next {
            let file = self.text(self.profile.path(object).unwrap_or_default());
            message::encode(
                field::MAPPING,
                &Mapping {
                    id,
                    file,
                    has_functions: true,
                    ..Mapping::default()
                },
                &mut self.bytes,
            );
        }
        id
    }
}
