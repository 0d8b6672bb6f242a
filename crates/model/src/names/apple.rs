//! The names of Swift and Objective-C, as Instruments and `sample` write them.

use super::parse::ParsedName;
use super::provenance::is_listed;
use super::segments::Segment;

/// The words that Swift's demangler puts before a function for its copies and pieces.
const VARIANTS: [&str; 7] = [
    "specialized ",
    "merged ",
    "static ",
    "@objc ",
    "@nonobjc ",
    "partial apply for ",
    "protocol witness for ",
];
/// No real name has more prefixes than this, and each costs a pass over the name.
const MOST_PREFIXES: usize = 32;
const ACCESSORS: [&str; 6] = [
    ".getter", ".setter", ".modify", ".read", ".didset", ".willset",
];

/// The types and protocols of Swift's library, whose generic code is compiled into the program that uses it.
const SWIFT_LIBRARY: &str = "Array ArraySlice BidirectionalCollection BinaryInteger Character ClosedRange Collection \
    ContiguousArray Dictionary FixedWidthInteger Hasher IndexingIterator MutableCollection Optional RandomAccessCollection \
    Range RangeReplaceableCollection Sequence Set String StringProtocol Substring Swift UnsafeBufferPointer \
    UnsafeMutableBufferPointer UnsafeMutablePointer UnsafeMutableRawPointer UnsafePointer UnsafeRawPointer";
/// How the functions of Apple's runtimes start. A Deep Copy names no libraries, so only these tell.
const RUNTIME_PREFIXES: [&str; 18] = [
    "swift_",
    "_swift_",
    "objc_",
    "_objc_",
    "_dispatch_",
    "DYLD-STUB$$",
    "mach_absolute_time",
    "mach_msg",
    "_kernelrpc_",
    "_platform_",
    "_pthread_",
    "_os_",
    "_malloc_zone_",
    "szone_",
    "nanov2_",
    "tiny_malloc_",
    "small_malloc_",
    "outlined ",
];
const RUNTIME_NAMESPACES: [&str; 3] = ["dyld3", "dyld4", "mach_o"];
/// How the classes of Apple's frameworks start: Foundation, AppKit, UIKit, Core Foundation and Core Animation.
const FRAMEWORK_PREFIXES: [&str; 4] = ["NS", "UI", "CF", "CA"];

/// `-[Shop(Sales) priceOf:]`, or a block in it: `__21-[Shop priceOf:]_block_invoke_2`.
pub(super) fn objective_c(name: &str) -> Option<ParsedName<'_>> {
    let method = name.strip_prefix("__").map_or(name, |rest| {
        rest.trim_start_matches(|c: char| c.is_ascii_digit())
    });
    let inside = method.strip_prefix(['-', '+'])?.strip_prefix('[')?;
    let (inside, rest) = inside.split_once(']')?;
    let (class, selector) = inside
        .split_once(' ')
        .filter(|(_, selector)| !selector.is_empty())?;
    let (class, category) = class.split_at(class.find('(').unwrap_or(class.len()));
    let closure = match rest.strip_prefix("_block_invoke") {
        Some(number) => format!(" {{block{}}}", number.replace('_', "#")),
        None => rest.is_empty().then(String::new)?,
    };
    Some(ParsedName {
        // This tells a class method from an instance method of the same name.
        implements: &method[..1],
        scopes: vec![Segment {
            name: class,
            arguments: category,
            separator: " ",
        }],
        own: Segment {
            name: selector,
            ..Segment::default()
        },
        closure,
        ..ParsedName::default()
    })
}

/// Swift lists only the labels of a function's parameters, each with a colon. Other languages' names and the free text of a
/// trace's spans rarely end like that.
fn has_form_of_swift(text: &str) -> bool {
    let ends_with_any = |endings: &[&str]| endings.iter().any(|ending| text.ends_with(ending));
    ends_with_any(&[":)", "()", "deinit"])
        || ends_with_any(&ACCESSORS)
        || text.contains("closure #")
        || text.contains(" in conformance ")
}

impl<'a> ParsedName<'a> {
    /// Takes what stands before a Swift function, as in `closure #1 in specialized Shop.total()`, and returns the rest.
    pub(super) fn take_swift_prefixes(&mut self, whole: &'a str) -> &'a str {
        if !whole.contains(' ') || !has_form_of_swift(whole) {
            return whole;
        }
        let mut text = whole;
        for _ in 0..MOST_PREFIXES {
            let closure = text
                .strip_prefix("implicit ")
                .unwrap_or(text)
                .strip_prefix("closure #");
            let after_await = || {
                let (piece, function) = text.split_once(" resume partial function for ")?;
                piece.starts_with('(').then_some(function)
            };
            let variant = || VARIANTS.iter().find_map(|words| text.strip_prefix(words));
            text = match closure.and_then(|rest| rest.split_once(" in ")) {
                Some((number, function)) => {
                    let number = number.split(' ').next().unwrap_or(number);
                    self.closure
                        .insert_str(0, &format!(" {{closure#{number}}}"));
                    function
                }
                None => match variant().or_else(after_await) {
                    Some(function) => function,
                    None => break,
                },
            };
        }
        // The words tell a function's copies apart, as a trait does in Rust.
        self.implements = whole[..whole.len() - text.len()].trim_end();
        text.split_once(" in conformance ")
            .map_or(text, |(function, _)| function)
    }

    /// In `Shop.total.getter`, the own name is the property with its accessor. `text` is what was parsed.
    pub(super) fn join_swift_accessor(&mut self, text: &'a str) {
        let Some(accessor) = ACCESSORS.iter().find(|accessor| text.ends_with(**accessor)) else {
            return;
        };
        let before = &text[..text.len() - accessor.len()];
        let is_in_type = self.scopes.len() > 1
            && self.scopes[0]
                .name
                .starts_with(|c: char| c.is_uppercase() || c == '_');
        let is_property = |scope: &mut Segment| {
            is_in_type
                && before.ends_with(scope.name)
                && !scope.name.starts_with(char::is_uppercase)
        };
        if let Some(property) = self.scopes.pop_if(is_property) {
            self.own.name = &text[before.len() - property.name.len()..];
        }
    }

    /// Whether the name is of Swift's library. Its internal types and functions start with an underscore.
    pub(super) fn is_of_swift_library(&self) -> bool {
        let is_swift = has_form_of_swift(self.parameters) || has_form_of_swift(self.own.name);
        is_swift
            && match self.scopes.first() {
                Some(scope) => {
                    scope.separator == "."
                        && (scope.name.starts_with('_') || is_listed(SWIFT_LIBRARY, scope.name))
                }
                None => self.own.name.starts_with('_') && self.parameters.ends_with(":)"),
            }
    }

    /// Whether the name is of Apple's runtimes or frameworks. A program may use such a name too, so this is only for a function
    /// whose file and library are unknown.
    pub(super) fn is_of_apple_runtime(&self) -> bool {
        let Some(scope) = self.scopes.first() else {
            return RUNTIME_PREFIXES
                .iter()
                .any(|prefix| self.own.name.starts_with(prefix));
        };
        let class = scope.name.trim_start_matches('_');
        let after_prefix = FRAMEWORK_PREFIXES
            .iter()
            .find_map(|prefix| class.strip_prefix(prefix));
        match scope.separator {
            // `NSView` and `CFString`, but not `CACHE`.
            " " => after_prefix.is_some_and(|rest| {
                rest.starts_with(char::is_uppercase) && rest.contains(char::is_lowercase)
            }),
            "::" => RUNTIME_NAMESPACES.contains(&scope.name),
            _ => false,
        }
    }
}
