//! A linker for macOS leaves DWARF in the object files. The executable gets only a debug map, which says from which
//! object file each function came. Without a dSYM, lines and inlined functions are looked up there.
//!
//! An object file has no UUID, and the next build overwrites it. So it is used only if it has the executable's code.

mod callees;
mod containers;
mod object_file;

use crate::companions::shared_parts;
use crate::formats::macho;
use crate::image::Image;
use crate::lines::Lines;
use crate::ranges::holder;
use crate::source::damaged;
use crate::{Companions, Trail};
use callees::Callees;
use containers::{Container, Origin};
use hashbrown::HashMap;
use object::LittleEndian;
use object::macho::{N_FUN, N_OSO, N_SO};
use object::read::macho::Nlist;
use object_file::{LinkedFunction, ObjectFile};
use profscope_model::names::base_name;
use profscope_model::profile::{Builder, Verdict};
use profscope_model::{Error, Result, limits};
use std::cell::OnceCell;
use std::cmp::Reverse;
use std::ops::Range;
use std::rc::Rc;

const REBUILT: &str = "It is not the object file that the executable was linked from. Use the file as it was then, or the executable's dSYM.";
const REDATED_FIND: &str = "It has the executable's code, and only its date is another than when it was linked. \
                            If its source was not edited, name it with --executable.";
const REDATED_MEMBER: &str = "Its member has the executable's code, but another date than when it was linked, so its lines may be shifted. \
                              Use the library as it was then, or the executable's dSYM.";
const UNFIT: &str = "An object file is damaged or has changed since its executable was linked, so its functions have no lines or inlined code.";
const REDATED: &str = "An object file has its executable's code, but another date than when it was linked. \
                       If it was compiled again from an edited source, its lines may be shifted.";

/// An object file, as the debug map describes it.
struct Unit {
    /// The path of the object file, or of the static library that holds it.
    path: String,
    /// Its name within that library.
    member: Option<String>,
    /// When it was last changed before linking, in seconds since 1970. `None` in a reproducible build.
    date: Option<u64>,
    functions: Vec<LinkedFunction>,
    /// The files that may be it or hold it, the likeliest first.
    candidates: Vec<Rc<Container>>,
    /// Filled in when an address first leads here.
    search: OnceCell<Search>,
}

/// What came of trying a unit's candidates.
enum Search {
    Fit {
        file: String,
        object: Rc<ObjectFile>,
        /// The address in the object file of each of the unit's functions.
        starts: Vec<u64>,
        has_other_date: bool,
    },
    /// Each candidate's name with the reason why it is not used. Empty if there was none.
    Failed(Vec<(String, String)>),
}

/// Where a function of the executable is among the units' functions.
struct Entry {
    addresses: Range<u64>,
    unit: usize,
    function: usize,
}

pub(crate) struct DebugMap {
    executable: Rc<Image>,
    callees: Callees,
    units: Vec<Unit>,
    /// In the order of their addresses.
    entries: Vec<Entry>,
}

impl DebugMap {
    /// `None` if the executable has no debug map. No object file is read yet.
    pub fn read(executable: &Rc<Image>, companions: &Companions) -> Result<Option<Self>> {
        let mut units = macho::with_parsed(&executable.file, units)?;
        add_candidates(&mut units, executable, companions);
        let mut entries = Vec::new();
        for (unit, Unit { functions, .. }) in units.iter().enumerate() {
            entries.extend(
                functions
                    .iter()
                    .enumerate()
                    .map(|(function, linked)| Entry {
                        addresses: linked.addresses.clone(),
                        unit,
                        function,
                    }),
            );
        }
        entries.sort_by_key(|entry| entry.addresses.start);
        entries.dedup_by_key(|entry| entry.addresses.start);
        if entries.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self {
            executable: executable.clone(),
            callees: macho::with_parsed(&executable.file, Callees::read)?,
            units,
            entries,
        }))
    }

    /// The DWARF that describes an address of the executable, and the address that the same code has there.
    pub fn follow(&self, address: u64) -> Option<(&Lines, u64)> {
        let entry = holder(&self.entries, address, |each| &each.addresses)?;
        let unit = &self.units[entry.unit];
        let Search::Fit { object, starts, .. } =
            unit.search.get_or_init(|| unit.try_candidates(self))
        else {
            return None;
        };
        let start = starts[entry.function];
        Some((
            &object.lines,
            start.checked_add(address - entry.addresses.start)?,
        ))
    }

    fn searches(&self) -> impl Iterator<Item = &Search> {
        self.units.iter().filter_map(|unit| unit.search.get())
    }

    /// Whether an address has led to an object file that is missing or unfit.
    pub fn lacks_files(&self) -> bool {
        self.searches()
            .any(|search| matches!(search, Search::Failed(_)))
    }

    /// Notes what became of the object files that addresses have led to.
    pub fn note_files(&self, out: &mut Builder) {
        for search in self.searches() {
            match search {
                Search::Fit {
                    file,
                    has_other_date,
                    ..
                } => {
                    out.note_companion(file, Verdict::MatchedByCode);
                    if *has_other_date {
                        out.warn_file(REDATED);
                    }
                }
                Search::Failed(refusals) => {
                    for (file, reason) in refusals {
                        out.note_companion(file, Verdict::Refused(reason.clone()));
                        out.warn_file(UNFIT);
                    }
                }
            }
        }
    }
}

