//! The file of Python's sampling profiler: `Lib/profiling/sampling/pstats_collector.py`. Its keys are lines that ran, and
//! not functions, and all of its counts are samples.

use super::marshal::Value;
use super::{Figures, function};
use profscope_model::profile::{Builder, Evidence, Function, FunctionId, Place, Site, SiteKind};

/// The key that tells this file from cProfile's.
pub(super) fn is_mark(key: &Value) -> bool {
    matches!(key, Value::Tuple(key) if matches!(&key[..], [Value::Text(text)] if &**text == "__sampled__"))
}

struct Line {
    function: FunctionId,
    place: Place,
}

impl Line {
    fn of(key: &Value, out: &mut Builder) -> Option<Self> {
        let stated = function(key, out)?;
        Some(Self {
            function: out.function(Function { line: 0, ..stated }),
            place: Place {
                file: stated.file,
                line: stated.line,
                address: 0,
            },
        })
    }

    fn add_site(&self, kind: SiteKind, cost: i64, out: &mut Builder) {
        let Self { function, place } = *self;
        out.add_site(
            &Site {
                function,
                place,
                kind,
            },
            &[cost],
        );
    }
}

/// Adds each line's costs to its function. The inclusive costs of a function's lines overlap if it is recursive, so the
/// function's inclusive cost is left to be derived from its calls.
pub(super) fn add_lines(entries: &[(Value, Value)], out: &mut Builder) -> Option<()> {
    out.set_evidence(Evidence::Edges);
    for (key, figures) in entries.iter().filter(|(key, _)| !is_mark(key)) {
        let (line, figures) = (Line::of(key, out)?, Figures::of(figures)?);
        let [direct, cumulative] = figures.counts;
        out.add_self_cost(line.function, &[figures.self_time]);
        line.add_site(SiteKind::SelfCost, figures.self_time, out);
        out.add_samples(0, direct.unsigned_abs());
        let period = figures.inclusive_time as f64 / cumulative.max(1) as f64;
        for (caller, samples) in figures.callers {
            let (caller, Value::Integer(samples)) = (Line::of(caller, out)?, samples) else {
                return None;
            };
            let (callee, cost) = (line.function, (*samples as f64 * period).round() as i64);
            out.add_edge(caller.function, callee, 0, Some(&[cost]));
            caller.add_site(SiteKind::Call { callee, calls: 0 }, cost, out);
        }
    }
    Some(())
}
