//! The nodes of a scene as parts of an entity. An instance stores only the parts that changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Entity, NodeState, Slot, Transform};
use crate::physics::Volume;
use crate::refusal::{excerpt, refusal};
use crate::world::Work;
use crate::{EntityId, Look, Node, Refusal, World};

/// How the nodes of a look are found. `None` stands for the entity itself.
#[derive(Default)]
pub(crate) struct Outline {
    /// Each named node, under its nearest named ancestor. The first of a name wins.
    children: BTreeMap<Option<u32>, BTreeMap<String, u32>>,
    /// For each node with a mesh at or below it: the first such node, and that mesh's colour.
    first_mesh: BTreeMap<Option<u32>, (Option<u32>, [f32; 4])>,
}

impl Outline {
    pub fn of(look: &Look) -> Self {
        let mut outline = Self::default();
        let nodes = match look {
            Look::Scene(scene) => &scene.nodes,
            Look::Shape { visible, color, .. } => {
                outline.first_mesh.extend(visible.then_some((None, (None, *color))));
                return outline;
            }
        };
        let mut nearest_named: Vec<Option<u32>> = Vec::new();
        for (node, index) in nodes.iter().zip(0..) {
            let above = node.parent.and_then(|parent| nearest_named[parent]);
            nearest_named.push(if node.name.is_some() { Some(index) } else { above });
            if let Some(name) = &node.name {
                outline.children.entry(above).or_default().entry(name.clone()).or_insert(index);
            }
            let Some(mesh) = node.meshes.first() else { continue };
            for holder in lineage(nodes, index).map(Some).chain([None]) {
                if outline.first_mesh.contains_key(&holder) {
                    break;
                }
                outline.first_mesh.insert(holder, (Some(index), mesh.color));
            }
        }
        outline
    }
}

/// A node, then its ancestors.
fn lineage(nodes: &[Node], part: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(part), |&at| nodes[at as usize].parent.map(|parent| parent as u32))
}

impl Entity {
    pub(crate) fn nodes(&self) -> &[Node] {
        self.prototype.scene().map_or(&[], |scene| &scene.nodes)
    }

    pub(crate) fn has_part(&self, part: u32, work: &Work) -> bool {
        self.parts.is_empty()
            || !lineage(self.nodes(), part)
                .inspect(|_| work.add(30))
                .any(|at| self.parts.get(&at).is_some_and(|state| state.removed))
    }

    #[inline]
    pub(crate) fn state(&self, part: Option<u32>) -> Option<&NodeState> {
        part.map_or(Some(&self.node), |part| self.parts.get(&part))
    }

    #[inline]
    pub(crate) fn transform(&self, part: Option<u32>) -> Transform {
        let Some(part) = part else { return self.node.transform };
        self.parts.get(&part).map(|state| state.transform).unwrap_or_else(|| {
            let Node { translation, rotation, scale, .. } = self.nodes()[part as usize];
            Transform { translation, rotation, scale }
        })
    }

    /// The colour of the first mesh at or below a node, or `None` if there is no mesh.
    pub(crate) fn color(&self, part: Option<u32>) -> Option<[f32; 4]> {
        let &(holder, unpainted) = match self.prototype.archetype {
            Some(_) => self.prototype.outline.first_mesh.get(&part)?,
            None => &(None, BODY_COLOR),
        };
        let above = holder.into_iter().flat_map(|holder| lineage(self.nodes(), holder));
        let paint = above.map(Some).chain([None]).find_map(|at| self.state(at)?.color);
        Some(paint.unwrap_or(unpainted))
    }

    /// The changed parts at or below a node.
    pub(crate) fn changed_parts_under(&self, top: Option<u32>, work: &Work) -> Vec<u32> {
        self.parts.keys().copied().filter(|&part| self.is_under(part, top, work)).collect()
    }

    fn is_under(&self, part: u32, top: Option<u32>, work: &Work) -> bool {
        lineage(self.nodes(), part).inspect(|_| work.add(10)).any(|at| top.is_none_or(|t| t == at))
    }

