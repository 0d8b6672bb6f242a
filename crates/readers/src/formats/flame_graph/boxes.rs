//! The boxes of a flame graph's SVG: each is a `<title>` and then a `<rect>`.

use crate::formats::fields::real;
use profscope_model::{Error, Result, limits};
use quick_xml::events::{BytesStart, Event};

pub(super) struct FlameBox {
    pub name: String,
    pub count: f64,
    /// What was counted, such as "samples".
    pub unit: String,
    /// In pixels, in percent or in counts, as the file has it for all its boxes.
    pub left: f64,
    pub width: f64,
    pub top: f64,
}

/// `name (1,234 samples, 12.34%)`. That of a differential graph ends in `; +1.2%)`.
fn parse_title(title: &str) -> Option<(&str, f64, &str)> {
    let (name, figures) = title
        .trim_ascii_end()
        .strip_suffix("%)")?
        .rsplit_once(" (")?;
    let (count, unit) = figures.rsplit_once(", ")?.0.split_once(' ')?;
    Some((name, real(&count.replace(',', ""))?, unit))
}

fn flame_box(title: &str, rect: &BytesStart) -> Option<FlameBox> {
    let number = |name: &str| {
        let value = rect.try_get_attribute(name).ok()??.value;
        value
            .trim_end_matches('%')
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
    };
    let (name, count, unit) = parse_title(title)?;
    // inferno adds the exact place, in counts.
    let (left, width) = number("fg:x")
        .zip(number("fg:w"))
        .or(number("x").zip(number("width")))?;
    Some(FlameBox {
        name: name.into(),
        count,
        unit: unit.into(),
        left,
        width,
        top: number("y")?,
    })
}

pub(super) fn read(text: &str) -> Result<Vec<FlameBox>> {
    let start = text.find("<svg").unwrap_or(0);
    let damaged = |at: u64| {
        let before = &text.as_bytes()[..text.len().min(start + at as usize)];
        let line = memchr::memchr_iter(b'\n', before).count() as u64 + 1;
        Error::new("This flame graph is damaged or cut off. Save the SVG file again.").at(line)
    };
    let mut reader = quick_xml::Reader::from_str(&text[start..]);
    let (mut boxes, mut title, mut depth) = (Vec::new(), None, 0usize);
    loop {
        let event = reader
            .read_event()
            .map_err(|_| damaged(reader.error_position()))?;
        match &event {
            Event::Start(tag) if tag.name().as_ref() == "title" => {
                let text = reader
                    .read_text(tag.name())
                    .map_err(|_| damaged(reader.error_position()))?;
                title = quick_xml::escape::unescape(&text).ok().map(String::from);
                continue;
            }
            Event::Start(tag) | Event::Empty(tag) if tag.name().as_ref() == "rect" => {
                boxes.extend(title.take().and_then(|title| flame_box(&title, tag)));
                limits::FRAMES.check(boxes.len() as u64)?;
            }
            Event::End(_) if depth == 1 => return Ok(boxes),
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof => return Err(damaged(reader.buffer_position())),
            _ => {}
        }
        depth += usize::from(matches!(event, Event::Start(_)));
    }
}
