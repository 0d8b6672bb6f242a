//! The lanes, of which only those in view are asked for.

use super::bar::bar;
use super::choosing::Chooser;
use super::range::{Axis, Drag, End};
use crate::command::Command;
use crate::components::basics::controls::{button, clipped, handler, span, when};
use crate::components::basics::screen_state::{PaneProps, ScreenState};
use crate::components::widgets::shapes::element;
use crate::dom::{SizeWatch, aria, around, pointer_within};
use crate::gesture::Gesture;
use crate::pane::Pane;
use crate::subscription::Subscription;
use crate::view_state::{ViewChange, toggle};
use profscope_protocol::{
    Against, LANE_HEIGHT, Lane, LaneContent, LaneMarker, Lanes, LanesQuery, Lens, Slice, TimeRange,
};
use std::rc::Rc;
use web_sys::Element;
use yew::prelude::*;

/// Lanes are asked for in steps of this many: those that the strip has room for, and some to spare on each side.
const STEP: u32 = 4;
const LANES_ASKED_FOR: u32 = 5 * STEP;

pub enum Message {
    Replied,
    Measured,
    Fold,
    ToggleSection(u32),
    Press(PointerEvent),
    Move(PointerEvent),
    Release(PointerEvent),
}

pub struct LanesView {
    subscription: Subscription<LanesQuery>,
    /// The width of the axis, in pixels. Unknown until the first frame.
    width: Option<u32>,
    first_row: u32,
    /// Whether the strip is collapsed, so that no lanes show.
    is_folded: bool,
    toggled: Vec<u32>,
    gesture: Gesture,
    drag: Option<Drag>,
    /// The range while it is being dragged. It is applied when the pointer is released.
    dragged: Option<TimeRange>,
    /// The range of the marker that the pointer went down on. It is chosen unless the press becomes a drag.
    pressed_marker: Option<TimeRange>,
    scroller: NodeRef,
    axis: NodeRef,
    watch: Option<SizeWatch>,
}

impl LanesView {
    /// The lanes show the whole run, so they need not be asked for again when other times or threads are chosen.
    fn ask(&self, screen: &ScreenState) {
        let mut context = screen.question_context.clone();
        let Some(width) = self.width else {
            return self.subscription.wait();
        };
        let slice = Slice {
            labels: context.lens.slice.labels.clone(),
            ..Slice::default()
        };
        context.lens = Lens {
            slice,
            against: None,
            shares: false,
            swapped: context.lens.swapped && screen.compares_files(),
            ..context.lens
        };
        let query = LanesQuery {
            width,
            zoom: screen.view_state.time_zoom,
            first_row: self.first_row,
            rows: if self.is_folded { 0 } else { LANES_ASKED_FOR },
            selected: screen
                .view_state
                .selected
                .filter(|_| screen.info.time.is_some()),
            toggled: self.toggled.clone(),
        };
        self.subscription.ask(&context, query);
    }

    /// `None` for a profile without time.
    fn axis(&self, screen: &ScreenState) -> Option<Axis> {
        let all = screen.info.time?;
        let zoom = screen.view_state.time_zoom.map(|zoom| zoom.within(all));
        Some(Axis {
            time: zoom.filter(|zoom| zoom.from < zoom.to).unwrap_or(all),
            width: self.width.unwrap_or(1).into(),
        })
    }

    fn press(&mut self, screen: &ScreenState, event: &PointerEvent) -> Option<()> {
        around(event, ".track, .overlay").filter(|_| event.button() == 0)?;
        let (axis, at) = (
            self.axis(screen)?,
            pointer_within(&self.axis.cast()?, event),
        );
        let all = axis.rounded(screen.info.time?);
        let range = screen
            .view_state
            .lens
            .slice
            .range
            .map(|range| range.within(all));
        self.gesture.press(event.pointer_id(), at);
        self.pressed_marker = around(event, ".marker")
            .and_then(|marker| TimeRange::parse(&marker.get_attribute("data-range")?));
        self.drag = Some(match range {
            Some(range) if around(event, ".handle.from").is_some() => {
                Drag::Stretching { anchor: range.to }
            }
            Some(range) if around(event, ".handle.to").is_some() => {
                Drag::Stretching { anchor: range.from }
            }
            Some(range) if around(event, ".grip").is_some() => Drag::Moving {
                range,
                grabbed_at: axis.time_at(at.0),
            },
            _ => Drag::Stretching {
                anchor: axis.time_at(at.0),
            },
        });
        self.scroller
            .cast::<Element>()?
            .set_pointer_capture(event.pointer_id())
            .ok()
    }

