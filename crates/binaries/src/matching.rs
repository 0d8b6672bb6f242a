//! Decides which file is the object that a profile names. An object with a build id is matched by that. Without one, an
//! ELF file that the user gave is matched by name, and a file that the finder offers only by its inode.

use crate::binary::Binary;
use crate::companions::shared_parts;
use crate::debug_info::DebugInfo;
use crate::formats::{self, Fault};
use crate::image::{Format, Image};
use crate::{Companion, Companions, Kind, Misfit, Sought, Trail};
use profscope_model::names::base_name;
use profscope_model::profile::{BuildId, Builder, FileMapping, Lack, Object, Verdict};
use std::rc::Rc;

const VDSO: &str = "[vdso]";

pub(crate) const MISFIT_REASON: &str = "The profile's addresses do not fit its code, so it is another build, or for another processor. \
                                        Use the file as it was then, or record again.";
const UNPROVEN: &str = "An executable or library on this machine has a recorded name, but may be another build, so its names are not used. \
                        If it is the recorded one, name it with --executable. With `perf record --buildid-mmap` there is no such doubt.";

/// The file that is taken for an object, and what speaks for it.
struct Choice {
    file: Rc<Image>,
    verdict: Verdict,
}

/// The object's path as a file would have it. The kernel appends ` (deleted)` for a program that was removed or
/// replaced while it ran, and perf calls its copy of `[vdso]` just `vdso`.
fn plain_path(object: &Object) -> &str {
    match &*object.path {
        VDSO => "vdso",
        path => path.strip_suffix(" (deleted)").unwrap_or(path),
    }
}

/// How many parts at the end of the two paths are the same. 0 for a file of another name.
fn likeness(object: &Object, image: &Image) -> usize {
    let (path, file) = (plain_path(object), &image.file.name);
    let stem = file.strip_suffix(".debug").unwrap_or(file);
    let recorded = object.recorded_paths();
    let as_debug_file = recorded.map_or(0, |paths| shared_parts(&paths.debug_file, file));
    shared_parts(path, file)
        .max(shared_parts(path, stem))
        .max(as_debug_file)
}

/// Why a file that has the right name is not the object.
fn objection(object: &Object, image: &Image) -> Option<String> {
    let is_other_build = |id| !has_id(image, id);
    let id_title = image.format.id_title();
    match object.recording.as_ref().and_then(|each| each.machine) {
        Some(machine) if machine != image.machine => Some(format!(
            "It is for {}, but the profile was recorded on {}.",
            image.machine.title(),
            machine.title()
        )),
        _ if image.format != Format::Elf && image.build_id.is_none() => Some(format!(
            "It has no {id_title}, so nothing shows that it is the build that was recorded."
        )),
        _ if object.build_id.as_ref().is_some_and(is_other_build) => Some(format!(
            "It is not the build that was recorded: its {id_title} is another. Use the file as it was then, or record again."
        )),
        _ if image.format != Format::Elf && object.build_id.is_none() => Some(format!(
            "The profile has no {id_title} for it, so nothing shows that it is the build that was recorded."
        )),
        _ => None,
    }
}

/// The given files that may be the object.
fn candidates(object: &Object, companions: &Companions) -> Vec<Rc<Image>> {
    let may_be = |image: &Rc<Image>| match &object.build_id {
        Some(id) => has_id(image, id),
        None => likeness(object, image) > 0 && objection(object, image).is_none(),
    };
    given_files(companions).filter(may_be).collect()
}

/// `taken` is a given file whose code does not fit the profile. Returns it as a misfit to set aside, but only if there
/// is another candidate to try.
pub(crate) fn misfit_with_alternative(
    object: &Object,
    taken: &Image,
    companions: &Companions,
) -> Option<Misfit> {
    let mut untried = candidates(object, companions);
    untried.retain(|image| image.has_code() && !companions.is_misfit(&object.path, image));
    let is_untried = untried.iter().any(|each| each.file.name == taken.file.name);
    (is_untried && untried.len() > 1).then(|| Misfit {
        object: object.path.clone(),
        file: taken.file.name.clone(),
    })
}

/// What shows that a file that the finder offered, and to which there is no objection, is the recorded one.
fn proof(object: &Object, found: &Image, companions: &Companions) -> Option<Verdict> {
    if object.build_id.is_some() {
        return Some(Verdict::MatchedByBuildId);
    }
    let recording = object.recording.as_ref()?;
    let is_mapped = |mapping: FileMapping| {
        found.is_loaded_as(&mapping)
            && companions.is_unchanged(recording, &found.file, mapping.inode)
    };
    (object.path == VDSO || object.mapping().is_some_and(is_mapped)).then_some(Verdict::Unchanged)
}

