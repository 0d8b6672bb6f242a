//! The boxes of a flame graph or a treemap. Their names are written last, when it is known which of them have room for
//! one, since only those need to be told apart.

use super::font::Font;
use super::shapes::{Area, name, text};
use crate::figures::scene::Scene;
use crate::files::short_names::ShortNames;
use profscope_model::profile::FunctionId;
use profscope_protocol::{Item, Shape, ShortName};

/// The font sizes must match those in `picture.css`.
const NAME_SIZE: f32 = 12.0;
const FIGURE_SIZE: f32 = 11.5;
const PADDING: f32 = 4.0;
/// With fewer pixels than this, too little of a name would be left to read.
const LEAST_ROOM: f32 = 28.0;

/// A name that is still to be written.
struct Pending {
    item: usize,
    function: FunctionId,
    area: Area,
    baseline: f32,
    /// A figure that stands before the name.
    lead: String,
}

pub(super) struct Tiles {
    font: Font,
    items: Vec<Item>,
    pending: Vec<Pending>,
}

/// The width for a line of text, `baseline` below the top, if there is enough to be of use.
fn room(area: Area, baseline: f32) -> Option<f32> {
    Some(area.width - 2.0 * PADDING)
        .filter(|&room| room >= LEAST_ROOM && area.height >= baseline + 3.0)
}

impl Tiles {
    pub fn new(font: Font) -> Self {
        Self {
            font,
            items: Vec::new(),
            pending: Vec::new(),
        }
    }

    pub fn push(&mut self, item: Item) {
        self.items.push(item);
    }

    pub fn push_function(
        &mut self,
        item: Item,
        function: FunctionId,
        area: Area,
        baseline: f32,
        lead: String,
    ) {
        if room(area, baseline).is_some() {
            self.pending.push(Pending {
                item: self.items.len(),
                function,
                area,
                baseline,
                lead,
            });
        }
        self.items.push(item);
    }

    /// A figure is shown whole or not at all.
    pub fn figure(&self, area: Area, baseline: f32, figure: String) -> Option<Shape> {
        let fits = self.font.width(&figure, FIGURE_SIZE) <= room(area, baseline)?;
        fits.then(|| text("figure", area.x + PADDING, area.y + baseline, figure))
    }

    pub fn name(&self, area: Area, baseline: f32, label: ShortName) -> Option<Shape> {
        let label = self.font.fitted(label, NAME_SIZE, room(area, baseline)?);
        Some(name("name", area.x + PADDING, area.y + baseline, label))
    }

    /// Writes the pending names. Returns the items, and short names that also cover the functions in `beside`.
    pub fn finish(
        mut self,
        scene: &Scene,
        beside: impl IntoIterator<Item = FunctionId>,
    ) -> (Vec<Item>, ShortNames) {
        let labels = scene.short_names(
            self.pending
                .iter()
                .map(|pending| pending.function)
                .chain(beside),
        );
        for Pending {
            item,
            function,
            mut area,
            baseline,
            lead,
        } in std::mem::take(&mut self.pending)
        {
            let taken = self.font.width(&lead, FIGURE_SIZE);
            let figure = Some(lead)
                .filter(|lead| !lead.is_empty())
                .and_then(|lead| self.figure(area, baseline, lead));
            if figure.is_some() {
                area = Area {
                    x: area.x + taken,
                    width: area.width - taken,
                    ..area
                };
            }
            let name = self.name(area, baseline, labels.of(function).clone());
            self.items[item]
                .shapes
                .extend([figure, name].into_iter().flatten());
        }
        (self.items, labels)
    }
}
