//! One lane, with the lanes that are listed below it when it is open.

use profscope_model::profile::LabelId;

/// About as many lanes as the strip shows at once. Where there are more, the costliest come first.
pub(super) const LANES_IN_VIEW: usize = 8;

#[derive(Clone)]
pub(crate) enum Members {
    Thread(Vec<usize>),
    /// The parts of several threads.
    Threads(Vec<usize>),
    /// All parts of one side of a comparison.
    Side(Vec<usize>),
    Label(LabelId),
    /// The key of the labels below it.
    Key,
    /// The heading of the markers and counters below it.
    Heading,
    /// The indices of a backdrop in the timeline, and of a row or a counter in it.
    Markers {
        backdrop: usize,
        row: usize,
    },
    Counter {
        backdrop: usize,
        counter: usize,
    },
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub name: String,
    /// The longer name, which tells the lane from others of the same name.
    pub title: String,
    pub cost: i64,
    pub members: Members,
    pub children: Vec<Entry>,
    pub starts_open: bool,
}

impl Entry {
    pub(super) fn new(name: String, title: String, cost: i64, members: Members) -> Self {
        Self {
            name,
            title,
            cost,
            members,
            children: Vec::new(),
            starts_open: false,
        }
    }

    /// A lane that stands for the threads of all its children.
    pub(super) fn of_threads(name: String, children: Vec<Self>, starts_open: bool) -> Self {
        let parts = children.iter().flat_map(Self::parts).copied().collect();
        let cost = children
            .iter()
            .map(|child| child.cost)
            .fold(0, i64::saturating_add);
        Self {
            children,
            starts_open,
            ..Self::new(name.clone(), name, cost, Members::Threads(parts))
        }
    }

    pub fn parts(&self) -> &[usize] {
        match &self.members {
            Members::Thread(parts) | Members::Threads(parts) | Members::Side(parts) => parts,
            _ => &[],
        }
    }
}

/// Sorts the costliest first if there are too many items to see at once. Otherwise their order is kept.
pub(super) fn arrange<T>(items: &mut [T], cost: impl Fn(&T) -> i64) {
    if items.len() > LANES_IN_VIEW {
        items.sort_by_key(|item| std::cmp::Reverse(cost(item)));
    }
}
