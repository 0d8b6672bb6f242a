//! Every table of the page. It holds only the rows in view, and asks the worker for others as it scrolls.

mod drawing;
mod input;
mod rules;

use super::rows;
use super::scrolling::{ROW_HEIGHT, Scroll};
use super::widths::Widths;
use crate::components::basics::controls::{nothing, when};
use crate::components::basics::key_relay::KeyRelay;
use crate::components::basics::screen_state::ScreenState;
use crate::dom::{SizeWatch, around};
use crate::listeners::shortcut;
use crate::positions::{Ranking, TablePosition};
use crate::subscription::Subscription;
use crate::view_kinds::TableId;
use crate::view_state::{ViewChange, ViewState};
use drawing::group_bar;
use input::KEYS;
use profscope_protocol::{CODE_ROW_HEIGHT, Row, Table, TableQuery};
use rules::{Nesting, Rules, Subject};
use std::rc::Rc;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

const NO_SELECTION: &str = "No function is selected.";

#[derive(PartialEq, Properties)]
pub struct Props {
    pub screen: Rc<ScreenState>,
    pub table_id: TableId,
    /// Each increase scrolls to the row that the worker has found.
    #[prop_or_default]
    pub jumps: u32,
    /// Where other components pass keys to this table.
    #[prop_or_default]
    pub passed_keys: Option<KeyRelay>,
}

impl Props {
    fn query(&self) -> TableQuery {
        self.screen
            .view_state
            .table(self.table_id, self.screen.selected.unwrap_or_default())
    }

    fn rules(&self) -> Rules {
        Rules::of(self.table_id)
    }

    fn holds_selection(&self) -> bool {
        self.rules().subject == Subject::AllFunctions
    }

    /// The least height to request rows for. Callers and callees share their pane by how many rows each has, so an
    /// answer can enlarge its own table. Asking for this much from the start saves a second question.
    fn least_room(&self) -> f64 {
        if self.rules().subject == Subject::Neighbours {
            8.0 * ROW_HEIGHT
        } else {
            0.0
        }
    }

    fn is_listing(&self) -> bool {
        self.rules().subject == Subject::Listing
    }
}

pub enum Message {
    Replied,
    Moved,
    ToggleColumns,
    Click(MouseEvent),
    Key(String),
    /// A key that was pressed elsewhere and is meant for this table, which takes the focus with it.
    PassedKey(String),
}

pub struct TableView {
    subscription: Subscription<TableQuery>,
    table: Rc<Table>,
    widths: Widths,
    scroll: Scroll,
    scroll_left: i32,
    width: f64,
    /// Optional columns stay even where the table must then scroll sideways.
    all_columns: bool,
    /// The row that the keys act on.
    cursor: Option<u32>,
    /// Whether the row at the cursor is to be selected as soon as it arrives from the worker.
    select_cursor: bool,
    /// Whether the first click of a possible double click changed the selection, and so made a step for Back.
    click_made_step: bool,
    /// Whether to scroll to the row in [`Table::found`] when the next answer arrives.
    reveal: bool,
    /// The scroll position has changed, and the element is yet to follow.
    must_scroll: bool,
    /// The next answer's columns are to be measured afresh.
    must_refit: bool,
    /// They are pressed after the next rendering, since a filter that was typed just before may not have arrived yet.
    passed_keys: Vec<String>,
    element: NodeRef,
    watch: Option<SizeWatch>,
}

impl TableView {
    fn row(&self, index: u32) -> Option<&Row> {
        self.table
            .rows
            .get(index.checked_sub(self.table.first_row)? as usize)
    }

    /// Whether the cursor is on a row of the selected function. A function may have many rows in a tree, and the cursor
    /// must stay on the one that was clicked.
    fn is_on_selection(&self, props: &Props) -> bool {
        let at_cursor = self
            .cursor
            .and_then(|cursor| self.row(cursor))
            .and_then(|row| row.function);
        props.holds_selection() && at_cursor.is_some() && at_cursor == props.screen.selected
    }

