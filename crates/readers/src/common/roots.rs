//! Where stacks start and how deep they are, for the readers that tell a cut stack by that.

use profscope_model::profile::{FunctionId, Profile};

#[derive(Clone, Copy)]
pub(crate) struct Stack {
    /// The function of the outermost frame.
    pub root: FunctionId,
    pub depth: usize,
}

/// Returns, for each frame, the root and the depth of the stack that ends in that frame.
pub(crate) fn of_frames(profile: &Profile) -> Vec<Stack> {
    let mut stacks = Vec::<Stack>::with_capacity(profile.frames.len());
    for frame in &profile.frames {
        let above = frame.parent.map(|parent| stacks[parent.index()]);
        stacks.push(Stack {
            root: above.map_or(frame.function, |above| above.root),
            depth: above.map_or(0, |above| above.depth) + 1,
        });
    }
    stacks
}

/// By function: whether some stack shows a caller of it.
pub(crate) fn have_callers(profile: &Profile) -> Vec<bool> {
    let mut has_caller = vec![false; profile.functions.len()];
    for frame in &profile.frames {
        has_caller[frame.function.index()] |= frame.parent.is_some();
    }
    has_caller
}
