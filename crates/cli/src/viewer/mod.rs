//! The page, as the command line hands it to a browser: always a saved report, made from the viewer's single file.

pub mod browser;
pub mod report;
pub mod server;
pub mod single_file;
