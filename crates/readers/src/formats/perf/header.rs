//! The comments that `perf script --header` prints before the samples.

use super::cuts::DepthLimit;
use hashbrown::HashMap;
use profscope_model::profile::{Builder, FactKey};

/// The header's keys that redaction removes, each with its label.
const PRIVATE_FACTS: [(&str, &str); 3] = [
    ("hostname", "Host"),
    ("captured on", "Recorded"),
    ("os release", "Kernel"),
];
/// The header's keys that redaction keeps, each with its label.
const PUBLIC_FACTS: [(&str, &str); 5] = [
    ("perf version", "perf version"),
    ("arch", "Architecture"),
    ("cpudesc", "Processor"),
    ("nrcpus online", "Processors"),
    ("sample duration", "Duration"),
];

#[derive(Default)]
pub(super) struct Header {
    pub first_event: Option<String>,
    /// By the name of an event: its `sample_max_stack`, if it has one.
    most_frames: HashMap<Vec<u8>, usize>,
    stated: Span,
    /// The span of the samples read. It is tracked only if the header states a span to compare it with.
    seen: Span,
}

/// The times of the first and the last sample, in microseconds.
#[derive(Default)]
struct Span {
    first: Option<u64>,
    last: Option<u64>,
}

impl Header {
    /// Takes a comment without its `#`.
    pub fn comment(&mut self, comment: &str, out: &mut Builder) {
        let Some((key, value)) = comment
            .split_once(':')
            .map(|(key, value)| (key.trim(), value.trim()))
        else {
            return;
        };
        match key {
            "event" if let Some(event) = value.strip_prefix("name = ") => {
                let mut fields = event.split(", ");
                let name = fields.next().unwrap_or(event);
                self.first_event.get_or_insert_with(|| name.into());
                let most_frames = fields.find_map(|field| {
                    field
                        .strip_prefix("sample_max_stack = ")?
                        .parse::<u16>()
                        .ok()
                });
                self.most_frames
                    .extend(most_frames.map(|frames| (name.into(), frames.into())));
            }
            "time of first sample" => self.stated.first = microseconds(value),
            "time of last sample" => self.stated.last = microseconds(value),
            _ => add_fact(key, value, out),
        }
    }

    pub fn depth_limit(&self, event: &[u8]) -> DepthLimit {
        DepthLimit::of(event, self.most_frames.get(event).copied().unwrap_or(0))
    }

    pub fn note_sample(&mut self, time: &[u8]) {
        if self.stated.last.is_some() {
            let time = str::from_utf8(time).ok().and_then(microseconds);
            self.seen.first = self.seen.first.or(time);
            self.seen.last = self.seen.last.max(time);
        }
    }

    /// Whether the samples end before the header says they do. If they also start at another time, they were filtered
    /// or use another clock, and nothing can be concluded.
    pub fn misses_last_samples(&self) -> bool {
        self.seen.first.is_some()
            && self.seen.first == self.stated.first
            && self.seen.last < self.stated.last
    }
}

/// Records a fact under the key that perf prints for it. Unknown keys are ignored.
pub(super) fn add_fact(key: &str, value: &str, out: &mut Builder) {
    match key {
        "cmdline" => out.keyed_fact(FactKey::Command, value),
        _ if let Some(label) = label_of(key, &PRIVATE_FACTS) => out.private_fact(label, value),
        _ if let Some(label) = label_of(key, &PUBLIC_FACTS) => out.fact(label, value),
        _ => {}
    }
}

fn label_of(key: &str, facts: &[(&str, &'static str)]) -> Option<&'static str> {
    let (_, label) = facts.iter().find(|(known, _)| *known == key)?;
    Some(label)
}

/// With `--ns`, a sample has more decimals than the header.
fn microseconds(time: &str) -> Option<u64> {
    let (seconds, fraction) = time.split_once('.')?;
    seconds
        .parse::<u64>()
        .ok()?
        .checked_mul(1_000_000)?
        .checked_add(fraction.get(..6)?.parse().ok()?)
}
