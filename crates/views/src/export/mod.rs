//! A profile in other formats. Names are as the file wrote them.

pub mod callgrind;
mod conversion;
mod csv;
pub mod diff;
mod dot;
pub mod folded;
pub mod json;
pub mod pprof;
pub(crate) mod report;
mod stacks;
mod svg;
pub(crate) mod text;

use crate::scene::Scene;
use profscope_core::analysis::Measure;
use profscope_core::profile::Profile;
use profscope_protocol::Export;

/// What a conversion is given.
pub struct Subject<'a> {
    pub profile: &'a Profile,
    /// The parts to add up.
    pub parts: &'a [usize],
    /// For a format that holds one event; the others take all the profile's events.
    pub measure: &'a Measure,
}

pub struct Converted {
    pub bytes: Vec<u8>,
    /// A sentence for the user, if figures had to be estimated or left out.
    pub note: Option<String>,
}

pub(crate) fn export(scene: &Scene, export: &Export) -> Converted {
    // A comparison may have put the measure into the baseline's finer unit; a conversion is of this profile alone.
    let measures = profscope_core::analysis::measures(&scene.data.profile);
    let measure = measures
        .iter()
        .find(|measure| measure.terms.iter().map(|term| term.0).eq(scene.view.measure.terms.iter().map(|term| term.0)));
    let measure = measure.filter(|_| scene.before.is_some()).unwrap_or(&scene.view.measure);
    let subject = Subject { profile: &scene.data.profile, parts: &scene.view.parts, measure };
    let plain = |bytes| Converted { bytes, note: None };
    match export {
        Export::Json => json::convert(&subject),
        Export::Callgrind => callgrind::convert(&subject),
        Export::Folded => folded::convert(&subject),
        Export::Pprof => pprof::convert(&subject),
        Export::Csv(query) => plain(csv::write(scene, query, b',')),
        Export::Tsv(query) => plain(csv::write(scene, query, b'\t')),
        Export::Svg(query) => plain(svg::write(scene, query).into_bytes()),
        Export::Dot(query) => plain(dot::write(scene, query).into_bytes()),
        Export::Report { with_source } => plain(report::write(scene.data, *with_source)),
    }
}

/// A stored cost in the file's own unit, without rounding.
pub fn decimal(cost: impl Into<i128>, decimals: u8) -> String {
    let (cost, decimals) = (cost.into(), usize::from(decimals));
    let digits = format!("{:0>width$}", cost.unsigned_abs(), width = decimals + 1);
    let (whole, fraction) = digits.split_at(digits.len() - decimals);
    let fraction = fraction.trim_end_matches('0');
    format!("{}{whole}{}{fraction}", if cost < 0 { "-" } else { "" }, if fraction.is_empty() { "" } else { "." })
}
