//! What a page that embeds the viewer may open, and what it hears. It hears only about files that it gave itself, because
//! it may be any site, and the user may drop a private profile on the viewer.

use super::{Effect, OpenProfile, Origin, PageEvent, Stage, Topic, Workspace};
use crate::files::FileHandle;
use crate::question::GetSelected;
use crate::view_state::ViewState;
use profscope_protocol::link::Parameters;

/// The embedder's files, which take the place of those that it gave before.
pub struct Handover {
    pub files: Vec<FileHandle>,
    pub baseline: Vec<FileHandle>,
    /// The parameters of a link.
    pub view: String,
}

#[derive(Default)]
pub(super) struct Embedding {
    /// The embedder hands over no more files until this is answered.
    pending: Option<Pending>,
    /// Whether the event that is being handled is about the pending files alone.
    is_heard: bool,
    /// The profile and the selection that the embedder heard of last.
    told: Option<(u32, GetSelected)>,
}

struct Pending {
    /// The tabs for the files have this id or a higher one.
    first_id: u32,
    is_comparison: bool,
    errors: Vec<String>,
}

impl Embedding {
    pub fn first_new_id(&self) -> Option<u32> {
        Some(self.pending.as_ref()?.first_id)
    }
}

impl Origin {
    pub(super) fn is_from_embedder(&self) -> bool {
        match self {
            Self::Given(files) | Self::Files(files) | Self::Runs(files) => {
                !files.is_empty() && files.iter().all(|file| file.is_from_embedder)
            }
            Self::Report(_) => false,
        }
    }
}

impl OpenProfile {
    pub(super) fn is_from_embedder(&self) -> bool {
        self.arrival.origin.is_from_embedder()
    }

    /// An executable or a source map of the user's would add names that the embedder does not know.
    fn has_nothing_of_user(&self) -> bool {
        self.is_from_embedder()
            && self
                .companions
                .files
                .iter()
                .all(|file| file.is_from_embedder)
    }
}

impl Workspace {
    pub(super) fn take_handover(
        &mut self,
        Handover {
            files,
            baseline,
            view,
        }: Handover,
    ) {
        if self.is_report {
            return self.effects.push(Effect::AnswerEmbedder(vec![
                "A saved report opens no other profiles.".into(),
            ]));
        }
        self.begin_batch();
        let first_id = self.last_ids.profile + 1;
        let is_comparison = !baseline.is_empty();
        self.embedding.pending = Some(Pending {
            first_id,
            is_comparison,
            errors: Vec::new(),
        });
        let [id, baseline] =
            [files, baseline].map(|files| self.add_handed_over(files, is_comparison));
        if let Some(id) = id {
            self.prepare(id, ViewState::default(), baseline);
            if let Some(profile) = self.get_mut(id) {
                profile.take_view_of(&Parameters::parse(&view));
            }
        }
    }

    fn add_handed_over(&mut self, mut files: Vec<FileHandle>, must_stay_one: bool) -> Option<u32> {
        files
            .iter_mut()
            .for_each(|file| file.is_from_embedder = true);
        let files = self.without_plain_sources(files);
        let name = files.first().map(|_| super::opening::name_of_sum(&files))?;
        let profile = self.add(name.clone(), name, Origin::Given(files));
        profile.arrival.must_stay_one = must_stay_one;
        Some(profile.id)
    }

    /// Call this before an event is handled.
    pub(super) fn note_subject(&mut self, event: &PageEvent) {
        let Some(Pending { first_id, .. }) = self.embedding.pending else {
            return;
        };
        let of_worker = |worker| {
            self.profiles
                .iter()
                .find(|profile| profile.worker() == Some(worker))
        };
        let subject = match event {
            PageEvent::Unpacked { profile, .. } => self.get(*profile),
            PageEvent::Inspected { worker, .. }
            | PageEvent::Read { worker, .. }
            | PageEvent::WorkerDied { worker, .. } => of_worker(*worker),
            PageEvent::Compared {
                worker, baseline, ..
            } => of_worker(*worker).filter(|_| self.is_embedders_baseline(baseline.as_ref())),
            _ => None,
        };
        self.embedding.is_heard =
            subject.is_some_and(|profile| profile.id >= first_id && profile.has_nothing_of_user());
    }

    /// Passes an error on to the embedder, if it is about the embedder's files.
    pub(super) fn note_error(&mut self, text: &str) {
        if let Embedding {
            pending: Some(pending),
            is_heard: true,
            ..
        } = &mut self.embedding
        {
            pending.errors.push(text.into());
        }
    }

    /// Call this when the event has been handled, and before the work that follows from it is started.
    pub(super) fn forget_subject(&mut self) {
        self.embedding.is_heard = false;
    }

    /// Answers once the files are shown or given up. If they fail, the embedder's earlier files stay open in their place.
    pub(super) fn answer_embedder(&mut self) {
        let Some(Pending {
            first_id,
            is_comparison,
            ..
        }) = self.embedding.pending
        else {
            return;
        };
        let theirs = || {
            self.profiles
                .iter()
                .filter(|profile| profile.is_from_embedder())
        };
        let new = || theirs().filter(|profile| profile.id >= first_id);
        let is_under_way = |profile: &OpenProfile| {
            profile.is_loading()
                || matches!(profile.stage, Stage::Ready { .. })
                    && !profile.is_prepared()
                    && self.waits_for_module(profile).is_none()
        };
        if new().any(is_under_way) {
            return;
        }
        let is_open = new().any(|profile| {
            profile.info().is_some() && (!is_comparison || profile.baseline.is_some())
        });
        let ids = theirs().map(|profile| profile.id);
        for id in Vec::from_iter(ids.filter(|&id| (id < first_id) == is_open)) {
            self.close(id);
        }
        let mut errors = self
            .embedding
            .pending
            .take()
            .filter(|_| !is_open)
            .map(|pending| pending.errors)
            .unwrap_or_default();
        if !is_open && errors.is_empty() {
            errors.push(
                if is_comparison {
                    "The files and the baseline must each hold a profile."
                } else {
                    "No profile is among these files."
                }
                .into(),
            );
        }
        // Closing a tab has taken its messages along.
        for error in &errors {
            self.fail(Topic::Batch, error.clone());
        }
        self.effects.push(Effect::AnswerEmbedder(errors));
    }

    pub(super) fn tell_selection(&mut self) {
        let (Some(profile), Some(worker)) = (self.current(), self.current_worker()) else {
            return;
        };
        let Some(function) = profile.view_state.selected else {
            return self.embedding.told = None;
        };
        let question = GetSelected {
            function,
            line: profile.view_state.line,
        };
        let told = Some((profile.id, question.clone()));
        if self.embedding.told != told
            && profile.is_prepared()
            && profile.has_nothing_of_user()
            && self.is_embedders_baseline(profile.baseline.as_ref())
        {
            self.effects.push(Effect::TellSelection {
                worker,
                lens: self.lens(profile),
                question,
            });
            self.embedding.told = told;
        }
    }

    fn is_embedders_baseline(&self, baseline: Option<&super::Baseline>) -> bool {
        baseline.is_none_or(|baseline| {
            baseline
                .id
                .and_then(|id| self.get(id))
                .is_some_and(OpenProfile::has_nothing_of_user)
        })
    }
}
