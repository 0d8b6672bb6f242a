//! The code that one process has mapped.
//!
//! A server may have thousands of mappings and fork thousands of children, each of which maps a little more. So a child
//! does not copy its parent's mappings. Both keep them as shared layers, and put new ones into a layer above.

use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Clone, Copy)]
pub(super) struct Mapping {
    pub end: u64,
    /// Subtracting this from an address gives the offset in the file.
    pub bias: u64,
    pub file: usize,
}

/// Where an address leads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FilePlace {
    /// An index into [`Processes::files`](super::processes::Processes::files).
    pub file: usize,
    /// For a binary, the file offset. For the kernel and JIT code, whose symbol lists go by address, the address.
    pub offset: u64,
}

/// Mappings by their start address. No two overlap.
#[derive(Clone, Default)]
struct Layer(BTreeMap<u64, Mapping>);

impl Layer {
    fn place(&self, address: u64) -> Option<FilePlace> {
        let (_, mapping) = self.0.range(..=address).next_back()?;
        (address < mapping.end).then(|| FilePlace {
            file: mapping.file,
            offset: address.wrapping_sub(mapping.bias),
        })
    }

    /// Adds a mapping, and trims or removes the mappings that it overlaps.
    fn map(&mut self, start: u64, new: Mapping) {
        let below = self.0.range(..new.end).rev();
        let overlapped: Vec<_> = below
            .take_while(|(_, old)| old.end > start)
            .map(|(&start, &old)| (start, old))
            .collect();
        for (old_start, old) in overlapped {
            self.0.remove(&old_start);
            if old_start < start {
                self.0.insert(old_start, Mapping { end: start, ..old });
            }
            if old.end > new.end {
                self.0.insert(new.end, old);
            }
        }
        self.0.insert(start, new);
    }
}

#[derive(Clone, Default)]
pub(super) struct AddressSpace {
    /// A later layer hides what the earlier ones have at its addresses.
    layers: Vec<Rc<Layer>>,
}

impl AddressSpace {
    pub fn place(&self, address: u64) -> Option<FilePlace> {
        let mut layers = self.layers.iter().rev();
        layers.find_map(|layer| layer.place(address))
    }

    pub fn map(&mut self, start: u64, new: Mapping) {
        if let Some(own) = self.layers.last_mut().and_then(Rc::get_mut) {
            own.map(start, new);
        } else {
            self.layers.push(Rc::new(Layer([(start, new)].into())));
        }
    }

    /// Joins layers until each is less than half as large as the one below. That keeps them few, however often a process
    /// maps and forks in turn. Gives the number of mappings that had to be copied.
    pub fn compact(&mut self) -> usize {
        let mut copied = 0;
        while let [.., below, top] = &mut self.layers[..]
            && top.0.len() * 2 >= below.0.len()
        {
            if Rc::strong_count(below) > 1 {
                copied += below.0.len() + top.0.len();
            }
            let joined = Rc::make_mut(below);
            for (&start, &mapping) in &top.0 {
                joined.map(start, mapping);
            }
            self.layers.pop();
        }
        copied
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    const ADDRESSES: u64 = 40;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        /// Each step either forks a process or maps a file into it. The right places are kept for every address.
        #[test]
        fn shared_layers_give_the_places_that_whole_copies_would(
            steps in prop::collection::vec((any::<bool>(), 0..4usize, 0..ADDRESSES, 1..9u64), 0..80)
        ) {
            let mut spaces = vec![(AddressSpace::default(), vec![None; ADDRESSES as usize])];
            for (file, (forks, process, start, length)) in steps.into_iter().enumerate() {
                let process = process % spaces.len();
                let (space, places) = &mut spaces[process];
                if forks {
                    space.compact();
                    spaces.push(spaces[process].clone());
                    continue;
                }
                let end = ADDRESSES.min(start + length);
                space.map(start, Mapping { end, bias: start, file });
                for address in start..end {
                    places[address as usize] = Some(FilePlace { file, offset: address - start });
                }
            }
            for (space, places) in spaces {
                let found: Vec<_> = (0..ADDRESSES).map(|address| space.place(address)).collect();
                prop_assert_eq!(found, places);
            }
        }
    }

    #[test]
    fn a_process_that_maps_and_forks_in_turn_keeps_few_layers_and_copies_little() {
        let (mut parent, mut children, mut copied) = (AddressSpace::default(), Vec::new(), 0);
        for start in 0..4096 {
            let mapping = Mapping {
                end: start + 1,
                bias: 0,
                file: 0,
            };
            parent.map(start, mapping);
            copied += parent.compact();
            children.push(parent.clone());
            assert!(parent.layers.len() <= 12);
        }
        // Whole copies would be 4096 × 4096 / 2.
        assert!(copied < 4096 * 24, "{copied}");
    }
}
