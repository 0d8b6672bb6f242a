//! The parts of the page that ask the worker for what they show.

/// In the order in which their questions go to the worker.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pane {
    Functions,
    Details,
    Findings,
    Picture,
    Lanes,
    /// Work that belongs to no pane.
    Page,
}
