//! What differs between a function and a loop on the screen, as data. No table or picture asks which kind it has.

use profscope_model::profile::{FunctionKind, Profile};

pub(crate) struct KindTerms {
    /// The title of the name column in a table that lists this kind, perhaps beside functions.
    pub column_title: &'static str,
    /// What a graph's caption calls its boxes when this kind is among them.
    pub plural_in_graph: &'static str,
    pub self_meaning: &'static str,
    pub calls_title: &'static str,
    pub calls_meaning: &'static str,
    /// Ends a sentence about cost that the file assigns to no function or loop.
    pub elsewhere: &'static str,
    /// The text and the meaning of a badge after its name.
    pub badge: Option<(&'static str, &'static str)>,
    pub is_round: bool,
    /// Whether the name is already a file and a line, so that no column of places is needed.
    pub is_named_by_place: bool,
    /// Whether it is entered and iterates, as a loop does, instead of being called. It then lies within its one caller.
    pub iterates: bool,
    /// Whether inclusive cost decides the colour. An outer loop costs little itself, but it is the place to look.
    pub is_coloured_by_inclusive: bool,
    /// Why its self costs cannot be drawn side by side, if they cannot.
    pub why_no_treemap: Option<&'static str>,
}

const FUNCTION: KindTerms = KindTerms {
    column_title: "Function",
    plural_in_graph: "functions",
    self_meaning: "Cost of its own code, without what it calls",
    calls_title: "Calls",
    calls_meaning: "How often it was called, recursive calls included",
    elsewhere: "in no function that the file lists",
    badge: None,
    is_round: false,
    is_named_by_place: false,
    iterates: false,
    is_coloured_by_inclusive: false,
    why_no_treemap: None,
};

const LOOP: KindTerms = KindTerms {
    column_title: "Loop or function",
    plural_in_graph: "loops (round) and functions",
    self_meaning: "Cost of the loop's body and what it calls, without inner loops",
    calls_title: "Entries",
    calls_meaning: "How often the loop was entered",
    elsewhere: "outside loops",
    badge: Some(("loop", "A loop, not a function")),
    is_round: true,
    is_named_by_place: true,
    iterates: true,
    is_coloured_by_inclusive: true,
    why_no_treemap: Some(
        "A loop's cost includes the functions that it calls, so these figures do not tile. See the call graph.",
    ),
};

impl KindTerms {
    pub fn of(kind: FunctionKind) -> &'static Self {
        match kind {
            FunctionKind::Function => &FUNCTION,
            FunctionKind::Loop => &LOOP,
        }
    }

    /// The terms for several kinds that are shown together: those of the first kind that is not a plain function.
    pub fn of_all(mut kinds: impl Iterator<Item = FunctionKind>) -> &'static Self {
        Self::of(
            kinds
                .find(|&kind| kind != FunctionKind::Function)
                .unwrap_or_default(),
        )
    }

    pub fn of_profile(profile: &Profile) -> &'static Self {
        Self::of_all(profile.functions.iter().map(|function| function.kind))
    }
}