impl Unit {
    /// `name` is a path, or `PATH(MEMBER)`.
    fn new(name: &str, date: u64) -> Self {
        let in_library = name
            .strip_suffix(')')
            .and_then(|name| name.rsplit_once('('));
        Self {
            path: in_library.map_or(name, |(path, _)| path).into(),
            member: in_library.map(|(_, member)| member.into()),
            date: (date != 0).then_some(date),
            functions: Vec::new(),
            candidates: Vec::new(),
            search: OnceCell::new(),
        }
    }

    fn try_candidates(&self, map: &DebugMap) -> Search {
        let mut refusals = Vec::new();
        for container in &self.candidates {
            match self.try_container(container, map) {
                Ok(fit) => return fit,
                Err(error) => refusals.push((container.file.name.clone(), error.to_string())),
            }
        }
        Search::Failed(refusals)
    }

    /// The error says why the file is not used.
    fn try_container(&self, container: &Container, map: &DebugMap) -> Result<Search> {
        let mut reason = REBUILT;
        let members = container.members()?.iter();
        for member in members.filter(|member| member.name == self.member) {
            let Some(object) = member.parsed(map.executable.machine)? else {
                continue;
            };
            let start = |function| object.start_of(function, &map.executable, &map.callees);
            let Some(starts) = self.functions.iter().map(start).collect() else {
                continue;
            };
            // An edit that only moves lines leaves the code as it was, so only the date tells of it. But copying a file
            // changes its date too, so a file that the user gave is trusted. A library keeps the dates of its members.
            let has_other_date = self
                .date
                .zip(member.date)
                .is_some_and(|(then, now)| then != now);
            if has_other_date && member.name.is_some() {
                reason = REDATED_MEMBER;
            } else if has_other_date && container.origin == Origin::Found {
                reason = REDATED_FIND;
            } else {
                return Ok(Search::Fit {
                    file: container.file.name.clone(),
                    object,
                    starts,
                    has_other_date,
                });
            }
        }
        Err(Error::new(reason))
    }
}

/// The map is a run of special symbols. `N_OSO` names an object file, and `N_SO` ends it. Between them, each function
/// has one `N_FUN` with its name and address, and another with its size.
fn units(macho: &macho::MachO) -> Result<Vec<Unit>> {
    let table = macho.macho_symbol_table();
    let (mut units, mut is_in_unit, mut started) = (Vec::<Unit>::new(), false, None);
    let (mut name_bytes, mut function_count) = (0, 0);
    for symbol in table.iter() {
        let Some(kind @ (N_SO | N_OSO | N_FUN)) = symbol.n_type().stab() else {
            continue;
        };
        let name = symbol
            .name(LittleEndian, table.strings())
            .map_err(|_| damaged())?;
        let value = symbol.n_value(LittleEndian);
        name_bytes += name.len() as u64;
        limits::NAME_BYTES.check(name_bytes)?;
        match kind {
            N_OSO => {
                units.push(Unit::new(&String::from_utf8_lossy(name), value));
                is_in_unit = true;
            }
            // A name such as `<deduplicated_symbol>` is the linker's own, and in no object file.
            N_FUN if name.starts_with(b"<") => started = None,
            N_FUN if !name.is_empty() => started = Some((name, value)),
            N_FUN => {
                let unit = units.last_mut().filter(|_| is_in_unit && value > 0);
                if let Some((unit, (name, start))) = unit.zip(started.take()) {
                    unit.functions.push(LinkedFunction {
                        symbol: name.into(),
                        addresses: start..start.saturating_add(value),
                    });
                    function_count += 1;
                }
            }
            _ => is_in_unit = false,
        }
        limits::FUNCTIONS.check(function_count.max(units.len() as u64))?;
    }
    for Unit { functions, .. } in &mut units {
        // A function with several names is compared only once.
        functions.sort_by_key(|function| function.addresses.start);
        functions.dedup_by(|later, kept| later.addresses.start < kept.addresses.end);
    }
    Ok(units)
}

/// The given files of each unit's name come first, and then those that the finder offers.
fn add_candidates(units: &mut [Unit], executable: &Image, companions: &Companions) {
    let mut given = HashMap::<_, Vec<_>>::new();
    for file in companions.possible_object_files() {
        let container = Container::new(file.clone(), Origin::Given);
        given
            .entry(base_name(&file.name))
            .or_default()
            .push(container);
    }
    // The members of one library share its list of members.
    let mut by_path = HashMap::<String, Vec<Rc<Container>>>::new();
    // Several paths may lead to one file.
    let mut by_file = HashMap::new();
    for Unit {
        path, candidates, ..
    } in units
    {
        let search = || {
            let mut files = given.get(base_name(path)).cloned().unwrap_or_default();
            files.sort_by_key(|each| Reverse(shared_parts(path, &each.file.name)));
            let found = companions.follow(
                executable.build_id.as_ref(),
                &Trail::ObjectFile {
                    path,
                    executable: &executable.file.name,
                },
            );
            for file in found {
                let known = by_file.entry(file.name.clone());
                let new = || Container::new(file, Origin::Found);
                files.push(known.or_insert_with(new).clone());
            }
            files
        };
        *candidates = by_path.entry(path.clone()).or_insert_with(search).clone();
    }
}
