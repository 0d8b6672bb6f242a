use yew::prelude::*;

#[function_component]
fn App() -> Html {
    html! { <h1>{ "Profscope" }</h1> }
}

fn main() {
    let root = gloo::utils::document().get_element_by_id("app").expect("index.html has the element");
    root.set_inner_html("");
    yew::Renderer::<App>::with_root(root).render();
}
