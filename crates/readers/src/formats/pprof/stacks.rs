//! From the locations of a sample to its frames. A location has one frame for each function that was inlined there.

use super::tables::{Tables, broken, without_function_ids};
use hashbrown::HashMap;
use profscope_model::profile::{self, *};
use profscope_model::{Result, limits};
use profscope_pprof_messages::Location;

pub(super) struct Stacks<'a> {
    tables: &'a Tables<'a>,
    /// The function for each pair of the file's function id and mapping id.
    functions: HashMap<(u64, u64), FunctionId>,
    /// By location: its frames, the outermost first, as yet without parents.
    locations: HashMap<u64, Vec<Frame>>,
    /// For a parent frame and a location id, the innermost frame of that location under that parent.
    frames: HashMap<(Option<FrameId>, u64), Option<FrameId>>,
}

impl<'a> Stacks<'a> {
    pub fn new(tables: &'a Tables<'a>) -> Self {
        Self {
            tables,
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
        let known = match &stated[..] {
            [] => Stated::Nothing,
            [only] if only.line == 0 => Stated::Name,
            _ => Stated::Lines,
        };
        if stated.is_empty() {
            let function = Function {
                object: self.object(location.mapping, out)?,
                name: out.name(&format!("{:#x}", location.address)),
                ..Function::default()
            };
            stated.push(Frame {
                parent: None,
                function: out.function(function),
                file: PathId::UNKNOWN,
                line: 0,
                code: FrameCode::UNKNOWN,
            });
        }
        let code = self.code(location, known, out)?;
        for (depth, frame) in stated.iter_mut().enumerate() {
            frame.code = if depth == 0 { code } else { code.inlined() };
        }
        Ok(stated)
    }

    /// A location outside any mapping gets a code too, since only that tells inlined frames from others.
    fn code(&self, location: &Location, stated: Stated, out: &mut Builder) -> Result<FrameCode> {
        let mut recorded = RecordedAddress {
            object: None,
            address: Address::FileOffset(0),
            // In pprof, a caller's address already points into its call instruction, so it needs no adjustment.
            role: Role::Innermost,
            stated,
            usual_inlining: InlinedCode::OwnName,
        };
        if let Some(mapping) = self.tables.mappings.get(&location.mapping)
            && (mapping.start..mapping.limit).contains(&location.address)
            && let path = self.tables.text(mapping.file)?
            && !path.is_empty()
        {
            out.take_companions();
            let build_id = self.tables.text(mapping.build_id).ok();
            let build_id = build_id.and_then(|id| BuildId::from_hex(&id));
            let offset = (location.address - mapping.start).wrapping_add(mapping.offset);
            recorded.object = Some(out.object(Object::file(&path, build_id)));
            recorded.address = Address::FileOffset(offset);
        }
        Ok(out.location(profile::Location::Recorded(recorded)))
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
}
