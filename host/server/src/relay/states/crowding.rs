//! Which entities clients are shown where a square holds too many.
//!
//! Invariant: within a square, no mod has an entity hidden while there is room, or while another
//! mod is shown two or more beyond what it is.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use roost_world::ModId;

use super::Map;
use super::square::Square;
use crate::game::{EntityState, Frame};

/// Players are shown besides.
const SHOWN_PER_SQUARE: usize = 2048;

#[derive(Default)]
pub struct Crowding {
    /// By token. A hidden entity is kept, to be shown when there is room.
    entities: Map<u64, Entity>,
    pools: Map<PoolId, Pool>,
}

struct Entity {
    state: EntityState,
    /// Whether clients have it.
    sent: bool,
}

/// The invisible have a cap of their own, so they take no room from what can be seen.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PoolId {
    square: Square,
    visible: bool,
}

/// The entities that compete for one cap, by owner.
#[derive(Default)]
struct Pool(BTreeMap<Option<ModId>, Share>);

#[derive(Default)]
struct Share {
    shown: BTreeSet<u64>,
    hidden: BTreeSet<u64>,
}

/// Where an entity competes, and for whom.
type Claim = (PoolId, Option<ModId>);

fn claim(state: &EntityState) -> Option<Claim> {
    let pool =
        PoolId { square: Square::at(state.position), visible: state.appearance.is_visible() };
    state.appearance.player.is_none().then_some((pool, state.owner))
}

impl Crowding {
    /// Turns the changes in the world into the changes in what is shown.
    pub fn filter(&mut self, Frame { tick, changed, removed, steering }: Frame) -> Frame {
        let mut shown = Frame { tick, steering, ..Frame::default() };
        let mut unbalanced = HashSet::new();
        for token in removed {
            let Some(entity) = self.entities.remove(&token) else { continue };
            self.move_claim(token, claim(&entity.state), None, &mut unbalanced);
            shown.removed.extend(entity.sent.then_some(token));
        }
        let mut touched = Vec::with_capacity(changed.len());
        for state in changed {
            let (token, now) = (state.token, claim(&state));
            let earlier = self.entities.get(&token);
            let before = earlier.and_then(|entity| claim(&entity.state));
            let sent = earlier.is_some_and(|entity| entity.sent);
            self.entities.insert(token, Entity { state, sent });
            self.move_claim(token, before, now, &mut unbalanced);
            touched.push(token);
        }
        for id in unbalanced {
            let pool = self.pools.entry(id).or_default();
            pool.balance(&mut touched);
            if pool.0.is_empty() {
                self.pools.remove(&id);
            }
        }

        touched.sort_unstable();
        touched.dedup();
        for token in touched {
            let entity = self.entities.get_mut(&token).expect("pools hold only live entities");
            let has_room = claim(&entity.state)
                .is_none_or(|(pool, owner)| !self.pools[&pool].0[&owner].hidden.contains(&token));
            match (std::mem::replace(&mut entity.sent, has_room), has_room) {
                (_, true) => shown.changed.push(entity.state.clone()),
                (true, false) => shown.removed.push(token),
                (false, false) => {}
            }
        }
        shown
    }

    fn move_claim(
        &mut self,
        token: u64,
        from: Option<Claim>,
        to: Option<Claim>,
        unbalanced: &mut HashSet<PoolId>,
    ) {
        if from == to {
            return;
        }
        if let Some(claim) = from {
            let share = self.share(claim);
            share.shown.remove(&token);
            share.hidden.remove(&token);
        }
        if let Some(claim) = to {
            self.share(claim).hidden.insert(token);
        }
        unbalanced.extend(from.into_iter().chain(to).map(|(pool, _)| pool));
    }

    fn share(&mut self, (pool, owner): Claim) -> &mut Share {
        self.pools.entry(pool).or_default().0.entry(owner).or_default()
    }
}

impl Pool {
    /// Restores the invariant, and adds to `touched` each entity that it shows or hides.
    fn balance(&mut self, touched: &mut Vec<u64>) {
        self.0.retain(|_, share| !(share.shown.is_empty() && share.hidden.is_empty()));
        let mut shares: Vec<_> = self.0.values_mut().collect();
        let mut room = SHOWN_PER_SQUARE - shares.iter().map(|it| it.shown.len()).sum::<usize>();
        loop {
            let sizes = || shares.iter().map(|share| share.shown.len()).zip(0..);
            let wanting =
                sizes().filter(|&(_, index): &(_, usize)| !shares[index].hidden.is_empty());
            let (Some((fewest, smallest)), Some((most, largest))) = (wanting.min(), sizes().max())
            else {
                return;
            };
            if room > 0 {
                room -= 1;
            } else if most > fewest + 1 {
                let Share { shown, hidden } = &mut *shares[largest];
                hidden.extend(shown.pop_last().inspect(|&token| touched.push(token)));
            } else {
                return;
            }
            let Share { shown, hidden } = &mut *shares[smallest];
            shown.extend(hidden.pop_first().inspect(|&token| touched.push(token)));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use glam::Vec3;
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::game::Appearance;

    /// SRV-4
    #[test]
    fn whatever_comes_moves_and_goes_the_cap_is_filled_and_shared_fairly() {
        let mut random = StdRng::seed_from_u64(1);
        let mut crowding = Crowding::default();
        let (mut world, mut client) = (HashMap::new(), HashMap::new());
        let mut most_hidden = 0;
        for _ in 0..40 {
            let (mut frame, first) = (Frame::default(), random.random_range(0..6000));
            let (removing, squares) = (random.random_bool(0.3), random.random_range(1..3));
            for token in first..first + random.random_range(0..4000) {
                if removing {
                    frame.removed.extend(world.remove(&token).map(|_| token));
                    continue;
                }
                let state = EntityState {
                    token,
                    owner: Some(ModId(token.max(1).ilog(6))),
                    position: Vec3::X * 32.0 * random.random_range(0..squares) as f32,
                    yaw: 0.0,
                    appearance: Appearance {
                        color: random.random_bool(0.7).then_some([1.0; 4]),
                        player: (token % 500 == 0).then(|| (token, "ada".into())),
                        ..Appearance::default()
                    },
                };
                world.insert(token, claim(&state));
                frame.changed.push(state);
            }
            let Frame { changed, removed, .. } = crowding.filter(frame);
            removed.iter().for_each(|token| assert!(client.remove(token).is_some()));
            client.extend(changed.iter().map(|state| (state.token, claim(state))));
            assert!(client.iter().all(|(token, claim)| world[token] == *claim));
            most_hidden = most_hidden.max(world.len() - client.len());

            // For each pool and owner, how many there are and how many are shown.
            let mut counts = HashMap::<PoolId, HashMap<_, [usize; 2]>>::new();
            for (token, claim) in &world {
                let is_shown = client.contains_key(token);
                assert!(is_shown || claim.is_some(), "a player is hidden");
                let Some((pool, owner)) = claim else { continue };
                let [all, shown] = counts.entry(*pool).or_default().entry(owner).or_default();
                (*all, *shown) = (*all + 1, *shown + usize::from(is_shown));
            }
            for owners in counts.values() {
                let column = |index: usize| owners.values().map(move |counts| counts[index]);
                assert_eq!(
                    column(1).sum::<usize>(),
                    column(0).sum::<usize>().min(SHOWN_PER_SQUARE)
                );
                let most = column(1).max().unwrap();
                assert!(owners.values().all(|&[all, shown]| shown == all || shown + 1 >= most));
            }
        }
        assert!(most_hidden > 1000, "at most {most_hidden} were ever hidden");
    }
}
