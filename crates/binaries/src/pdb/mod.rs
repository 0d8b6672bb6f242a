//! The debug files of Windows, which LLVM describes at <https://llvm.org/docs/PDB/>. A PDB has names, lines and inlined
//! functions, and needs no executable for them.
//!
//! A PDB may have gigabytes. Its index is read at once, and each module, procedure and type only when an address leads
//! to it. The crates that read PDBs hold all types in memory and may panic on a damaged file, so none is used.

mod fields;
mod index;
mod inlined;
mod line_tables;
mod procedures;
mod streams;
mod types;

pub(crate) use streams::MAGIC;

use crate::image::{Format, Image};
use crate::lines::{Level, Line};
use crate::ranges::holder;
use crate::symbols::{Symbol, SymbolTable};
use crate::{Companion, Source};
use fields::Fields;
use hashbrown::HashMap;
use index::{Contribution, Index, ModulePlace, Sections};
use inlined::InlineSite;
use line_tables::{LineTables, SourcePlace};
use procedures::Procedure;
use profscope_model::Result;
use std::cell::{Cell, OnceCell, RefCell};
use streams::{Stream, Streams};
use types::Types;

/// Reads only what identifies the PDB.
pub(crate) fn open(file: &Companion) -> Result<Image> {
    let streams = Streams::open(&file.source)?;
    let index = Index::read(&streams)?;
    Ok(Image {
        build_id: index.build_id()?,
        has_symbols: true,
        ..Image::empty(file, Format::Pdb, index.architecture)
    })
}

/// What one object file added to the program.
struct Module {
    place: ModulePlace,
    procedures: OnceCell<Vec<Procedure>>,
    lines: OnceCell<LineTables>,
}

pub(crate) struct Pdb {
    sections: Sections,
    contributions: Vec<Contribution>,
    modules: Vec<Module>,
    paths: Vec<u8>,
    symbol_stream: Option<Stream>,
    public_symbols: OnceCell<SymbolTable>,
    /// `None` in a PDB that has only public symbols.
    types: Option<Types>,
    /// By the function's id.
    inlined_names: RefCell<HashMap<u32, Option<String>>>,
    has_unread_parts: Cell<bool>,
}

impl Pdb {
    /// Addresses count from `base_address`, so that they agree with those of the executable's code.
    pub fn read(file: &Companion, base_address: u64) -> Result<Self> {
        let streams = Streams::open(&file.source)?;
        let index = Index::read(&streams)?;
        let sections = index.sections(base_address)?;
        let module = |place| Module {
            place,
            procedures: OnceCell::new(),
            lines: OnceCell::new(),
        };
        Ok(Self {
            contributions: index.contributions(&sections)?,
            sections,
            modules: index.modules()?.into_iter().map(module).collect(),
            paths: index.paths()?,
            symbol_stream: streams.get(index.symbol_stream).cloned(),
            public_symbols: OnceCell::new(),
            types: Types::open(&streams).ok(),
            inlined_names: RefCell::default(),
            has_unread_parts: Cell::new(false),
        })
    }

    /// Whether some address has led to a part that could not be read.
    pub fn has_unread_parts(&self) -> bool {
        self.has_unread_parts.get()
    }

    /// A part that cannot be read counts as empty, so that the others are still of use.
    fn or_empty<T: Default>(&self, read: Result<T>) -> T {
        read.unwrap_or_else(|_| {
            self.has_unread_parts.set(true);
            T::default()
        })
    }

    fn module_at(&self, address: u64) -> Option<&Module> {
        self.modules
            .get(holder(&self.contributions, address, |each| &each.addresses)?.module)
    }

    fn procedure_at<'a>(&self, module: &'a Module, address: u64) -> Option<&'a Procedure> {
        let read = || self.or_empty(procedures::of_module(&module.place, &self.sections));
        holder(module.procedures.get_or_init(read), address, |each| {
            &each.addresses
        })
    }

    fn lines_of<'a>(&self, module: &'a Module) -> &'a LineTables {
        module
            .lines
            .get_or_init(|| self.or_empty(LineTables::read(&module.place, &self.sections)))
    }

    pub fn symbol_at(&self, address: u64) -> Option<Symbol<'_>> {
        let module = self.module_at(address);
        if let Some(procedure) = module.and_then(|module| self.procedure_at(module, address)) {
            return Some(Symbol {
                addresses: procedure.addresses.clone(),
                name: (*procedure.name).into(),
            });
        }
        let stream = self.symbol_stream.as_ref()?;
        let read = || {
            self.or_empty(procedures::public_symbols(
                stream,
                &self.sections,
                &self.contributions,
            ))
        };
        self.public_symbols.get_or_init(read).at(address)
    }

    /// The inlined calls that hold the address, the innermost first.
    fn sites_at<'a>(
        &self,
        module: &'a Module,
        address: u64,
    ) -> impl Iterator<Item = &'a InlineSite> + use<'a> {
        let procedure = self.procedure_at(module, address);
        let sites = procedure
            .zip(module.place.stream.as_ref())
            .map(|(procedure, stream)| {
                let Procedure {
                    records, addresses, ..
                } = procedure;
                let read = || {
                    let bytes =
                        stream.slice(records.start, records.end.saturating_sub(records.start))?;
                    inlined::read(Fields(&bytes), addresses, self.lines_of(module))
                };
                procedure.inline_sites.get_or_init(|| self.or_empty(read()))
            });
        sites.into_iter().flat_map(move |sites| sites.at(address))
    }

    fn line_of(&self, module: &Module, place: Option<SourcePlace>) -> Line<'_> {
        let line = |place: SourcePlace| {
            let offset = self.lines_of(module).path_offset(place).ok()?;
            let path = Fields(&self.paths).at(offset).ok()?.name().ok()?;
            Some(Line {
                file: str::from_utf8(path).ok()?,
                number: place.line,
            })
        };
        place.and_then(line).unwrap_or_default()
    }

    /// See [`Lines::line`](crate::lines::Lines::line).
    pub fn line(&self, address: u64) -> Line<'_> {
        let Some(module) = self.module_at(address) else {
            return Line::default();
        };
        let place = match self.sites_at(module, address).next() {
            Some(innermost) => innermost.place_at(address),
            None => self.lines_of(module).place_at(address),
        };
        self.line_of(module, place)
    }

    /// See [`Lines::levels`](crate::lines::Lines::levels). The last has no name, since its symbol has that.
    pub fn levels(&self, address: u64) -> Vec<Level<'_>> {
        let Some(module) = self.module_at(address) else {
            return Vec::new();
        };
        let inlined = self.sites_at(module, address).map(|site| Level {
            name: self.inlined_name(site.function),
            line: self.line_of(module, site.place_at(address)),
        });
        let host = Level {
            name: None,
            line: self.line_of(module, self.lines_of(module).place_at(address)),
        };
        inlined.chain([host]).collect()
    }

    fn inlined_name(&self, id: u32) -> Option<String> {
        let read = || {
            let name = self.types.as_ref().map(|types| types.function_name(id));
            self.or_empty(name.transpose())
        };
        self.inlined_names
            .borrow_mut()
            .entry(id)
            .or_insert_with(read)
            .clone()
    }
}
