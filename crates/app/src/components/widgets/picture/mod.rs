//! The call graph, the treemap and the heap's chart. The worker lays them out; this draws the shapes and follows the
//! pointer.

mod bars;
mod pan_zoom;

use super::figure::show_tooltip;
use super::shapes::{batch_count, batches};
use crate::command::Command;
use crate::components::basics::controls::nothing;
use crate::components::basics::screen_state::ScreenState;
use crate::dom::{SizeWatch, listen, number_around, pointer_within};
use crate::font;
use crate::gesture::{Point, distance};
use crate::pane::Pane;
use crate::positions::{Framing, PicturePosition};
use crate::subscription::{Reply, Subscription};
use crate::view_state::ViewChange;
use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use pan_zoom::{PanZoom, Sizes};
use profscope_protocol::{Item, Picture, PictureKind, PictureQuery, Target};
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

const EVENTS: [&str; 8] = [
    "pointerdown",
    "pointermove",
    "pointerup",
    "pointercancel",
    "pointerleave",
    "click",
    "wheel",
    "keydown",
];

#[derive(PartialEq, Properties)]
pub struct Props {
    pub screen: Rc<ScreenState>,
    pub kind: PictureKind,
    pub label: &'static str,
    /// Controls for the footer, besides the picture's own.
    #[prop_or_default]
    pub tools: Html,
}

pub enum Message {
    Replied,
    DrawMore,
    Resized,
    Fit,
    Input(Event),
}

pub struct PictureView {
    subscription: Subscription<PictureQuery>,
    drawn: Option<Rc<Reply<PictureQuery>>>,
    /// How many batches of its shapes are on the page.
    batches: usize,
    next_batch: Option<Timeout>,
    /// The framing of the last picture, even if that was drawn before this component was made.
    framing: Option<Framing>,
    /// The size of the pane in pixels. Unknown until the first frame.
    room: Option<(u32, u32)>,
    /// Only the call graph can be panned and zoomed. The other pictures are laid out to fill their pane.
    pan_zoom: Option<PanZoom>,
    canvas: NodeRef,
    stage: NodeRef,
    tooltip: NodeRef,
    watch: Option<SizeWatch>,
    listeners: Vec<EventListener>,
}

impl PictureView {
    fn picture(&self) -> Option<&Picture> {
        self.drawn.as_ref().map(|reply| &reply.answer)
    }

    fn batch_count(&self) -> usize {
        self.drawn.as_deref().map_or(0, batch_count)
    }

    fn room(&self) -> Point {
        self.room
            .map_or((0.0, 0.0), |(width, height)| (width as f32, height as f32))
    }

    fn query(&self, props: &Props) -> Option<PictureQuery> {
        let (width, mut height) = self.room?;
        let is_moved = self.pan_zoom.as_ref().is_some_and(|view| view.is_moved);
        // A notice that comes or goes changes the height. That must not rearrange a graph that the user is moving in.
        if let Some(framing) = self
            .framing
            .as_ref()
            .filter(|framing| is_moved && framing.query.width == width)
        {
            height = framing.query.height;
        }
        let selected = props
            .screen
            .selected
            .filter(|_| props.kind != PictureKind::HeapChart);
        Some(PictureQuery {
            kind: props.kind.clone(),
            width,
            height,
            selected,
            colouring: props.screen.view_state.colouring,
            sample_width: Some(font::sample_width()),
        })
    }

    fn ask(&self, props: &Props) {
        let screen = &props.screen;
        match self.query(props) {
            Some(query) if screen.is_settled => {
                self.subscription.ask(&screen.question_context, query)
            }
            _ => self.subscription.wait(),
        }
    }

    fn take_reply(&mut self) {
        self.drawn = self.subscription.reply();
        self.show_tooltip(None);
        let Some(reply) = &self.drawn else { return };
        let (picture, room) = (&reply.answer, self.room());
        let framing = Framing {
            query: reply.asked.question.clone(),
            size: (picture.width, picture.height),
        };
        if let Some(pan_zoom) = &mut self.pan_zoom {
            pan_zoom.follow(self.framing.as_ref(), &framing, picture, room);
        }
        self.framing = Some(framing);
    }

