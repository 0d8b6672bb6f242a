//! The names of .NET's methods. The C# compiler turns lambdas, local functions, async methods and iterators into classes and
//! methods of its own, and puts the name that the programmer wrote in angle brackets.
//!
//! | Name | Is read as |
//! |---|---|
//! | `Shop+<>c.<Pay>b__4_1(int32)` | `Shop.Pay {lambda#1}` |
//! | `Shop.<Pay>g__Round\|4_0(int32)` | `Shop.Pay.Round` |
//! | `Shop+<PayAsync>d__7.MoveNext()` | `Shop.PayAsync {body}` |

use super::parse::ParsedName;
use super::segments::Segment;
use super::{library_stem, nesting};

/// What comes before the position of a method in its class, within a name that the compiler made.
const BEFORE_POSITIONS: [&str; 4] = [">d__", ">b__", "|", "__DisplayClass"];

/// Whether the name has something that only .NET writes: a nested or generic class, a constructor, or a name that the
/// compiler made. Any other name of .NET reads well by the rules for Java.
fn has_sign_of_dotnet(name: &str) -> bool {
    let Some((path, _)) = name.split_once('(').filter(|_| name.ends_with(')')) else {
        return false;
    };
    let is_sign = |pair: &[u8]| match *pair {
        [b'`', next] => next.is_ascii_digit(),
        [b'+', next] => next == b'<' || next.is_ascii_alphabetic(),
        [b'>', next] => matches!(next, b'b' | b'g' | b'$'),
        _ => false,
    };
    let is_special = ["..ctor", "..cctor", ".<Main>"]
        .iter()
        .any(|end| path.ends_with(end));
    path.contains('.')
        && !path.contains([' ', ':'])
        && (is_special || path.as_bytes().windows(2).any(is_sign))
}

/// Splits at dots and at the `+` before a nested class. The dot that starts `.ctor` is part of that name.
fn segments(path: &str) -> Vec<Segment<'_>> {
    let (mut segments, mut start) = (Vec::new(), 0);
    let separators = nesting(path).filter(|&(_, c, depth)| depth == 0 && matches!(c, '.' | '+'));
    for end in separators.map(|(at, ..)| at).chain([path.len()]) {
        if end > start {
            let text = &path[start..end];
            let generics = if text.starts_with('<') {
                text.rfind('`')
            } else {
                text.find(['`', '[', '<'])
            };
            let (name, arguments) = text.split_at(generics.unwrap_or(text.len()));
            segments.push(Segment {
                name,
                arguments: arguments.trim_start_matches(|c: char| c == '`' || c.is_ascii_digit()),
                separator: ".",
            });
            start = end + 1;
        }
    }
    segments
}

/// The parts of a name that only .NET could have written, and `None` for any other.
pub(super) fn parsed(name: &str) -> Option<ParsedName<'_>> {
    let (path, parameters) = name.split_at(name.find('(').filter(|_| has_sign_of_dotnet(name))?);
    let mut parsed = ParsedName {
        parameters,
        scopes: segments(path),
        ..ParsedName::default()
    };
    let method = parsed.scopes.pop()?;
    // The code of an async method or an iterator is in the `MoveNext` of a class that is named after it.
    let is_state_machine =
        |class: &mut Segment| method.name == "MoveNext" && class.name.contains(">d");
    let made = parsed.scopes.pop_if(is_state_machine).unwrap_or(method);
    parsed.own = Segment {
        separator: "",
        ..made
    };
    let inside = made.name.trim_start_matches('<');
    let mut pieces = inside.split('>');
    let Some(written) = pieces
        .next()
        .filter(|written| inside != made.name && !written.is_empty())
    else {
        return Some(parsed);
    };
    parsed.scopes.retain(|class| !class.name.starts_with("<>"));
    parsed.own.name = written;
    for piece in pieces {
        if let Some(numbers) = piece.strip_prefix("b__") {
            parsed.closure += &format!(" {{lambda#{}}}", numbers.rsplit('_').next()?);
        } else if let Some((local, _)) = piece
            .strip_prefix("g__")
            .and_then(|rest| rest.split_once('|'))
        {
            parsed.scopes.push(Segment {
                separator: ".",
                ..parsed.own
            });
            parsed.own.name = local;
        } else if piece.starts_with('d') {
            parsed.closure += " {body}";
        }
    }
    Some(parsed).filter(|parsed| !parsed.own.name.is_empty())
}

/// Takes the method's position in its class out of the names that the compiler made, since it changes whenever a member is
/// added above. `<Pay>b__4_1` becomes `<Pay>b___1`, and so still differs from the method's other lambdas.
pub(super) fn without_positions(name: &str) -> Option<String> {
    let mut stable = has_sign_of_dotnet(name).then(|| name.to_owned())?;
    for sign in BEFORE_POSITIONS {
        let mut pieces = stable.split(sign);
        let first = pieces.next()?.to_owned();
        stable = pieces.fold(first, |joined, piece| {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
            // A lambda in a class of captured variables has only its own number.
            let is_position = sign == ">d__" || rest.starts_with('_');
            joined + sign + if is_position { rest } else { piece }
        });
    }
    Some(stable)
}

/// The position of the method that a compiler-made name belongs to. It puts a method's overloads in order.
pub fn position_in_class(name: &str) -> Option<u64> {
    let name = Some(name).filter(|name| has_sign_of_dotnet(name))?;
    let (_, rest) = BEFORE_POSITIONS
        .iter()
        .rev()
        .find_map(|sign| name.split_once(sign))?;
    rest.split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}

/// The name of the assembly, if the function is a method of .NET. A native library's names have no dots.
pub fn assembly_of<'a>(name: &ParsedName, object: &'a str) -> Option<&'a str> {
    let is_dotted = name.scopes.first()?.separator == ".";
    (is_dotted && object.ends_with(".dll")).then(|| library_stem(object))
}

/// Whether an assembly or a namespace is of .NET itself, or of the libraries that Microsoft ships around it.
pub(super) fn is_of_platform(name: &str) -> bool {
    let first = name.split('.').next().unwrap_or(name);
    ["System", "Microsoft", "FSharp"].contains(&first)
}
