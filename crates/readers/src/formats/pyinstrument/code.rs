//! What one of pyinstrument's frames stands for.

use profscope_model::profile::{Builder, Frame, FrameCode, Function, PathId};

/// The file of the frame that names the thread.
const THREAD_FILE: &str = "<thread>";
/// The frames that are no code: the root that joins several threads, and the labels for a caller's own time.
const LABELS: [&str; 4] = ["[root]", "[self]", "[await]", "[out-of-context]"];

#[derive(Default)]
pub(super) struct Code {
    pub name: String,
    pub file: String,
    pub first_line: u32,
    /// The class of the method's `self` or `cls`. It is empty for a plain function.
    pub class: String,
}

/// What was seen of one call. A letter says which kind it is, and the value follows.
pub(super) enum Attribute<'a> {
    Class(&'a str),
    RunningLine(u32),
}

impl<'a> Attribute<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        match text.split_at_checked(1)? {
            ("c", class) => Some(Self::Class(class)),
            ("l", line) => line.parse().ok().map(Self::RunningLine),
            _ => None,
        }
    }
}

impl Code {
    /// An identifier is the name, the file and the first line, with NUL between them.
    pub fn of_identifier(identifier: &str) -> Self {
        let mut fields = identifier.split('\0');
        let mut next = || fields.next().unwrap_or_default();
        Self {
            name: next().into(),
            file: next().into(),
            first_line: next().parse().unwrap_or(0),
            class: String::new(),
        }
    }

    pub fn is_thread(&self) -> bool {
        self.file == THREAD_FILE
    }

    /// The frame of this code, still without a parent and a line. `None` for a thread, and for a label such as `[self]`.
    pub fn frame(&self, out: &mut Builder) -> Option<Frame> {
        if self.is_thread() || LABELS.contains(&&*self.name) {
            return None;
        }
        let name = match (&*self.class, &*self.name) {
            (_, "") => out.name("(unnamed)"),
            ("", name) => out.name(name),
            (class, name) => out.name(&format!("{class}.{name}")),
        };
        let file = out.path(&self.file);
        let function = out.function(Function {
            name,
            file,
            line: self.first_line,
            ..Function::default()
        });
        Some(Frame {
            parent: None,
            function,
            file: PathId::UNKNOWN,
            line: 0,
            code: FrameCode::UNKNOWN,
        })
    }
}

/// The frame as it runs a line of its function's file. Line 0 is unknown.
pub(super) fn in_line(frame: Frame, line: u32, out: &Builder) -> Frame {
    if line == 0 {
        return frame;
    }
    let file = out.profile().function(frame.function).file;
    Frame {
        file,
        line,
        ..frame
    }
}
