//! The flame graph and the time order. The worker lays out rows of boxes; this draws those in view on a canvas, and
//! asks again only when the view has moved or zoomed far.

mod boxes;
mod controls;
mod input;
mod paint;

use super::figure::show_tooltip;
use crate::components::basics::controls::{nothing, when};
use crate::components::basics::screen_state::ScreenState;
use crate::dom::{SizeWatch, listen};
use crate::gesture::Gesture;
use crate::pane::Pane;
use crate::positions::{ChartPosition, ChartSubject};
use crate::subscription::{Reply, Subscription};
use crate::viewport::{Room, Viewport};
use boxes::{BoxId, within};
use gloo::events::EventListener;
use paint::{AXIS_HEIGHT, Painter, Palette};
use profscope_protocol::{
    BoxQuery, CHART_ROW_HEIGHT, Chart, ChartFunction, ChartKind, ChartQuery, ChartView, Key, Lens,
    Pattern, Spot, Stretch,
};
use std::rc::Rc;
use web_sys::Element;
use yew::prelude::*;

/// In pixels, as in `chart.css`.
const MINIMAP_HEIGHT: f32 = 32.0;
const KEYS_HINT: &str =
    "The arrow keys go from box to box, Enter selects, z zooms in and 0 shows all";

#[derive(PartialEq, Properties)]
pub struct Props {
    pub screen: Rc<ScreenState>,
    pub view: ChartView,
    pub label: &'static str,
    /// Controls for the top bar, besides the chart's own.
    pub tools: Html,
}

impl Props {
    fn subject(&self) -> ChartSubject {
        ChartSubject {
            view: self.view.clone(),
            lens: Lens {
                filter: Pattern::default(),
                full_names: false,
                ..self.screen.view_state.lens.clone()
            },
        }
    }
}

pub enum Message {
    Replied,
    TooltipReplied,
    Resized,
    Save,
    Fit,
    /// To the next match, or with -1 to the previous.
    Step(isize),
    Input(Event),
}

pub struct ChartCanvas {
    subscription: Subscription<ChartQuery>,
    tooltips: Subscription<BoxQuery>,
    drawn: Option<Rc<Reply<ChartQuery>>>,
    /// The chart that `viewport` refers to. `None` until a chart has arrived.
    subject: Option<ChartSubject>,
    viewport: Viewport,
    /// In pixels, without the minimap. Unknown until the first frame.
    size: Option<(f32, f32)>,
    palette: Palette,
    /// Whether the canvases have yet to be painted with the last answer.
    is_stale: bool,
    gesture: Gesture,
    /// The last press began in the minimap.
    is_in_minimap: bool,
    /// The box that the keys have gone to.
    cursor: Option<Spot>,
    /// The point of the window that the tooltip stands beside.
    tooltip_point: (i32, i32),
    /// The selection that was last brought into view.
    shown_selection: Option<Key>,
    /// Whether the first click of a possible double click changed the selection, and so made a step for Back.
    click_made_step: bool,
    match_number: Option<usize>,
    frame: NodeRef,
    canvas: NodeRef,
    minimap: NodeRef,
    /// The outline of the viewport in the minimap.
    window: NodeRef,
    swatches: NodeRef,
    tooltip: NodeRef,
    watch: Option<SizeWatch>,
    listeners: Vec<EventListener>,
}

impl ChartCanvas {
    fn chart(&self) -> Option<&Chart> {
        self.drawn.as_ref().map(|reply| &reply.answer)
    }

    fn axis_height(&self) -> f32 {
        self.chart()
            .and_then(|chart| chart.time)
            .map_or(0.0, |_| AXIS_HEIGHT)
    }

    fn room(&self) -> Room {
        let (width, height) = self.size.unwrap_or_default();
        Room {
            width: width.max(1.0),
            height: height - self.axis_height(),
            full_height: self.chart().map_or(0, |chart| chart.rows.len()) as f32 * CHART_ROW_HEIGHT,
        }
    }

    /// Whether the chart on the screen is of something else than is wanted now.
    fn is_outdated(&self, props: &Props) -> bool {
        self.subject.as_ref() != Some(&props.subject())
    }

    /// Applies the zoom that a link asked for. A sandwich depends on the selected function, so this waits until the
    /// selection is known.
    fn take_linked_zoom(&mut self, props: &Props) {
        let screen = &props.screen;
        if screen.is_settled
            && let Some(viewport) = screen.positions.borrow_mut().linked_zoom.take()
        {
            (self.subject, self.viewport) = (Some(props.subject()), viewport);
            self.shown_selection = screen.view_state.selected;
        }
    }

    fn ask(&self, props: &Props) {
        let screen = &props.screen;
        let Some((width, _)) = self.size.filter(|_| screen.is_settled) else {
            return self.subscription.wait();
        };
        let viewport = if self.is_outdated(props) {
            Viewport::START
        } else {
            self.viewport
        };
        let query = ChartQuery {
            view: ChartView {
                detail: viewport.detail(),
                ..props.view.clone()
            },
            width: width as u32,
            selected: screen.selected,
            colouring: screen.view_state.colouring,
        };
        self.subscription.ask(&screen.question_context, query);
    }

