//! Which of a square's members a client has yet to be told the looks of.
//!
//! It is two numbers, whatever the crowd. Passes go through the members in order of id, and each is
//! finished before the next begins, so none waits for ever. A pass may repeat what the client knows.

#[derive(Clone, Copy, Default)]
pub struct Undescribed {
    /// The id that the present pass goes on from.
    this_pass: Option<u64>,
    next_pass: Option<u64>,
}

impl Undescribed {
    /// Notes this id, and every higher one.
    pub fn add_from(&mut self, id: u64) {
        match self.this_pass {
            None => self.this_pass = Some(id),
            Some(next) if id >= next => {}
            Some(_) => self.next_pass = Some(self.next_pass.map_or(id, |first| first.min(id))),
        }
    }

    pub fn may_include(self, id: u64) -> bool {
        self.next_pass.or(self.this_pass).is_some_and(|first| id >= first)
    }

    /// The lowest id that the pass has not reached.
    pub fn next(self) -> Option<u64> {
        self.this_pass
    }

    /// With `None`, the pass has come to its end.
    pub fn pause_at(&mut self, id: Option<u64>) {
        self.this_pass = id.or_else(|| self.next_pass.take());
    }
}
