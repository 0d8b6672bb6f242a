//! V8 tells its functions apart by name, script, line and column.

use super::json::Node;
use hashbrown::HashMap;
use profscope_model::names::{anonymous_function, path_of_url};
use profscope_model::profile::{Builder, Function, FunctionId};

#[derive(Default)]
pub(in crate::formats) struct Functions {
    by_position: HashMap<(String, String, [u32; 2]), FunctionId>,
}

impl Functions {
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
            let script = path_of_url(&call.url);
            if script.contains(['/', '\\']) && !script.starts_with("node:") {
                out.take_companions();
            }
            let name = match &*call.function_name {
                "" => out.name(&anonymous_function(line, column)),
                name => out.name(name),
            };
            let file = out.path(&script);
            out.distinct_function(Function {
                name,
                file,
                line,
                column,
                ..Function::default()
            })
        })
    }
}