    fn take_reply(&mut self, props: &Props) {
        let Some(reply) = self.subscription.reply() else {
            return;
        };
        let old = self.drawn.replace(reply.clone());
        let (chart, room, is_new) = (&reply.answer, self.room(), self.is_outdated(props));
        if is_new {
            let above = if matches!(props.view.kind, ChartKind::Sandwich(_)) {
                room.height / 2.0
            } else {
                0.0
            };
            self.viewport =
                Viewport::START.with_top(chart.first_row as f32 * CHART_ROW_HEIGHT - above, room);
            (self.subject, self.cursor) = (Some(props.subject()), None);
        }
        self.viewport = self.viewport.with_top(self.viewport.top, room);
        // Move only to a function that the user selected, and not to the hottest one, which is selected by default.
        let selected = props.screen.view_state.selected;
        if std::mem::replace(&mut self.shown_selection, selected) != selected && selected.is_some()
        {
            self.bring_into_view(chart, chart.selection, &|function| {
                Some(function.key) == selected
            });
        }
        // A time order opens on its whole time span, so that every run of the selected function is in view.
        if is_new && chart.time.is_some() {
            self.viewport.stretch = Stretch::WHOLE;
        }
        if is_new
            || old
                .is_some_and(|old| old.asked.context.lens.filter != reply.asked.context.lens.filter)
        {
            let first = chart
                .matches
                .as_ref()
                .and_then(|matches| matches.spots.first().copied());
            self.match_number = None;
            self.bring_into_view(chart, first, &|function| function.is_match);
        }
        self.is_stale = true;
    }

    /// Goes to the spot, unless a wanted function can be seen already.
    fn bring_into_view(
        &mut self,
        chart: &Chart,
        spot: Option<Spot>,
        is_wanted: &dyn Fn(&ChartFunction) -> bool,
    ) {
        let (viewport, room) = (self.viewport, self.room());
        let is_seen = chart.rows.iter().zip(0..).any(|(boxes, row)| {
            within(boxes, viewport.stretch).1.iter().any(|each| {
                each.function
                    .is_some_and(|function| is_wanted(&chart.functions[function as usize]))
                    && viewport.shows(
                        Spot {
                            row,
                            stretch: each.stretch,
                        },
                        room,
                    )
            })
        });
        if let Some(spot) = spot.filter(|_| !is_seen) {
            self.viewport = viewport.showing(spot, room);
        }
    }

    /// Moves the viewport. It paints directly and bypasses Yew, so that a frame costs only the drawing of its boxes.
    fn look(&mut self, props: &Props, viewport: Viewport) {
        self.viewport = viewport;
        self.stop_pointing();
        self.paint_rows(props);
        self.ask(props);
    }

    fn paint_rows(&self, props: &Props) -> Option<()> {
        let (viewport, room) = (self.viewport, self.room());
        props.screen.positions.borrow_mut().shown_zoom = Some(viewport);
        let painter = Painter::new(&self.canvas, self.size?, self.chart()?, &self.palette)?;
        painter.rows(
            viewport,
            room,
            self.axis_height(),
            props.screen.selected,
            self.cursor,
        );
        let style = format!(
            "--x:{};--width:{};--y:{};--height:{}",
            viewport.stretch.start as f32,
            viewport.stretch.length() as f32,
            viewport.top / room.full_height.max(1.0),
            (room.height / room.full_height).min(1.0),
        );
        self.window
            .cast::<Element>()?
            .set_attribute("style", &style)
            .ok()
    }

    fn paint_all(&mut self, props: &Props) {
        let palette = self
            .swatches
            .cast::<Element>()
            .and_then(|swatches| Palette::read(&swatches));
        self.palette = palette.unwrap_or_default();
        let size = (self.room().width, MINIMAP_HEIGHT);
        if let Some(painter) = self
            .chart()
            .and_then(|chart| Painter::new(&self.minimap, size, chart, &self.palette))
        {
            painter.minimap(size);
        }
        self.paint_rows(props);
    }

    /// Asks the worker for a box's tooltip. The worker knows only the boxes of the last chart that it laid out, so
    /// nothing is asked while a newer chart is pending.
    fn point_at(&mut self, id: Option<BoxId>, point: (i32, i32)) {
        self.tooltip_point = point;
        match self
            .drawn
            .as_ref()
            .zip(id)
            .filter(|_| self.subscription.is_fresh())
        {
            Some((reply, BoxId { row, index })) => {
                let chart = reply.asked.question.clone();
                self.tooltips
                    .ask(&reply.asked.context, BoxQuery { chart, row, index });
            }
            None => self.tooltips.clear(),
        }
        self.show_tooltip();
    }

    fn stop_pointing(&mut self) {
        self.point_at(None, self.tooltip_point);
    }

