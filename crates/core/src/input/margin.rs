//! What copying does to lines: a mail's quote marks, a listing's line numbers, no-break spaces, a terminal's
//! colours, other line ends.

const ESCAPE: &[u8] = b"\x1b[";
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();
/// Numbers that count up for this many lines are a gutter.
const SHORTEST_GUTTER: usize = 4;
const GUTTER_SAMPLE: usize = 60;
/// Page furniture above the gutter may hold a 1 of its own, such as a count of stars.
const MOST_FALSE_STARTS: usize = 8;

#[derive(Clone, Default)]
pub(super) struct Margin {
    quoted: bool,
    coloured: bool,
    carriage_returns_only: bool,
    /// The number that the gutter shows next, while there is one beside or between the lines.
    gutter: Option<u64>,
    /// Each number of the gutter has a line to itself.
    interleaved: bool,
    tidied: Vec<u8>,
}

impl Margin {
    pub fn of(head: &[u8]) -> Self {
        let carriage_returns_only = memchr::memchr(b'\n', head.trim_ascii_end()).is_none() && head.contains(&b'\r');
        let mut margin =
            Self { carriage_returns_only, coloured: memchr::memmem::find(head, ESCAPE).is_some(), ..Self::default() };
        let line_end = margin.line_end();
        margin.quoted = head.split(|&byte| byte == line_end).any(|line| line.trim_ascii_start().starts_with(b">"));
        let mut trial = margin.clone();
        let lines: Vec<&[u8]> = trial.tidy(head).split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).collect();
        if let Some(interleaved) = find_gutter(&lines) {
            margin.gutter = Some(1);
            margin.interleaved = interleaved;
        }
        margin
    }

    pub fn line_end(&self) -> u8 {
        if self.carriage_returns_only { b'\r' } else { b'\n' }
    }

    /// The same lines, and as many, as the profiler wrote them. A clean block is not copied.
    pub fn tidy<'a>(&'a mut self, block: &'a [u8]) -> &'a [u8] {
        let has_no_break_spaces = memchr::memchr(NO_BREAK_SPACE[1], block).is_some();
        if !self.quoted
            && !self.coloured
            && !self.carriage_returns_only
            && self.gutter.is_none()
            && !has_no_break_spaces
        {
            return block;
        }
        let line_end = self.line_end();
        let (mut spaced, mut uncoloured) = (Vec::new(), Vec::new());
        self.tidied.clear();
        for line in block.split_inclusive(|&byte| byte == line_end) {
            let text = line.strip_suffix(&[line_end]).unwrap_or(line);
            let text = if self.coloured { without_colours(text, &mut uncoloured) } else { text };
            let mut text = if has_no_break_spaces { with_plain_spaces(text, &mut spaced) } else { text };
            while self.quoted && text.trim_ascii_start().starts_with(b">") {
                text = &text.trim_ascii_start()[1..];
                text = text.strip_prefix(b" ").unwrap_or(text);
            }
            let text = self.without_gutter(text);
            self.tidied.extend_from_slice(text);
            if line.ends_with(&[line_end]) {
                self.tidied.push(b'\n');
            }
        }
        &self.tidied
    }

    fn without_gutter<'a>(&mut self, line: &'a [u8]) -> &'a [u8] {
        let Some(next) = self.gutter else { return line };
        match after_number(line, next).filter(|rest| !self.interleaved || rest.trim_ascii().is_empty()) {
            Some(rest) => {
                self.gutter = Some(next + 1);
                rest
            }
            None => line,
        }
    }
}

fn without_colours<'a>(mut line: &[u8], plain: &'a mut Vec<u8>) -> &'a [u8] {
    plain.clear();
    while let Some(at) = memchr::memmem::find(line, ESCAPE) {
        let after = &line[at + ESCAPE.len()..];
        let parameters = after.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b';').count();
        let is_colour = matches!(after.get(parameters), Some(b'm' | b'K'));
        plain.extend_from_slice(&line[..if is_colour { at } else { at + ESCAPE.len() }]);
        line = if is_colour { &after[parameters + 1..] } else { after };
    }
    plain.extend_from_slice(line);
    plain
}

fn with_plain_spaces<'a>(line: &[u8], spaced: &'a mut Vec<u8>) -> &'a [u8] {
    spaced.clear();
    let mut start = 0;
    for at in memchr::memmem::find_iter(line, NO_BREAK_SPACE) {
        spaced.extend_from_slice(&line[start..at]);
        spaced.push(b' ');
        start = at + NO_BREAK_SPACE.len();
    }
    spaced.extend_from_slice(&line[start..]);
    spaced
}

/// What follows `number` and its separator, if the line starts with them.
fn after_number(line: &[u8], number: u64) -> Option<&[u8]> {
    let line = line.trim_ascii_start();
    let digits = line.iter().take_while(|byte| byte.is_ascii_digit()).count();
    if std::str::from_utf8(&line[..digits]).ok()?.parse() != Ok(number) {
        return None;
    }
    match &line[digits..] {
        [] | [b'.'] | [b'.', b'\r'] => Some(&[]),
        [b' ', b'|', b' ', rest @ ..] | [b':' | b'.' | b'|', b' ' | b'\t', rest @ ..] => Some(rest),
        [b':' | b'|' | b' ' | b'\t' | b'\r', rest @ ..] => Some(rest),
        _ => None,
    }
}

/// Whether the lines are numbered from 1, and if so whether each number has a line to itself.
/// A gutter that stands whole above the text is not meant: readers skip it like any other page furniture.
fn find_gutter(lines: &[&[u8]]) -> Option<bool> {
    let is_bare = |line: &[u8], number| after_number(line, number).is_some_and(<[u8]>::is_empty);
    let starts = lines.iter().enumerate().filter(|(_, line)| after_number(line, 1).is_some());
    starts.take(MOST_FALSE_STARTS).find_map(|(first, _)| {
        let lines = || lines[first..].iter().filter(|line| !line.is_empty()).take(GUTTER_SAMPLE);
        // Cost lines can count up too, but no word follows their numbers.
        let beside: Vec<_> = lines().zip(1..).map_while(|(line, number)| after_number(line, number)).collect();
        let worded =
            beside.iter().filter(|rest| rest.trim_ascii().first().is_some_and(u8::is_ascii_alphabetic)).count();
        if beside.len() >= SHORTEST_GUTTER && worded >= 2 {
            return Some(false);
        }
        let (mut numbers, mut texts, mut after_number) = (0, 0, false);
        for line in lines() {
            match is_bare(line, numbers as u64 + 1) {
                true => (numbers, after_number) = (numbers + 1, true),
                false if after_number => (texts, after_number) = (texts + 1, false),
                false => break,
            }
        }
        (texts >= SHORTEST_GUTTER).then_some(true)
    })
}
