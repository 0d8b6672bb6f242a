//! The strip of a series: a bar for each run, in which the selected function's part is coloured.

use super::run_choosing::{after_choosing, after_key, against_earlier};
use crate::command::Command;
use crate::components::basics::controls::{block, button, clipped, handler, span, when};
use crate::components::basics::screen_state::{PaneProps, ScreenState};
use crate::dom::{SizeWatch, pointer_within};
use crate::font;
use crate::pane::Pane;
use crate::subscription::Subscription;
use crate::text::counted;
use crate::view_state::ViewChange;
use profscope_protocol::{BarsQuery, RunBar, RunBars, RunChoice, RunSpan, SeriesInfo, Slice};
use web_sys::Element;
use yew::prelude::*;

const LONGEST_LABEL: f64 = 110.0;
const GAP_OF_LABELS: f64 = 12.0;

pub enum Message {
    Changed,
    Press(PointerEvent),
    Move(PointerEvent),
    Release(PointerEvent),
    Leave,
}

pub struct RunsView {
    subscription: Subscription<BarsQuery>,
    /// The place of the run at which a drag began.
    pressed: Option<u32>,
    /// The place of the run under the pointer.
    hovered: Option<u32>,
    plot: NodeRef,
    watch: Option<SizeWatch>,
}

fn run_count(screen: &ScreenState) -> u32 {
    screen
        .info
        .series
        .as_ref()
        .map_or(1, |series| series.run_count)
}

impl RunsView {
    /// The bars are those of whole runs, so they need not be asked for again when other runs or samples are chosen.
    fn ask(&self, screen: &ScreenState) {
        let mut context = screen.question_context.clone();
        let lens = &mut context.lens;
        (
            lens.series.runs,
            lens.slice,
            lens.against,
            lens.shares,
            lens.swapped,
        ) = (None, Slice::default(), None, false, false);
        if screen.is_settled {
            self.subscription.ask(
                &context,
                BarsQuery {
                    selected: screen.selected,
                },
            );
        } else {
            self.subscription.wait();
        }
    }

    fn place_at(&self, screen: &ScreenState, event: &PointerEvent) -> Option<u32> {
        let (plot, count) = (self.plot.cast::<Element>()?, run_count(screen));
        let share = pointer_within(&plot, event).0 / plot.client_width().max(1) as f32;
        Some(((share * count as f32) as u32).min(count - 1))
    }

    /// As many labels as fit, evenly apart.
    fn labels(&self, bars: &[RunBar]) -> Html {
        let room = self
            .plot
            .cast::<Element>()
            .map_or(1.0, |plot| f64::from(plot.client_width().max(1)));
        let longest = bars
            .iter()
            .map(|bar| &bar.label)
            .max_by_key(|label| label.len());
        let needed = longest
            .map_or(0.0, |label| font::width(label))
            .min(LONGEST_LABEL)
            + GAP_OF_LABELS;
        let every = (needed * bars.len() as f64 / room).ceil().max(1.0) as usize;
        let percent = |runs: f64| 100.0 * runs / bars.len() as f64;
        let label = |(place, bar): (usize, &RunBar)| {
            let style = format!(
                "left:{:.3}%;width:{:.3}%",
                percent(place as f64 + 0.5),
                percent(every as f64)
            );
            html! { <span class="clipped" {style}>{ &bar.label }</span> }
        };
        let fitting = bars
            .iter()
            .enumerate()
            .take(bars.len().saturating_sub(every / 2))
            .skip(every / 2)
            .step_by(every);
        html! { <div class="run-labels" aria-hidden="true">{ Html::from_iter(fitting.map(label)) }</div> }
    }