fn given_files(companions: &Companions) -> impl Iterator<Item = Rc<Image>> {
    let files = companions.executables().iter();
    files.flat_map(|file| file.opened.iter().flatten().cloned())
}

fn has_id(image: &Image, id: &BuildId) -> bool {
    image.build_id.as_ref().is_some_and(|own| own.matches(id))
}

/// The first image among the finder's files that `fits`. If none does, this notes why the files that are damaged, or
/// that are `meant` and of another build, were not taken.
fn first_fit(
    found: Vec<Companion>,
    object: &Object,
    meant: fn(&Image) -> bool,
    fits: &mut dyn FnMut(&Rc<Image>) -> bool,
    out: &mut Builder,
) -> Option<Rc<Image>> {
    let mut refusals = Vec::new();
    for file in found {
        let open = |head: Vec<u8>| match Kind::of("", &head) {
            Some(kind) => formats::open(&file, kind),
            None => Ok(Vec::new()),
        };
        let mut reason = None;
        match file.source.head(Kind::HEAD_BYTES).and_then(open) {
            Ok(images) => {
                if let Some(image) = images.iter().find(|image| fits(image)) {
                    return Some(image.clone());
                }
                // One slice of a universal file that is of the right build speaks for the whole file.
                for image in images.iter().filter(|image| meant(image)) {
                    reason = objection(object, image);
                    if reason.is_none() {
                        break;
                    }
                }
            }
            Err(error) => reason = Some(error.to_string()),
        }
        refusals.extend(reason.map(|reason| (file.name, reason)));
    }
    // A `perf.data` names every library of its machine, so for that the list of wanted files says enough.
    if object.recording.is_none() {
        for (file, reason) in refusals {
            out.note_companion(&file, Verdict::Refused(reason));
        }
    }
    None
}

fn lacks_code(image: &Image) -> bool {
    !image.has_code()
}

