//! How many signals one half may raise on one tick.

use std::collections::BTreeMap;

use roost_world::SessionId;

#[derive(Default)]
pub(super) struct Raises {
    own_bus: usize,
    to_everyone: usize,
    to_each: BTreeMap<SessionId, usize>,
    most_to_one: usize,
}

impl Raises {
    /// Counts a raise if there is room. A player hears `cap` crossing raises a tick from one mod,
    /// however they are addressed.
    pub(super) fn spend(&mut self, cap: usize, crosses: bool, to: Option<SessionId>) -> bool {
        let (others, count) = match (crosses, to) {
            (false, _) => (0, &mut self.own_bus),
            (true, None) => (self.most_to_one, &mut self.to_everyone),
            (true, Some(player)) => (self.to_everyone, self.to_each.entry(player).or_default()),
        };
        let has_room = others + *count < cap;
        *count += usize::from(has_room);
        if to.is_some() {
            self.most_to_one = self.most_to_one.max(*count);
        }
        has_room
    }
}
