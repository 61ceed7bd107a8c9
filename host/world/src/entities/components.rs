//! Reading and writing `transform`, `material` and `label`. A write is checked whole, then applied.

use super::entity::WrittenLabel;
use super::fields::Field;
use super::{Access, Entities, Entity, FieldTable, Row};
use crate::context::Context;
use crate::refusal::refusal;
use crate::{Caller, EntityId, Label, Refusal, Transform, Value, Who, values};

/// A write whose reach and values have been checked.
pub(crate) enum ComponentWrite {
    Move(Transform),
    /// Only the scale is given, which moves no collider.
    Resize(Transform),
    Paint([f32; 4]),
    Label(Label),
    Nothing,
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

impl FieldTable {
    /// Passes `found` each requested field, in order. On a refusal, discard what it was given.
    pub fn read(
        &self,
        cx: &Context,
        entities: &Entities,
        caller: Caller,
        id: EntityId,
        (component, fields): (u32, &[u32]),
        mut found: impl FnMut(u32, Value),
    ) -> Result<(), Refusal> {
        let row = Row::numbered(component)?;
        let entity = entities.reach(cx, caller, id, Access::Read)?;
        let cap = cx.limits.query_results;
        if fields.len() > cap as usize {
            return Err(refusal!(
                BadValue,
                "a read takes at most {cap} fields, not {}",
                fields.len()
            ));
        }
        cx.work.add(20 + 20 * fields.len());
        let label = || {
            let written = entity.label(id.part).map(|written| &written.label);
            written.ok_or_else(|| refusal!(Impossible, "this entity has no label; write one first"))
        };
        for &number in fields {
            let value = match self.field(row, number)? {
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

    #[inline]
    pub fn check_write(
        &self,
        cx: &Context,
        entities: &Entities,
        caller: Caller,
        id: EntityId,
        component: u32,
        fields: impl IntoIterator<Item = (u32, Value)>,
    ) -> Result<ComponentWrite, Refusal> {
        cx.work.add(40);
        let row = Row::numbered(component)?;
        let entity = entities.reach(cx, caller, id, row.access_to_write())?;
        let mut transform = entity.transform(id.part);
        let mut color = None;
        let mut label = None;
        let current_label = || entity.label(id.part).map(|l| l.label.clone()).unwrap_or_default();
        let mut seen = 0_u16;
        for (number, value) in fields {
            let field = self.field(row, number)?;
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
                    edit_label(cx, label.get_or_insert_with(current_label), field, value)?
                }
            }
        }

        Ok(match row {
            Row::Transform if seen & !(1 << Field::Scale as u16) != 0 => {
                ComponentWrite::Move(transform)
            }
            Row::Transform if transform == entity.transform(id.part) => ComponentWrite::Nothing,
            Row::Transform => ComponentWrite::Resize(transform),
            Row::Material => {
                entity.material(id.part)?;
                color.map_or(ComponentWrite::Nothing, ComponentWrite::Paint)
            }
            Row::Label => ComponentWrite::Label(label.unwrap_or_else(current_label)),
        })
    }
}

fn edit_label(cx: &Context, label: &mut Label, field: Field, value: Value) -> Result<(), Refusal> {
    let name = field.name();
    match (field, value) {
        (Field::Text, Value::Text(text)) => {
            values::text("a label's text", &text, cx.limits.text_bytes)?;
            cx.work.add(100 + 2 * text.len());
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

impl Entities {
    pub fn resize(&mut self, cx: &Context, id: EntityId, to: Transform) -> Result<(), Refusal> {
        self.check_part_quota(cx, id, 0)?;
        self.set_transform(id, to);
        self.journal.moved(id.slot, &mut self.all[id.slot]);
        self.redraw(id.slot);
        Ok(())
    }

    pub fn paint(&mut self, cx: &Context, id: EntityId, color: [f32; 4]) -> Result<(), Refusal> {
        self.check_part_quota(cx, id, 0)?;
        let entity = &self.all[id.slot];
        // A scene's other meshes may differ from its first, until the node itself is painted.
        let mut changed = match entity.prototype.scene() {
            Some(_) => entity.state(id.part).and_then(|state| state.color) != Some(color),
            None => entity.color(None) != Some(color),
        };
        // Paint in the colour that it already had is not seen, but is saved.
        let mut is_new = entity.state(id.part).and_then(|state| state.color) != Some(color);
        for part in entity.changed_parts_under(id.part, &cx.work) {
            let old = self.state_mut(EntityId { part: Some(part), ..id }).color.take();
            changed |= old.is_some_and(|old| old != color);
            is_new |= old.is_some() && Some(part) != id.part;
        }
        self.state_mut(id).color = Some(color);
        if is_new {
            self.note_change(id.slot);
        }
        if changed {
            self.redraw(id.slot);
        }
        Ok(())
    }

    pub fn write_label(
        &mut self,
        cx: &Context,
        caller: Caller,
        id: EntityId,
        label: Label,
    ) -> Result<(), Refusal> {
        let entity = &self.all[id.slot];
        let (current, at_defaults) = (entity.label(id.part), label == Label::default());
        let has_more_than_a_grant =
            || entity.player.is_some() || entity.allows(cx, caller, Access::Name);
        if current.is_none() && !has_more_than_a_grant() {
            return Err(refusal!(
                Reach,
                "`{}` reaches this `{}` only by a grant, which cannot attach a label; \
                 its owner must write one first",
                cx.name_of(caller.who),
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
                cx.name_of(writer),
                cx.name_of(caller.who)
            ));
        }
        self.check_part_quota(cx, id, 0)?;
        let written = WrittenLabel { label, writer: (!at_defaults).then_some(caller.who) };
        if current != Some(&written) {
            self.state_mut(id).label = Some(Box::new(written));
            self.note_change(id.slot);
            self.redraw(id.slot);
        }
        Ok(())
    }

    pub fn reset_labels_of(&mut self, writer: Who) {
        let mut changed = Vec::new();
        for (slot, entity) in &mut self.all {
            let nodes = std::iter::once(&mut entity.node).chain(entity.parts.values_mut());
            for label in nodes.filter_map(|node| node.label.as_deref_mut()) {
                if label.writer == Some(writer) {
                    *label = WrittenLabel::default();
                    changed.push(slot);
                }
            }
        }
        for slot in changed {
            self.redraw(slot);
            self.note_change(slot);
        }
    }
}
