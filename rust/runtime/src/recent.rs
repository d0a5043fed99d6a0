//! A short list that forgets what was used longest ago.

use std::collections::VecDeque;

pub(crate) struct Recent<T> {
    entries: VecDeque<T>,
    capacity: usize,
}

impl<T> Recent<T> {
    pub fn new(capacity: usize) -> Self {
        Self { entries: VecDeque::new(), capacity }
    }

    pub fn take(&mut self, wanted: impl Fn(&T) -> bool) -> Option<T> {
        self.entries.remove(self.entries.iter().position(wanted)?)
    }

    pub fn put(&mut self, entry: T) -> &mut T {
        self.entries.truncate(self.capacity - 1);
        self.entries.push_front(entry);
        &mut self.entries[0]
    }

    /// The most recent comes first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.entries.iter()
    }
}
