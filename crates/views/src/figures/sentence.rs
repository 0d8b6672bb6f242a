//! Sentences that name functions. The short names are filled in last, when it is known which functions they must tell
//! apart.

use crate::figures::scene::Scene;
use crate::files::short_names::ShortNames;
use profscope_model::profile::FunctionId;
use profscope_protocol::{Phrase, Sentence};

enum Piece {
    Text(String),
    Function(FunctionId),
}

#[derive(Default)]
pub(crate) struct Draft(Vec<Piece>);

impl<T: Into<String>> From<T> for Draft {
    fn from(text: T) -> Self {
        Self::default().text(text)
    }
}

impl Draft {
    pub fn function(id: FunctionId) -> Self {
        Self(vec![Piece::Function(id)])
    }

    pub fn text(mut self, text: impl Into<String>) -> Self {
        self.0.push(Piece::Text(text.into()));
        self
    }

    pub fn then(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    /// Appends the items with commas between them, and `last_separator` before the last.
    pub fn joined(mut self, items: impl Iterator<Item = Self>, last_separator: &str) -> Self {
        let items: Vec<_> = items.collect();
        let count = items.len();
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self = self.text(if index + 1 == count {
                    last_separator
                } else {
                    ", "
                });
            }
            self = self.then(item);
        }
        self
    }

    /// The same words for the middle of a sentence. A function's name stays as it is.
    pub fn continuing(mut self) -> Self {
        if let Some(Piece::Text(text)) = self.0.first_mut()
            && let Some(first) = text.get_mut(..1)
        {
            first.make_ascii_lowercase();
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn functions(&self) -> impl Iterator<Item = FunctionId> {
        self.0.iter().filter_map(|piece| {
            if let Piece::Function(id) = piece {
                Some(*id)
            } else {
                None
            }
        })
    }

    pub fn sentence(self, scene: &Scene) -> Sentence {
        let labels = scene.short_names(self.functions());
        self.labelled(scene, &labels)
    }

    pub fn labelled(&self, scene: &Scene, labels: &ShortNames) -> Sentence {
        let phrase = |piece: &Piece| match piece {
            Piece::Text(text) => Phrase::Text(text.clone()),
            Piece::Function(id) => Phrase::Function(scene.mention(*id, labels)),
        };
        Sentence(self.0.iter().map(phrase).collect())
    }
}
