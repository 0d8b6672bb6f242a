//! Finds the first recipe for a program that works on this machine.

use super::invocation::Invocation;
use super::launching::{Recorder, Scratch, last_words, uses_samply};
use super::program::Target;
use super::remedy::Obstacle;
use super::{heaptrack, py_spy};
use anyhow::{Result, bail, ensure};
use profscope_recipes::{Launch, Program, RECIPES, Recipe, Subject};
use std::process::{Output, Stdio};
use std::time::Duration;

/// What profilers say, in lower case, when the system forbids them.
const REFUSALS: [&str; 5] = [
    "permission",
    "not permitted",
    "perf_event_paranoid",
    "requires root",
    "access to performance",
];

pub struct Wish<'a> {
    /// The name of a recipe.
    pub profiler: Option<&'a str>,
    pub subject: Subject,
    /// How long the program takes, if that is known.
    pub duration: Option<Duration>,
}

pub struct Choice {
    pub recorder: Recorder,
    /// What would give a better profile, in sentences.
    pub notes: Vec<String>,
}

pub fn choose(target: &Target, wish: &Wish) -> Result<Choice> {
    let (mut obstacles, mut titles) = (Vec::new(), Vec::new());
    for recipe in candidates(target, wish)? {
        match working(recipe, target)? {
            Ok(recorder) => {
                let others = obstacles
                    .iter()
                    .zip(&titles)
                    .filter(|(_, title)| **title != recipe.title);
                let mut notes =
                    Vec::from_iter(others.map(|(obstacle, _)| {
                        format!("{obstacle} This run uses {}.", recipe.title)
                    }));
                let lacking = recipe.extras.iter().filter(|extra| {
                    !recorder
                        .extras
                        .iter()
                        .any(|used| used.options == extra.options)
                });
                notes.extend(
                    lacking.filter_map(|extra| {
                        Some(format!("{} {}", extra.loss?, recipe.permission?))
                    }),
                );
                return Ok(Choice { recorder, notes });
            }
            Err(_) if titles.contains(&recipe.title) => {}
            // Whatever mends perf is the better remedy.
            Err(_) if uses_samply(recipe) && !titles.is_empty() => {}
            Err(obstacle) => {
                obstacles.push(obstacle.sentences(recipe));
                titles.push(recipe.title);
            }
        }
    }
    bail!(obstacles.join("\n"))
}

/// The recipes to try, in order. There is at least one.
fn candidates(target: &Target, wish: &Wish) -> Result<Vec<&'static Recipe>> {
    let suits = |recipe: &&Recipe| recipe.programs.contains(&target.program);
    let Some(name) = wish.profiler else {
        if let Some(objection) = &target.objection {
            bail!(objection.clone());
        }
        let mut recipes = Vec::from_iter(
            RECIPES
                .iter()
                .filter(suits)
                .filter(|recipe| recipe.subject == wish.subject),
        );
        ensure!(!recipes.is_empty(), no_memory_recipe(target.program));
        // perf and Valgrind do not exist for macOS and Windows, so their remedies would only hide that of samply.
        if !cfg!(target_os = "linux") && recipes.iter().any(|recipe| uses_samply(recipe)) {
            recipes.retain(|recipe| uses_samply(recipe));
        }
        // heaptrack sees only the first process.
        recipes.retain(|recipe| !target.is_driver || recipe.launch != Launch::Heaptrack);
        recipes.sort_by_key(|recipe| {
            wish.duration
                .is_some_and(|duration| duration < Duration::from_millis(recipe.least_milliseconds))
        });
        return Ok(recipes);
    };
    let mut recipes = Vec::from_iter(RECIPES.iter().filter(|recipe| recipe.name == name));
    let title = recipes[0].title;
    // A profiler that measures only memory needs no --memory.
    if wish.subject == Subject::Memory
        || recipes.iter().any(|recipe| recipe.subject == Subject::Time)
    {
        recipes.retain(|recipe| recipe.subject == wish.subject);
    }
    ensure!(!recipes.is_empty(), "{title} does not measure memory.");
    // Any other profiler can follow a command of another kind, such as a shell script, to the program that it is for.
    if recipes.iter().any(suits) {
        recipes.retain(suits);
    } else if recipes[0].launch == Launch::Within {
        bail!(
            "--with {name} needs {}, and this is {}.",
            recipes[0].programs[0].title(),
            target.program.title()
        );
    }
    Ok(recipes)
}

