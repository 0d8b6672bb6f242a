//! Matches the threads, dumps, files or snapshots of one profile with those of another.

use hashbrown::{HashMap, HashSet};
use profscope_model::profile::{Part, PartKind, Profile};

/// Threads and dumps are counted from 1. A number of more digits than this is taken for the id of a process or thread.
const MOST_DIGITS_OF_A_COUNT: usize = 2;

/// For each part of `profile`, the same part in `other`. No part of `other` is matched twice.
///
/// Parts are paired by their titles first. Later passes leave out what changes from run to run: ids, and in a sum the
/// names of the files. If several parts have the same label, as the threads of a pool do, they are paired in order,
/// provided that both profiles have equally many.
pub fn match_parts(profile: &Profile, other: &Profile) -> Vec<Option<usize>> {
    let mut partners = vec![None; profile.parts.len()];
    let namings: [Naming; 5] = [
        |profile| each_part(profile, |part| profile.part_title(part)),
        |profile| each_part(profile, |part| without_ids(&profile.part_title(part))),
        |profile| each_part(profile, |part| own_label(profile, part).into()),
        |profile| each_part(profile, |part| without_ids(own_label(profile, part))),
        distinctions_of_files,
    ];
    for naming in namings {
        pair(profile, other, &mut partners, naming);
    }
    partners
}

/// Gives a name for each part, or `None` for a part that is not to be paired in this way.
type Naming = fn(&Profile) -> Vec<Option<String>>;

fn each_part(profile: &Profile, name: impl Fn(usize) -> String) -> Vec<Option<String>> {
    (0..profile.parts.len()).map(name).map(Some).collect()
}

/// A part that is a whole run has no label, and goes by the name of that run.
fn own_label(profile: &Profile, part: usize) -> &str {
    match &profile.parts[part] {
        Part { label, run, .. } if label.is_empty() => &profile.runs[run.index()].name,
        Part { label, .. } => label,
    }
}

/// For the parts that are whole files of a sum: the words that tell each from the others, such as `login` among
/// `before-login.out` and `before-search.out`.
fn distinctions_of_files(profile: &Profile) -> Vec<Option<String>> {
    let titles = each_part(profile, |part| profile.part_title(part));
    fn words<'a>((part, title): (&Part, &'a Option<String>)) -> Option<Vec<&'a str>> {
        let is_file = matches!(part.kind, PartKind::Run | PartKind::Dump) && part.thread.is_none();
        let title = title.as_ref().filter(|_| is_file)?;
        Some(title.split(|c: char| !c.is_alphanumeric()).collect())
    }
    let labels: Vec<_> = profile.parts.iter().zip(&titles).map(words).collect();
    let mut uses = HashMap::<&str, usize>::new();
    for words in labels.iter().flatten() {
        for word in words.iter().copied().collect::<HashSet<_>>() {
            *uses.entry(word).or_default() += 1;
        }
    }
    let file_count = labels.iter().flatten().count();
    let distinction = |words: &Option<Vec<&str>>| {
        let own = words
            .iter()
            .flatten()
            .filter(|word| uses[*word] < file_count);
        Some(own.copied().collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
    };
    labels.iter().map(distinction).collect()
}

fn pair(profile: &Profile, other: &Profile, partners: &mut [Option<usize>], naming: Naming) {
    #[derive(Default)]
    struct Namesakes {
        ours: Vec<usize>,
        theirs: Vec<usize>,
    }
    let mut is_taken = vec![false; other.parts.len()];
    for &partner in partners.iter().flatten() {
        is_taken[partner] = true;
    }
    // A snapshot's number depends on which snapshots the profiler happened to keep, so the times must be equal too.
    let keys = |profile: &Profile| -> Vec<_> {
        let names = naming(profile).into_iter().zip(&profile.parts).enumerate();
        names
            .filter_map(|(index, (name, part))| Some((index, (name?, part.time))))
            .collect()
    };
    let mut by_key: HashMap<_, Namesakes> = HashMap::new();
    for (index, key) in keys(profile) {
        if partners[index].is_none() {
            by_key.entry(key).or_default().ours.push(index);
        }
    }
    for (index, key) in keys(other) {
        if !is_taken[index] {
            by_key.entry(key).or_default().theirs.push(index);
        }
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
