//! The values of the elements that have an id, for later elements to refer to.

use hashbrown::HashMap;
use profscope_model::profile::{FrameId, PathId, State};
use profscope_model::{Error, Result, limits};

/// A `usize` is a place in a list that the reader keeps for that kind of element.
#[derive(Clone, Copy)]
pub(super) enum Value {
    Number(i64),
    State(State),
    Path(PathId),
    Source(PathId, u32),
    Stack(Option<FrameId>),
    Thread(usize),
    Process(usize),
    Binary(usize),
    Frame(usize),
}

struct Number {
    id: u64,
    value: i64,
}

#[derive(Default)]
pub(super) struct Values {
    /// In the order of their ids. Nearly every row has a new time, and a list holds those in a third of a map's memory.
    numbers: Vec<Number>,
    others: HashMap<u64, Value>,
}

impl Values {
    pub fn insert(&mut self, id: u64, value: Value) -> Result<()> {
        match value {
            Value::Number(value) if self.numbers.last().is_none_or(|last| last.id < id) => {
                self.numbers.push(Number { id, value });
            }
            _ => _ = self.others.insert(id, value),
        }
        limits::XML_VALUES.check((self.numbers.len() + self.others.len()) as u64)
    }

    pub fn get(&self, id: u64) -> Result<Value> {
        let number = || {
            let place = self.numbers.binary_search_by_key(&id, |number| number.id);
            Some(Value::Number(self.numbers[place.ok()?].value))
        };
        self.others.get(&id).copied().or_else(number).ok_or_else(|| {
            Error::new(
                "This row refers to an earlier element that is missing. Open the whole export, with all of its rows.",
            )
        })
    }
}