    fn drag(&mut self, screen: &ScreenState, event: &PointerEvent) -> Option<()> {
        let (drag, axis) = (self.drag?, self.axis(screen)?);
        let at = pointer_within(&self.axis.cast()?, event);
        self.gesture
            .drag(event.pointer_id(), at)
            .filter(|_| self.gesture.is_drag())?;
        self.pressed_marker = None;
        self.dragged = drag.range_at(axis.time_at(at.0), axis.rounded(screen.info.time?));
        Some(())
    }

    fn release(&mut self, screen: &ScreenState, event: &PointerEvent) {
        self.gesture.release(event.pointer_id());
        self.drag = None;
        // A touch that turns into a scroll ends with `pointercancel`, and must not set a range.
        if let Some(range) = self
            .dragged
            .take()
            .or(self.pressed_marker.take())
            .filter(|_| event.type_() == "pointerup")
        {
            screen.dispatch.emit(ViewChange::Range(Some(range)).into());
        }
    }

    fn lane(&self, context: &Context<Self>, chooser: &Chooser, lane: &Lane, row: u32) -> Html {
        let screen = &context.props().screen;
        let content = Rc::new(lane.content.clone());
        let choose = |change: fn(Chooser, &LaneContent) -> Option<ViewChange>| {
            let (screen, content) = (screen.clone(), content.clone());
            handler(&screen.dispatch.clone(), move |_: MouseEvent| {
                change(
                    Chooser::new(&screen.view_state.lens.slice, screen.info.parts.len()),
                    &content,
                )
                .map(Command::from)
            })
        };
        let toggle = |id| context.link().callback(move |_| Message::ToggleSection(id));
        let expander = lane.section.map(|section| html! {
            <button type="button" class="expander" aria-label={format!("Lanes of {}", lane.name)}
                aria-expanded={aria(section.is_open)} onclick={toggle(section.id)} />
        });
        let can_choose = match lane.content {
            LaneContent::Parts(ref parts) => parts.len() < screen.info.parts.len(),
            LaneContent::Label { .. } => true,
            LaneContent::Unmatched | LaneContent::Markers { .. } | LaneContent::Nothing => false,
        };
        let checked = chooser.is_ticked(&lane.content);
        let choice = if can_choose {
            html! {
                <>
                    <input type="checkbox" aria-label={lane.name.clone()} {checked}
                        disabled={chooser.is_last(&lane.content)} onclick={choose(|chooser, content| chooser.toggled(content))} />
                    <button type="button" class="clipped" aria-label={format!("Only {}", lane.name)}
                        onclick={choose(|chooser, content| chooser.alone(content))}>{ &lane.name }</button>
                </>
            }
        } else if let LaneContent::Markers { longest } = lane.content {
            button(&lane.name)
                .class("clipped")
                .label(&format!("{}: choose the longest", lane.name))
                .sends(&screen.dispatch, ViewChange::Range(Some(longest)))
        } else {
            span("clipped", &lane.name)
        };
        let class = classes!(
            "lane",
            lane.is_quiet.then_some("quiet"),
            (!checked).then_some("off")
        );
        html! {
            <div key={row} {class} style={format!("top:{}px;--depth:{}", (row + 1) * LANE_HEIGHT, lane.depth)}>
                <div class="lane-name" title={lane.description.clone()}>{ expander }{ choice }{ span("hint", &lane.cost) }</div>
                <svg class="track" aria-hidden="true">{ Html::from_iter(lane.shapes.iter().map(element).chain(lane.markers.iter().map(marker))) }</svg>
            </div>
        }
    }

    fn overlay(&self, screen: &ScreenState) -> Option<Html> {
        let (axis, lens) = (self.axis(screen)?, &screen.view_state.lens);
        let (all, range) = (
            axis.rounded(screen.info.time?),
            self.dragged.or(lens.slice.range),
        );
        let baseline = match &lens.against {
            Some(Against::Slice(slice)) => slice.range,
            _ => None,
        };
        let handles = [End::From, End::To]
            .map(|end| axis.handle(&screen.dispatch, end, range.unwrap_or(all).within(all), all));
        Some(html! {
            <div class={classes!("overlay", range.is_none().then_some("unset"))}>
                { baseline.map(|baseline| axis.band("band baseline", baseline)) }
                { range.map(|range| axis.band("band", range)) }
                { Html::from_iter(handles) }
            </div>
        })
    }
}

