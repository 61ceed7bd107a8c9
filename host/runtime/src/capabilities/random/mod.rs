//! `random`: chance that replays exactly.

use super::Guest;
use crate::bindings::wit::random;

impl random::Host for Guest {
    fn next(&mut self) -> u64 {
        self.answer(|import| {
            let (world, module) = import.own();
            world.random(module).next_u64()
        })
    }
}
