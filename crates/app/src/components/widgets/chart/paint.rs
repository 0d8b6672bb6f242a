//! Draws a chart on a canvas. All is in the pixels of the device, so that edges and text are sharp on any screen.

use super::boxes::within;
use crate::font;
use crate::viewport::{Room, Viewport};
use gloo::utils::window;
use profscope_protocol::{
    CHART_ROW_HEIGHT, Chart, ChartBox, ChartFunction, Key, Spot, Standing, Stretch, TimeRange,
};
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, Element, HtmlCanvasElement};
use yew::prelude::*;

/// In CSS pixels, as are the sizes below.
pub const AXIS_HEIGHT: f32 = 18.0;
const FONT_SIZE: f64 = 12.0;
const BASELINE: f64 = 14.0;
const PADDING: f64 = 4.0;
/// A box with less room than this gets no text, because too little of a name would be left.
const LEAST_ROOM: f64 = 20.0;
/// A box narrower than this has no gap after it, and is merged with neighbours of the same colour.
const NARROWEST_APART: f64 = 3.0;
/// The opacity of what a filter does not find.
const FADED: f64 = 0.35;

/// The colours that `picture.css` gives the classes of a chart in the present theme.
#[derive(Default)]
pub struct Palette {
    /// Indexed by [`ChartBox::colour`].
    fills: Vec<String>,
    ink: String,
    soft: String,
    accent: String,
}

impl Palette {
    /// Invisible shapes with the chart's classes, from whose computed styles [`Palette::read`] takes the colours.
    pub fn swatches(chart: &Chart) -> Html {
        let swatch = |class: &str| html! { <g class={class.to_string()}><rect class="box" /></g> };
        let classes = ["ink", "soft", "accent"]
            .into_iter()
            .chain(chart.colours.iter().map(String::as_str));
        classes.map(swatch).collect()
    }

    /// `swatches` holds the [`Palette::swatches`].
    pub fn read(swatches: &Element) -> Option<Self> {
        let groups = std::iter::successors(
            swatches.first_element_child(),
            Element::next_element_sibling,
        );
        let mut fills = groups.map(|group| {
            let style = window()
                .get_computed_style(&group.first_element_child()?)
                .ok()??;
            style.get_property_value("fill").ok()
        });
        Some(Self {
            ink: fills.next()??,
            soft: fills.next()??,
            accent: fills.next()??,
            fills: fills.collect::<Option<_>>()?,
        })
    }
}

/// In pixels of the device.
#[derive(Clone, Copy)]
struct Rectangle {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

struct Text {
    text: String,
    x: f64,
    y: f64,
    is_faded: bool,
}

/// A frame's shapes, gathered by their styles, since changing the style costs more than a shape does.
#[derive(Default)]
struct Shapes {
    /// Two lists for each colour: as it is, and faded.
    boxes: Vec<Vec<Rectangle>>,
    quiet_texts: Vec<Text>,
    /// Those of own code, which are bold.
    names: Vec<Text>,
    library_names: Vec<Text>,
    selected: Vec<Rectangle>,
}

pub struct Painter<'a> {
    context: CanvasRenderingContext2d,
    /// Device pixels per CSS pixel.
    density: f64,
    chart: &'a Chart,
    palette: &'a Palette,
}

impl<'a> Painter<'a> {
    /// Clears the canvas, and sizes it to one canvas pixel per device pixel.
    pub fn new(
        canvas: &NodeRef,
        (width, height): (f32, f32),
        chart: &'a Chart,
        palette: &'a Palette,
    ) -> Option<Self> {
        let (canvas, density) = (
            canvas.cast::<HtmlCanvasElement>()?,
            window().device_pixel_ratio(),
        );
        let [width, height] =
            [width, height].map(|side| (f64::from(side) * density).round() as u32);
        if (canvas.width(), canvas.height()) != (width, height) {
            canvas.set_width(width);
            canvas.set_height(height);
        }
        let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
        context.clear_rect(0.0, 0.0, width.into(), height.into());
        Some(Self {
            context,
            density,
            chart,
            palette,
        })
    }

    fn is_faded(&self, each: &ChartBox) -> bool {
        let is_match = |function: u32| self.chart.functions[function as usize].is_match;
        self.chart.matches.is_some() && !each.function.is_some_and(is_match)
    }

