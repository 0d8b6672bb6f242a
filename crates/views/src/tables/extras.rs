//! The other events and miss rates that the user has added as columns.

use super::columns::{ColumnId, Field};
use crate::base::numbers::Scale;
use crate::figures::scene::Scene;
use profscope_analysis::{self as analysis, Measure, Rate};
use profscope_protocol::ColumnKind;

pub(super) enum ExtraKind {
    Event { measure: Measure, scale: Scale },
    Rate(Rate),
}

pub(super) struct Extra {
    /// The name of its measure or rate.
    name: String,
    pub meaning: String,
    pub kind: ExtraKind,
}

impl Extra {
    /// The extras for `names`, which name measures or rates. A comparison has no room for them, so it gets none.
    pub fn chosen(scene: &Scene, names: &[String]) -> impl Iterator<Item = Self> {
        names
            .iter()
            .filter(|_| scene.before.is_none())
            .filter_map(|name| Self::named(scene, name))
    }

    /// The column for this extra. `index` is its position among the sheet's extras.
    pub fn field(&self, index: usize, meaning: &str) -> Field {
        let mut field = Field::new(
            ColumnId::Extra(index),
            ColumnKind::Number,
            &self.name,
            meaning,
        );
        field.column.key += &format!("-{}", self.name);
        match self.kind {
            ExtraKind::Event { scale, .. } => field.in_scale(scale),
            ExtraKind::Rate(_) => field,
        }
    }

    fn named(scene: &Scene, name: &str) -> Option<Self> {
        let selection = scene.projection.operands.after.selection(scene.data);
        let profile = selection.profile;
        let extra = |meaning, kind| {
            Some(Self {
                name: name.into(),
                meaning,
                kind,
            })
        };
        if let Some(rate) = analysis::rates(profile)
            .into_iter()
            .find(|rate| rate.name == name)
        {
            return extra(
                format!("{}, in its own code", rate.meaning),
                ExtraKind::Rate(rate),
            );
        }
        let measure = analysis::measures(profile)
            .into_iter()
            .find(|measure| measure.event.name == name)?;
        let total = selection.measured_in(&measure).total();
        let (meaning, scale) = (
            format!(
                "Self cost in {}",
                crate::texts::profile_info::event_title(&measure.event)
            ),
            Scale::new(&measure.event, total),
        );
        extra(meaning, ExtraKind::Event { measure, scale })
    }
}
