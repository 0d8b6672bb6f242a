//! What a profile made of its companions, and which it still wants. A companion is a file that holds no measurements
//! but explains a profile's addresses: an executable, a library, a debug file, a list of symbols or a source map.

use super::{Profile, Rows};
use crate::names::base_name;
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

/// What perf calls the kernel.
pub const KERNEL_OBJECT: &str = "[kernel.kallsyms]";
const MOST_MATCHES_NAMED: usize = 8;

/// Under whose name the cost of inlined code goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum InlinedCode {
    OwnName,
    /// The cost goes to the function that the code was inlined into.
    HostName,
}

/// What is wrong with the companions of one object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lack {
    Missing,
    /// A file with the object's name was given, but it has another build id, is for another processor, or cannot be
    /// shown to be the recorded one.
    OtherBuild,
    /// A file with the object's name was used, but the profile's addresses do not fit its code.
    Misfit,
    /// Only the object's debug file was given, which does not say how the code is laid out.
    Code,
    /// There is only a stripped file.
    Symbols,
    /// A Mach-O file has no dSYM, and an object file that holds its lines is missing or does not fit.
    ObjectFiles,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WantedFile {
    /// The object's path, as the profile's functions have it.
    pub object: String,
    pub lack: Lack,
    /// How many stacks could not be followed beyond this object.
    pub cut_stacks: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    MatchedByBuildId,
    /// It is the very file that was mapped, as it was then.
    Unchanged,
    MatchedByName,
    /// The profile names no file, and this one is the only one whose code its addresses fit.
    MatchedByAddresses,
    /// It is an object file, or a library of them, with the code that a matched executable was linked from.
    MatchedByCode,
    /// It was matched by its name and used, but the profile's addresses do not fit its code.
    Misfit,
    /// The file was not used. The string gives the reason, as a sentence.
    Refused(String),
}

/// What became of one companion.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CompanionUse {
    pub name: String,
    pub verdict: Verdict,
}

/// What became of a file that was given as a companion.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fate<'a> {
    Used,
    /// The profile names no file of that name or build id.
    NotNeeded,
    /// The file was not used. The string gives the reason, as a sentence.
    Refused(&'a str),
}

/// Which companions were used, and which are still wanted. These notes name files, so redaction removes them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CompanionNotes {
    pub uses: Vec<CompanionUse>,
    pub wanted: Vec<WantedFile>,
    /// `None` unless the companions show that some cost lies in inlined code.
    pub inlined_code: Option<InlinedCode>,
    /// Whether an executable was taken for an object without a build id, even if it was then found not to fit.
    pub has_tried_executable_by_name: bool,
}

impl CompanionNotes {
    pub(super) fn note_use(&mut self, new: CompanionUse) {
        // A file that was matched by its name may turn out not to fit.
        if matches!(new.verdict, Verdict::Refused(_) | Verdict::Misfit) {
            self.uses.retain(|old| {
                old.name != new.name
                    || !matches!(old.verdict, Verdict::MatchedByName | Verdict::Unchanged)
            });
        }
        if !self.uses.contains(&new) {
            self.uses.push(new);
        }
    }

    pub(super) fn want(&mut self, new: WantedFile) {
        let mut known = self.wanted.iter_mut();
        match known.find(|known| known.object == new.object && known.lack == new.lack) {
            Some(known) => known.cut_stacks = known.cut_stacks.saturating_add(new.cut_stacks),
            None => self.wanted.push(new),
        }
    }

    /// Adds the notes of another file of a sum to these.
    pub(super) fn absorb(&mut self, more: &Self) {
        for new in &more.uses {
            self.note_use(new.clone());
        }
        for new in &more.wanted {
            self.want(new.clone());
        }
        self.has_tried_executable_by_name |= more.has_tried_executable_by_name;
        self.inlined_code = self.inlined_code.or(more.inlined_code);
    }