    fn point_at_cursor(&mut self) -> Option<()> {
        let (cursor, room) = (self.cursor?, self.room());
        let frame = self.canvas.cast::<Element>()?.get_bounding_client_rect();
        let x = frame.left() + self.viewport.x_of(cursor.stretch.start, room).max(0.0);
        let y = frame.top()
            + f64::from(
                self.axis_height() + self.viewport.y_of(cursor.row) + CHART_ROW_HEIGHT / 2.0,
            );
        let id = BoxId::at(self.chart()?, cursor).filter(|_| self.viewport.shows(cursor, room));
        self.point_at(id, (x as i32, y as i32));
        Some(())
    }

    fn show_tooltip(&self) {
        let reply = self.tooltips.reply();
        show_tooltip(
            &self.tooltip,
            reply.as_ref().map_or("", |reply| &reply.answer),
            self.tooltip_point,
        );
        self.tooltips.drawn();
    }
}

impl Component for ChartCanvas {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let (props, link) = (context.props(), context.link());
        let positions = props.screen.positions.borrow();
        let position = positions
            .charts
            .iter()
            .find(|position| position.label == props.label);
        let position = position.filter(|position| position.subject == props.subject());
        let mut component = Self {
            subscription: Subscription::new(Pane::Picture, link.callback(|()| Message::Replied)),
            tooltips: Subscription::new(Pane::Page, link.callback(|()| Message::TooltipReplied)),
            drawn: None,
            subject: position.map(|position| position.subject.clone()),
            viewport: position.map_or(Viewport::START, |position| position.viewport),
            size: None,
            palette: Palette::default(),
            is_stale: false,
            gesture: Gesture::default(),
            is_in_minimap: false,
            cursor: None,
            tooltip_point: (0, 0),
            shown_selection: position.and_then(|position| position.selected),
            click_made_step: false,
            match_number: None,
            frame: NodeRef::default(),
            canvas: NodeRef::default(),
            minimap: NodeRef::default(),
            window: NodeRef::default(),
            swatches: NodeRef::default(),
            tooltip: NodeRef::default(),
            watch: None,
            listeners: Vec::new(),
        };
        drop(positions);
        component.tooltips.clear();
        component.take_linked_zoom(props);
        component.ask(props);
        component
    }

    fn changed(&mut self, context: &Context<Self>, _: &Props) -> bool {
        self.take_linked_zoom(context.props());
        self.ask(context.props());
        true
    }

    fn destroy(&mut self, context: &Context<Self>) {
        let (screen, label) = (&context.props().screen, context.props().label);
        let mut positions = screen.positions.borrow_mut();
        positions.shown_zoom = None;
        let charts = &mut positions.charts;
        charts.retain(|position| position.label != label);
        charts.extend(self.subject.take().map(|subject| ChartPosition {
            label,
            subject,
            viewport: self.viewport,
            selected: self.shown_selection,
        }));
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let (props, match_number) = (context.props(), self.match_number);
        match message {
            Message::Replied => {
                self.take_reply(props);
                self.ask(props);
                return true;
            }
            Message::Resized => {
                let frame = self.frame.cast::<Element>();
                self.size = frame.map(|frame| {
                    (
                        frame.client_width() as f32,
                        frame.client_height() as f32 - MINIMAP_HEIGHT,
                    )
                });
                if self.drawn.is_some() {
                    self.viewport = self.viewport.with_top(self.viewport.top, self.room());
                    self.paint_rows(props);
                }
                self.ask(props);
            }
            Message::Save => self.save(props),
            Message::TooltipReplied => self.show_tooltip(),
            Message::Fit => self.fit(props),
            Message::Step(step) => self.step_through_matches(props, step).unwrap_or_default(),
            Message::Input(event) => self.handle(props, &event).unwrap_or_default(),
        }
        self.match_number != match_number
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (props, no_chart) = (context.props(), Chart::default());
        let chart = self.chart().unwrap_or(&no_chart);
        let is_blank = self.drawn.is_some() && chart.rows.is_empty();
        html! {
            <div class={classes!("figure", is_blank.then_some("blank"))}>
                { self.top_bar(context, chart) }
                <div ref={&self.frame} class="canvas chart" tabindex="0" role="application" aria-label={props.label}
                    aria-description={KEYS_HINT}>
                    <div class="minimap"><canvas ref={&self.minimap} /><div ref={&self.window} /></div>
                    <canvas ref={&self.canvas} class="rows">{ controls::outline(chart) }</canvas>
                    { when(is_blank, || nothing(&chart.caption)) }
                </div>
                { self.footer(context, chart) }
                <div ref={&self.tooltip} class="tooltip" role="tooltip" aria-live="polite" />
                <svg ref={&self.swatches} class="picture swatches">{ Palette::swatches(chart) }</svg>
            </div>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        let link = context.link();
        if is_first && let Some(frame) = self.frame.cast::<Element>() {
            self.watch = Some(SizeWatch::new(&frame, link.callback(|()| Message::Resized)));
            let attach = |name| {
                let link = link.clone();
                listen(&frame, name, move |event| {
                    if input::claim(event) {
                        link.send_message(Message::Input(event.clone()));
                    }
                })
            };
            self.listeners = input::EVENTS.map(attach).into();
        }
        if std::mem::take(&mut self.is_stale) {
            self.paint_all(context.props());
            self.stop_pointing();
            self.point_at_cursor();
        }
        self.subscription.drawn();
    }
}
