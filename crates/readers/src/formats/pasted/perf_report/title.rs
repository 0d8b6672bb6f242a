//! The lines above perf's table that say what 100% is. `perf top` and perf's browser have them in one line.

use crate::common::fields::count;
use crate::formats::perf::describe_event;
use profscope_model::profile::{Event, Unit};

const SAMPLES: &str = "Samples:";
const EVENT_COUNT: &str = "Event count (approx.):";

#[derive(Default)]
pub(super) struct Title {
    pub event: String,
    samples: Option<Samples>,
    /// The sum of the samples' periods.
    event_count: Option<i64>,
}

#[derive(Clone, Copy)]
enum Samples {
    Exactly(i64),
    /// perf prints 1,999 as `1K`.
    AtLeast(i64),
}

/// What the shares are shares of.
pub(super) struct Whole {
    pub event: Event,
    pub total: i64,
}

fn word_after<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    text.split_once(label)?.1.split_ascii_whitespace().next()
}

impl Samples {
    fn parse(word: &str) -> Option<Self> {
        let rounded =
            |(suffix, factor): (char, i64)| count(word.strip_suffix(suffix)?)?.checked_mul(factor);
        let multiples = [('K', 1_000), ('M', 1_000_000), ('G', 1_000_000_000)];
        let least = multiples.into_iter().find_map(rounded);
        count(word).map(Self::Exactly).or(least.map(Self::AtLeast))
    }
}

impl Title {
    /// `comment` is a line without its `#`.
    pub fn has_line(comment: &str) -> bool {
        comment.starts_with(SAMPLES) && comment.contains("of event")
            || comment.starts_with(EVENT_COUNT)
    }

    pub fn take(&mut self, comment: &str) {
        if let Some(samples) = word_after(comment, SAMPLES) {
            self.event = comment.split('\'').nth(1).unwrap_or_default().into();
            self.samples = Samples::parse(samples);
        }
        if let Some(event_count) = word_after(comment, EVENT_COUNT) {
            self.event_count = count(event_count).filter(|&count| count > 0);
        }
    }

    /// `counted` is the sum of the column Samples, if the table has one. That column is then the event `samples`.
    pub fn whole(&self, counted: Option<i64>) -> Option<Whole> {
        match (self.event_count, self.samples) {
            (Some(total), samples) => {
                let least =
                    samples.map(|(Samples::Exactly(count) | Samples::AtLeast(count))| count);
                let event = Event {
                    samples: least.max(counted).map(i64::unsigned_abs),
                    ..describe_event(self.event.as_bytes(), Some(total))
                };
                Some(Whole { event, total })
            }
            (None, Some(Samples::Exactly(total))) if counted.is_none() => {
                let event = Event::new("samples", "Samples", Unit::Samples);
                Some(Whole { event, total })
            }
            _ => None,
        }
    }
}
