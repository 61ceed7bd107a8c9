//! A client's own body and what is closest to it, which are sent on every frame while their squares are not.

use std::collections::BinaryHeap;

use crate::relay::states::scene::Scene;
use crate::relay::states::snapshot::Snapshot;
use crate::relay::states::square::Square;

/// With the body itself.
const MOST: usize = 17;
/// Choosing looks at every member of a crowded square, so it is done only once in this many frames.
const FRAMES_BETWEEN_CHOICES: u64 = 16;

#[derive(Default)]
pub struct Nearest {
    /// In order.
    ids: Vec<u64>,
}

impl Nearest {
    /// The nearest of those in `squares`, as they are now.
    pub fn snapshot(
        &mut self,
        scene: &Scene,
        body: u64,
        squares: impl Iterator<Item = Square>,
    ) -> Snapshot {
        // Clients take turns, by their bodies' ids.
        if !self.ids.contains(&body) || (scene.frame + body).is_multiple_of(FRAMES_BETWEEN_CHOICES)
        {
            self.choose(scene, body, squares);
        }
        let mut members = Vec::with_capacity(self.ids.len());
        members.extend(self.ids.iter().filter_map(|&id| scene.member(id)));
        Snapshot { frame: scene.frame, members }
    }

    pub fn clear(&mut self) {
        self.ids.clear();
    }

    fn choose(&mut self, scene: &Scene, body: u64, squares: impl Iterator<Item = Square>) {
        let Some(centre) = scene.member(body) else { return self.clear() };
        let mut best = BinaryHeap::from(vec![(u32::MAX, body); MOST - 1]);
        for member in squares.flat_map(|square| &scene.snapshot(square).members) {
            // The bits of a float that is not negative sort as it does.
            let apart = (member.position - centre.position).as_vec3().length_squared().to_bits();
            if let Some(mut farthest) =
                best.peek_mut().filter(|it| apart < it.0 && member.id != body)
            {
                *farthest = (apart, member.id);
            }
        }
        self.ids = best.into_iter().map(|(_, id)| id).chain([body]).collect();
        self.ids.sort_unstable();
        self.ids.dedup();
    }
}
