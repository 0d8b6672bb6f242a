//! Random runs whose whole call tree is known, and the files that profilers would write of them.
#![allow(dead_code)] // Each test file uses its own few of these.

use crate::support::*;
use profscope_analysis::Graph;
use profscope_model::profile::{FunctionId, Profile};

pub const FUNCTIONS: usize = 7;

/// Each call of a run: the stack from `f0` down to it, and its self cost.
pub struct Run(pub Vec<(Vec<usize>, i64)>);

impl Run {
    pub fn random(seed: u64, recurses: bool) -> Self {
        let (mut random, mut calls) = (Random(seed), vec![(vec![0], 1)]);
        for _ in 0..3 + random.below(16) {
            let mut stack = calls[random.below(calls.len())].0.clone();
            let callee = 1 + random.below(FUNCTIONS - 1);
            let is_new =
                |stack: &[usize]| calls.iter().all(|call: &(Vec<usize>, i64)| call.0 != stack);
            let may_call = recurses || callee > stack[stack.len() - 1];
            stack.push(callee);
            if may_call && is_new(&stack) {
                calls.push((stack, 1 + random.below(1000) as i64));
            }
        }
        Self(calls)
    }

    pub fn cost_where(&self, is_counted: impl Fn(&[usize]) -> bool) -> i64 {
        self.0
            .iter()
            .filter(|call| is_counted(&call.0))
            .map(|call| call.1)
            .sum()
    }

    pub fn total(&self) -> i64 {
        self.cost_where(|_| true)
    }

    /// With `levels`, as Callgrind writes it: a function that is already on the stack gets `'2`.
    pub fn callgrind(&self, levels: bool) -> Profile {
        let name = |stack: &[usize]| {
            let (function, outer) = stack.split_last().unwrap();
            format!(
                "f{function}{}",
                if levels && outer.contains(function) {
                    "'2"
                } else {
                    ""
                }
            )
        };
        let mut text = format!(
            "creator: {}\nevents: A\n",
            if levels { "callgrind-3" } else { "other" }
        );
        for (stack, self_cost) in &self.0 {
            text += &format!("fn={}\n1 {self_cost}\n", name(stack));
            if stack.len() > 1 {
                let (caller, cost) = (
                    name(&stack[..stack.len() - 1]),
                    self.cost_where(|inner| inner.starts_with(stack)),
                );
                text += &format!("fn={caller}\ncfn={}\ncalls=1 1\n1 {cost}\n", name(stack));
            }
        }
        read(text)
    }

    pub fn folded(&self) -> Profile {
        let line = |(stack, self_cost): &(Vec<usize>, i64)| {
            format!(
                "{} {self_cost}\n",
                stack
                    .iter()
                    .map(|function| format!("f{function}"))
                    .collect::<Vec<_>>()
                    .join(";")
            )
        };
        read(self.0.iter().map(line).collect::<String>() + "f0;f1 0\nf0;f2 0\n")
    }
}

pub fn graph_of(profile: &Profile) -> Graph {
    Costs::of(profile, &profile.events[0].name).graph
}

/// The number in a function's name, such as 3 for `f3'2`.
pub fn number(profile: &Profile, id: FunctionId) -> usize {
    profile.name(id)[1..2].parse().unwrap()
}
