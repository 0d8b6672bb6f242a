//! Pairs the functions of one source file by where they start. A lambda is named only by its position. An edit above it
//! changes that name, perhaps to the one that another lambda had.
//!
//! An edit moves everything below it by the same number of lines, called the shift. So the best pairing is the one that
//! keeps the order and pairs the most functions with the fewest changes of the shift. Either profile may lack any
//! function.

use super::path_end;
use hashbrown::HashMap;
use profscope_model::names::{self, ParsedName};
use profscope_model::profile::{FunctionId, Profile};
use std::collections::BTreeMap;

/// The scores of a pairing. Pairing two lambdas is worth one change of the shift, but not a change and its reversal.
/// Pairing two named functions is worth both.
const GAIN_OF_LAMBDA: i64 = 3;
const GAIN_OF_NAME: i64 = 6;
const COST_OF_EDIT: i64 = 2;
/// A function is tried with at most this many look-alikes (functions of the same stem and column), nearest to its line.
const MOST_TRIED: usize = 64;

/// A function whose start is known. Starts sort in the order of their source file.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Start<'a> {
    line: u32,
    /// 0 is unknown.
    column: u32,
    /// Its name without its position.
    stem: String,
    is_anonymous: bool,
    file: &'a str,
    library: &'a str,
    id: FunctionId,
}

impl<'a> Start<'a> {
    fn of(profile: &'a Profile, id: FunctionId) -> Option<Self> {
        let (name, function) = (profile.name(id), profile.function(id));
        let inside = name.trim_end_matches([')', '}']);
        // Most names have no position, and this quick test avoids parsing them.
        if function.line == 0
            && !(inside.ends_with(|c: char| c.is_ascii_digit()) && name.contains(':'))
        {
            return None;
        }
        let parsed = ParsedName::new(name);
        let is_anonymous = parsed.is_anonymous();
        let mut start = Self {
            line: function.line,
            column: 0,
            stem: names::stable_name(name),
            is_anonymous,
            file: match parsed.file {
                "" => profile.paths.get(function.file.0),
                file => file,
            },
            library: names::library_stem(profile.paths.get(function.object.0)),
            id,
        };
        // In the names of py-spy and rbspy, the line is the one that was running and not where the function starts.
        if let Some(line) = parsed
            .line
            .filter(|_| is_anonymous || !profile.capabilities.names_lines)
        {
            let column = inside.rsplit_once(&format!("{line}:"));
            start.line = line;
            start.column = column
                .and_then(|(_, column)| column.parse().ok())
                .unwrap_or(0);
            start.stem = if is_named_by_position(name) {
                parsed.own.name.into()
            } else {
                names::without_line_numbers(&start.stem)
            };
        }
        (start.line > 0 && !start.file.is_empty()).then_some(start)
    }

    /// The key that groups functions by source file: the last `depth` parts of the file's path, and the library.
    fn file_key(&self, depth: usize) -> (&'a str, &'a str) {
        (path_end(self.file, depth), self.library)
    }

    fn shift_to(&self, other: &Self) -> i64 {
        i64::from(other.line) - i64::from(self.line)
    }
}

/// Whether the name consists only of a position, as V8's `(anonymous 12:5)` does.
pub(super) fn is_named_by_position(name: &str) -> bool {
    name.starts_with("(anonymous ") && !name.starts_with("(anonymous namespace)")
}

#[derive(Default)]
pub(super) struct Alignment {
    /// Each pair is a function of the `before` profile and the same function in the `after` profile.
    pub pairs: Vec<(FunctionId, FunctionId)>,
    /// Lambdas of `before` that have moved and have no partner. They must not be matched by name later, because a
    /// lambda at their old position in `after` is a different one.
    pub moved_away: Vec<FunctionId>,
}

/// One pair of positions in `before` and `after`. `previous` is the pair before it in the best series that ends here.
struct Pair {
    before: usize,
    after: usize,
    previous: Option<usize>,
}

/// A series of pairs.
#[derive(Clone, Copy, Default)]
struct Series {
    score: i64,
    /// The index of the last pair of the series. `None` for the empty series.
    last: Option<usize>,
}

/// Some functions from each of the two profiles.
struct BothSides<T> {
    before: Vec<T>,
    after: Vec<T>,
}

impl<T> BothSides<T> {
    fn new() -> Self {
        Self {
            before: Vec::new(),
            after: Vec::new(),
        }
    }
}

/// Aligns each source file that both profiles have. Files are matched by their whole paths first, and then by ever
/// shorter endings of them.
pub(super) fn align_files(before: &Profile, after: &Profile) -> Alignment {
    let [mut before, mut after] = [before, after].map(|profile| {
        let starts = profile
            .function_ids()
            .filter_map(|id| Start::of(profile, id));
        starts.collect::<Vec<_>>()
    });
    let mut alignment = Alignment::default();
    for depth in [usize::MAX, 4, 3, 2, 1] {
        let mut files = HashMap::<_, BothSides<Start>>::new();
        for start in before.drain(..) {
            files
                .entry(start.file_key(depth))
                .or_insert_with(BothSides::new)
                .before
                .push(start);
        }
        for start in after.drain(..) {
            files
                .entry(start.file_key(depth))
                .or_insert_with(BothSides::new)
                .after
                .push(start);
        }
        for mut file in files.into_values() {
            if is_one_file(&file.before) && is_one_file(&file.after) {
                file.before.sort_by(Start::cmp);
                file.after.sort_by(Start::cmp);
                align(&file.before, &file.after, &mut alignment);
            } else {
                before.append(&mut file.before);
                after.append(&mut file.after);
            }
        }
    }
    alignment
}

