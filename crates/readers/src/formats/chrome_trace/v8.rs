//! The samples of V8's profiler in a DevTools recording. They are a `.cpuprofile` for each thread, cut into chunks: see
//! `SamplesHandler.ts` in the DevTools front end.

use super::event::{Id, ThreadKey, Threads, TraceEvent};
use crate::formats::cpuprofile::{self, Functions, Recording};
use hashbrown::HashMap;
use profscope_binaries::Companions;
use profscope_model::profile::Builder;
use profscope_model::{Error, Result, limits};
use serde::Deserialize;

#[derive(Deserialize)]
struct Arguments {
    data: Option<Data>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Data {
    start_time: Option<f64>,
    cpu_profile: Recording,
    time_deltas: Vec<f64>,
}

#[derive(Default)]
pub(super) struct V8Profiles {
    list: Vec<(ThreadKey, Recording)>,
    /// By process and id. The chunks are written by another thread than the one that was sampled.
    places: HashMap<(Id, String), usize>,
}

impl V8Profiles {
    pub fn has_samples(&self) -> bool {
        self.list
            .iter()
            .any(|(_, recording)| !recording.samples.is_empty())
    }

    /// Takes a `Profile`, a `ProfileChunk`, or a whole `CpuProfile` of Chrome before version 69.
    pub fn take(&mut self, name: &str, event: &TraceEvent) -> Result<()> {
        let arguments = event.args.as_ref().map(|_| event.args::<Arguments>());
        let damaged =
            || Error::new("This Chrome trace is damaged: a chunk of its samples cannot be read.");
        let Some(mut data) = arguments
            .map(|read| read.ok_or_else(damaged))
            .transpose()?
            .and_then(|read| read.data)
        else {
            return Ok(());
        };
        let thread = event.thread();
        limits::PARTS.check(self.list.len() as u64)?;
        if name == "CpuProfile" {
            self.list.push((thread, data.cpu_profile));
            return Ok(());
        }
        let place = *self
            .places
            .entry((thread.process.clone(), event.id.text()))
            .or_insert_with(|| {
                self.list.push((thread.clone(), Recording::default()));
                self.list.len() - 1
            });
        let (sampled, recording) = &mut self.list[place];
        if name == "Profile" {
            *sampled = thread;
            recording.start_time = data.start_time.or(event.time.number()).unwrap_or(0.0);
        }
        recording.nodes.append(&mut data.cpu_profile.nodes);
        for id in data.cpu_profile.samples.iter() {
            recording.samples.push(id);
        }
        for delta in data.time_deltas {
            recording.starts.push_delta(delta);
        }
        Ok(())
    }

    pub fn write(
        self,
        threads: &mut Threads,
        companions: &Companions,
        out: &mut Builder,
    ) -> Result<()> {
        cpuprofile::add_both_events(out);
        let mut functions = Functions::new(companions);
        for (thread, recording) in self
            .list
            .into_iter()
            .filter(|(_, recording)| !recording.samples.is_empty())
        {
            let track = threads.start_part(&thread, out).track;
            cpuprofile::add_recording(&recording, &mut functions, track, out)?;
        }
        Ok(())
    }
}
