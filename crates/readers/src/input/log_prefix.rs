//! Finds what a log puts before each line: a time, the name of a container or a process, or several of those.
//!
//! A prefix is a run of words that most lines start with, whatever their digits, and that ends in a word which looks
//! like a label: a time, say, or one of the forms that docker and kubectl print.

/// The prefix is sought in this many lines at the start of a text.
const SAMPLED_LINES: usize = 2000;
/// `gh run view --log` puts the names of the job and of the step, which may be a whole command, before the time.
const MOST_WORDS: usize = 48;
/// A prefix may have more words than this only if it ends in a time with a date.
const MOST_WORDS_WITHOUT_DATE: usize = 12;
/// No word of a prefix is longer, so a long line is not read to its end.
const LONGEST_WORD: usize = 256;
/// A time that follows at most this many words is a log's time stamp, as in `Mar 01 12:00:00`.
const MOST_WORDS_OF_DATE: usize = 2;
/// How many plain words, such as a host's name, may stand between two labels. More would be the report's own columns.
const MOST_WORDS_BETWEEN_LABELS: usize = 1;

/// A word with each run of digits replaced by one 9: `12:00:05` has the shape `9:9:9`.
#[derive(Clone, PartialEq)]
struct Shape(Vec<u8>);

fn shape_of(word: &[u8]) -> impl Iterator<Item = u8> {
    let runs = word.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    runs.map(|run| {
        if run[0].is_ascii_digit() {
            b'9'
        } else {
            run[0]
        }
    })
}

/// The first word, and all that follows it.
fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_start();
    let letters = text.iter().take(LONGEST_WORD);
    text.split_at(
        letters
            .take_while(|byte| !byte.is_ascii_whitespace())
            .count(),
    )
}

/// Whether the text starts like `INFO;`. Such a log separates its fields by semicolons and holds no report, and with
/// its times stripped it would be mistaken for folded stacks.
fn starts_with_level_field(text: &[u8]) -> bool {
    const LEVELS: [&[u8]; 6] = [
        b"TRACE;",
        b"DEBUG;",
        b"INFO;",
        b"WARN;",
        b"WARNING;",
        b"ERROR;",
    ];
    LEVELS
        .iter()
        .any(|level| text.trim_ascii_start().starts_with(level))
}

impl Shape {
    /// What follows the first word, if that has this shape.
    fn strip<'a>(&self, text: &'a [u8]) -> Option<&'a [u8]> {
        let (word, rest) = split_word(text);
        shape_of(word).eq(self.0.iter().copied()).then_some(rest)
    }

    /// The only shape that more than half of the first words can have (Boyer and Moore's vote).
    fn leading(texts: &[&[u8]]) -> Self {
        let (mut leader, mut lead): (&[u8], usize) = (&[], 0);
        for (word, _) in texts.iter().map(|text| split_word(text)) {
            if lead == 0 {
                leader = word;
            }
            lead = if shape_of(word).eq(shape_of(leader)) {
                lead + 1
            } else {
                lead - 1
            };
        }
        Self(shape_of(leader).collect())
    }

    fn has(&self, part: &str) -> bool {
        memchr::memmem::find(&self.0, part.as_bytes()).is_some()
    }

    fn is_time(&self) -> bool {
        self.has("9:9:9") && self.0.iter().all(|byte| b"9-:.,+/TZ[]()".contains(byte))
    }

    fn is_time_with_date(&self) -> bool {
        self.is_time() && self.has("9-9-9T")
    }

    /// Such as `web-1 |`, `till[70]:`, `[pod/till]`, `INFO` or GitLab's `01O`.
    fn is_label(&self) -> bool {
        let is_capitals = self.0.iter().any(u8::is_ascii_uppercase)
            && self
                .0
                .iter()
                .all(|&byte| byte.is_ascii_uppercase() || byte == b'9');
        // perf's own time stamp, such as `12.5:`, is not a label.
        let is_marked =
            self.0 != b"9.9:" && self.0.last().is_some_and(|last| b"|:]".contains(last));
        self.is_time() || is_capitals || is_marked
    }
}

#[derive(Clone)]
pub(super) struct LogPrefix {
    words: Vec<Shape>,
    /// The number of blanks that the log puts after the prefix.
    gap: usize,
}

