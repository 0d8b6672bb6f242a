//! The package of every function, and whether it is the program's own or serves it.

use crate::files::catalog::Catalog;
use crate::files::ownership::{Classified, ClueCollector};
use crate::files::roles::{Independence, Role, independence, role};
use crate::files::short_names::WrittenName;
use hashbrown::HashMap;
use profscope_analysis::default_measure;
use profscope_model::names::{Package, PackageKind};
use profscope_model::profile::{FunctionId, PathId};
use profscope_protocol::Hue;
use serde::{Deserialize, Serialize};

/// The package and the role of every function, and whether it is own code. All are worked out from the real names and
/// kept through redaction, so that a redacted profile has the same groups and findings.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Packages {
    /// In the order of their first functions. Links hold these numbers.
    list: Vec<Package>,
    hues: Vec<Hue>,
    /// By function: the index of its package in `list`.
    numbers: Vec<u32>,
    roles: Vec<Role>,
    independences: Vec<Independence>,
    is_own: Vec<bool>,
    /// By package.
    is_standard: Vec<bool>,
}

impl Packages {
    pub fn new(catalog: &Catalog) -> Self {
        let count = catalog.function_count();
        let mut packages = Self {
            numbers: vec![0; count],
            roles: vec![Role::Program; count],
            independences: vec![Independence::Whole; count],
            ..Self::default()
        };
        let mut clues = ClueCollector::new(catalog);
        let (mut by_name, mut by_object) = (HashMap::new(), HashMap::<PathId, u32>::new());
        let mut in_lone_scopes = Vec::new();
        for id in catalog.ids().filter(|&id| catalog.representative(id) == id) {
            let (written, function) = (WrittenName::joined(catalog, id), catalog.function(id));
            let (name, file, object) = (
                written.parsed(),
                catalog.path(function.file),
                catalog.path(function.object),
            );
            let package = Package::of_function(&name, file, object)
                .or_else(|| catalog.profile.package_of_builtin(id))
                .or_else(|| Package::of_collector(&name));
            let number = match package {
                Some(package) => packages.number(package, &mut by_name),
                None => {
                    in_lone_scopes.extend(
                        name.scopes
                            .first()
                            .map(|scope| (id, scope.name.to_lowercase())),
                    );
                    *by_object.entry(function.object).or_insert_with(|| {
                        packages.number(Package::of_object(object), &mut by_name)
                    })
                }
            };
            packages.numbers[id.index()] = number;
            packages.roles[id.index()] = role(&name, file, packages.list[number as usize].kind);
            packages.independences[id.index()] = independence(&name);
            clues.examine(id, &name);
        }
        // `Eigen::solve` might be a method, until `Eigen::Matrix::resize` shows that `Eigen` is a namespace.
        for (id, scope) in in_lone_scopes {
            if let Some(&number) = by_name.get(&scope) {
                packages.numbers[id.index()] = number;
            }
        }
        for id in catalog.ids() {
            let representative = catalog.representative(id).index();
            packages.numbers[id.index()] = packages.numbers[representative];
            packages.roles[id.index()] = packages.roles[representative];
            packages.independences[id.index()] = packages.independences[representative];
        }
        let provenance = clues.conclude(Classified {
            packages: &packages.list,
            numbers: &packages.numbers,
            roles: &packages.roles,
        });
        (packages.is_own, packages.is_standard) = (provenance.is_own, provenance.is_standard);
        packages.hues = packages.hues_by_cost(catalog);
        packages
    }

    /// The packages of some runs of a series. `origins` has the id in the series of each of their functions.
    pub fn of_subset(&self, origins: &[FunctionId]) -> Self {
        fn picked<T: Copy>(by_function: &[T], origins: &[FunctionId]) -> Vec<T> {
            origins.iter().map(|id| by_function[id.index()]).collect()
        }
        Self {
            list: self.list.clone(),
            hues: self.hues.clone(),
            numbers: picked(&self.numbers, origins),
            roles: picked(&self.roles, origins),
            independences: picked(&self.independences, origins),
            is_own: picked(&self.is_own, origins),
            is_standard: self.is_standard.clone(),
        }
    }

