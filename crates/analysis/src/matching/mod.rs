//! Matches the functions of one profile with those of another, even across a rebuild.
//!
//! Each pass compares the functions that are still unmatched by a looser key. A loose key pairs functions only when it
//! leaves no choice, so two static functions of one name are never confused: at worst they stay unmatched.

mod positions;

use hashbrown::{HashMap, HashSet};
use positions::Alignment;
use profscope_model::names::{self, FileClues, Language, Package, ParsedName};
use profscope_model::profile::{Function, FunctionId, PathId, Profile};
use std::hash::Hash;

/// One of the two profiles, with its functions that have no partner yet.
struct Operand<'a> {
    profile: &'a Profile,
    unmatched: Vec<FunctionId>,
}

impl<'a> Operand<'a> {
    fn new(profile: &'a Profile) -> Self {
        Self {
            profile,
            unmatched: profile.twins_in_stable_order(),
        }
    }

    fn candidates(&self) -> impl Iterator<Item = Candidate<'a>> {
        let profile = self.profile;
        self.unmatched
            .iter()
            .map(move |&id| Candidate { profile, id })
    }

    /// The callers of each unmatched function.
    fn callers(&self) -> HashMap<FunctionId, HashSet<FunctionId>> {
        let Profile { frames, edges, .. } = self.profile;
        let in_stacks = frames
            .iter()
            .filter_map(|frame| Some((frames[frame.parent?.index()].function, frame.function)));
        let in_edges = edges.iter().map(|edge| (edge.caller, edge.callee));
        let mut callers: HashMap<_, _> = self
            .unmatched
            .iter()
            .map(|&id| (id, HashSet::new()))
            .collect();
        for (caller, callee) in in_stacks.chain(in_edges) {
            if let Some(known) = callers.get_mut(&callee) {
                known.insert(caller);
            }
        }
        callers
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Before,
    After,
}

/// A candidate in one pass. Candidates with equal keys have the same `key_number`.
struct Keyed<'a> {
    key_number: usize,
    side: Side,
    candidate: Candidate<'a>,
}

/// Where a function's code lies, without what changes from one build to the next.
#[derive(PartialEq, Eq, Hash)]
struct Library<'a> {
    object: &'a str,
    application: &'a str,
}

/// A function that has no partner yet.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    profile: &'a Profile,
    id: FunctionId,
}

impl<'a> Candidate<'a> {
    fn name(self) -> &'a str {
        self.profile.name(self.id)
    }

    fn path(self, id: PathId) -> &'a str {
        self.profile.paths.get(id.0)
    }

    fn file(self) -> &'a str {
        self.path(self.profile.function(self.id).file)
    }

    fn object(self) -> &'a str {
        self.path(self.profile.function(self.id).object)
    }

    fn application(self) -> &'a str {
        self.path(self.profile.function(self.id).application)
    }

    /// The last `count` parts of its file's path.
    fn file_end(self, count: usize) -> &'a str {
        path_end(self.file(), count)
    }

    fn has_scopes(self) -> bool {
        self.name().contains("::") && !ParsedName::new(self.name()).scopes.is_empty()
    }

    /// The function's own name and its template arguments, without its scopes.
    fn own_name(self) -> [&'a str; 2] {
        let own = ParsedName::new(self.name()).own;
        [own.name, own.arguments]
    }

    /// Drops the version from the object's name, except for a function that is named by its address: an address means
    /// the same code only within the same version of an object.
    fn library(self) -> Library<'a> {
        let library = if names::is_address(self.name()) {
            names::base_name
        } else {
            names::library_stem
        };
        Library {
            object: library(self.object()),
            application: names::library_stem(self.application()),
        }
    }

    /// .NET has no lines in its names, but a position that has the same order.
    fn line_in_name(self) -> Option<u64> {
        if let Some(position) = names::position_in_class(self.name()) {
            return Some(position);
        }
        let after_colon = self.name().rsplit_once(':')?.1;
        after_colon
            .split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse()
            .ok()
    }
}

/// The last `count` parts of a path.
fn path_end(path: &str, count: usize) -> &str {
    path.rmatch_indices(['/', '\\'])
        .nth(count - 1)
        .map_or(path, |(at, _)| &path[at + 1..])
}

