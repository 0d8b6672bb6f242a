//! Names and sentences, in the parts that are styled apart.

use crate::Key;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A function's name in short. Every table, picture and sentence shows this one form.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ShortName {
    /// Shown dimmed. It ends in its separator, as `lexer::` does.
    pub scope: String,
    /// The function's own name. It is emphasised, and is the last part to be cut.
    pub name: String,
    /// Shown dimmed: what tells the function from others of the same name, or where an anonymous function is.
    pub detail: String,
}

impl ShortName {
    pub fn plain(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    /// The parts that are not empty, as pairs of CSS class and text.
    pub fn parts(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let parts = [
            ("scope", &*self.scope),
            ("own", &self.name),
            ("detail", &self.detail),
        ];
        parts.into_iter().filter(|(_, text)| !text.is_empty())
    }
}

impl fmt::Display for ShortName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.parts().try_for_each(|(_, text)| out.write_str(text))
    }
}

/// A function that is named outside a table.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Mention {
    pub function: Key,
    pub label: ShortName,
    pub full_name: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Phrase {
    Text(String),
    Function(Mention),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sentence(pub Vec<Phrase>);

impl fmt::Display for Sentence {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|phrase| match phrase {
            Phrase::Text(text) => out.write_str(text),
            Phrase::Function(mention) => mention.label.fmt(out),
        })
    }
}

/// The colour that stands for a package.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hue {
    /// One of the costliest packages, by its rank.
    Ranked(u8),
    Kernel,
    Other,
}

impl Hue {
    /// How many ranks `picture.css` has a colour for.
    pub const RANKS: u8 = 7;

    pub fn class(self) -> String {
        match self {
            Self::Ranked(rank) => format!("hue{rank}"),
            Self::Kernel => "hue-kernel".into(),
            Self::Other => "hue-other".into(),
        }
    }
}
