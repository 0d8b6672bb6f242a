//! The parts of the copy: one for each thread or process that the frames of an old part name.

use super::roles::{Owner, Roles};
use crate::names::ProcessName;
use crate::profile::{
    Builder, FactKey, Part, PartKind, ProcessId, Profile, RunId, Thread, TrackId,
};
use hashbrown::HashMap;

/// What tells the owners of one old part apart. py-spy learns a thread's name only after its first samples, so the
/// name counts only where there is no id.
#[derive(PartialEq, Eq, Hash)]
struct Identity<'a> {
    process: Option<ProcessName<'a>>,
    thread_id: Option<i64>,
    thread_name: &'a str,
}

impl<'a> Identity<'a> {
    fn of(owner: Owner<'a>) -> Self {
        let thread = owner.thread.unwrap_or_default();
        Self {
            process: owner.process,
            thread_id: thread.id,
            thread_name: if thread.id.is_some() { "" } else { thread.name },
        }
    }
}

/// Starts each part when its first cost comes, so that none is empty.
pub(super) struct Parts<'a> {
    profile: &'a Profile,
    /// For each owner, the number of its leader: the one owner that represents all owners with the same [`Identity`].
    /// If any of them has a thread name, the leader has one.
    leaders: Vec<u32>,
    owners: &'a [Owner<'a>],
    /// The index of each new part, by the index of the old part and the number of the leader.
    started: HashMap<(usize, u32), usize>,
    /// The new tracks, by the index of the new part and the position of the old track within its old part.
    tracks: HashMap<(usize, usize), TrackId>,
    processes: HashMap<(RunId, String), ProcessId>,
}

impl<'a> Parts<'a> {
    pub fn new(profile: &'a Profile, roles: &'a Roles<'a>) -> Self {
        let owners = &roles.owners[..];
        let mut by_identity = HashMap::new();
        for (&owner, number) in owners.iter().zip(0..) {
            let leader = by_identity.entry(Identity::of(owner)).or_insert(number);
            if owner.thread.is_some_and(|thread| !thread.name.is_empty()) {
                *leader = number;
            }
        }
        let leader_of = |&owner: &Owner| by_identity[&Identity::of(owner)];
        Self {
            profile,
            leaders: owners.iter().map(leader_of).collect(),
            owners,
            started: HashMap::new(),
            tracks: HashMap::new(),
            processes: HashMap::new(),
        }
    }

    /// Finds or starts the new part for the stacks that this owner has in the part `old`. Makes it the builder's
    /// current part, and returns its index.
    pub fn resume(&mut self, old: usize, owner_number: u32, out: &mut Builder) -> usize {
        let leader = self.leaders[owner_number as usize];
        if let Some(&part) = self.started.get(&(old, leader)) {
            out.resume_part(part);
            return part;
        }
        let part = self.start(&self.profile.parts[old], self.owners[leader as usize], out);
        self.started.insert((old, leader), part);
        part
    }

    /// The track of the current part that takes the samples of one old track.
    pub fn track(&mut self, part: usize, old_track: usize, out: &mut Builder) -> TrackId {
        let track = self.tracks.entry((part, old_track));
        *track.or_insert_with(|| out.start_track())
    }

    fn start(&mut self, old: &Part, owner: Owner, out: &mut Builder) -> usize {
        out.resume_run(old.run);
        let old_thread = old.thread.map(|id| &self.profile.threads[id.index()]);
        if let Some(process) = owner.process {
            out.keyed_fact(FactKey::Command, process.command);
        }
        let process = self.process_title(old_thread, owner);
        let (part, thread) = match (owner.thread, old_thread, &process) {
            (Some(named), ..) => {
                let name = or_else_if_empty(named.name, "Thread");
                let thread = Thread {
                    name: name.into(),
                    id: named.id,
                    process: None,
                };
                let label = with_id(name, named.id);
                (out.start_part(PartKind::NamedThread, label), Some(thread))
            }
            (None, None, Some(title)) => (out.start_part(PartKind::Process, title.clone()), None),
            (None, None, None) if self.owners.len() > 1 && old.label.is_empty() => {
                (out.start_part(old.kind, "Other samples".into()), None)
            }
            (None, thread, _) => (out.start_part(old.kind, old.label.clone()), thread.cloned()),
        };
        out.set_unrecorded(old.unrecorded.clone());
        if let Some(thread) = thread {
            let process = process.map(|title| {
                let known = self.processes.entry((old.run, title));
                *known.or_insert_with_key(|(_, title)| out.add_process(title.clone()))
            });
            let thread = out.add_thread(Thread { process, ..thread });
            out.set_part_thread(thread);
        }
        part
    }

    fn process_title(&self, old_thread: Option<&Thread>, owner: Owner) -> Option<String> {
        let of_frame = owner
            .process
            .map(|process| with_id(or_else_if_empty(process.program, "Process"), process.id));
        let of_thread = || Some(with_id("Process", Some(owner.thread?.process_id?)));
        let of_file = || {
            Some(
                self.profile.processes[old_thread?.process?.index()]
                    .title
                    .clone(),
            )
        };
        of_frame.or_else(of_thread).or_else(of_file)
    }
}

fn or_else_if_empty<'a>(text: &'a str, otherwise: &'a str) -> &'a str {
    if text.is_empty() { otherwise } else { text }
}

fn with_id(name: &str, id: Option<i64>) -> String {
    id.map_or_else(|| name.into(), |id| format!("{name} {id}"))
}
