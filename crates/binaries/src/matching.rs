//! Which file is the object that a profile names: by build id where it has one. Without one, a file that the user gave is
//! matched by name, and one that was found only by its inode.

use crate::binary::{Binary, Fault};
use crate::companions::shared_parts;
use crate::elf::Elf;
use crate::lines::Lines;
use crate::{BuildId, Companions, FileMapping, Host, Kind, Machine, Sought};
use profscope_model::names::base_name;
use profscope_model::profile::{Builder, Lack, Verdict};
use std::rc::Rc;

const VDSO: &str = "[vdso]";

pub(crate) const MISFIT_REASON: &str = "The profile's addresses do not fit its code, so it is another build, or for another processor. \
                                        Use the file as it was then, or record again.";
const UNPROVEN: &str = "An executable or library on this machine has a recorded name, but may be another build, so its names are not used. \
                        If it is the recorded one, name it with --executable. With `perf record --buildid-mmap` there is no such doubt.";

/// What a profile says of one of its objects.
pub(crate) struct Description<'a> {
    pub path: &'a str,
    pub build_id: Option<&'a BuildId>,
    pub machine: Option<Machine>,
    /// Only a `perf.data` has it, and only for that are files looked for beyond those that were given.
    pub host: Option<&'a Host>,
    pub mapping: Option<FileMapping>,
}

/// The file that is taken for an object, and what speaks for it.
struct Choice {
    file: Rc<Elf>,
    verdict: Verdict,
}

impl Description<'_> {
    /// The kernel marks a program that was removed or replaced while it ran. perf keeps a copy of the vdso.
    fn plain_path(&self) -> &str {
        match self.path {
            VDSO => "vdso",
            path => path.strip_suffix(" (deleted)").unwrap_or(path),
        }
    }

    /// 0 for a file of another name.
    fn likeness(&self, file: &str) -> usize {
        let stem = file.strip_suffix(".debug").unwrap_or(file);
        shared_parts(self.plain_path(), file).max(shared_parts(self.plain_path(), stem))
    }

    /// Why a file that has the right name is not the object.
    fn objection(&self, elf: &Elf) -> Option<String> {
        let is_other_build = |id| !has_id(elf, id);
        match self.machine {
            Some(machine) if machine != elf.machine => Some(format!(
                "It is for {}, but the profile was recorded on {}.",
                elf.machine.title(),
                machine.title()
            )),
            _ if self.build_id.is_some_and(is_other_build) => Some(
                "It is not the build that was recorded: its build id is another. Use the file as it was then, or record again.".into(),
            ),
            _ => None,
        }
    }

    /// The given files that may be the object.
    pub fn candidates(&self, companions: &Companions) -> Vec<Rc<Elf>> {
        let may_be = |elf: &Rc<Elf>| match self.build_id {
            Some(id) => has_id(elf, id),
            None => self.likeness(&elf.file.name) > 0 && self.objection(elf).is_none(),
        };
        given_files(companions).filter(may_be).collect()
    }

    /// What shows that a file that the finder offered, and to which there is no objection, is the recorded one.
    fn proof(&self, found: &Elf, companions: &Companions) -> Option<Verdict> {
        if self.build_id.is_some() {
            return Some(Verdict::MatchedByBuildId);
        }
        let is_mapped = |mapping: FileMapping| {
            found.is_loaded_as(&mapping) && companions.is_unchanged(&found.file, mapping.inode)
        };
        (self.path == VDSO || self.mapping.is_some_and(is_mapped)).then_some(Verdict::Unchanged)
    }
}

fn given_files(companions: &Companions) -> impl Iterator<Item = Rc<Elf>> {
    let files = companions.executables().iter();
    files.filter_map(|file| file.opened.clone().ok())
}

fn has_id(elf: &Elf, id: &BuildId) -> bool {
    elf.build_id.as_ref().is_some_and(|own| own.matches(id))
}

fn found_files(companions: &Companions, sought: &Sought) -> impl Iterator<Item = Rc<Elf>> + use<> {
    companions.find(sought).into_iter().filter_map(|file| {
        let kind = Kind::of("", &file.source.head(Kind::HEAD_BYTES).ok()?);
        (kind == Some(Kind::Elf)).then(|| Elf::open(file).ok())?
    })
}

