//! The banners above the panes: what each is about, and so when it shows and when it goes.

use super::Workspace;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Topic {
    /// The files that came last. It shows on every tab, until the last of their tabs is closed.
    Batch,
    /// It shows only on the tab of the profile with this id, and goes with it.
    Profile(u32),
    /// The same, but the next export or copy also takes its place.
    Export(u32),
    /// The worker of the profile with this id has stopped. It shows on every tab, and goes with that profile's.
    Death(u32),
}

pub struct Message {
    pub text: String,
    pub is_error: bool,
    topic: Topic,
}

impl Message {
    /// `None` if it shows on every tab.
    fn tab(&self) -> Option<u32> {
        match self.topic {
            Topic::Batch | Topic::Death(_) => None,
            Topic::Profile(id) | Topic::Export(id) => Some(id),
        }
    }
}

impl Workspace {
    /// Those to show now, each with the index by which it is dismissed.
    pub fn messages(&self) -> impl Iterator<Item = (usize, &Message)> {
        let all = self.overlays.messages.iter().enumerate();
        all.filter(|(_, message)| message.tab().is_none_or(|id| self.is_current(id)))
    }

    pub(super) fn fail(&mut self, topic: Topic, text: String) {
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
