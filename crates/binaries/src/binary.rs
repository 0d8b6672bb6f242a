//! One executable or library, together with its debug file. This is all that the rest of the crate knows of either:
//! symbols, lines and code by address.

use crate::debug_info::DebugInfo;
use crate::formats::linkage::{INDIRECT, Slot};
use crate::formats::{Fault, Tables};
use crate::image::{Format, Image};
use crate::lines::{Level, Line};
use crate::symbols::Symbol;
use crate::unwind::{UnwindRule, UnwindTables};
use crate::{Companions, msvc_names};
use hashbrown::HashMap;
use profscope_model::names::{demangled, demangled_briefly};
use profscope_model::profile::Machine;
use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

/// The code at an entry point is a few instructions that call the C library or the loader.
const START_UP_BYTES: u64 = 128;

/// Addresses are those that objdump shows.
pub(crate) struct Binary {
    /// The file with the code, or the debug file if that is the only one.
    pub(crate) main: Rc<Image>,
    debug: Option<Rc<Image>>,
    tables: Tables,
    pub(crate) debug_info: DebugInfo,
    unwind_tables: OnceCell<UnwindTables>,
    /// The start addresses of the symbols, by the name that perf gives them.
    starts: OnceCell<HashMap<String, Vec<u64>>>,
    brief_names: RefCell<HashMap<String, Rc<str>>>,
}

impl Binary {
    /// `companions` may hold the object files that have the binary's debug information.
    pub(crate) fn load(
        main: Rc<Image>,
        debug: Option<Rc<Image>>,
        companions: &Companions,
    ) -> Result<Self, Fault> {
        Ok(Self {
            tables: Tables::read(&main, debug.as_deref())?,
            debug_info: DebugInfo::read(&main, debug.as_deref(), companions)?,
            unwind_tables: OnceCell::new(),
            starts: OnceCell::new(),
            brief_names: RefCell::default(),
            main,
            debug,
        })
    }

    fn files(&self) -> impl Iterator<Item = &Image> {
        [&self.main]
            .into_iter()
            .chain(&self.debug)
            .map(|image| &**image)
    }

    pub fn machine(&self) -> Machine {
        self.main.machine
    }

    /// Whether no file has a full symbol table, so that only exported functions have names.
    pub(crate) fn is_stripped(&self) -> bool {
        self.files().all(|image| !image.has_symbols)
    }

    /// The address of an offset in the file. `None` if there is only a debug file, whose segments have other offsets.
    pub(crate) fn address_at_offset(&self, offset: u64) -> Option<u64> {
        self.main
            .address_at_offset(offset)
            .filter(|_| self.main.has_code())
    }

    /// Converts an address that perf printed. That is an offset in the file or, in later versions of perf, the address
    /// at which the code was loaded. The latter is usable only for a program that is loaded at a fixed address.
    pub fn address_of_printed(&self, printed: u64) -> Option<u64> {
        let as_loaded = self.code(&(printed..printed)).map(|_| printed);
        self.address_at_offset(printed).or(as_loaded)
    }

    /// Converts an address from a profiler that counts from where the file was loaded.
    pub fn address_at_distance(&self, distance: u64) -> Option<u64> {
        self.main.base_address.checked_add(distance)
    }

