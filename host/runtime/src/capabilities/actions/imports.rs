//! `actions`: queues, verbs and lines of text for players.

use roost_world::{Action, Frame, SessionId, Target, VerbKind};

use super::COMPLETED;
use crate::bindings::wit::{Error, Uuid, actions};
use crate::capabilities::Guest;
use crate::capabilities::import::Handle;
use crate::capabilities::refused::Refused;
use crate::kernel::price;
use crate::messages::Message;

impl From<actions::Frame> for Frame {
    fn from(frame: actions::Frame) -> Self {
        match frame {
            actions::Frame::Target => Self::Target,
            actions::Frame::World => Self::World,
        }
    }
}

impl From<actions::Action> for Action {
    fn from(action: actions::Action) -> Self {
        let target = |key: Uuid| Target::Key(key.into());
        match action {
            actions::Action::Go(point) => Self::Go(point.into()),
            actions::Action::Follow(following) => Self::Follow {
                target: target(following.target),
                offset: following.offset.into(),
                frame: following.frame.into(),
            },
            actions::Action::Face(point) => Self::Face(point.into()),
            actions::Action::Jump => Self::Jump,
            actions::Action::Use(point) => Self::Use(point.into()),
            actions::Action::Say(text) => Self::Say(text),
            actions::Action::Emote(text) => Self::Emote(text),
            actions::Action::Take(key) => Self::Take(target(key)),
            actions::Action::Drop => Self::Drop,
            actions::Action::Give(key) => Self::Give(target(key)),
            actions::Action::Hit(key) => Self::Hit(target(key)),
            actions::Action::Wait(ticks) => Self::Wait(ticks),
        }
    }
}

impl actions::Host for Guest {
    fn enqueue(&mut self, mobile: Handle, action: actions::Action) -> Result<u64, Error> {
        let bytes = match &action {
            actions::Action::Say(text) | actions::Action::Emote(text) => text.len(),
            _ => 0,
        };
        self.change("actions.enqueue", bytes, |import| {
            if let actions::Action::Say(text) | actions::Action::Emote(text) = &action {
                import.game.core.send_to_all(import.module, text)?;
            }
            let (world, caller, mobile) = import.on(&mobile);
            let queued = world.enqueue(caller, mobile, action.into());
            Ok(queued.map_err(|why| import.cannot_act(mobile, why))?.0)
        })
    }

    fn enqueue_step(&mut self, mobile: Handle) -> Result<u64, Error> {
        self.change("actions.enqueue-step", 0, |import| {
            let (world, caller, mobile) = import.on(&mobile);
            Ok(world.enqueue_step(caller, mobile).map_err(|why| import.cannot_act(mobile, why))?.0)
        })
    }

    fn stop(&mut self, mobile: Handle) -> Result<(), Error> {
        self.change("actions.stop", 0, |import| {
            let (world, caller, mobile) = import.on(&mobile);
            world.stop(caller, mobile).map_err(|why| import.cannot_act(mobile, why))
        })
    }

    fn register_verb(
        &mut self,
        name: String,
        help: String,
        kind: actions::VerbKind,
    ) -> Result<(), Error> {
        let kind = match kind {
            actions::VerbKind::Queued => VerbKind::Queued,
            actions::VerbKind::Pure => VerbKind::Pure,
            actions::VerbKind::Operator => VerbKind::Operator,
        };
        self.change("actions.register-verb", name.len() + help.len(), |import| {
            Ok(import.game.core.world.register_verb(import.module, &name, &help, kind)?)
        })
    }

    fn tell(&mut self, player: u64, text: String) -> Result<(), Error> {
        self.judge("actions.tell", |import| {
            import.charge(price::bytes(text.len()));
            Refused::check_size(text.len(), import.limits().line_bytes)?;
            let session = SessionId(player);
            if !import.is_present(session)? {
                return Ok(());
            }
            import.game.capabilities.actions.count_line(
                &import.game.core,
                import.module,
                session,
            )?;
            import.game.core.send_to_player(import.module, session, &text)?;
            import.charge(price::each(text.len(), 40));
            import.kernel().note_told(player, &text);
            import.core().tell(session, &[Message::verbatim(text)]);
            Ok(())
        })
    }

    fn watch_completed(&mut self) {
        self.watch(COMPLETED);
    }

    fn require_approval(&mut self, verb: String) -> Result<(), Error> {
        self.change("actions.require-approval", verb.len(), |import| {
            let caller = import.caller();
            Ok(import.world().require_approval(caller, &verb)?)
        })
    }
}
