//! Which functions are the user's own code, until the user says otherwise. `docs/findings.md` gives the rules.
//!
//! Most of them look at one function. The others need the whole profile: which package has `main`, which namespaces
//! consist of templates, and whether native code is only the runtime of a script.

use crate::files::catalog::Catalog;
use crate::files::roles::Role;
use hashbrown::{HashMap, HashSet};
use profscope_analysis::default_measure;
use profscope_model::names::{
    FileClues, Language, Package, PackageKind, ParsedName, assembly_of, is_installed_object,
};
use profscope_model::profile::{FunctionId, Part, PathId};

/// A namespace with this share of templates is taken for a library that consists of headers.
const TEMPLATES_OF_LIBRARY: f64 = 0.6;
/// If own code has less than this share of the cost, the user has profiled a program that was installed.
const LEAST_OWN: f64 = 0.02;
/// A package with less self cost than this share is not that program, but a hook that every start runs.
const LEAST_INSTALLED: f64 = 0.001;

/// How cProfile starts the names of built-ins, in its files and in its printed table.
const BUILT_INS: [&str; 5] = [
    "<built-in ",
    "<method ",
    "<function ",
    "{built-in ",
    "{method ",
];

pub(super) struct Provenance {
    /// By function.
    pub is_own: Vec<bool>,
    /// By package: whether it is of a language's standard library.
    pub is_standard: Vec<bool>,
}

/// What one function's name and paths show.
#[derive(Clone, Copy)]
struct Clues {
    language: Language,
    is_library: bool,
    is_standard: bool,
    /// It is a built-in, or code that the interpreter generated.
    is_of_interpreter: bool,
    has_file: bool,
    has_object: bool,
    has_scope: bool,
    is_template: bool,
}

/// The package and the role of every function.
#[derive(Clone, Copy)]
pub(super) struct Classified<'a> {
    pub packages: &'a [Package],
    /// By function: an index into `packages`.
    pub numbers: &'a [u32],
    pub roles: &'a [Role],
}

impl Classified<'_> {
    fn package_of(&self, id: FunctionId) -> usize {
        self.numbers[id.index()] as usize
    }

    fn is_program(&self, id: FunctionId) -> bool {
        self.roles[id.index()].is_program()
    }
}

/// Collects the clues while the names are parsed for their packages.
pub(super) struct ClueCollector<'a> {
    catalog: &'a Catalog,
    /// By function. `None` for one that another represents.
    clues: Vec<Option<Clues>>,
    /// By path.
    files: Vec<Option<FileClues>>,
    is_installed: Vec<Option<bool>>,
    /// The family of each Java class and .NET assembly that has `main`. A family is the first two parts of a package, or the
    /// first part of an assembly's name.
    program_families: HashSet<String>,
    families: Vec<(FunctionId, String)>,
    has_rust: bool,
}

