//! From the stack traces of a chunk to frames, and from its methods to functions.

use super::chunk::{Chunk, Value};
use crate::common::fields::is_digits;
use hashbrown::HashMap;
use profscope_model::profile::{Builder, Frame, FrameCode, FrameId, FunctionId, PathId};

const UNKNOWN: &str = "[unknown]";
/// The descriptor that async-profiler gives to native code, whose class is then its library.
const NATIVE_DESCRIPTOR: &str = "()L;";
/// async-profiler can be told to put a frame of this name in place of those that it cuts.
const CUT_MARK: &str = "truncated";
const CUT_BY_JDK: &str = "Deep stacks are cut, so outer functions may cost more than is shown. Add -XX:FlightRecorderOptions:stackdepth=1024.";
const CUT_BY_ASYNC_PROFILER: &str = "Deep stacks are cut, so outer functions may cost more than is shown. Raise async-profiler's -j.";

pub(super) struct Stacks<'a, 'b> {
    chunk: &'b Chunk<'a>,
    most_frames: Option<usize>,
    /// `leaves` caches stacks and `functions` caches methods, each by the key of its constant.
    leaves: HashMap<u64, Option<FrameId>>,
    functions: HashMap<u64, FunctionId>,
}

impl<'a, 'b> Stacks<'a, 'b> {
    pub fn new(chunk: &'b Chunk<'a>, most_frames: Option<usize>) -> Self {
        Self {
            chunk,
            most_frames,
            leaves: HashMap::new(),
            functions: HashMap::new(),
        }
    }

    /// The innermost frame of an event's stack.
    pub fn leaf(&mut self, event: Value<'a>, out: &mut Builder) -> Option<FrameId> {
        let stack = self.chunk.field(event, "stackTrace")?;
        if let Some(&leaf) = self.leaves.get(&stack.key?) {
            return leaf;
        }
        let frames = self.chunk.items(stack, "frames").unwrap_or_default();
        if let Some(warning) = self.warning_of_cut(stack, &frames) {
            out.mark_stacks_as_cut();
            out.warn_file(warning);
        }
        let hooks = frames
            .iter()
            .take_while(|&&frame| self.is_hook(frame))
            .count();
        let mut leaf = None;
        for &frame in frames[hooks..].iter().rev() {
            leaf = Some(self.frame(frame, leaf, out));
        }
        self.leaves.insert(stack.key?, leaf);
        leaf
    }

    /// Whether the frame is one of async-profiler's hooks for `malloc` and its like. They are the innermost frame of
    /// every such sample, and would get all the self cost.
    fn is_hook(&self, frame: Value<'a>) -> bool {
        let chunk = self.chunk;
        let is_hook = || {
            let method = chunk.field(frame, "method")?;
            let library = || chunk.text(chunk.field(method, "type")?, "name");
            Some(
                chunk.text(method, "name")?.ends_with("_hook")
                    && library()?.contains("asyncProfiler"),
            )
        };
        is_hook() == Some(true)
    }

    fn warning_of_cut(&self, stack: Value<'a>, frames: &[Value<'a>]) -> Option<&'static str> {
        if self.chunk.number(stack, "truncated") == Some(1) {
            return Some(CUT_BY_JDK);
        }
        let most_frames = self.most_frames?;
        let outermost = self.chunk.field(*frames.last()?, "method")?;
        let is_marked = self.chunk.text(outermost, "name")? == CUT_MARK;
        (is_marked || frames.len() >= most_frames).then_some(CUT_BY_ASYNC_PROFILER)
    }

    fn frame(&mut self, frame: Value<'a>, parent: Option<FrameId>, out: &mut Builder) -> FrameId {
        let chunk = self.chunk;
        let method = chunk.field(frame, "method");
        let function = match method.and_then(|method| Some((method, method.key?))) {
            Some((method, key)) => {
                let known = self.functions.entry(key);
                *known.or_insert_with(|| function(chunk, method, out))
            }
            None => out.function_named(UNKNOWN, "", ""),
        };
        let file = out.profile().function(function).file;
        let (file, line) = chunk
            .number(frame, "lineNumber")
            .and_then(|line| u32::try_from(line as i32).ok())
            .filter(|&line| line > 0 && file != PathId::UNKNOWN)
            .map_or((PathId::UNKNOWN, 0), |line| (file, line));
        out.frame(Frame {
            parent,
            function,
            file,
            line,
            code: FrameCode::UNKNOWN,
        })
    }
}

