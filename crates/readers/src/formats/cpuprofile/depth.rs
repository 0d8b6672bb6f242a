//! V8 keeps only the innermost frames of a deep stack, and does not say when it has dropped any.

use crate::common::roots;
use profscope_model::profile::{Builder, Profile};

/// The most frames that V8 keeps of one stack.
#[derive(Clone, Copy)]
pub(in crate::formats) struct FrameLimit(usize);

/// A sample may have the running function and a callback on top of the frames that were walked.
const EXTRA_FRAMES: usize = 2;
/// A stack may be cut if it shows a third of the limit. V8's own frames count towards the limit but are not written,
/// and with calls through generators or proxies they are half of all frames.
const LEAST_WRITTEN_OF: usize = 3;

/// The stacks that start in one function.
#[derive(Clone, Copy, Default)]
struct Tree {
    depth: usize,
    /// The outermost function occurs again further down one of these stacks.
    recurses: bool,
}

impl FrameLimit {
    pub const OF_SAMPLES: Self = Self(255);
    pub const OF_ALLOCATIONS: Self = Self(128);

    /// Marks the profile and warns if some stacks seem to be cut. All frames must have been added.
    pub fn check(self, out: &mut Builder) {
        if self.has_cut(out.profile()) {
            out.mark_stacks_as_cut();
            out.warn_file(&format!(
                "V8 keeps at most {} frames of a stack, and some stacks lack their outer ones. \
                 Outer functions may cost more than is shown.",
                self.0
            ));
        }
    }

    /// Inlined functions do not count towards the limit, so depth alone shows a cut only when it is right at the limit.
    /// At any other depth, the stack must also start in a function that is known to have callers.
    fn has_cut(self, profile: &Profile) -> bool {
        let mut trees = vec![Tree::default(); profile.functions.len()];
        for (frame, stack) in profile.frames.iter().zip(roots::of_frames(profile)) {
            let tree = &mut trees[stack.root.index()];
            tree.depth = tree.depth.max(stack.depth);
            tree.recurses |= frame.parent.is_some() && frame.function == stack.root;
        }
        let Self(limit) = self;
        let has_caller = roots::have_callers(profile);
        trees.iter().zip(has_caller).any(|(tree, has_caller)| {
            (limit..=limit + EXTRA_FRAMES).contains(&tree.depth)
                || tree.depth >= limit && has_caller
                || tree.depth >= limit / LEAST_WRITTEN_OF && tree.recurses
        })
    }
}