/// Also notes what became of each file that was considered.
pub(crate) fn binary_of(
    object: &Description,
    companions: &Companions,
    out: &mut Builder,
) -> Result<Binary, Lack> {
    let Choice {
        file: main,
        verdict: matched,
    } = main_file(object, companions, out)?;
    let debug = debug_file(&main, object, companions);
    let mut loaded = Binary::load(main.clone(), debug.clone());
    if let Some(debug) = &debug {
        match &loaded {
            Err(Fault { file, error }) if *file == debug.file.name => {
                out.note_companion(file, Verdict::Refused(error.to_string()));
                loaded = Binary::load(main.clone(), None);
            }
            _ => out.note_companion(&debug.file.name, matched.clone()),
        }
    }
    let verdict = match &loaded {
        Ok(_) => matched,
        Err(fault) => Verdict::Refused(fault.error.to_string()),
    };
    out.note_companion(&main.file.name, verdict);
    loaded.map_err(|_| Lack::Missing)
}

/// The file with the code, or else a debug file.
fn main_file(
    object: &Description,
    companions: &Companions,
    out: &mut Builder,
) -> Result<Choice, Lack> {
    let candidates = object.candidates(companions);
    let is_misfit = |elf: &Rc<Elf>| companions.is_misfit(object.path, elf);
    let rank = |elf: &&Rc<Elf>| {
        (
            elf.has_code(),
            !is_misfit(elf),
            object.likeness(&elf.file.name),
        )
    };
    let given = candidates.iter().max_by_key(rank).map(|file| Choice {
        file: file.clone(),
        verdict: if object.build_id.is_some() {
            Verdict::MatchedByBuildId
        } else {
            Verdict::MatchedByName
        },
    });
    match given {
        // A build folder holds other builds too, which are worth no word beside the right one, unless they were tried.
        Some(given) if given.file.has_code() => {
            let is_passed_over = |elf: &&Rc<Elf>| is_misfit(elf) && !Rc::ptr_eq(elf, &given.file);
            for tried in candidates.iter().filter(is_passed_over) {
                out.note_companion(&tried.file.name, Verdict::Refused(MISFIT_REASON.into()));
            }
            Ok(given)
        }
        Some(debug_file) => Ok(found_file(object, companions, out).unwrap_or(debug_file)),
        None => {
            let mut refusal = None;
            for elf in given_files(companions).filter(|elf| object.likeness(&elf.file.name) > 0) {
                if let Some(objection) = object.objection(&elf) {
                    out.note_companion(&elf.file.name, Verdict::Refused(objection));
                    refusal = Some(Lack::OtherBuild);
                }
            }
            found_file(object, companions, out).map_err(|lack| refusal.unwrap_or(lack))
        }
    }
}

/// A file with the code, among those that the user did not give.
fn found_file(
    object: &Description,
    companions: &Companions,
    out: &mut Builder,
) -> Result<Choice, Lack> {
    let (host, build_id) = (object.host.ok_or(Lack::Missing)?, object.build_id);
    let sought = if object.path == VDSO {
        Sought::Vdso { host, build_id }
    } else {
        let path = object.plain_path();
        Sought::Binary { path, build_id }
    };
    let (mut lack, mut has_doubt) = (Lack::Missing, false);
    for file in found_files(companions, &sought).filter(|elf| elf.has_code()) {
        lack = Lack::OtherBuild;
        if object.objection(&file).is_none() {
            match object.proof(&file, companions) {
                Some(verdict) => return Ok(Choice { file, verdict }),
                None => has_doubt = true,
            }
        }
    }
    if has_doubt {
        out.warn_file(UNPROVEN);
    }
    Err(lack)
}

/// Any file of the same build will do that has lines, or at least symbols, where `main` has none.
fn debug_file(main: &Rc<Elf>, object: &Description, companions: &Companions) -> Option<Rc<Elf>> {
    let richness = |elf: &Elf| (Lines::are_in(elf), elf.section(".symtab").is_some());
    if richness(main) == (true, true) {
        return None;
    }
    let link = main.debug_link();
    let is_linked = |elf: &Elf| {
        link.as_ref().is_some_and(|link| {
            link.name == base_name(&elf.file.name) && elf.checksum() == Ok(link.checksum)
        })
    };
    let belongs = |elf: &Rc<Elf>| {
        richness(elf) > richness(main)
            && match &main.build_id {
                Some(id) => has_id(elf, id),
                None => is_linked(elf),
            }
    };
    given_files(companions)
        .filter(belongs)
        .max_by_key(|elf| richness(elf))
        .or_else(|| {
            let sought = Sought::DebugFile {
                path: object.plain_path(),
                build_id: main.build_id.as_ref(),
                link: link.as_ref().map(|link| &*link.name),
            };
            object
                .host
                .and_then(|_| found_files(companions, &sought).find(belongs))
        })
}
