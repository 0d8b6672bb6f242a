use crate::options::Reading;
use crate::viewer::report::{Contents, Included};
use crate::viewer::{browser, server::Server};
use crate::{files, terminal};
use anyhow::Result;
use clap::Args;
use profscope_views::export::Packing;
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// A profile, or - for standard input; or the runs of a series, as files or as a folder [default: the newest profile in the current folder]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Start no browser, but listen on 127.0.0.1 and print the address [default over ssh]
    #[arg(long)]
    serve: bool,
    /// Listen on this port; implies --serve [default: any that is free]
    #[arg(long)]
    port: Option<u16>,
    #[command(flatten)]
    contents: Contents,
}

impl Arguments {
    pub fn of_file(file: PathBuf, reading: Reading, viewer: Option<PathBuf>) -> Self {
        Self {
            files: vec![file],
            serve: false,
            port: None,
            contents: Contents::new(reading, viewer),
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let is_over_ssh = ["SSH_CONNECTION", "SSH_TTY"]
        .into_iter()
        .any(terminal::has_variable);
    // A taken port is better heard of before a long read than after it.
    let server = (arguments.serve || arguments.port.is_some() || is_over_ssh)
        .then(|| Server::listen(arguments.port))
        .transpose()?;
    let mut files = arguments.files.clone();
    if files.is_empty() {
        let newest = files::newest_profile(arguments.contents.other_inputs())?;
        terminal::tell(&format!(
            "Opening {}, the newest profile here.",
            newest.display()
        ));
        files.push(newest);
    }
    let is_plain = arguments.contents.reading.redact.is_none();
    let included = Included {
        source: is_plain,
        disassembly: is_plain,
    };
    // A served page may have to pass through a tunnel.
    let packing = if server.is_some() {
        Packing::Small
    } else {
        Packing::Quick
    };
    let page = arguments.contents.report(&files, included, packing)?.page;
    match server {
        Some(server) => server.serve(page),
        None => browser::show(page),
    }
}