    fn sizes(&self) -> Option<Sizes> {
        let picture = self.picture()?;
        Some(Sizes {
            picture: (picture.width, picture.height),
            room: self.room(),
        })
    }

    /// Sets the attribute directly, because a render by Yew would compare every shape on each move.
    fn apply_camera(&self) {
        if let (Some(pan_zoom), Some(stage)) = (&self.pan_zoom, self.stage.cast::<Element>()) {
            let _ = stage.set_attribute("transform", &pan_zoom.camera.transform());
        }
    }

    fn fit(&mut self) {
        if let (Some(sizes), Some(pan_zoom)) = (self.sizes(), &mut self.pan_zoom) {
            pan_zoom.fit(sizes);
            self.apply_camera();
        }
    }

    fn item_at(&self, event: &Event) -> Option<&Item> {
        let items = &self.picture()?.items;
        self.nearest_snapshot(items, event)
            .or_else(|| items.get(number_around(event, "data-item")? as usize))
    }

    fn nearest_snapshot<'a>(&self, items: &'a [Item], event: &Event) -> Option<&'a Item> {
        let centre = |item: &'a Item| match item.target {
            Some(Target::Snapshot { centre, .. }) => Some((centre, item)),
            _ => None,
        };
        let mut dots = items.iter().filter_map(centre).peekable();
        dots.peek()?;
        let at = pointer_within(
            &self.stage.cast::<Element>()?.parent_element()?,
            event.dyn_ref()?,
        );
        dots.min_by(|a, b| distance(a.0, at).total_cmp(&distance(b.0, at)))
            .map(|(_, item)| item)
    }

    fn show_tooltip(&self, at: Option<&MouseEvent>) {
        let text = at
            .and_then(|event| self.item_at(event))
            .map_or("", |item| &item.tooltip);
        let point = at.map(|event| (event.client_x(), event.client_y()));
        show_tooltip(&self.tooltip, text, point.unwrap_or_default());
    }

    fn click(&self, props: &Props, event: &Event) {
        let ends_drag = self
            .pan_zoom
            .as_ref()
            .is_some_and(|view| view.gesture.is_drag());
        let Some(item) = self.item_at(event).filter(|_| !ends_drag) else {
            return;
        };
        let change = item.target.clone().map(|target| match target {
            Target::Path(path) => ViewChange::Zoom(path),
            Target::Chain(functions) => ViewChange::Reveal(functions),
            Target::Library(function) => ViewChange::Unfold(function),
            Target::Snapshot { part, .. } => ViewChange::Parts(Some(vec![part])),
        });
        props.screen.dispatch.emit(match (item.function, change) {
            (Some(function), Some(change)) => Command::VisitAnd(function, change),
            (Some(function), None) => Command::Visit(function),
            (None, Some(change)) => change.into(),
            (None, None) => return,
        });
    }

    fn handle(&mut self, props: &Props, event: &Event) {
        if let (Some(canvas), Some(sizes), Some(pan_zoom)) =
            (self.canvas.cast(), self.sizes(), &mut self.pan_zoom)
            && pan_zoom.handle(event, &canvas, sizes)
        {
            self.show_tooltip(None);
            return self.apply_camera();
        }
        match event.type_().as_str() {
            "click" => self.click(props, event),
            "pointermove" => self.show_tooltip(Some(event.unchecked_ref())),
            "pointercancel" | "pointerleave" => self.show_tooltip(None),
            _ => {}
        }
    }
}

