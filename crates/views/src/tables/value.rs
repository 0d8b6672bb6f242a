use crate::base::numbers::{self, Scale, UNKNOWN, decimal};
use crate::figures::change::Change;
use crate::figures::scene::Scene;
use crate::files::short_names::ShortNames;
use crate::files::source::CodeLine;
use crate::series::Trend;
use profscope_analysis::Accuracy;
use profscope_model::order::text_order;
use profscope_model::profile::FunctionId;
use profscope_protocol::{
    ArrowPiece, Cell, ColumnKind, Hue, Markup, ShortName, Token, TokenKind, Tone,
};
use std::borrow::Cow;

const LONGEST_CELL_CHARS: usize = 400;
const LONGEST_TOOLTIP_CHARS: usize = 4000;

/// How an export writes names.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spelling {
    /// As in the file, so that a program can find them there.
    AsWritten,
    /// Whole and demangled.
    ForPeople,
}

/// What a cell holds. `None` is unknown.
pub(crate) enum Value {
    Blank,
    /// A function's name, shown with its place beside it.
    Function(FunctionId),
    Group {
        short: String,
        whole: String,
        hue: Option<Hue>,
    },
    /// A prefix such as `main.c:12`, and a line of source or an instruction.
    Code(String, CodeLine),
    /// A call that the line above makes, and how often.
    Call {
        indent: u32,
        callee: FunctionId,
        count: String,
    },
    /// The arrows beside a row of source, and its own jumps in words.
    Jumps {
        width: u32,
        pieces: Vec<ArrowPiece>,
        text: String,
    },
    Place(FunctionId),
    /// A short text for the cell, and the full text for its tooltip.
    Text(String, String),
    /// A line number or an address, and how it is written.
    Position(u64, String),
    /// A cost or a count, with the tone of its bar.
    Amount(Option<i64>, Accuracy, Tone),
    /// A cost, and the cost at which its bar is full. Other bars are drawn against the total.
    Heat(i64, i64),
    Mean(Option<f64>, Accuracy),
    Share(Option<f64>),
    /// The figures of both operands.
    Figure(Change),
    Difference(Change),
    Trend(Trend),
}

