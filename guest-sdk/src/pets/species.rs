//! Kinds of pet, and what each makes of the others.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Behaviour, Kind, Message};

/// Ranks types of pet from 0, which everything eats, to 1.
#[derive(Clone, Debug)]
pub struct FoodChain(BTreeMap<String, f32>);

impl Default for FoodChain {
    fn default() -> Self {
        let ranks = [
            ("grass", 0.0),
            ("sheep", 0.1),
            ("bird", 0.15),
            ("mouse", 0.15),
            ("cat", 0.2),
            ("dog", 0.3),
            ("hippo", 0.7),
            ("shark", 0.8),
            ("lion", 0.9),
            ("godzilla", 1.0),
        ];
        Self(ranks.into_iter().map(|(kind, rank)| (kind.to_owned(), rank)).collect())
    }
}

impl FoodChain {
    /// Adds a type, or moves one.
    pub fn insert(&mut self, kind: &str, rank: f32) {
        self.0.insert(kind.to_lowercase(), rank);
    }

    /// The rank of a type. One that is not in the chain ranks at the `fight` that it announces.
    pub fn rank(&self, kind: &str, fight: Option<f32>) -> Option<f32> {
        self.0.get(&kind.to_lowercase()).copied().or(fight)
    }
}

/// What one pet is to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Relation {
    /// To be fled from.
    Threat,
    /// To be played with.
    Playmate,
    /// To be chased.
    Prey,
    /// To be ignored.
    Stranger,
}

/// A kind of pet. Its name is both one of the mod's `creature` archetypes and its announced `type`.
#[derive(Clone, Debug, Default)]
pub struct Species {
    pub(super) name: String,
    pub(super) subtype: String,
    pub(super) fight: f32,
    pub(super) flee: f32,
    pub(super) cry: String,
    pub(super) digs_up: Option<String>,
    pub(super) behaviours: Vec<Behaviour>,
    /// Its place in the food chain, filled in when the pets start.
    pub(super) rank: f32,
    /// How each of its introductions begins, filled in likewise.
    pub(super) announcement: String,
}

impl Species {
    /// A species with every behaviour. It approaches pets ranked up to `fight`, and runs from those
    /// ranked `flee` or higher.
    pub fn new(name: &str, fight: f32, flee: f32) -> Self {
        let (cry, behaviours) = ("...".to_owned(), Behaviour::all().collect());
        Self { name: name.to_owned(), fight, flee, cry, behaviours, rank: fight, ..Self::default() }
    }

    /// The breed that it announces.
    #[must_use]
    pub fn subtype(self, subtype: &str) -> Self {
        Self { subtype: subtype.to_owned(), ..self }
    }

    /// What it says when told to speak.
    #[must_use]
    pub fn cry(self, cry: &str) -> Self {
        Self { cry: cry.to_owned(), ..self }
    }

    /// The `item` archetype that it finds when told to dig.
    #[must_use]
    pub fn digs_up(self, archetype: &str) -> Self {
        Self { digs_up: Some(archetype.to_owned()), ..self }
    }

    /// Limits what it can be told to do. It still chases prey and avoids threats by itself.
    #[must_use]
    pub fn knows_only(self, behaviours: &[Behaviour]) -> Self {
        Self { behaviours: behaviours.to_vec(), ..self }
    }

    pub(super) fn knows(&self, behaviour: Behaviour) -> bool {
        self.behaviours.contains(&behaviour)
    }

    pub(super) fn placed_in(self, chain: &FoodChain) -> Self {
        let announcement = Message::new(Kind::Introduction)
            .with("fight", self.fight)
            .with("flee", self.flee)
            .with("type", &self.name)
            .with("subtype", &self.subtype)
            .to_string();
        Self { rank: chain.rank(&self.name, None).unwrap_or(self.fight), announcement, ..self }
    }

    pub(super) fn relation_to(&self, rank: f32) -> Relation {
        match rank {
            _ if rank >= self.flee => Relation::Threat,
            _ if rank > self.fight || rank > self.rank => Relation::Stranger,
            _ if rank == self.rank => Relation::Playmate,
            _ => Relation::Prey,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Relation::{Playmate, Prey, Stranger, Threat};
    use super::*;

    /// PET-3
    #[test]
    fn a_type_ranks_by_the_chain_or_else_by_its_announced_fight() {
        let mut chain = FoodChain::default();
        assert_eq!(chain.rank("Lion", Some(0.1)), Some(0.9));
        assert_eq!(chain.rank("dragon", Some(0.1)), Some(0.1));
        chain.insert("Dragon", 0.95);
        assert_eq!(chain.rank("dragon", Some(0.1)), Some(0.95));
    }

    /// PET-4
    #[test]
    fn fight_and_flee_sort_other_pets_and_fleeing_comes_first() {
        let chain = FoodChain::default();
        let dog = Species::new("dog", 0.3, 0.4).placed_in(&chain);
        let relations = [0.15, 0.3, 0.35, 0.4].map(|rank| dog.relation_to(rank));
        assert_eq!(relations, [Prey, Playmate, Stranger, Threat]);
        assert_eq!(Species::new("dog", 0.9, 0.2).placed_in(&chain).relation_to(0.2), Threat);
    }
}
