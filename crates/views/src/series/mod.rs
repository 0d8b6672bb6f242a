//! What is shown of a series as a whole: a bar for each run, a trend for each function, and its findings. All of it is
//! about whole runs, whichever runs and samples the user has chosen.

mod bars;
mod conclusions;
mod costs;
mod finding;
mod findings;
mod growth;
pub(crate) mod history;
mod labels;
mod outliers;
mod steps;
mod trend;

pub(crate) use bars::{bars, info, sides};
pub(crate) use conclusions::{Conclusions, conclusions};
pub(crate) use costs::CostKind;
pub(crate) use finding::{Kind, SeriesFinding};
pub(crate) use findings::{first_blamed, with_findings_of_series};
pub(crate) use trend::{Trend, Trends};
