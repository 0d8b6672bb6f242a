//! Decides which methods are shown with their parameters.
//!
//! Which overloads of a method were sampled differs from run to run. So a reader that knows the parameters puts them
//! into every name, and runs are added up and compared by those full names. Only when a name is displayed are the
//! parameters left out, if the profile has no other overload of the method.

use super::{FunctionId, Profile};
use hashbrown::HashMap;

/// Which functions can be shown without parameters. It holds no text, so it stays valid when names are redacted.
#[derive(Debug, Clone, Default)]
pub struct Overloads {
    /// By function. Empty where names stay as the file has them.
    needs_no_parameters: Vec<bool>,
}

/// `Cart.add` for `Cart.add(int, String)`. A function without a source file is native code beside the methods, and its
/// name is the one that the file states.
fn without_parameters(profile: &Profile, id: FunctionId) -> Option<&str> {
    profile.path(profile.function(id).file)?;
    let (bare, _) = profile.name(id).strip_suffix(')')?.rsplit_once('(')?;
    Some(bare)
}

impl Overloads {
    pub fn of(profile: &Profile) -> Self {
        if !profile.capabilities.adds_parameters {
            return Self::default();
        }
        let bare_names = || {
            let ids = profile.function_ids();
            ids.map(|id| without_parameters(profile, id))
        };
        let mut counts = HashMap::<&str, usize>::new();
        for name in bare_names().flatten() {
            *counts.entry(name).or_default() += 1;
        }
        let is_alone = |name: Option<&str>| name.is_some_and(|name| counts[name] == 1);
        Self {
            needs_no_parameters: bare_names().map(is_alone).collect(),
        }
    }

    /// The function's name without its parameters, if no other function of the profile differs only by those.
    pub fn bare_name<'a>(&self, profile: &'a Profile, id: FunctionId) -> Option<&'a str> {
        let is_alone = self.needs_no_parameters.get(id.index()) == Some(&true);
        is_alone.then(|| without_parameters(profile, id))?
    }
}
