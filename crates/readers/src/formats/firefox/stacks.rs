//! From a row of the stack table to a frame, by way of the tables of frames, functions, resources and strings.

use super::libraries::Library;
use super::location::Location;
use super::tables::{Column, Table, Tables};
use profscope_model::names::{is_address, path_of_url};
use profscope_model::profile::{Builder, Frame, FrameCode, FrameId, Function, PathId};
use profscope_model::{Error, Result};

/// The bits of a function's `flags`, which say from version 73 on which of its cells mean anything.
const HAS_RESOURCE: usize = 1 << 2;
const HAS_SOURCE: usize = 1 << 3;
/// The type of a resource that is an executable or a library.
const LIBRARY: usize = 1;

fn damaged() -> Error {
    Error::new(
        "This Firefox profile is damaged: one of its tables refers to a row that is missing.",
    )
}

pub(super) struct Stacks<'a> {
    tables: &'a Tables,
    strings: &'a [String],
    sources: &'a Table,
    frame_rows: Column<'a>,
    prefixes: Column<'a>,
    /// From version 66 on: how many rows above a stack its parent is.
    prefix_offsets: Column<'a>,
    /// The frame for each row of the stack table, filled in when a sample first needs it.
    leaves: Vec<Option<FrameId>>,
    /// The parentless frame for each row of the frame table, filled in when a stack first needs it.
    frames: Vec<Option<Frame>>,
}

impl<'a> Stacks<'a> {
    /// `tables` are those that hold the stack table `stacks`: either a thread's own, or `shared` itself.
    pub fn new(tables: &'a Tables, stacks: &'a Table, shared: &'a Tables) -> Self {
        let frame_count = ["func", "location"].map(|name| tables.frames.column(name).length());
        Self {
            tables,
            strings: tables
                .strings
                .as_deref()
                .or(shared.strings.as_deref())
                .unwrap_or_default(),
            sources: &shared.sources,
            frame_rows: stacks.column("frame"),
            prefixes: stacks.column("prefix"),
            prefix_offsets: stacks.column("prefixOffset"),
            leaves: vec![None; stacks.column("frame").length()],
            frames: vec![None; frame_count[0].max(frame_count[1])],
        }
    }

    fn parent(&self, row: usize) -> Result<Option<usize>> {
        let parent = match self.prefix_offsets.index(row) {
            Some(0) => None,
            Some(offset) => Some(row.checked_sub(offset).ok_or_else(damaged)?),
            None => self.prefixes.index(row),
        };
        if parent >= Some(row) {
            Err(damaged())
        } else {
            Ok(parent)
        }
    }

    pub fn leaf(
        &mut self,
        row: usize,
        libraries: &[Library],
        out: &mut Builder,
    ) -> Result<Option<FrameId>> {
        let (mut new, mut next, mut leaf) = (Vec::new(), Some(row), None);
        while let Some(row) = next {
            leaf = *self.leaves.get(row).ok_or_else(damaged)?;
            if leaf.is_some() {
                break;
            }
            new.push(row);
            next = self.parent(row)?;
        }
        for row in new.into_iter().rev() {
            let frame = self
                .frame_rows
                .index(row)
                .and_then(|frame| self.frame(frame, libraries, out));
            leaf = Some(out.frame(Frame {
                parent: leaf,
                ..frame.ok_or_else(damaged)?
            }));
            self.leaves[row] = leaf;
        }
        Ok(leaf)
    }

    fn frame(&mut self, row: usize, libraries: &[Library], out: &mut Builder) -> Option<Frame> {
        if self.frames.get(row)?.is_none() {
            self.frames[row] = Some(Frame {
                code: self.code(row, libraries, out).unwrap_or_default(),
                ..self.new_frame(row, out)?
            });
        }
        self.frames[row]
    }

    /// Records a frame's address for later naming, but only if its function has an address in place of a name.
    fn code(&self, row: usize, libraries: &[Library], out: &mut Builder) -> Option<FrameCode> {
        let Tables {
            frames,
            functions,
            resources,
            ..
        } = self.tables;
        let function = frames.column("func").index(row)?;
        self.strings
            .get(functions.column("name").index(function)?)
            .filter(|name| is_address(name))?;
        let of_resource = || {
            resources
                .column("lib")
                .index(functions.column("resource").index(function)?)
        };
        let library = frames.column("lib").index(row).or_else(of_resource)?;
        let distance = frames.column("address").index(row)? as u64;
        Some(libraries.get(library)?.code_at(distance, out))
    }

    fn new_frame(&self, row: usize, out: &mut Builder) -> Option<Frame> {
        let Tables {
            frames,
            functions,
            resources,
            ..
        } = self.tables;
        let text = |table: &Table, column, row| {
            self.strings
                .get(table.column(column).index(row)?)
                .map(String::as_str)
        };
        let Location {
            name,
            file,
            first_line,
            library,
        } = match frames.column("func").index(row) {
            Some(function) => {
                let flags = functions
                    .column("flags")
                    .index(function)
                    .unwrap_or(usize::MAX);
                let cell = |column, flag| {
                    functions
                        .column(column)
                        .index(function)
                        .filter(|_| flags & flag != 0)
                };
                let source = cell("source", HAS_SOURCE)
                    .and_then(|source| text(self.sources, "filename", source));
                let library = cell("resource", HAS_RESOURCE)
                    .filter(|&row| resources.column("type").index(row) == Some(LIBRARY));
                Location {
                    name: text(functions, "name", function)?,
                    file: source
                        .or(text(functions, "fileName", function))
                        .unwrap_or_default(),
                    first_line: functions.column("lineNumber").index(function).unwrap_or(0) as u32,
                    library: library
                        .and_then(|library| text(resources, "name", library))
                        .unwrap_or_default(),
                }
            }
            None => Location::parse(text(frames, "location", row)?),
        };
        let file = path_of_url(file);
        let function = Function {
            name: out.name(name),
            file: out.path(&file),
            object: out.path(library),
            line: first_line,
            ..Function::default()
        };
        let line = frames
            .column("line")
            .index(row)
            .filter(|_| !file.is_empty())
            .unwrap_or(0) as u32;
        Some(Frame {
            parent: None,
            function: out.function(function),
            file: if line > 0 {
                out.path(&file)
            } else {
                PathId::UNKNOWN
            },
            line,
            code: FrameCode::UNKNOWN,
        })
    }
}