    fn add_box(&self, shapes: &mut Shapes, each: &ChartBox, area: Rectangle) {
        let style = 2 * usize::from(each.colour) + usize::from(self.is_faded(each));
        shapes
            .boxes
            .resize_with(shapes.boxes.len().max(style + 1), Vec::new);
        let touches = |last: &&mut Rectangle| last.y == area.y && last.x + last.width >= area.x;
        match shapes.boxes[style].last_mut().filter(touches) {
            Some(last) => last.width = area.x + area.width - last.x,
            None => shapes.boxes[style].push(area),
        }
    }

    fn fill_boxes(&self, shapes: &Shapes) {
        for (styles, fill) in shapes.boxes.chunks(2).zip(&self.palette.fills) {
            self.context.set_fill_style_str(fill);
            for (areas, opacity) in styles.iter().zip([1.0, FADED]) {
                self.context.set_global_alpha(opacity);
                for area in areas {
                    self.context
                        .fill_rect(area.x, area.y, area.width, area.height);
                }
            }
        }
        self.context.set_global_alpha(1.0);
    }

    /// The whole chart, squeezed into this size.
    pub fn minimap(&self, (width, height): (f32, f32)) {
        let [width, height] = [width, height].map(|side| f64::from(side) * self.density);
        let (rows, mut shapes) = (&self.chart.rows, Shapes::default());
        let top_of = |row: usize| (row as f64 / rows.len() as f64 * height).round();
        for (number, row) in rows
            .iter()
            .enumerate()
            .filter(|&(number, _)| top_of(number + 1) > top_of(number))
        {
            for each in row {
                let (x, y) = ((each.stretch.start * width).round(), top_of(number));
                let area = Rectangle {
                    x,
                    y,
                    width: ((each.stretch.end * width).round() - x).max(1.0),
                    height: top_of(number + 1) - y,
                };
                self.add_box(&mut shapes, each, area);
            }
        }
        self.fill_boxes(&shapes);
    }

    /// The rows start `top` pixels down, below the axis if there is one.
    pub fn rows(
        &self,
        viewport: Viewport,
        room: Room,
        top: f32,
        selected: Option<Key>,
        cursor: Option<Spot>,
    ) {
        let gap = self.density.round().max(1.0);
        let area_of = |Spot { row, stretch }: Spot| {
            let x_of = |place| {
                (viewport
                    .x_of(place, room)
                    .min(f64::from(room.width) + 2.0)
                    .max(-2.0)
                    * self.density)
                    .round()
            };
            let y_of = |row| (f64::from(top + viewport.y_of(row)) * self.density).round();
            let (x, y) = (x_of(stretch.start), y_of(row));
            let width = (x_of(stretch.end) - x).max(1.0);
            let width = if width < NARROWEST_APART * self.density {
                width
            } else {
                width - gap
            };
            Rectangle {
                x,
                y,
                width,
                height: y_of(row + 1) - y - gap,
            }
        };
        let mut shapes = Shapes::default();
        let rows = self
            .chart
            .rows
            .iter()
            .zip(0..)
            .skip((viewport.top / CHART_ROW_HEIGHT) as usize);
        for (boxes, row) in rows.take_while(|&(_, row)| viewport.y_of(row) < room.height) {
            for each in within(boxes, viewport.stretch).1 {
                let area = area_of(Spot {
                    row,
                    stretch: each.stretch,
                });
                self.add_box(&mut shapes, each, area);
                let function = each
                    .function
                    .map(|function| &self.chart.functions[function as usize]);
                if function.is_some_and(|function| Some(function.key) == selected) {
                    shapes.selected.push(area);
                }
                if area.width >= (LEAST_ROOM + 2.0 * PADDING) * self.density {
                    self.add_texts(&mut shapes, each, function, area);
                }
            }
        }
        self.fill_boxes(&shapes);
        self.write(&shapes.quiet_texts, "", &self.palette.soft);
        self.write(&shapes.library_names, "", &self.palette.ink);
        self.write(&shapes.names, "600", &self.palette.ink);
        self.outline(&shapes.selected, &self.palette.accent);
        self.outline(cursor.map(area_of).as_slice(), &self.palette.ink);
        if let Some(time) = self.chart.time {
            self.axis(time, viewport.stretch, room.width.into());
        }
    }

