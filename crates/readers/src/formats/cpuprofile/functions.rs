//! V8 tells its functions apart by name, script, line and column.

use super::json::Node;
use super::url;
use hashbrown::HashMap;
use profscope_model::profile::{Builder, Function, FunctionId, NameId};

#[derive(Default)]
pub(in crate::formats) struct Functions {
    by_position: HashMap<(NameId, String, [i64; 2]), FunctionId>,
}

impl Functions {
    pub fn of(&mut self, node: &Node, out: &mut Builder) -> FunctionId {
        // A call frame counts lines and columns from 0, and the old, nested form from 1.
        let (call, first) = node
            .call_frame
            .as_deref()
            .map_or((node, 0), |call| (call, 1));
        let [line, column] = [call.line_number, call.column_number]
            .map(|at| at.map_or(0, |at| i64::from(at) + first));
        let name = match call.function_name.as_str() {
            "" if line > 0 => out.name(&format!("(anonymous {line}:{column})")),
            "" => out.name("(anonymous)"),
            name => out.name(name),
        };
        *self
            .by_position
            .entry((name, call.url.clone(), [line, column]))
            .or_insert_with(|| {
                let file = out.path(&url::to_path(&call.url));
                out.distinct_function(Function {
                    name,
                    file,
                    ..Function::default()
                })
            })
    }
}
