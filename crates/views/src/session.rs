use crate::base::memo::{MemoKey, Memos};
use crate::base::numbers::Scale;
use crate::export::{self, Converted};
use crate::figures::scene::Scene;
use crate::files::catalog::Catalog;
use crate::files::data::{Data, FunctionList};
use crate::files::source::SourceText;
use crate::files::source_files;
use crate::links;
use crate::pictures;
use crate::selection::choice::Choice;
use crate::selection::filter::Matches;
use crate::selection::own_rules;
use crate::selection::projection::Projection;
use crate::selection::transforms::matching;
use crate::tables;
use crate::texts::details;
use crate::texts::findings;
use crate::texts::overview;
use crate::texts::profile_info;
use profscope_model::Result;
use profscope_model::profile::{PathId, Profile, Redaction};
use profscope_protocol::link::Parameters;
use profscope_protocol::{
    Answer, Code, Details, Export, Lens, Pattern, ProfileInfo, Question, Redact, Typed,
};
use std::rc::Rc;

/// Parsing and sorting the names of this many functions takes a browser about a fifth of a second.
const MOST_FUNCTIONS_AHEAD: usize = 100_000;

#[derive(Clone, PartialEq)]
struct FilterKey {
    pattern: Pattern,
    joins_names: bool,
}

impl FilterKey {
    fn of(lens: &Lens) -> Self {
        Self {
            pattern: lens.filter.clone(),
            joins_names: lens.joins_names,
        }
    }
}

impl MemoKey for FilterKey {
    type Value = Matches;
    /// Questions that ignore the filter come with an empty pattern, which must not evict the matches of the user's
    /// filter.
    const KEPT: usize = 2;
}

/// One open profile, with its baseline and source files if it has them.
pub struct Session {
    pub(crate) data: Data,
    pub(crate) memos: Memos,
}

impl Session {
    pub fn new(profile: impl Into<Rc<Profile>>) -> Self {
        Self::of(Data::new(Catalog::new(profile.into()), None))
    }

    fn of(data: Data) -> Self {
        Self {
            data,
            memos: Memos::default(),
        }
    }

    /// Opens a session from the bytes that [`Export::Report`] wrote.
    pub fn from_report(bytes: &[u8]) -> Result<Self> {
        export::report::read(bytes).map(Self::of)
    }

    /// Describes the profile as it is before the user chooses an event or any samples.
    pub fn info(&self) -> ProfileInfo {
        profile_info::profile_info(
            &self.data,
            &Choice::default().resolve(&self.data, &self.memos).operands,
            &self.memos,
        )
    }

    /// Opens a profile whose addresses were given names, and may get others when more files are added. `recorded` is
    /// the same profile before naming. Keys are derived from it, so that they survive a renaming.
    pub fn of_named(named: Rc<Profile>, recorded: Rc<Profile>) -> Self {
        // Adding elapsed time to a profile that is still shared would copy it.
        let recorded = Some(recorded).filter(|recorded| !Rc::ptr_eq(recorded, &named));
        let mut session = Self::new(named);
        session.data.recorded = recorded;
        session
    }

    /// Copies the baseline of `old`, the session that this one replaces.
    pub fn keep_baseline_of(&mut self, old: &Self) -> Result<()> {
        self.set_baseline(
            old.data
                .baseline
                .as_ref()
                .map(|baseline| baseline.profile.clone()),
        )
    }

    /// This profile as bytes for [`Profile::from_bytes`], to be the baseline of another session.
    pub fn as_baseline(&self) -> Vec<u8> {
        self.data.profile.to_bytes()
    }

    /// Fails, and changes nothing, if the baseline cannot be compared with the profile.
    pub fn set_baseline(&mut self, baseline: Option<Profile>) -> Result<()> {
        self.data.set_baseline(baseline)?;
        self.memos = Memos::default();
        Ok(())
    }

    pub fn set_source(&mut self, file: u32, text: Option<String>) {
        self.data.sources.retain(|source| source.file.0 != file);
        self.data
            .sources
            .extend(text.map(|text| SourceText::new(PathId(file), text)));
    }

    /// Does ahead of time what the first question will need.
    pub fn prepare(&self) {
        self.with_scene(&Lens::default(), None, findings::findings);
    }

    /// Works out what sorting by name and filtering will need. A host calls this when it is idle. It does nothing for a
    /// very large profile, where the work would hold up the next question.
    pub fn work_ahead(&self) {
        if self.data.function_count() <= MOST_FUNCTIONS_AHEAD {
            self.data.name_ranks();
        }
    }

