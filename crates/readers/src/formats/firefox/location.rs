//! Which function a frame is in. Firefox's raw form says it all in one text.

use crate::common::fields::is_digits;

/// An empty text and line 0 are unknown.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Location<'a> {
    pub name: &'a str,
    pub file: &'a str,
    pub first_line: u32,
    pub library: &'a str,
}

impl<'a> Location<'a> {
    pub fn parse(text: &'a str) -> Self {
        Self::of_native_code(text)
            .or_else(|| Self::of_script(text))
            .unwrap_or(Self {
                name: text,
                ..Self::default()
            })
    }

    /// `memcpy (in libc.so) + 12`
    fn of_native_code(text: &'a str) -> Option<Self> {
        let (name, rest) = text.rsplit_once(" (in ")?;
        let (library, _) = rest.split_once(')')?;
        Some(Self {
            name,
            library,
            ..Self::default()
        })
    }

    /// `draw (https://host/a.js:34:5)`, which may lack the column, and may have the number of its source behind it.
    fn of_script(text: &'a str) -> Option<Self> {
        let (placed, source_number) = text.rsplit_once(')')?;
        if !source_number.is_empty() && !source_number.starts_with('[') {
            return None;
        }
        let (name, place) = placed.split_once(" (")?;
        let without_number = |text: &'a str| {
            text.rsplit_once(':')
                .filter(|(_, number)| is_digits(number))
        };
        let last = without_number(place)?;
        let (file, line) = without_number(last.0).unwrap_or(last);
        Some(Self {
            name,
            file,
            first_line: line.parse().ok()?,
            ..Self::default()
        })
    }
}
