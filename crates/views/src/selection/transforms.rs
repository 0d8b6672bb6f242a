//! Focusing, hiding and folding libraries, in that order: the part of a lens that turns one graph into another.

use crate::files::data::Data;
use crate::files::roles::Role;
use crate::selection::filter::Matches;
use crate::selection::operands::Operand;
use crate::selection::own_rules::{self, own_functions};
use profscope_analysis::{Accuracy, Depth, Folding, Graph};
use profscope_model::profile::{Frame, FunctionId};
use profscope_protocol::{Code, Focus, Hidden, Lens, OwnCode, Pattern};
use std::rc::Rc;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Transforms {
    focus: Option<Focus>,
    hidden: Vec<Hidden>,
    own_code: OwnCode,
    /// Whether an id stands for all levels and lines of its function.
    joins_names: bool,
}

/// The cost that no shown function has, split by the reason. No cost is counted in two fields.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Unshown {
    /// Cost that the file assigns to no function. With a focus, it counts as `outside_focus` instead.
    pub unlisted: i64,
    pub outside_focus: Amount,
    /// Cost in hidden functions that no visible function calls.
    pub hidden: Amount,
    /// Cost that runs beneath no own function, when libraries are folded.
    pub outside_own_code: Amount,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Amount {
    pub cost: i64,
    pub accuracy: Accuracy,
}

pub(crate) struct Transformed {
    pub graph: Rc<Graph>,
    pub unshown: Unshown,
}

impl Transforms {
    pub fn of(lens: &Lens) -> Self {
        Self {
            focus: lens.focus,
            hidden: lens.hidden.clone(),
            own_code: lens.own_code.clone(),
            joins_names: lens.joins_names,
        }
    }

    pub fn without_folding(mut self) -> Self {
        self.own_code.is_folded = false;
        self.own_code.opened.clear();
        self
    }

    /// Gives `work` the folding, or does nothing if libraries are not folded.
    fn with_folding<T>(&self, data: &Data, work: impl FnOnce(Folding) -> T) -> Option<T> {
        self.own_code.is_folded.then(|| {
            let opened = self
                .own_code
                .opened
                .iter()
                .filter_map(|&key| data.function_with_key(key, self.joins_names));
            work(Folding {
                is_own: &own_functions(data, &self.own_code.rules),
                opened: &Vec::from_iter(opened),
            })
        })
    }

    pub fn apply(&self, data: &Data, mut graph: Rc<Graph>) -> Transformed {
        let mut unshown = Unshown::default();
        match self.focus_test(data) {
            Some(is_focus) => {
                graph = Rc::new(graph.focused(is_focus));
                unshown.outside_focus = self.outside_focus(data, &graph);
            }
            None => unshown.unlisted = graph.unassigned(),
        }
        if !self.hidden.is_empty() {
            let is_hidden = self.hidden_functions(data);
            let visible = graph.hiding(|id| is_hidden[id.index()]);
            let cost = visible.unassigned().saturating_sub(graph.unassigned());
            unshown.hidden = Amount {
                cost,
                accuracy: accuracy_of_self_costs(&graph).max(accuracy_of_self_costs(&visible)),
            };
            graph = Rc::new(visible);
        }
        if let Some(folded) = self.with_folding(data, |folding| {
            // Folding also puts a list comprehension and the like into its caller, as the findings do.
            let is_part = |id| data.packages().is_part_of_caller(id);
            if graph.present().any(is_part) {
                graph.hiding(is_part).folded(folding)
            } else {
                graph.folded(folding)
            }
        }) {
            unshown.outside_own_code = Amount {
                cost: folded.unassigned().saturating_sub(graph.unassigned()),
                accuracy: accuracy_of_self_costs(&folded),
            };
            graph = Rc::new(folded);
        }
        Transformed { graph, unshown }
    }

