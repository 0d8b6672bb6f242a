//! What the panes of a profile are given to draw from.

use super::key_relay::KeyRelay;
use crate::command::{Dispatch, Panel};
use crate::files::FileHandle;
use crate::positions::Positions;
use crate::question::GetDetails;
use crate::runner::Runner;
use crate::settings::PaneLayout;
use crate::sources::SourceChoices;
use crate::subscription::{QuestionContext, Subscription};
use crate::view_state::ViewState;
use crate::workspace::{OpenProfile, Stage};
use profscope_protocol::Key;
use profscope_protocol::ProfileInfo;
use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;
use yew::prelude::*;

/// The names of the two profiles of a comparison.
#[derive(Clone, PartialEq)]
pub struct ComparedNames {
    pub baseline: String,
    pub own: String,
}

/// The part of the workspace that concerns the current profile.
#[derive(Clone)]
pub struct CurrentProfile {
    pub question_context: QuestionContext,

    pub info: Rc<ProfileInfo>,
    pub view_state: Rc<ViewState>,
    pub sources: Rc<Vec<Rc<FileHandle>>>,
    pub source_choices: Rc<SourceChoices>,
    pub positions: Rc<RefCell<Positions>>,
    pub dispatch: Dispatch,
    pub pane_layout: PaneLayout,
    /// The open menu, if it is one within a pane.
    pub menu: Option<Panel>,
    pub id: u32,

    pub compared: Option<ComparedNames>,
}

impl CurrentProfile {
    /// `None` until the profile is read, and compared if that was asked for.
    pub fn new(runner: &Runner, profile: &OpenProfile) -> Option<Self> {
        let workspace = runner.workspace();
        let (Stage::Ready { worker, info }, true) = (&profile.stage, profile.is_prepared()) else {
            return None;
        };
        Some(Self {
            question_context: QuestionContext {
                worker: runner.worker(*worker),
                lens: workspace.lens(profile),
                revision: profile.revision,
            },
            info: info.clone(),
            view_state: profile.view_state.clone(),
            sources: workspace.sources.clone(),
            source_choices: profile.source_choices.clone(),
            positions: profile.positions.clone(),
            dispatch: runner.dispatch().clone(),
            pane_layout: workspace.settings.pane_layout,
            menu: workspace
                .overlays
                .panel
                .filter(|panel| matches!(panel, Panel::Hide | Panel::OwnCode)),
            id: profile.id,
            compared: workspace
                .baseline_name(profile)
                .map(|baseline| ComparedNames {
                    baseline: baseline.into(),
                    own: profile.name.clone(),
                }),
        })
    }
}

impl CurrentProfile {
    /// Whether there is a baseline from another tab, or from other runs of a series.
    pub fn compares_files(&self) -> bool {
        self.compared.is_some()
            || self
                .view_state
                .lens
                .series
                .runs
                .is_some_and(|runs| runs.compared().is_some())
    }
}

impl PartialEq for CurrentProfile {
    fn eq(&self, other: &Self) -> bool {
        self.question_context == other.question_context
            && (self.pane_layout, self.menu) == (other.pane_layout, other.menu)
            && Rc::ptr_eq(&self.view_state, &other.view_state)
            && Rc::ptr_eq(&self.sources, &other.sources)
            && Rc::ptr_eq(&self.source_choices, &other.source_choices)
            && self.compared == other.compared
            && Rc::ptr_eq(&self.info, &other.info)
    }
}

/// What every pane is given.
#[derive(Clone, PartialEq)]
pub struct ScreenState {
    pub current: CurrentProfile,
    /// The user's choice, or else the hottest function.
    pub selected: Option<Key>,
    /// Until this is true, `selected` may be about to change, and nothing that depends on it is asked.
    pub is_settled: bool,
    /// Leads to the function table, which takes the arrow keys wherever the focus is.
    pub table_keys: KeyRelay,
}

impl ScreenState {
    /// Asks for the details of the selected function, once it is known which that is.
    pub fn ask_for_details(&self, details: &Subscription<GetDetails>) {
        match self.selected {
            _ if !self.is_settled => details.wait(),
            Some(function) => details.ask(&self.question_context, GetDetails { function }),
            None => details.clear(),
        }
    }
}

impl Deref for ScreenState {
    type Target = CurrentProfile;

    fn deref(&self) -> &CurrentProfile {
        &self.current
    }
}

#[derive(PartialEq, Properties)]
pub struct PaneProps {
    pub screen: Rc<ScreenState>,
}
