//! Which code is the user's own, and whether the libraries that it calls are folded.

use crate::Key;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct OwnCode {
    /// The user's corrections of what is taken for own code. A later rule wins over an earlier one.
    pub rules: Vec<OwnRule>,
    /// Shows only own functions and their library calls, each folded into the function that is called.
    pub is_folded: bool,
    /// The library calls that stay unfolded.
    pub opened: Vec<Key>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OwnRule {
    pub code: Code,
    pub is_own: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Code {
    Package(Key),
    /// The functions whose file or object has these whole steps in its path, such as `src/app`.
    Path(String),
    /// The functions that a path found before the profile was redacted. The profile holds the list.
    List(u32),
}

impl OwnCode {
    /// Adds the rule, or only takes back an earlier one that says the opposite.
    pub fn correct(&mut self, rule: OwnRule) {
        let earlier = self.rules.iter().position(|each| each.code == rule.code);
        if earlier.is_none_or(|at| self.rules.remove(at).is_own == rule.is_own) {
            self.rules.push(rule);
        }
        self.opened.clear();
    }
}

/// What is taken for own code under a lens.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct OwnSummary {
    /// Whether there are both own and other functions. If not, there is nothing to fold.
    pub has_both: bool,
    /// The own packages or files, such as "shop, main.cpp".
    pub text: String,
    /// The costliest packages.
    pub packages: Vec<OwnPackage>,
    /// Each of the lens's rules that the profile knows of, with the name of its code.
    pub rules: Vec<(OwnRule, String)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OwnPackage {
    pub key: Key,
    pub name: String,
    /// Whether any of its functions is own code.
    pub is_own: bool,
}

/// How a function is set apart from own code, by its shape or its type and not by colour alone.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    /// Own code, or any function of a profile in which there is nothing to tell apart.
    #[default]
    Own,
    Library,
    /// A library call that stands for all that runs within it, and can be opened.
    Folded,
}

impl Standing {
    /// The classes of the style sheets, each after a blank.
    pub fn classes(self) -> &'static str {
        match self {
            Self::Own => "",
            Self::Library => " library",
            Self::Folded => " library folded",
        }
    }
}
