//! What copying does to a printed report, and how to see that it did no harm.
#![allow(dead_code)] // Each test file uses its own few of these.

use crate::support::{fixture, read};
use profscope_model::profile::{Notes, Profile};

pub fn text(path: &str) -> String {
    String::from_utf8(fixture(path)).unwrap()
}

pub fn example(name: &str) -> Profile {
    read(fixture(&format!("../../www/examples/{name}")))
}

pub fn collapsed(text: &str) -> String {
    text.lines().map(|line| on_one_line(line) + "\n").collect()
}

pub fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Breaks long lines at spaces, as a mail program does.
pub fn wrapped(text: &str, width: usize) -> String {
    let mut result = String::new();
    for line in text.lines() {
        let mut column = 0;
        for word in line.split_inclusive(' ') {
            if column > 0 && column + word.trim_end().len() > width && word != " " {
                result.push('\n');
                column = 0;
            }
            result.push_str(word);
            column += word.len();
        }
        result.push('\n');
    }
    result
}

pub fn without_lines(text: &str, unwanted: impl Fn(&str) -> bool) -> String {
    text.split_inclusive('\n')
        .filter(|line| !unwanted(line))
        .collect()
}

pub fn line_of(text: &str, phrase: &str) -> Option<u64> {
    text.lines()
        .position(|line| line.contains(phrase))
        .map(|index| index as u64 + 1)
}

/// Every function's name and place with all numbers, and the warnings.
#[track_caller]
pub fn assert_reads_alike(clean: &str, copy: &str) {
    let essence = |text: &str| {
        let profile = read(text);
        let warnings: Vec<_> = profile
            .notes
            .warnings
            .iter()
            .map(|warning| warning.message.clone())
            .collect();
        (
            warnings,
            Profile {
                notes: Notes::default(),
                ..profile
            },
        )
    };
    assert_eq!(essence(clean), essence(copy));
}

/// The self costs of all functions of one name, in ascending order.
pub fn self_costs(costs: &crate::support::Costs, name: &str) -> Vec<i64> {
    let named = costs
        .profile
        .function_ids()
        .filter(|&id| costs.profile.name(id) == name);
    let mut self_cost: Vec<_> = named
        .map(|id| costs.graph.node(id).self_cost.unwrap())
        .collect();
    self_cost.sort();
    self_cost
}
