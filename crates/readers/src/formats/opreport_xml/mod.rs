//! `opreport --xml`. Names come after the counts, so the document is read whole before anything is built.
//!
//! The schema is `doc/opreport.xsd` of OProfile: <https://oprofile.sourceforge.io/>

mod document;

use super::opreport::{add_events, describe_capabilities, warn_of_missing_rows};
use crate::common::reader::{Entry, Head, LineReader, Reader};
use document::{Count, Document, Role, Symbol};
use hashbrown::{HashMap, HashSet};
use profscope_model::profile::{
    Builder, Function, FunctionId, PartKind, PathId, Place, Site, SiteKind,
};
use profscope_model::{Result, limits};

pub(super) const ENTRY: Entry = Entry {
    format: &super::opreport::FORMAT,
    listed_as: &[],
    probe,
    reader: Reader::Lines(|| Box::new(Xml::default())),
};

fn probe(head: &Head) -> bool {
    root(head.text).is_some()
}

/// Where the document starts, after any messages of opreport's.
fn root(text: &str) -> Option<usize> {
    let is_ours = |at: &usize| {
        text[at + 1..]
            .split(['<', '>'])
            .next()
            .is_some_and(|tag| tag.contains("schemaversion="))
    };
    text.match_indices("<profile")
        .map(|(at, _)| at)
        .find(is_ours)
}

#[derive(Default)]
struct Xml {
    text: String,
}

impl LineReader for Xml {
    fn line(&mut self, line: &[u8], _: &mut Builder) -> Result<()> {
        self.text.extend([&String::from_utf8_lossy(line), "\n"]);
        limits::WHOLE_FILE_BYTES.check(self.text.len() as u64)
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        let start = root(&self.text).unwrap_or(0);
        out.line = 0;
        for line in self.text[..start].lines() {
            out.line += 1;
            if !line.trim_start().starts_with("<?xml") {
                out.skip(line);
            }
        }
        out.line = 1 + self.text[..start].matches('\n').count() as u64;
        let mut document = Document::read(&self.text[start..], out)?;
        out.line = 0;
        add_events(&document.counters, out)?;
        let symbols = std::mem::take(&mut document.symbols);
        Converter {
            document,
            ..Converter::default()
        }
        .build(&symbols, out);
        Ok(())
    }
}

#[derive(Default)]
struct Converter {
    document: Document,
    /// By application, image and symbol.
    functions: HashMap<(PathId, PathId, u64), FunctionId>,
    /// By application and symbol: callers and callees need not say which image they are in.
    anywhere: HashMap<(PathId, u64), FunctionId>,
    parts: HashMap<(Option<u64>, Option<u64>), usize>,
}

impl Converter {
    fn build(mut self, symbols: &[Symbol], out: &mut Builder) {
        let mut shown = 0i64;
        let mut owners = Vec::new();
        for symbol in symbols.iter().filter(|symbol| symbol.role == Role::Itself) {
            let function = self.function(symbol, out);
            owners.push(function);
            for count in &symbol.counts {
                let costs = self.costs(symbol.thread, count, out);
                out.add_self_cost(function, &costs);
                shown = shown.saturating_add(count.samples);
            }
            self.add_sites(function, symbol, out);
        }
        let mut seen = HashSet::new();
        for symbol in symbols {
            let (Role::Caller(owner) | Role::Callee(owner)) = symbol.role else {
                continue;
            };
            let known = self.anywhere.get(&(symbol.application, symbol.id)).copied();
            let other = known.unwrap_or_else(|| self.function(symbol, out));
            let owner = owners[owner];
            let (caller, callee) = if matches!(symbol.role, Role::Caller(_)) {
                (other, owner)
            } else {
                (owner, other)
            };
            if seen.insert((caller, callee, symbol.thread)) {
                for count in &symbol.counts {
                    let costs = self.costs(symbol.thread, count, out);
                    out.add_edge(caller, callee, 0, Some(&costs));
                }
            }
        }
        describe_capabilities(!seen.is_empty(), out);
        if self.document.total > shown {
            warn_of_missing_rows(shown, self.document.total, out);
        }
    }

    fn function(&mut self, symbol: &Symbol, out: &mut Builder) -> FunctionId {
        let id = *self.functions.entry((symbol.application, symbol.object, symbol.id)).or_insert_with(|| {
            let (name, file) = match self.document.names.get(&symbol.id) {
                Some(&(name, place)) => (name, place.file),
                None => {
                    out.warn_file_incomplete("The table of symbols lacks some names, so those functions are numbered.");
                    (out.name(&format!("(symbol {})", symbol.id)), PathId::UNKNOWN)
                }
            };
            let Symbol { object, application, .. } = *symbol;
            out.distinct_function(Function { name, file, object, application, ..Function::default() })
        });
        self.anywhere
            .entry((symbol.application, symbol.id))
            .or_insert(id);
        id
    }

    /// Returns the count as costs by event, and makes the count's part the current one.
    fn costs(&mut self, thread: Option<u64>, count: &Count, out: &mut Builder) -> Vec<i64> {
        let part = *self
            .parts
            .entry((thread, count.class.cpu))
            .or_insert_with(|| {
                let labels = [
                    thread.map(|id| format!("Thread {id}")),
                    count.class.cpu.map(|id| format!("CPU {id}")),
                ];
                let kind = match (thread, count.class.cpu) {
                    (Some(_), _) => PartKind::NumberedThread,
                    (None, Some(_)) => PartKind::Cpu,
                    (None, None) => PartKind::Run,
                };
                out.start_part(
                    kind,
                    labels.into_iter().flatten().collect::<Vec<_>>().join(", "),
                )
            });
        out.resume_part(part);
        let mut costs = vec![0; count.class.event];
        costs.push(count.samples);
        costs
    }

    /// Details are used only if they add up to the symbol's samples.
    fn add_sites(&mut self, function: FunctionId, symbol: &Symbol, out: &mut Builder) {
        let start = self
            .document
            .names
            .get(&symbol.id)
            .map_or(Place::default(), |named| named.1);
        let range = symbol
            .details
            .filter(|(low, high)| low <= high)
            .map(|(low, high)| (symbol.id, low)..=(symbol.id, high));
        let details = range
            .into_iter()
            .flat_map(|range| self.document.details.range(range).map(|(&key, _)| key));
        let keys: Vec<_> = details.collect();
        let mut sites: Vec<_> = keys
            .iter()
            .filter_map(|key| self.document.details.remove(key))
            .collect();
        let sum = |counts: &[Count]| {
            counts
                .iter()
                .map(|count| i128::from(count.samples))
                .sum::<i128>()
        };
        if sites.iter().map(|site| sum(&site.1)).sum::<i128>() != sum(&symbol.counts) {
            sites = Vec::from_iter((start.line > 0).then(|| (start, symbol.counts.clone())));
        }
        for (mut place, counts) in sites {
            // Some versions write an offset from the symbol, others the address.
            if place.address < start.address {
                place.address = place.address.saturating_add(start.address);
            }
            if place.file == PathId::UNKNOWN {
                place.file = start.file;
            }
            for count in &counts {
                let costs = self.costs(symbol.thread, count, out);
                out.add_site(
                    &Site {
                        function,
                        place,
                        kind: SiteKind::SelfCost,
                    },
                    &costs,
                );
            }
        }
    }
}
