//! What only the command line asks of a [`Session`]: what its words stand for, and text to print.

use crate::compare::repeats;
use crate::export::diff::{self, Differences};
use crate::export::document::Printout;
use crate::export::function::{self, Breakdown};
use crate::export::{self, Converted, FoldedLines, Packing, top, tree};
use crate::selection::choice::Choice;
use crate::selection::operands::Side;
use crate::selection::{naming, slice_naming};
use crate::series::history::with_history;
use crate::session::{Session, redacted};
use crate::texts::{function_naming, overview};
use profscope_model::Result;
use profscope_model::profile::FunctionId;
use profscope_protocol::{Code, Focus, Hidden, Key, Lens, Redact, Repeats};

impl Session {
    /// What a name on the command line stands for: functions, files, libraries or packages, or else a pattern.
    pub fn named(&self, name: &str) -> Vec<Hidden> {
        let found = naming::named(&self.data, name);
        if found.is_empty() {
            self.printed_as(name, true)
                .into_iter()
                .map(Hidden::Function)
                .collect()
        } else {
            found
        }
    }

    /// The functions that the command line prints under this name, be it whole or cut.
    fn printed_as(&self, name: &str, joins_names: bool) -> Vec<Key> {
        self.with_scene(
            &Lens {
                joins_names,
                ..Lens::default()
            },
            None,
            |scene| {
                let whole = Some(function_naming::printed_as(scene, name))
                    .filter(|found| !found.is_empty());
                scene.keys(&whole.unwrap_or_else(|| function_naming::cut_to(scene, name)))
            },
        )
    }

    /// The packages or the path that a name after `--own` stands for.
    pub fn code_named(&self, name: &str) -> Vec<Code> {
        naming::code_named(&self.data, name)
    }

    /// The one function or package of this name. The error lists the candidates where there are several.
    pub fn focus_named(&self, name: &str, joins_names: bool) -> Result<Focus> {
        naming::focus_named(&self.data, name, joins_names).or_else(|error| {
            match self.printed_as(name, joins_names)[..] {
                [only] => Ok(Focus::Function(only)),
                _ => Err(error),
            }
        })
    }

    /// The parts of the threads that have this name or id. The error lists the threads that there are.
    pub fn parts_of_thread(&self, name: &str) -> Result<Vec<u32>> {
        slice_naming::parts_of_thread(&self.data, name)
    }

    /// The id of a label. The error lists the labels that there are.
    pub fn label(&self, key: &str, value: &str) -> Result<u32> {
        slice_naming::label(&self.data, key, value)
    }

    /// What keeps the lens's slice from being applied to the baseline, such as "no times".
    pub fn lacking_in_baseline(&self, lens: &Lens) -> Option<&'static str> {
        Choice::of(lens)
            .resolve(&self.data, &self.memos)
            .misfit
            .lacking()
    }

    /// If `name` is one recursion level, caller chain or line of a function, the name of the whole function: `f` for
    /// `f'2`.
    pub fn whole_function_of(&self, name: &str) -> Option<String> {
        let data = &self.data;
        let is_part = |&id: &FunctionId| data.raw_name(id) == name && data.joined_name(id) != name;
        Some(data.joined_name(data.ids().find(is_part)?).into())
    }

    /// The one function of this name that the lens shows. The error lists the candidates, one to a line.
    pub fn function_named(&self, lens: &Lens, name: &str) -> Result<FunctionId> {
        self.with_scene(lens, None, |scene| {
            function_naming::function_named(scene, name)
        })
    }

    /// What one of the repeated runs lacks of the lens's choice, such as "this event".
    pub fn lacking_in_a_run(&self, lens: &Lens) -> Option<&'static str> {
        self.with_scene(lens, None, |scene| {
            repeats::are_in(scene).then(|| repeats::lacking(scene))?
        })
    }

    /// What limits the figures, as the page says it above the table.
    pub fn notices(&self, lens: &Lens, redact: Option<Redact>) -> Vec<String> {
        self.with_scene(lens, redact, overview::notices)
    }

    /// The findings and a table of functions or groups.
    pub fn top(&self, lens: &Lens, request: &top::Request, redact: Option<Redact>) -> Printout {
        self.with_scene(lens, redact, |scene| top::write(scene, request))
    }

    pub fn is_only_in_baseline(&self, lens: &Lens, id: FunctionId) -> bool {
        self.with_scene(lens, None, |scene| scene.side_of(id) == Side::Before)
    }

    pub fn next_steps(&self, lens: &Lens) -> Option<top::NextSteps> {
        self.with_scene(lens, None, top::next_steps)
    }

    /// The facts of the profile, its events, and at most `limit` of its threads and of its labels.
    pub fn facts(
        &self,
        lens: &Lens,
        style: function::Style,
        limit: usize,
        redact: Option<Redact>,
    ) -> Printout {
        self.with_scene(lens, redact, |scene| {
            export::info::write(scene, style, limit)
        })
    }

    pub fn tree(
        &self,
        lens: &Lens,
        request: &tree::Request,
        redact: Option<Redact>,
    ) -> Result<Printout> {
        self.with_scene(lens, redact, |scene| tree::write(scene, request))
    }

    pub fn describe(
        &self,
        lens: &Lens,
        id: FunctionId,
        breakdown: Breakdown,
        style: function::Style,
        redact: Option<Redact>,
    ) -> Result<Printout> {
        self.with_scene(lens, redact, |scene| {
            function::describe(scene, id, breakdown, style)
        })
    }

    /// What changed against the baseline.
    pub fn differences(
        &self,
        lens: &Lens,
        request: &diff::Request,
        redact: Option<Redact>,
    ) -> Differences {
        let lens = Lens {
            repeats: Repeats::AddedUp,
            ..lens.clone()
        };
        self.with_scene(&lens, redact, |scene| diff::differences(scene, request))
    }

    /// The payload of a report, as [`Export::Report`](profscope_protocol::Export::Report) gives it, with all sources that were set.
    pub fn report(
        &self,
        lens: &Lens,
        with_disassembly: bool,
        packing: Packing,
        redact: Option<Redact>,
    ) -> Vec<u8> {
        let redacted =
            redact.map(|redact| redacted(&self.data, redact, &mut self.data.applicable(lens)));
        export::report::write(
            redacted.as_ref().unwrap_or(&self.data),
            true,
            with_disassembly,
            packing,
        )
    }

    /// What is found in a series. `None` if the profile is none.
    pub fn trend(
        &self,
        lens: &Lens,
        style: diff::Style,
        rows: usize,
        redact: Option<Redact>,
    ) -> Option<Printout> {
        self.with_scene(lens, redact, |scene| {
            with_history(scene, |history| export::trend::write(history, style, rows))
        })
    }

    /// [`Session::export`] for folded stacks, which can then be written without being held in memory.
    pub fn folded_lines(
        &self,
        lens: &Lens,
        redact: Option<Redact>,
    ) -> Result<Converted<FoldedLines>> {
        self.with_scene(lens, redact, export::folded_lines)
    }
}
