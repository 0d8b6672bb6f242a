//! The records of a `gmon.out`. Their byte order and pointer size are the executable's.

use profscope_model::{Error, Result};

const HEADER_BYTES: usize = 20;
const UNIT_NAME_BYTES: usize = 15;
const HISTOGRAM: u64 = 0;
const ARC: u64 = 1;
const BLOCK_COUNTS: u64 = 2;

#[derive(Clone, Copy)]
pub(super) struct Machine {
    pub pointer_bytes: usize,
    pub little_endian: bool,
}

impl Machine {
    fn number(self, bytes: &[u8]) -> u64 {
        let append = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        if self.little_endian {
            bytes.iter().rev().fold(0, append)
        } else {
            bytes.iter().fold(0, append)
        }
    }
}

pub(super) struct Histogram<'a> {
    pub low: u64,
    pub high: u64,
    pub bins: u64,
    /// The number of samples per `unit`, which is usually a second.
    pub rate: u64,
    pub unit: String,
    counts: &'a [u8],
    machine: Machine,
}

impl Histogram<'_> {
    pub fn counts(&self) -> impl Iterator<Item = u64> {
        self.counts
            .chunks_exact(2)
            .map(|count| self.machine.number(count))
    }
}

pub(super) struct Arc {
    pub from: u64,
    pub to: u64,
    pub calls: u64,
}

#[derive(Default)]
pub(super) struct Records<'a> {
    pub histograms: Vec<Histogram<'a>>,
    pub arcs: Vec<Arc>,
    pub is_cut: bool,
    /// Where a record of no known kind starts.
    pub damage: Option<usize>,
}

struct Input<'a> {
    rest: &'a [u8],
    machine: Machine,
}

impl<'a> Input<'a> {
    fn bytes(&mut self, length: u64) -> Option<&'a [u8]> {
        self.rest.split_off(..usize::try_from(length).ok()?)
    }

    fn number(&mut self, length: usize) -> Option<u64> {
        self.bytes(length as u64)
            .map(|bytes| self.machine.number(bytes))
    }

    fn pointer(&mut self) -> Option<u64> {
        self.number(self.machine.pointer_bytes)
    }
}

impl<'a> Records<'a> {
    pub fn read(gmon: &'a [u8], machine: Machine) -> Result<Self> {
        if gmon.get(4..8).map(|version| machine.number(version)) != Some(1) {
            return Err(super::mismatch("their byte orders differ"));
        }
        let rest = gmon
            .get(HEADER_BYTES..)
            .ok_or_else(|| Error::new("This gmon.out is cut off in its header."))?;
        let mut input = Input { rest, machine };
        let mut records = Self::default();
        while let Some(tag) = input.number(1) {
            let read = match tag {
                HISTOGRAM => records.histogram(&mut input),
                ARC => records.arc(&mut input),
                BLOCK_COUNTS => {
                    let pair_bytes = 2 * machine.pointer_bytes as u64;
                    input
                        .number(4)
                        .and_then(|blocks| input.bytes(blocks * pair_bytes))
                        .map(|_skipped| ())
                }
                _ => {
                    records.damage = Some(gmon.len() - input.rest.len() - 1);
                    break;
                }
            };
            if read.is_none() {
                records.is_cut = true;
                break;
            }
        }
        Ok(records)
    }

    fn histogram(&mut self, input: &mut Input<'a>) -> Option<()> {
        let low = input.pointer()?;
        let high = input.pointer()?;
        let bins = input.number(4)?;
        let rate = input.number(4)?;
        let name = &input.bytes(UNIT_NAME_BYTES as u64 + 1)?[..UNIT_NAME_BYTES];
        let unit = String::from_utf8_lossy(name.split(|&byte| byte == 0).next()?).into();
        let whole = input.bytes(bins * 2);
        let counts = whole.unwrap_or(input.rest);
        self.histograms.push(Histogram {
            low,
            high,
            bins,
            rate,
            unit,
            counts,
            machine: input.machine,
        });
        whole.is_some().then_some(())
    }

    fn arc(&mut self, input: &mut Input) -> Option<()> {
        self.arcs.push(Arc {
            from: input.pointer()?,
            to: input.pointer()?,
            calls: input.number(4)?,
        });
        Some(())
    }
}
