//! The functions that the findings point at, which the first picture must show.

use crate::figures::scene::Scene;
use crate::figures::{explanation, hot_spots};
use profscope_model::profile::FunctionId;

impl Scene<'_> {
    /// The functions that the findings are about, the most important first.
    pub fn blamed(&self) -> Vec<FunctionId> {
        let mut blamed = self.unfolded(|scene| match scene.before {
            Some(_) => explanation::of_scene(scene)
                .as_ref()
                .as_ref()
                .map(|explained| explained.blamed())
                .unwrap_or_default(),
            None => hot_spots::of_scene(scene).blamed(),
        });
        blamed.retain(|&id| self.is_present(id));
        blamed
    }

    /// The function to select first: that of the first finding, or else the first of the leaders.
    pub fn hottest(&self) -> Option<FunctionId> {
        self.blamed().first().or(self.leaders().first()).copied()
    }
}
