use super::Field;
use crate::change::Change;
use crate::export::decimal;
use crate::figures::{self, Scale, UNKNOWN};
use crate::scene::Scene;
use profscope_core::analysis::Accuracy;
use profscope_core::order::{sort_ranked, text_order};
use profscope_core::profile::FunctionId;
use profscope_protocol::{Cell, ColumnKind, Tone};
use std::borrow::Cow;

const LONGEST_CELL_CHARS: usize = 400;
const LONGEST_TOOLTIP_CHARS: usize = 4000;

/// What a cell holds. `None` is unknown.
pub(crate) enum Value {
    Blank,
    Function(FunctionId),
    /// With its place beside it.
    PlacedFunction(FunctionId),
    Place(FunctionId),
    /// Short, and in full.
    Text(String, String),
    /// A line number or an address, and how it is written.
    Position(u64, String),
    /// A cost or a count, with the tone of its bar.
    Amount(Option<i64>, Accuracy, Tone),
    /// A cost whose bar is drawn against the given cost, not the total.
    Heat(i64, i64),
    Mean(Option<f64>, Accuracy),
    Share(Option<f64>),
    /// Both runs' figures.
    Both(Change),
    Difference(Change),
}

impl Value {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into(), String::new())
    }

    pub fn count(count: Option<i64>) -> Self {
        Self::Amount(count, Accuracy::Exact, Tone::Plain)
    }

    pub fn mean(sum: Option<i64>, count: Option<i64>, accuracy: Accuracy) -> Self {
        Self::Mean(sum.zip(count.filter(|&count| count > 0)).map(|(sum, count)| sum as f64 / count as f64), accuracy)
    }

    pub fn cell(self, scene: &Scene, field: &Field) -> Cell {
        let scale = &field.scale;
        let has_bar = field.column.kind == ColumnKind::Cost;
        let bar = |share: f64| if has_bar { share.abs().min(1.0) as f32 } else { 0.0 };
        let plain = |text: &str, exact: &str| Cell {
            text: figures::clipped(text, LONGEST_CELL_CHARS),
            exact: figures::clipped(exact, LONGEST_TOOLTIP_CHARS),
            ..Cell::default()
        };
        let amount = |cost: i64, accuracy, tone| Cell {
            text: format!("{}{}", figures::mark(accuracy), scale.short(cost as f64)),
            aside: if has_bar { scale.percent(cost) } else { String::new() },
            exact: scale.explained(Some(cost), accuracy),
            bar: bar(scale.share(cost as f64)),
            tone,
        };
        match self {
            Self::Blank => Cell::default(),
            Self::Function(id) => plain(&scene.name(id), &scene.data.full_name(id, scene.lens.fold)),
            Self::PlacedFunction(id) => {
                Cell { aside: scene.data.place(id).into(), ..Self::Function(id).cell(scene, field) }
            }
            Self::Place(id) => plain(scene.data.place(id), &scene.data.whole_place(id)),
            Self::Text(short, whole) => plain(&short, &whole),
            Self::Position(_, text) => plain(&text, ""),
            Self::Amount(Some(cost), accuracy, tone) => amount(cost, accuracy, tone),
            Self::Heat(cost, hottest) => {
                Cell { bar: bar(cost as f64 / hottest.max(1) as f64), ..amount(cost, Accuracy::Exact, Tone::Hot) }
            }
            Self::Mean(Some(mean), accuracy) => {
                plain(&format!("{}{}", figures::mark(accuracy), scale.short(mean)), &exact_mean(mean, scale))
            }
            Self::Share(Some(share)) => plain(&figures::percent(share), &format!("{:.4}%", share * 100.0)),
            Self::Amount(None, ..) | Self::Mean(None, _) | Self::Share(None) => plain(UNKNOWN, "Not in the file"),
            Self::Both(change) => plain(&change.both(scale), &change.explained(scale)),
            Self::Difference(change) => Cell {
                text: change.short(&scale.compact()),
                aside: change.short_ratio(),
                exact: change.explained(scale),
                bar: bar(scale.share(change.amount())),
                tone: if change.amount() > 0.0 { Tone::Worse } else { Tone::Better },
            },
        }
    }

    /// Exact, in the file's unit, for a spreadsheet: one or more fields, as [`Field::export_titles`] names them.
    /// `true` marks text that comes from the profile.
    pub fn exported(self, scene: &Scene, scale: &Scale) -> Vec<(String, bool)> {
        let number = |cost: Option<i64>| (cost.map_or_else(String::new, |cost| decimal(cost, scale.decimals)), false);
        let fraction = |value: Option<f64>| {
            (
                value.map_or_else(String::new, |value| {
                    format!("{value:.6}").trim_end_matches('0').trim_end_matches('.').into()
                }),
                false,
            )
        };
        match self {
            Self::Blank => vec![],
            Self::Function(id) | Self::PlacedFunction(id) => vec![(scene.written_name(id).into(), true)],
            Self::Place(id) => [scene.data.function(id).file, scene.data.function(id).object]
                .map(|path| (scene.data.path(path).into(), true))
                .into(),
            Self::Text(short, whole) => vec![(if whole.is_empty() { short } else { whole }, true)],
            Self::Position(_, text) => vec![(text, false)],
            Self::Amount(cost, ..) => vec![number(cost)],
            Self::Heat(cost, _) => vec![number(Some(cost))],
            Self::Mean(mean, _) => vec![fraction(mean.map(|mean| mean / 10f64.powi(scale.decimals.into())))],
            Self::Share(share) => vec![fraction(share)],
            Self::Both(change) => vec![number(change.before), number(change.after)],
            Self::Difference(change) => vec![number(change.difference()), fraction(change.absolute().ratio())],
        }
    }

    pub fn accuracy(&self) -> Accuracy {
        match self {
            Self::Amount(Some(_), accuracy, _) | Self::Mean(Some(_), accuracy) => *accuracy,
            Self::Difference(change) => change.accuracy,
            _ => Accuracy::Exact,
        }
    }

    /// Integers keep all their digits, and fractions their order.
    fn rank(&self) -> Option<i64> {
        let of_fraction =
            |value: f64| if value < 0.0 { -(value.abs().to_bits() as i64) } else { value.abs().to_bits() as i64 };
        match *self {
            Self::Position(position, _) => Some((position ^ 1 << 63) as i64),
            Self::Amount(amount, ..) => amount,
            Self::Heat(cost, _) => Some(cost),
            Self::Mean(value, _) | Self::Share(value) => value.map(of_fraction),
            Self::Both(change) => change.after,
            Self::Difference(change) => change.difference().map(|_| of_fraction(change.amount().abs())),
            _ => None,
        }
    }

    fn sort_text<'a>(self, scene: &Scene<'a>) -> Option<Cow<'a, str>> {
        match self {
            Self::Function(id) | Self::PlacedFunction(id) => Some(scene.data.full_name(id, false)),
            Self::Place(id) => Some(scene.data.place(id).into()),
            Self::Text(text, _) => Some(text.into()),
            _ => None,
        }
    }
}

