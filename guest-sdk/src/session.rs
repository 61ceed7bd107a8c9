//! Who is here.

use glam::Vec3;

use crate::bindings::ext::{actions, personas, teleport};
use crate::bindings::host::{entity, session};
use crate::{Declined, Entity, ProfileId, Refusal, RefusalKind, Result, SessionId};

/// Everyone present, bots included.
pub fn participants() -> Vec<SessionId> {
    session::participants().into_iter().map(SessionId).collect()
}

/// The participant with this name, whatever its letter case. It asks for each one's name in turn.
pub fn find(name: &str) -> Option<SessionId> {
    let name = name.to_lowercase();
    participants().into_iter().find(|who| who.name().is_some_and(|it| it.to_lowercase() == name))
}

impl SessionId {
    /// Their name, while they are present.
    pub fn name(self) -> Option<String> {
        session::get_all(self.0).into_iter().find(|(key, _)| key == "name").map(|(_, name)| name)
    }

    /// Their body. For server halves.
    pub fn body(self) -> Result<Entity, Refusal> {
        Ok(Entity::new(entity::body_of(self.0)?))
    }

    /// The persona that they wear now. For server halves.
    pub fn profile(self) -> Option<ProfileId> {
        personas::profile_of(self.0).map(ProfileId::from)
    }

    /// Whether they are a person with no account. For server halves.
    pub fn is_guest(self) -> bool {
        personas::is_guest(self.0)
    }

    /// Gives a bot a persona, which a bot of that name gets again in later sessions. For server halves.
    pub fn give_persona(self) -> Result<ProfileId, Refusal> {
        Ok(personas::give(self.0)?.into())
    }

    /// Moves them to the free spot nearest to a point. It needs the power `teleport`. If another mod's
    /// guard denies it, the error is [`Declined`] with that guard's reason.
    pub fn teleport(self, to: Vec3) -> Result {
        teleport::teleport(self.0, to.into()).map_err(|error| match Refusal::from(error) {
            denial if denial.kind() == RefusalKind::World => Declined(denial.to_string()).into(),
            refusal => refusal.into(),
        })
    }

    /// Shows them a line of text. For server halves.
    pub fn tell(self, text: &str) -> Result<(), Refusal> {
        Ok(actions::tell(self.0, text)?)
    }
}
