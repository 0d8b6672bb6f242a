//! A profiler may write one function under several names. Joining makes them the one function that the programmer
//! wrote. It covers Valgrind's recursion levels and caller chains (`f'2`, `f'caller`), and the separate name for each
//! line that py-spy and rbspy write.

use hashbrown::HashMap;
use profscope_model::names;
use profscope_model::profile::{FunctionId, Profile};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// Which functions of a profile are joined. It holds no text, so it stays right when names are redacted.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Joining {
    /// By function: its representative, which stands for all functions that are joined with it. That is the one without
    /// a suffix, or else the first.
    representatives: Vec<FunctionId>,
    /// By function: whether it is a recursion level past the first.
    is_inner: Vec<bool>,
    /// By representative: whether any function joined into it is a recursion level past the first.
    recurses: Vec<bool>,
    /// By edge: the first edge that joins the same two representatives.
    edges: Vec<u32>,
}

/// The name that the joined functions share, such as `f` for `f'2`.
pub fn joined_name<'a>(profile: &Profile, name: &'a str) -> Cow<'a, str> {
    if profile.capabilities.context_suffixes {
        names::without_context(name).into()
    } else if profile.capabilities.names_lines {
        names::without_sampled_line(name).map_or(name.into(), Cow::from)
    } else {
        name.into()
    }
}

impl Joining {
    /// `None` if joining would change nothing.
    pub fn new(profile: &Profile) -> Option<Self> {
        let has_contexts = profile.capabilities.context_suffixes
            && profile.names.iter().any(|name| name.contains('\''));
        if !has_contexts && !profile.capabilities.names_lines {
            return None;
        }
        let mut numbers = HashMap::new();
        let mut leaders = Vec::new();
        let mut group_of = Vec::new();
        let mut is_inner = Vec::new();
        for id in profile.function_ids() {
            let name = profile.name(id);
            let function = profile.function(id);
            let joined = joined_name(profile, name);
            let is_plain = joined.len() == name.len();
            is_inner.push(
                has_contexts
                    && name[joined.len()..]
                        .split('\'')
                        .nth(1)
                        .is_some_and(names::is_depth),
            );
            let group = *numbers
                .entry((joined, function.file, function.object))
                .or_insert(leaders.len());
            if group == leaders.len() {
                leaders.push(id);
            } else if is_plain {
                leaders[group] = id;
            }
            group_of.push(group);
        }
        Some(Self::of_representatives(
            profile,
            group_of.into_iter().map(|group| leaders[group]).collect(),
            is_inner,
        ))
    }

    /// The same joining for some runs of a series. `origins` has the id in the series of each of their functions.
    pub fn of_subset(&self, subset: &Profile, origins: &[FunctionId]) -> Self {
        let mut leaders = HashMap::new();
        for (id, &origin) in subset.function_ids().zip(origins) {
            let leader = leaders.entry(self.representative(origin)).or_insert(id);
            if self.representative(origin) == origin {
                *leader = id;
            }
        }
        let representatives = origins
            .iter()
            .map(|&origin| leaders[&self.representative(origin)]);
        Self::of_representatives(
            subset,
            representatives.collect(),
            origins
                .iter()
                .map(|&origin| self.is_inner(origin))
                .collect(),
        )
    }

    fn of_representatives(
        profile: &Profile,
        representatives: Vec<FunctionId>,
        is_inner: Vec<bool>,
    ) -> Self {
        let mut recurses = vec![false; representatives.len()];
        for (representative, &is_inner) in representatives.iter().zip(&is_inner) {
            recurses[representative.index()] |= is_inner;
        }
        let mut first_edges = HashMap::with_capacity(profile.edges.len() / 2);
        let edges = profile.edges.iter().zip(0..).map(|(edge, number)| {
            let ends = (
                representatives[edge.caller.index()],
                representatives[edge.callee.index()],
            );
            *first_edges.entry(ends).or_insert(number)
        });
        Self {
            edges: edges.collect(),
            representatives,
            is_inner,
            recurses,
        }
    }

    pub fn representative(&self, id: FunctionId) -> FunctionId {
        self.representatives[id.index()]
    }

    pub(super) fn edge(&self, edge: usize) -> usize {
        self.edges[edge] as usize
    }

    pub(super) fn is_inner(&self, id: FunctionId) -> bool {
        self.is_inner[id.index()]
    }

    pub(super) fn recurses(&self, representative: FunctionId) -> bool {
        self.recurses[representative.index()]
    }

    /// Whether the profiler told recursion levels apart. Then a first level is never on a stack twice.
    pub(super) fn has_levels(&self) -> bool {
        self.recurses.contains(&true)
    }
}

/// The function that stands for `id`, which is `id` itself where nothing is joined.
pub fn representative(joining: Option<&Joining>, id: FunctionId) -> FunctionId {
    joining.map_or(id, |joining| joining.representative(id))
}
