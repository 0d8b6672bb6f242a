//! What the producers' event names mean.

use crate::common::fields::real;
use crate::common::units;
use profscope_model::profile::{Event, Unit};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Producer {
    Callgrind,
    Xtree,
    Xdebug,
    Yappi,
    Profscope,
    Other,
    #[default]
    Unknown,
}

impl Producer {
    pub fn of(creator: &str) -> Self {
        let known = [
            ("callgrind", Self::Callgrind),
            ("xtree", Self::Xtree),
            ("xdebug", Self::Xdebug),
            ("yappi", Self::Yappi),
            ("profscope", Self::Profscope),
        ];
        known
            .into_iter()
            .find(|(name, _)| creator.starts_with(name))
            .map_or(Self::Other, |(_, producer)| producer)
    }

    pub fn is_callgrind(self) -> bool {
        self == Self::Callgrind
    }
}

const KNOWN: [(&str, &str, Unit); 38] = [
    ("Ir", "Instructions", Unit::Count),
    ("Dr", "Data reads", Unit::Count),
    ("Dw", "Data writes", Unit::Count),
    ("I1mr", "L1 instruction misses", Unit::Count),
    ("D1mr", "L1 data read misses", Unit::Count),
    ("D1mw", "L1 data write misses", Unit::Count),
    ("ILmr", "Last-level instruction misses", Unit::Count),
    ("DLmr", "Last-level data read misses", Unit::Count),
    ("DLmw", "Last-level data write misses", Unit::Count),
    ("I2mr", "L2 instruction misses", Unit::Count),
    ("D2mr", "L2 data read misses", Unit::Count),
    ("D2mw", "L2 data write misses", Unit::Count),
    ("Bc", "Conditional branches", Unit::Count),
    ("Bcm", "Mispredicted conditional branches", Unit::Count),
    ("Bi", "Indirect branches", Unit::Count),
    ("Bim", "Mispredicted indirect branches", Unit::Count),
    ("Ge", "Global bus events", Unit::Count),
    ("sysCount", "System calls", Unit::Count),
    ("curB", "Live bytes", Unit::Bytes),
    ("curBk", "Live blocks", Unit::Count),
    ("totB", "Allocated bytes", Unit::Bytes),
    ("totBk", "Allocated blocks", Unit::Count),
    ("totFdB", "Freed bytes", Unit::Bytes),
    ("totFdBk", "Freed blocks", Unit::Count),
    ("Time", "Time", Unit::MICROSECONDS),
    ("Time_(10ns)", "Time", Unit::Time(10)),
    ("Time_(µs)", "Time", Unit::MICROSECONDS),
    ("Memory", "Memory", Unit::Bytes),
    ("Memory_(bytes)", "Memory", Unit::Bytes),
    ("Peakmemory", "Peak memory", Unit::Bytes),
    ("MemorySize", "Memory", Unit::Bytes),
    ("ns", "Time", Unit::NANOSECONDS),
    ("microseconds", "Time", Unit::MICROSECONDS),
    ("wall_time", "Wall time", Unit::MICROSECONDS),
    ("process_time", "Process time", Unit::MICROSECONDS),
    (
        "usphit",
        "Microseconds per hit; its sums mean nothing",
        Unit::Count,
    ),
    ("hits", "Lines run", Unit::Count),
    ("Hits", "Samples", Unit::Samples),
];

pub(super) fn describe(name: &str, producer: Producer) -> Event {
    if let Some(&(_, long_name, unit)) = KNOWN.iter().find(|known| known.0 == name) {
        return Event {
            // Valgrind writes an execution tree when the program exits.
            is_never_freed: ["curB", "curBk"].contains(&name),
            ..Event::new(name, long_name, unit)
        };
    }
    // Go's pprof writes the unit after the name.
    let unit = match unit_in_brackets(name) {
        Some(unit) => unit,
        // Valgrind before 3.16 names no unit for `sysTime`. Later versions state one in the event's long name.
        None if name == "sysTime" => Unit::MILLISECONDS,
        None if producer == Producer::Xtree && name.ends_with('B') => Unit::Bytes,
        None if producer == Producer::Yappi => Unit::MICROSECONDS,
        None => Unit::Count,
    };
    Event::new(name, "", unit)
}

/// The unit that ends a long name such as Callgrind's `sysTime (elapsed ns)`. Without the blank, `(s)` is a plural.
pub(super) fn unit_of_long_name(long_name: &str) -> Option<Unit> {
    unit_in_brackets(&long_name[long_name.rfind(" (")?..])
}

fn unit_in_brackets(text: &str) -> Option<Unit> {
    let (_, inner) = text.strip_suffix(')')?.rsplit_once('(')?;
    let step = inner.rsplit(' ').next()?;
    if step == "samples" {
        return Some(Unit::Samples);
    }
    // A step of time may be any multiple of a unit, as in `10ns` or `0.01s`.
    let (number, word) = step.split_at(step.find(char::is_alphabetic)?);
    match units::parse(word)
        .filter(|multiple| multiple.factor == 1)?
        .unit
    {
        unit if number.is_empty() => Some(unit),
        Unit::Time(nanoseconds) => {
            let step = real(number)? * nanoseconds as f64;
            (step >= 1.0 && (step - step.round()).abs() < 1e-6)
                .then(|| Unit::Time(step.round() as u64))
        }
        _ => None,
    }
}

/// Figures are shown with their unit, so a title need not end in it.
pub(super) fn without_bare_unit(long_name: &str) -> &str {
    match long_name.rsplit_once(" (") {
        Some((title, unit)) if !unit.contains(' ') && unit_of_long_name(long_name).is_some() => {
            title
        }
        _ => long_name,
    }
}

/// Reads a sum such as `Ir + 10 L1m - 100*LLm`.
pub(super) fn terms(formula: &str) -> Option<Vec<(i64, String)>> {
    let formula = formula.replace('-', "+-");
    let term = |term: &str| {
        let (sign, term) = term
            .strip_prefix('-')
            .map_or((1, term), |term| (-1, term.trim()));
        let (factor, name) = term.split_at(term.bytes().take_while(u8::is_ascii_digit).count());
        let name = name.trim_start_matches([' ', '*']);
        let factor: i64 = if factor.is_empty() {
            1
        } else {
            factor.parse().ok()?
        };
        (!name.is_empty() && !name.contains([' ', '*', '/'])).then(|| (sign * factor, name.into()))
    };
    formula
        .split('+')
        .map(str::trim)
        .filter(|term| !term.is_empty())
        .map(term)
        .collect()
}
