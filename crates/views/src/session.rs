use crate::data::{Baseline, Data};
use crate::export::{self, Converted};
use crate::figures::Scale;
use crate::filter::Matches;
use crate::forest::Forest;
use crate::memo::Memo;
use crate::scene::{Groundwork, Scene, View};
use crate::{details, overview, pictures, summary, tables};
use profscope_core::Result;
use profscope_core::names::may_be_mangled;
use profscope_core::profile::{PathId, Profile, Redaction};
use profscope_protocol::{Answer, Details, Export, Hidden, Lens, Question, Redact, Summary};

const MOST_SORTED_AHEAD: usize = 200_000;

#[derive(Default)]
struct Caches {
    view: Memo<Lens, View>,
    /// Questions that heed no filter come without one, and must not push the last one out.
    matches: Memo<(String, bool, bool), Matches, 2>,
    groundwork: Groundwork,
}

/// One open profile, with its baseline and source files if it has them.
pub struct Session {
    data: Data,
    caches: Caches,
}

impl Session {
    pub fn new(profile: Profile) -> Self {
        Self { data: Data { profile, baseline: None, sources: Default::default() }, caches: Caches::default() }
    }

    /// From the bytes of [`Export::Report`].
    pub fn from_report(bytes: &[u8]) -> Result<Self> {
        Ok(Self { data: export::report::read(bytes)?, caches: Caches::default() })
    }

    pub fn summary(&self) -> Summary {
        summary::summary(&self.data)
    }

    /// This profile as bytes for [`Profile::from_snapshot`], to be the baseline of another session.
    pub fn as_baseline(&mut self) -> Vec<u8> {
        self.data.profile.to_snapshot()
    }

    /// Fails, and changes nothing, if the two have no event in common.
    pub fn set_baseline(&mut self, baseline: Option<Profile>) -> Result<()> {
        self.data.baseline = baseline.map(|baseline| Baseline::new(baseline, &self.data.profile)).transpose()?;
        self.caches = Caches::default();
        Ok(())
    }

    pub fn add_source(&mut self, file: u32, text: String) {
        self.data.sources.retain(|source| source.0 != file);
        self.data.sources.push((file, text));
    }

    /// The functions, files and objects that have this name or path. A library may go without its version.
    pub fn named(&self, name: &str) -> Vec<Hidden> {
        let data = &self.data;
        let is_path = |id: PathId| id != PathId::UNKNOWN && (data.path(id) == name || data.short_path(id) == name);
        let mut found = hashbrown::HashSet::new();
        for (id, function) in data.ids().map(|id| (id, data.function(id))) {
            let is_library =
                profscope_core::names::library_stem(data.path(function.object)) == name && !name.is_empty();
            found.extend(
                (data.raw_name(id) == name || data.full_name(id, true) == name).then_some(Hidden::Function(id.0)),
            );
            found.extend(is_path(function.file).then_some(Hidden::File(function.file.0)));
            found.extend((is_path(function.object) || is_library).then_some(Hidden::Object(function.object.0)));
        }
        found.into_iter().collect()
    }

    /// Does ahead of time what the first question will need.
    pub fn prepare(&self) {
        self.with_scene(&Lens::default(), None, |_| ());
    }

    /// Does what a later question may need, unless that would keep the next one waiting.
    pub fn use_spare_time(&self) {
        let data = &self.data;
        let is_quick =
            || data.function_count() <= MOST_SORTED_AHEAD && !data.ids().any(|id| may_be_mangled(data.raw_name(id)));
        if !self.caches.groundwork.has_name_order() && is_quick() {
            self.caches.groundwork.name_order(data);
        }
    }

    /// Ids, parts and events that the profile does not have are ignored.
    pub fn answer(&mut self, lens: &Lens, question: &Question) -> Answer {
        self.with_scene(lens, None, |scene| match question {
            Question::Overview => Answer::Overview(overview::overview(scene)),
            Question::FilterError => Answer::FilterError(scene.matches.error.clone()),
            Question::Details(id) => Answer::Details(
                scene
                    .data
                    .known(*id)
                    .map_or_else(Details::default, |id| details::details(scene, scene.representative(id))),
            ),
            Question::Table(query) => Answer::Table(tables::table(scene, query)),
            Question::Picture(query) => Answer::Picture(pictures::picture(scene, query)),
            Question::HottestPath { bottom_up, from } => {
                Answer::Path(Forest::new(scene, *bottom_up).map_or_else(Vec::new, |forest| forest.hottest_path(from)))
            }
        })
    }

    pub fn export(&mut self, lens: &Lens, export: &Export, redact: Option<Redact>) -> Converted {
        self.with_scene(lens, redact, |scene| export::export(scene, export))
    }

    /// A table as aligned text, for a terminal.
    pub fn text_table(&self, lens: &Lens, query: &profscope_protocol::TableQuery, redact: Option<Redact>) -> String {
        self.with_scene(lens, redact, |scene| export::text::table(scene, query))
    }

    /// What changed against the baseline, for the `limit` functions that changed most.
    pub fn differences(
        &self,
        lens: &Lens,
        style: export::diff::Style,
        limit: usize,
        redact: Option<Redact>,
    ) -> export::diff::Differences {
        self.with_scene(lens, redact, |scene| export::diff::differences(scene, style, limit))
    }

    fn with_scene<T>(&self, lens: &Lens, redact: Option<Redact>, work: impl FnOnce(&Scene) -> T) -> T {
        // The filter was typed for the real names, and ids stay the same under redaction.
        let key = (lens.filter.clone(), lens.regex, lens.fold);
        let matches = self.caches.matches.get(key, || Matches::new(&self.data, &lens.filter, lens.regex, lens.fold));
        let redacted = redact.map(|redact| {
            (
                self.data.redacted(if redact == Redact::Names { Redaction::Names } else { Redaction::Paths }),
                Caches::default(),
            )
        });
        let (data, caches) = redacted.as_ref().map_or((&self.data, &self.caches), |(data, caches)| (data, caches));
        let view = caches.view.get(View::key(lens), || View::new(data, lens, &caches.groundwork));
        work(&Scene {
            data,
            lens,
            view: &view,
            graph: &view.graph,
            before: view.before.as_ref(),
            scale: Scale::new(&view.measure.event, view.graph.total),
            matches: &matches,
            groundwork: &caches.groundwork,
        })
    }
}
