//! Removes events that are percentages before files are added up. Each is relative to the total of its own file, so a
//! sum of them would mean nothing.

use crate::profile::{Part, Profile, Unit};
use crate::{Error, Result};

/// The profile with only those of its events that are amounts.
pub(super) fn without_shares(mut profile: Profile) -> Result<Profile> {
    while let Some(event) = profile
        .events
        .iter()
        .position(|event| event.unit == Unit::Percent)
    {
        if profile.events.len() == 1 {
            return Err(Error::new(
                "This report holds only shares of its own total, which cannot be added up.",
            ));
        }
        remove_event(&mut profile, event);
    }
    Ok(profile)
}

/// Only printed tables have shares, so there are no samples, labels or lines to change.
fn remove_event(profile: &mut Profile, event: usize) {
    profile.events.remove(event);
    profile.preferred_event = match profile.preferred_event {
        Some(preferred) if preferred > event => Some(preferred - 1),
        preferred => preferred.filter(|&preferred| preferred != event),
    };
    for part in &mut profile.parts {
        for rows in [&mut part.self_cost, &mut part.inclusive, &mut part.stacks] {
            rows.remove_column(event);
        }
        part.edges.remove_column(Part::FIRST_EDGE_COST + event);
        if event < part.unassigned.len() {
            part.unassigned.remove(event);
        }
    }
}
