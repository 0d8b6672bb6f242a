//! Lists a profile's measures, and for that works out formulas such as `L1m = I1mr + D1mr + D1mw`.

use super::Measure;
use profscope_model::profile::{Event, Formula, Profile, Unit};

/// `factor` times the event or formula of this name.
#[derive(Clone, Copy)]
struct Term<'a> {
    factor: i64,
    name: &'a str,
}

const fn term(factor: i64, name: &str) -> Term<'_> {
    Term { factor, name }
}

struct UsualFormula {
    name: &'static str,
    long_name: &'static str,
    terms: &'static [Term<'static>],
}

/// The sums that Valgrind's users know. The weights of the cycle estimate are KCachegrind's.
const USUAL: [UsualFormula; 4] = [
    UsualFormula {
        name: "L1m",
        long_name: "L1 misses",
        terms: &[term(1, "I1mr"), term(1, "D1mr"), term(1, "D1mw")],
    },
    UsualFormula {
        name: "LLm",
        long_name: "Last-level misses",
        terms: &[
            term(1, "ILmr"),
            term(1, "DLmr"),
            term(1, "DLmw"),
            term(1, "I2mr"),
            term(1, "D2mr"),
            term(1, "D2mw"),
        ],
    },
    UsualFormula {
        name: "Bm",
        long_name: "Mispredicted branches",
        terms: &[term(1, "Bcm"), term(1, "Bim")],
    },
    UsualFormula {
        name: "CEst",
        long_name: "Estimated cycles",
        terms: &[
            term(1, "Ir"),
            term(10, "Bm"),
            term(10, "L1m"),
            term(20, "Ge"),
            term(100, "LLm"),
        ],
    },
];

/// A formula that is not yet a measure.
struct Pending<'a> {
    name: &'a str,
    long_name: &'a str,
    terms: Vec<Term<'a>>,
    /// The formula is left out unless the profile has at least this many of its terms.
    fewest_terms: usize,
}

impl<'a> Pending<'a> {
    fn of_file(formula: &'a Formula) -> Self {
        let terms = formula
            .terms
            .iter()
            .map(|(factor, name)| term(*factor, name));
        Self {
            name: &formula.name,
            long_name: &formula.long_name,
            terms: terms.collect(),
            fewest_terms: 1,
        }
    }

    /// With only one of its terms, a usual sum would just repeat that event.
    fn of_usual(usual: &UsualFormula) -> Self {
        Self {
            name: usual.name,
            long_name: usual.long_name,
            terms: usual.terms.to_vec(),
            fewest_terms: 2,
        }
    }

    fn waits_for(&self, other: &Self) -> bool {
        self.terms.iter().any(|term| term.name == other.name)
    }

    /// Expands the formula into the file's own events. Returns `None` if its name is taken, or too few of its terms are
    /// known.
    fn resolve(&self, known: &[Measure], event_count: usize) -> Option<Measure> {
        let named = |name: &str| known.iter().find(|measure| measure.event.name == name);
        let mut factors = vec![0i64; event_count];
        let mut units = Vec::new();
        for term in &self.terms {
            let Some(measure) = named(term.name) else {
                continue;
            };
            units.push(measure.event.unit);
            for &(event, factor) in &measure.terms {
                factors[event] = factors[event].saturating_add(factor.saturating_mul(term.factor));
            }
        }
        if units.len() < self.fewest_terms || named(self.name).is_some() {
            return None;
        }
        let unit = if units.iter().all(|&unit| unit == units[0]) {
            units[0]
        } else {
            Unit::Count
        };
        let terms = factors.into_iter().enumerate();
        Some(Measure {
            event: Event::new(self.name, self.long_name, unit),
            terms: terms.filter(|&(_, factor)| factor != 0).collect(),
            is_derived: true,
        })
    }
}

/// The file's events in their order, then its own formulas, then the usual ones that it has the events for.
pub fn measures(profile: &Profile) -> Vec<Measure> {
    let event_count = profile.events.len();
    let mut measures: Vec<_> = (0..event_count)
        .map(|event| Measure::of_event(profile, event))
        .collect();
    let mut pending: Vec<_> = profile.formulas.iter().map(Pending::of_file).collect();
    for usual in &USUAL {
        if profile.formulas.iter().all(|own| own.name != usual.name) {
            pending.push(Pending::of_usual(usual));
        }
    }
    while let Some(ready) = first_ready(&pending) {
        if let Some(measure) = pending.remove(ready).resolve(&measures, event_count) {
            measures.push(measure);
        }
    }
    measures
}

/// The first formula that names no pending formula. Formulas that name each other never become ready, and are left out.
fn first_ready(pending: &[Pending]) -> Option<usize> {
    pending
        .iter()
        .position(|formula| !pending.iter().any(|other| formula.waits_for(other)))
}
