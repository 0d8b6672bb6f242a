use crate::base::memo::{MemoKey, Memos};
use crate::compare::on_page::with_all_runs;
use crate::export::{self, Converted};
use crate::figures::scene::{Scene, Series, Subject};
use crate::files::catalog::Catalog;
use crate::files::chosen_runs::{ChosenRuns, RunIds, order_of};
use crate::files::data::{Data, FunctionList};
use crate::files::source::SourceText;
use crate::files::source_files;
use crate::links;
use crate::pictures;
use crate::selection::choice::Choice;
use crate::selection::filter::Matches;
use crate::selection::operands::{Operand, Operands};
use crate::selection::own_rules;
use crate::series::{
    self,
    history::{with_history, with_history_reporting},
};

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
    Answer, Code, Details, Export, Lens, Pattern, ProfileInfo, Question, Redact, Repeats,
    RunChoice, SeriesView, TableKind, TableQuery, Typed,
};
use std::cell::RefCell;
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
    /// The runs of a series that were last asked about.
    chosen: RefCell<Option<Rc<ChosenRuns>>>,
}

impl Session {
    pub fn new(profile: impl Into<Rc<Profile>>) -> Self {
        Self::of(Data::new(Catalog::new(profile.into()), None))
    }

    fn of(data: Data) -> Self {
        Self {
            data,
            memos: Memos::default(),
            chosen: RefCell::default(),
        }
    }

    /// Opens a session from the bytes that [`Export::Report`] wrote.
    pub fn from_report(bytes: &[u8]) -> Result<Self> {
        export::report::read(bytes).map(Self::of)
    }

    /// Describes the profile as it is before the user chooses an event or any samples.
    pub fn info(&self) -> ProfileInfo {
        self.info_of(
            &self.data,
            &Choice::default().resolve(&self.data, &self.memos).operands,
            &self.memos,
        )
    }

    fn info_of(&self, data: &Data, operands: &Operands<Operand>, memos: &Memos) -> ProfileInfo {
        let mut info = profile_info::profile_info(data, operands, memos);
        info.series = series::info(&self.data);
        // A lane for each run would only repeat the bars, and would let snapshots of one process be added up.
        let profile = &data.profile;
        let are_only_runs = profile.timeline.is_none()
            && profile.labels.list.is_empty()
            && profile.parts.len() == profile.runs.len();
        if info.series.is_some() && are_only_runs
            || profile.runs.iter().any(|run| run.is_superseded)
        {
            info.lane_count = 0;
        }
        info
    }

    /// The runs that a series opens on: those around its largest step. `None` stands for all. The first call looks
    /// at every run, and `on_progress` hears what share of that is done.
    pub fn suggested_runs(&self, lens: &Lens, on_progress: &dyn Fn(f32)) -> Option<RunChoice> {
        let around_step = |scene: &Scene| {
            with_history_reporting(scene, on_progress, |history| {
                series::conclusions(history).steps.first().copied()
            })
        };
        self.data
            .is_series()
            .then(|| self.with_scene(&without_runs(lens), None, around_step))??
    }

    /// Opens a profile whose addresses were given names, and may get others when more files are added. `recorded` is
    /// the same profile before naming. Keys are derived from it, so that they survive a renaming.
    pub fn of_named(named: Rc<Profile>, recorded: Rc<Profile>) -> Self {
        // Adding elapsed time to a profile that is still shared would copy it.
        // The functions of a series may be united, and then no longer have their recorded ids.
        let recorded = Some(recorded)
            .filter(|recorded| !Rc::ptr_eq(recorded, &named) && named.series.is_none());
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
        (self.memos, self.chosen) = Default::default();
        Ok(())
    }

    pub fn set_source(&mut self, file: u32, text: Option<String>) {
        self.data.sources.retain(|source| source.file.0 != file);
        self.data
            .sources
            .extend(text.map(|text| SourceText::new(PathId(file), text)));
        if let Some(chosen) = self.chosen.get_mut().as_mut().and_then(Rc::get_mut) {
            chosen.take_sources_of(&self.data);
        }
    }

