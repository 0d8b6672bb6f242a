//! The numbers and strings of a recording. Each method gives `None` for data that is damaged or cut off.

/// A string, or the key of one among the chunk's constants.
pub(super) enum Text {
    Literal(String),
    Constant(u64),
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    pub fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    pub fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    /// Seven bits to a byte, the lowest first. A ninth byte has eight.
    pub fn number(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..56).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        Some(number | u64::from(self.byte()?) << 56)
    }

    /// The length of a list, each of whose items takes at least a byte.
    pub fn count(&mut self) -> Option<usize> {
        usize::try_from(self.number()?)
            .ok()
            .filter(|&count| count <= self.0.len())
    }

    /// The first byte tells the encoding.
    pub fn text(&mut self) -> Option<Text> {
        Some(Text::Literal(match self.byte()? {
            0 | 1 => String::new(),
            2 => return self.number().map(Text::Constant),
            3 => String::from_utf8_lossy(self.count().and_then(|count| self.bytes(count))?).into(),
            4 => {
                let units = (0..self.count()?).map(|_| self.number().map(|unit| unit as u16));
                String::from_utf16_lossy(&units.collect::<Option<Vec<_>>>()?)
            }
            5 => self
                .count()
                .and_then(|count| self.bytes(count))?
                .iter()
                .copied()
                .map(char::from)
                .collect(),
            _ => return None,
        }))
    }
}
