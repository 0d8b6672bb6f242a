//! Replaces each frame that has a recorded address by the frames of the functions that the address lies in.

use super::locator::{Locator, Spot};
use hashbrown::HashMap;
use profscope_model::profile::{
    Builder, Frame, FrameCode, FrameId, Function, FunctionId, InlinedCode, Profile,
    RecordedAddress, Stated,
};

/// What takes the place of a frame that is not inlined.
struct Replacement {
    /// The new frames, the outermost first, without parents yet. Empty if the frame stays as it is.
    frames: Vec<Frame>,
    /// The instruction of a frame that stays.
    code: FrameCode,
    /// Whether to keep the frames that the profile itself records as inlined into this one.
    keeps_inlined: bool,
}

/// Adds the named frames to `out`. Gives, for each recorded frame, the innermost of those that take its place.
pub(super) fn name(recorded: &Profile, locator: &mut Locator, out: &mut Builder) -> Vec<FrameId> {
    out.expect_frames(recorded.frames.len());
    let mut replacements: Vec<Replacement> = Vec::new();
    // Each address is looked up once, however many frames have it. The key includes the function, because an address
    // may count from its function's symbol.
    let mut numbers = HashMap::<(Option<usize>, FunctionId), u32>::new();
    // Both vectors are indexed by recorded frame. An inlined frame has the number of its host's replacement.
    let mut leaves: Vec<FrameId> = Vec::with_capacity(recorded.frames.len());
    let mut numbers_of_frames: Vec<u32> = Vec::with_capacity(recorded.frames.len());
    for frame in &recorded.frames {
        let parent = frame.parent.map(|parent| leaves[parent.index()]);
        let host = frame.parent.filter(|_| frame.code.is_inlined());
        let number = match host {
            Some(host) => numbers_of_frames[host.index()],
            None => *numbers
                .entry((frame.code.location(), frame.function))
                .or_insert_with(|| {
                    replacements.push(replacement(recorded, frame, locator, out));
                    replacements.len() as u32 - 1
                }),
        };
        let Replacement {
            frames,
            code,
            keeps_inlined,
        } = &replacements[number as usize];
        let mut enter = |parent, frame: &Frame| Some(out.frame(Frame { parent, ..*frame }));
        let leaf = match host {
            Some(_) if !keeps_inlined => parent,
            Some(_) => enter(
                parent,
                &Frame {
                    code: code.inlined(),
                    ..*frame
                },
            ),
            None if frames.is_empty() => enter(
                parent,
                &Frame {
                    code: *code,
                    ..*frame
                },
            ),
            None => frames.iter().fold(parent, enter),
        };
        leaves.push(leaf.expect("a frame is dropped only if it has a parent"));
        numbers_of_frames.push(number);
    }
    leaves
}

fn replacement(
    recorded: &Profile,
    frame: &Frame,
    locator: &mut Locator,
    out: &mut Builder,
) -> Replacement {
    let Some(address) = recorded.addresses.recorded(frame.code) else {
        return Replacement {
            frames: Vec::new(),
            code: FrameCode::UNKNOWN,
            keeps_inlined: true,
        };
    };
    let spots = locator.spots(&address, recorded.name(frame.function), out);
    if address.stated == Stated::Lines {
        return Replacement {
            frames: Vec::new(),
            code: spots.first().map_or(FrameCode::UNKNOWN, |host| host.code),
            keeps_inlined: locator.inlining(&address) == InlinedCode::OwnName,
        };
    }
    let frames = spots.iter().enumerate().map(|(depth, spot)| {
        let keeps_name = depth == 0 && address.stated == Stated::Name;
        let named = (!keeps_name).then(|| function_of(spot, &address, locator, out));
        Frame {
            parent: None,
            function: named.flatten().unwrap_or(frame.function),
            file: spot.file,
            line: spot.line,
            code: spot.code,
        }
    });
    Replacement {
        frames: frames.collect(),
        code: FrameCode::UNKNOWN,
        keeps_inlined: spots.is_empty(),
    }
}

/// `None` for code without a name.
fn function_of(
    spot: &Spot,
    address: &RecordedAddress,
    locator: &Locator,
    out: &mut Builder,
) -> Option<FunctionId> {
    let function = Function {
        name: spot.name?,
        object: out.path(locator.path(address.object?)),
        ..Function::default()
    };
    Some(out.function(function))
}