    /// Does ahead of time what the first question will need.
    pub fn prepare(&self) {
        let mut lens = Lens::default();
        lens.series.runs = self.suggested_runs(&lens, &drop);
        self.with_scene(&lens, None, findings::findings);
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
        let mut answer = self.answer_in_own_ids(lens, question);
        // The page gives a source file to the whole series, so it must know the file by its id there.
        let files = match (&mut answer, question) {
            (Answer::Details(details), _) => &mut details.source_files[..],
            (Answer::Files(files), Question::CostliestFiles) => files,
            _ => &mut [],
        };
        if let Some(chosen) = self.chosen_runs(lens).filter(|_| !files.is_empty()) {
            for file in files {
                file.id = chosen.path_origins[file.id as usize].0;
            }
        }
        answer
    }

    fn answer_in_own_ids(&self, lens: &Lens, question: &Question) -> Answer {
        let in_scene = |answer: &dyn Fn(&Scene) -> Answer| self.with_scene(lens, None, answer);
        // A number in a link means the same function whichever runs are shown.
        let in_all_runs =
            |answer: &dyn Fn(&Scene) -> Answer| self.with_scene(&without_runs(lens), None, answer);
        match question {
            // The lanes show the whole run whatever the slice, so they need no graph.
            Question::Lanes(query) => self.with_subject(lens, |Subject { data, memos }| {
                Answer::Lanes(pictures::lanes(data, &data.applicable(lens), memos, query))
            }),
            Question::RunBars(query) => in_scene(&|scene| {
                Answer::RunBars(
                    with_history(scene, |history| series::bars(history, query)).unwrap_or_default(),
                )
            }),
            Question::SourceFiles => Answer::Files(source_files::all(&self.data, &self.memos)),
            Question::ProfileInfo => in_scene(&|scene| {
                Answer::ProfileInfo(self.info_of(
                    scene.data,
                    &scene.projection.operands,
                    scene.session_memos,
                ))
            }),
            Question::Overview => in_scene(&|scene| {
                let mut overview = overview::overview(scene);
                overview.sides = overview.sides.or_else(|| series::sides(&self.data, lens));
                overview.hottest = series::first_blamed(scene).or(overview.hottest);
                Answer::Overview(
                    with_all_runs(scene, |all, repeated| {
                        repeated.overview(all, scene, overview.clone())
                    })
                    .unwrap_or(overview),
                )
            }),
            Question::Findings => in_scene(&|scene| {
                let findings = with_all_runs(scene, |all, repeated| repeated.findings(all));
                Answer::Findings(series::with_findings_of_series(
                    scene,
                    findings.unwrap_or_else(|| findings::findings(scene)),
                ))
            }),
            Question::FilterError => {
                in_scene(&|scene| Answer::FilterError(scene.matches.error.clone()))
            }
            Question::ReadLink(text) => in_all_runs(&|scene| {
                Answer::Link(links::read(scene, &Parameters::parse(text)).text())
            }),
            Question::WriteLink(text, wording) => in_all_runs(&|scene| {
                Answer::Link(links::write(scene, &Parameters::parse(text), *wording).text())
            }),
            Question::Selected(key, line) => in_scene(&|scene| {
                Answer::Selected(
                    scene
                        .function(*key)
                        .map(|id| details::selected(scene, id, *line)),
                )
            }),
            Question::Details(id) => in_scene(&|scene| {
                with_medians(scene, |scene| {
                    Answer::Details(
                        scene
                            .function(*id)
                            .map_or_else(Details::default, |id| details::details(scene, id)),
                    )
                })
            }),
            Question::Table(query) => in_scene(&|scene| {
                for_table(scene, query, |scene| {
                    Answer::Table(tables::table(scene, query))
                })
            }),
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
        let mut lens = lens.clone();
        match export {
            // A report holds the whole series. Which runs it opens on is part of its view.
            Export::Report { .. } => lens.series.runs = None,
            Export::Json | Export::Callgrind | Export::Folded | Export::Pprof => {
                lens.repeats = Repeats::AddedUp
            }
            Export::Csv(_) | Export::Tsv(_) | Export::Svg(_) | Export::Dot(_) => {}
        }
        self.with_scene(&lens, redact, |scene| {
            // A file has no place for the lines of trends.
            let scene = &Scene {
                series: None,
                ..*scene
            };
            match export {
                Export::Csv(query) | Export::Tsv(query) => {
                    for_table(scene, query, |scene| export::export(scene, export))
                }
                _ => export::export(scene, export),
            }
        })
    }

    /// `None` unless the lens chooses runs of a series.
    fn chosen_runs(&self, lens: &Lens) -> Option<Rc<ChosenRuns>> {
        let (ids, mut chosen) = (
            RunIds::of_view(&self.data, &lens.series)?,
            self.chosen.borrow_mut(),
        );
        chosen.take_if(|chosen| chosen.ids != ids);
        if chosen.is_none() {
            // Some runs have no more of anything than all, so they pass no limit.
            *chosen = ChosenRuns::new(&self.data, ids).ok().map(Rc::new);
        }
        chosen.clone()
    }

    fn with_subject<T>(&self, lens: &Lens, work: impl FnOnce(Subject) -> T) -> T {
        let chosen = self.chosen_runs(lens);
        let (data, memos) = chosen.as_ref().map_or((&self.data, &self.memos), |chosen| {
            (&chosen.data, &chosen.memos)
        });
        work(Subject { data, memos })
    }

    pub(crate) fn with_scene<T>(
        &self,
        lens: &Lens,
        redact: Option<Redact>,
        work: impl FnOnce(&Scene) -> T,
    ) -> T {
        self.with_subject(lens, |shown| {
            // The filter was typed for the real names, and ids stay the same under redaction.
            let matches = shown.memos.get(FilterKey::of(lens), || {
                Matches::new(shown.data, &lens.filter, lens.joins_names)
            });
            let mut applied = shown.data.applicable(lens);
            let Some(redact) = redact else {
                let of_series = self.data.is_series().then(|| self.data.applicable(lens));
                let subject = Subject {
                    data: &self.data,
                    memos: &self.memos,
                };
                return shown.with_scene(
                    &applied,
                    &matches,
                    of_series.as_ref().map(|lens| Series { subject, lens }),
                    work,
                );
            };
            let (data, memos) = (
                &redacted(shown.data, redact, &mut applied),
                &Memos::default(),
            );
            let (subject, lens) = (Subject { data, memos }, &applied);
            subject.with_scene(
                lens,
                &matches,
                data.is_series().then_some(Series { subject, lens }),
                work,
            )
        })
    }
}

fn without_runs(lens: &Lens) -> Lens {
    Lens {
        series: SeriesView {
            runs: None,
            ..lens.series.clone()
        },
        ..lens.clone()
    }
}

/// Where repeated runs are compared, gives `work` each function's medians for its figures. Folded libraries have none.
fn with_medians<T>(scene: &Scene, work: impl Fn(&Scene) -> T) -> T {
    let of_all_runs = || with_all_runs(scene, |all, repeated| repeated.with_medians(all, &work));
    (!scene.lens.own_code.is_folded)
        .then(of_all_runs)
        .flatten()
        .unwrap_or_else(|| work(scene))
}

/// Gives `work` the scene that a table is made of.
fn for_table<T>(scene: &Scene, query: &TableQuery, work: impl Fn(&Scene) -> T) -> T {
    match query.kind {
        TableKind::Functions { grouping: None, .. } => with_medians(scene, work),
        _ => work(scene),
    }
}

/// Makes a redacted copy of the data. A pattern or a path cannot match redacted names, so each one in `lens` is
/// replaced by the list of the functions that it matches in the real names.
pub(crate) fn redacted(data: &Data, redact: Redact, lens: &mut Lens) -> Data {
    let level = if redact == Redact::Names {
        Redaction::Names
    } else {
        Redaction::Paths
    };
    let mut copy = data.redacted(level, order_of(&data.profile, &lens.series));
    lens.series.order = None;
    for (number, typed) in lens.replace_texts_by_lists() {
        copy.lists.retain(|list| list.number != number);
        copy.lists.push(FunctionList {
            number,
            functions: match typed {
                Typed::Pattern(pattern) => matching(data, &pattern, lens.joins_names),
                Typed::Path(path) => own_rules::functions_of(data, &Code::Path(path)),
            },
        });
    }
    copy
}
