//! A group of entities as one client has it, and the instructions that bring it up to date.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::IVec3;

use crate::protocol::binary::{Numbers, YAW_BIT, code, nudge_code};
use crate::relay::states::scene::{Scene, Whereabouts};
use crate::relay::states::snapshot::{Change, EMPTY, Member, Snapshot};
use crate::relay::states::square::Square;

/// The last two snapshots that a client was sent. Between them lies each member's last step.
pub struct Group {
    pub last: Arc<Snapshot>,
    before: Arc<Snapshot>,
}

/// The same for all clients whose groups have the same [`Group::history`].
#[derive(Default)]
pub struct Update {
    pub instructions: Vec<u8>,
    /// The members that are new or look different, in order of id.
    pub to_describe: Vec<(u64, Whereabouts)>,
}

impl Default for Group {
    fn default() -> Self {
        Self { last: EMPTY.clone(), before: EMPTY.clone() }
    }
}

impl Group {
    pub fn history(&self) -> [u64; 2] {
        [self.before.frame, self.last.frame]
    }

    pub fn advance(&mut self, to: Arc<Snapshot>) {
        self.before = std::mem::replace(&mut self.last, to);
    }

    /// `square` is the group's, if it is one.
    pub fn update_to(&self, next: &Snapshot, scene: &Scene, square: Option<Square>) -> Update {
        let (mut update, mut resting) = (Update::default(), 0);
        update.instructions.reserve(2 * next.members.len());
        let mut earlier = self.before.members.iter().peekable();
        for change in self.last.changes_to(next) {
            let fresh = match change {
                Change::Arrived(is) => Some(is),
                Change::Stayed { was, is } => (was.described != is.described).then_some(is),
                Change::Left(_) => None,
            };
            let fresh = fresh.and_then(|is| Some((is.id, scene.entity(is.id)?.whereabouts)));
            update.to_describe.extend(fresh);
            if let Change::Stayed { was, is } = change
                && was.position == is.position
                && !has_turned(was, is)
            {
                resting += 1;
                continue;
            }
            let out = &mut update.instructions;
            if let count @ 1.. = std::mem::take(&mut resting) {
                out.unsigned(code::SKIP + count - 1);
            }
            match change {
                Change::Left(was) => {
                    let now = scene.entity(was.id).map(|it| it.whereabouts.now.square);
                    let crossed = square.zip(now).is_some_and(|(from, to)| from.adjoins(to));
                    out.unsigned(if crossed { code::CROSS } else { code::REMOVE });
                }
                Change::Arrived(is) => {
                    let [x, y, z] = is.position.into();
                    out.unsigned(code::ADD).unsigned(is.id).signed(x).signed(y).signed(z);
                    out.push(yaw_byte(is));
                }
                Change::Stayed { was, is } => {
                    while earlier.next_if(|it| it.id < was.id).is_some() {}
                    let first = earlier.next_if(|it| it.id == was.id).unwrap_or(was);
                    write_move(
                        out,
                        step(was, is) - step(first, was),
                        has_turned(was, is).then(|| yaw_byte(is)),
                    );
                }
            }
        }
        update
    }
}

fn write_move(out: &mut Vec<u8>, beyond_its_step: IVec3, yaw: Option<u8>) {
    if let Some(code) = nudge_code(beyond_its_step).filter(|_| yaw.is_none()) {
        out.unsigned(code);
        return;
    }
    let axes = u64::from(beyond_its_step.cmpne(IVec3::ZERO).bitmask());
    out.unsigned(code::MOVE + axes + yaw.map_or(0, |_| YAW_BIT));
    for distance in beyond_its_step.to_array().into_iter().filter(|&distance| distance != 0) {
        out.signed(distance);
    }
    out.extend(yaw);
}

fn step(from: &Member, to: &Member) -> IVec3 {
    to.position - from.position
}

fn has_turned(was: &Member, is: &Member) -> bool {
    was.yaw != is.yaw && yaw_byte(was) != yaw_byte(is)
}

fn yaw_byte(member: &Member) -> u8 {
    (member.yaw as f32 * (2.56 / TAU)).round() as i32 as u8
}