impl LogPrefix {
    /// Returns the prefixes that these lines may have, the longest first.
    pub fn candidates<'a>(lines: impl Iterator<Item = &'a [u8]>) -> Vec<Self> {
        let lines = lines
            .map(<[u8]>::trim_ascii_end)
            .filter(|line| !line.is_empty());
        let mut rests: Vec<_> = lines.take(SAMPLED_LINES).collect();
        let fewest = (rests.len() / 2 + 1).max(2);
        let (mut words, mut found) = (Vec::new(), Vec::new());
        while words.len() < MOST_WORDS {
            let shape = Shape::leading(&rests);
            rests = rests.iter().filter_map(|rest| shape.strip(rest)).collect();
            if rests.len() < fewest || rests.iter().all(|rest| starts_with_level_field(rest)) {
                break;
            }
            // A number or `#` may start most lines of a report, and be all that some hold. So a word that is not a
            // label ends a prefix only if it has a letter.
            let is_name = shape.0.iter().any(u8::is_ascii_alphabetic);
            let labelled = found.last().map(|prefix: &Self| prefix.words.len());
            let is_near_label =
                labelled.is_none_or(|count| words.len() <= count + MOST_WORDS_BETWEEN_LABELS);
            let may_end =
                is_near_label && words.len() < MOST_WORDS_WITHOUT_DATE || shape.is_time_with_date();
            words.push(shape);
            let prefix = Self::before(words.clone(), &rests);
            // A line that holds only the prefix shows where it ends. The last line does not count: it may be cut off.
            let has_label = !found.is_empty() || prefix.ends_in_label();
            let ends_here =
                has_label && rests[..rests.len() - 1].iter().any(|rest| rest.is_empty());
            if may_end && (ends_here && is_name || prefix.ends_in_label()) {
                found.push(prefix);
            }
            if ends_here {
                break;
            }
        }
        found.reverse();
        found
    }

    /// Makes the prefix that stands before `rests`. Jenkins puts two blanks after its time; any more are the report's
    /// own indentation.
    fn before(words: Vec<Shape>, rests: &[&[u8]]) -> Self {
        let texts = rests.iter().filter(|rest| !rest.is_empty());
        let blanks = texts.map(|rest| rest.len() - rest.trim_ascii_start().len());
        let follows_time = words.last().is_some_and(Shape::is_time);
        let gap = if follows_time && blanks.min() == Some(2) {
            2
        } else {
            1
        };
        Self { words, gap }
    }

    /// `#12 3.456`, which `docker build` prints.
    fn is_build_step(&self) -> bool {
        matches!(&self.words[..], [step, seconds] if step.0 == b"#9" && seconds.0 == b"9.9")
    }

    /// Whether the prefix is `web-1 |`, which `docker compose` prints, or kubectl's `[pod/web/app]`. A report's tree or
    /// a function's name may have a bar too, but not after a numbered name.
    fn is_container(&self) -> bool {
        let is_numbered = |name: &Shape| name.0.ends_with(b"-9") || name.0.ends_with(b"_9");
        matches!(&self.words[..], [name, bar, ..] if is_numbered(name) && bar.0 == b"|")
            || self.words[0].0.starts_with(b"[pod/")
    }

    fn ends_in_label(&self) -> bool {
        // Python's logging is mostly set up to put a dash behind each of its fields.
        let ends_field = |word: &Shape| word.0 == b"-" && self.words.iter().any(Shape::is_time);
        let last = self.words.last();
        last.is_some_and(|word| word.is_label() || ends_field(word)) || self.is_build_step()
    }

    /// Whether this must be a log's prefix, because no profiler starts its lines this way.
    pub fn is_certain(&self) -> bool {
        self.words
            .iter()
            .take(MOST_WORDS_OF_DATE + 1)
            .any(Shape::is_time)
            || self.words.iter().any(Shape::is_time_with_date)
            || self.is_container()
            || self.is_build_step()
    }

    /// Removes the prefix. A line without it is returned unchanged.
    pub fn strip<'a>(&self, line: &'a [u8]) -> &'a [u8] {
        let rest = self
            .words
            .iter()
            .try_fold(line, |rest, shape| shape.strip(rest));
        rest.map_or(line, |rest| {
            let blanks = rest.len() - rest.trim_ascii_start().len();
            &rest[blanks.min(self.gap)..]
        })
    }
}