impl<'a> ClueCollector<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        Self {
            catalog,
            clues: vec![None; catalog.function_count()],
            files: vec![None; catalog.path_count()],
            is_installed: vec![None; catalog.path_count()],
            program_families: HashSet::new(),
            families: Vec::new(),
            has_rust: false,
        }
    }

    pub fn examine(&mut self, id: FunctionId, name: &ParsedName) {
        let (catalog, function) = (self.catalog, self.catalog.function(id));
        let file = match name.file {
            "" => *self.files[function.file.index()]
                .get_or_insert_with(|| FileClues::of(catalog.path(function.file))),
            file => FileClues::of(file),
        };
        let is_installed = *self.is_installed[function.object.index()]
            .get_or_insert_with(|| is_installed_object(catalog.path(function.object)));
        let assembly = assembly_of(name, catalog.path(function.object));
        let language = match assembly {
            Some(_) => Language::DotNet,
            None => file.language.unwrap_or_else(|| name.language()),
        };
        let first_scope = name.scopes.first().map_or("", |scope| scope.name);
        let is_standard = file.is_standard || name.is_standard(language);
        let is_built_in = BUILT_INS
            .iter()
            .any(|start| catalog.raw_name(id).starts_with(start));
        let is_library = is_standard
            || match language {
                // A script's object is its interpreter.
                Language::Script | Language::Jvm => file.is_dependency || file.is_of_system,
                Language::DotNet => {
                    is_installed || assembly.is_some_and(|assembly| assembly.starts_with("System."))
                }
                Language::Go => first_scope != "main" && file.is_dependency,
                Language::Rust => file.is_dependency,
                Language::Other => file.is_dependency || is_installed || is_built_in,
            };
        self.has_rust |= language == Language::Rust
            || first_scope == "core"
                && name
                    .scopes
                    .get(1)
                    .is_some_and(|scope| ["ops", "ptr", "iter", "fmt"].contains(&scope.name));
        if language == Language::Jvm && !is_library {
            let package = name
                .scopes
                .iter()
                .take_while(|scope| !scope.name.starts_with(char::is_uppercase));
            let start = Vec::from_iter(package.take(2).map(|scope| scope.name)).join(".");
            // A framework's launcher has a `main` too, which calls that of the program.
            if name.own.name == "main"
                && !name
                    .scopes
                    .last()
                    .is_some_and(|class| class.name.ends_with("Launcher"))
            {
                self.program_families.insert(start.clone());
            }
            self.families.push((id, start));
        }
        if let Some(assembly) = assembly.filter(|_| !is_library) {
            let family = assembly.split('.').next().unwrap_or(assembly);
            if name.own.name == "Main" {
                self.program_families.insert(family.into());
            }
            self.families.push((id, family.into()));
        }
        self.clues[id.index()] = Some(Clues {
            language,
            is_library,
            is_standard,
            is_of_interpreter: is_built_in || file.is_generated,
            has_file: file.language.is_some(),
            has_object: function.object != PathId::UNKNOWN,
            has_scope: !name.scopes.is_empty(),
            is_template: name.is_template(),
        });
    }

    pub fn conclude(self, classified: Classified) -> Provenance {
        let examined = || {
            self.catalog
                .ids()
                .filter_map(|id| Some((id, self.clues[id.index()]?)))
        };
        let may_be_own =
            || examined().filter(|&(id, clues)| classified.is_program(id) && !clues.is_library);
        let is_managed = |clues: Clues| {
            clues.has_file && clues.language != Language::Rust
                || matches!(clues.language, Language::Jvm | Language::DotNet)
        };
        let has_managed_program = may_be_own().any(|(_, clues)| is_managed(clues));
        let has_objects = may_be_own().any(|(_, clues)| clues.has_object);
        let mut tallies = vec![Tally::default(); classified.packages.len()];
        for (id, clues) in examined() {
            let tally = &mut tallies[classified.package_of(id)];
            tally.functions += 1;
            tally.standard += usize::from(clues.is_standard);
            tally.templates += usize::from(clues.is_template);
            tally.has_main |= classified.roles[id.index()] == Role::Main && clues.has_scope;
            tally.has_object |= clues.has_object && !clues.is_library;
            tally.has_own_file |= clues.has_file && !clues.is_library;
            tally.has_file |= clues.has_file;
        }
        let has_main_crate = tallies.iter().any(|tally| tally.has_main);
        let mut is_own = vec![false; self.clues.len()];
        for (id, clues) in may_be_own() {
            let tally = tallies[classified.package_of(id)];
            is_own[id.index()] = match clues.language {
                Language::Script | Language::Jvm | Language::DotNet => true,
                Language::Go if clues.has_file => true,
                _ if has_managed_program => false,
                Language::Rust => true,
                _ if self.has_rust && tally.has_file => tally.has_own_file && clues.has_scope,
                _ if self.has_rust => clues.has_scope && (tally.has_main || !has_main_crate),
                // perf gives no object for a function that it shows as inlined.
                _ if has_objects && !clues.has_object && !(clues.has_scope && tally.has_object) => {
                    false
                }
                _ => !(clues.has_scope && tally.is_of_templates()),
            };
        }
        for (id, start) in self
            .families
            .iter()
            .filter(|_| !self.program_families.is_empty())
        {
            is_own[id.index()] &= self.program_families.contains(start);
        }
        let mut is_own: Vec<_> = self
            .catalog
            .ids()
            .map(|id| is_own[self.catalog.representative(id).index()])
            .collect();
        let may_be_installed = |id: FunctionId| {
            let clues = self.clues[self.catalog.representative(id).index()];
            classified.is_program(id) && clues.is_some_and(|clues| !clues.is_of_interpreter)
        };
        if let Some(program) =
            installed_program(self.catalog, classified, &is_own, &may_be_installed)
        {
            for id in self.catalog.ids() {
                is_own[id.index()] |= classified.package_of(id) == program && may_be_installed(id);
            }
        }
        Provenance {
            is_own,
            is_standard: tallies
                .iter()
                .map(|tally| tally.standard == tally.functions)
                .collect(),
        }
    }
}

/// What the functions of one package have in common.
#[derive(Clone, Copy, Default)]
struct Tally {
    functions: usize,
    templates: usize,
    standard: usize,
    has_main: bool,
    has_object: bool,
    has_file: bool,
    has_own_file: bool,
}

impl Tally {
    fn is_of_templates(self) -> bool {
        self.templates >= 2 && self.templates as f64 >= TEMPLATES_OF_LIBRARY * self.functions as f64
    }
}

/// If next to nothing runs beneath own code, the package with the most self cost that is no part of the runtime.
fn installed_program(
    catalog: &Catalog,
    classified: Classified,
    is_own: &[bool],
    may_be_installed: &dyn Fn(FunctionId) -> bool,
) -> Option<usize> {
    let (profile, event) = (&catalog.profile, default_measure(&catalog.profile));
    let mut is_beneath_own = Vec::<bool>::with_capacity(profile.frames.len());
    for frame in &profile.frames {
        is_beneath_own.push(
            is_own[frame.function.index()]
                || frame
                    .parent
                    .is_some_and(|parent| is_beneath_own[parent.index()]),
        );
    }
    let (mut of_own, mut in_all, mut by_package) = (0.0, 0.0, HashMap::<usize, f64>::new());
    for part in &profile.parts {
        let in_stacks = part
            .stacks
            .column(event)
            .map(|(frame, cost)| (profile.frames[frame].function, is_beneath_own[frame], cost));
        let in_functions = part
            .self_cost
            .column(event)
            .map(|(at, cost)| (FunctionId(at as u32), is_own[at], cost));
        for (id, is_of_own, cost) in in_stacks.chain(in_functions) {
            in_all += cost as f64;
            if is_of_own {
                of_own += cost as f64;
            } else if may_be_installed(id)
                && classified.packages[classified.package_of(id)].kind == PackageKind::Program
            {
                *by_package.entry(classified.package_of(id)).or_default() += cost as f64;
            }
        }
        let of_calls = part
            .edges
            .column(Part::FIRST_EDGE_COST + event)
            .filter(|&(edge, _)| is_own[profile.edges[edge].caller.index()]);
        of_own += of_calls.map(|(_, cost)| cost as f64).sum::<f64>();
    }
    let costliest = by_package
        .into_iter()
        .max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)));
    costliest
        .filter(|&(_, cost)| {
            of_own < LEAST_OWN * in_all && cost > of_own.max(LEAST_INSTALLED * in_all)
        })
        .map(|(package, _)| package)
}
