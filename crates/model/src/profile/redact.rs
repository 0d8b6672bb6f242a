//! Removes private text from a profile. Only texts change: ids stay, so all costs and all structure stay too.

use super::{
    Backdrop, CounterKind, Function, Label, MarkerKind, Notes, Profile, RunOrder, Strings, Thread,
};
use crate::names::{self, ParsedName};
use hashbrown::HashMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Redaction {
    /// Removes directories, the queries of addresses, command lines, process ids, the names of threads, the values of
    /// labels, the names that a program gave to markers and counters, skipped text and disassembly.
    Paths,
    /// Also replaces the names of functions, files and objects, and the keys of labels, by pseudonyms.
    Names,
}

/// One redactor gives a name the same pseudonym in every profile that it sees.
pub struct Redactor {
    level: Redaction,
    pseudonyms: HashMap<(&'static str, String), usize>,
    counts: HashMap<&'static str, usize>,
}

impl Redactor {
    pub fn new(level: Redaction) -> Self {
        Self {
            level,
            pseudonyms: HashMap::new(),
            counts: HashMap::new(),
        }
    }

    pub fn redact(&mut self, profile: &mut Profile) {
        let kind_of_order = profile
            .series
            .map_or(RunOrder::Given, |series| series.order);
        let (mut order, is_arbitrary) = (
            profile.runs_in(kind_of_order),
            profile.is_arbitrary(kind_of_order),
        );
        order.extend(profile.pooled_runs());
        // Every field is named, so that a new one does not compile until it is decided whether it is private.
        let Profile {
            names,
            paths,
            functions,
            parts,
            threads,
            processes,
            runs,
            series,
            labels,
            notes,
            capabilities,
            disassemblies,
            format: _,
            events: _,
            preferred_event: _,
            formulas: _,
            edges: _,
            frames: _,
            // Only a profile whose addresses are named is shown, and that has no objects left.
            addresses: _,
            timeline,
            clock: _,
            preferred_part: _,
        } = profile;
        redact_notes(notes);
        disassemblies.clear();
        // A comparison pairs threads by name. So equal names must get equal pseudonyms, and different names different
        // ones.
        for (thread, number) in threads.iter_mut().zip(1..) {
            *thread = Thread {
                name: self.thread_pseudonym(&thread.name),
                id: Some(number),
                process: thread.process,
            };
        }
        // The runs are numbered in their order, which then outlasts their names and times.
        for (id, number) in order.into_iter().zip(1..) {
            let run = &mut runs[id.index()];
            if !run.name.is_empty() {
                run.name = format!("Run {number}");
            }
            (run.recorded_at, run.modified_at) = (None, None);
            redact_notes(&mut run.notes);
        }
        if let Some(series) = series {
            (series.order, series.hides_arbitrary_order) = (RunOrder::Name, is_arbitrary);
        }
        for (index, part) in parts.iter_mut().enumerate() {
            part.label = match part.thread.map(|thread| thread.index()) {
                _ if capabilities.snapshots => format!("Snapshot {index}"),
                _ if part.label.is_empty() && runs.len() > 1 => String::new(),
                Some(thread) => format!("{} {}", threads[thread].name, thread + 1),
                None => format!("Part {}", index + 1),
            };
        }
        for (process, number) in processes.iter_mut().zip(1..) {
            process.title = format!("Process {number}");
        }
        for label in &mut labels.list {
            self.redact_label(label);
        }
        for backdrop in timeline
            .iter_mut()
            .flat_map(|timeline| &mut timeline.backdrops)
        {
            self.redact_backdrop(backdrop);
        }
        *names = only_those_of(functions, names);
        if self.level == Redaction::Paths {
            *names = map_keeping_distinct(names, names::name_without_private_parts);
            *paths = map_keeping_distinct(paths, names::path_without_private_parts);
            return;
        }
        *names = names.map(|name| self.function_pseudonym(name, capabilities.context_suffixes));
        let mut kinds = vec!["file"; paths.count()];
        for function in functions {
            kinds[function.object.index()] = "object";
            kinds[function.application.index()] = "object";
        }
        let mut kinds = kinds.into_iter().skip(1);
        *paths = paths.map(|path| self.pseudonym(kinds.next().unwrap_or("file"), path));
    }