/// A recording names no source files. Java's rule is that a class is in the file of its outermost class.
fn function<'a>(chunk: &Chunk<'a>, method: Value<'a>, out: &mut Builder) -> FunctionId {
    let name = chunk.text(method, "name").unwrap_or_else(|| UNKNOWN.into());
    let descriptor = chunk.text(method, "descriptor").unwrap_or_default();
    let class = chunk
        .field(method, "type")
        .and_then(|class| chunk.text(class, "name"))
        .unwrap_or_default();
    let is_library = class.ends_with(".so") || class.contains(".so.") || class.ends_with(".dylib");
    if class.is_empty() || is_library || descriptor == NATIVE_DESCRIPTOR {
        return out.function_named(&name, "", &class);
    }
    // The JVM makes a hidden class for each shape of a call. They are one function to a programmer.
    let (class, parameters) = match name_of_hidden_class(&class) {
        Some(shared_name) => (shared_name, None),
        None => (&*class, parameters(&descriptor)),
    };
    let outermost = class.split('$').next().unwrap_or_default();
    let parameters = parameters.map(|list| format!("({list})"));
    out.function_named(
        &format!(
            "{}.{name}{}",
            class.replace('/', "."),
            parameters.unwrap_or_default()
        ),
        &format!("{}.java", outermost.replace('.', "/")),
        "",
    )
}

/// Returns a hidden class's name without the address and numbers that differ from run to run, as in
/// `Shop$$Lambda$14+0x0000000800c03000.4711` and `java/lang/invoke/LambdaForm$MH/4711`. `None` for any other class.
fn name_of_hidden_class(class: &str) -> Option<&str> {
    const LAMBDA: &str = "$$Lambda";
    if let Some(start) = class.find(LAMBDA) {
        return Some(&class[..start + LAMBDA.len()]);
    }
    let starts_number = |&at: &usize| {
        let rest = &class[at + 1..];
        rest.starts_with("0x") || is_digits(rest)
    };
    let mut separators = class.match_indices(['+', '.', '/']).map(|(at, _)| at);
    separators.find(starts_number).map(|end| &class[..end])
}

/// `int, String[]` for `(I[Ljava/lang/String;)V`, as in section 4.3 of the JVM's specification.
fn parameters(descriptor: &str) -> Option<String> {
    let (mut rest, _) = descriptor.strip_prefix('(')?.split_once(')')?;
    let mut types = Vec::new();
    while !rest.is_empty() {
        let element = rest.trim_start_matches('[');
        let dimensions = rest.len() - element.len();
        let letter;
        (letter, rest) = element.split_at_checked(1)?;
        let name = match letter {
            "B" => "byte",
            "C" => "char",
            "D" => "double",
            "F" => "float",
            "I" => "int",
            "J" => "long",
            "S" => "short",
            "Z" => "boolean",
            "L" => {
                let class;
                (class, rest) = rest.split_once(';')?;
                class.rsplit('/').next()?
            }
            _ => return None,
        };
        types.push([name, &"[]".repeat(dimensions)].concat());
    }
    Some(types.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_classes_lose_what_each_version_of_java_appends() {
        for class in [
            "java/lang/invoke/LambdaForm$MH/1807837413",
            "java/lang/invoke/LambdaForm$MH.1807837413",
            "java/lang/invoke/LambdaForm$MH+0x00007f3c5c00a400.1807837413",
            "java/lang/invoke/LambdaForm$MH.0x000000007f0c1400",
        ] {
            assert_eq!(
                name_of_hidden_class(class),
                Some("java/lang/invoke/LambdaForm$MH")
            );
        }
        assert_eq!(
            name_of_hidden_class("Till$$Lambda$14/0x0800c0"),
            Some("Till$$Lambda")
        );
        assert_eq!(name_of_hidden_class("shop/v2/Till$1"), None);
    }

    #[test]
    fn parameters_read_as_in_the_source() {
        assert_eq!(parameters("()V").unwrap(), "");
        assert_eq!(
            parameters("(J[[ILjava/util/Map$Entry;Z)I").unwrap(),
            "long, int[][], Map$Entry, boolean"
        );
        assert_eq!(parameters("(Lcut"), None);
    }
}
