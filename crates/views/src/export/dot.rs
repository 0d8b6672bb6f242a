//! The call graph, as pruned for the page, for Graphviz. A box has the short name, and the whole one as its tooltip.

use super::converted::incomplete_mark;
use crate::figures::scene::Scene;
use crate::pictures::{Drawing, EdgeText, node_figures};
use profscope_protocol::PictureQuery;
use std::fmt::Write;

pub(super) fn write(scene: &Scene, query: &PictureQuery) -> String {
    let pruned = Drawing::of(scene, query);
    let (mark, shown, all) = (
        incomplete_mark(scene),
        pruned.nodes.len(),
        scene.functions().len(),
    );
    let title = format!("{mark}{}: {shown} of {all} functions", scene.event().name);
    let mut dot = format!(
        "digraph profile {{\n  label=\"{}\";\n  node [shape=box, style=\"rounded,filled\", fontname=monospace];\n",
        escaped(&title)
    );
    for &id in &pruned.nodes {
        let heat = scene
            .scale
            .share(scene.self_change(id).after.unwrap_or(0) as f64)
            .clamp(0.0, 1.0)
            .sqrt();
        let (name, figures) = (
            escaped(&pruned.labels.of(id).to_string()),
            escaped(&node_figures(scene, id)),
        );
        let whole_name = escaped(&scene.written_name(id));
        let shape = if scene.terms(id).is_round {
            ", shape=ellipse"
        } else {
            ""
        };
        writeln!(
            dot,
            "  n{} [label=\"{name}\\n{figures}\", tooltip=\"{whole_name}\", fillcolor=\"{:.3} {:.3} 1\"{shape}];",
            id.0,
            0.11 - 0.08 * heat,
            0.07 + 0.6 * heat
        )
        .ok();
        if scene.node(id).calls_itself {
            writeln!(dot, "  n{0} -> n{0};", id.0).ok();
        }
    }
    for edge in &pruned.edges {
        let style = if edge.is_indirect() {
            ", style=dashed"
        } else {
            ""
        };
        writeln!(
            dot,
            "  n{} -> n{} [label=\"{}\"{style}];",
            edge.caller.0,
            edge.callee.0,
            EdgeText::new(scene, edge)
                .lines()
                .map(escaped)
                .collect::<Vec<_>>()
                .join("\\n")
        )
        .ok();
    }
    dot + "}\n"
}

/// Graphviz also expands HTML entities in a label.
fn escaped(text: &str) -> String {
    crate::base::numbers::printable(text)
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}
