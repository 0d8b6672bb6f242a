//! The call graph, the treemap and the heap's chart. The worker lays them out; this draws the shapes and follows the
//! pointer.

use super::figure::{Footer, breadcrumbs, saving, show_tooltip};
use super::shapes::{batch_count, batches};
use crate::camera::Camera;
use crate::command::Command;
use crate::components::basics::controls::{block, button, nothing, sender, span, when};
use crate::components::basics::screen_state::ScreenState;
use crate::dom::{SizeWatch, listen, number_around, pointer_within};
use crate::font;
use crate::gesture::{Gesture, Motion, Point, distance};
use crate::pane::Pane;
use crate::positions::{Framing, PicturePosition};
use crate::subscription::{Reply, Subscription};
use crate::view_state::ViewChange;
use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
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

impl Props {
    fn is_graph(&self) -> bool {
        matches!(self.kind, PictureKind::Graph { .. })
    }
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
    /// Of the last picture, even if that was drawn before this component was made.
    framing: Option<Framing>,
    /// Unknown until the first frame.
    room: Option<(u32, u32)>,
    camera: Camera,
    /// Whether the user has moved the camera since it was last set for them.
    is_moved: bool,
    gesture: Gesture,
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
        // A notice that comes or goes changes the height. That must not rearrange a graph that the user is moving in.
        if let Some(framing) = self
            .framing
            .as_ref()
            .filter(|framing| self.is_moved && framing.query.width == width)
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

    fn take_reply(&mut self, props: &Props) {
        self.drawn = self.subscription.reply();
        self.show_tooltip(None);
        let Some(reply) = &self.drawn else { return };
        let (query, picture) = (&reply.asked.question, &reply.answer);
        let size = (picture.width, picture.height);
        let old = self
            .framing
            .replace(Framing {
                query: query.clone(),
                size,
            })
            .filter(|old| old.query.kind == query.kind);
        if !props.is_graph() {
            return;
        }
        let is_alike = |old: &Framing| {
            old.size == size && (old.query.width, old.query.height) == (query.width, query.height)
        };
        match old.filter(is_alike) {
            Some(old) if old.query.selected == query.selected => {}
            Some(_) => self.camera = self.camera.showing(picture.interest, size, self.room()),
            None => {
                self.camera = Camera::opening(size, self.room(), picture.interest);
                self.is_moved = false;
            }
        }
    }

    /// Moving the view goes past Yew, which would compare every shape each time.
    fn look(&mut self, camera: Camera) {
        self.camera = camera;
        if let Some(stage) = self.stage.cast::<Element>() {
            let _ = stage.set_attribute("transform", &camera.transform());
        }
    }

    fn move_camera(&mut self, camera: Camera) {
        self.is_moved = true;
        self.look(camera);
    }

