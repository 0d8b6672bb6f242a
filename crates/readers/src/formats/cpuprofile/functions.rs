//! V8 tells its functions apart by name, script, line and column. A source map turns those into what was written.

use super::json::Node;
use super::url;
use hashbrown::HashMap;
use profscope_binaries::{Companions, Origin, SourceMaps};
use profscope_model::profile::{Builder, Function, FunctionId, Place};

pub(in crate::formats) struct Functions<'a> {
    by_position: HashMap<(String, String, [u32; 2]), FunctionId>,
    maps: SourceMaps<'a>,
}

impl<'a> Functions<'a> {
    pub fn new(companions: &'a Companions) -> Self {
        Self {
            by_position: HashMap::new(),
            maps: SourceMaps::new(companions),
        }
    }

    pub fn of(&mut self, node: &Node, out: &mut Builder) -> FunctionId {
        // A call frame counts lines and columns from 0, and the old, nested form from 1.
        let (call, first) = node
            .call_frame
            .as_deref()
            .map_or((node, 0), |call| (call, 1));
        let [line, column] = [call.line_number, call.column_number].map(|at| {
            at.and_then(|at| u32::try_from(i64::from(at) + first).ok())
                .unwrap_or(0)
        });
        let key = (call.function_name.clone(), call.url.clone(), [line, column]);
        *self.by_position.entry(key).or_insert_with(|| {
            let script = url::to_path(&call.url);
            if script.contains(['/', '\\']) && !script.starts_with("node:") {
                out.take_companions();
            }
            let origin = self
                .maps
                .function(&script, &call.function_name, line, column, out);
            let Origin {
                name,
                file,
                line,
                column,
            } = origin.unwrap_or(Origin {
                name: None,
                file: script,
                line,
                column,
            });
            let name = match name.as_deref().unwrap_or(&call.function_name) {
                "" if line > 0 => out.name(&format!("(anonymous {line}:{column})")),
                "" => out.name("(anonymous)"),
                name => out.name(name),
            };
            let file = out.path(&url::to_path(&file));
            out.distinct_function(Function {
                name,
                file,
                line,
                ..Function::default()
            })
        })
    }

    /// The place of a line of the node's script. Its line is 0 where a source map cannot tell.
    pub fn place(
        &mut self,
        node: &Node,
        function: FunctionId,
        line: u32,
        out: &mut Builder,
    ) -> Place {
        let (script, file) = (
            url::to_path(&node.call().url),
            out.profile().function(function).file,
        );
        let (file, line) = match self.maps.line(&script, line, out) {
            Some(origin) => (out.path(&url::to_path(&origin.file)), origin.line),
            None if self.maps.has_map(&script, out) => (file, 0),
            None => (file, line),
        };
        Place {
            file,
            line,
            address: 0,
        }
    }
}
