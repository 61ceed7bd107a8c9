//! Reading and writing `transform`, `material` and `label`. A write is checked whole, then applied.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::fields::{Field, Row};
use super::{Access, Entity, Slot};
use crate::refusal::refusal;
use crate::{Caller, EntityId, Refusal, Value, Who, World, values};

/// Text shown over an entity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub text: String,
    pub offset: Vec3,
    pub max_distance: f32,
    pub fade: f32,
    pub through_walls: bool,
}

impl Default for Label {
    fn default() -> Self {
        Self {
            text: String::new(),
            offset: Vec3::new(0.0, 1.2, 0.0),
            max_distance: 30.0,
            fade: 5.0,
            through_walls: false,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct WrittenLabel {
    pub label: Label,
    /// Who it belongs to. A label at its defaults is free.
    pub writer: Option<Who>,
}

impl Entity {
    fn label(&self, part: Option<u32>) -> Option<&WrittenLabel> {
        self.state(part)?.label.as_deref()
    }

    fn material(&self, part: Option<u32>) -> Result<[f32; 4], Refusal> {
        self.color(part).ok_or_else(|| {
            refusal!(
                Impossible,
                "this `{}` has no visible mesh, so no material",
                self.prototype.name
            )
        })
    }
}

impl World {
    /// Passes `found` each requested field, in order. On a refusal, discard what it was given.
    pub fn get_component(
        &self,
        caller: Caller,
        id: EntityId,
        component: u32,
        fields: &[u32],
        mut found: impl FnMut(u32, Value),
    ) -> Result<(), Refusal> {
        let row = Row::numbered(component)?;
        let entity = self.reach(caller, id, Access::Read)?;
        let cap = self.limits.query_results;
        if fields.len() > cap as usize {
            return Err(refusal!(
                BadValue,
                "a read takes at most {cap} fields, not {}",
                fields.len()
            ));
        }
        self.work.add(20 + 20 * fields.len());
        let label = || {
            let written = entity.label(id.part).map(|written| &written.label);
            written.ok_or_else(|| refusal!(Impossible, "this entity has no label; write one first"))
        };
        for &number in fields {
            let value = match self.field_table.field(row, number)? {
                Field::Translation => Value::Vec3(entity.transform(id.part).translation),
                Field::Rotation => Value::Quat(entity.transform(id.part).rotation),
                Field::Scale => Value::Vec3(entity.transform(id.part).scale),
                Field::BaseColor => Value::Rgba(entity.material(id.part)?),
                Field::Text => Value::Text(label()?.text.clone()),
                Field::Offset => Value::Vec3(label()?.offset),
                Field::MaxDistance => Value::Number(label()?.max_distance),
                Field::Fade => Value::Number(label()?.fade),
                Field::ThroughWalls => Value::Boolean(label()?.through_walls),
            };
            found(number, value);
        }
        Ok(())
    }

    /// Writes all the fields, or none.
    pub fn set_component(
        &mut self,
        caller: Caller,
        id: EntityId,
        component: u32,
        fields: impl IntoIterator<Item = (u32, Value)>,
    ) -> Result<(), Refusal> {
        self.work.add(40);
        let row = Row::numbered(component)?;
        let access = if row == Row::Label { Access::Decorate } else { Access::Write };
        let entity = self.reach(caller, id, access)?;
        let mut transform = entity.transform(id.part);
        let mut color = None;
        let mut label = None;
        let current_label = || entity.label(id.part).map(|l| l.label.clone()).unwrap_or_default();
        let mut seen = 0_u16;
        for (number, value) in fields {
            let field = self.field_table.field(row, number)?;
            let name = field.name();
            if seen & (1 << field as u16) != 0 {
                return Err(refusal!(BadValue, "`{name}` is given twice in one write"));
            }
            seen |= 1 << field as u16;
            match (field, value) {
                (Field::Translation, Value::Vec3(v)) => {
                    transform.translation = values::vector(name, v)?
                }
                (Field::Rotation, Value::Quat(q)) => transform.rotation = values::rotation(q)?,
                (Field::Scale, Value::Vec3(v)) => transform.scale = values::vector(name, v)?,
                (Field::BaseColor, Value::Rgba(rgba)) => {
                    rgba.iter().try_for_each(|&channel| values::finite(name, channel).map(drop))?;
                    color = Some(rgba);
                }
                (_, value) => {
                    self.edit_label(label.get_or_insert_with(current_label), field, value)?
                }
            }
        }
        match row {
            Row::Transform => {
                let moves = seen & !(1 << Field::Scale as u16) != 0;
                if moves {
                    self.check_move(id, transform, 0)?;
                    self.write_transform(id, transform);
                } else if transform != entity.transform(id.part) {
                    self.check_part_quota(id, 0)?;
                    self.state_mut(id).transform = transform;
                    self.mark_changed(id.slot);
                    self.note_move(id.slot);
                }
                Ok(())
            }
            Row::Material => {
                entity.material(id.part)?;
                color.map_or(Ok(()), |color| self.paint(id, color))
            }
            Row::Label => {
                let label = label.unwrap_or_else(current_label);
                self.write_label(caller, id, label)
            }
        }
    }

    fn edit_label(&self, label: &mut Label, field: Field, value: Value) -> Result<(), Refusal> {
        let name = field.name();
        match (field, value) {
            (Field::Text, Value::Text(text)) => {
                values::text("a label's text", &text, self.limits.text_bytes)?;
                self.work.add(100 + 2 * text.len());
                label.text = text;
            }
            (Field::Offset, Value::Vec3(v)) => label.offset = values::vector(name, v)?,
            (Field::MaxDistance, Value::Number(n)) => label.max_distance = values::finite(name, n)?,
            (Field::Fade, Value::Number(n)) => label.fade = values::finite(name, n)?,
            (Field::ThroughWalls, Value::Boolean(through)) => label.through_walls = through,
            _ => return Err(field.wrong_kind()),
        }
        Ok(())
    }

    fn paint(&mut self, id: EntityId, color: [f32; 4]) -> Result<(), Refusal> {
        self.check_part_quota(id, 0)?;
        let entity = &self.entities[id.slot];
        // A scene's other meshes may differ from its first, until the node itself is painted.
        let mut changed = match entity.prototype.scene() {
            Some(_) => entity.state(id.part).and_then(|state| state.color) != Some(color),
            None => entity.color(None) != Some(color),
        };
        // Paint in the colour that it already had is not seen, but is saved.
        let mut is_new = entity.state(id.part).and_then(|state| state.color) != Some(color);
        for part in entity.changed_parts_under(id.part, &self.work) {
            let old = self.state_mut(EntityId { part: Some(part), ..id }).color.take();
            changed |= old.is_some_and(|old| old != color);
            is_new |= old.is_some() && Some(part) != id.part;
        }
        self.state_mut(id).color = Some(color);
        if is_new {
            self.note_change(id.slot);
        }
        if changed {
            self.mark_changed(id.slot);
        }
        Ok(())
    }

    fn write_label(&mut self, caller: Caller, id: EntityId, label: Label) -> Result<(), Refusal> {
        let entity = &self.entities[id.slot];
        let (current, at_defaults) = (entity.label(id.part), label == Label::default());
        if current.is_none() && !self.may_attach_label(caller, entity) {
            return Err(refusal!(
                Reach,
                "`{}` reaches this `{}` only by a grant, which cannot attach a label; \
                 its owner must write one first",
                self.name_of(caller.who),
                entity.prototype.name
            ));
        }
        if let Some(writer) = current.and_then(|current| current.writer)
            && writer != caller.who
            && !at_defaults
        {
            return Err(refusal!(
                Reach,
                "this label belongs to `{}`; `{}` may only write it wholly back to its defaults",
                self.name_of(writer),
                self.name_of(caller.who)
            ));
        }
        self.check_part_quota(id, 0)?;
        let written = WrittenLabel { label, writer: (!at_defaults).then_some(caller.who) };
        if current != Some(&written) {
            self.state_mut(id).label = Some(Box::new(written));
            self.note_change(id.slot);
            self.mark_changed(id.slot);
        }
        Ok(())
    }

    /// For a caller that may write the label: whether it has some ground other than a grant.
    fn may_attach_label(&self, caller: Caller, entity: &Entity) -> bool {
        entity.player.is_some() || self.may(caller, entity, Access::Name)
    }

    pub(crate) fn reset_label(&mut self, slot: Slot) {
        if let Some(label) = &mut self.entities[slot].node.label {
            **label = WrittenLabel::default();
            self.mark_changed(slot);
        }
    }

    pub(crate) fn reset_labels_of(&mut self, writer: Who) {
        let mut changed = Vec::new();
        for (slot, entity) in &mut self.entities {
            let nodes = std::iter::once(&mut entity.node).chain(entity.parts.values_mut());
            for label in nodes.filter_map(|node| node.label.as_deref_mut()) {
                if label.writer == Some(writer) {
                    *label = WrittenLabel::default();
                    changed.push(slot);
                }
            }
        }
        for slot in changed {
            self.mark_changed(slot);
            self.note_change(slot);
        }
    }
}
