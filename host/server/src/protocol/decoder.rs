//! Reading binary states, for clients written in Rust.

use std::collections::{BTreeMap, HashMap};

use glam::IVec3;

use super::binary::{YAW_BIT, code, nudge_of, section};

/// What a client knows of the world. Give it every binary frame of one socket, in order.
#[derive(Debug, Default)]
pub struct StateDecoder {
    /// By square. The nearest have none.
    groups: HashMap<Option<[i32; 2]>, Vec<Member>>,
    entities: BTreeMap<u64, Tracked>,
}

/// Something in sight.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DecodedEntity {
    /// In centimetres.
    pub position: [i32; 3],
    /// In 256ths of a turn.
    pub yaw: u8,
    /// The object that `docs/protocol.md` calls a description.
    pub description: serde_json::Value,
}

/// What one frame said, besides where things are.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DecodedState {
    pub tick: u64,
    /// The ids of the entities that moved or turned.
    pub moved: Vec<u64>,
    /// The `sequence` of the `steer` that is in force, and the first tick that it moved the body on.
    pub steering: Option<(u64, u64)>,
}

/// A frame that breaks the format. The decoder is of no use after it.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a state is malformed: {0}")]
pub struct Malformed(&'static str);

#[derive(Clone, Copy, Debug)]
struct Member {
    id: u64,
    position: IVec3,
    yaw: u8,
    /// How far it moved in its group's last section.
    step: IVec3,
}

#[derive(Debug, Default)]
struct Tracked {
    entity: DecodedEntity,
    /// How many groups it is in.
    groups: u32,
}

impl StateDecoder {
    /// Those that have been described, by id.
    pub fn entities(&self) -> impl Iterator<Item = (u64, &DecodedEntity)> {
        let all = self.entities.iter().map(|(&id, tracked)| (id, &tracked.entity));
        all.filter(|(_, entity)| !entity.description.is_null())
    }

    pub fn apply(&mut self, frame: &[u8]) -> Result<DecodedState, Malformed> {
        let mut frame = Bytes(frame);
        let mut state = DecodedState { tick: frame.unsigned()?, ..DecodedState::default() };
        // Those that may be in no group by the end.
        let mut loose = Vec::new();
        while !frame.0.is_empty() {
            let (kind, length) = (frame.unsigned()?, frame.unsigned()?);
            let mut body = Bytes(frame.take(length)?);
            match kind {
                section::DESCRIPTION => {
                    let description: serde_json::Value = serde_json::from_slice(body.0)
                        .map_err(|_| Malformed("a description is not JSON"))?;
                    let id = description["id"].as_u64();
                    let id = id.ok_or(Malformed("a description has no id"))?;
                    self.entities.entry(id).or_default().entity.description = description;
                    loose.push(id);
                }
                section::SQUARE => {
                    let (square, _period) = ([body.signed()?, body.signed()?], body.unsigned()?);
                    self.update(Some(square), body, &mut state.moved, &mut loose)?;
                }
                section::NEAREST => self.update(None, body, &mut state.moved, &mut loose)?,
                section::FORGET => {
                    let members = self.groups.remove(&Some([body.signed()?, body.signed()?]));
                    members.iter().flatten().for_each(|member| self.part(member.id, &mut loose));
                }
                section::STEERING => {
                    let (sequence, ticks_ago) = (body.unsigned()?, body.unsigned()?);
                    state.steering = Some((sequence, state.tick.saturating_sub(ticks_ago)));
                }
                _ => {}
            }
        }
        for id in loose {
            if self.entities.get(&id).is_some_and(|tracked| tracked.groups == 0) {
                self.entities.remove(&id);
            }
        }
        Ok(state)
    }

    fn part(&mut self, id: u64, loose: &mut Vec<u64>) {
        self.entities.entry(id).and_modify(|tracked| tracked.groups -= 1);
        loose.push(id);
    }

    fn update(
        &mut self,
        group: Option<[i32; 2]>,
        mut body: Bytes<'_>,
        moved: &mut Vec<u64>,
        loose: &mut Vec<u64>,
    ) -> Result<(), Malformed> {
        let mut before = self.groups.remove(&group).unwrap_or_default().into_iter();
        let mut next = || before.next().ok_or(Malformed("a group has no more members"));
        let resting = |member| Member { step: IVec3::ZERO, ..member };
        let mut after = Vec::new();
        while !body.0.is_empty() {
            match body.unsigned()? {
                code @ ..code::MOVE => after.push(next()?.moved(nudge_of(code))),
                code @ ..code::REMOVE => {
                    let (bits, mut by) = (code - code::MOVE, IVec3::ZERO);
                    for axis in (0..3).filter(|axis| bits & 1 << axis != 0) {
                        by[axis] = body.signed()?;
                    }
                    let member = next()?.moved(by);
                    let yaw = if bits & YAW_BIT == 0 { member.yaw } else { body.take(1)?[0] };
                    after.push(Member { yaw, ..member });
                }
                code::REMOVE | code::CROSS => self.part(next()?.id, loose),
                code::ADD => {
                    let id = body.unsigned()?;
                    let position = IVec3::new(body.signed()?, body.signed()?, body.signed()?);
                    let yaw = body.take(1)?[0];
                    after.push(Member { id, position, yaw, step: IVec3::ZERO });
                    let entity =
                        DecodedEntity { position: position.into(), yaw, ..Default::default() };
                    self.entities.entry(id).or_insert(Tracked { entity, groups: 0 }).groups += 1;
                }
                code => {
                    for _ in code::SKIP..=code {
                        after.push(resting(next()?));
                    }
                }
            }
        }
        after.extend(before.map(resting));
        for &Member { id, position, yaw, .. } in &after {
            let entity = &mut self.entities.entry(id).or_default().entity;
            if (entity.position, entity.yaw) != (position.into(), yaw) {
                (entity.position, entity.yaw) = (position.into(), yaw);
                moved.push(id);
            }
        }
        self.groups.extend((!after.is_empty()).then_some((group, after)));
        Ok(())
    }
}

impl Member {
    fn moved(self, beyond_its_step: IVec3) -> Self {
        let step = self.step.wrapping_add(beyond_its_step);
        Self { position: self.position.wrapping_add(step), step, ..self }
    }
}

/// What is yet to be read.
struct Bytes<'a>(&'a [u8]);

const CUT_SHORT: Malformed = Malformed("it ends too soon, or has a number that is too large");

impl<'a> Bytes<'a> {
    fn take(&mut self, length: u64) -> Result<&'a [u8], Malformed> {
        self.0.split_off(..usize::try_from(length).or(Err(CUT_SHORT))?).ok_or(CUT_SHORT)
    }

    fn number<T>(
        &mut self,
        decode: fn(&[u8], &mut usize) -> Result<T, leb128fmt::Error>,
    ) -> Result<T, Malformed> {
        let mut length = 0;
        let number = decode(self.0, &mut length).or(Err(CUT_SHORT))?;
        self.0 = &self.0[length..];
        Ok(number)
    }

    fn unsigned(&mut self) -> Result<u64, Malformed> {
        self.number(leb128fmt::decode_uint_slice::<u64, 64>)
    }

    fn signed(&mut self) -> Result<i32, Malformed> {
        self.number(leb128fmt::decode_sint_slice::<i32, 32>)
    }
}