    /// Keys, parts and events that the profile does not have are ignored.
    pub fn answer(&mut self, lens: &Lens, question: &Question) -> Answer {
        let in_scene = |answer: &dyn Fn(&Scene) -> Answer| self.with_scene(lens, None, answer);
        match question {
            // The lanes show the whole run whatever the slice, so they need no graph.
            Question::Lanes(query) => Answer::Lanes(pictures::lanes(
                &self.data,
                &self.data.applicable(lens),
                &self.memos,
                query,
            )),
            Question::SourceFiles => Answer::Files(source_files::all(&self.data)),
            Question::ProfileInfo => in_scene(&|scene| {
                Answer::ProfileInfo(profile_info::profile_info(
                    scene.data,
                    &scene.projection.operands,
                    scene.session_memos,
                ))
            }),
            Question::Overview => in_scene(&|scene| Answer::Overview(overview::overview(scene))),
            Question::Findings => in_scene(&|scene| Answer::Findings(findings::findings(scene))),
            Question::FilterError => {
                in_scene(&|scene| Answer::FilterError(scene.matches.error.clone()))
            }
            Question::ReadLink(text) => {
                in_scene(&|scene| Answer::Link(links::read(scene, &Parameters::parse(text)).text()))
            }
            Question::WriteLink(text, wording) => in_scene(&|scene| {
                Answer::Link(links::write(scene, &Parameters::parse(text), *wording).text())
            }),
            Question::Details(id) => in_scene(&|scene| {
                Answer::Details(
                    scene
                        .function(*id)
                        .map_or_else(Details::default, |id| details::details(scene, id)),
                )
            }),
            Question::Table(query) => in_scene(&|scene| Answer::Table(tables::table(scene, query))),
            Question::Picture(query) => {
                in_scene(&|scene| Answer::Picture(pictures::picture(scene, query)))
            }
            Question::Chart(query) => {
                in_scene(&|scene| Answer::Chart(pictures::chart(scene, query)))
            }
            Question::Tooltip(query) => {
                in_scene(&|scene| Answer::Tooltip(pictures::tooltip_of_box(scene, query)))
            }
            Question::CostliestFiles => {
                in_scene(&|scene| Answer::Files(tables::costliest_files(scene)))
            }
            Question::HottestPath { bottom_up, from } => in_scene(&|scene| {
                Answer::Path(scene.keys(&tables::hottest_path(
                    scene,
                    *bottom_up,
                    &scene.path(from),
                )))
            }),
        }
    }

    pub fn export(
        &self,
        lens: &Lens,
        export: &Export,
        redact: Option<Redact>,
    ) -> Result<Converted> {
        self.with_scene(lens, redact, |scene| export::export(scene, export))
    }

    /// Makes a redacted copy of the data. A pattern or a path cannot match redacted names, so each one in `lens` is
    /// replaced by the list of the functions that it matches in the real names.
    fn redacted(&self, redact: Redact, lens: &mut Lens) -> Data {
        let mut data = self.data.redacted(if redact == Redact::Names {
            Redaction::Names
        } else {
            Redaction::Paths
        });
        for (number, typed) in lens.replace_texts_by_lists() {
            data.lists.retain(|list| list.number != number);
            data.lists.push(FunctionList {
                number,
                functions: match typed {
                    Typed::Pattern(pattern) => matching(&self.data, &pattern, lens.joins_names),
                    Typed::Path(path) => own_rules::functions_of(&self.data, &Code::Path(path)),
                },
            });
        }
        data
    }

    pub(crate) fn with_scene<T>(
        &self,
        lens: &Lens,
        redact: Option<Redact>,
        work: impl FnOnce(&Scene) -> T,
    ) -> T {
        // The filter was typed for the real names, and ids stay the same under redaction.
        let matches = self.memos.get(FilterKey::of(lens), || {
            Matches::new(&self.data, &lens.filter, lens.joins_names)
        });
        let mut lens = self.data.applicable(lens);
        let redacted = redact.map(|redact| (self.redacted(redact, &mut lens), Memos::default()));
        let (data, memos) = redacted
            .as_ref()
            .map_or((&self.data, &self.memos), |(data, memos)| (data, memos));
        let lens = &lens;
        let projection = Projection::of(data, lens, memos);
        work(&Scene {
            data,
            lens,
            projection: &projection,
            graph: &projection.graphs.after,
            before: projection.graphs.before.as_deref(),
            scale: Scale::new(
                &projection.operands.after.measure.event,
                projection.graphs.after.total,
            ),
            matches: &matches,
            session_memos: memos,
        })
    }
}