fn no_memory_recipe(program: Program) -> String {
    let advice = match program {
        Program::Python => {
            "Record it with memray, and open what `memray transform speedscope` writes."
        }
        _ => "Have the program write a heap profile with runtime/pprof, or record a `go test`.",
    };
    format!(
        "There is no recipe for the memory of {}. {advice}",
        program.title()
    )
}

fn working(recipe: &'static Recipe, target: &Target) -> Result<Result<Recorder, Obstacle>> {
    let given = &target.invocation;
    let is_installed = match recipe.launch {
        Launch::Around(profiler) => given.find(profiler.as_ref()).is_some(),
        Launch::PySpy => given.find("py-spy".as_ref()).is_some(),
        Launch::Heaptrack => heaptrack::library(given).is_some(),
        Launch::Within | Launch::CProfile | Launch::Variables | Launch::Stackprof => true,
    };
    if !is_installed {
        return Ok(Err(Obstacle::Missing));
    }
    let whole = Recorder {
        recipe,
        extras: recipe.extras.iter().collect(),
    };
    let Some(obstacle) = obstacle_to(&whole, target)? else {
        return Ok(Ok(whole));
    };
    let mut recorder = Recorder {
        recipe,
        extras: Vec::new(),
    };
    if recipe.extras.is_empty() {
        return Ok(Err(obstacle));
    } else if let Some(obstacle) = obstacle_to(&recorder, target)? {
        return Ok(Err(obstacle));
    }
    for extra in recipe.extras {
        recorder.extras.push(extra);
        if obstacle_to(&recorder, target)?.is_some() {
            recorder.extras.pop();
        }
    }
    Ok(Ok(recorder))
}

/// Tries the profiler on a program that does nothing, since the user's program must not be run twice.
fn obstacle_to(recorder: &Recorder, target: &Target) -> Result<Option<Obstacle>> {
    let recipe = recorder.recipe;
    let runtime = target
        .in_runtime
        .as_ref()
        .filter(|_| recipe.programs.contains(&target.program));
    let probe = match (recipe.launch, recipe.probe, runtime) {
        (Launch::PySpy, _, Some(python)) => return Ok(judged(&py_spy::probe(python)?, recipe)),
        // The Python that the command will start is not known, but any other shows whether py-spy is allowed.
        (Launch::PySpy, _, None) => {
            let python = target.invocation.with_words("python3", None::<&str>);
            let answer = python
                .find(&python.program)
                .map(|_| py_spy::probe(&python))
                .transpose()?;
            return Ok(answer
                .and_then(|answer| judged(&answer, recipe))
                .filter(|obstacle| matches!(obstacle, Obstacle::Forbidden)));
        }
        (Launch::Within, Some(arguments), Some(runtime)) => {
            runtime.with_words(&runtime.program, arguments)
        }
        (Launch::Stackprof, Some([_, arguments @ ..]), Some(ruby)) => {
            ruby.with_words(&ruby.program, arguments)
        }
        (_, Some([program, arguments @ ..]), _) => target.invocation.with_words(program, arguments),
        _ => return Ok(None),
    };
    let probe = Invocation {
        input: None,
        ..probe
    };
    let (scratch, trivial) = (
        Scratch::new()?,
        Target {
            in_runtime: Some(probe.clone()),
            invocation: probe,
            ..target.clone()
        },
    );
    let answer = recorder
        .invocation(&trivial, &scratch)?
        .command()
        .stdin(Stdio::null())
        .output()?;
    Ok(judged(&answer, recipe))
}

fn judged(answer: &Output, recipe: &Recipe) -> Option<Obstacle> {
    let errors = String::from_utf8_lossy(&answer.stderr).to_lowercase();
    let is_refusal =
        recipe.permission.is_some() && REFUSALS.iter().any(|words| errors.contains(words));
    match last_words(&answer.stderr) {
        _ if answer.status.success() => None,
        _ if is_refusal => Some(Obstacle::Forbidden),
        // Ubuntu has a `perf` that only says that the one for this kernel is missing.
        Some(words)
            if !matches!(recipe.launch, Launch::Within | Launch::Stackprof)
                && !errors.contains("not found for kernel") =>
        {
            Some(Obstacle::Failing(words))
        }
        _ => Some(Obstacle::Missing),
    }
}
