//! Tells a reader how a stack goes on beyond a frame, by the unwind tables of the frame's binary.

use crate::binary::Binary;
use crate::{Companions, UnwindRule, matching};
use hashbrown::HashMap;
use profscope_model::names::may_start_thread;
use profscope_model::profile::{Builder, ObjectId};
use std::rc::Rc;

/// What is known of the way from a frame to its caller.
pub enum WayOut {
    Rule(UnwindRule),
    /// The object's binary would tell, but is missing.
    NeedsBinary(ObjectId),
    /// There is no caller: the process starts in this code.
    None,
    Unknown,
}

/// Unwinds by the companions' tables. Using it marks the profile as one whose stacks depend on binaries, so its files
/// must be read again when other binaries are added.
pub struct Unwinder<'a> {
    companions: &'a Companions,
    binaries: HashMap<ObjectId, Option<Rc<Binary>>>,
}

impl<'a> Unwinder<'a> {
    pub fn new(companions: &'a Companions) -> Self {
        Self {
            companions,
            binaries: HashMap::new(),
        }
    }

    /// For the code that lies `offset` bytes into the object's file.
    pub fn way_out(&mut self, object: ObjectId, offset: u64, out: &mut Builder) -> WayOut {
        let Some((binary, address)) = self.place(object, offset, out) else {
            return WayOut::NeedsBinary(object);
        };
        match binary.unwind_rule(address) {
            Some(rule) => WayOut::Rule(rule),
            None if binary.is_start_up_code(address) => WayOut::None,
            None => WayOut::Unknown,
        }
    }

    /// Whether that code is in a function in which threads start, so that a stack which reaches it is whole.
    pub fn starts_thread(&mut self, object: ObjectId, offset: u64, out: &mut Builder) -> bool {
        self.place(object, offset, out)
            .is_some_and(|(binary, address)| {
                let symbol = binary.symbol_at(address);
                symbol.is_some_and(|symbol| may_start_thread(&binary.brief(&symbol.name)))
            })
    }

    fn place(&mut self, id: ObjectId, offset: u64, out: &mut Builder) -> Option<(&Binary, u64)> {
        let binary = self.binaries.entry(id).or_insert_with(|| {
            out.mark_stacks_as_depending_on_binaries();
            let object = out.profile().addresses.objects[id.index()].clone();
            matching::binary_of(&object, self.companions, out).ok()
        });
        let binary = binary.as_deref()?;
        Some((binary, binary.address_at_offset(offset)?))
    }
}
