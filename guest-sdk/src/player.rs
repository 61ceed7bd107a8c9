//! The participant whom an event is about.

use crate::bindings::host::player;
use crate::{Entity, ProfileId, Refusal, SessionId, UserId};

/// A participant, lent to a handler for one event. Keep their [`session`](Self::session) to name
/// them later:
///
/// ```no_run
/// # use roost_sdk::prelude::*;
/// #[derive(Default, Serialize, Deserialize)]
/// struct Keeper {
///     #[serde(skip)]
///     last: Option<SessionId>,
/// }
///
/// impl ServerMod for Keeper {
///     fn on_join(&mut self, _: &Context, player: &Player) -> Result {
///         let session = player.session();
///         self.last = Some(session);
///         script(async move { Ok(session.tell("Hello")?) });
///         Ok(())
///     }
/// }
/// ```
///
/// The player cannot be kept in the struct:
///
/// ```compile_fail
/// # use roost_sdk::prelude::*;
/// #[derive(Default, Serialize, Deserialize)]
/// struct Keeper {
///     #[serde(skip)]
///     last: Option<&'static Player<'static>>,
/// }
///
/// impl ServerMod for Keeper {
///     fn on_join(&mut self, _: &Context, player: &Player) -> Result {
///         self.last = Some(player);
///         Ok(())
///     }
/// }
/// ```
///
/// Nor in a script:
///
/// ```compile_fail,E0521
/// # use roost_sdk::prelude::*;
/// # #[derive(Default, Serialize, Deserialize)]
/// # struct Keeper;
/// impl ServerMod for Keeper {
///     fn on_join(&mut self, _: &Context, player: &Player) -> Result {
///         script(async move { Ok(player.tell("Hello")?) });
///         Ok(())
///     }
/// }
/// ```
#[derive(Debug)]
pub struct Player<'event>(pub(crate) &'event player::Player);

impl Player<'_> {
    /// How other calls name this participant.
    pub fn session(&self) -> SessionId {
        SessionId(self.0.session())
    }

    /// Their account. Bots and guests have none.
    pub fn user(&self) -> Option<UserId> {
        self.0.user().map(UserId::from)
    }

    /// Whether they are a person with no account. What is stored under a guest's profile is deleted
    /// after `on_leave`.
    pub fn is_guest(&self) -> bool {
        self.session().is_guest()
    }

    /// The persona that they wear at this moment.
    pub fn profile(&self) -> Option<ProfileId> {
        self.0.profile().map(ProfileId::from)
    }

    /// Their body. An interact, contact or queued-verb handler may read and write it.
    pub fn body(&self) -> Result<Entity, Refusal> {
        Ok(Entity::new(self.0.body()?))
    }

    /// Their name. It is empty once they have left, as in `on_leave`.
    pub fn name(&self) -> String {
        self.session().name().unwrap_or_default()
    }

    /// Shows them a line of text.
    pub fn tell(&self, text: &str) -> Result<(), Refusal> {
        self.session().tell(text)
    }
}