impl Value {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into(), String::new())
    }

    pub fn count(count: Option<i64>) -> Self {
        Self::Amount(count, Accuracy::Exact, Tone::Plain)
    }

    pub fn mean(sum: Option<i64>, count: Option<i64>, accuracy: Accuracy) -> Self {
        Self::Mean(
            sum.zip(count.filter(|&count| count > 0))
                .map(|(sum, count)| sum as f64 / count as f64),
            accuracy,
        )
    }

    /// The function that it names.
    pub fn function(&self) -> Option<FunctionId> {
        if let Self::Function(id) | Self::Call { callee: id, .. } = self {
            Some(*id)
        } else {
            None
        }
    }

    /// Formats the value for the page. `labels` must include the value's [function](Self::function), if it has one.
    pub fn cell(self, scene: &Scene, kind: ColumnKind, scale: &Scale, labels: &ShortNames) -> Cell {
        let has_bar = kind == ColumnKind::Cost;
        let bar = |share: f64| {
            if has_bar {
                share.abs().min(1.0) as f32
            } else {
                0.0
            }
        };
        let plain = |text: &str, exact: &str| Cell {
            text: numbers::clipped(text, LONGEST_CELL_CHARS),
            exact: numbers::clipped(exact, LONGEST_TOOLTIP_CHARS),
            ..Cell::default()
        };
        let amount = |cost: i64, accuracy, tone| Cell {
            text: format!("{}{}", numbers::mark(accuracy), scale.short(cost as f64)),
            aside: if has_bar {
                scale.percent(cost)
            } else {
                String::new()
            },
            mark: numbers::mark(accuracy).into(),
            exact: scale.explained(Some(cost), accuracy),
            bar: bar(scale.share(cost as f64)),
            tone,
            markup: Markup::Plain,
        };
        match self {
            Self::Blank => Cell::default(),
            Self::Function(id) => {
                let label = labels.of(id).clone();
                let whole = [
                    &scene.data.full_name(id, scene.lens.joins_names),
                    &*scene.data.whole_place(id),
                ]
                .join("\n");
                Cell {
                    text: label.to_string(),
                    aside: scene.place_beside(id, &label).into(),
                    markup: Markup::Name {
                        label,
                        hue: scene.data.packages().hue(scene.data.packages().of(id)),
                    },
                    ..plain("", whole.trim_end())
                }
            }
            Self::Group { short, whole, hue } => {
                let cell = plain(&short, &whole);
                Cell {
                    markup: Markup::Name {
                        label: ShortName::plain(&cell.text),
                        hue,
                    },
                    ..cell
                }
            }
            Self::Code(place, line) => {
                let text = format!("{place}{}", line.text());
                let place = (!place.is_empty()).then_some(Token {
                    kind: TokenKind::Comment,
                    text: place,
                });
                Cell {
                    text,
                    markup: Markup::Code(place.into_iter().chain(line.tokens()).collect()),
                    ..Cell::default()
                }
            }
            Self::Call {
                indent,
                callee,
                count,
            } => Cell {
                text: format!("→ {}", labels.of(callee)),
                aside: count,
                exact: scene.full_name(callee),
                markup: Markup::Call {
                    indent,
                    callee: labels.of(callee).clone(),
                },
                ..Cell::default()
            },
            Self::Jumps {
                width,
                pieces,
                text,
            } => Cell {
                markup: Markup::Arrows { width, pieces },
                ..plain("", &text)
            },
            Self::Place(id) => plain(scene.data.place(id), &scene.data.whole_place(id)),
            Self::Text(short, whole) => plain(&short, &whole),
            Self::Position(_, text) => plain(&text, ""),
            Self::Amount(Some(cost), accuracy, tone) => amount(cost, accuracy, tone),
            Self::Heat(cost, hottest) => Cell {
                bar: bar(cost as f64 / hottest.max(1) as f64),
                ..amount(cost, Accuracy::Exact, Tone::Hot)
            },
            Self::Mean(Some(mean), accuracy) => plain(
                &format!("{}{}", numbers::mark(accuracy), scale.short(mean)),
                &exact_mean(mean, scale),
            ),
            Self::Share(Some(share)) => {
                plain(&numbers::percent(share), &format!("{:.4}%", share * 100.0))
            }
            Self::Amount(None, ..) | Self::Mean(None, _) | Self::Share(None) => {
                plain(UNKNOWN, "Not in the file")
            }
            Self::Trend(trend) => Cell {
                markup: Markup::Trend(trend.heights()),
                ..plain("", &trend.described())
            },
            Self::Figure(change) => plain(&change.both(scale), &change.explained(scale)),
            Self::Difference(change) => Cell {
                text: change.short(&scale.compact()),
                aside: change.short_ratio(),
                exact: change.explained(scale),
                bar: bar(scale.share(change.amount())),
                tone: if change.amount() > 0.0 {
                    Tone::Worse
                } else {
                    Tone::Better
                },
                ..Cell::default()
            },
        }
    }

    /// The value as spreadsheet fields, exact and in the file's unit. A field's flag is `true` if it is text from the
    /// profile, which must not be run as a formula.
    pub fn exported(self, scene: &Scene, scale: &Scale, spelling: Spelling) -> Vec<(String, bool)> {
        let number = |cost: Option<i64>| {
            (
                cost.map_or_else(String::new, |cost| decimal(cost, scale.decimals)),
                false,
            )
        };
        let fraction = |value: Option<f64>| (value.map_or_else(String::new, fraction), false);
        let percent = |share: Option<f64>| fraction(share.map(|share| 100.0 * share));
        let name = |id| match spelling {
            Spelling::AsWritten => scene.written_name(id),
            Spelling::ForPeople => scene.data.full_name(id, scene.lens.joins_names),
        };
        match self {
            Self::Blank | Self::Trend(_) => vec![],
            Self::Function(id) => vec![(name(id).into(), true)],
            Self::Group { whole: text, .. } => vec![(text, true)],
            Self::Jumps { text, .. } => vec![(text.replace('\n', "; "), true)],
            Self::Code(place, line) => vec![(place + line.text(), true)],
            Self::Call { callee, .. } => vec![(format!("  → {}", name(callee)), true)],
            Self::Place(id) => [scene.data.function(id).file, scene.data.function(id).object]
                .map(|path| (scene.data.path(path).into(), true))
                .into(),
            Self::Text(short, whole) => vec![(if whole.is_empty() { short } else { whole }, true)],
            Self::Position(_, text) => vec![(text, false)],
            Self::Amount(cost, ..) => vec![number(cost)],
            Self::Heat(cost, _) => vec![number(Some(cost))],
            Self::Mean(mean, _) => vec![fraction(
                mean.map(|mean| mean / 10f64.powi(scale.decimals.into())),
            )],
            Self::Share(share) => vec![fraction(share)],
            Self::Figure(change) => match change.shares() {
                Some(shares) => vec![percent(shares.before), percent(shares.after)],
                None => vec![number(change.before), number(change.after)],
            },
            Self::Difference(change) => {
                let difference = match change.shares() {
                    Some(shares) => percent(
                        shares
                            .after
                            .zip(shares.before)
                            .map(|(after, before)| after - before),
                    ),
                    None => number(change.difference()),
                };
                vec![difference, fraction(change.ratio())]
            }
        }
    }

    pub fn accuracy(&self) -> Accuracy {
        match self {
            Self::Amount(Some(_), accuracy, _) | Self::Mean(Some(_), accuracy) => *accuracy,
            Self::Difference(change) => change.accuracy,
            _ => Accuracy::Exact,
        }
    }

    /// An integer that sorts as the value does. A float gives its bits, which keep its order. `None` if the value is
    /// unknown or no number.
    fn rank(&self) -> Option<i64> {
        let of_fraction = |value: f64| {
            if value < 0.0 {
                -(value.abs().to_bits() as i64)
            } else {
                value.abs().to_bits() as i64
            }
        };
        match *self {
            Self::Position(position, _) => Some((position ^ 1 << 63) as i64),
            Self::Amount(amount, ..) => amount,
            Self::Heat(cost, _) => Some(cost),
            Self::Mean(value, _) | Self::Share(value) => value.map(of_fraction),
            Self::Trend(ref trend) => Some(of_fraction(trend.growth())),
            Self::Figure(change) => change.after,
            Self::Difference(change) => change
                .difference()
                .map(|_| of_fraction(change.amount().abs())),
            _ => None,
        }
    }

    fn sort_text<'a>(self, scene: &Scene<'a>) -> Option<Cow<'a, str>> {
        match self {
            Self::Function(id) => Some(scene.data.name_index().shown(id).into()),
            Self::Place(id) => Some(scene.data.place(id).into()),
            Self::Text(text, _) | Self::Group { short: text, .. } => Some(text.into()),
            Self::Code(place, line) => Some((place + line.text()).into()),
            _ => None,
        }
    }
}

