//! The lanes of labels, each under its key.

use super::entry::{Entry, Members, arrange};
use crate::base::numbers::counted;
use crate::selection::wording::label_text;
use hashbrown::HashMap;
use profscope_analysis::Measure;
use profscope_model::profile::{LabelId, Profile};

pub(super) fn key_entries(
    profile: &Profile,
    measure: &Measure,
    total: i64,
    starts_open: bool,
) -> Vec<Entry> {
    let labels = &profile.labels;
    let mut set_costs = vec![0i64; labels.sets.len()];
    for rows in profile.parts.iter().map(|part| &part.labelled) {
        for (row, &stack) in rows.ids().iter().enumerate() {
            let sum = &mut set_costs[labels.stacks[stack as usize].set.index()];
            *sum = sum.saturating_add(measure.apply(|event| rows.get(row, event)));
        }
    }
    // The label ids of each key. The first has the empty value, and stands for the samples that lack the key.
    let mut keys = HashMap::<&str, Vec<usize>>::new();
    for (id, label) in labels.list.iter().enumerate() {
        keys.entry(&label.key).or_default().push(id);
    }
    // By label: the id of the label with the same key and the empty value.
    let lacking: Vec<_> = labels
        .list
        .iter()
        .map(|label| keys[&*label.key][0])
        .collect();
    let mut costs: Vec<_> = labels
        .list
        .iter()
        .map(|label| if label.value.is_empty() { total } else { 0 })
        .collect();
    // A set may have several values of one key, but its cost is subtracted from the key's empty label only once.
    let mut last_set_of_key = vec![None; labels.list.len()];
    for (number, (set, cost)) in labels.sets.iter().zip(set_costs).enumerate() {
        for id in set.iter().map(|id| id.index()) {
            costs[id] = costs[id].saturating_add(cost);
            if last_set_of_key[lacking[id]].replace(number) != Some(number) {
                costs[lacking[id]] = costs[lacking[id]].saturating_sub(cost);
            }
        }
    }
    let entry = |id: usize| {
        let label = &labels.list[id];
        let name = if label.value.is_empty() {
            "(none)"
        } else {
            &label.value
        };
        Entry::new(
            name.into(),
            label_text(label),
            costs[id],
            Members::Label(LabelId(id as u32)),
        )
    };
    let section = |key: &str| {
        let (ids, values) = (&keys[key], &keys[key][1..]);
        let mut entries: Vec<_> = values.iter().copied().map(entry).collect();
        arrange(&mut entries, |entry| entry.cost);
        entries.extend(Some(entry(ids[0])).filter(|lacking| lacking.cost != 0));
        let title = format!("Label {key}, with {}", counted(values.len(), "value"));
        Entry {
            starts_open,
            children: entries,
            ..Entry::new(
                key.into(),
                title,
                total.saturating_sub(costs[ids[0]]),
                Members::Key,
            )
        }
    };
    let firsts = labels.list.iter().filter(|label| label.value.is_empty());
    firsts.map(|label| section(&label.key)).collect()
}