    /// Whether the rows are those that are wanted, and not still those of an earlier filter or order.
    fn has_wanted_rows(&self, props: &Props) -> bool {
        let wanted = props.query();
        self.subscription.reply().is_some_and(|reply| {
            let TableQuery { kind, sort, .. } = &reply.asked.question;
            reply.asked.context == props.screen.question_context
                && (kind, sort) == (&wanted.kind, &wanted.sort)
        })
    }

    fn question(&self, props: &Props) -> TableQuery {
        let (first_row, rows) = self.scroll.window();
        let find = props.screen.selected.filter(|_| props.holds_selection());
        let finding = |find| TableQuery {
            first_row,
            rows,
            find,
            ..props.query()
        };
        // If the selection was made in this table, its row need not be searched for, so reuse the last question.
        if let Some(reply) = self.subscription.reply()
            && reply.asked.context == props.screen.question_context
            && self.is_on_selection(props)
            && reply.asked.question == finding(reply.asked.question.find)
        {
            return reply.asked.question.clone();
        }
        finding(find)
    }

    fn ask(&self, props: &Props) {
        let screen = &props.screen;
        if !screen.is_settled || self.scroll.room == 0.0 {
            self.subscription.wait();
        } else if props.rules().needs_selection() && screen.selected.is_none() {
            self.subscription.clear();
        } else {
            self.subscription
                .ask(&screen.question_context, self.question(props));
        }
    }

    fn scroll_to(&mut self, scroll_top: f64) {
        self.must_scroll |= scroll_top != self.scroll.scroll_top;
        self.scroll.scroll_top = scroll_top;
    }

    /// Tells whether the table has to be drawn again.
    fn measure(&mut self) -> bool {
        let Some(element) = self.element.cast::<Element>() else {
            return false;
        };
        let layout = |table: &Self| {
            (
                table.scroll.window(),
                table.scroll.offset(0),
                table.width,
                table.scroll.room == 0.0,
            )
        };
        let before = layout(self);
        self.scroll.room = (f64::from(element.client_height()) - ROW_HEIGHT).max(ROW_HEIGHT);
        self.scroll.largest_room = self.scroll.largest_room.max(self.scroll.room);
        self.width = element.client_width().into();
        if !self.must_scroll {
            (self.scroll.scroll_top, self.scroll_left) =
                (element.scroll_top().into(), element.scroll_left());
        }
        before != layout(self)
    }

    fn take_reply(&mut self, props: &Props) {
        let Some(reply) = self.subscription.reply() else {
            return;
        };
        let table = &reply.answer;
        self.table = Rc::new(table.clone());
        if std::mem::take(&mut self.must_refit) {
            self.widths = Widths::default();
        }
        self.widths.fit(table);
        self.scroll.rows = table.row_count;
        if self.select_cursor {
            if self.has_wanted_rows(props) {
                self.select_cursor_row(props);
            }
            return;
        }
        let is_on_selection = self.is_on_selection(props);
        if let Some(found) = table.found.filter(|_| {
            !is_on_selection && (self.reveal || props.rules().nesting == Nesting::Groups)
        }) {
            self.cursor = Some(found);
            if self.reveal {
                self.measure();
                self.scroll_to(if props.is_listing() {
                    self.scroll.centring(found)
                } else {
                    self.scroll.showing(found)
                });
            }
        }
        self.reveal = false;
    }

    fn select_cursor_row(&mut self, props: &Props) {
        let Some(function) = self
            .cursor
            .and_then(|cursor| self.row(cursor))
            .map(|row| row.function)
        else {
            return;
        };
        self.select_cursor = false;
        if function.is_some() {
            props
                .screen
                .dispatch
                .emit(ViewChange::Select(function).into());
        }
    }

