//! The stacks of a trace: first as a tree of addresses, and then, once the methods are known, as frames.

use super::cursor::Cursor;
use super::methods::Methods;
use hashbrown::HashMap;
use profscope_model::names::{WaitClue, is_address};
use profscope_model::profile::{Builder, FrameId, FunctionId};

/// The runtime keeps this many frames of a stack, the innermost ones.
const MOST_FRAMES: usize = 100;
/// How the names start of the code that the runtime generates for a call of a native function.
const STUBS: [&str; 2] = ["dynamicClass.IL_STUB_", "ILStubClass."];

/// A stack, as the place of its innermost address in the tree, counted from 1.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Stack(pub u32);

impl Stack {
    const EMPTY: Self = Self(0);

    fn index(self) -> Option<usize> {
        (self.0 as usize).checked_sub(1)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    callers: Stack,
    address: u64,
}

#[derive(Default)]
pub(super) struct AddressTree {
    nodes: Vec<Node>,
    stacks: HashMap<Node, Stack>,
    /// By the numbers that events use, which start again after each sequence point.
    numbered: HashMap<u32, Stack>,
    pub has_cut_stacks: bool,
}

impl AddressTree {
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn add_block(&mut self, mut block: Cursor, pointer_bytes: usize) -> Option<()> {
        let (first, count) = (block.u32()?, block.u32()?);
        for number in first..first.checked_add(count)? {
            let size = block.u32()? as usize;
            let addresses = block.bytes(size)?.chunks_exact(pointer_bytes);
            self.has_cut_stacks |= addresses.len() >= MOST_FRAMES;
            let mut callers = Stack::EMPTY;
            for mut bytes in addresses.rev().map(Cursor) {
                let address = bytes.u64().or_else(|| bytes.u32().map(u64::from))?;
                let node = Node { callers, address };
                callers = *self.stacks.entry(node).or_insert_with(|| {
                    self.nodes.push(node);
                    Stack(self.nodes.len() as u32)
                });
            }
            self.numbered.insert(number, callers);
        }
        Some(())
    }

    pub fn forget_numbers(&mut self) {
        self.numbered.clear();
    }

    /// `None` if no block has given the number. The number 0 is for events without a stack.
    pub fn numbered(&self, number: u32) -> Option<Stack> {
        let known = self.numbered.get(&number).copied();
        known.or((number == 0).then_some(Stack::EMPTY))
    }

    pub fn named_by(self, mut methods: Methods) -> NamedStacks {
        methods.sort();
        NamedStacks {
            leaves: vec![None; self.nodes.len()],
            nodes: self.nodes,
            methods,
            functions: HashMap::new(),
            are_waits: HashMap::new(),
        }
    }
}

/// Makes frames only for the stacks that have a cost.
pub(super) struct NamedStacks {
    nodes: Vec<Node>,
    /// By node.
    leaves: Vec<Option<FrameId>>,
    methods: Methods,
    /// By address.
    functions: HashMap<u64, FunctionId>,
    are_waits: HashMap<FrameId, bool>,
}

impl NamedStacks {
    pub fn leaf(&mut self, stack: Stack, out: &mut Builder) -> Option<FrameId> {
        let (mut new, mut next, mut leaf) = (Vec::new(), stack, None);
        while let Some(index) = next.index() {
            leaf = self.leaves[index];
            if leaf.is_some() {
                break;
            }
            new.push(index);
            next = self.nodes[index].callers;
        }
        for index in new.into_iter().rev() {
            let address = self.nodes[index].address;
            let function = *self.functions.entry(address).or_insert_with(|| {
                let named = self.methods.function_at(address, out);
                named.unwrap_or_else(|| out.function_named(&format!("{address:#x}"), "", ""))
            });
            leaf = Some(out.frame_of(leaf, function));
            self.leaves[index] = leaf;
        }
        leaf
    }

    /// Whether a thread that has left managed code from this frame waits there. The runtime does not tell waiting from
    /// native work, so only the name of the innermost method can.
    pub fn is_wait(&mut self, leaf: FrameId, out: &Builder) -> bool {
        let profile = out.profile();
        *self.are_waits.entry(leaf).or_insert_with(|| {
            let frame = profile.frames[leaf.index()];
            let name = profile.name(frame.function);
            // .NET's own methods make nearly all native calls, and most of their time is waiting.
            if is_address(name) && !self.methods.has_rundown {
                return true;
            }
            // The rundown leaves some stubs out.
            let is_stub = is_address(name) || STUBS.iter().any(|stub| name.starts_with(stub));
            let caller = frame.parent.filter(|_| is_stub);
            let method = caller.map_or(frame, |caller| profile.frames[caller.index()]);
            WaitClue::of(profile.name(method.function)).is_some()
        })
    }
}
