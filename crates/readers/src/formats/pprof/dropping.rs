//! `drop_frames` and `keep_frames`, by which a profiler asks viewers to leave out its own frames, such as an allocator's.
//!
//! As in pprof, a stack ends above the outermost frame that is dropped. Frames above the first one that is not dropped
//! stay, so that no stack loses all it has.

use super::tables::Tables;
use hashbrown::HashMap;
use profscope_model::Result;
use profscope_model::profile::{Builder, FrameId};
use regex::Regex;

const NOT_APPLIED: &str = "The file asks viewers to hide some frames, by an expression that Profscope cannot read. \
                           They are shown, so pprof's self costs can differ.";

/// Which frames of a location are dropped. A location has a frame for each of its lines.
#[derive(Clone, Copy)]
enum Dropped {
    All,
    /// This many of the innermost frames, which are functions inlined at the location.
    Innermost(usize),
}

/// What to drop, by the id of each location that loses frames.
#[derive(Default)]
pub(super) struct Dropping(HashMap<u64, Dropped>);

impl Dropping {
    pub fn new(tables: &Tables, out: &mut Builder) -> Result<Self> {
        let (drop, keep) = (
            tables.text(tables.drop_frames)?,
            tables.text(tables.keep_frames)?,
        );
        if drop.is_empty() {
            return Ok(Self::default());
        }
        let whole = |expression: &str| Regex::new(&format!("^({expression})$"));
        let (Ok(drop), Ok(keep)) = (whole(&drop), whole(&keep)) else {
            out.warn_file(NOT_APPLIED);
            return Ok(Self::default());
        };
        let mut is_dropped = HashMap::new();
        for (&id, function) in &tables.functions {
            let name = tables.text(function.name)?;
            let name = without_parameters(&name);
            is_dropped.insert(
                id,
                !name.is_empty() && drop.is_match(name) && !keep.is_match(name),
            );
        }
        let mut locations = HashMap::new();
        for (&id, location) in &tables.locations {
            let lines = || location.lines.iter().filter(|line| line.function != 0);
            let kept = lines()
                .rev()
                .position(|line| is_dropped.get(&line.function) == Some(&true));
            locations.extend(kept.map(|kept| match kept {
                0 => (id, Dropped::All),
                _ => (id, Dropped::Innermost(lines().count() - kept)),
            }));
        }
        Ok(Self(locations))
    }

    /// Returns the stack's leaf after dropping. `stack` is outermost first, and pairs each location with its innermost
    /// frame.
    pub fn leaf(&self, stack: &[(u64, FrameId)], out: &Builder) -> Option<FrameId> {
        let mut leaf = None;
        let mut has_own_frame = false;
        for (depth, &(location, frame)) in (1..).zip(stack) {
            match self.0.get(&location) {
                None => has_own_frame = true,
                Some(Dropped::All) if has_own_frame => break,
                Some(&Dropped::Innermost(count)) if has_own_frame || depth == stack.len() => {
                    let parent = |frame: &FrameId| out.profile().frames[frame.index()].parent;
                    return std::iter::successors(Some(frame), parent).nth(count);
                }
                Some(_) => {}
            }
            leaf = Some(frame);
        }
        leaf
    }
}

/// Returns the name that the expressions are matched against. It also drops the leading dot of 64-bit PowerPC.
fn without_parameters(name: &str) -> &str {
    let name = name.strip_prefix('.').unwrap_or(name);
    let is_of_name = |at: usize| {
        let (before, after) = name.split_at(at);
        after.starts_with("(anonymous namespace)")
            || before.ends_with("operator") && after.starts_with("()")
    };
    let end = name.match_indices('(').find(|&(at, _)| !is_of_name(at));
    end.map_or(name, |(at, _)| &name[..at])
}