    /// Goes back to where the table was when it was last on the page, if it has the same rows.
    fn restore(&mut self, props: &Props, position: TablePosition) {
        self.all_columns = position.all_columns;
        if position.query == props.query()
            && position.ranking == Ranking::of(&props.screen.view_state.lens)
        {
            (self.scroll.rows, self.scroll.scroll_top) = (position.row_count, position.scroll_top);
            (self.scroll_left, self.cursor) = (position.scroll_left, position.cursor);
            self.must_scroll = true;
            self.reveal &= position.selected != props.screen.view_state.selected;
        }
    }
}

impl Component for TableView {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let props = context.props();
        if let Some(relay) = &props.passed_keys {
            relay.connect(context.link().callback(Message::PassedKey));
        }
        let row_height = if props.rules().is_code() {
            CODE_ROW_HEIGHT.into()
        } else {
            ROW_HEIGHT
        };
        let mut table = Self {
            subscription: Subscription::new(
                props.rules().pane,
                context.link().callback(|()| Message::Replied),
            ),
            table: Rc::default(),
            widths: Widths::default(),
            scroll: Scroll {
                largest_room: props.least_room(),
                ..Scroll::new(row_height)
            },
            scroll_left: 0,
            width: 0.0,
            all_columns: false,
            cursor: None,
            select_cursor: false,
            click_made_step: false,
            reveal: props.is_listing() || props.screen.view_state.selected.is_some(),
            must_scroll: false,
            must_refit: false,
            passed_keys: Vec::new(),
            element: NodeRef::default(),
            watch: None,
        };
        if let Some(position) = props
            .screen
            .positions
            .borrow_mut()
            .tables
            .remove(&props.table_id)
        {
            table.restore(props, position);
        }
        table.ask(props);
        table
    }

    fn destroy(&mut self, context: &Context<Self>) {
        let props = context.props();
        let position = TablePosition {
            query: props.query(),
            ranking: Ranking::of(&props.screen.view_state.lens),
            selected: props.screen.view_state.selected,
            row_count: self.scroll.rows,
            scroll_top: self.scroll.scroll_top,
            scroll_left: self.scroll_left,
            cursor: self.cursor,
            all_columns: self.all_columns,
        };
        props
            .screen
            .positions
            .borrow_mut()
            .tables
            .insert(props.table_id, position);
    }

    fn changed(&mut self, context: &Context<Self>, old: &Props) -> bool {
        let props = context.props();
        let (view_state, old_view) = (&props.screen.view_state, &old.screen.view_state);
        let (query, old_query) = (props.query(), old.query());
        let other_rows = props
            .rules()
            .lists_other_functions(old_view, view_state)
            .unwrap_or(query.kind != old_query.kind);
        if other_rows || query.sort != old_query.sort {
            (self.cursor, self.select_cursor) = (None, false);
            self.scroll_to(0.0);
        }
        // The rows change, so measure the columns afresh, and request only as many rows as fit in view.
        if other_rows
            || query.sort != old_query.sort
            || props.screen.question_context != old.screen.question_context
        {
            self.must_refit = true;
            self.scroll.largest_room = self.scroll.room.max(props.least_room());
        }
        if props.is_listing() {
            self.reveal |=
                other_rows || props.screen.question_context != old.screen.question_context;
        } else {
            let open_rows = |view_state: &ViewState| {
                view_state
                    .expanded
                    .as_ref()
                    .map_or(self.table.opened.len(), Vec::len)
            };
            let opened_path = props.rules().nesting == Nesting::Tree
                && open_rows(view_state) > open_rows(old_view) + 1;
            let is_chosen =
                view_state.selected.is_some() && view_state.selected != old_view.selected;
            self.reveal |= opened_path || is_chosen && !self.is_on_selection(props);
        }
        if let Some(found) = self.table.found.filter(|_| props.jumps != old.jumps) {
            self.cursor = Some(found);
            self.scroll_to(self.scroll.centring(found));
        }
        self.ask(props);
        // With nothing selected, no answer will come to replace the old rows, so clear them here.
        if props.rules().needs_selection()
            && props.screen.is_settled
            && props.screen.selected.is_none()
        {
            (self.table, self.widths) = Default::default();
            self.scroll.rows = 0;
        }
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let props = context.props();
        let command = match message {
            Message::Replied => {
                self.take_reply(props);
                None
            }
            Message::ToggleColumns => {
                self.all_columns ^= true;
                None
            }
            Message::Moved => {
                if !self.measure() {
                    return false;
                }
                None
            }
            Message::Click(event) => self.click(props, &event),
            Message::Key(key) => self.press(props, &key),
            Message::PassedKey(key) => {
                if let Some(element) = self.element.cast::<HtmlElement>() {
                    let _ = element.focus();
                }
                self.passed_keys.push(key);
                None
            }
        };
        if let Some(command) = command {
            props.screen.dispatch.emit(command);
        }
        self.ask(props);
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (props, link, table) = (context.props(), context.link(), &self.table);
        let screen = &props.screen;
        let is_tree = props.rules().nesting == Nesting::Tree;
        let is_grouped =
            props.rules().nesting == Nesting::Groups && screen.view_state.grouping.is_some();
        let onkeydown = link.batch_callback(move |event: KeyboardEvent| {
            let key = event.key();
            let is_ours = match key.as_str() {
                "Enter" => around(&event, "button").is_none(),
                "ArrowLeft" | "ArrowRight" => is_tree && !event.alt_key() && !event.meta_key(),
                "x" | "f" => is_grouped && shortcut(&event).is_some(),
                key => KEYS.contains(&key),
            };
            if !is_ours {
                return None;
            }
            event.prevent_default();
            Some(Message::Key(key))
        });
        let layout = Rc::new(self.widths.layout(table, self.width, self.all_columns));
        let (shown, style) = (
            &layout.shown,
            format!("{};--rows:{}", layout.style, table.row_count),
        );
        let cursor_id = format!("{}-cursor", props.table_id.key());
        let active = self
            .cursor
            .and_then(|cursor| self.row(cursor))
            .map(|_| cursor_id.clone());
        let lacks_selection = props.is_listing() && screen.is_settled && screen.selected.is_none();
        let way_back = table
            .within
            .as_ref()
            .filter(|_| screen.view_state.within.is_some())
            .map(|group| group_bar(screen, group));
        html! {
            <div class={classes!("table", props.rules().is_code().then_some("of-code"), (table.row_count == 0).then_some("empty"),
                self.all_columns.then_some("all-columns"))} {style}>
                { way_back }
                <div ref={&self.element} class="grid" role={if is_tree { "treegrid" } else { "grid" }} tabindex="0"
                    aria-label={props.table_id.title()} aria-rowcount={(table.row_count + 1).to_string()}
                    aria-activedescendant={active} {onkeydown} onclick={link.callback(Message::Click)}
                    onscroll={link.callback(|_| Message::Moved)}>
                    { when(!shown.is_empty(), || rows::header(table, shown)) }
                    { self.body(props, &layout, &cursor_id) }
                </div>
                { when(table.row_count == 0, || nothing(if lacks_selection { NO_SELECTION } else { &table.note })) }
                { self.footer(context, table.columns.len() - shown.len()) }
            </div>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        for key in self.passed_keys.drain(..) {
            context.link().send_message(Message::Key(key));
        }
        let Some(element) = self.element.cast::<Element>() else {
            return;
        };
        // Until it has rows and columns, the element is too small to be scrolled.
        if self.subscription.reply().is_some() && std::mem::take(&mut self.must_scroll) {
            element.set_scroll_top(self.scroll.scroll_top as i32);
            element.set_scroll_left(self.scroll_left);
        }
        if is_first {
            self.watch = Some(SizeWatch::new(
                &element,
                context.link().callback(|()| Message::Moved),
            ));
        }
        self.subscription.drawn();
    }
}