/// What a pass does when several functions of one profile have the same key.
#[derive(Clone, Copy, PartialEq)]
enum Ties {
    Refuse,
    /// Pairs them in order. This is for rows that the files themselves cannot tell apart.
    InOrder,
    /// Pairs them in the order of their lines, if both profiles have equally many. This is for loops and closures,
    /// which are named by their lines.
    ByLine,
}

struct Matcher<'a> {
    before: Operand<'a>,
    after: Operand<'a>,
    /// By function of `before`.
    partners: Vec<Option<FunctionId>>,
}

/// For each function of `before`, the same function in `after`. No function of `after` is matched twice.
pub fn match_functions(before: &Profile, after: &Profile) -> Vec<Option<FunctionId>> {
    let mut matcher = Matcher {
        before: Operand::new(before),
        after: Operand::new(after),
        partners: vec![None; before.functions.len()],
    };
    matcher.pass_by_positions();
    let always = |_, _| true;
    let line = |function: Candidate| function.profile.function(function.id).line;
    if before.functions.iter().any(|function| function.line > 0) {
        matcher.pass(
            Ties::Refuse,
            |f| (f.name(), f.file(), line(f)),
            |f, _| line(f) > 0,
        );
    }
    let stable = |function: Candidate| names::stable_name(function.name());
    matcher.pass(
        Ties::InOrder,
        |f| (f.name(), f.file(), f.object(), f.application()),
        always,
    );
    for depth in [4, 3, 2, 1] {
        matcher.pass(
            Ties::Refuse,
            |f| (f.name(), f.file_end(depth), f.library()),
            always,
        );
    }
    for depth in [3, 2, 1] {
        matcher.pass(
            Ties::Refuse,
            |f| (stable(f), f.file_end(depth), f.library()),
            always,
        );
    }
    matcher.pass(
        Ties::ByLine,
        |f| {
            (
                names::without_line_numbers(&stable(f)),
                f.file_end(1),
                f.library(),
            )
        },
        |f, _| f.line_in_name().is_some() && !positions::is_named_by_position(f.name()),
    );
    let is_named = |function: Candidate| {
        !names::is_address(function.name()) && !function.name().starts_with(['?', '(', '['])
    };
    let is_library = |function: Candidate| {
        function.object().contains(".so") || function.object().ends_with(".dylib")
    };
    // The executable may have been renamed.
    let may_share_object =
        |f: Candidate, g: Candidate| f.library() == g.library() || !is_library(f) && !is_library(g);
    matcher.pass(
        Ties::Refuse,
        |f| (stable(f), f.file_end(1)),
        |f, g| is_named(f) && (may_share_object(f, g) || !f.file().is_empty()),
    );
    // One build may lack debug information.
    let lacks_file =
        |f: Candidate, g: Candidate| is_named(f) && (f.file().is_empty() || g.file().is_empty());
    matcher.pass(Ties::Refuse, |f| (stable(f), f.library()), lacks_file);
    let lacks_object = |f: Candidate, g: Candidate| f.object().is_empty() || g.object().is_empty();
    matcher.pass(Ties::Refuse, stable, |f, g| {
        lacks_file(f, g) && (may_share_object(f, g) || lacks_object(f, g))
    });
    matcher
        .pass_without_scopes(|f, g| is_named(f) && (may_share_object(f, g) || lacks_object(f, g)));
    matcher.pass_across_files(|f, g| is_named(f) && may_share_object(f, g));
    matcher.partners
}

impl<'a> Matcher<'a> {
    fn pass_by_positions(&mut self) {
        let Alignment { pairs, moved_away } =
            positions::align_files(self.before.profile, self.after.profile);
        for &(before, after) in &pairs {
            self.partners[before.index()] = Some(after);
        }
        let (mut settled, taken): (HashSet<_>, HashSet<_>) = pairs.into_iter().unzip();
        settled.extend(moved_away);
        self.before.unmatched.retain(|id| !settled.contains(id));
        self.after.unmatched.retain(|id| !taken.contains(id));
    }

    /// Pairs `parse` with `json::parse`. Debug information gives an inlined `static` C++ function only its own name,
    /// while its symbol has its scopes too. A bare name says little, so the two must also have a caller in common.
    fn pass_without_scopes(&mut self, agree: impl Fn(Candidate<'a>, Candidate<'a>) -> bool) {
        if self.before.unmatched.is_empty() || self.after.unmatched.is_empty() {
            return;
        }
        let (callers_before, callers_after) = (self.before.callers(), self.after.callers());
        let partners = self.partners.clone();
        let share_a_caller = |f: Candidate, g: Candidate| {
            let mut in_after = callers_before[&f.id]
                .iter()
                .filter_map(|caller| partners[caller.index()]);
            in_after.any(|caller| callers_after[&g.id].contains(&caller))
        };
        let is_bare = |f: Candidate| f.own_name().concat() == f.name();
        self.pass(Ties::Refuse, Candidate::own_name, |f, g| {
            (is_bare(f) && g.has_scopes() || f.has_scopes() && is_bare(g))
                && share_a_caller(f, g)
                && agree(f, g)
        });
    }

