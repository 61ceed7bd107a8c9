//! Who may do what to an entity. Every verb asks here, at each use; a handle confers nothing.

use super::{Class, Entity};
use crate::refusal::refusal;
use crate::{EntityId, GrantScope, GrantVerb, ModId, Refusal, SessionId, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Who {
    Mod(ModId),
    /// May do anything.
    Operator,
}

impl Who {
    pub fn as_mod(self) -> Option<ModId> {
        match self {
            Self::Mod(id) => Some(id),
            Self::Operator => None,
        }
    }
}

/// Who calls a verb, and on whose behalf.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caller {
    pub who: Who,
    /// The player named by the press, touch or queued verb being handled, and its tick.
    pub standing: Option<(SessionId, u64)>,
}

impl Caller {
    pub const OPERATOR: Self = Self { who: Who::Operator, standing: None };

    /// A mod with no standing.
    pub const fn of(id: ModId) -> Self {
        Self { who: Who::Mod(id), standing: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
    /// Writing the `label` row.
    Decorate,
    Despawn,
    Name,
    Hold,
}

impl Access {
    /// The verb as a message says it, and the grant that gives it.
    fn terms(self) -> (&'static str, Option<(GrantVerb, &'static str)>) {
        match self {
            Self::Read => ("read", Some((GrantVerb::Read, "read"))),
            Self::Write | Self::Decorate => ("write", Some((GrantVerb::Write, "write"))),
            Self::Despawn => ("despawn", Some((GrantVerb::Remove, "remove"))),
            Self::Hold => ("hold", Some((GrantVerb::Hold, "hold"))),
            Self::Name => ("name", None),
        }
    }
}

impl World {
    /// The live entity behind `id`, if the caller may do that to it. A part is judged by its root.
    #[inline]
    pub(crate) fn reach(
        &self,
        caller: Caller,
        id: EntityId,
        access: Access,
    ) -> Result<&Entity, Refusal> {
        let entity = self.live(id)?;
        if self.may(caller, entity, access) {
            Ok(entity)
        } else {
            Err(self.out_of_reach(caller.who, entity, access))
        }
    }

    #[inline]
    pub(crate) fn may(&self, caller: Caller, entity: &Entity, access: Access) -> bool {
        let Who::Mod(me) = caller.who else { return true };
        entity.owner == Some(me)
            || (entity.prototype.declarer == Some(me) && access != Access::Despawn)
            || self.reaches_as_player(caller, me, entity, access)
            || self.is_granted(me, entity, access)
    }

    fn reaches_as_player(&self, caller: Caller, me: ModId, body: &Entity, access: Access) -> bool {
        let Some(player) = body.player else { return false };
        let has_standing = caller.standing.is_some_and(|(session, raised_at)| {
            session == player
                && self.tick.saturating_sub(raised_at) <= u64::from(self.limits.standing_ticks)
        });
        let trusted = has_standing || self.gamemode == Some(me);
        match access {
            Access::Read | Access::Write => trusted,
            Access::Decorate => trusted || self.mods[me].info.decorates_labels,
            Access::Despawn | Access::Name | Access::Hold => false,
        }
    }

    fn is_granted(&self, me: ModId, entity: &Entity, access: Access) -> bool {
        let Some((verb, _)) = access.terms().1 else { return false };
        let mut scopes = self.mods[me].grants.iter().filter(|g| g.verb == verb).map(|g| g.over);
        if entity.class() == Class::Body {
            return verb == GrantVerb::Hold && scopes.any(|over| over == GrantScope::Players);
        }
        let Some(owner) = entity.owner else { return false };
        (self.gamemode == Some(me) && matches!(verb, GrantVerb::Read | GrantVerb::Remove))
            || scopes.any(|over| over == GrantScope::AnyOwner || over == GrantScope::Owner(owner))
    }

    #[cold]
    fn out_of_reach(&self, who: Who, entity: &Entity, access: Access) -> Refusal {
        let (caller, (verb, grant)) = (self.name_of(who), access.terms());
        let owner = entity.owner.map(|owner| &self.mods[owner].info.name);
        let rule = |grant: &str, over: &str| {
            format!(
                "the operator can allow it by adding to config/server.toml:\n[[grants.rule]]\n\
                 to = \"{caller}\"\nverbs = [\"{grant}\"]\nover = \"{over}\""
            )
        };
        let remedy = match (access, grant, owner) {
            (Access::Name, ..) => "only its spawner or its declarer can give it an id".into(),
            (Access::Hold, ..) if entity.class() == Class::Body => rule("hold", "players"),
            (_, Some((_, grant)), Some(owner)) if entity.class() != Class::Body => {
                rule(grant, &format!("owner:{owner}"))
            }
            (Access::Despawn, ..) => "only the mod that spawned a body can remove it".into(),
            _ => format!(
                "a player's body is within reach of the gamemode, of a mod that handles that \
                 player's interact or contact for {} ticks after it, and, for its label, of the \
                 mod that declares `body-rows`",
                self.limits.standing_ticks
            ),
        };
        let owner = owner.map_or("has no owner".into(), |name| format!("belongs to `{name}`"));
        let what = &entity.prototype.name;
        refusal!(Reach, "`{caller}` may not {verb} this `{what}`, which {owner}; {remedy}")
    }

    /// Passes only the gamemode and the operator.
    pub(crate) fn require_role(&self, who: Who, to: &str) -> Result<(), String> {
        let caller = self.name_of(who);
        match self.gamemode {
            _ if who == Who::Operator => Ok(()),
            Some(holder) if who == Who::Mod(holder) => Ok(()),
            Some(holder) => Err(format!(
                "`{caller}` may not {to}: that needs the gamemode role, which `{}` holds",
                self.mods[holder].info.name
            )),
            None => Err(format!(
                "`{caller}` may not {to}: that needs the gamemode role, and there is no gamemode; \
                 declare `roles = [\"gamemode\"]` in mod.toml"
            )),
        }
    }
}
