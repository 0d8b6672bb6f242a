//! Which columns a table has: read from its heading or, without one, from its first rows.

use super::row::{self, Numbers};
use super::words::Words;
use crate::common::fields::is_rule;

const MOST_GUESSES: usize = 500;
const SAMPLE_ROWS: usize = 40;
const ROWS_THAT_CONVINCE: usize = 3;
const MOST_GROUPS_WITHOUT_HEADING: usize = 64;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Layout {
    pub vma: bool,
    /// How often the numeric columns repeat: once for each event, CPU or thread.
    pub groups: usize,
    pub cumulative_samples: bool,
    pub cumulative_percent: bool,
    pub diff: bool,
    pub location: bool,
    pub image: bool,
    pub application: bool,
    /// Rows name images, not symbols.
    pub summary: bool,
}

impl Layout {
    /// Takes a heading. Returns its layout and, for a summary, the titles above its columns.
    pub fn from_heading<'a>(words: &mut Words<'a>) -> Option<(Self, Vec<&'a str>)> {
        let mut ahead = *words;
        let heading = if words.peek().ends_with('|') {
            Self::of_summary(&mut ahead)?
        } else {
            (Self::of_symbols(&mut ahead)?, Vec::new())
        };
        *words = ahead;
        Some(heading)
    }

    fn of_symbols(words: &mut Words) -> Option<Self> {
        let mut layout = Self {
            vma: words.eat("vma"),
            ..Self::default()
        };
        while words.eat("samples") {
            layout.cumulative_samples = words.eat("cum. samples");
            words.eat("%").then_some(())?;
            layout.cumulative_percent = words.eat("cum. %");
            layout.diff = words.eat("diff %");
            layout.groups += 1;
        }
        layout.location = words.eat("linenr info");
        layout.image = words.eat("image name");
        layout.application = words.eat("app name");
        (layout.groups > 0 && words.eat("symbol name")).then_some(layout)
    }

    fn of_summary<'a>(words: &mut Words<'a>) -> Option<(Self, Vec<&'a str>)> {
        let mut titles = Vec::new();
        while let Some(word) =
            words.take(|word| word.strip_suffix('|').filter(|word| *word != "samples"))
        {
            titles.extend(word.split('|'));
        }
        let groups = std::iter::from_fn(|| words.eat("samples| %|").then_some(())).count();
        (groups > 0).then_some((
            Self {
                groups,
                summary: true,
                ..Self::default()
            },
            titles,
        ))
    }

    /// A cheap test for the first words of a heading.
    pub fn may_start(mut words: Words) -> bool {
        let word = words.peek();
        word.len() > 1 && word.ends_with('|')
            || ["vma samples", "samples %", "samples cum."]
                .iter()
                .any(|start| words.eat(start))
    }

    /// Guesses the layout of a table without a heading. The rows are accepted only if they follow a preamble, one of
    /// them is a `[self]`, or their percentages fit their counts. `guesses` counts the attempts, so that a long table
    /// of other numbers is soon given up.
    pub fn from_rows(words: Words, after_preamble: bool, guesses: &mut usize) -> Option<Self> {
        if *guesses >= MOST_GUESSES {
            return None;
        }
        let forms = [(true, true), (true, false), (false, true), (false, false)];
        let layout = forms
            .into_iter()
            .find_map(|(vma, sums)| Self::of_numbers(words, vma, sums))?;
        *guesses += 1;
        let mut ahead = words;
        let rows = std::iter::from_fn(|| {
            ahead.take(|word| is_rule(word).then_some(()));
            let first = ahead;
            let numbers = Numbers::take(&mut ahead, layout)?;
            let has_four_decimals = first
                .until(ahead)
                .split_ascii_whitespace()
                .any(row::is_printed_percentage);
            (has_four_decimals || numbers.is_gone).then(|| {
                (
                    numbers,
                    row::take_text(&mut ahead, layout, row::Wrapping::default()),
                )
            })
        });
        let (numbers, texts): (Vec<_>, Vec<_>) = rows.take(SAMPLE_ROWS).unzip();
        let texts: Vec<_> = texts.into_iter().filter(|text| !text.is_empty()).collect();
        let fit = |rows: &[Numbers]| {
            rows.iter()
                .all(|row| rows[0].base(0).is_some_and(|base| row.is_share_of(0, base)))
        };
        let is_sure = after_preamble && !texts.is_empty()
            || texts.iter().any(|text| text.ends_with("[self]"))
            || texts.len() >= ROWS_THAT_CONVINCE && numbers.windows(ROWS_THAT_CONVINCE).any(fit);
        is_sure.then(|| layout.with_text_columns(&texts))
    }

    fn of_numbers(words: Words, vma: bool, sums: bool) -> Option<Self> {
        let mut layout = Self {
            vma,
            groups: 1,
            cumulative_samples: sums,
            cumulative_percent: sums,
            ..Self::default()
        };
        let mut ahead = words;
        Numbers::take(&mut ahead, layout)?;
        layout.diff = ahead
            .take(|word| word.strip_prefix(['+', '-']).filter(|_| !is_rule(word)))
            .is_some();
        let more = std::iter::from_fn(|| {
            Numbers::take(
                &mut ahead,
                Self {
                    vma: false,
                    ..layout
                },
            )
        });
        Some(Self {
            groups: 1 + more.take(MOST_GROUPS_WITHOUT_HEADING).count(),
            ..layout
        })
    }

    fn with_text_columns(mut self, texts: &[&str]) -> Self {
        let fits = |layout: Self| {
            let is_file = |name: &str| !name.contains(['(', '<', '*', '&']) && !name.contains("::");
            let plausible = |text: row::Text| {
                [text.image, text.application]
                    .iter()
                    .all(|name| name.split(" (tgid:").take(1).all(is_file))
            };
            let is_whole = |text: &row::Text| {
                !text.name.is_empty() && !text.name.starts_with("(tgid:") && text.name != "[self]"
            };
            let split = |text| {
                row::split(text, layout)
                    .filter(|text| is_whole(text) || layout.vma && text.image.is_empty())
            };
            texts.iter().all(|text| split(text).is_some_and(plausible))
        };
        self.location = fits(Self {
            location: true,
            ..self
        });
        self.image = fits(Self {
            image: true,
            ..self
        });
        self.application = self.image
            && fits(Self {
                application: true,
                ..self
            });
        let is_image =
            |text: &&str| text.contains(".so") || text.contains("vmlinu") || text.ends_with(".ko");
        self.summary = !self.vma && !self.location && !self.image && texts.iter().any(is_image);
        self
    }
}
