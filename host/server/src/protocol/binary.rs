//! The numbers of the binary state format, which `docs/binary-states.md` describes.

use glam::IVec3;

/// The kinds of section.
pub mod section {
    pub const DESCRIPTION: u64 = 0;
    pub const SQUARE: u64 = 1;
    pub const NEAREST: u64 = 2;
    pub const FORGET: u64 = 3;
    pub const STEERING: u64 = 4;
}

/// The first code of each kind of instruction for a group's members.
pub mod code {
    /// The next member moves as it last did, give or take a centimetre on each axis.
    pub const NUDGE: u64 = 0;
    /// It moves otherwise. Four bits say which of x, y, z and yaw follow.
    pub const MOVE: u64 = 27;
    pub const REMOVE: u64 = 43;
    /// It has crossed into a neighbouring square.
    pub const CROSS: u64 = 44;
    pub const ADD: u64 = 45;
    /// One member stays where it is. Each higher code passes over one more.
    pub const SKIP: u64 = 46;
}

/// In the bits of a [`code::MOVE`], after those of the axes.
pub const YAW_BIT: u64 = 8;

pub fn nudge_code(by: IVec3) -> Option<u64> {
    let code = (by + 1).dot(IVec3::new(1, 3, 9));
    (by.abs().max_element() <= 1).then(|| code::NUDGE + code as u64)
}

pub fn nudge_of(code: u64) -> IVec3 {
    IVec3::splat((code - code::NUDGE) as i32) / IVec3::new(1, 3, 9) % 3 - 1
}

/// Appends numbers as LEB128.
pub trait Numbers {
    fn unsigned(&mut self, number: u64) -> &mut Self;
    fn signed(&mut self, number: i32) -> &mut Self;
    /// A section whose content is these parts, one after another.
    fn section(&mut self, kind: u64, parts: &[&[u8]]);
}

impl Numbers for Vec<u8> {
    #[inline]
    fn unsigned(&mut self, number: u64) -> &mut Self {
        let (bytes, length) = leb128fmt::encode_u64(number).expect("64 bits fit");
        push_each(self, &bytes[..length]);
        self
    }

    #[inline]
    fn signed(&mut self, number: i32) -> &mut Self {
        let (bytes, length) = leb128fmt::encode_s32(number).expect("32 bits fit");
        push_each(self, &bytes[..length]);
        self
    }

    fn section(&mut self, kind: u64, parts: &[&[u8]]) {
        self.unsigned(kind).unsigned(parts.iter().map(|part| part.len() as u64).sum());
        parts.iter().for_each(|part| self.extend_from_slice(part));
    }
}

/// For a byte or two, this is quicker than a call of `memcpy`.
#[inline]
fn push_each(out: &mut Vec<u8>, bytes: &[u8]) {
    bytes.iter().for_each(|&byte| out.push(byte));
}
