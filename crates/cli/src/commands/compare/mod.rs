mod profiled;

use super::judging::{Judging, Verdict};
use crate::options::{Profiling, Reading, SourceFolders, Telling};
use crate::output::Output;
use crate::recording::turns::{Contender, Contest};
use crate::recording::{self, Signals, Target, Wish, parse_command};
use crate::sources::Roots;
use crate::terminal;
use crate::terminal::progress::Stages;
use crate::viewer::report::{self, Included, View};
use crate::viewer::single_file::Viewer;
use anyhow::{Context, Result, ensure};
use clap::Args;
use profiled::{profiles, record_in_turns, tell_what_ran};
use profscope_recipes::Subject;
use profscope_views::Session;
use profscope_views::compare::Timing;
use profscope_views::export::Packing;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// Without `--budget`, the turns end once both of these are reached.
const USUAL_BUDGET: Duration = Duration::from_secs(30);
const USUAL_TURNS: usize = 10;
/// Three profiled runs a side tell a cause from chance. A verdict or a limit that rests on them needs five.
const RUNS_FOR_CAUSES: usize = 3;
const RUNS_FOR_VERDICTS: usize = 5;

#[derive(Args)]
pub struct Arguments {
    /// The earlier command, as one word: '[cd FOLDER &&] [NAME=VALUE...] PROGRAM [ARGUMENT...] [< FILE]'
    before: String,
    /// The command to judge, in the same form
    after: String,
    /// End the timed turns after this many seconds, even if the verdict is not firm [default: 30, or ten turns if those take longer]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    budget: Option<Duration>,
    #[command(flatten)]
    profiling: Profiling,
    /// Also write a report, as one HTML file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Put the source files into the report, as far as they lie under the current folder or --source
    #[arg(long, requires = "output", conflicts_with = "redact")]
    include_source: bool,
    #[command(flatten)]
    folders: SourceFolders,
    /// The viewer as one file, profscope.html, for a tool that has none built in
    #[arg(long, value_name = "FILE", requires = "output")]
    viewer: Option<PathBuf>,
    #[command(flatten)]
    judging: Judging,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let (judging, roots) = (&arguments.judging, Roots::new(&arguments.folders)?);
    let viewer = arguments
        .output
        .as_ref()
        .map(|_| Viewer::load(arguments.viewer.as_deref()))
        .transpose()?;
    let mut contest = Contest {
        before: contender(&arguments.before, "BEFORE")?,
        after: contender(&arguments.after, "AFTER")?,
    };
    let output = report_file(arguments, &contest)?;
    // A missing profiler is better heard of before the turns than after them.
    let mut recorder = choose(&contest, &arguments.profiling.wish())?.recorder;
    let is_timed =
        is_about_elapsed_time(&judging.reading) && recorder.recipe.subject == Subject::Time;

    let (signals, stages) = (Signals::catch()?, Stages::new());
    stages.show("Warming up", 0.0);
    contest.warm_up(&signals)?;
    // Whoever has mistyped a command need not wait for the turns.
    stages.beside(|| tell_failures(&contest, &judging.reading));
    if has_unread_input() {
        stages.beside(|| terminal::warn("The commands do not get the tool's standard input. To give them a file, end each with < FILE."));
    }
    let timing = take_turns(arguments, &mut contest, is_timed, &signals, &stages)?;
    let trials = contest
        .trials(is_timed)
        .context("It was interrupted before the first turn had ended.")?;

    let mut recordings = [Vec::new(), Vec::new()];
    if !signals.have_come() {
        // The samples of the slower command explain a change. The other need only last until the profiler has started.
        let (before, after) = (contest.before.latest, contest.after.latest);
        let duration = Some(before.max(after).min(3 * before.min(after)));
        let choice = choose(
            &contest,
            &Wish {
                duration,
                ..arguments.profiling.wish()
            },
        )?;
        stages.beside(|| choice.notes.iter().for_each(|note| terminal::note(note)));
        recorder = choice.recorder;
        let runs = match timing {
            _ if recorder.recipe.is_exact => 1,
            Some(timing) if !judging.has_limits_on_functions() => {
                if timing.has_changed() {
                    RUNS_FOR_CAUSES
                } else {
                    1
                }
            }
            _ => RUNS_FOR_VERDICTS,
        };
        recordings = record_in_turns(&contest, &recorder, runs, &signals, &stages)?;
    }
    drop((signals, stages));
    tell_what_ran(&recorder, &recordings);