/// The binary of an object. It also notes what became of each file that was considered.
pub(crate) fn binary_of(
    object: &Object,
    companions: &Companions,
    out: &mut Builder,
) -> Result<Rc<Binary>, Lack> {
    let Choice {
        file: main,
        verdict: matched,
    } = main_file(object, companions, out)?;
    let debug = debug_file(&main, object, companions, out);
    if debug.is_none() && main.format != Format::Elf && !DebugInfo::is_in(&main) {
        refuse_namesakes(object, companions, lacks_code, out);
    }
    let mut loaded = companions.load(&main, debug.as_ref());
    if let Some(debug) = &debug {
        match &loaded {
            Err(Fault { file, error }) if *file == debug.file.name => {
                out.note_companion(file, Verdict::Refused(error.to_string()));
                loaded = companions.load(&main, None);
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
fn main_file(object: &Object, companions: &Companions, out: &mut Builder) -> Result<Choice, Lack> {
    let candidates = candidates(object, companions);
    if object.build_id.is_none() && !candidates.is_empty() {
        out.note_executable_tried_by_name();
    }
    let is_misfit = |image: &Rc<Image>| companions.is_misfit(&object.path, image);
    let rank = |image: &&Rc<Image>| (image.has_code(), !is_misfit(image), likeness(object, image));
    let given = candidates.iter().max_by_key(rank).map(|file| Choice {
        file: file.clone(),
        verdict: if object.build_id.is_some() {
            Verdict::MatchedByBuildId
        } else {
            Verdict::MatchedByName
        },
    });
    match given {
        // A build folder holds other builds too. Report only those that were tried and did not fit.
        Some(given) if given.file.has_code() => {
            let is_passed_over =
                |image: &&Rc<Image>| is_misfit(image) && !Rc::ptr_eq(image, &given.file);
            for tried in candidates.iter().filter(is_passed_over) {
                out.note_companion(&tried.file.name, Verdict::Refused(MISFIT_REASON.into()));
            }
            Ok(given)
        }
        Some(debug_file) => Ok(found_file(object, companions, out).unwrap_or(debug_file)),
        None => {
            let refusal = refuse_namesakes(object, companions, |_| true, out);
            found_file(object, companions, out).or_else(|lack| {
                let file = found_debug_file_alone(object, companions, out)
                    .ok_or(refusal.unwrap_or(lack))?;
                let verdict = Verdict::MatchedByBuildId;
                Ok(Choice { file, verdict })
            })
        }
    }
}

/// Says why the given files that have the object's name, and are `meant`, are not the object. `None` if there is none.
fn refuse_namesakes(
    object: &Object,
    companions: &Companions,
    meant: fn(&Image) -> bool,
    out: &mut Builder,
) -> Option<Lack> {
    let mut lack = None;
    for image in given_files(companions).filter(|image| meant(image) && likeness(object, image) > 0)
    {
        if let Some(objection) = objection(object, &image) {
            out.note_companion(&image.file.name, Verdict::Refused(objection));
            lack = Some(Lack::OtherBuild);
        }
    }
    lack
}

/// A file with the code, among those that the user did not give.
fn found_file(object: &Object, companions: &Companions, out: &mut Builder) -> Result<Choice, Lack> {
    let build_id = object.build_id.as_ref();
    let found = match (&object.recording, object.recorded_paths()) {
        (Some(recording), _) if object.path == VDSO => {
            companions.find(recording, &Sought::Vdso { build_id })
        }
        (Some(recording), _) => {
            let path = plain_path(object);
            companions.find(recording, &Sought::Binary { path, build_id })
        }
        (None, Some(recorded)) => companions.follow(build_id, &Trail::Binary(recorded)),
        (None, _) => Vec::new(),
    };
    let (mut lack, mut has_doubt) = (Lack::Missing, false);
    let mut verdict = None;
    let mut fits = |file: &Rc<Image>| {
        if file.has_code() {
            lack = Lack::OtherBuild;
            if objection(object, file).is_none() {
                verdict = proof(object, file, companions);
                has_doubt |= verdict.is_none();
            }
        }
        verdict.is_some()
    };
    let file = first_fit(found, object, Image::has_code, &mut fits, out);
    if let Some((file, verdict)) = file.zip(verdict) {
        return Ok(Choice { file, verdict });
    }
    if has_doubt {
        out.warn_file(UNPROVEN);
    }
    Err(lack)
}

/// The finder's offers for the debug file of an object that is not from a `perf.data`.
fn found_debug_files(
    object: &Object,
    main: Option<&Image>,
    companions: &Companions,
) -> Vec<Companion> {
    let Some(recorded) = object.recorded_paths() else {
        return Vec::new();
    };
    companions.follow(
        object.build_id.as_ref(),
        &Trail::DebugFile {
            recorded,
            binary: main.map(|main| &*main.file.name),
            link: main.and_then(|main| Some(&*main.debug_link.as_ref()?.name)),
        },
    )
}

/// A debug file names the addresses even where its binary is gone.
fn found_debug_file_alone(
    object: &Object,
    companions: &Companions,
    out: &mut Builder,
) -> Option<Rc<Image>> {
    let id = object.build_id.as_ref()?;
    let found = found_debug_files(object, None, companions);
    first_fit(
        found,
        object,
        lacks_code,
        &mut |image| has_id(image, id),
        out,
    )
}

/// Finds a debug file: any file of the same build that has lines, or at least symbols, that `main` lacks.
fn debug_file(
    main: &Rc<Image>,
    object: &Object,
    companions: &Companions,
    out: &mut Builder,
) -> Option<Rc<Image>> {
    let richness = |image: &Image| (DebugInfo::is_in(image), image.has_symbols);
    if richness(main) == (true, true) {
        return None;
    }
    let link = &main.debug_link;
    let is_linked = |image: &Image| {
        link.as_ref().is_some_and(|link| {
            link.name == base_name(&image.file.name)
                && link
                    .checksum
                    .is_some_and(|stated| image.checksum() == Ok(stated))
        })
    };
    let belongs = |image: &Rc<Image>| {
        richness(image) > richness(main)
            && image.format.serves(main.format)
            && match &main.build_id {
                Some(id) => has_id(image, id),
                None => is_linked(image),
            }
    };
    given_files(companions)
        .filter(belongs)
        .max_by_key(|image| richness(image))
        .or_else(|| {
            let sought = Sought::DebugFile {
                path: plain_path(object),
                build_id: main.build_id.as_ref(),
                link: link.as_ref().map(|link| &*link.name),
            };
            let found = match &object.recording {
                Some(recording) => companions.find(recording, &sought),
                None => found_debug_files(object, Some(main), companions),
            };
            first_fit(found, object, lacks_code, &mut |image| belongs(image), out)
        })
}
