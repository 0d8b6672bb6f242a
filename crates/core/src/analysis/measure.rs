//! What can be shown as cost: the file's events, and weighted sums of them.

use crate::profile::{Event, Part, Profile, Rows, Unit};

/// A factor and the name of an event.
type Term<'a> = (i64, &'a str);

/// The sums that Valgrind's users know. The weights of the cycle estimate are KCachegrind's.
const USUAL: [(&str, &str, &[Term]); 4] = [
    ("L1m", "L1 misses", &[(1, "I1mr"), (1, "D1mr"), (1, "D1mw")]),
    (
        "LLm",
        "Last-level misses",
        &[
            (1, "ILmr"),
            (1, "DLmr"),
            (1, "DLmw"),
            (1, "I2mr"),
            (1, "D2mr"),
            (1, "D2mw"),
        ],
    ),
    ("Bm", "Mispredicted branches", &[(1, "Bcm"), (1, "Bim")]),
    (
        "CEst",
        "Estimated cycles",
        &[(1, "Ir"), (10, "Bm"), (10, "L1m"), (20, "Ge"), (100, "LLm")],
    ),
];

#[derive(Debug, Clone, PartialEq)]
pub struct Measure {
    pub event: Event,
    /// Events with their factors.
    pub terms: Vec<(usize, i64)>,
    pub is_derived: bool,
}

impl Measure {
    pub fn of_event(profile: &Profile, event: usize) -> Self {
        Self {
            event: profile.events[event].clone(),
            terms: vec![(event, 1)],
            is_derived: false,
        }
    }

    /// `cost_of` takes an event.
    pub fn apply(&self, cost_of: impl Fn(usize) -> i64) -> i64 {
        // A checked 64-bit product is a slow library call in wasm, and most measures need none.
        if let [(event, 1)] = self.terms[..] {
            return cost_of(event);
        }
        self.terms.iter().fold(0, |sum, &(event, factor)| {
            cost_of(event).saturating_mul(factor).saturating_add(sum)
        })
    }

    pub fn total(&self, part: &Part) -> i64 {
        self.apply(|event| part.total(event))
    }

    /// Those of the file that it is made of.
    pub fn events(&self) -> impl Iterator<Item = usize> {
        self.terms.iter().map(|&(event, _)| event)
    }

    /// Whether the part's file recorded all the events that this is made of.
    pub fn is_recorded_in(&self, part: &Part) -> bool {
        self.events().all(|event| !part.unrecorded.contains(&event))
    }

    /// Every id of `rows` with its cost. The events start at `first_column`.
    pub(super) fn rows<'a>(
        &'a self,
        rows: &'a Rows,
        first_column: usize,
    ) -> impl Iterator<Item = (usize, i64)> + 'a {
        rows.ids().iter().enumerate().map(move |(row, &id)| {
            (
                id as usize,
                self.apply(|event| rows.get(row, first_column + event)),
            )
        })
    }

    /// The same measure in units that are `factor` times finer, as `event` describes them.
    pub fn rescaled(&self, event: &Event) -> Self {
        let factor = i64::try_from(self.event.step() / event.step()).unwrap_or(i64::MAX);
        let terms = self
            .terms
            .iter()
            .map(|&(event, weight)| (event, weight.saturating_mul(factor)))
            .collect();
        Self {
            event: Event {
                samples: self.event.samples,
                ..event.clone()
            },
            terms,
            ..*self
        }
    }
}

