//! The views and the tables that the page has, with their titles and their names in links.

use profscope_protocol::ProfileInfo;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ViewTab {
    Graph,
    Flame,
    Tree,
    Treemap,
    Source,
    TimeOrder,
}

impl ViewTab {
    /// In the order of their shortcut keys, from 1 to 6.
    pub const ALL: [Self; 6] = [
        Self::Graph,
        Self::Flame,
        Self::Tree,
        Self::Treemap,
        Self::Source,
        Self::TimeOrder,
    ];

    /// The views that this profile offers, in the order of their tabs.
    pub fn offered(info: &ProfileInfo) -> Vec<Self> {
        let time_order = info.time.map(|_| Self::TimeOrder);
        let first = [Self::Graph, Self::Flame].into_iter().chain(time_order);
        first
            .chain([Self::Tree, Self::Treemap, Self::Source])
            .collect()
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Graph => "Call graph",
            Self::Flame => "Flame graph",
            Self::Tree => "Call tree",
            Self::Treemap => "Treemap",
            Self::Source => "Source",
            Self::TimeOrder => "Time order",
        }
    }

    /// The view's name in links. It must never change, or old links would break.
    pub fn key(self) -> &'static str {
        match self {
            Self::Graph => "graph",
            Self::Flame => "flame",
            Self::Tree => "tree",
            Self::Treemap => "treemap",
            Self::Source => "source",
            Self::TimeOrder => "time",
        }
    }
}

/// The tables of the page. Each has its own sort order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum TableId {
    Functions,
    Callers,
    Callees,
    Tree,
    Lines,
    Instructions,
    CostliestLines,
}

/// What the Source view lists.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Listing {
    #[default]
    Lines,
    Instructions,
    CostliestLines,
}

impl TableId {
    pub const ALL: [Self; 7] = [
        Self::Functions,
        Self::Callers,
        Self::Callees,
        Self::Tree,
        Self::Lines,
        Self::Instructions,
        Self::CostliestLines,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Functions => "Functions",
            Self::Callers => "Callers",
            Self::Callees => "Callees",
            Self::Tree => "Call tree",
            Self::Lines => "Lines",
            Self::Instructions => "Instructions",
            Self::CostliestLines => "Costliest lines",
        }
    }

    /// The table's name in links. It must never change, or old links would break.
    pub fn key(self) -> &'static str {
        match self {
            Self::Functions => "functions",
            Self::Callers => "callers",
            Self::Callees => "callees",
            Self::Tree => "tree",
            Self::Lines => "lines",
            Self::Instructions => "instructions",
            Self::CostliestLines => "costliest-lines",
        }
    }
}
