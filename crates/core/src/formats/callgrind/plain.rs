//! Reads any line of the format, and says what is wrong with one that does not fit.

use super::Callgrind;
use super::body::{Jump, Key, NAME_TABLE, Position};
use crate::profile::Builder;
use crate::{Error, Result};

const UNKNOWN: [&str; 3] = ["???", "UnknownFile???", "UnknownFn???"];
/// Bounds a name that is made of other names, which could otherwise double with every line.
const LONGEST_NESTED_NAME: usize = 1 << 16;

impl Callgrind {
    pub(super) fn plain_line(&mut self, line: &[u8], out: &mut Builder) -> Result<()> {
        let text = String::from_utf8_lossy(line);
        let word_end = text.bytes().position(|byte| !byte.is_ascii_alphanumeric()).unwrap_or(text.len());
        let (word, rest) = text.split_at(word_end);
        let is_understood = match (line.first(), rest.as_bytes().first()) {
            (None | Some(b'#'), _) => Ok(true),
            (Some(b'='), _) => Ok(text.contains("NEW PROFILING FILE")),
            (Some(b'0'..=b'9' | b'+' | b'-' | b'*'), _) => self.plain_cost_line(&text, out),
            (_, Some(b'=')) => self.item(word, rest[1..].trim_start(), out),
            (_, Some(b':')) => self.header_item(word, rest[1..].trim(), out),
            _ => Ok(false),
        };
        match is_understood {
            Ok(true) => {}
            Ok(false) => {
                self.header.note_stray_line(out);
                out.skip(&text);
            }
            Err(_) if out.ends_mid_line && !["events", "creator"].contains(&word) => self.header.is_cut = true,
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Above the first function and below the last total, a number belongs to the page around the profile.
    fn plain_cost_line(&mut self, text: &str, out: &mut Builder) -> Result<bool> {
        let is_numbers =
            || text.split_ascii_whitespace().all(|token| token == "*" || cost(token.trim_start_matches('+')).is_some());
        if !self.header.in_body || !self.body.has_function() {
            let has_costs = || text.split_ascii_whitespace().count() > self.body.columns.count();
            if self.body.costs.is_empty() || self.header.is_closed() || !is_numbers() || !has_costs() {
                return Ok(false);
            }
            self.begin_body(out);
            out.warn("A cost line comes before any function is named. Its cost is shown under ???.");
        }
        let mut tokens = text.split_ascii_whitespace();
        let Some(position) = self.position(&mut tokens) else {
            // A signature's dashes or a list item are prose; a line of figures is a damaged cost line.
            let looks_like_costs = text.split_ascii_whitespace().skip(1).any(|token| cost(token).is_some());
            let has_words = text.split_ascii_whitespace().skip(1).any(|token| token.starts_with(char::is_alphabetic));
            return match looks_like_costs && !has_words || out.ends_mid_line && is_numbers() {
                true => Err(Error::new("This cost line does not start with the position that `positions:` announces.")),
                false => Ok(false),
            };
        };
        let mut used = 0;
        for token in tokens {
            let Some(value) = cost(token) else {
                if used == 0
                    && token.starts_with(char::is_alphabetic)
                    && text.split_ascii_whitespace().count() > 2 + self.body.columns.count()
                {
                    return Ok(false);
                }
                let token: String = token.chars().take(40).collect();
                return Err(Error::new(format!(
                    "`{token}` is not a cost: a whole number of at most 64 bits is expected."
                )));
            };
            let Some(slot) = self.body.costs.get_mut(used) else {
                return Err(Error::new(
                    "This line has more costs than the `events:` line has events. Two lines may have been joined.",
                ));
            };
            *slot = value;
            used += 1;
        }
        self.header.confirm_body(out);
        self.body.cost_line(position, used, out);
        Ok(true)
    }

    fn position<'a>(&self, tokens: &mut impl Iterator<Item = &'a str>) -> Option<Position> {
        let mut position = self.body.at.position;
        let columns = self.body.columns;
        let values = [
            (columns.address, &mut position.address),
            (columns.block, &mut position.block),
            (columns.line, &mut position.line),
        ];
        for (_, value) in values.into_iter().filter(|column| column.0) {
            let token = tokens.next()?;
            // Of a range, the start is enough.
            let token = &token[..token.get(1..)?.find(['-', ':', '+']).map_or(token.len(), |end| end + 1)];
            *value = match token.split_at(1) {
                ("*", "") => *value,
                ("+", offset) => value.wrapping_add(number(offset)?),
                ("-", offset) => value.wrapping_sub(number(offset)?),
                _ => number(token)?,
            };
        }
        Some(position)
    }

    fn item(&mut self, word: &str, value: &str, out: &mut Builder) -> Result<bool> {
        let key = Key::parse(word.as_bytes());
        let is_known = key.is_some() || ["calls", "rcalls", "jump", "jcnd", "bb", "ln", "rec"].contains(&word);
        if !is_known || self.body.costs.is_empty() && key.is_none() {
            return Ok(false);
        }
        if self.body.costs.is_empty() && key == Some(Key::Function) {
            return Err(Error::new("A function is named before the `events:` line, which must come first."));
        }
        if self.body.at.call.is_some() {
            return Err(Error::new("The `calls=` line above must be followed by its cost line."));
        }
        if !self.body.costs.is_empty() {
            self.begin_body(out);
            self.header.confirm_body(out);
        }
        let malformed = || Error::new(format!("`{word}=` must be followed by a count and a position."));
        let mut tokens = value.split(|c: char| c.is_ascii_whitespace() || c == '/').filter(|token| !token.is_empty());
        let mut count =
            || tokens.next().and_then(number).and_then(|count| i64::try_from(count).ok()).ok_or_else(malformed);
        match (key, word) {
            (Some(_), _) if out.ends_mid_line => self.header.is_cut = true,
            (Some(key), _) => {
                let string = self.string(key.table(), value, out);
                self.body.set(key, string);
            }
            (_, "calls" | "rcalls") => self.body.call(count()?, out),
            (_, "jump" | "jcnd") => {
                let first = count()?;
                let second = if word == "jcnd" { count()? } else { first };
                // Callgrind writes TAKEN/EXECUTED; its manual has EXECUTED TAKEN.
                let (taken, executed) = if value.contains('/') { (first, second) } else { (second, first) };
                let target = self.position(&mut tokens).ok_or_else(malformed)?;
                self.body.at.jump = Some(Jump { target, taken, executed });
            }
            _ => {}
        }
        Ok(true)
    }

    /// `(7) text` defines an id and uses it, `(7)` uses it, and all else is literal.
    fn string(&mut self, table: usize, value: &str, out: &mut Builder) -> u32 {
        let intern = |text: &str, out: &mut Builder| match table {
            NAME_TABLE => out.name(text).0,
            _ => out.path(if UNKNOWN.contains(&text) { "" } else { text }).0,
        };
        let Some((id, text)) = split_id(value) else { return intern(value, out) };
        if text.is_empty() {
            return self.body.aliases[table].get(id).unwrap_or_else(|| {
                out.warn("A name is used by its number but never defined, so it is shown as unknown. The file may be incomplete.");
                let unknown = if table == NAME_TABLE { out.name(&format!("??? ({id})")).0 } else { 0 };
                self.body.aliases[table].define(id, unknown);
                unknown
            });
        }
        let string = match table == NAME_TABLE && split_id(text).is_some() {
            true => intern(&self.expand(text, out), out),
            false => intern(text, out),
        };
        self.body.aliases[table].define(id, string);
        string
    }

    /// `--compress-mangled=yes` writes a name with its callers as `(4)'(7)`.
    fn expand(&self, text: &str, out: &Builder) -> String {
        let mut name = String::new();
        for (index, piece) in text.split('\'').enumerate() {
            let id = split_id(piece).filter(|(_, rest)| rest.is_empty() && name.len() < LONGEST_NESTED_NAME);
            let known = id.and_then(|(id, _)| self.body.aliases[NAME_TABLE].get(id));
            name.push_str(if index > 0 { "'" } else { "" });
            name.push_str(known.map_or(piece, |known| out.profile.names.get(known)));
        }
        name
    }
}

fn split_id(value: &str) -> Option<(u64, &str)> {
    let inside = value.strip_prefix('(')?;
    let (digits, rest) = inside.split_at(inside.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest.strip_prefix(')')?.trim_start()))
}

fn number(token: &str) -> Option<u64> {
    let (digits, radix) = token.strip_prefix("0x").map_or((token, 10), |digits| (digits, 16));
    u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))
}

/// Values from 2^63 on are negative numbers that were printed unsigned.
pub(super) fn cost(token: &str) -> Option<i64> {
    match token.strip_prefix('-') {
        _ if token == "." => Some(0),
        Some(magnitude) => 0i64.checked_sub_unsigned(number(magnitude)?),
        None => number(token).map(|value| value as i64),
    }
}