    /// Adds as much of a box's label as fits. The scope is dropped first, then the detail, and the own name is cut
    /// last.
    fn add_texts(
        &self,
        shapes: &mut Shapes,
        each: &ChartBox,
        function: Option<&ChartFunction>,
        area: Rectangle,
    ) {
        let scale = FONT_SIZE / font::SIZE * self.density;
        let mut x = area.x.max(0.0) + PADDING * self.density;
        let end = area.x + area.width - PADDING * self.density;
        let text = |text: &str, x| Text {
            text: text.into(),
            x,
            y: area.y + BASELINE * self.density,
            is_faded: self.is_faded(each),
        };
        let mut add_quiet = |quiet: &str, x: &mut f64, reserved: f64| {
            let width = font::width(quiet) * scale;
            if !quiet.is_empty() && *x + width + reserved <= end {
                shapes.quiet_texts.push(text(quiet, *x));
                *x += width;
            }
        };
        add_quiet(
            &each.lead,
            &mut x,
            function.map_or(0.0, |_| 3.0 * LEAST_ROOM * self.density),
        );
        let Some(ChartFunction {
            label, standing, ..
        }) = function.filter(|_| end - x >= LEAST_ROOM * self.density)
        else {
            return;
        };
        let (names, width): (_, fn(&str) -> f64) = match standing {
            Standing::Own => (&mut shapes.names, font::bold_width),
            Standing::Library | Standing::Folded => (&mut shapes.library_names, font::width),
        };
        let name_width = width(&label.name) * scale;
        if x + name_width > end {
            let fitting = font::bold_cut_to(&label.name, (end - x) / scale);
            return names.push(text(&fitting, x));
        }
        add_quiet(
            &label.scope,
            &mut x,
            name_width + font::width(&label.detail) * scale,
        );
        names.push(text(&label.name, x));
        x += name_width;
        add_quiet(
            if *standing == Standing::Folded {
                " +"
            } else {
                ""
            },
            &mut x,
            0.0,
        );
        add_quiet(&label.detail, &mut x, 0.0);
    }

    fn write(&self, texts: &[Text], weight: &str, colour: &str) {
        self.context.set_font(&format!(
            "{weight} {}px {}",
            FONT_SIZE * self.density,
            font::FAMILY
        ));
        self.context.set_fill_style_str(colour);
        for Text {
            text,
            x,
            y,
            is_faded,
        } in texts
        {
            self.context
                .set_global_alpha(if *is_faded { 1.5 * FADED } else { 1.0 });
            let _ = self.context.fill_text(text, *x, *y);
        }
        self.context.set_global_alpha(1.0);
    }

    fn outline(&self, areas: &[Rectangle], colour: &str) {
        let line = (1.5 * self.density).round();
        self.context.set_stroke_style_str(colour);
        self.context.set_fill_style_str(colour);
        self.context.set_line_width(line);
        for &Rectangle {
            x,
            y,
            width,
            height,
        } in areas
        {
            if width > 2.0 * line {
                self.context.stroke_rect(
                    x + line / 2.0,
                    y + line / 2.0,
                    width - line,
                    height - line,
                );
            } else {
                self.context.fill_rect(x, y, width, height);
            }
        }
    }

    fn axis(&self, time: TimeRange, shown: Stretch, width: f64) {
        let height = f64::from(AXIS_HEIGHT) * self.density;
        self.context
            .clear_rect(0.0, 0.0, (width + 1.0) * self.density, height);
        self.context.set_fill_style_str(&self.palette.soft);
        let time = TimeRange {
            from: time.time_at(shown.start),
            to: time.time_at(shown.end),
        };
        let mut texts = Vec::new();
        for tick in time.ticks(width) {
            let x = (tick.at * width * self.density).round();
            self.context.fill_rect(x, 0.6 * height, 1.0, 0.4 * height);
            texts.push(Text {
                text: tick.text,
                x: x + PADDING * self.density,
                y: 0.75 * height,
                is_faded: false,
            });
        }
        self.write(&texts, "", &self.palette.soft);
    }
}
