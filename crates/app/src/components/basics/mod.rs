//! Controls and the state that every pane is given.

pub mod controls;
pub mod key_relay;
pub mod pane_layout;
pub mod screen_state;
