//! Own code and its library calls under one lens.

use crate::base::memo::MemoKey;
use crate::figures::change::{Change, Figure};
use crate::figures::scene::Scene;
use crate::files::roles::Role;
use crate::selection::operands::Operands;
use crate::selection::own_rules::own_functions;
use crate::selection::projection::Projection;
use profscope_analysis::Charges;
use profscope_model::names::{Overhead, PackageKind, Work};
use profscope_model::profile::FunctionId;
use profscope_protocol::Standing;
use std::rc::Rc;

pub(crate) struct Ownership {
    /// By function.
    pub is_own: Vec<bool>,
    /// Whether both own and other functions are present.
    pub has_both: bool,
}

#[derive(PartialEq)]
struct OwnershipKey;

impl MemoKey for OwnershipKey {
    type Value = Ownership;
}

#[derive(PartialEq)]
struct ChargesKey;

impl MemoKey for ChargesKey {
    type Value = Operands<Charges>;
}

impl Scene<'_> {
    /// Gives `work` this scene as it is with no library folded.
    pub fn unfolded<T>(&self, work: impl FnOnce(&Scene) -> T) -> T {
        if !self.lens.own_code.is_folded {
            return work(self);
        }
        let lens = self.lens.clone().unfolded();
        let projection = Projection::of(self.data, &lens, self.session_memos);
        work(&Scene {
            lens: &lens,
            projection: &projection,
            graph: &projection.graphs.after,
            before: projection.graphs.before.as_deref(),
            ..*self
        })
    }

    pub fn ownership(&self) -> Rc<Ownership> {
        self.projection.memos.get(OwnershipKey, || {
            let is_own = own_functions(self.data, &self.lens.own_code.rules);
            let has =
                |scene: &Scene, wanted| scene.functions().any(|id| is_own[id.index()] == wanted);
            Ownership {
                has_both: self.unfolded(|scene| has(scene, true) && has(scene, false)),
                is_own,
            }
        })
    }

    pub fn is_own(&self, id: FunctionId) -> bool {
        self.ownership().is_own[id.index()]
    }

    pub fn standing(&self, id: FunctionId) -> Standing {
        let ownership = self.ownership();
        if ownership.is_own[id.index()] || !ownership.has_both {
            return Standing::Own;
        }
        let calls_libraries = |scene: &Scene| {
            let mut calls = scene.graphs().flat_map(|graph| graph.callees(id));
            calls.any(|call| !ownership.is_own[call.callee.index()] && call.callee != id)
        };
        if self.lens.own_code.is_folded && !calls_libraries(self) && self.unfolded(calls_libraries)
        {
            Standing::Folded
        } else {
            Standing::Library
        }
    }

    /// The library calls of own functions.
    pub fn charges(&self) -> Rc<Operands<Charges>> {
        let charges = || {
            self.projection
                .graphs
                .map(|_, graph| graph.charges(&self.ownership().is_own))
        };
        self.projection.memos.get(ChargesKey, charges)
    }

    /// The package of a library function, if the program's authors chose that library and could look into it.
    pub fn chosen_library(&self, id: FunctionId) -> Option<u32> {
        let packages = self.data.packages();
        let number = packages.of(id);
        let is_chosen = packages.list()[number as usize].kind == PackageKind::Program
            && packages.role(id) == Role::Program;
        (is_chosen && !self.is_own(id) && !packages.list()[number as usize].is_remainder)
            .then_some(number)
    }

    /// `is_own` with the functions of a package added.
    pub fn with_package(&self, is_own: &[bool], package: u32) -> Vec<bool> {
        let packages = self.data.packages();
        let is_added = |id| packages.of(id) == package && packages.is_program(id);
        self.data
            .ids()
            .map(|id| is_own[id.index()] || is_added(id))
            .collect()
    }
}

/// An own function's self cost and the cost of its library calls, in both operands.
pub(crate) fn cost_with_libraries(
    scene: &Scene,
    charges: &Operands<Charges>,
    id: FunctionId,
) -> Change {
    let figures = scene.projection.graphs.map(|side, graph| {
        let (node, charges) = (graph.node(id), charges.get(side));
        let cost = node.self_cost.map(|_| charges.cost_of(graph, id));
        node.present
            .then(|| Figure::new(cost, charges.accuracy_of(graph, id)))
    });
    scene.change_of(figures.into())
}

/// The kind of work that a library function does, if its name tells.
pub(crate) fn work_of(scene: &Scene, id: FunctionId) -> Option<Work> {
    let (data, packages) = (scene.data, scene.data.packages());
    if packages.role(id) == Role::Overhead(Overhead::Kernel) {
        return None;
    }
    // Node.js has its loader in `node:internal/modules`. Any other folder might hold a telling word by chance.
    let file = data.path(data.function(id).file);
    let place = if file.starts_with("node:") {
        file
    } else {
        data.place(id)
    };
    Work::of(
        &data.joined_full_name(id),
        &format!("{} {place}", packages.name(packages.of(id))),
    )
}
