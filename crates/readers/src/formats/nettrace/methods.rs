//! Which method's code lies at an address.

use super::cursor::Cursor;
use hashbrown::HashMap;
use profscope_model::profile::{Builder, FunctionId};

/// One compilation of a method. The runtime compiles a hot method again, to another address.
struct Compilation {
    start: u64,
    size: u64,
    module: u64,
    /// `None` if different methods have lain here, as where generated code was freed.
    name: Option<String>,
}

#[derive(Default)]
pub(super) struct Methods {
    compilations: Vec<Compilation>,
    /// The path of each module, by its id.
    modules: HashMap<u64, String>,
    /// Without it, .NET's own methods have no names.
    pub has_rundown: bool,
}

impl Methods {
    pub fn count(&self) -> usize {
        self.compilations.len()
    }

    pub fn add_method(&mut self, payload: Cursor) -> Option<()> {
        let (mut numbers, mut texts) = (payload.at(8), payload.at(36));
        let (module, start, size) = (numbers.u64()?, numbers.u64()?, numbers.u32()?);
        let (class, method, signature) = (texts.text()?, texts.text()?, texts.text()?);
        // Two spaces part the return type from the parameters. The return type may have brackets of its own.
        let parameters = signature.rfind("  (").map(|at| at + 2);
        let parameters = parameters.or_else(|| signature.find('('));
        let dot = if class.is_empty() { "" } else { "." };
        let name = [
            class.as_str(),
            dot,
            &method,
            parameters.map_or("", |at| &signature[at..]),
        ];
        self.compilations.push(Compilation {
            start,
            size: size.into(),
            module,
            name: Some(name.concat()),
        });
        Some(())
    }

    pub fn add_module(&mut self, mut payload: Cursor) -> Option<()> {
        let path = payload.at(24).text()?;
        self.modules.insert(payload.u64()?, path);
        Some(())
    }

    /// Call it after the last method, and before any lookup.
    pub fn sort(&mut self) {
        self.compilations.sort_by_key(|each| each.start);
        self.compilations.dedup_by(|later, earlier| {
            let is_same_place = later.start == earlier.start;
            if is_same_place && later.name != earlier.name {
                earlier.name = None;
            }
            is_same_place
        });
    }

    /// `None` if no method is known at the address.
    pub fn function_at(&self, address: u64, out: &mut Builder) -> Option<FunctionId> {
        let after = self
            .compilations
            .partition_point(|each| each.start <= address);
        let compilation = self.compilations[..after].last()?;
        let name = compilation.name.as_ref()?;
        let module = self.modules.get(&compilation.module);
        (address - compilation.start < compilation.size)
            .then(|| out.function_named(name, "", module.map_or("", String::as_str)))
    }
}