    fn bands(&self, choice: Option<RunChoice>, count: u32) -> Html {
        let band = |class: &'static str, runs: RunSpan| {
            let percent = |runs: usize| 100.0 * runs as f64 / f64::from(count);
            html! { <div {class} style={format!("left:{:.3}%;width:{:.3}%", percent(runs.places().start), percent(runs.places().len()))} /> }
        };
        let pointed = self
            .hovered
            .map(|place| RunSpan::between(self.pressed.unwrap_or(place), place));
        let bands = [
            ("band baseline", choice.and_then(|choice| choice.baseline)),
            (
                "band shown",
                choice
                    .filter(|choice| choice.baseline != Some(choice.shown))
                    .map(|choice| choice.shown),
            ),
            ("band pointed", pointed),
        ];
        bands
            .into_iter()
            .filter_map(|(class, runs)| Some(band(class, runs?)))
            .collect()
    }
}

/// All bars as one path, in which a run is 1 wide and the highest is 1 high.
fn outline(bars: &[RunBar], height: fn(&RunBar) -> f32) -> String {
    let bar =
        |(place, bar): (usize, &RunBar)| format!("M{place}.15 1v-{0:.3}h.7v{0:.3}z", height(bar));
    bars.iter().enumerate().map(bar).collect()
}

/// What can be done with the chosen runs, and a button for each thing that was found.
fn tools(
    screen: &ScreenState,
    series: &SeriesInfo,
    answer: &RunBars,
    hovered: Option<&RunBar>,
) -> Html {
    let (dispatch, choice) = (&screen.dispatch, screen.view_state.lens.series.runs);
    let choosing = |text: &str, runs| button(text).sends(dispatch, ViewChange::Runs(runs));
    let alone = choice
        .filter(|choice| choice.baseline.is_none())
        .map(|choice| choice.shown);
    let all = button(if series.is_of_one_process {
        "Latest"
    } else {
        "All runs"
    })
    .pressed(choice.is_none())
    .title("Show what is found in the whole series");
    let marks = answer
        .marks
        .iter()
        .filter(|mark| mark.runs.is_some())
        .map(|mark| {
            button(&mark.text)
                .class("mark")
                .pressed(mark.runs == choice)
                .sends(dispatch, ViewChange::Runs(mark.runs))
        });
    let others = answer
        .marks
        .iter()
        .filter(|mark| mark.runs.is_none() && choice.is_some())
        .map(|mark| {
            button(&mark.text)
                .class("mark")
                .sends(dispatch, ViewChange::Runs(None))
        });
    let one_shown = choice
        .filter(|choice| choice.baseline.is_none() && choice.shown.first == choice.shown.last);
    let hint = match (
        hovered,
        one_shown.and_then(|choice| answer.bars.get(choice.shown.first as usize)),
    ) {
        (Some(bar), _) | (None, Some(bar)) => &bar.description,
        _ if choice.is_some_and(|choice| choice.baseline == Some(choice.shown)) => {
            "Now choose the runs to compare with the baseline"
        }
        _ => "Click or drag. Add Shift to compare",
    };
    let items = vec![
        all.sends(dispatch, ViewChange::Runs(None)),
        Html::from_iter(marks.chain(others)),
        alone
            .and_then(against_earlier)
            .map(|runs| choosing("Compare with earlier", Some(runs)))
            .unwrap_or_default(),
        alone
            .map(|shown| choosing("Use as baseline", Some(RunChoice::comparing(shown, shown))))
            .unwrap_or_default(),
        clipped("hint", hint),
    ];
    block("slice-bar", items)
}

impl Component for RunsView {
    type Message = Message;
    type Properties = PaneProps;

    fn create(context: &Context<Self>) -> Self {
        let component = Self {
            subscription: Subscription::new(
                Pane::Lanes,
                context.link().callback(|()| Message::Changed),
            ),
            pressed: None,
            hovered: None,
            plot: NodeRef::default(),
            watch: None,
        };
        component.ask(&context.props().screen);
        component
    }