/// Writes six decimals, or more if four significant digits need them: a call may take a nanosecond in a file of
/// seconds.
fn fraction(value: f64) -> String {
    let leading_zeros = if value == 0.0 {
        0.0
    } else {
        -value.abs().log10().floor() - 1.0
    };
    let decimals = (leading_zeros as usize + 4).max(6);
    format!("{value:.decimals$}")
        .trim_end_matches('0')
        .trim_end_matches('.')
        .into()
}

fn exact_mean(mean: f64, scale: &Scale) -> String {
    let hundredths = Scale {
        decimals: scale.decimals + 2,
        ..*scale
    };
    if mean.abs() < 1e15 {
        format!(
            "{} on average",
            hundredths.exact((mean * 100.0).round() as i64)
        )
    } else {
        scale.short(mean)
    }
}

/// Sorts row ids by their values. Ties keep their order, and unknown values come last in both directions.
pub(super) fn sorted(
    scene: &Scene,
    row_ids: &[u32],
    value: &dyn Fn(u32) -> Value,
    descending: bool,
) -> Vec<u32> {
    let (mut numbers, mut texts, mut text_keys, mut unknown) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (index, &row_id) in row_ids.iter().enumerate() {
        let value = value(row_id);
        match value.rank() {
            Some(rank) => numbers.push((if descending { !rank } else { rank }, index as u32)),
            None => match value.sort_text(scene).filter(|text| !text.is_empty()) {
                Some(text) => {
                    texts.push(text);
                    text_keys.push(row_id);
                }
                None => unknown.push(row_id),
            },
        }
    }
    numbers.sort_unstable();
    let by_text = text_order(&texts, descending).map(|index| text_keys[index]);
    numbers
        .into_iter()
        .map(|entry| row_ids[entry.1 as usize])
        .chain(by_text)
        .chain(unknown)
        .collect()
}