    /// What became of the companion of this name. One that was used for any object counts as used.
    pub fn fate_of(&self, name: &str) -> Fate<'_> {
        let mut fate = Fate::NotNeeded;
        for each in self.uses.iter().filter(|each| each.name == name) {
            match &each.verdict {
                Verdict::Refused(reason) => fate = Fate::Refused(reason),
                _ => return Fate::Used,
            }
        }
        fate
    }

    /// Says which files were used, and how each was recognised.
    pub fn matches(&self) -> Option<String> {
        let sentence = |(verdict, start): (Verdict, &str)| {
            let matched = self.uses.iter().filter(|each| each.verdict == verdict);
            let mut names: Vec<_> = matched.map(|each| shown_name(&each.name)).collect();
            // In perf's cache, a library and its debug file are shown under the same name.
            names.dedup();
            let more = format!("{} more", names.len().saturating_sub(MOST_MATCHES_NAMED));
            if names.len() > MOST_MATCHES_NAMED {
                names.truncate(MOST_MATCHES_NAMED);
                names.push(&more);
            }
            (!names.is_empty()).then(|| format!("{start}: {}.", names.join(", ")))
        };
        let kinds = [
            (Verdict::MatchedByBuildId, "Matched by build id"),
            (Verdict::Unchanged, "Unchanged since the recording"),
            (Verdict::MatchedByName, "Matched by name only"),
            (Verdict::MatchedByAddresses, "Matched by its addresses"),
            (Verdict::MatchedByCode, "Matched by its code"),
            (
                Verdict::Misfit,
                "Matched by name, but most likely another build",
            ),
        ];
        let sentences: Vec<_> = kinds.into_iter().filter_map(sentence).collect();
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }
}

/// perf keeps its copy of `/bin/app` as `bin/app/BUILD_ID/elf`.
fn shown_name(path: &str) -> &str {
    match base_name(path) {
        name @ ("elf" | "debug" | "vdso") => path.rsplit('/').nth(2).unwrap_or(name),
        // A dSYM is a folder, whose file `Contents/Resources/DWARF/NAME` has the name of its executable.
        name => {
            let folder = path.rsplit(['/', '\\']).nth(4);
            folder
                .filter(|folder| folder.ends_with(".dSYM"))
                .unwrap_or(name)
        }
    }
}

impl WantedFile {
    /// Describes the file that the user should look for.
    pub fn title(&self) -> String {
        let name = base_name(&self.object);
        match self.lack {
            _ if self.object == KERNEL_OBJECT => "a copy of /proc/kallsyms".into(),
            Lack::Missing => name.into(),
            Lack::OtherBuild | Lack::Misfit => format!("the recorded build of {name}"),
            Lack::Code => format!("{name} itself, beside its debug file"),
            Lack::Symbols => format!("the debug file of {name}"),
            Lack::ObjectFiles => format!("the dSYM or the object files of {name}"),
        }
    }
}

impl Profile {
    /// The wanted files, costliest first. Each comes with its object's share, from 0 to 1, of the self cost in the
    /// event that is shown first.
    pub fn wanted_files(&self) -> Vec<(&WantedFile, f64)> {
        let wanted = &self.notes.companions.wanted;
        if wanted.is_empty() {
            return Vec::new();
        }
        let event = self.preferred_event.unwrap_or(0);
        let mut costs = vec![0.0; self.paths.count()];
        let mut add = |rows: &Rows, function_of: &dyn Fn(usize) -> usize| {
            for (row, &id) in rows.ids().iter().enumerate() {
                let object = self.functions[function_of(id as usize)].object;
                costs[object.index()] += rows.get(row, event) as f64;
            }
        };
        for part in &self.parts {
            add(&part.self_cost, &|function| function);
            add(&part.stacks, &|frame| self.frames[frame].function.index());
        }
        let total = costs.iter().sum::<f64>().max(1.0);
        let by_path: HashMap<_, _> = self.paths.iter().zip(costs).collect();
        let share = |file: &WantedFile| by_path.get(&*file.object).map_or(0.0, |cost| cost / total);
        let mut files: Vec<_> = wanted.iter().map(|file| (file, share(file))).collect();
        files.sort_by(|a, b| {
            let by_cost = b.1.total_cmp(&a.1);
            by_cost.then(b.0.cut_stacks.cmp(&a.0.cut_stacks))
        });
        files
    }
}
