//! pprof's protocol buffer, as Go and many other profilers write it.
//!
//! The specification is <https://github.com/google/pprof/blob/main/proto/profile.proto>.

mod dropping;
pub(super) mod go;
mod stacks;
mod tables;

use crate::bytes;
use crate::common::reader::{Entry, Head, Reader};
use crate::common::units::{self, Multiple};
use dropping::Dropping;
use profscope_model::names::is_address;
use profscope_model::profile::*;
use profscope_model::{Result, limits};
use profscope_pprof_messages::{self as messages, Sample, ValueType, field};
use prost::Message;
use stacks::Stacks;
use std::io::BufRead;
use tables::{Fields, Tables, Value, broken, decode};

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("pprof", "pprof"),
    listed_as: &["pprof"],
    probe,
    reader: Reader::Whole(read),
};

/// The sample types of Go's own profiles.
const LONG_NAMES: [(&str, &str); 10] = [
    ("samples", "Samples"),
    ("cpu", "CPU time"),
    ("alloc_objects", "Allocated objects"),
    ("alloc_space", "Allocated bytes"),
    ("inuse_objects", "Live objects"),
    ("inuse_space", "Live bytes"),
    ("contentions", "Times blocked"),
    ("delay", "Time blocked"),
    ("mutex_contentions", "Times that others were blocked"),
    ("mutex_delay", "Time that others were blocked"),
];

/// The probe lets fields up to this number pass, since later versions of the format may add some.
const HIGHEST_FUTURE_FIELD: u32 = 20;
/// This many well-formed fields in a row are no accident, even without a sample type among them.
const FEWEST_FIELDS_WITHOUT_TYPE: usize = 100;

/// The format has no magic number, so every field must be of its kind, and one must be a sample type.
fn probe(head: &Head) -> bool {
    let mut fields = 0;
    let mut has_sample_type = false;
    for field in (Fields { rest: head.bytes }) {
        match field {
            (field::SAMPLE_TYPE, Value::Bytes(bytes)) => {
                if !ValueType::decode(bytes).is_ok_and(|kind| kind.encoded_len() + 4 >= bytes.len())
                {
                    return false;
                }
                has_sample_type |= matches!(bytes, [0x08 | 0x10, ..]);
            }
            (field::SAMPLE..=field::STRING | field::PERIOD_TYPE, Value::Bytes(_)) => {}
            (field::DROP_FRAMES..=field::DURATION_NANOS | field::PERIOD, Value::Number(_)) => {}
            (field::COMMENT..=HIGHEST_FUTURE_FIELD, _) => {}
            _ => return false,
        }
        fields += 1;
    }
    // A large file may state its sample types after the head.
    has_sample_type && fields >= 2 || head.text.is_empty() && fields >= FEWEST_FIELDS_WITHOUT_TYPE
}

fn read(input: &mut dyn BufRead, out: &mut Builder) -> Result<()> {
    let bytes = bytes::read_all(input)?;
    let tables = Tables::read(&bytes)?;
    out.set_evidence(Evidence::Stacks);
    let factors = add_events(&tables, &bytes, out)?;
    let mut stacks = Stacks::new(&tables);
    let dropping = Dropping::new(&tables, out)?;
    let mut stack = Vec::new();
    let mut stackless = vec![0i64; tables.sample_types.len()];
    for field in (Fields { rest: &bytes }) {
        let (field::SAMPLE, Value::Bytes(bytes)) = field else {
            continue;
        };
        let mut sample: Sample = decode(bytes)?;
        if sample.values.len() != stackless.len() {
            return Err(broken(
                "a sample does not have one value for each sample type",
            ));
        }
        for (value, &factor) in sample
            .values
            .iter_mut()
            .zip(&factors)
            .filter(|(_, factor)| **factor != 1)
        {
            *value = value.checked_mul(factor).ok_or_else(limits::overflow)?;
        }
        stack.clear();
        for &location in sample.locations.iter().rev() {
            let parent = stack.last().map(|&(_, frame)| frame);
            stack.push((location, stacks.enter(parent, location, out)?));
        }
        let leaf = dropping.leaf(&stack, out);
        if let Some(set) = label_set(&sample.labels, &tables, out)? {
            out.add_labelled(LabelledStack { leaf, set }, &sample.values);
        }
        match leaf {
            Some(leaf) => out.add_stack(leaf, &sample.values),
            None => {
                for (sum, &value) in stackless.iter_mut().zip(&sample.values) {
                    *sum = sum.checked_add(value).ok_or_else(limits::overflow)?;
                }
            }
        }
    }
    out.set_unassigned(&stackless);
    if let Some(counter) = out
        .profile()
        .events
        .iter()
        .position(|event| event.unit == Unit::Samples)
    {
        let samples = u64::try_from(out.part_total(counter)).ok();
        for event in 0..out.profile().events.len() {
            out.set_samples(event, samples);
        }
    }
    let is_of_go = go::is_of_go(out.profile());
    out.set_capabilities(Capabilities {
        knows_cut_stacks: is_of_go,
        ..out.profile().capabilities
    });
    if is_of_go && go::has_cut_stacks(out.profile()) {
        out.mark_stacks_as_cut();
        out.warn_file(
            "Go has cut deep stacks, so outer functions may cost more than is shown. From Go 1.23 on, set GODEBUG=profstackdepth=1024.",
        );
    }
    add_notes(&tables, out)
}