    let reading = judging
        .reading
        .clone()
        .of_recording(recorder.recipe, Telling::Nothing);
    let [before, after] = profiles(&recordings, trials, &reading)?;
    let mut session = Session::new(after);
    session.set_baseline(Some(before))?;
    let lens = judging.lens(&mut session, &reading)?;
    // The verdict has taken long, so it is printed even if the report then fails.
    let verdict = judging.judge(&mut session, &lens);
    if let Some(viewer) = viewer {
        if arguments.include_source {
            roots.add_all_to(&mut session);
        }
        let view = View {
            lens,
            name: arguments.after.clone(),
            baseline: Some(arguments.before.clone()),
            redact: reading.redaction(),
        };
        let included = Included {
            source: arguments.include_source,
            disassembly: false,
        };
        output.write(
            report::page(&viewer, &mut session, view, included, Packing::Small)?.as_bytes(),
        )?;
    }
    verdict
}

fn contender(command: &str, side: &'static str) -> Result<Contender> {
    parse_command(command)
        .and_then(Target::new)
        .map(Contender::new)
        .context(side)
}

fn tell_failures(contest: &Contest, reading: &Reading) {
    for (side, contender) in [("BEFORE", &contest.before), ("AFTER", &contest.after)] {
        if let Some(failure) = &contender.failure {
            let words = failure
                .last_words
                .as_ref()
                .filter(|_| reading.redact.is_none());
            let words = words
                .map(|words| format!(" Its last words were: {words}"))
                .unwrap_or_default();
            terminal::warn(&format!(
                "{side} ended with the exit code {}.{words}",
                failure.exit_code
            ));
        }
    }
}

#[cfg(unix)]
fn has_unread_input() -> bool {
    use std::io::{IsTerminal, stdin};
    !stdin().is_terminal() && rustix::io::ioctl_fionread(stdin()).is_ok_and(|bytes| bytes > 0)
}

#[cfg(not(unix))]
fn has_unread_input() -> bool {
    false
}

fn report_file<'a>(arguments: &'a Arguments, contest: &Contest) -> Result<Output<'a>> {
    let path = arguments.output.as_deref();
    ensure!(
        path.is_none_or(|path| path != "-"),
        "The verdict goes to standard output, so the report needs a file."
    );
    let named_by = |contender: &Contender| {
        let command = &contender.target.invocation;
        Vec::from_iter(
            command
                .words()
                .map(PathBuf::from)
                .chain(command.input.clone())
                .map(|path| command.within_folder(&path)),
        )
    };
    Output::new(
        path,
        named_by(&contest.before)
            .iter()
            .chain(&named_by(&contest.after))
            .chain(&arguments.viewer),
    )
}

/// The profiler for both commands.
fn choose(contest: &Contest, wish: &Wish) -> Result<recording::Choice> {
    let (before, after) = (&contest.before.target, &contest.after.target);
    ensure!(
        before.program == after.program || wish.profiler.is_some(),
        "BEFORE is {} and AFTER is {}. Name a profiler for both with --with.",
        before.program.title(),
        after.program.title()
    );
    recording::choose(before, wish)?;
    recording::choose(after, wish)
}

/// The clock knows nothing of another event, or of some of the samples.
fn is_about_elapsed_time(reading: &Reading) -> bool {
    reading.event.is_none()
        && reading.time.is_none()
        && reading.thread.is_empty()
        && reading.label.is_empty()
}

/// If the time is not asked for, one turn is enough to see which lines of the output vary.
fn take_turns(
    arguments: &Arguments,
    contest: &mut Contest,
    is_timed: bool,
    signals: &Signals,
    stages: &Stages,
) -> Result<Option<Timing>> {
    let started = Instant::now();
    loop {
        contest.take_turn(signals)?;
        let Some(timing) =
            Timing::of(&contest.before.elapsed, &contest.after.elapsed).filter(|_| is_timed)
        else {
            return Ok(None);
        };
        let share_of = |budget| started.elapsed().div_duration_f64(budget);
        let spent = arguments.budget.map_or_else(
            || share_of(USUAL_BUDGET).min(timing.turns as f64 / USUAL_TURNS as f64),
            share_of,
        );
        if spent >= 1.0 || signals.have_come() || timing.is_firm(arguments.judging.fail_above) {
            return Ok(Some(timing));
        }
        stages.show(
            &format!(
                "Turn {}: {:+.1}% so far",
                timing.turns + 1,
                100.0 * (timing.after / timing.before - 1.0)
            ),
            spent,
        );
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text
        .trim_end_matches('s')
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or("a number of seconds above 0 is expected")
}