fn is_one_file(starts: &[Start]) -> bool {
    let first = starts.first();
    first.is_some_and(|first| starts.iter().all(|start| start.file == first.file))
}

/// Pairs the functions of one source file. Both lists must be sorted.
fn align(before: &[Start], after: &[Start], alignment: &mut Alignment) {
    let mut partners = best_partners(before, after);
    let mut is_taken = vec![false; after.len()];
    for &partner in partners.iter().flatten() {
        is_taken[partner] = true;
    }
    // An edit within a line changes a lambda's column. If the old and the new version of a line each have exactly one
    // unpaired lambda, those two are the same.
    let mut left_in_line = HashMap::<(i64, &str), BothSides<usize>>::new();
    let (mut shift, mut moved) = (0, Vec::new());
    for (at, start) in before.iter().enumerate() {
        match partners[at] {
            Some(partner) => shift = start.shift_to(&after[partner]),
            None if start.is_anonymous => {
                let line = i64::from(start.line) + shift;
                left_in_line
                    .entry((line, &start.stem))
                    .or_insert_with(BothSides::new)
                    .before
                    .push(at);
                moved.extend((shift != 0).then_some(at));
            }
            None => {}
        }
    }
    for (at, start) in after.iter().enumerate().filter(|&(at, _)| !is_taken[at]) {
        if let Some(left) = left_in_line.get_mut(&(start.line.into(), &*start.stem)) {
            left.after.push(at);
        }
    }
    for left in left_in_line.values() {
        if let (&[one], &[other]) = (&left.before[..], &left.after[..]) {
            partners[one] = Some(other);
        }
    }
    let pair = |(start, partner): (&Start, &Option<usize>)| Some((start.id, after[(*partner)?].id));
    let unpaired = moved.into_iter().filter(|&at| partners[at].is_none());
    alignment
        .pairs
        .extend(before.iter().zip(&partners).filter_map(pair));
    alignment
        .moved_away
        .extend(unpaired.map(|at| before[at].id));
}

/// For each index in `before`, its partner's index in `after` in the best series of pairs. Partners have the same stem
/// and column.
fn best_partners(before: &[Start], after: &[Start]) -> Vec<Option<usize>> {
    let mut look_alikes = HashMap::<_, Vec<usize>>::new();
    for (at, start) in after.iter().enumerate() {
        look_alikes
            .entry((&*start.stem, start.column))
            .or_default()
            .push(at);
    }
    let mut chained = Vec::<Pair>::new();
    // For each shift, the best series that ends with it. At the top of a file the shift is 0.
    let mut by_shift = HashMap::<_, _>::from_iter([(0, Series::default())]);
    // The best series by the index in `after` where it ends. A series that ends later is kept only if it scores higher.
    let mut by_end = BTreeMap::<usize, Series>::new();
    for (at, start) in before.iter().enumerate() {
        let alike = look_alikes.get(&(&*start.stem, start.column));
        let alike = alike.map_or(&[][..], Vec::as_slice);
        let nearest = alike.partition_point(|&other| after[other].line < start.line);
        let first = nearest.saturating_sub(MOST_TRIED / 2);
        let gain = if start.is_anonymous {
            GAIN_OF_LAMBDA
        } else {
            GAIN_OF_NAME
        };
        // Going backwards keeps a series from being extended by this function twice.
        for &other in alike[first..].iter().take(MOST_TRIED).rev() {
            let shift = start.shift_to(&after[other]);
            let best_before = by_end.range(..other).next_back();
            let mut series = best_before.map(|(_, &series)| series).unwrap_or_default();
            series.score -= COST_OF_EDIT;
            let can_go_on = |unedited: &&Series| {
                unedited.score >= series.score
                    && unedited.last.is_none_or(|last| chained[last].after < other)
            };
            series = by_shift
                .get(&shift)
                .filter(can_go_on)
                .copied()
                .unwrap_or(series);
            chained.push(Pair {
                before: at,
                after: other,
                previous: series.last,
            });
            let longer = Series {
                score: series.score + gain,
                last: Some(chained.len() - 1),
            };
            by_shift.insert(shift, longer);
            keep_if_better(&mut by_end, other, longer);
        }
    }
    let mut partners = vec![None; before.len()];
    let best = by_end.values().next_back().and_then(|series| series.last);
    for pair in std::iter::successors(best, |&pair| chained[pair].previous) {
        partners[chained[pair].before] = Some(chained[pair].after);
    }
    partners
}

fn keep_if_better(by_end: &mut BTreeMap<usize, Series>, end: usize, new: Series) {
    let earlier = by_end.range(..=end).next_back();
    if earlier.is_some_and(|(_, known)| known.score >= new.score) {
        return;
    }
    while let Some((&later, known)) = by_end.range(end..).next()
        && known.score <= new.score
    {
        by_end.remove(&later);
    }
    by_end.insert(end, new);
}
