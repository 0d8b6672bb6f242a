//! The page. `workspace` holds the state and changes it; `components` draw it.

mod command;
mod components;
mod dom;
mod font;
mod history;
mod host;
mod link;
mod listeners;
mod positions;
mod settings;
mod sources;
mod status;
mod subscription;
mod view_state;
mod worker_client;
mod workspace;

fn main() {
    let root = gloo::utils::document()
        .get_element_by_id("app")
        .expect("index.html has the element");
    root.set_inner_html("");
    yew::Renderer::<components::App>::with_root(root).render();
}
