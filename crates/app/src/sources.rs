//! Which of the user's files is the source file that a profile names.

use crate::files::FileHandle;
use profscope_protocol::SourceFile;
use std::collections::HashMap;
use std::rc::Rc;

fn steps_from_end(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(['/', '\\'])
        .filter(|step| !step.is_empty() && *step != ".")
}

fn shared_steps(one: &str, other: &str) -> usize {
    steps_from_end(one)
        .zip(steps_from_end(other))
        .take_while(|(a, b)| a == b)
        .count()
}

/// The indices of the paths that share the longest suffix with `wanted`. More than one is a tie.
fn best_matches<'a>(wanted: &str, paths: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let shared: Vec<_> = paths.map(|path| shared_steps(wanted, path)).collect();
    let longest = shared.iter().copied().max().unwrap_or(0).max(1);
    (0..shared.len())
        .filter(|&index| shared[index] == longest)
        .collect()
}

/// Whether the user's file at `path` might as well be another of the profile's files.
fn has_rival(wanted: &SourceFile, path: &str) -> bool {
    // `util.c` and `src/util.c` may be two ways to write one file.
    let is_another = |other: &&String| {
        shared_steps(&wanted.path, other)
            < steps_from_end(&wanted.path)
                .count()
                .min(steps_from_end(other).count())
    };
    wanted
        .namesakes
        .iter()
        .filter(is_another)
        .any(|other| shared_steps(other, path) >= shared_steps(&wanted.path, path))
}

/// Which of the user's files is a given source file of the profile. The numbers are indices of the user's files.
#[derive(Debug, PartialEq)]
enum Fit {
    None,
    Certain(usize),
    /// The name matches, but the one folder differs. That folder may just be the user's name for the project.
    Likely(usize),
    /// Only the user can tell.
    OneOf(Vec<usize>),
}

fn fit(wanted: &SourceFile, paths: &[&str]) -> Fit {
    let best = best_matches(&wanted.path, paths.iter().copied());
    let Some(&newest) = best.last() else {
        return Fit::None;
    };
    // A file that was added again, as after an edit, has the same path as before.
    let is_one_file = best.iter().all(|&index| paths[index] == paths[newest]);
    if !is_one_file || has_rival(wanted, paths[newest]) {
        return Fit::OneOf(best);
    }
    let depth = |path| steps_from_end(path).count();
    let is_in_other_folder =
        shared_steps(&wanted.path, paths[newest]) == 1 && depth(&wanted.path) > 1;
    match depth(paths[newest]) {
        2 if is_in_other_folder => Fit::Likely(newest),
        3.. if is_in_other_folder => Fit::OneOf(best),
        _ => Fit::Certain(newest),
    }
}

/// For one profile: the user's answers, and what its worker has been given.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SourceChoices {
    /// The user's answers, by the path in the profile. `None` means that it is none of the user's files.
    answers: HashMap<String, Option<Rc<FileHandle>>>,
    /// The files that the worker has been given, by the id of the profile's source file.
    given: HashMap<u32, Rc<FileHandle>>,
}

/// What is known about one of the profile's files.
pub struct Resolution {
    /// The file to show.
    pub source: Option<Rc<FileHandle>>,
    /// The files among which the user has to choose, or has chosen. Empty where there is no doubt.
    pub candidates: Vec<Rc<FileHandle>>,
}

impl SourceChoices {
    pub fn resolve(&self, wanted: &SourceFile, sources: &[Rc<FileHandle>]) -> Resolution {
        match fit(
            wanted,
            &sources
                .iter()
                .map(|source| source.path.as_str())
                .collect::<Vec<_>>(),
        ) {
            Fit::None => Resolution {
                source: None,
                candidates: Vec::new(),
            },
            Fit::Certain(index) => Resolution {
                source: Some(sources[index].clone()),
                candidates: Vec::new(),
            },
            Fit::Likely(index) => Resolution {
                source: self
                    .answers
                    .get(&wanted.path)
                    .map_or(Some(&sources[index]), Option::as_ref)
                    .cloned(),
                candidates: vec![sources[index].clone()],
            },
            Fit::OneOf(indices) => Resolution {
                source: self
                    .answers
                    .get(&wanted.path)
                    .map_or(self.given.get(&wanted.id), Option::as_ref)
                    .cloned(),
                candidates: indices
                    .into_iter()
                    .map(|index| sources[index].clone())
                    .collect(),
            },
        }
    }

    /// The file to show for `wanted`, unless the worker has it already.
    pub fn to_give(
        &self,
        wanted: &SourceFile,
        sources: &[Rc<FileHandle>],
    ) -> Option<Rc<FileHandle>> {
        let is_new = |source: &Rc<_>| {
            self.given
                .get(&wanted.id)
                .is_none_or(|given| !Rc::ptr_eq(given, source))
        };
        self.resolve(wanted, sources).source.filter(is_new)
    }

    pub fn note_answer(&mut self, wanted: &SourceFile, source: Option<Rc<FileHandle>>) {
        self.answers.insert(wanted.path.clone(), source);
    }

    pub fn note_given(&mut self, wanted: &SourceFile, source: Option<Rc<FileHandle>>) {
        match source {
            Some(source) => self.given.insert(wanted.id, source),
            None => self.given.remove(&wanted.id),
        };
    }

    /// Call this when the worker is new, or its file ids have changed.
    pub fn forget_given(&mut self) {
        self.given.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_suffix_of_whole_steps_wins() {
        let matches = |wanted| {
            best_matches(
                wanted,
                ["p/a/util.c", "p/b/util.c", "p/myutil.c"].into_iter(),
            )
        };
        assert_eq!(matches("/build/b/./util.c"), [1]);
        assert_eq!(matches(r"C:\build\a\util.c"), [0]);
        assert_eq!(matches("/build/util.c"), [0, 1]);
        assert!(matches("/p/a/til.c").is_empty());
    }

    #[test]
    fn a_file_that_might_be_a_namesake_is_not_taken_unasked() {
        let wanted = |namesakes: &[&str]| SourceFile {
            path: "/build/b/util.c".into(),
            namesakes: namesakes.iter().map(|path| path.to_string()).collect(),
            ..SourceFile::default()
        };
        let with_rival = wanted(&["/build/a/util.c"]);
        assert_eq!(fit(&with_rival, &["util.c"]), Fit::OneOf(vec![0]));
        assert_eq!(fit(&with_rival, &["a/util.c"]), Fit::OneOf(vec![0]));
        assert_eq!(
            fit(&with_rival, &["util.c", "util.c"]),
            Fit::OneOf(vec![0, 1])
        );
        assert_eq!(fit(&with_rival, &["a/util.c", "b/util.c"]), Fit::Certain(1));
        assert_eq!(fit(&wanted(&[]), &["util.c", "util.c"]), Fit::Certain(1));
        assert_eq!(fit(&wanted(&["b/util.c"]), &["util.c"]), Fit::Certain(0));
        assert_eq!(fit(&wanted(&[]), &["src/a/util.c"]), Fit::OneOf(vec![0]));
        assert_eq!(fit(&wanted(&[]), &["project/util.c"]), Fit::Likely(0));
        assert_eq!(fit(&with_rival, &["main.c"]), Fit::None);
    }
}
