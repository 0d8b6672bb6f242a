//! What the pointer and the keys do to the choice of runs.

use profscope_protocol::{RunChoice, RunSpan};

/// The choice after the user has clicked a run or dragged across several. They are shown alone, unless a baseline waits for
/// them, or `compares` is set: then they are compared with what is shown, with the earlier as the baseline.
pub fn after_choosing(choice: Option<RunChoice>, span: RunSpan, compares: bool) -> RunChoice {
    match choice {
        Some(choice) if choice.baseline == Some(choice.shown) => {
            RunChoice::comparing(choice.shown, span)
        }
        Some(RunChoice { shown, .. }) if compares && shown.first < span.first => {
            RunChoice::comparing(shown, span)
        }
        Some(RunChoice { shown, .. }) if compares && span.first < shown.first => {
            RunChoice::comparing(span, shown)
        }
        _ => RunChoice::alone(span),
    }
}

/// The choice after a key. An arrow moves all that is chosen by one run, and with `extends` it moves only its end.
pub fn after_key(
    choice: Option<RunChoice>,
    key: &str,
    extends: bool,
    run_count: u32,
) -> Option<RunChoice> {
    let last = run_count.checked_sub(1)?;
    let (step, start) = match key {
        "ArrowLeft" => (-1, last),
        "ArrowRight" => (1, 0),
        "Home" => return Some(after_choosing(choice, RunSpan::one(0), false)),
        "End" => return Some(after_choosing(choice, RunSpan::one(last), false)),
        _ => return None,
    };
    let Some(choice) = choice else {
        return Some(RunChoice::alone(RunSpan::one(start)));
    };
    let moved = |place: u32| {
        place
            .checked_add_signed(step)
            .filter(|&place| place <= last)
    };
    let shifted = |span: RunSpan| Some(RunSpan::between(moved(span.first)?, moved(span.last)?));
    let new = || {
        Some(match choice.compared() {
            _ if extends => RunChoice {
                shown: RunSpan::between(choice.shown.first, moved(choice.shown.last)?),
                ..choice
            },
            Some(baseline) => RunChoice::comparing(shifted(baseline)?, shifted(choice.shown)?),
            None => RunChoice {
                shown: shifted(choice.shown)?,
                ..choice
            },
        })
    };
    Some(new().unwrap_or(choice))
}

/// The comparison of these runs with as many that come just before them.
pub fn against_earlier(shown: RunSpan) -> Option<RunChoice> {
    let last = shown.first.checked_sub(1)?;
    Some(RunChoice::comparing(
        RunSpan::between(last.saturating_sub(shown.last - shown.first), last),
        shown,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choice(baseline: &str, shown: &str) -> Option<RunChoice> {
        Some(RunChoice {
            shown: RunSpan::parse(shown)?,
            baseline: RunSpan::parse(baseline),
        })
    }

    #[test]
    fn a_click_shows_a_run_alone_unless_a_comparison_is_asked_for() {
        let click = |old, compares| Some(after_choosing(old, RunSpan::one(1), compares));
        assert_eq!(click(choice("4", "5"), false), choice("", "2"));
        assert_eq!(click(choice("", "5"), true), choice("2", "5"));
        assert_eq!(click(choice("", "1"), true), choice("1", "2"));
        assert_eq!(click(choice("5-6", "5-6"), false), choice("5-6", "2"));
    }

    #[test]
    fn arrows_move_a_comparison_as_a_whole_and_stop_at_the_ends() {
        assert_eq!(
            after_key(choice("1", "2"), "ArrowRight", false, 3),
            choice("2", "3")
        );
        assert_eq!(
            after_key(choice("2", "3"), "ArrowRight", false, 3),
            choice("2", "3")
        );
        assert_eq!(
            after_key(choice("", "2"), "ArrowRight", true, 3),
            choice("", "2-3")
        );
        assert_eq!(after_key(None, "ArrowLeft", false, 3), choice("", "3"));
        assert_eq!(
            against_earlier(RunSpan::between(2, 4)),
            choice("1-2", "3-5")
        );
    }
}
