//! Writes each number as its distance from a prediction, in a stream with others of its kind and size. Most distances are
//! small or 0, so a compressor packs the streams well.

use crate::profile::varint::{LONGEST_VARINT, Output, take_signed};
use serde_bytes::ByteBuf;

/// Columns from this one on share their streams.
const COLUMNS: usize = 16;
const SIZES: usize = 8;

/// What a number is. The number within is its column.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Count,
    Id,
    Presence,
    Place(usize),
    SelfCost(usize),
    Call(usize),
    Site(usize),
}

fn stream_of(kind: Kind, predicted: i64) -> usize {
    let (family, column) = match kind {
        Kind::Count => (0, 0),
        Kind::Id => (0, 1),
        Kind::Presence => (0, 2),
        Kind::Place(field) => (1, field),
        Kind::SelfCost(column) => (2, column),
        Kind::Call(column) => (3, column),
        Kind::Site(column) => (4, column),
    };
    let size = (predicted.unsigned_abs().saturating_mul(2) | 1).ilog2() as usize / 2;
    (family * COLUMNS + column.min(COLUMNS - 1)) * SIZES + size.min(SIZES - 1)
}

/// Packing and unpacking take the same walk through a part, so that their predictions cannot differ.
pub(super) trait Channel {
    /// Writes `value`, or reads what was written in its place. Either way it gives the true number.
    fn pass(&mut self, kind: Kind, value: i64, predicted: i64) -> i64;
}

#[derive(Default)]
pub(super) struct Writer(pub Vec<ByteBuf>);

impl Channel for Writer {
    fn pass(&mut self, kind: Kind, value: i64, predicted: i64) -> i64 {
        let stream = stream_of(kind, predicted);
        self.0
            .resize_with(self.0.len().max(stream + 1), ByteBuf::new);
        let mut number = Output {
            buffer: &mut [0; LONGEST_VARINT],
            used: 0,
        };
        number.put_signed(value.wrapping_sub(predicted));
        self.0[stream].extend(&number.buffer[..number.used]);
        value
    }
}

pub(super) struct Reader<'a>(pub Vec<&'a [u8]>);

impl Channel for Reader<'_> {
    fn pass(&mut self, kind: Kind, _: i64, predicted: i64) -> i64 {
        predicted.wrapping_add(
            self.0
                .get_mut(stream_of(kind, predicted))
                .map_or(0, take_signed),
        )
    }
}
