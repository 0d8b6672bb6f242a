//! V8 keeps only the innermost frames of a deep stack, and does not say when it has dropped any.

use profscope_model::profile::{Builder, Frame};

/// The most frames that V8 keeps of one stack.
#[derive(Clone, Copy)]
pub(in crate::formats) struct FrameLimit(usize);

/// A sample may have the running function and a callback on top of the frames that were walked.
const EXTRA_FRAMES: usize = 2;
/// V8's own frames count towards the limit but are not written. Calls through generators or proxies leave only half
/// of it, so a stack may be cut if it has a third.
const LEAST_WRITTEN_OF: usize = 3;

/// The stacks that start with one frame.
#[derive(Clone, Copy, Default)]
struct Tree {
    depth: usize,
    /// The outermost function is on one of them again.
    recurses: bool,
}

impl FrameLimit {
    pub const OF_SAMPLES: Self = Self(255);
    pub const OF_ALLOCATIONS: Self = Self(128);

    /// Says so if some stacks seem to be cut. All frames must have been added.
    pub fn check(self, out: &mut Builder) {
        let profile = out.profile();
        if self.has_cut(&profile.frames, profile.functions.len()) {
            out.mark_stacks_as_cut();
            out.warn_file(&format!(
                "V8 keeps at most {} frames of a stack, and some stacks lack their outer ones. \
                 Outer functions may cost more than is shown.",
                self.0
            ));
        }
    }

    /// Inlined functions are written on top of the limit, so depth alone is a sign only right at it. Elsewhere the
    /// stack must also start in a function that is known to have callers.
    fn has_cut(self, frames: &[Frame], function_count: usize) -> bool {
        let mut trees = vec![Tree::default(); frames.len()];
        let mut is_called = vec![false; function_count];
        let (mut roots, mut depths) = (Vec::<usize>::new(), Vec::<usize>::new());
        for (at, frame) in frames.iter().enumerate() {
            let parent = frame.parent.map(|parent| parent.index());
            let root = parent.map_or(at, |parent| roots[parent]);
            let depth = parent.map_or(1, |parent| depths[parent] + 1);
            roots.push(root);
            depths.push(depth);
            is_called[frame.function.index()] |= parent.is_some();
            let tree = &mut trees[root];
            tree.depth = tree.depth.max(depth);
            tree.recurses |= parent.is_some() && frame.function == frames[root].function;
        }
        let Self(limit) = self;
        trees.iter().zip(frames).any(|(tree, root)| {
            (limit..=limit + EXTRA_FRAMES).contains(&tree.depth)
                || tree.depth >= limit && is_called[root.function.index()]
                || tree.depth >= limit / LEAST_WRITTEN_OF && tree.recurses
        })
    }
}