    fn changed(&mut self, context: &Context<Self>, _: &PaneProps) -> bool {
        self.ask(&context.props().screen);
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let screen = &context.props().screen;
        match message {
            Message::Changed => {}
            Message::Press(event) if event.button() == 0 => {
                self.pressed = self.place_at(screen, &event);
                self.hovered = self.pressed;
                if let Some(plot) = self.plot.cast::<Element>() {
                    plot.set_pointer_capture(event.pointer_id()).ok();
                }
            }
            Message::Press(_) => return false,
            Message::Move(event) => {
                let place = self.place_at(screen, &event);
                return std::mem::replace(&mut self.hovered, place) != place;
            }
            Message::Release(event) => {
                if let Some((from, to)) = self.pressed.take().zip(self.place_at(screen, &event)) {
                    let runs = after_choosing(
                        screen.view_state.lens.series.runs,
                        RunSpan::between(from, to),
                        event.shift_key(),
                    );
                    screen.dispatch.emit(ViewChange::Runs(Some(runs)).into());
                }
            }
            Message::Leave => (self.pressed, self.hovered) = (None, None),
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (screen, link) = (&context.props().screen, context.link());
        let Some(series) = &screen.info.series else {
            return Html::default();
        };
        let (reply, awaited) = (self.subscription.reply(), RunBars::default());
        let answer = reply.as_ref().map_or(&awaited, |reply| &reply.answer);
        let (choice, count) = (screen.view_state.lens.series.runs, series.run_count);
        let onkeydown = handler(&screen.dispatch, move |event: KeyboardEvent| {
            let runs = after_key(choice, &event.key(), event.shift_key(), count)
                .filter(|_| !event.alt_key() && !event.meta_key())?;
            event.prevent_default();
            Some(Command::from(ViewChange::NudgeRuns(runs)))
        });
        let shown = choice.map(|choice| choice.shown.first);
        let value = shown
            .and_then(|place| answer.bars.get(place as usize))
            .map_or("All runs", |bar| &bar.description);
        let entry = |class, name: &str| html! { <span><span class={classes!("swatch", class)} />{ clipped("", name) }</span> };
        let key = vec![
            span(
                "",
                &counted(
                    count as usize,
                    if series.is_of_one_process {
                        "snapshot"
                    } else {
                        "run"
                    },
                ),
            ),
            answer
                .selected
                .as_ref()
                .map(|name| entry("part", name))
                .unwrap_or_default(),
            when(reply.is_some(), || entry("whole", &answer.legend)),
        ];
        html! {
            <section class="strip runs" aria-label="Runs">
                <div class="run-chart">
                    { block("run-key", key) }
                    <div ref={&self.plot} class="run-plot" style={format!("--runs:{count}")} tabindex="0" role="slider" aria-label="Run"
                        aria-valuemin="0" aria-valuemax={count.to_string()} aria-valuenow={shown.map_or(0, |place| place + 1).to_string()}
                        aria-valuetext={value.to_owned()} {onkeydown} onpointerdown={link.callback(Message::Press)}
                        onpointermove={link.callback(Message::Move)} onpointerup={link.callback(Message::Release)}
                        onpointercancel={link.callback(|_| Message::Leave)} onpointerleave={link.callback(|_| Message::Leave)}>
                        <svg aria-hidden="true" viewBox={format!("0 0 {count} 1")} preserveAspectRatio="none">
                            <path class="whole" d={outline(&answer.bars, |bar| bar.height)} />
                            <path class="part" d={outline(&answer.bars, |bar| bar.part)} />
                        </svg>
                        { self.labels(&answer.bars) }
                        { self.bands(choice, count) }
                    </div>
                </div>
                { tools(screen, series, answer, self.hovered.and_then(|place| answer.bars.get(place as usize))) }
            </section>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        if is_first && let Some(plot) = self.plot.cast::<Element>() {
            self.watch = Some(SizeWatch::new(
                &plot,
                context.link().callback(|()| Message::Changed),
            ));
        }
        self.subscription.drawn();
    }
}
