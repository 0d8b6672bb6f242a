//! A profile's parts as users choose them. A thread that was sampled under several names has a part for each, and is
//! chosen as a whole.

use profscope_model::profile::{ProcessId, Profile};

/// A thread, or a part that belongs to none, such as a dump or a whole file.
pub(crate) struct Thread {
    pub name: String,
    pub id: Option<i64>,
    pub process: Option<ProcessId>,
    pub parts: Vec<usize>,
}

impl Thread {
    /// The name with the id, which tells the threads of a pool apart.
    pub fn title(&self) -> String {
        match self.id {
            Some(id) if self.name != id.to_string() => format!("{} {id}", self.name),
            _ => self.name.clone(),
        }
    }
}

pub(crate) struct Threads {
    /// In the order of their first parts.
    pub list: Vec<Thread>,
    /// By part: the index of its thread in `list`.
    places: Vec<usize>,
}

impl Threads {
    pub fn new(profile: &Profile) -> Self {
        let (mut list, mut places) = (Vec::new(), Vec::new());
        let mut places_of_known = vec![None; profile.threads.len()];
        for (index, part) in profile.parts.iter().enumerate() {
            let place = match part.thread {
                Some(thread) => *places_of_known[thread.index()].get_or_insert(list.len()),
                None => list.len(),
            };
            if place == list.len() {
                let known = part.thread.map(|thread| &profile.threads[thread.index()]);
                let name = known
                    .map(|known| known.name.clone())
                    .filter(|name| !name.is_empty());
                list.push(Thread {
                    name: name.unwrap_or_else(|| part_label(profile, index)),
                    id: known.and_then(|known| known.id),
                    process: known.and_then(|known| known.process),
                    parts: Vec::new(),
                });
            }
            list[place].parts.push(index);
            places.push(place);
        }
        Self { list, places }
    }

    pub fn place_of(&self, part: usize) -> usize {
        self.places[part]
    }

    /// The threads that have any of these parts.
    pub fn having(&self, parts: &[usize]) -> Vec<&Thread> {
        let mut is_had = vec![false; self.list.len()];
        for &part in parts {
            is_had[self.places[part]] = true;
        }
        let threads = self.list.iter().zip(is_had);
        threads
            .filter_map(|(thread, is_had)| is_had.then_some(thread))
            .collect()
    }
}

pub(crate) fn part_label(profile: &Profile, part: usize) -> String {
    let label = profile.part_title(part);
    if label.is_empty() && profile.parts.len() == 1 {
        "All samples".into()
    } else if label.is_empty() {
        format!("Part {}", part + 1)
    } else {
        label
    }
}
