//! Which of the companions is the object that a profile names: by build id where it has one, and else by name.

use crate::binary::{Binary, Fault};
use crate::companions::shared_parts;
use crate::elf::Elf;
use crate::lines::Lines;
use crate::{BuildId, Companions, Kind, Machine, Sought};
use profscope_model::names::base_name;
use profscope_model::profile::{Builder, Lack, Verdict};
use std::rc::Rc;

const VDSO: &str = "[vdso]";

/// What a profile says of one of its objects.
pub(crate) struct Description<'a> {
    pub path: &'a str,
    pub build_id: Option<&'a BuildId>,
    pub machine: Option<Machine>,
    /// Only a `perf.data` has it, and only for that are files looked for beyond those that were given.
    pub kernel_release: Option<&'a str>,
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
    let main = main_file(object, companions, out)?;
    let debug = debug_file(&main, object, companions);
    let matched = if object.build_id.is_some() {
        Verdict::MatchedByBuildId
    } else {
        Verdict::MatchedByName
    };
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
) -> Result<Rc<Elf>, Lack> {
    let (mut fitting, mut lack) = (Vec::new(), Lack::Missing);
    let mut refusals = Vec::new();
    for file in companions.executables() {
        let is_namesake = object.likeness(&file.name) > 0;
        match (&file.opened, object.build_id) {
            (Ok(elf), Some(id)) if has_id(elf, id) => fitting.push(elf.clone()),
            (Ok(elf), _) if is_namesake => match object.objection(elf) {
                Some(objection) => {
                    lack = Lack::OtherBuild;
                    refusals.push((&file.name, objection));
                }
                None => fitting.push(elf.clone()),
            },
            _ => {}
        }
    }
    let mut best = fitting
        .into_iter()
        .max_by_key(|elf| (elf.has_code(), object.likeness(&elf.file.name)));
    if let Some(release) = object.kernel_release
        && !best.as_ref().is_some_and(|elf| elf.has_code())
    {
        let Description { path, build_id, .. } = *object;
        let sought = if path == VDSO {
            Sought::Vdso { release, build_id }
        } else {
            Sought::Binary { path, build_id }
        };
        for elf in found_files(companions, &sought).filter(|elf| elf.has_code()) {
            if object.objection(&elf).is_none() {
                best = Some(elf);
                break;
            }
            lack = Lack::OtherBuild;
        }
    }
    // A build folder holds other builds too, which are worth no word beside the right one.
    if best.as_ref().is_none_or(|best| {
        !companions
            .executables()
            .iter()
            .any(|file| file.name == best.file.name)
    }) {
        for (name, objection) in refusals {
            out.note_companion(name, Verdict::Refused(objection));
        }
    }
    best.ok_or(lack)
}

/// Any file of the same build will do that has lines, or at least symbols, where `main` has none.
fn debug_file(main: &Rc<Elf>, object: &Description, companions: &Companions) -> Option<Rc<Elf>> {
    let richness = |elf: &Elf| (Lines::are_in(elf), elf.section(".symtab").is_some());
    if richness(main) == (true, true) {
        return None;
    }
    let link = main.debug_link();
    let text = |elf: &Elf| {
        elf.sections
            .iter()
            .find(|section| section.name == ".text")
            .map(|text| text.addresses())
    };
    let belongs = |elf: &Rc<Elf>| {
        let is_same_build = match &main.build_id {
            Some(id) => has_id(elf, id),
            None => link.as_deref() == Some(base_name(&elf.file.name)) && text(elf) == text(main),
        };
        is_same_build && richness(elf) > richness(main)
    };
    let given = companions
        .executables()
        .iter()
        .filter_map(|file| file.opened.clone().ok());
    given
        .filter(belongs)
        .max_by_key(|elf| richness(elf))
        .or_else(|| {
            let sought = Sought::DebugFile {
                path: object.plain_path(),
                build_id: main.build_id.as_ref(),
                link: link.as_deref(),
            };
            object
                .kernel_release
                .is_some()
                .then(|| found_files(companions, &sought).find(belongs))?
        })
}
