//! The page. `workspace` holds the state and changes it; `components` draw it.

mod camera;
mod command;
mod components;
mod dom;
mod files;
mod font;
mod gesture;
mod history;
mod host;
mod link;
mod listeners;
mod pane;
mod positions;
mod question;
mod runner;
mod settings;
mod sources;
mod status;
mod subscription;
mod text;
mod view_kinds;
mod view_state;
mod viewport;
mod worker_client;
mod workspace;

fn main() {
    let root = gloo::utils::document()
        .get_element_by_id("app")
        .expect("index.html has the element");
    root.set_inner_html("");
    yew::Renderer::<components::App>::with_root(root).render();
}
