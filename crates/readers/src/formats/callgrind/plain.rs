//! Reads any line of the format, and says what is wrong with one that does not fit.

use super::Callgrind;
use super::body::{Jump, Key, Position};
use profscope_model::profile::Builder;
use profscope_model::{Error, Result};

impl Callgrind {
    pub(super) fn plain_line(&mut self, line: &[u8], out: &mut Builder) -> Result<()> {
        let text = String::from_utf8_lossy(line);
        let word_end = text
            .bytes()
            .position(|byte| !byte.is_ascii_alphanumeric())
            .unwrap_or(text.len());
        let (word, rest) = text.split_at(word_end);
        let is_understood = match (line.first(), rest.as_bytes().first()) {
            (None | Some(b'#'), _) => {
                self.header.has_callgrind_keys |= text == "# callgrind format";
                Ok(true)
            }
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
            Err(_) if out.ends_mid_line && !["events", "creator"].contains(&word) => {
                self.header.is_cut = true
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Above the first function and below the last total, a number belongs to the page around the profile.
    fn plain_cost_line(&mut self, text: &str, out: &mut Builder) -> Result<bool> {
        let is_numbers = || {
            text.split_ascii_whitespace()
                .all(|token| token == "*" || cost(token.trim_start_matches('+')).is_some())
        };
        if !self.header.in_body || !self.body.has_function() {
            let has_costs = || text.split_ascii_whitespace().count() > self.body.columns.count();
            if self.body.costs.is_empty()
                || self.header.is_closed()
                || !is_numbers()
                || !has_costs()
            {
                return Ok(false);
            }
            self.begin_body(out);
            out.warn_incomplete(
                "A cost line comes before any function is named. Its cost is shown under ???.",
            );
        }
        let mut tokens = text.split_ascii_whitespace();
        let Some(position) = self.position(&mut tokens) else {
            // A signature's dashes or a list item are prose; a line of figures is a damaged cost line.
            let looks_like_costs = text
                .split_ascii_whitespace()
                .skip(1)
                .any(|token| cost(token).is_some());
            let has_words = text
                .split_ascii_whitespace()
                .skip(1)
                .any(|token| token.starts_with(char::is_alphabetic));
            if looks_like_costs && !has_words || out.ends_mid_line && is_numbers() {
                return Err(Error::new(
                    "This cost line does not start with the position that `positions:` announces.",
                ));
            }
            return Ok(false);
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
                // The word is not quoted: it may be part of a wrapped name, which `--redact` must not reveal.
                let subject = if token.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
                    format!("`{}`", String::from_iter(token.chars().take(40)))
                } else {
                    "A word here".into()
                };
                return Err(Error::new(format!(
                    "{subject} is not a cost: a whole number of at most 64 bits is expected."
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
            let token = &token[..token
                .get(1..)?
                .find(['-', ':', '+'])
                .map_or(token.len(), |end| end + 1)];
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
        let is_known =
            key.is_some() || ["calls", "rcalls", "jump", "jcnd", "bb", "ln", "rec"].contains(&word);
        if !is_known || self.body.costs.is_empty() && key.is_none() {
            return Ok(false);
        }
        if self.body.costs.is_empty() && key == Some(Key::Function) {
            return Err(Error::new(
                "A function is named before the `events:` line, which must come first.",
            ));
        }
        if self.body.at.call.is_some() {
            return Err(Error::new(
                "The `calls=` line above must be followed by its cost line.",
            ));
        }
        if !self.body.costs.is_empty() {
            self.begin_body(out);
            self.header.confirm_body(out);
        }
        let malformed = || {
            Error::new(format!(
                "`{word}=` must be followed by a count and a position."
            ))
        };
        let mut tokens = value
            .split(|c: char| c.is_ascii_whitespace() || c == '/')
            .filter(|token| !token.is_empty());
        let mut count = || {
            tokens
                .next()
                .and_then(number)
                .and_then(|count| i64::try_from(count).ok())
                .ok_or_else(malformed)
        };
        match (key, word) {
            (Some(_), _) if out.ends_mid_line => self.header.is_cut = true,
            (Some(key), _) => {
                let string = self.body.string(key.table(), value, out);
                self.body.set(key, string);
            }
            (_, "calls" | "rcalls") => self.body.call(count()?, out),
            (_, "jump" | "jcnd") => {
                let first = count()?;
                let second = if word == "jcnd" { count()? } else { first };
                // Callgrind writes TAKEN/EXECUTED; its manual has EXECUTED TAKEN.
                let (taken, executed) = if value.contains('/') {
                    (first, second)
                } else {
                    (second, first)
                };
                let target = self.position(&mut tokens).ok_or_else(malformed)?;
                self.body.at.jump = Some(Jump {
                    target,
                    taken,
                    executed,
                });
            }
            _ => {}
        }
        Ok(true)
    }
}

fn number(token: &str) -> Option<u64> {
    let (digits, radix) = token
        .strip_prefix("0x")
        .map_or((token, 10), |digits| (digits, 16));
    u64::from_str_radix(digits, radix)
        .ok()
        .filter(|_| !digits.starts_with('+'))
}

/// Values from 2^63 on are negative numbers that were printed unsigned.
pub(super) fn cost(token: &str) -> Option<i64> {
    match token.strip_prefix('-') {
        _ if token == "." => Some(0),
        Some(magnitude) => 0i64.checked_sub_unsigned(number(magnitude)?),
        None => number(token).map(|value| value as i64),
    }
}
