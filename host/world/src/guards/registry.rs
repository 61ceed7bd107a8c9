//! Which guards there are, and which of them an attempt meets.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3;
use rstar::primitives::Rectangle;
use rstar::{AABB, RTree};

use crate::context::Context;
use crate::refusal::{excerpt, refusal};
use crate::{GuardRules, Guarded, ModId, Refusal, Verb, values};

const VERBS_PER_GUARD: usize = 64;
/// Each takes microseconds to add, and an import must not last long.
const BOXES_PER_CALL: usize = 1024;

/// Sorts in the order of asking.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct GuardName {
    priority: Reverse<i32>,
    pub of: ModId,
    /// `None` for the gamemode's approval.
    pub name: Option<Arc<str>>,
    pub allows_if_silent: bool,
}

struct Guard {
    id: GuardName,
    verbs: BTreeSet<Guarded>,
    /// `None` where it is asked everywhere.
    boxes: Option<RTree<Rectangle<[f32; 3]>>>,
    /// An earlier instance of its mod registered it.
    inherited: bool,
}

#[derive(Default)]
pub(crate) struct Registry {
    guards: Vec<Guard>,
    /// Places in `guards`, in the order of asking.
    by_verb: BTreeMap<Guarded, Vec<usize>>,
}

impl Guard {
    fn is_met_at(&self, places: [Option<Vec3>; 3]) -> bool {
        let Some(boxes) = &self.boxes else { return true };
        let points = || places.into_iter().flatten().map(|place| place.to_array());
        let Some((min, max)) = places
            .into_iter()
            .flatten()
            .map(|it| (it, it))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        else {
            return false;
        };
        // The places are mostly close together and far from any box, which one search shows.
        let all = AABB::from_corners(min.to_array(), max.to_array());
        let stop = |_| std::ops::ControlFlow::Break(());
        boxes.locate_in_envelope_intersecting_int(all, stop).is_break()
            && points().any(|point| boxes.locate_at_point_int(point).is_some())
    }
}

fn parse_verb(cx: &Context, word: &str) -> Result<Option<Guarded>, Refusal> {
    let word = crate::name_key(excerpt(word));
    match (&*word, Verb::named(&word), word.split_once('/')) {
        ("join", ..) => Ok(Some(Guarded::Join)),
        ("teleport", ..) => Ok(Some(Guarded::Teleport)),
        (_, Some(verb), _) => Ok(Some(Guarded::Action(verb))),
        // A guard may name the verbs of mods that this server does not have.
        (.., Some((owner, verb))) if owner.contains(':') => {
            Ok(cx.mods.named(owner).map(|owner| Guarded::Verb(owner, verb.into())))
        }
        _ => Err(refusal!(
            Unresolved,
            "`{word}` cannot be guarded; use join, teleport, a mod's verb as `author:mod/verb`, or one of {}",
            Verb::all().map(Verb::name).collect::<Vec<_>>().join(", ")
        )),
    }
}

impl Registry {
    #[inline]
    pub fn watches(&self, what: &Guarded) -> bool {
        self.by_verb.contains_key(what)
    }

    /// In the order of asking. `places` are those of the actor, the target and the point.
    pub fn met(&self, what: &Guarded, places: [Option<Vec3>; 3]) -> Vec<GuardName> {
        let watching = self.by_verb.get(what).into_iter().flatten().map(|&it| &self.guards[it]);
        let met = watching.filter(|guard| guard.is_met_at(places));
        let mut names: Vec<_> = met.map(|guard| guard.id.clone()).collect();
        names.dedup();
        names
    }

    /// The mods that are asked about a verb wherever it is done.
    pub fn watching_everywhere(&self, what: &Guarded) -> impl Iterator<Item = ModId> {
        let watching = self.by_verb.get(what).into_iter().flatten().map(|&it| &self.guards[it]);
        watching.filter(|guard| guard.boxes.is_none()).map(|guard| guard.id.of)
    }

    pub fn has(&self, name: &GuardName) -> bool {
        self.guards.iter().any(|guard| guard.id.of == name.of && guard.id.name == name.name)
    }

    fn own(&self, of: ModId) -> impl Iterator<Item = &Guard> {
        self.guards.iter().filter(move |guard| guard.id.of == of && !guard.inherited)
    }

    fn place_of(&self, of: ModId, name: Option<&str>) -> Option<usize> {
        let is_it = |it: &Guard| it.id.of == of && it.id.name.as_deref() == name && !it.inherited;
        self.guards.iter().position(is_it)
    }

