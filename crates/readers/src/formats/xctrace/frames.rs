//! From the frames of the XML to those of a profile.

use profscope_model::names::is_address;
use profscope_model::profile::*;

#[derive(Clone, Copy)]
pub(super) struct Binary {
    pub path: PathId,
    /// `None` unless a file could name its code, which needs its UUID and where it was loaded.
    pub loaded: Option<Loaded>,
}

#[derive(Clone, Copy)]
pub(super) struct Loaded {
    pub object: ObjectId,
    pub address: u64,
}

/// A `frame` element, as far as it has been read.
#[derive(Default)]
pub(super) struct FrameElement {
    pub name: String,
    pub address: Option<u64>,
    pub is_marked_inlined: bool,
    pub binary: Option<Binary>,
    pub file: PathId,
    pub line: u32,
}

/// A frame that has no parent yet.
#[derive(Clone, Copy)]
pub(super) struct LoneFrame {
    frame: Frame,
    address: Option<u64>,
    is_marked_inlined: bool,
}

impl FrameElement {
    pub fn finish(self, out: &mut Builder) -> LoneFrame {
        let name = match (&*self.name, self.address) {
            ("", Some(address)) => format!("{address:#x}"),
            ("", None) => "[unknown]".into(),
            _ => self.name.clone(),
        };
        let function = Function {
            name: out.name(&name),
            object: self.binary.map_or(PathId::UNKNOWN, |binary| binary.path),
            ..Function::default()
        };
        let has_line = self.line > 0 && self.file != PathId::UNKNOWN;
        let frame = Frame {
            parent: None,
            function: out.function(function),
            file: if has_line { self.file } else { PathId::UNKNOWN },
            line: if has_line { self.line } else { 0 },
            code: self.code(&name, out).unwrap_or_default(),
        };
        LoneFrame {
            frame,
            address: self.address,
            is_marked_inlined: self.is_marked_inlined,
        }
    }

    fn code(&self, name: &str, out: &mut Builder) -> Option<FrameCode> {
        let loaded = self.binary?.loaded?;
        // Instruments adds 1 to the sampled address, so that it can treat it like the return addresses above it.
        let distance = self.address?.checked_sub(loaded.address)?.checked_sub(1)?;
        let stated = if is_address(name) {
            Stated::Nothing
        } else if self.file == PathId::UNKNOWN {
            Stated::Name
        } else {
            Stated::Lines
        };
        out.take_companions();
        Some(out.location(Location::Recorded(RecordedAddress {
            object: Some(loaded.object),
            address: Address::FromBase(distance),
            role: Role::Innermost,
            stated,
            usual_inlining: InlinedCode::OwnName,
        })))
    }
}

/// `frames` start with the innermost.
pub(super) fn leaf_of(frames: &[LoneFrame], out: &mut Builder) -> Option<FrameId> {
    let (mut leaf, mut host) = (None, None::<&LoneFrame>);
    for lone in frames.iter().rev() {
        // Only newer versions mark an inlined frame. One address in two functions shows it in all.
        let is_inlined = host.is_some_and(|host| {
            host.address == lone.address
                && (lone.is_marked_inlined || host.frame.function != lone.frame.function)
        });
        let code = if is_inlined {
            lone.frame.code.inlined()
        } else {
            host = Some(lone);
            lone.frame.code
        };
        leaf = Some(out.frame(Frame {
            parent: leaf,
            code,
            ..lone.frame
        }));
    }
    leaf
}
