//! The banners above the panes. A message's topic decides on which tabs it shows and when it is removed.

use super::Workspace;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Topic {
    /// About the files that came last. The message shows on every tab, until the last of their tabs is closed.
    Batch,
    /// About the profile with this id. The message shows only on that profile's tab, and is removed when the tab
    /// closes.
    Profile(u32),
    /// Like `Profile`, but the next export or copy also removes the message.
    Export(u32),
    /// The worker of the profile with this id has stopped. The message shows on every tab, until that profile is
    /// closed.
    Death(u32),
}

pub struct Message {
    pub text: String,
    pub is_error: bool,
    topic: Topic,
}

impl Message {
    /// The id of the profile on whose tab the message shows. `None` if it shows on every tab.
    fn tab(&self) -> Option<u32> {
        match self.topic {
            Topic::Batch | Topic::Death(_) => None,
            Topic::Profile(id) | Topic::Export(id) => Some(id),
        }
    }
}

impl Workspace {
    /// The messages to show on the current tab, each with the index by which it is dismissed.
    pub fn messages(&self) -> impl Iterator<Item = (usize, &Message)> {
        let all = self.overlays.messages.iter().enumerate();
        all.filter(|(_, message)| message.tab().is_none_or(|id| self.is_current(id)))
    }

    pub(super) fn fail(&mut self, topic: Topic, text: String) {
        self.note_error(&text);
        self.add_message(Message {
            text,
            is_error: true,
            topic,
        });
    }

    pub(super) fn tell(&mut self, topic: Topic, text: String) {
        self.add_message(Message {
            text,
            is_error: false,
            topic,
        });
    }

    fn add_message(&mut self, new: Message) {
        let messages = &mut self.overlays.messages;
        messages.retain(|old| old.topic != new.topic || old.text != new.text);
        messages.push(new);
    }

    pub(super) fn forget_messages(&mut self, topic: Topic) {
        let messages = &mut self.overlays.messages;
        messages.retain(|message| message.topic != topic);
    }

    pub(super) fn dismiss(&mut self, index: usize) {
        if index < self.overlays.messages.len() {
            self.overlays.messages.remove(index);
        }
        let has_more = self.messages().next().is_some();
        self.batch.failed &= has_more;
    }
}