    /// Pairs a script's function with that of its name in another file of the same package, if the old file is gone and
    /// the new one is new. Releases often rename or split their files.
    fn pass_across_files(&mut self, agree: impl Fn(Candidate<'a>, Candidate<'a>) -> bool) {
        if self.before.unmatched.is_empty() || self.after.unmatched.is_empty() {
            return;
        }
        let [earlier_files, later_files] =
            [self.before.profile, self.after.profile].map(|profile| {
                HashSet::<_>::from_iter(profile.paths.iter().map(|path| path_end(path, 2)))
            });
        let key = |f: Candidate<'a>| {
            (
                f.name(),
                Package::of_function(&ParsedName::new(f.name()), f.file(), f.object()),
            )
        };
        self.pass(Ties::Refuse, key, |f, g| {
            FileClues::of(f.file()).language == Some(Language::Script)
                && !names::may_be_anonymous(f.name())
                && !later_files.contains(f.file_end(2))
                && !earlier_files.contains(g.file_end(2))
                && agree(f, g)
        });
        // Any file may have a `<module>` or a `<lambda>`, so those follow the other functions of their file.
        let (before, after) = (self.before.profile, self.after.profile);
        let files_of = |(function, partner): (&Function, &Option<FunctionId>)| {
            Some((function.file, after.function((*partner)?).file))
        };
        let paired_files = HashSet::<_>::from_iter(
            before
                .functions
                .iter()
                .zip(&self.partners)
                .filter_map(files_of),
        );
        self.pass(Ties::Refuse, key, |f, g| {
            f.name().ends_with('>')
                && !later_files.contains(f.file_end(2))
                && paired_files.contains(&(before.function(f.id).file, after.function(g.id).file))
        });
    }

    fn pass<K: Hash + Eq>(
        &mut self,
        ties: Ties,
        key: impl Fn(Candidate<'a>) -> K,
        agree: impl Fn(Candidate<'a>, Candidate<'a>) -> bool,
    ) {
        if self.before.unmatched.is_empty() || self.after.unmatched.is_empty() {
            return;
        }
        let mut numbers = HashMap::new();
        let mut keyed = Vec::new();
        for (side, operand) in [(Side::Before, &self.before), (Side::After, &self.after)] {
            for candidate in operand.candidates() {
                let next = numbers.len();
                let key_number = *numbers.entry(key(candidate)).or_insert(next);
                keyed.push(Keyed {
                    key_number,
                    side,
                    candidate,
                });
            }
        }
        self.pair(keyed, ties, &agree);
    }

    fn pair(
        &mut self,
        mut keyed: Vec<Keyed<'a>>,
        ties: Ties,
        agree: &dyn Fn(Candidate<'a>, Candidate<'a>) -> bool,
    ) {
        keyed.sort_by_key(|entry| {
            let line = if ties == Ties::ByLine {
                entry.candidate.line_in_name()
            } else {
                None
            };
            (entry.key_number, entry.side, line)
        });
        let mut is_taken = vec![false; self.after.profile.functions.len()];
        for bucket in keyed.chunk_by(|a, b| a.key_number == b.key_number) {
            let (before, after) =
                bucket.split_at(bucket.partition_point(|entry| entry.side == Side::Before));
            let is_clear = match ties {
                Ties::Refuse => before.len() == 1 && after.len() == 1,
                Ties::ByLine => before.len() == after.len(),
                Ties::InOrder => true,
            };
            if !is_clear {
                continue;
            }
            for (before, after) in before.iter().zip(after) {
                let before = before.candidate;
                let after = after.candidate;
                if agree(before, after) {
                    self.partners[before.id.index()] = Some(after.id);
                    is_taken[after.id.index()] = true;
                }
            }
        }
        self.before
            .unmatched
            .retain(|id| self.partners[id.index()].is_none());
        self.after.unmatched.retain(|id| !is_taken[id.index()]);
    }
}
