//! How wide texts are in the fonts of this device, which differ by a fifth between systems.

use gloo::utils::document;
use profscope_protocol::FONT_SAMPLE;
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

/// The fonts of `theme.css`.
const REGULAR: &str = "13px system-ui, sans-serif";
const BOLD: &str = "600 13px system-ui, sans-serif";
pub const FAMILY: &str = "system-ui, sans-serif";
pub const SIZE: f64 = 13.0;
/// The width of a character in ems, for when the browser cannot measure text. It assumes a wide font.
const USUAL_ADVANCE: f64 = 0.66;

/// A canvas that is used only to measure text.
struct Ruler(Option<CanvasRenderingContext2d>);

impl Ruler {
    fn new(font: &str) -> Self {
        let context = || {
            document()
                .create_element("canvas")
                .ok()?
                .unchecked_into::<HtmlCanvasElement>()
                .get_context("2d")
                .ok()?
        };
        Self(
            context()
                .map(JsCast::unchecked_into::<CanvasRenderingContext2d>)
                .inspect(|context| context.set_font(font)),
        )
    }

    fn width(&self, text: &str) -> f64 {
        let measured = self
            .0
            .as_ref()
            .and_then(|context| context.measure_text(text).ok());
        measured.map_or_else(
            || text.chars().count() as f64 * USUAL_ADVANCE * SIZE,
            |metrics| metrics.width(),
        )
    }
}

thread_local! {
    static REGULAR_RULER: Ruler = Ruler::new(REGULAR);
    static BOLD_RULER: Ruler = Ruler::new(BOLD);
    static DIGIT_WIDTH: f64 = width("0");
    static SAMPLE_WIDTH: u32 = (bold_width(FONT_SAMPLE) * 100.0 / SIZE) as u32;
}

/// Measures something to make the browser load the fonts. Call it while a file is read, when the page has time.
pub fn prepare() {
    figure_width("");
    sample_width();
}

pub fn width(text: &str) -> f64 {
    if text.is_empty() {
        0.0
    } else {
        REGULAR_RULER.with(|ruler| ruler.width(text))
    }
}

pub fn bold_width(text: &str) -> f64 {
    BOLD_RULER.with(|ruler| ruler.width(text))
}

/// The start of a bold text and an ellipsis, in no more than so many pixels.
pub fn bold_cut_to(text: &str, room: f64) -> String {
    let likely = (text.chars().count() as f64 * room / bold_width(text)) as usize;
    let cut = |length| text.chars().take(length).chain(['…']).collect::<String>();
    (1..likely)
        .rev()
        .map(cut)
        .find(|short| bold_width(short) <= room)
        .unwrap_or_default()
}

/// Estimates a figure's width. Tables give all digits the width of a 0, which a canvas cannot be told to do.
pub fn figure_width(text: &str) -> f64 {
    let digits = |character| match character {
        '.' | ',' | ' ' => 0.55,
        '0'..='9' | 's' | 'k' | 'n' | 'µ' | 'i' => 1.0,
        _ => 1.55,
    };
    text.chars().map(digits).sum::<f64>() * DIGIT_WIDTH.with(f64::clone)
}

/// For [`PictureQuery::sample_width`](profscope_protocol::PictureQuery).
pub fn sample_width() -> u32 {
    SAMPLE_WIDTH.with(u32::clone)
}