    pub(crate) fn symbol_at(&self, address: u64) -> Option<Symbol<'_>> {
        let Tables { stubs, symbols, .. } = &self.tables;
        stubs
            .at(address)
            .or_else(|| self.debug_info.symbol_at(address))
            .or_else(|| symbols.at(address))
    }

    /// As [`Binary::symbol_at`], except that perf has one name for all stubs that lead back into their own file.
    pub(crate) fn name_at(&self, address: u64) -> Option<String> {
        let name = self.symbol_at(address)?.name;
        Some(if name.starts_with(INDIRECT) {
            "@plt".into()
        } else {
            name.into()
        })
    }

    /// Demangles a symbol as perf prints it. The result is cached, because each symbol comes up at many addresses, and
    /// demangling it each time would take much of the reading time.
    pub(crate) fn brief(&self, symbol: &str) -> Rc<str> {
        let mut known = self.brief_names.borrow_mut();
        known
            .entry_ref(symbol)
            .or_insert_with(|| match self.main.format {
                Format::Elf | Format::MachO => demangled_briefly(symbol).into(),
                // MinGW and Rust mangle on Windows as they do elsewhere.
                Format::Pe | Format::Pdb => demangled_briefly(&msvc_names::plain(symbol)).into(),
            })
            .clone()
    }

    /// The start addresses of the symbols that perf calls `name`. Static functions may share a name.
    pub(crate) fn starts_of(&self, name: &str) -> &[u64] {
        let starts = self.starts.get_or_init(|| {
            let mut starts = HashMap::<_, Vec<_>>::new();
            for symbol in self.tables.symbols.iter().chain(self.tables.stubs.iter()) {
                let name = demangled_briefly(&symbol.name).into_owned();
                starts.entry(name).or_default().push(symbol.addresses.start);
            }
            starts
        });
        starts.get(name).map_or(&[], Vec::as_slice)
    }

    /// The name of what a slot of the GOT leads to.
    pub(crate) fn name_in_slot(&self, address: u64) -> Option<Rc<str>> {
        match self.tables.slots.get(&address)? {
            Slot::Symbol(name) => Some(self.brief(name)),
            Slot::Address(target) => Some(self.brief(&self.symbol_at(*target)?.name)),
        }
    }

    /// The whole function that holds the address, whether or not it has a name.
    pub(crate) fn function_at(&self, address: u64) -> Option<Range<u64>> {
        let symbol = self.symbol_at(address).map(|symbol| symbol.addresses);
        symbol
            .or_else(|| self.tables.function_at(address))
            .or_else(|| self.unwind_tables().function_at(address))
    }

    pub(crate) fn code(&self, addresses: &Range<u64>) -> Option<Vec<u8>> {
        self.main.has_code().then(|| self.main.code(addresses))?
    }

    /// Whether the system call that returns from a signal handler starts here.
    pub(crate) fn ends_signal_at(&self, address: u64) -> bool {
        const FORMS: [&[u8]; 3] = [
            b"\x48\xc7\xc0\x0f\0\0\0\x0f\x05", // mov $15,%rax; syscall
            b"\xb8\x0f\0\0\0\x0f\x05",         // mov $15,%eax; syscall
            b"\x68\x11\x80\xd2\x01\0\0\xd4",   // mov x8, #139; svc #0
        ];
        let code = self.code(&(address..address.saturating_add(FORMS[0].len() as u64)));
        code.is_some_and(|code| FORMS.iter().any(|form| code.starts_with(form)))
    }

    pub(crate) fn line(&self, address: u64) -> Line<'_> {
        self.debug_info.line(address)
    }

    /// The name of the symbol that holds the address, with its parameters.
    pub fn whole_name(&self, address: u64) -> Option<String> {
        Some(demangled(&self.symbol_at(address)?.name).into())
    }

    pub(crate) fn levels(&self, address: u64) -> Vec<Level<'_>> {
        self.debug_info.levels(address)
    }

    /// Whether the address lies just behind the entry point. That code has no caller, and often no unwind rule to say so.
    pub fn is_start_up_code(&self, address: u64) -> bool {
        self.main.entry != 0 && address.wrapping_sub(self.main.entry) < START_UP_BYTES
    }

    pub fn unwind_rule(&self, address: u64) -> Option<UnwindRule> {
        self.unwind_tables().rule(address)
    }

    fn unwind_tables(&self) -> &UnwindTables {
        self.unwind_tables
            .get_or_init(|| UnwindTables::read(&self.files().collect::<Vec<_>>()))
    }
}
