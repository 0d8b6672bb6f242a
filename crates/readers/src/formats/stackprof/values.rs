//! What Marshal and JSON have in common, so that the layout of a dump is described only once.

use crate::common::json::Stream;
use crate::common::scalar::Scalar;
use profscope_model::Result;

/// An `f64` holds every whole number up to this one. The ids of frames are addresses, which are smaller.
const LARGEST_EXACT: f64 = (1u64 << 53) as f64;

pub(super) type ReadMember<'a> = dyn FnMut(&mut dyn Values, &str) -> Result<()> + 'a;

/// Each method consumes the next value of the file.
pub(super) trait Values {
    /// Calls `read` with each key of a hash, to read that key's value. A key that is a number comes as its digits.
    fn members(&mut self, read: &mut ReadMember) -> Result<()>;

    /// An array of whole numbers. A single number counts as an array of one, and `nil` as an empty one.
    fn integers(&mut self) -> Result<Vec<i64>>;

    /// A string, a symbol or the digits of a number. It is empty for any other value.
    fn text(&mut self) -> Result<String>;

    fn skip_value(&mut self) -> Result<()>;

    /// A whole number. It is 0 for `nil`.
    fn integer(&mut self) -> Result<i64> {
        match self.integers()?[..] {
            [] => Ok(0),
            [number] => Ok(number),
            _ => Err(super::damaged("it has a list where a number belongs")),
        }
    }
}

impl Values for Stream<'_> {
    fn members(&mut self, read: &mut ReadMember) -> Result<()> {
        self.each_member(|stream, key| read(stream, key))
    }

    fn integers(&mut self) -> Result<Vec<i64>> {
        let (mut integers, mut are_whole) = (Vec::new(), true);
        let mut take = |number: f64| {
            are_whole &= number.fract() == 0.0 && number.abs() <= LARGEST_EXACT;
            integers.push(number as i64);
        };
        match self.peek()? {
            Some(b'[') => self.each_number(take)?,
            Some(b'n') => self.skip()?,
            _ => take(self.value()?),
        }
        if are_whole {
            Ok(integers)
        } else {
            Err(self.damaged("a count or an id is no whole number"))
        }
    }

    fn text(&mut self) -> Result<String> {
        Ok(self.value::<Scalar>()?.text())
    }

    fn skip_value(&mut self) -> Result<()> {
        self.skip()
    }
}