    fn fit(&mut self) {
        if let Some(picture) = self.picture() {
            self.move_camera(Camera::fitting(
                (picture.width, picture.height),
                self.room(),
            ));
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
        let Some(item) = self.item_at(event).filter(|_| !self.gesture.is_drag()) else {
            return;
        };
        let change = item.target.clone().map(|target| match target {
            Target::Path(path) => ViewChange::Zoom(path),
            Target::Chain(functions) => ViewChange::Reveal(functions),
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
        let Some(canvas) = self.canvas.cast::<Element>() else {
            return;
        };
        let pointer = event.unchecked_ref::<PointerEvent>();
        let at = || pointer_within(&canvas, pointer);
        match event.type_().as_str() {
            "click" => self.click(props, event),
            "pointerdown" if props.is_graph() && pointer.button() == 0 => {
                self.gesture.press(pointer.pointer_id(), at())
            }
            "pointermove" => match self.gesture.drag(pointer.pointer_id(), at()) {
                Some(motion) if self.gesture.is_drag() => {
                    let _ = canvas.set_pointer_capture(pointer.pointer_id());
                    self.show_tooltip(None);
                    self.move_camera(self.camera.moved(motion));
                }
                _ => self.show_tooltip(Some(pointer)),
            },
            "pointerup" => self.gesture.release(pointer.pointer_id()),
            "pointercancel" | "pointerleave" => {
                self.gesture.release(pointer.pointer_id());
                self.show_tooltip(None);
            }
            "wheel" if props.is_graph() => {
                let turn = event.unchecked_ref::<WheelEvent>().delta_y();
                self.move_camera(self.camera.moved(Motion::of_wheel(
                    turn,
                    pointer.ctrl_key(),
                    at(),
                )));
            }
            "keydown" if props.is_graph() => {
                let (key, room) = (event.unchecked_ref::<KeyboardEvent>().key(), self.room());
                match Motion::of_key(&key, (room.0 / 2.0, room.1 / 2.0)) {
                    Some(motion) => self.move_camera(self.camera.moved(motion)),
                    None if key == "0" => self.fit(),
                    None => {}
                }
            }
            _ => {}
        }
    }

    fn breadcrumbs(&self, props: &Props) -> Html {
        let PictureKind::Treemap { zoom, .. } = &props.kind else {
            return Html::default();
        };
        let names = self
            .picture()
            .map_or(&[][..], |picture| &picture.breadcrumbs);
        let mut steps = breadcrumbs(&props.screen.dispatch, zoom, names);
        let is_group = |item: &Item| matches!(item.target, Some(Target::Path(_)));
        let hint = match self.picture() {
            Some(picture) if picture.items.iter().any(is_group) => {
                "Click a box to select it, or a heading to zoom in"
            }
            _ => "Click a box to select it",
        };
        steps.push(when(names.is_empty(), || span("hint clipped", hint)));
        block("crumbs", steps)
    }

    fn footer(&self, context: &Context<Self>) -> Html {
        let props = context.props();
        let (dispatch, picture) = (
            &props.screen.dispatch,
            self.picture().filter(|picture| !picture.items.is_empty()),
        );
        let mut tools = vec![props.tools.clone()];
        if let PictureKind::Graph {
            around,
            ref revealed,
            ..
        } = props.kind
        {
            tools.extend(
                (!revealed.is_empty())
                    .then(|| button("Close chains").sends(dispatch, ViewChange::CloseChains)),
            );
            let near = button("Around selection")
                .title("Show only the selection's neighbourhood")
                .pressed(around);
            let can = |ability: fn(&Picture) -> bool| picture.is_some_and(ability);
            tools.extend([
                near.sends(dispatch, ViewChange::Around(!around)),
                button("Fewer")
                    .enabled(can(|picture| picture.can_shrink))
                    .sends(dispatch, ViewChange::Detail(-1)),
                button("More")
                    .enabled(can(|picture| picture.can_grow))
                    .sends(dispatch, ViewChange::Detail(1)),
                button("Fit").calls(context.link().callback(|_| Message::Fit)),
            ]);
        }
        let footer = Footer {
            caption: picture.map_or("", |picture| &picture.caption),
            is_estimate: picture.is_some_and(|picture| picture.is_estimate),
            tools,
            colouring: picture.and_then(|picture| picture.colouring),
            save: picture
                .and(self.query(props))
                .map(|query| sender(dispatch, saving(query, props.label))),
        };
        footer.view(dispatch)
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
        let component = Self {
            subscription: Subscription::new(
                Pane::Picture,
                context.link().callback(|()| Message::Replied),
            ),
            drawn: None,
            batches: 0,
            next_batch: None,
            room: None,
            camera: position
                .as_ref()
                .map(|position| position.camera)
                .unwrap_or_default(),
            is_moved: position.as_ref().is_some_and(|position| position.is_moved),
            framing: position.map(|position| position.framing),
            gesture: Gesture::default(),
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
        if let Some(framing) = self.framing.take() {
            let props = context.props();
            let position = PicturePosition {
                framing,
                camera: self.camera,
                is_moved: self.is_moved,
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
                self.take_reply(context.props());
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
        let props = context.props();

        let content = self
            .drawn
            .as_ref()
            .zip(self.picture())
            .map(|(reply, picture)| {
                let size = |length: f32| {
                    if props.is_graph() {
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
        let class = if props.is_graph() {
            "canvas movable"
        } else {
            "canvas"
        };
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
        let (link, is_graph) = (context.link(), context.props().is_graph());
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
                    if is_graph
                        && (name == "wheel"
                            || key.is_some_and(|key| {
                                Motion::of_key(&key.key(), Point::default()).is_some()
                            }))
                    {
                        event.prevent_default();
                    }
                    link.send_message(Message::Input(event.clone()));
                })
            };
            self.listeners = EVENTS.map(attach).into();
        }
        self.look(self.camera);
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