fn marker(marker: &LaneMarker) -> Html {
    let LaneMarker {
        x,
        width,
        range,
        label,
        description,
    } = marker;
    html! {
        <g class="marker" data-range={range.ends().join(",")}>
            <title>{ description }</title>
            <rect x={x.to_string()} y="3" width={width.to_string()} height={(LANE_HEIGHT - 6).to_string()} />
            { (!label.is_empty()).then(|| html! { <text x={(x + 4).to_string()} y="13">{ label }</text> }) }
        </g>
    }
}

impl Component for LanesView {
    type Message = Message;
    type Properties = PaneProps;

    fn create(context: &Context<Self>) -> Self {
        let screen = &context.props().screen;
        let has_only_labels = screen.info.time.is_none() && screen.info.parts.len() <= 1;
        Self {
            subscription: Subscription::new(
                Pane::Lanes,
                context.link().callback(|()| Message::Replied),
            ),
            width: None,
            first_row: 0,
            // Most users who open a file with labels want its functions, so lanes of labels start collapsed.
            // So do lanes below the bars of a series.
            is_folded: (has_only_labels && screen.info.label_count > 0
                || screen.info.series.is_some())
                && screen.view_state.lens.slice == Slice::default(),
            toggled: Vec::new(),
            gesture: Gesture::default(),
            drag: None,
            dragged: None,
            pressed_marker: None,
            scroller: NodeRef::default(),
            axis: NodeRef::default(),
            watch: None,
        }
    }

    fn changed(&mut self, context: &Context<Self>, _: &PaneProps) -> bool {
        self.ask(&context.props().screen);
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let screen = &context.props().screen;
        match message {
            Message::Replied => {}
            Message::Measured => {
                let scrolled = self
                    .scroller
                    .cast::<Element>()
                    .map_or(0, |scroller| scroller.scroll_top());
                let first_row =
                    (scrolled.max(0) as u32 / LANE_HEIGHT / STEP).saturating_sub(1) * STEP;
                let width = self
                    .axis
                    .cast::<Element>()
                    .map(|axis| axis.client_width() as u32);
                if (width, first_row) == (self.width, self.first_row) {
                    return false;
                }
                (self.width, self.first_row) = (width, first_row);
            }
            Message::Fold => self.is_folded = !self.is_folded,
            Message::ToggleSection(id) => toggle(&mut self.toggled, id),
            Message::Press(event) => return self.press(screen, &event).is_some(),
            Message::Move(event) => return self.drag(screen, &event).is_some(),
            Message::Release(event) => self.release(screen, &event),
        }
        self.ask(screen);
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (screen, link) = (&context.props().screen, context.link());
        let reply = self.subscription.reply();
        let awaited = Lanes {
            title: "Lanes".into(),
            row_count: screen.info.lane_count,
            ..Lanes::default()
        };
        let lanes = reply.as_ref().map_or(&awaited, |reply| &reply.answer);
        let chooser = Chooser::new(&screen.view_state.lens.slice, screen.info.parts.len());
        let rows = lanes
            .rows
            .iter()
            .zip(lanes.first_row..)
            .filter(|_| !self.is_folded);
        let rows = rows.map(|(lane, row)| self.lane(context, &chooser, lane, row));
        let height = (1 + if self.is_folded { 0 } else { lanes.row_count }) * LANE_HEIGHT;
        let axis = self.axis(screen);
        let label = if axis.is_some() {
            "Timeline"
        } else {
            "Threads and labels"
        };
        html! {
            <section class={classes!("strip", axis.map(|_| "timed"))} aria-label={label}>
                <div ref={&self.scroller} class="lanes" onscroll={link.callback(|_| Message::Measured)}
                    onpointerdown={link.callback(Message::Press)} onpointermove={link.callback(Message::Move)}
                    onpointerup={link.callback(Message::Release)} onpointercancel={link.callback(Message::Release)}>
                    <div style={format!("height:{height}px")}>
                        <div class="lane of-axis">
                            <button type="button" class="lane-name expander" aria-expanded={aria(!self.is_folded)}
                                onclick={link.callback(|_| Message::Fold)}>{ clipped("", &lanes.title) }</button>
                            <div ref={&self.axis} class="track" aria-hidden="true">{ axis.map(Axis::ticks) }</div>
                        </div>
                        <div>{ Html::from_iter(rows) }</div>
                        { self.overlay(screen) }
                    </div>
                </div>
                { when(!self.is_folded || screen.info.series.is_none(), || bar(screen, axis, self.dragged, &lanes.legend)) }
            </section>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        if is_first && let Some(axis) = self.axis.cast::<Element>() {
            self.watch = Some(SizeWatch::new(
                &axis,
                context.link().callback(|()| Message::Measured),
            ));
        }
        self.subscription.drawn();
    }
}
