//! What a dump states, whichever way it was written.

use super::damaged;
use super::values::Values;
use hashbrown::HashMap;
use profscope_model::profile::{Builder, Function, FunctionId, Place, Site, SiteKind};
use profscope_model::{Result, limits};

/// What made stackprof take a sample.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Mode {
    Cpu,
    Wall,
    Object,
    /// The program asked for each sample itself.
    #[default]
    Custom,
}

/// The id of a frame within one dump.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FrameKey(pub i64);

impl FrameKey {
    /// An id is a number, except in a dump that stackprof has merged from several. There it is a digest in hexadecimal,
    /// whose first digits are enough to tell it from the others.
    fn of(id: &str) -> Self {
        const DIGITS_OF_DIGEST: usize = 15;
        let of_digest = || i64::from_str_radix(id.get(..DIGITS_OF_DIGEST)?, 16).ok();
        Self(id.parse().ok().or_else(of_digest).unwrap_or(0))
    }
}

#[derive(Default)]
pub(super) struct Dump {
    pub mode: Mode,
    /// In microseconds, or in objects.
    pub interval: i64,
    pub samples: i64,
    pub missed_samples: i64,
    pub frames: Vec<ListedFrame>,
    places: HashMap<FrameKey, usize>,
    /// For each run of equal samples: the depth, the id of each frame from the outermost, and the number of samples.
    pub raw: Vec<i64>,
    /// Like `raw`, with the running line in place of each id. Older releases lack it.
    pub raw_lines: Vec<i64>,
    /// For each sample, in microseconds. Older releases lack them.
    pub timestamps: Vec<i64>,
    /// For each sample, the microseconds since the previous one.
    pub gaps: Vec<i64>,
}

/// A method or a block, with its sums.
#[derive(Default)]
pub(super) struct ListedFrame {
    pub function: Function,
    pub self_samples: i64,
    pub inclusive_samples: i64,
    pub callees: Vec<Callee>,
    lines: Vec<Line>,
}

pub(super) struct Callee {
    pub id: FrameKey,
    /// A sample counts once for each time that the call is on its stack.
    pub samples: i64,
}

struct Line {
    number: u32,
    self_samples: i64,
}

impl Dump {
    pub fn read(values: &mut dyn Values, out: &mut Builder) -> Result<Self> {
        let mut dump = Self::default();
        values.members(&mut |values, key| {
            match key {
                "mode" => dump.mode = Mode::named(&values.text()?),
                "interval" => dump.interval = values.integer()?,
                "samples" => dump.samples = count(values)?,
                "missed_samples" => dump.missed_samples = missed_samples(values)?,
                "frames" => values.members(&mut |values, id| dump.read_frame(id, values, out))?,
                "raw" => dump.raw = values.integers()?,
                "raw_lines" => dump.raw_lines = values.integers()?,
                "raw_sample_timestamps" => dump.timestamps = values.integers()?,
                "raw_timestamp_deltas" => dump.gaps = values.integers()?,
                _ => values.skip_value()?,
            }
            Ok(())
        })?;
        Ok(dump)
    }

    /// Where in `frames` the frame with this id is.
    pub fn place_of(&self, id: FrameKey) -> Result<usize> {
        let place = self.places.get(&id).copied();
        place.ok_or_else(|| damaged("it refers to a frame that it does not list"))
    }

    fn read_frame(&mut self, id: &str, values: &mut dyn Values, out: &mut Builder) -> Result<()> {
        limits::FUNCTIONS.check(self.frames.len() as u64 + 1)?;
        if self
            .places
            .insert(FrameKey::of(id), self.frames.len())
            .is_some()
        {
            return Err(damaged("two frames have the same id"));
        }
        self.frames.push(ListedFrame::read(values, out)?);
        out.check()
    }
}

impl Mode {
    fn named(name: &str) -> Self {
        match name {
            "cpu" => Self::Cpu,
            "wall" => Self::Wall,
            "object" => Self::Object,
            _ => Self::Custom,
        }
    }
}

fn count(values: &mut dyn Values) -> Result<i64> {
    not_negative(values.integer()?)
}

fn not_negative(count: i64) -> Result<i64> {
    if count < 0 {
        return Err(damaged("a count is negative"));
    }
    Ok(count)
}

/// stackprof subtracts its samples from its signals without a sign. If it has more samples, the result is close to
/// 2^64, and none was missed.
fn missed_samples(values: &mut dyn Values) -> Result<i64> {
    Ok(values.text()?.parse().unwrap_or(0))
}

impl ListedFrame {
    fn read(values: &mut dyn Values, out: &mut Builder) -> Result<Self> {
        let (mut frame, mut name) = (Self::default(), String::new());
        values.members(&mut |values, key| {
            match key {
                "name" => name = values.text()?,
                "file" => frame.function.file = out.path(&values.text()?),
                "line" => frame.function.line = values.integer()?.try_into().unwrap_or(0),
                "samples" => frame.self_samples = count(values)?,
                "total_samples" => frame.inclusive_samples = count(values)?,
                "edges" => values.members(&mut |values, id| frame.read_callee(id, values))?,
                "lines" => values.members(&mut |values, line| frame.read_line(line, values))?,
                _ => values.skip_value()?,
            }
            Ok(())
        })?;
        frame.function.name = out.name(if name.is_empty() { "(unnamed)" } else { &name });
        Ok(frame)
    }

    fn read_callee(&mut self, id: &str, values: &mut dyn Values) -> Result<()> {
        self.callees.push(Callee {
            id: FrameKey::of(id),
            samples: count(values)?,
        });
        Ok(())
    }

    /// A line has its inclusive and its self samples. The first releases wrote only the latter.
    fn read_line(&mut self, number: &str, values: &mut dyn Values) -> Result<()> {
        let self_samples = not_negative(values.integers()?.pop().unwrap_or(0))?;
        if self_samples > 0 {
            self.lines.push(Line {
                number: number.parse().unwrap_or(0),
                self_samples,
            });
        }
        Ok(())
    }

    /// Adds the self samples of each line. Its other samples cannot be used, since no callee is stated for them.
    pub fn add_lines(&self, function: FunctionId, out: &mut Builder) {
        for line in &self.lines {
            let site = Site {
                function,
                place: Place {
                    file: self.function.file,
                    line: line.number,
                    address: 0,
                },
                kind: SiteKind::SelfCost,
            };
            out.add_site(&site, &[line.self_samples]);
        }
    }
}
