//! The fields of a sample, and those that other records end in.

use super::attributes::{Attributes, field};
use super::fields::{Fields, Words};

/// The bits of [`Attributes::counter_fields`].
const TIME_ENABLED: u64 = 1 << 0;
const TIME_RUNNING: u64 = 1 << 1;
const COUNTER_ID: u64 = 1 << 2;
const GROUP: u64 = 1 << 3;
const LOST: u64 = 1 << 4;

/// The bits of [`Attributes::branch_kinds`].
pub(super) const BRANCHES_ARE_CALL_STACK: u64 = 1 << 11;
const BRANCHES_HAVE_INDEX: u64 = 1 << 17;
const BRANCHES_HAVE_COUNTERS: u64 = 1 << 19;

const REGISTERS_OF_64_BITS: u64 = 2;

/// Who was running, and when.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub process: i32,
    pub thread: i32,
    /// In nanoseconds.
    pub time: Option<u64>,
}

impl Moment {
    fn read(fields: &mut Fields, event: &Attributes) -> Option<Self> {
        let (process, thread) = if event.has(field::THREAD) {
            (fields.id()?, fields.id()?)
        } else {
            (-1, -1)
        };
        let time = if event.has(field::TIME) {
            Some(fields.u64()?)
        } else {
            None
        };
        Some(Self {
            process,
            thread,
            time,
        })
    }

    pub fn of_sample(mut sample: Fields, event: &Attributes) -> Option<Self> {
        sample.words(event.count(field::IDENTIFIER | field::ADDRESS) as u64)?;
        Self::read(&mut sample, event)
    }

    /// Reads the thread and time from the end of a record that is not a sample.
    pub fn of_trailer(record: Fields, event: &Attributes) -> Option<Self> {
        let all = field::THREAD
            | field::TIME
            | field::ID
            | field::STREAM_ID
            | field::CPU
            | field::IDENTIFIER;
        let start = record.0.len().checked_sub(8 * event.count(all))?;
        Self::read(&mut Fields(&record.0[start..]), event)
    }
}

/// What an event had counted in all when a sample was taken.
pub(super) struct Counter {
    pub id: u64,
    pub value: u64,
}

pub(super) struct RawSample<'a> {
    pub address: u64,
    pub moment: Moment,
    pub period: u64,
    /// The counters of the event's group, if it was recorded with `:S`.
    pub counters: Vec<Counter>,
    /// Innermost first, with marks where it passes from the kernel to the program.
    pub call_chain: Words<'a>,
    /// Empty for a thread of the kernel, and for a 32-bit program.
    pub user_registers: Words<'a>,
    pub user_stack: &'a [u8],
}

impl<'a> RawSample<'a> {
    pub fn read(mut fields: Fields<'a>, event: &Attributes) -> Option<Self> {
        let fields = &mut fields;
        let optional = |fields: &mut Fields, field, otherwise| {
            if event.has(field) {
                fields.u64()
            } else {
                Some(otherwise)
            }
        };
        fields.words(event.count(field::IDENTIFIER) as u64)?;
        let address = optional(fields, field::ADDRESS, 0)?;
        let moment = Moment::read(fields, event)?;
        fields.words(
            event.count(field::DATA_ADDRESS | field::ID | field::STREAM_ID | field::CPU) as u64,
        )?;
        let period = optional(fields, field::PERIOD, event.fixed_period)?;
        let counters = if event.has(field::COUNTERS) {
            read_counters(fields, event.counter_fields)?
        } else {
            Vec::new()
        };
        let chain_length = optional(fields, field::CALL_CHAIN, 0)?;
        let call_chain = fields.words(chain_length)?;
        let mut sample = Self {
            address,
            moment,
            period,
            counters,
            call_chain,
            user_registers: Words::default(),
            user_stack: &[],
        };
        if event.has_sample_in_raw_data() {
            sample.take_from_raw_data(raw_data(fields)?)?;
        } else if event.has(field::USER_REGISTERS) {
            skip_raw_data_and_branches(fields, event)?;
            sample.take_user_state(fields, event)?;
        }
        Some(sample)
    }

    fn take_from_raw_data(&mut self, mut raw: Fields<'a>) -> Option<()> {
        (self.moment.process, self.moment.thread) = (raw.id()?, raw.id()?);
        self.period = raw.u64()?;
        let chain_length = raw.u64()?;
        self.call_chain = raw.words(chain_length)?;
        Some(())
    }

    fn take_user_state(&mut self, fields: &mut Fields<'a>, event: &Attributes) -> Option<()> {
        let kind = fields.u64()?;
        let registers = fields.words(if kind == 0 {
            0
        } else {
            event.user_registers.count_ones().into()
        })?;
        if kind == REGISTERS_OF_64_BITS {
            self.user_registers = registers;
        }
        if event.has(field::USER_STACK)
            && let room @ 1.. = fields.u64()?
        {
            let (copy, used) = (fields.bytes(room)?, fields.u64()?);
            self.user_stack = Fields(copy).bytes(used)?;
        }
        Some(())
    }
}

fn raw_data<'a>(fields: &mut Fields<'a>) -> Option<Fields<'a>> {
    let size = fields.u32()?;
    fields.bytes(size.into()).map(Fields)
}

fn read_counters(fields: &mut Fields, layout: u64) -> Option<Vec<Counter>> {
    let count = |bits: u64| u64::from((layout & bits).count_ones());
    let rest_of_counter = |fields: &mut Fields, value| {
        let id = fields.words(count(COUNTER_ID))?.get(0).unwrap_or(0);
        fields.words(count(LOST))?;
        Some(Counter { id, value })
    };
    // The times follow the first number, which is a single event's value or the size of a group.
    let first = fields.u64()?;
    fields.words(count(TIME_ENABLED | TIME_RUNNING))?;
    if layout & GROUP == 0 {
        return Some(vec![rest_of_counter(fields, first)?]);
    }
    (0..first)
        .map(|_| {
            fields
                .u64()
                .and_then(|value| rest_of_counter(fields, value))
        })
        .collect()
}

fn skip_raw_data_and_branches(fields: &mut Fields, event: &Attributes) -> Option<()> {
    if event.has(field::RAW) {
        raw_data(fields)?;
    }
    if event.has(field::BRANCHES) {
        let has = |kind| u64::from(event.branch_kinds & kind != 0);
        let count = fields.u64()?;
        fields.words(has(BRANCHES_HAVE_INDEX))?;
        fields.words(count.checked_mul(3 + has(BRANCHES_HAVE_COUNTERS))?)?;
    }
    Some(())
}