    /// A label's value is data, such as a customer or an address, so it is always replaced. Its key is written in the
    /// program, so it is replaced only when function names are.
    fn redact_label(&mut self, Label { key, value }: &mut Label) {
        if !value.is_empty() {
            *value = self.pseudonym("value", value);
        }
        if self.level == Redaction::Names {
            *key = self.pseudonym("key", key);
        }
    }

    /// A program may put data into these names, such as the address that it fetches.
    fn redact_backdrop(&mut self, backdrop: &mut Backdrop) {
        let spans = backdrop
            .marker_rows
            .iter_mut()
            .filter(|row| row.kind == MarkerKind::Span);
        for name in spans.flat_map(|row| &mut row.names) {
            *name = self.pseudonym("span", name);
        }
        for counter in &mut backdrop.counters {
            if let CounterKind::Named(name) = &mut counter.kind {
                *name = self.pseudonym("counter", name);
            }
        }
    }

    fn pseudonym(&mut self, kind: &'static str, text: &str) -> String {
        format!("{kind}{}", self.number(kind, text))
    }

    /// Texts of one kind are numbered from 1 as they come.
    fn number(&mut self, kind: &'static str, text: &str) -> usize {
        let count = self.counts.entry(kind).or_default();
        *self
            .pseudonyms
            .entry((kind, text.into()))
            .or_insert_with(|| {
                *count += 1;
                *count
            })
    }

    /// The threads of a pool differ only in a number at the end of their names. So do their pseudonyms, and no others:
    /// `main` becomes `threadA`, and `worker-7` becomes `threadB1`.
    fn thread_pseudonym(&mut self, name: &str) -> String {
        let pool = names::pool_name(name);
        let pseudonym = format!("thread{}", in_letters(self.number("pool", pool)));
        match &name[pool.len()..] {
            "" => pseudonym,
            member => format!("{pseudonym}{}", self.number("member", member)),
        }
    }

    /// A pseudonym that keeps what grouping and the joining of recursion levels need: the scope and Valgrind's
    /// suffixes. For example, `Cart::add'2` becomes `scope1::function1'2`.
    fn function_pseudonym(&mut self, name: &str, has_suffixes: bool) -> String {
        let pieces = if has_suffixes {
            names::context_pieces(name).collect()
        } else {
            vec![name]
        };
        let piece = |(index, piece): (usize, &str)| {
            if index > 0 && names::is_depth(piece) {
                return piece.into();
            }
            match ParsedName::new(&names::demangled(piece)).class() {
                Some(class) => {
                    let class = self.pseudonym("scope", &class);
                    format!("{class}::{}", self.pseudonym("function", piece))
                }
                None => self.pseudonym("function", piece),
            }
        };
        pieces
            .into_iter()
            .enumerate()
            .map(piece)
            .collect::<Vec<_>>()
            .join("'")
    }
}

fn redact_notes(notes: &mut Notes) {
    notes.facts.retain(|fact| !fact.private);
    notes.skipped.clear();
    notes.companions = Default::default();
}

/// Blanks the names that no function uses. A reader may have interned text that turned out to name no function, such as
/// a line that it skipped, and that text may be private.
fn only_those_of(functions: &[Function], names: &Strings) -> Strings {
    let mut is_used = vec![false; names.count()];
    for function in functions {
        is_used[function.name.index()] = true;
    }
    let mut kept = Strings::default();
    for (name, is_used) in names.iter().zip(is_used).skip(1) {
        kept.push(if is_used { name } else { "" });
    }
    kept
}

/// Applies `change` to each text, and numbers the results that collide: `a.c`, `a.c (2)`. Texts that differed must
/// still differ, because an export tells functions apart by their texts.
fn map_keeping_distinct(strings: &Strings, change: impl Fn(&str) -> String) -> Strings {
    let mut uses = HashMap::new();
    strings.map(|text| {
        let changed = change(text);
        match *uses
            .entry(changed.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1u32)
        {
            1 => changed,
            count => format!("{changed} ({count})"),
        }
    })
}

/// A number from 1 on, as a spreadsheet names its columns: 1 is `A`, and 27 is `AA`.
fn in_letters(number: usize) -> String {
    match number.checked_sub(1) {
        Some(before) => format!(
            "{}{}",
            in_letters(before / 26),
            char::from(b'A' + (before % 26) as u8)
        ),
        None => String::new(),
    }
}