/// The file's events in their order, then its own formulas, then the usual ones that it has the events for.
pub fn measures(profile: &Profile) -> Vec<Measure> {
    let mut measures: Vec<_> = (0..profile.events.len())
        .map(|event| Measure::of_event(profile, event))
        .collect();
    let of_file = profile.formulas.iter().map(|formula| {
        (
            &*formula.name,
            &*formula.long_name,
            formula
                .terms
                .iter()
                .map(|(factor, name)| (*factor, &**name))
                .collect(),
            1,
        )
    });
    let usual = USUAL.iter().filter(|usual| {
        profile
            .formulas
            .iter()
            .all(|formula| formula.name != usual.0)
    });
    let mut waiting: Vec<(&str, &str, Vec<_>, usize)> = of_file
        .chain(usual.map(|&(name, long, terms)| (name, long, terms.to_vec(), 2)))
        .collect();
    // A formula waits for those that it names, so formulas that name each other are never taken.
    let is_ready = |waiting: &[(&str, &str, Vec<Term>, usize)], index: usize| {
        waiting[index]
            .2
            .iter()
            .all(|term| waiting.iter().all(|other| other.0 != term.1))
    };
    while let Some(ready) = (0..waiting.len()).find(|&index| is_ready(&waiting, index)) {
        let (name, long_name, terms, fewest_terms) = waiting.remove(ready);
        let known: Vec<_> = terms
            .iter()
            .filter_map(|&(factor, name)| Some((factor, named(&measures, name)?)))
            .collect();
        if known.len() >= fewest_terms && named(&measures, name).is_none() {
            let mut factors = vec![0i64; profile.events.len()];
            for (event, factor) in known.iter().flat_map(|(outer, measure)| {
                measure
                    .terms
                    .iter()
                    .map(|term| (term.0, term.1.saturating_mul(*outer)))
            }) {
                factors[event] = factors[event].saturating_add(factor);
            }
            let unit = known[0].1.event.unit;
            let unit = if known.iter().all(|(_, measure)| measure.event.unit == unit) {
                unit
            } else {
                Unit::Count
            };
            measures.push(Measure {
                event: Event::new(name, long_name, unit),
                terms: factors
                    .into_iter()
                    .enumerate()
                    .filter(|term| term.1 != 0)
                    .collect(),
                is_derived: true,
            });
        }
    }
    measures
}

fn named<'a>(measures: &'a [Measure], name: &str) -> Option<&'a Measure> {
    measures.iter().find(|measure| measure.event.name == name)
}

/// The index of the event to open on: the preferred one, or else the first that is not 0 throughout.
pub fn default_measure(profile: &Profile) -> usize {
    let has_cost = |&event: &usize| profile.parts.iter().any(|part| part.total(event) != 0);
    profile
        .preferred_event
        .into_iter()
        .chain(0..profile.events.len())
        .find(has_cost)
        .unwrap_or(0)
}

/// A function's misses as a share of its own accesses.
#[derive(Debug, Clone, PartialEq)]
pub struct Rate {
    pub name: &'static str,
    pub meaning: &'static str,
    pub misses: Measure,
    pub accesses: Measure,
}

pub fn rates(profile: &Profile) -> Vec<Rate> {
    const RATES: [(&str, &str, &[&str], &[&str]); 4] = [
        (
            "I1 miss rate",
            "L1 instruction misses per instruction",
            &["I1mr"],
            &["Ir"],
        ),
        (
            "D1 miss rate",
            "L1 data misses per data access",
            &["D1mr", "D1mw"],
            &["Dr", "Dw"],
        ),
        (
            "LLd miss rate",
            "Last-level data misses per data access",
            &["DLmr", "DLmw"],
            &["Dr", "Dw"],
        ),
        (
            "Mispredict rate",
            "Mispredictions per branch",
            &["Bcm", "Bim"],
            &["Bc", "Bi"],
        ),
    ];
    let sum = |names: &[&str]| {
        let term = |name: &&str| {
            Some((
                profile
                    .events
                    .iter()
                    .position(|event| event.name == *name)?,
                1,
            ))
        };
        Some(Measure {
            event: Event::default(),
            terms: names.iter().map(term).collect::<Option<_>>()?,
            is_derived: true,
        })
    };
    let rate = |(name, meaning, misses, accesses)| {
        Some(Rate {
            name,
            meaning,
            misses: sum(misses)?,
            accesses: sum(accesses)?,
        })
    };
    RATES.into_iter().filter_map(rate).collect()
}