/// `None` for a sample without labels. A number becomes its text, with its unit if it has one.
fn label_set(
    labels: &[messages::Label],
    tables: &Tables,
    out: &mut Builder,
) -> Result<Option<LabelSetId>> {
    let mut ids = Vec::new();
    for label in labels {
        let value = match (label.text, label.number, label.unit) {
            (0, 0, 0) => continue,
            (0, number, unit) => format!("{number} {}", tables.text(unit)?).trim_end().into(),
            (text, ..) => tables.text(text)?.into_owned(),
        };
        if !value.is_empty() {
            let key = tables.text(label.key)?.into_owned();
            ids.push(out.label(Label { key, value }));
        }
    }
    out.check()?;
    Ok((!ids.is_empty()).then(|| out.label_set(ids)))
}

/// Gives for each event what its values must be multiplied by: kilobytes are stored as bytes, hours as seconds.
fn add_events(tables: &Tables, bytes: &[u8], out: &mut Builder) -> Result<Vec<i64>> {
    let is_of_mutexes = go::is_mutex_profile(bytes, tables);
    let event_name = |text| -> Result<String> {
        let stated = tables.text(text)?;
        let renamed = go::name_in_mutex_profile(&stated).filter(|_| is_of_mutexes);
        Ok(renamed.unwrap_or(&stated).into())
    };
    let mut factors = Vec::new();
    for (index, kind) in tables.sample_types.iter().enumerate() {
        let mut name = event_name(kind.name)?;
        let unit_name = tables.text(kind.unit)?;
        let multiple = match (
            name.as_str(),
            unit_name.to_ascii_lowercase().trim_end_matches('s'),
        ) {
            (_, "sample") => Some(Multiple {
                unit: Unit::Samples,
                factor: 1,
            }),
            (name, counted) if counted == "count" || unit_name.is_empty() => {
                let unit = if ["samples", "sample"].contains(&name) {
                    Unit::Samples
                } else {
                    Unit::Count
                };
                Some(Multiple { unit, factor: 1 })
            }
            _ => units::parse(&unit_name),
        };
        let long_name = match multiple {
            Some(_) => LONG_NAMES
                .iter()
                .find(|known| known.0 == name)
                .map_or("", |known| known.1)
                .into(),
            None => format!("{name} in {unit_name}"),
        };
        while name.is_empty() || out.profile().events.iter().any(|event| event.name == name) {
            name = format!("{name}#{}", index + 1);
        }
        let Multiple { unit, factor } = multiple.unwrap_or(Multiple {
            unit: Unit::Count,
            factor: 1,
        });
        out.event(Event {
            // A profile of a stretch of time, as from `?seconds=30`, states its duration.
            counts_since_start: tables.duration_nanos == 0 && go::CUMULATIVE.contains(&&*name),
            meaning: go::meaning_of(&name),
            ..Event::new(&name, &long_name, unit)
        });
        factors.push(factor);
    }
    let default = event_name(tables.default_sample_type)?;
    let named = out
        .profile()
        .events
        .iter()
        .position(|event| event.name == default);
    if let Some(event) = named.or(out.profile().events.len().checked_sub(1)) {
        out.prefer_event(event);
    }
    Ok(factors)
}

fn add_notes(tables: &Tables, out: &mut Builder) -> Result<()> {
    out.set_recorded_at((tables.time_nanos / 1_000_000) as i64);
    if tables.duration_nanos > 0 {
        if out
            .profile()
            .events
            .iter()
            .any(|event| event.name == "cpu" && event.unit == Unit::NANOSECONDS)
        {
            out.set_duration(tables.duration_nanos.try_into().unwrap_or(i64::MAX));
            out.tell_how_to_record_waits(
                "To see what a Go program waits for, record its block and mutex profiles.",
            );
        }
        let milliseconds = tables.duration_nanos / 1_000_000;
        out.fact(
            "Duration",
            &format!("{}.{:03} s", milliseconds / 1000, milliseconds % 1000),
        );
    }
    if tables.period > 0 {
        out.fact(
            "Sampling period",
            &format!(
                "{} {}",
                tables.period,
                tables.text(tables.period_type.unit)?
            ),
        );
    }
    for &comment in &tables.comments {
        let comment = tables.text(comment)?;
        if !out.take_remark_of_export(&comment) {
            out.private_fact("Comment", &comment);
        }
    }
    if out
        .profile()
        .function_ids()
        .all(|id| is_address(out.profile().name(id)))
    {
        out.warn_if_unmatched("The file holds addresses, not names. Add its executable, or write a copy with names by `pprof -proto PROGRAM FILE`.");
    }
    if tables.is_cut_off {
        out.warn_file_incomplete(
            "The file is cut off or damaged. This shows what it holds up to there.",
        );
    }
    Ok(())
}
