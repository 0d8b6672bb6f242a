//! From the locations of a sample to its frames, by what the file states and what its binaries add.

use super::tables::{Tables, broken, without_function_ids};
use hashbrown::HashMap;
use profscope_binaries::{BuildId, Companions, Locator, Role, Spot};
use profscope_model::profile::*;
use profscope_model::{Result, limits};
use profscope_pprof_messages::Location;

pub(super) struct Stacks<'a> {
    tables: &'a Tables<'a>,
    locator: Locator<'a>,
    /// Whether any address can be traced to a place in a file.
    has_mappings: bool,
    shown: InlinedCode,
    /// By the file's ids of function and mapping.
    functions: HashMap<(u64, u64), FunctionId>,
    /// By location: its frames, the outermost first, as yet without parents.
    locations: HashMap<u64, Vec<Frame>>,
    /// The innermost frame of a location that was entered from a frame.
    frames: HashMap<(Option<FrameId>, u64), Option<FrameId>>,
}

impl<'a> Stacks<'a> {
    pub fn new(tables: &'a Tables<'a>, companions: &'a Companions) -> Self {
        Self {
            tables,
            locator: Locator::new(companions, InlinedCode::OwnName),
            has_mappings: false,
            shown: companions
                .options
                .inlined_code
                .unwrap_or(InlinedCode::OwnName),
            functions: HashMap::new(),
            locations: HashMap::new(),
            frames: HashMap::new(),
        }
    }

    pub fn enter(
        &mut self,
        parent: Option<FrameId>,
        id: u64,
        out: &mut Builder,
    ) -> Result<FrameId> {
        if !self.locations.contains_key(&id) {
            let location = self.tables.locations.get(&id);
            let frames = self.frames_of(
                location.ok_or_else(|| broken("some of its locations are missing"))?,
                out,
            )?;
            self.locations.insert(id, frames);
        }
        let enter = |parent, frame: &Frame| Some(out.frame(Frame { parent, ..*frame }));
        let inner = *self
            .frames
            .entry((parent, id))
            .or_insert_with(|| self.locations[&id].iter().fold(parent, enter));
        limits::FRAMES.check(self.frames.len() as u64)?;
        out.check()
            .map(|()| inner.expect("every location has a frame"))
    }

    fn frames_of(&mut self, location: &Location, out: &mut Builder) -> Result<Vec<Frame>> {
        let mut stated = Vec::new();
        // The id 0 means no function, unless the writer has numbered its functions from 0.
        let counts_from_zero = self.tables.functions.contains_key(&0);
        for line in location
            .lines
            .iter()
            .rev()
            .filter(|line| line.function != 0 || counts_from_zero)
        {
            let function = self.function(line.function, location.mapping, out)?;
            stated.push(Frame {
                parent: None,
                function,
                file: out.profile().function(function).file,
                line: line.line.try_into().unwrap_or(0),
                code: FrameCode::UNKNOWN,
            });
        }
        let spots = self.spots(location, stated.is_empty(), out)?;
        let has_lines = stated.iter().any(|frame| frame.line > 0) || stated.len() > 1;
        if has_lines || !stated.is_empty() && spots.is_empty() {
            if self.shown == InlinedCode::HostName {
                stated.truncate(1);
            }
            let code = spots.last().map_or(FrameCode::UNKNOWN, |host| host.code);
            for (depth, frame) in stated.iter_mut().enumerate() {
                frame.code = if depth == 0 { code } else { code.inlined() };
            }
            return Ok(stated);
        }
        let object = self.object(location.mapping, out)?;
        let mut frame = |spot: &Spot| {
            let name = spot
                .name
                .unwrap_or_else(|| out.name(&format!("{:#x}", location.address)));
            spot.frame(out.function(Function {
                name,
                object,
                ..Function::default()
            }))
        };
        // The file may name a function and give no line.
        let mut stated_host = stated.first().map(|host| host.function);
        let spots = if spots.is_empty() {
            vec![Spot::default()]
        } else {
            spots
        };
        let frames = spots.iter().rev().map(|spot| {
            stated_host
                .take()
                .map_or_else(|| frame(spot), |host| spot.frame(host))
        });
        Ok(frames.collect())
    }

    /// Empty without a binary. A caller's address lies within its call already.
    fn spots(
        &mut self,
        location: &Location,
        needs_name: bool,
        out: &mut Builder,
    ) -> Result<Vec<Spot>> {
        let mapping = self.tables.mappings.get(&location.mapping);
        let Some(mapping) =
            mapping.filter(|mapping| (mapping.start..mapping.limit).contains(&location.address))
        else {
            return Ok(Vec::new());
        };
        let path = self.tables.text(mapping.file)?;
        if path.is_empty() {
            return Ok(Vec::new());
        }
        self.has_mappings = true;
        let build_id = self
            .tables
            .text(mapping.build_id)
            .ok()
            .and_then(|id| BuildId::from_hex(&id));
        let object = self.locator.object(&path, build_id);
        let offset = (location.address - mapping.start).wrapping_add(mapping.offset);
        let address = self.locator.address_at_offset(object, offset, out);
        let spots = address
            .map(|address| self.locator.spots(object, address, Role::Innermost, out))
            .unwrap_or_default();
        if needs_name && spots.last().is_none_or(|host| host.name.is_none()) {
            self.locator.lack_name(object);
        }
        Ok(spots)
    }

    fn function(&mut self, id: u64, mapping: u64, out: &mut Builder) -> Result<FunctionId> {
        if let Some(&function) = self.functions.get(&(id, mapping)) {
            return Ok(function);
        }
        let stated = self.tables.functions.get(&id).ok_or_else(|| {
            if self.tables.functions.contains_key(&0) {
                without_function_ids()
            } else {
                broken("some of its functions are missing")
            }
        })?;
        let names = [
            self.tables.text(stated.name)?,
            self.tables.text(stated.system_name)?,
        ];
        let name = out.name(
            names
                .iter()
                .find(|name| !name.is_empty())
                .map_or("[unknown]", |name| name),
        );
        let file = out.path(&self.tables.text(stated.file)?);
        let object = self.object(mapping, out)?;
        let function = out.function(Function {
            name,
            file,
            object,
            ..Function::default()
        });
        self.functions.insert((id, mapping), function);
        Ok(function)
    }

    fn object(&self, mapping: u64, out: &mut Builder) -> Result<PathId> {
        let name = self
            .tables
            .mappings
            .get(&mapping)
            .map_or(0, |mapping| mapping.file);
        Ok(out.path(&self.tables.text(name)?))
    }

    /// All costs must have been added.
    pub fn finish(self, out: &mut Builder) {
        if self.has_mappings {
            self.locator.finish(out);
        }
    }
}