    /// By sampled frame of the operand's file: the function that the frame is shown as. `None` for a frame that is
    /// hidden, folded, idle or outside the focus.
    pub fn shown_frames(&self, data: &Data, operand: &Operand) -> Vec<Option<FunctionId>> {
        let (is_hidden, is_focus) = (self.hidden_functions(data), self.focus_test(data));
        let mut is_within = Vec::<bool>::new();
        let shown = |frame: &Frame| {
            let id = operand.shared_id(data, frame.function, self.joins_names);
            let function = data.shown_function(id, self.joins_names);
            let is_in_focus = frame.parent.is_some_and(|parent| is_within[parent.index()])
                || is_focus.as_ref().is_none_or(|is_focus| is_focus(function));
            is_within.push(is_in_focus);
            let is_idle = frame.parent.is_none() && data.packages().role(function) == Role::Idle;
            (is_in_focus && !is_hidden[function.index()] && !is_idle).then_some(function)
        };
        let frames = operand.profile(data).sampled_frames();
        let mut shown: Vec<_> = frames.iter().map(shown).collect();
        self.with_folding(data, |folding| {
            let mut depths = Vec::<Depth>::with_capacity(frames.len());
            for (frame, shown) in frames.iter().zip(&mut shown) {
                let above = frame
                    .parent
                    .map_or(Depth::Folded, |parent| depths[parent.index()]);
                shown.take_if(|id| data.packages().is_part_of_caller(*id));
                let depth = shown.map_or(above, |function| folding.depth(above, function));
                shown.take_if(|_| depth == Depth::Folded);
                depths.push(depth);
            }
        });
        shown
    }

    /// A test for whether a function is the focus, or is in the focused package. `None` without a focus.
    fn focus_test<'a>(&self, data: &'a Data) -> Option<Box<dyn Fn(FunctionId) -> bool + 'a>> {
        Some(match self.focus? {
            Focus::Function(key) => {
                let focus = data.function_with_key(key, self.joins_names)?;
                Box::new(move |id| id == focus)
            }
            Focus::Package(key) => {
                let number = data.package_with_key(key)?;
                Box::new(move |id| data.packages().of(id) == number)
            }
        })
    }

    fn outside_focus(&self, data: &Data, focused: &Graph) -> Amount {
        let function = match self.focus {
            Some(Focus::Function(key)) => data
                .function_with_key(key, self.joins_names)
                .map(|id| focused.node(id)),
            _ => None,
        };
        // Prefer the focused function's inclusive cost: it may be exact even where the self costs below it are
        // estimates.
        match function
            .filter(|node| node.present)
            .and_then(|node| Some((node.inclusive?, node.accuracy)))
        {
            Some((inclusive, accuracy)) => Amount {
                cost: focused.total.saturating_sub(inclusive),
                accuracy,
            },
            None => Amount {
                cost: focused.unassigned(),
                accuracy: accuracy_of_self_costs(focused),
            },
        }
    }

    /// By function: whether it is hidden.
    fn hidden_functions(&self, data: &Data) -> Vec<bool> {
        let mut is_hidden = vec![false; data.function_count()];
        for id in self
            .hidden
            .iter()
            .flat_map(|hidden| self.functions_of(data, hidden))
        {
            is_hidden[data.shown_function(id, self.joins_names).index()] = true;
        }
        is_hidden
    }

    fn functions_of(&self, data: &Data, hidden: &Hidden) -> Vec<FunctionId> {
        let those =
            |is_meant: &dyn Fn(FunctionId) -> bool| data.ids().filter(|&id| is_meant(id)).collect();
        match hidden {
            Hidden::Function(key) => data.keys().function(*key).into_iter().collect(),
            Hidden::File(key) => {
                let file = data.keys().path(*key);
                those(&|id| Some(data.function(id).file) == file)
            }
            Hidden::Object(key) => {
                let object = data.keys().path(*key);
                those(&|id| Some(data.function(id).object) == object)
            }
            Hidden::Package(key) => own_rules::functions_of(data, &Code::Package(*key)),
            Hidden::Matching(pattern) => matching(data, pattern, self.joins_names),
            Hidden::List(number) => data.listed(*number),
        }
    }
}

fn accuracy_of_self_costs(graph: &Graph) -> Accuracy {
    graph
        .present()
        .map(|id| graph.node(id).self_accuracy)
        .max()
        .unwrap_or_default()
}

/// The functions that `pattern` finds. With `joins_names`, this includes all recursion levels and lines of each.
pub(crate) fn matching(data: &Data, pattern: &Pattern, joins_names: bool) -> Vec<FunctionId> {
    let matches = Matches::new(data, pattern, joins_names);
    data.ids()
        .filter(|&id| {
            matches.finds(if joins_names {
                data.representative(id)
            } else {
                id
            })
        })
        .collect()
}
