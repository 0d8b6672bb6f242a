//! The boxes of a flame graph's SVG: each is a tooltip and a `<rect>`.

use crate::common::fields::real;
use profscope_model::{Error, Result, limits};
use quick_xml::events::{BytesStart, Event};

pub(super) struct FlameBox {
    pub name: String,
    pub count: f64,
    /// What was counted, such as "samples".
    pub unit: String,
    /// The left edge. It and the width are in pixels, percent or counts, the same for all boxes of a file.
    pub left: f64,
    pub width: f64,
    pub top: f64,
    /// By how much the rounding of the file may have moved its edges.
    pub precision: f64,
}

/// `name (1,234 samples, 12.34%)`. That of a differential graph ends in `; +1.2%)`, or has a further figure first.
fn parse_title(title: &str) -> Option<(&str, f64, &str)> {
    let (name, figures) = title
        .trim_ascii_end()
        .strip_suffix("%)")?
        .rsplit_once(" (")?;
    let (count, unit) = figures.rsplit(", ").nth(1)?.split_once(' ')?;
    Some((name, real(&count.replace(',', ""))?, unit))
}

/// Old versions of flamegraph.pl escape only some signs.
fn unescaped(text: &str) -> String {
    quick_xml::escape::unescape(text).map_or_else(|_| text.into(), String::from)
}

/// Before flamegraph.pl wrote a `<title>`, it had `onmouseover="s('TITLE')"` on the rectangle or its group.
fn scripted_title(tag: &BytesStart) -> Option<String> {
    let script = tag.try_get_attribute("onmouseover").ok()??.value;
    let title = script.strip_prefix("s('")?.strip_suffix("')")?;
    Some(unescaped(title))
}

/// The attributes that may hold a box's left edge and width, the best first. inferno adds the exact place, in counts.
/// In a picture that was saved while zoomed, flamegraph.pl's script has kept the unzoomed place in `_orig_x` and
/// `_orig_width`.
const EXACT_PLACE: [&str; 2] = ["fg:x", "fg:w"];
const PLACES: [[&str; 2]; 3] = [EXACT_PLACE, ["_orig_x", "_orig_width"], ["x", "width"]];

fn flame_box(title: &str, rect: &BytesStart) -> Option<FlameBox> {
    let text = |name: &str| Some(rect.try_get_attribute(name).ok()??.value);
    let number = |text: &str| {
        let number = text.trim_end_matches('%').parse().ok();
        number.filter(|number: &f64| number.is_finite())
    };
    let (name, count, unit) = parse_title(title)?;
    let (attributes, left, width) = PLACES
        .iter()
        .find_map(|place @ [left, width]| Some((place, text(left)?, text(width)?)))?;
    let decimals = width
        .trim_end_matches('%')
        .split_once('.')
        .map_or(0, |(_, fraction)| fraction.len());
    Some(FlameBox {
        name: name.into(),
        count,
        unit: unit.into(),
        left: number(&left)?,
        width: number(&width)?,
        top: number(&text("y")?)?,
        precision: if *attributes == EXACT_PLACE {
            0.0
        } else {
            // Each edge is off by up to half of the last digit. The rest allows for floating point.
            1.1 * 0.1f64.powi(decimals as i32)
        },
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
                title = Some(unescaped(&text));
                continue;
            }
            Event::Start(tag) if tag.name().as_ref() == "g" => title = scripted_title(tag),
            Event::Start(tag) | Event::Empty(tag) if tag.name().as_ref() == "rect" => {
                let title = title.take().or_else(|| scripted_title(tag));
                boxes.extend(title.and_then(|title| flame_box(&title, tag)));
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