    pub fn register(
        &mut self,
        cx: &Context,
        of: ModId,
        name: &str,
        verbs: &[String],
        rules: GuardRules,
    ) -> Result<(), Refusal> {
        values::text("a guard's name", name, cx.limits.text_bytes)?;
        if !(1..=VERBS_PER_GUARD).contains(&verbs.len()) {
            return Err(refusal!(BadValue, "a guard needs from 1 to {VERBS_PER_GUARD} verbs"));
        }
        let verbs = verbs.iter().filter_map(|word| parse_verb(cx, word).transpose());
        let verbs = verbs.collect::<Result<_, _>>()?;
        let (earlier, limit) = (self.place_of(of, Some(name)), cx.limits.guards_per_mod);
        if earlier.is_none() && self.own(of).count() >= limit as usize {
            return Err(Refusal::quota(&cx.mods[of].name, "guards", limit));
        }
        let GuardRules { priority, only_in_boxes, allows_if_silent } = rules;
        let id = GuardName {
            priority: Reverse(priority),
            of,
            name: Some(name.into()),
            allows_if_silent,
        };
        self.remove(cx, of, name);
        self.guards.push(Guard {
            id,
            verbs,
            boxes: only_in_boxes.then(RTree::new),
            inherited: false,
        });
        self.index(cx);
        Ok(())
    }

    pub fn require_approval(&mut self, cx: &Context, of: ModId, verb: Verb) {
        let place = self.place_of(of, None).unwrap_or_else(|| {
            let id = GuardName { priority: Reverse(0), of, name: None, allows_if_silent: false };
            self.guards.push(Guard { id, verbs: BTreeSet::new(), boxes: None, inherited: false });
            self.guards.len() - 1
        });
        self.guards[place].verbs.insert(Guarded::Action(verb));
        self.index(cx);
    }

    pub fn remove(&mut self, cx: &Context, of: ModId, name: &str) {
        if let Some(place) = self.place_of(of, Some(name)) {
            let boxes = self.guards.remove(place).boxes;
            cx.work.add(20 * boxes.map_or(0, |boxes| boxes.size()));
            self.index(cx);
        }
    }

    /// Adds the boxes to a guard, or with `adds` false removes them.
    pub fn change_boxes(
        &mut self,
        cx: &Context,
        of: ModId,
        name: &str,
        corners: &[(Vec3, Vec3)],
        adds: bool,
    ) -> Result<(), Refusal> {
        if corners.len() > BOXES_PER_CALL {
            return Err(refusal!(
                TooLarge,
                "one call takes {BOXES_PER_CALL} boxes at most; make several"
            ));
        }
        let corner = |point| values::vector("a box's corner", point).map(|it| it.to_array());
        let boxes =
            corners.iter().map(|&(a, b)| Ok(Rectangle::from_corners(corner(a)?, corner(b)?)));
        let boxes = boxes.collect::<Result<Vec<_>, Refusal>>()?;
        let held: usize = self.own(of).flat_map(|guard| &guard.boxes).map(RTree::size).sum();
        let limit = cx.limits.boxes_per_mod;
        if adds && held + boxes.len() > limit as usize {
            return Err(Refusal::quota(&cx.mods[of].name, "boxes", limit));
        }
        let tree = self.place_of(of, Some(name)).and_then(|it| self.guards[it].boxes.as_mut());
        let tree = tree.ok_or_else(|| {
            refusal!(
                Unresolved,
                "this mod has no guard `{}` that is only for its boxes; register one first",
                excerpt(name)
            )
        })?;
        cx.work.add(4000 * boxes.len());
        for it in boxes {
            match adds {
                true => tree.insert(it),
                false => _ = tree.remove(&it),
            }
        }
        Ok(())
    }

    /// An instance that fails as it starts must not add to what the last one left, without end.
    pub fn mark_inherited(&mut self, cx: &Context, of: ModId) {
        let is_starting = self.has_inherited(of);
        self.guards.retain(|guard| guard.id.of != of || guard.inherited || !is_starting);
        self.guards.iter_mut().filter(|guard| guard.id.of == of).for_each(|it| it.inherited = true);
        self.index(cx);
    }

    pub fn has_inherited(&self, of: ModId) -> bool {
        self.guards.iter().any(|guard| guard.id.of == of && guard.inherited)
    }

    pub fn forget_inherited(&mut self, cx: &Context, of: ModId) {
        self.guards.retain(|guard| guard.id.of != of || !guard.inherited);
        self.index(cx);
    }

    fn index(&mut self, cx: &Context) {
        self.guards.sort_by(|a, b| a.id.cmp(&b.id));
        self.by_verb.clear();
        for (place, guard) in self.guards.iter().enumerate() {
            cx.work.add(100 * guard.verbs.len());
            for verb in &guard.verbs {
                self.by_verb.entry(verb.clone()).or_default().push(place);
            }
        }
    }
}
