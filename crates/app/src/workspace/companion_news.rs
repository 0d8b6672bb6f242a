//! Tells the user what became of the companions that they added: which were used, which were not, and why.

use super::companions::{Cause, Earlier};
use super::{OpenProfile, Topic, Workspace};
use crate::files::FileHandle;
use crate::text::counted;
use profscope_protocol::UnusedCompanion;

/// The most unused files to explain. If the user adds more files than this, most came along by chance, so those that
/// the profile does not need are not mentioned.
const MOST_EXPLAINED: usize = 6;

/// What became of one companion when the profile's addresses were last named.
struct Outcome<'a> {
    file: &'a FileHandle,
    is_new: bool,
    /// Whether the file was in use before the new companions were added.
    was_used: bool,
    /// `None` for a file that is used.
    failure: Option<&'a UnusedCompanion>,
}

impl Outcome<'_> {
    fn is_namesake_of(&self, other: &Outcome) -> bool {
        self.file.name == other.file.name
    }

    fn stays_in_use(&self) -> bool {
        self.was_used && self.failure.is_none()
    }

    fn is_taken_now(&self) -> bool {
        self.is_new && self.failure.is_none()
    }
}

fn outcomes<'a>(
    profile: &'a OpenProfile,
    earlier: Option<&Earlier>,
    unused: &'a [UnusedCompanion],
) -> Vec<Outcome<'a>> {
    let companions = &profile.companions;
    let old_count = earlier.map_or(0, |earlier| earlier.companions.files.len());
    let files = companions.files.iter().zip(companions.distinct_paths());
    let outcome = |(index, (file, path)): (usize, (&'a FileHandle, String))| Outcome {
        file,
        is_new: index >= old_count,
        was_used: index < old_count && earlier.is_some_and(|old| !old.unused.contains(&path)),
        failure: unused.iter().find(|each| each.path == path),
    };
    files.enumerate().map(outcome).collect()
}

/// The message that says why a file was left out, or `None` if the user would not expect one.
fn complaint(outcome: &Outcome, all: &[Outcome], new_count: usize) -> Option<String> {
    let refusal = outcome.failure?.refusal.as_deref();
    let (path, has_no_use) = (&outcome.file.path, refusal.is_none());
    let message = refusal.unwrap_or(UnusedCompanion::NOT_NEEDED);
    let is_news = if outcome.is_new {
        !has_no_use || new_count <= MOST_EXPLAINED && !outcome.file.is_from_folder()
    } else {
        // Tell the user if a file that was in use stops matching, for example because it was rebuilt.
        outcome.was_used && !has_no_use
    };
    if !is_news {
        return None;
    }
    let has_namesake = |test: &dyn Fn(&Outcome) -> bool| {
        all.iter()
            .any(|other| other.is_namesake_of(outcome) && test(other))
    };
    if has_namesake(&|other| other.stays_in_use()) {
        let reason = if has_no_use { "" } else { message };
        let text = format!(
            "This {path} was left out, and the one that you added before stays in use. {reason}"
        );
        Some(text.trim_end().into())
    } else if has_namesake(&|other| other.is_taken_now()) {
        None
    } else {
        Some(format!("{path} was left out. {message}"))
    }
}

/// The message that says which new files have replaced earlier files of the same name.
fn replacements(all: &[Outcome]) -> Option<String> {
    let given_up = all
        .iter()
        .filter(|old| old.was_used && old.failure.is_some());
    let is_replaced = |old: &&Outcome| {
        all.iter()
            .any(|new| new.is_taken_now() && new.is_namesake_of(old))
    };
    let names: Vec<_> = given_up
        .filter(is_replaced)
        .map(|old| old.file.name.as_str())
        .collect();
    match names[..] {
        [] => None,
        [name] => Some(format!(
            "This {name} is now used in place of the one that you added before."
        )),
        _ => Some(format!(
            "{} new files are now used in place of those that you added before.",
            names.len()
        )),
    }
}

impl Workspace {
    /// `earlier` is `None` at the profile's first reading.
    pub(super) fn tell_what_was_used(
        &mut self,
        id: u32,
        earlier: Option<&Earlier>,
        unused: &[UnusedCompanion],
    ) {
        let Some(profile) = self.get(id) else { return };
        let outcomes = outcomes(profile, earlier, unused);
        let new_count = outcomes.iter().filter(|each| each.is_new).count();
        let is_asked_for = earlier.is_none_or(|earlier| earlier.cause == Cause::User);
        let complaints: Vec<_> = outcomes
            .iter()
            .filter(|_| is_asked_for)
            .filter_map(|outcome| complaint(outcome, &outcomes, new_count))
            .take(MOST_EXPLAINED)
            .collect();
        let old_matches = earlier.and_then(|old| old.info.companions.matches.as_ref());
        let new_matches = profile
            .info()
            .and_then(|info| info.companions.matches.clone())
            .filter(|matches| Some(matches) != old_matches);
        let mut news: Vec<_> = [replacements(&outcomes), new_matches]
            .into_iter()
            .flatten()
            .collect();
        if is_asked_for
            && earlier.is_some()
            && new_count > 0
            && news.is_empty()
            && complaints.is_empty()
        {
            news.push(format!(
                "Nothing new for this profile is among the {} added.",
                counted(new_count, "file")
            ));
        }
        // Both runs of a comparison get the files and may need different builds, so the message names the run.
        let (topic, start) = match self.shown_runs(|_| true)[..] {
            [current, baseline] if earlier.is_some() && [current, baseline].contains(&id) => {
                (Topic::Profile(current), format!("For {}: ", profile.name))
            }
            _ => (Topic::Profile(id), String::new()),
        };
        for complaint in complaints {
            self.fail(topic, format!("{start}{complaint}"));
        }
        if !news.is_empty() {
            self.tell(topic, start + &news.join(" "));
        }
    }
}
