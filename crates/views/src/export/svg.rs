//! A picture as a file of its own.

use super::converted::incomplete_mark;
use crate::figures::scene::Scene;
use crate::pictures::picture;
use profscope_protocol::{Element, PictureQuery};
use regex::Regex;
use std::fmt::Write;

const STYLE: &str = include_str!("../picture.css");
const CAPTION_HEIGHT: f32 = 28.0;
const CAPTION_CHARACTER_WIDTH: f32 = 6.2;

pub(super) fn write(scene: &Scene, query: &PictureQuery) -> String {
    let picture = picture(scene, query);
    let estimate = if picture.is_estimate {
        "Estimate · "
    } else {
        ""
    };
    let event = crate::texts::profile_info::subject(scene);
    let caption = format!(
        "{event} · {}{estimate}{}",
        incomplete_mark(scene),
        picture.caption
    );
    let width = picture
        .width
        .max(caption.chars().count() as f32 * CAPTION_CHARACTER_WIDTH + 16.0)
        .ceil();
    let height = (picture.height + CAPTION_HEIGHT).ceil();
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"picture\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n\
         <style>{}</style>\n<rect class=\"ground\" width=\"{width}\" height=\"{height}\"/>\n",
        light_style()
    );
    for item in &picture.items {
        let title: Vec<_> = item.tooltip.lines().map(escaped).collect();
        write!(
            svg,
            "<g class=\"{}\"><title>{}</title>",
            item.class,
            title.join("\n")
        )
        .ok();
        for Element {
            tag,
            attributes,
            text,
            spans,
        } in item.shapes.iter().map(|shape| shape.element())
        {
            let attributes: String = attributes
                .iter()
                .map(|(name, value)| format!(" {name}=\"{value}\""))
                .collect();
            let spans: String = spans
                .iter()
                .map(|(class, text)| format!("<tspan class=\"{class}\">{}</tspan>", escaped(text)))
                .collect();
            write!(svg, "<{tag}{attributes}>{}{spans}</{tag}>", escaped(text)).ok();
        }
        svg += "</g>\n";
    }
    format!(
        "{svg}<text class=\"axis\" x=\"8\" y=\"{}\">{}</text>\n</svg>\n",
        height - 9.0,
        escaped(&caption)
    )
}

/// The style sheet with its light colours written out, since many programs that draw SVG know no CSS variables.
fn light_style() -> String {
    let pattern = |text| Regex::new(text).expect("the pattern is valid");
    let colour = pattern(r"(--[\w-]+):\s*light-dark\(\s*(#\w+),\s*#\w+\s*\);");
    let needless = pattern(r"(?s)/\*.*?\*/|color-scheme:[^;]*;|\n\s*");
    let rules = colour.replace_all(STYLE, "");
    let rules = needless.replace_all(&rules, "").into_owned();
    colour.captures_iter(STYLE).fold(rules, |rules, found| {
        rules.replace(&format!("var({})", &found[1]), &found[2])
    })
}

fn escaped(text: &str) -> String {
    crate::base::numbers::printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