impl Component for PictureView {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let props = context.props();
        let position = props
            .screen
            .positions
            .borrow_mut()
            .pictures
            .remove(props.label);
        let pan_zoom = position.as_ref().map(|position| PanZoom {
            camera: position.camera,
            is_moved: position.is_moved,
            ..PanZoom::default()
        });
        let is_graph = matches!(props.kind, PictureKind::Graph { .. });
        let component = Self {
            subscription: Subscription::new(
                Pane::Picture,
                context.link().callback(|()| Message::Replied),
            ),
            drawn: None,
            batches: 0,
            next_batch: None,
            room: None,
            pan_zoom: is_graph.then(|| pan_zoom.unwrap_or_default()),
            framing: position.map(|position| position.framing),
            canvas: NodeRef::default(),
            stage: NodeRef::default(),
            tooltip: NodeRef::default(),
            watch: None,
            listeners: Vec::new(),
        };
        component.ask(props);
        component
    }

    fn changed(&mut self, context: &Context<Self>, _: &Props) -> bool {
        self.ask(context.props());
        true
    }

    fn destroy(&mut self, context: &Context<Self>) {
        if let (Some(framing), Some(pan_zoom)) = (self.framing.take(), &self.pan_zoom) {
            let props = context.props();
            let position = PicturePosition {
                framing,
                camera: pan_zoom.camera,
                is_moved: pan_zoom.is_moved,
            };
            props
                .screen
                .positions
                .borrow_mut()
                .pictures
                .insert(props.label, position);
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Replied => {
                self.take_reply();
                self.batches = self.batches.max(1).min(self.batch_count());
                self.ask(context.props());
                return true;
            }
            Message::DrawMore => {
                self.batches = (self.batches + 1).min(self.batch_count());
                return true;
            }
            Message::Resized => {
                let canvas = self.canvas.cast::<Element>();
                let room = canvas
                    .map(|canvas| (canvas.client_width() as u32, canvas.client_height() as u32));
                if self.room != room {
                    self.room = room;
                    self.ask(context.props());
                    return true;
                }
            }
            Message::Fit => self.fit(),
            Message::Input(event) => self.handle(context.props(), &event),
        }
        false
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (props, is_movable) = (context.props(), self.pan_zoom.is_some());
        let content = self
            .drawn
            .as_ref()
            .zip(self.picture())
            .map(|(reply, picture)| {
                let size = |length: f32| {
                    if is_movable {
                        "100%".into()
                    } else {
                        (length as u32).to_string()
                    }
                };
                if picture.items.is_empty() {
                    return nothing(&picture.caption);
                }
                html! {
                    <svg class="picture" role="img" aria-label={props.label}
                        width={size(picture.width)} height={size(picture.height)}>
                        <g ref={&self.stage}>{ batches(reply, self.batches) }</g>
                    </svg>
                }
            });
        let class = classes!("canvas", is_movable.then_some("movable"));
        let is_blank = self
            .picture()
            .is_some_and(|picture| picture.items.is_empty());
        html! {
            <div class={classes!("figure", is_blank.then_some("blank"))}>
                { self.breadcrumbs(props) }
                <div ref={&self.canvas} {class} tabindex="0">{ content }</div>
                { self.footer(context) }
                <div ref={&self.tooltip} class="tooltip" role="tooltip" />
            </div>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        let (link, is_movable) = (context.link(), self.pan_zoom.is_some());
        if is_first && let Some(canvas) = self.canvas.cast::<Element>() {
            self.watch = Some(SizeWatch::new(
                &canvas,
                link.callback(|()| Message::Resized),
            ));
            let attach = |name| {
                let link = link.clone();
                listen(&canvas, name, move |event| {
                    let key = event.dyn_ref::<KeyboardEvent>();
                    if key.is_some_and(|key| key.ctrl_key() || key.meta_key() || key.alt_key()) {
                        return;
                    }
                    if is_movable && PanZoom::takes(event) {
                        event.prevent_default();
                    }
                    link.send_message(Message::Input(event.clone()));
                })
            };
            self.listeners = EVENTS.map(attach).into();
        }
        self.apply_camera();
        if self.batches < self.batch_count() {
            let link = link.clone();
            self.next_batch = Some(Timeout::new(0, move || {
                link.send_message(Message::DrawMore)
            }));
        } else {
            self.subscription.drawn();
        }
    }
}
