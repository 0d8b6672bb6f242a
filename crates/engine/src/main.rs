//! `engine.wasm`: the module of every worker but a saved report's. It gives a browser's files to the readers, and holds
//! the profile that they make.

mod helpers;
mod profile_file;
mod slices;
mod source;

use helpers::Helpers;
use js_sys::{Array, Uint8Array};
use profile_file::{BrowserFile, Progress};
use profscope_model::Result;
use profscope_model::profile::{Gathering, InlinedCode, Profile};
use profscope_protocol::{Inlining, Inspection, LeftOut, Opening};
use profscope_readers::binaries::{Companions, Options};
use profscope_readers::input::{self, archive};
use profscope_readers::open;
use profscope_worker::{ReadProfile, Readers};
use source::{Source, reading};
use std::cell::RefCell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::File;

fn main() {
    profscope_worker::serve(Engine::default());
}

#[derive(Default)]
struct Engine {
    /// The profile as its files record it, kept so that it can be named with other companions without reading them
    /// again.
    recorded: RefCell<Option<Recorded>>,
}

#[derive(Clone)]
struct Recorded {
    profile: Rc<Profile>,
    names: Vec<String>,
    left_out: Vec<LeftOut>,
}

impl Readers for Engine {
    async fn inspect(&self, files: &[File], paths: &[String]) -> Result<Vec<Inspection>> {
        let inspect = |(file, path): (&File, &String)| input::inspect(path, slices::start_of(file));
        reading(files, async || {
            Ok(files.iter().zip(paths).map(inspect).collect())
        })
        .await
    }

    async fn open(
        &self,
        files: &[File],
        opening: &Opening,
        on_progress: &dyn Fn(f32),
    ) -> Result<ReadProfile> {
        let (profile_files, companion_files) = files.split_at(opening.profile_count());
        let known = self.recorded.borrow().clone();
        if let Some(Recorded {
            profile: recorded,
            names,
            left_out,
        }) = known
        {
            let name =
                async || open::named_again(&recorded, &mut companions(companion_files, opening));
            if let Some(profile) = reading(companion_files, name).await? {
                return Ok(ReadProfile {
                    profile,
                    recorded,
                    names,
                    left_out,
                });
            }
        }
        let progress = Progress::new(profile_files, on_progress);
        let helpers = Helpers::start(profile_files);
        // Runs are often files of one name in a folder each, so a series needs their paths.
        let (gathering, names) = match opening.may_be_series {
            true => (Gathering::SeriesIfAlike, opening.paths.clone()),
            false => (
                Gathering::Sum,
                profile_files.iter().map(File::name).collect(),
            ),
        };
        let profile_files = BrowserFile::all(profile_files, names, &helpers, &progress);
        let open = async || {
            open::open(
                &profile_files,
                gathering,
                &mut companions(companion_files, opening),
            )
            .await
        };
        let opened = reading(files, open).await?;
        let left_out = opened.left_out.into_iter().map(|file| LeftOut {
            name: file.name,
            message: file.error.to_string(),
        });
        let left_out: Vec<_> = left_out.collect();
        self.recorded
            .replace(opened.recorded.clone().map(|profile| Recorded {
                profile,
                names: opened.names.clone(),
                left_out: left_out.clone(),
            }));
        Ok(ReadProfile {
            recorded: opened.recorded.unwrap_or_else(|| opened.named.clone()),
            profile: opened.named,
            names: opened.names,
            left_out,
        })
    }
}

/// `Companions` remembers which files could not be read, so each attempt of [`reading`] must make a new one.
fn companions(files: &[File], opening: &Opening) -> Companions {
    let paths = &opening.paths[opening.profile_count()..];
    let companion = |(file, path): (&File, &String)| slices::companion(file, path);
    let options = Options {
        inlined_code: opening.inlining.map(|inlining| match inlining {
            Inlining::OwnName => InlinedCode::OwnName,
            Inlining::HostName => InlinedCode::HostName,
        }),
        ..Options::default()
    };
    Companions::new(files.iter().zip(paths).map(companion).collect(), options)
}

/// The bytes of a file's profile, or nothing if the file is bad or needs companions. A helper in `www/js/worker.js` calls it.
#[wasm_bindgen(js_name = readUnaided)]
pub fn read_unaided(file: File) -> Option<Vec<u8>> {
    let profile = input::read_unaided(&Source::of_slices(file.clone(), &drop))?;
    // As in `BrowserFile::read`, only a new read notices that the file was overwritten.
    source::slice(&file, 0.0, 1.0)
        .ok()
        .map(|_| profile.to_bytes())
}

/// Gives a list with the path, the bytes and the date of each file in an archive, or throws a message. `www/js/worker.js` calls it.
#[wasm_bindgen(js_name = unpackFile)]
pub async fn unpack_file(file: File) -> std::result::Result<Array, String> {
    let attempt = async || {
        let files = Array::new();
        archive::unpack(&Source::new(file.clone(), &drop), &mut |unpacked| {
            files.push(&Array::of3(
                &unpacked.path.into(),
                &Uint8Array::from(&unpacked.bytes[..]),
                &(unpacked.modified_at as f64).into(),
            ));
        })?;
        Ok(files)
    };
    let unpacked = reading(std::slice::from_ref(&file), attempt).await;
    unpacked.map_err(|error| error.to_string())
}
