//! Which thread, dump, file or snapshot of one run is which of another.

use hashbrown::HashMap;
use profscope_model::profile::{Part, Profile};

/// Threads and dumps are counted from 1. A number of more digits than this is taken for the id of a process or thread.
const MOST_DIGITS_OF_A_COUNT: usize = 2;

/// For each part of `profile`, the same part in `other`. No two get the same.
///
/// Parts pair by their labels, and then by their labels without the ids that change from run to run. Where several have
/// one label, as the threads of a pool do, they pair in order if both runs have equally many.
pub fn match_parts(profile: &Profile, other: &Profile) -> Vec<Option<usize>> {
    let mut partners = vec![None; profile.parts.len()];
    // Snapshots are numbered as they happen to be kept, so one number is the same moment only if the time is too.
    pair(profile, other, &mut partners, |part| {
        (part.label.clone(), part.time)
    });
    pair(profile, other, &mut partners, |part| {
        (without_ids(&part.label), part.time)
    });
    partners
}

fn pair(
    profile: &Profile,
    other: &Profile,
    partners: &mut [Option<usize>],
    key: impl Fn(&Part) -> (String, Option<i64>),
) {
    #[derive(Default)]
    struct Namesakes {
        ours: Vec<usize>,
        theirs: Vec<usize>,
    }
    let mut is_taken = vec![false; other.parts.len()];
    for &partner in partners.iter().flatten() {
        is_taken[partner] = true;
    }
    let mut by_key: HashMap<_, Namesakes> = HashMap::new();
    for (index, part) in profile
        .parts
        .iter()
        .enumerate()
        .filter(|&(index, _)| partners[index].is_none())
    {
        by_key.entry(key(part)).or_default().ours.push(index);
    }
    for (index, part) in other
        .parts
        .iter()
        .enumerate()
        .filter(|&(index, _)| !is_taken[index])
    {
        by_key.entry(key(part)).or_default().theirs.push(index);
    }
    for namesakes in by_key
        .values()
        .filter(|namesakes| namesakes.ours.len() == namesakes.theirs.len())
    {
        for (&ours, &theirs) in namesakes.ours.iter().zip(&namesakes.theirs) {
            partners[ours] = Some(theirs);
        }
    }
}

fn without_ids(label: &str) -> String {
    let characters: Vec<char> = label.chars().collect();
    let stretches = characters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let is_id =
        |stretch: &&[char]| stretch[0].is_ascii_digit() && stretch.len() > MOST_DIGITS_OF_A_COUNT;
    stretches
        .filter(|stretch| !is_id(stretch))
        .flatten()
        .collect()
}
