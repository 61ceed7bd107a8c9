//! Notes that a mod leaves for itself, to handle when an account's player is next here.
//!
//! Sending and receiving are each part of their handler's transaction, so a piece of mail takes
//! effect exactly once. One whose handler fails comes again, until the host sets it aside.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Context as _;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::bindings::ext::mail;
use crate::bindings::host::player::Player as WitPlayer;
use crate::bindings::host::types::Context as WitContext;
use crate::bindings::server::exports::roost::ext::mail_events;
use crate::server::{Exports, handle, serve};
use crate::{Context, Player, Refusal, Result, ServerMod, UserId, script, state, storage};

type Handler = Rc<dyn Fn(&Context, &Player, &[u8]) -> Result>;

thread_local!(static HANDLER: RefCell<Option<Handler>> = RefCell::default());

/// Sends mail to an account, whose player may be here or away.
pub fn send<T: Serialize + ?Sized>(to: UserId, mail: &T) -> Result {
    let payload = rmp_serde::to_vec_named(mail)?;
    storage::note_write();
    Ok(mail::send(to.into(), &payload).map_err(Refusal::from)?)
}

/// Names the handler for all of the mod's mail. Call this in `start`. For several kinds, make `T` an enum.
pub fn on_mail<M: ServerMod, T: DeserializeOwned>(
    handler: impl Fn(&mut M, &Context, &Player, T) -> Result + 'static,
) {
    HANDLER.set(Some(Rc::new(move |context, player, payload| {
        let mail = rmp_serde::from_slice(payload).context("the mail is of another type")?;
        state::with(|state| handler(state, context, player, mail))
    })));
}

impl<M> mail_events::Guest for Exports<M> {
    fn on_mail(context: WitContext, player: &WitPlayer, payload: Vec<u8>) {
        let deliver = || {
            let handler = HANDLER
                .with_borrow(Clone::clone)
                .context("there is none; call `mail::on_mail` in `start`")?;
            handler(&Context::new(context), &Player(player), &payload)?;
            // Now, so that no script's error can undo the mail's removal.
            Ok(storage::try_commit()?)
        };
        serve(|| {
            let earlier = script::newest();
            // The mail will come again, and start them again.
            handle("the mail's handler", || {
                deliver().inspect_err(|_: &anyhow::Error| script::cancel_after(earlier))
            });
        });
    }
}
