//! What a square held at one moment, and how two such moments differ.

use std::cmp::Ordering;
use std::sync::{Arc, LazyLock};

use glam::IVec3;

/// Clients that were sent one keep it, so the next that they get can be told as a difference,
/// however many they have missed.
#[derive(Clone, Default)]
pub struct Snapshot {
    /// The frame that last changed it, which tells it from every other of its square.
    pub frame: u64,
    /// In order of id.
    pub members: Vec<Member>,
}

pub static EMPTY: LazyLock<Arc<Snapshot>> = LazyLock::new(Arc::default);

#[derive(Clone, Copy, PartialEq)]
pub struct Member {
    pub id: u64,
    /// In centimetres.
    pub position: IVec3,
    /// In hundredths of a radian.
    pub yaw: i32,
    /// The frame on which its description last changed.
    pub described: u64,
}

pub enum Change<'a> {
    Left(&'a Member),
    Arrived(&'a Member),
    Stayed { was: &'a Member, is: &'a Member },
}

impl Snapshot {
    /// Where the member with this id is, or would be.
    pub fn find(&self, id: u64) -> Result<usize, usize> {
        self.members.binary_search_by_key(&id, |member| member.id)
    }

    /// What became of every member of either, in order of id.
    pub fn changes_to<'a>(&'a self, later: &'a Self) -> impl Iterator<Item = Change<'a>> {
        let (mut old, mut new) = (self.members.iter().peekable(), later.members.iter().peekable());
        std::iter::from_fn(move || {
            let order = match (old.peek(), new.peek()) {
                (Some(was), Some(is)) => was.id.cmp(&is.id),
                (Some(_), None) => Ordering::Less,
                (None, _) => Ordering::Greater,
            };
            Some(match order {
                Ordering::Less => Change::Left(old.next()?),
                Ordering::Greater => Change::Arrived(new.next()?),
                Ordering::Equal => Change::Stayed { was: old.next()?, is: new.next()? },
            })
        })
    }
}
