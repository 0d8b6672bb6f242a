//! How wide a text will be. A worker cannot measure a font, so this adds up the usual proportions of letters, and
//! scales them by one sample that the page has measured.

use crate::base::numbers::clipped;
use profscope_protocol::{FONT_SAMPLE, ShortName};

/// Widths are multiplied by this to cover the error of the estimate.
const SAFETY: f32 = 1.03;
/// For a picture that is saved without a page: the widest of the common system fonts.
const WIDE_FONT: f32 = 1.17;
/// The least room, in pixels, in which a scope's template arguments are still shown.
const LEAST_FOR_ARGUMENTS: f32 = 70.0;
/// A regular face is this much narrower than its bold one.
const REGULAR: f32 = 0.92;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Font {
    scale: f32,
}

/// The width of a character, in ems of a bold sans-serif face of ordinary width.
fn advance(character: char) -> f32 {
    match character {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | '\'' | '|' | ' ' | '·' | '/' | '\\' => 0.29,
        'f' | 't' | 'r' | ':' | ';' | '!' | '(' | ')' | '[' | ']' | '-' | '*' => 0.38,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' => 0.9,
        'A'..='Z' | '&' | '<' | '>' | '=' | '+' | '#' | '{' | '}' => 0.69,
        // Below U+2000 are the letters of alphabets. Above it are symbols and the square characters of East Asia.
        ..'\u{2000}' => 0.58,
        _ => 1.0,
    }
}

fn ems(text: &str) -> f32 {
    text.chars().map(advance).sum()
}

impl Font {
    /// `sample_width` is the width of [`FONT_SAMPLE`] at a font size of 100 px.
    pub fn measured(sample_width: Option<u32>) -> Self {
        let scale = sample_width.map_or(WIDE_FONT, |width| width as f32 / 100.0 / ems(FONT_SAMPLE));
        Self {
            scale: scale.clamp(0.7, 1.5) * SAFETY,
        }
    }

    pub fn bold_width(self, text: &str, size: f32) -> f32 {
        ems(text) * self.scale * size
    }

    pub fn width(self, text: &str, size: f32) -> f32 {
        self.bold_width(text, size) * REGULAR
    }

    pub fn label_width(self, label: &ShortName, size: f32) -> f32 {
        self.width(&label.scope, size)
            + self.bold_width(&label.name, size)
            + self.width(&label.detail, size)
    }

    /// As much of a short name as fits. The scope is dropped first, then the detail, and the own name is cut last.
    pub fn fitted(self, mut label: ShortName, size: f32, room: f32) -> ShortName {
        if self.label_width(&label, size) > room {
            let scope = std::mem::take(&mut label.scope);
            // Template arguments are shown only to tell namesakes apart, so they are kept for as long as they fit.
            let left = room - self.label_width(&label, size);
            if let Some(arguments) = scope.find('<').filter(|_| left >= LEAST_FOR_ARGUMENTS) {
                label.scope = self.fitted_text(scope[arguments..].into(), size, left);
            }
        }
        if self.label_width(&label, size) > room {
            label.detail.clear();
        }
        label.name = shortened(label.name, room, |name| self.bold_width(name, size));
        label
    }

    /// A regular text, cut to fit.
    pub fn fitted_text(self, text: String, size: f32, room: f32) -> String {
        shortened(text, room, |text| self.width(text, size))
    }
}

fn shortened(text: String, room: f32, width: impl Fn(&str) -> f32) -> String {
    if width(&text) <= room {
        return text;
    }
    let likely = (text.chars().count() as f32 * room / width(&text)) as usize;
    (1..=likely)
        .rev()
        .map(|length| clipped(&text, length))
        .find(|short| width(short) <= room)
        .unwrap_or_default()
}
