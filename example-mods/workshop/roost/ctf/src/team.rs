//! The two sides, and what each has on the pitch.

use std::fmt;

use roost_sdk::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Team {
    Red,
    Blue,
}

impl Team {
    pub const BOTH: [Self; 2] = [Self::Red, Self::Blue];

    pub fn named(name: &str) -> Option<Self> {
        Self::BOTH.into_iter().find(|team| team.to_string().eq_ignore_ascii_case(name))
    }

    pub fn other(self) -> Self {
        match self {
            Self::Red => Self::Blue,
            Self::Blue => Self::Red,
        }
    }

    pub fn color(self) -> Color {
        match self {
            Self::Red => Color::hex(0xe5484d),
            Self::Blue => Color::hex(0x3e63dd),
        }
    }

    fn base(self) -> Point {
        Point::new(if self == Self::Red { -16.0 } else { 16.0 }, -26.0)
    }

    /// Beside the base rather than on it, so that a player always has to walk in.
    pub fn respawn_point(self) -> Vec3 {
        self.base().at_height(1.0) + Vec3::Z * 5.0
    }

    pub fn build_base(self) -> Result {
        let base = Entity::spawn("base", self.base().at_height(0.1), 0.0)?;
        base.set_id(&self.to_string())?;
        base.set_color(self.color().with_alpha(0.5))?;
        let text = format!("/play {self}");
        Ok(base.set_label(Label { offset: Vec3::Y * 2.5, ..text.into() })?)
    }
}

impl fmt::Display for Team {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Red { "red" } else { "blue" })
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Side {
    pub flag: Option<Key>,
    pub points: u32,
}

impl Side {
    /// Puts a new flag on the base. Removing the old one also takes it from whoever carries it.
    pub fn return_flag(&mut self, team: Team) -> Result {
        if let Some(old) = self.flag.take().and_then(Entity::by_key) {
            old.despawn()?;
        }
        let flag = Entity::spawn("flag", team.base().at_height(0.6), 0.0)?;
        flag.set_color(team.color())?;
        self.flag = Some(flag.key()?);
        Ok(())
    }
}