    /// The index of `package`, which is added if it is new. Case is ignored, so that a PHP namespace `Twig` and its
    /// folder `twig` are one package.
    fn number(&mut self, package: Package, by_name: &mut HashMap<String, u32>) -> u32 {
        let is_folder = package.is_folder;
        let number = *by_name
            .entry(package.name.to_lowercase())
            .or_insert_with(|| {
                self.list.push(package);
                self.list.len() as u32 - 1
            });
        self.list[number as usize].is_folder &= is_folder;
        number
    }

    /// Ranks the packages by their cost in the whole profile's default event, so that a package keeps its colour under
    /// every lens.
    fn hues_by_cost(&self, catalog: &Catalog) -> Vec<Hue> {
        let (profile, event) = (&catalog.profile, default_measure(&catalog.profile));
        let mut costs = vec![0.0; self.list.len()];
        for part in &profile.parts {
            let in_stacks = part
                .stacks
                .column(event)
                .map(|(frame, cost)| (profile.frames[frame].function.index(), cost));
            for (function, cost) in part.self_cost.column(event).chain(in_stacks) {
                costs[self.numbers[function] as usize] += cost as f64;
            }
        }
        let is_kernel = |package: &Package| package.kind == PackageKind::Kernel;
        let mut hues: Vec<_> = self
            .list
            .iter()
            .map(|package| {
                if is_kernel(package) {
                    Hue::Kernel
                } else {
                    Hue::Other
                }
            })
            .collect();
        let mut ranked: Vec<_> = (0..self.list.len())
            .filter(|&number| !is_kernel(&self.list[number]))
            .collect();
        ranked.sort_by(|&a, &b| costs[b].total_cmp(&costs[a]));
        for (rank, number) in (0..Hue::RANKS).zip(ranked) {
            hues[number] = Hue::Ranked(rank);
        }
        hues
    }

    pub fn list(&self) -> &[Package] {
        &self.list
    }

    /// Whether there is more than one package. If not, packages are not shown at all.
    pub fn are_several(&self) -> bool {
        self.list.len() > 1
    }

    pub fn of(&self, id: FunctionId) -> u32 {
        self.numbers[id.index()]
    }

    /// The package's name, or "?" if there is no package of this number.
    pub fn name(&self, number: u32) -> &str {
        self.list
            .get(number as usize)
            .map_or("?", |package| &package.name)
    }

    pub fn hue(&self, number: u32) -> Option<Hue> {
        self.hues
            .get(number as usize)
            .copied()
            .filter(|_| self.are_several())
    }

    pub fn role(&self, id: FunctionId) -> Role {
        self.roles[id.index()]
    }

    pub fn independence(&self, id: FunctionId) -> Independence {
        self.independences[id.index()]
    }

    pub fn is_part_of_caller(&self, id: FunctionId) -> bool {
        self.independence(id) == Independence::PartOfCaller
    }

    /// By function: whether it is own code, as long as the user has not said otherwise.
    pub fn own_by_default(&self) -> &[bool] {
        &self.is_own
    }

    /// Whether the package is of a language's standard library.
    pub fn is_standard(&self, number: u32) -> bool {
        self.is_standard[number as usize]
    }

    pub fn is_program(&self, id: FunctionId) -> bool {
        self.role(id).is_program()
    }

    /// Gives pseudonyms to the packages, and forgets which function is an allocator's or a lock's.
    pub fn redact_names(&mut self) {
        for (package, number) in self.list.iter_mut().zip(1..) {
            package.name = format!("package{number}");
        }
        for role in self
            .roles
            .iter_mut()
            .filter(|role| matches!(role, Role::Overhead(_)))
        {
            *role = Role::Support;
        }
    }

    /// Gives pseudonyms to the packages that only a folder names. Others may be named after a library, whose name may
    /// hold a process id.
    pub fn redact_paths(&mut self, redacted: impl Fn(&str) -> String) {
        for (package, number) in self.list.iter_mut().zip(1..) {
            package.name = if package.is_folder {
                format!("package{number}")
            } else {
                redacted(&package.name)
            };
        }
    }
}
