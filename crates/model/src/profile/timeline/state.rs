//! What a thread was doing during a sample or a wait.

use serde::{Deserialize, Serialize};

/// Every format that knows of waits puts them in these terms, so that no later step needs to know the format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum State {
    Running,
    /// It waits for a lock that another thread holds.
    Lock,
    /// It waits for a file, or for the reply to something that it sent.
    Io,
    /// It waits for a timer.
    Sleep,
    /// It waits for another thread, as in a join or in a pool without work.
    Peer,
    /// It waits for something to do: a connection, a key or a line from a pipe.
    Input,
    /// The collector has stopped all threads.
    Pause,
    /// It could run, but another thread has its CPU.
    Preempted,
    /// It waits, and the file does not say for what. Its stack may tell.
    Blocked,
    /// It waits, and the file says neither for what nor where. Its stack is only that of an earlier sample.
    Unplaced,
}
