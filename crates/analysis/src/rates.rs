//! Ratios of Valgrind's events. They do not add up, so they are columns and never a [`Measure`] themselves.

use super::Measure;
use profscope_model::profile::{Event, Profile};

/// A function's misses as a share of its own accesses.
#[derive(Debug, Clone, PartialEq)]
pub struct Rate {
    pub name: &'static str,
    pub meaning: &'static str,
    pub misses: Measure,
    pub accesses: Measure,
}

/// A [`Rate`] by the names of its events.
struct Definition {
    name: &'static str,
    meaning: &'static str,
    misses: &'static [&'static str],
    accesses: &'static [&'static str],
}

const DEFINITIONS: [Definition; 4] = [
    Definition {
        name: "I1 miss rate",
        meaning: "L1 instruction misses per instruction",
        misses: &["I1mr"],
        accesses: &["Ir"],
    },
    Definition {
        name: "D1 miss rate",
        meaning: "L1 data misses per data access",
        misses: &["D1mr", "D1mw"],
        accesses: &["Dr", "Dw"],
    },
    Definition {
        name: "LLd miss rate",
        meaning: "Last-level data misses per data access",
        misses: &["DLmr", "DLmw"],
        accesses: &["Dr", "Dw"],
    },
    Definition {
        name: "Mispredict rate",
        meaning: "Mispredictions per branch",
        misses: &["Bcm", "Bim"],
        accesses: &["Bc", "Bi"],
    },
];

/// The rates for which the profile has all the events.
pub fn rates(profile: &Profile) -> Vec<Rate> {
    let rate = |definition: &Definition| {
        Some(Rate {
            name: definition.name,
            meaning: definition.meaning,
            misses: sum_of(profile, definition.misses)?,
            accesses: sum_of(profile, definition.accesses)?,
        })
    };
    DEFINITIONS.iter().filter_map(rate).collect()
}

fn sum_of(profile: &Profile, names: &[&str]) -> Option<Measure> {
    let mut terms = Vec::new();
    for &name in names {
        let event = profile.events.iter().position(|event| event.name == name)?;
        terms.push((event, 1));
    }
    Some(Measure {
        event: Event::default(),
        terms,
        is_derived: true,
    })
}