    /// Its collider if each part stood where `transform_of` says, or was gone.
    pub(crate) fn reshaped(
        &self,
        transform_of: impl Fn(u32) -> Option<Transform>,
        work: &Work,
    ) -> Option<Arc<Volume>> {
        let volume = self.prototype.volume.as_ref()?;
        work.add(400 * self.nodes().len() + volume.cost);
        volume.rearranged(self.nodes(), transform_of).map(Arc::new)
    }

    pub(crate) fn standing_part(&self, part: u32) -> Option<Transform> {
        let removed = self.parts.get(&part).is_some_and(|state| state.removed);
        (!removed).then(|| self.transform(Some(part)))
    }
}

const BODY_COLOR: [f32; 4] = [128.0 / 255.0, 128.0 / 255.0, 128.0 / 255.0, 1.0];

impl World {
    /// Follows `/`-separated node names down from an entity or part. `""` is `from` itself.
    pub fn part(&self, from: EntityId, path: &str) -> Result<EntityId, Refusal> {
        let entity = self.live(from)?;
        if path.is_empty() {
            return Ok(from);
        }
        let mut part = from.part;
        for name in path.split('/') {
            self.work.add(100);
            let children = entity.prototype.outline.children.get(&part);
            let child = children.and_then(|children| children.get(name)).copied();
            part = child.filter(|&child| entity.has_part(child, &self.work));
            if part.is_none() {
                let names = children.into_iter().flat_map(BTreeMap::keys).take(16);
                let names: Vec<_> = names.map(|name| excerpt(name)).collect();
                return Err(refusal!(
                    Impossible,
                    "`{}` has no part `{}`; the parts at that level are [{}]",
                    entity.prototype.name,
                    excerpt(path),
                    names.join(", ")
                ));
            }
        }
        Ok(EntityId { slot: from.slot, part })
    }

    /// Refuses if the owner has no room for the stored states of these parts.
    pub(crate) fn check_part_quota(&self, id: EntityId, pending: u32) -> Result<(), Refusal> {
        let (entity, limit) = (&self.entities[id.slot], self.limits.entities_per_mod);
        match entity.owner.map(|owner| &self.mods[owner]) {
            Some(owner)
                if entity.state(id.part).is_none() && owner.usage.entities + pending >= limit =>
            {
                Err(Refusal::quota(&owner.info.name, "entities", limit))
            }
            _ => Ok(()),
        }
    }

    #[inline]
    pub(crate) fn state_mut(&mut self, id: EntityId) -> &mut NodeState {
        let entity = &mut self.entities[id.slot];
        let Some(part) = id.part else { return &mut entity.node };
        let transform = entity.transform(id.part);
        entity.parts.entry(part).or_insert_with(|| {
            if let Some(owner) = entity.owner {
                self.mods[owner].usage.entities += 1;
            }
            transform.into()
        })
    }

    /// Refuses a part's transform if it would stretch the collider too wide.
    pub(crate) fn check_part_move(&self, id: EntityId, to: Transform) -> Result<(), Refusal> {
        let entity = &self.entities[id.slot];
        let moved = |at| if Some(at) == id.part { Some(to) } else { entity.standing_part(at) };
        let span = entity.reshaped(moved, &self.work).map_or(0.0, |volume| volume.span());
        self.check_span(&entity.prototype, span)
    }

    /// Makes the collider follow the parts.
    pub(crate) fn parts_moved(&mut self, slot: Slot) {
        let entity = &self.entities[slot];
        match entity.reshaped(|part| entity.standing_part(part), &self.work) {
            Some(volume) => self.entities[slot].volume = Some(volume),
            None => {
                self.withdraw_collider(slot);
                self.entities[slot].volume = None;
            }
        }
        self.moved(slot);
    }

    pub(super) fn remove_part(&mut self, slot: Slot, top: u32) -> Result<(), Refusal> {
        let id = EntityId { slot, part: Some(top) };
        self.check_part_quota(id, 0)?;
        self.state_mut(id).removed = true;
        self.note_change(slot);
        let entity = &self.entities[slot];
        let mut named: Vec<_> = entity.ids.keys().copied().collect();
        named.retain(|(_, part)| part.is_some_and(|at| entity.is_under(at, id.part, &self.work)));
        for name in named {
            if let Some(id) = self.entities[slot].ids.remove(&name) {
                self.mods[name.0].ids.remove(&id);
            }
        }
        self.parts_moved(slot);
        Ok(())
    }
}