impl Field<'_> {
    pub fn export_titles(&self) -> Vec<String> {
        let title = &self.column.title;
        match (&*self.column.key, title.strip_prefix("Δ ")) {
            ("place", _) => vec!["File".into(), "Object".into()],
            (_, Some(of)) => vec![format!("Difference in {of}"), format!("Ratio of {of}")],
            (key, _) if key.ends_with("-both") => vec![format!("{title} before"), format!("{title} after")],
            _ => vec![title.clone()],
        }
    }
}

fn exact_mean(mean: f64, scale: &Scale) -> String {
    let hundredths = Scale { decimals: scale.decimals + 2, ..*scale };
    if mean.abs() < 1e15 {
        format!("{} on average", hundredths.exact((mean * 100.0).round() as i64))
    } else {
        scale.short(mean)
    }
}

/// Ties keep their order, and unknown values come last either way.
pub(super) fn sorted(scene: &Scene, keys: &[u32], value: &dyn Fn(u32) -> Value, descending: bool) -> Vec<u32> {
    let (mut numbers, mut texts, mut text_keys, mut unknown) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (index, &key) in keys.iter().enumerate() {
        let value = value(key);
        match value.rank() {
            Some(rank) => numbers.push((if descending { !rank } else { rank }, index as u32)),
            None => match value.sort_text(scene).filter(|text| !text.is_empty()) {
                Some(text) => {
                    texts.push(text);
                    text_keys.push(key);
                }
                None => unknown.push(key),
            },
        }
    }
    sort_ranked(&mut numbers);
    let by_text = text_order(&texts, descending).map(|index| text_keys[index]);
    numbers.into_iter().map(|entry| keys[entry.1 as usize]).chain(by_text).chain(unknown).collect()
}
