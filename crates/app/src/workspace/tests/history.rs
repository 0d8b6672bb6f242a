//! Plays the part of the browser's history.

use crate::command::{Command, HistoryEntry};

#[derive(Default)]
struct Entry {
    /// `None` until the page has given one.
    number: Option<usize>,
    fragment: String,
}

pub struct History {
    entries: Vec<Entry>,
    position: usize,
    pub refuses_entries: bool,
}

impl History {
    pub fn new() -> Self {
        Self {
            entries: vec![Entry::default()],
            position: 0,
            refuses_entries: false,
        }
    }

    pub fn entry_count(&self) -> usize {
        self.entries.len()
    }

    pub fn fragment(&self) -> &str {
        &self.entries[self.position].fragment
    }

    pub fn replace(&mut self, entry: HistoryEntry) {
        self.entries[self.position] = Entry {
            number: Some(entry.number),
            fragment: entry.fragment,
        };
    }

    pub fn push(&mut self, number: usize) -> bool {
        if !self.refuses_entries {
            self.add(Entry {
                number: Some(number),
                fragment: self.fragment().into(),
            });
        }
        !self.refuses_entries
    }

    /// A link to the present address replaces its entry, as the HTML standard says.
    pub fn follow(&mut self, fragment: &str) -> Command {
        let entry = Entry {
            number: None,
            fragment: fragment.into(),
        };
        if fragment == self.fragment() {
            self.entries[self.position] = entry;
        } else {
            self.add(entry);
        }
        self.arrival()
    }

    pub fn go(&mut self, distance: isize) -> Command {
        let position = self.position.checked_add_signed(distance);
        self.position = position.expect("Back stays on the page");
        self.arrival()
    }

    fn add(&mut self, entry: Entry) {
        self.position += 1;
        self.entries.truncate(self.position);
        self.entries.push(entry);
    }

    fn arrival(&self) -> Command {
        let fragment = self.fragment().into();
        match self.entries[self.position].number {
            Some(number) => Command::Retrace(HistoryEntry { number, fragment }),
            None => Command::FollowLink(fragment),
        }
    }
}
