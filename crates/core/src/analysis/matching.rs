//! Which function of one run is which of another, across a rebuild.
//!
//! Keys get looser with each pass. A loose key pairs functions only when it leaves no choice, so two static
//! functions of one name are never confused: at worst they stay unmatched.

use crate::names;
use crate::order::Order;
use crate::profile::{FunctionId, PathId, Profile};
use hashbrown::HashMap;
use std::hash::Hash;

struct Side<'a> {
    profile: &'a Profile,
    unmatched: Vec<FunctionId>,
}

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
        let file = self.file();
        file.rmatch_indices(['/', '\\'])
            .nth(count - 1)
            .map_or(file, |(at, _)| &file[at + 1..])
    }

    /// An address means the same code only within the same version of an object.
    fn library(self) -> (&'a str, &'a str) {
        let library = if names::is_address(self.name()) {
            names::base_name
        } else {
            names::library_stem
        };
        (
            library(self.object()),
            names::library_stem(self.application()),
        )
    }

    fn line_in_name(self) -> Option<u64> {
        let after_colon = self.name().rsplit_once(':')?.1;
        after_colon
            .split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse()
            .ok()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Ties {
    Refuse,
    /// Rows that the files themselves cannot tell apart.
    InOrder,
    /// Loops and closures, which are named by their lines.
    ByLine,
}

struct Matcher<'a> {
    sides: [Side<'a>; 2],
    partners: Vec<Option<FunctionId>>,
}

/// For each function of `before`, the same function in `after`. No two get the same.
pub fn match_functions(before: &Profile, after: &Profile) -> Vec<Option<FunctionId>> {
    let sides = [before, after].map(|profile| Side {
        profile,
        unmatched: profile.twins_in_stable_order(),
    });
    let mut matcher = Matcher {
        sides,
        partners: vec![None; before.functions.len()],
    };
    let always = |_, _| true;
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
        |f, _| f.line_in_name().is_some(),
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
    matcher.partners
}

impl<'a> Matcher<'a> {
    fn pass<K: Hash + Eq>(
        &mut self,
        ties: Ties,
        key: impl Fn(Candidate<'a>) -> K,
        agree: impl Fn(Candidate<'a>, Candidate<'a>) -> bool,
    ) {
        if self.sides.iter().any(|side| side.unmatched.is_empty()) {
            return;
        }
        let mut numbers = HashMap::new();
        let mut keyed = Vec::new();
        for (index, side) in self.sides.iter().enumerate() {
            for candidate in side.unmatched.iter().map(|&id| Candidate {
                profile: side.profile,
                id,
            }) {
                let next = numbers.len();
                keyed.push((
                    *numbers.entry(key(candidate)).or_insert(next),
                    index,
                    candidate,
                ));
            }
        }
        self.pair(keyed, ties, &agree);
    }

    /// Takes each candidate with the number of its key and its side.
    fn pair(
        &mut self,
        mut keyed: Vec<(usize, usize, Candidate<'a>)>,
        ties: Ties,
        agree: &dyn Fn(Candidate<'a>, Candidate<'a>) -> bool,
    ) {
        keyed.order_by_key(|&(key, side, candidate)| {
            (
                key,
                side,
                if ties == Ties::ByLine {
                    candidate.line_in_name()
                } else {
                    None
                },
            )
        });
        let mut is_taken = vec![false; self.sides[1].profile.functions.len()];
        for bucket in keyed.chunk_by(|a, b| a.0 == b.0) {
            let (before, after) = bucket.split_at(bucket.partition_point(|entry| entry.1 == 0));
            let is_clear = match ties {
                Ties::Refuse => before.len() == 1 && after.len() == 1,
                Ties::ByLine => before.len() == after.len(),
                Ties::InOrder => true,
            };
            for (before, after) in before
                .iter()
                .zip(after)
                .filter(|(before, after)| is_clear && agree(before.2, after.2))
            {
                self.partners[before.2.id.index()] = Some(after.2.id);
                is_taken[after.2.id.index()] = true;
            }
        }
        self.sides[0]
            .unmatched
            .retain(|id| self.partners[id.index()].is_none());
        self.sides[1].unmatched.retain(|id| !is_taken[id.index()]);
    }
}
