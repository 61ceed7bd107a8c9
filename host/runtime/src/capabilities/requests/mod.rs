//! `request`: a client half's question to a server half, and the ways it can end.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_channel::oneshot;
use wasmtime::component::HasSelf;

use super::call::{Call, Delivery, Loss, Recipient, lent_player};
use super::import::{Import, Store, with_guest};
use super::refused::{Code, Refused};
use super::{Capability, Core, Ending, Game, Guest};
use crate::bindings::wit::{Error, request, server_api};
use crate::kernel::{HalfId, Lane, price};

type Answer = Result<Vec<u8>, Error>;

#[derive(Default)]
pub(crate) struct Requests {
    issued: u64,
    /// By ticket, and so by age.
    open: BTreeMap<u64, Open>,
}

struct Open {
    name: Arc<str>,
    asker: HalfId,
    asked_at: u64,
    reply: oneshot::Sender<Answer>,
}

impl Capability for Requests {
    fn begin_tick(&mut self, core: &mut Core) {
        while let Some((&ticket, open)) = self.open.first_key_value()
            && let seconds = core.kernel.limits().request_seconds
            && core.kernel.now - open.asked_at >= core.kernel.ticks_in(seconds)
        {
            self.settle(core, ticket, |name| {
                Err(Code::Host.because(format!("{name}: no answer came in {seconds} s")))
            });
        }
    }

    fn half_ended(&mut self, core: &mut Core, half: HalfId, _: Ending) {
        if core.kernel.halves[half].answers_awaited > 0 {
            self.open.retain(|_, open| open.asker != half);
        }
    }
}

impl Requests {
    fn answer(&mut self, core: &mut Core, ticket: u64, answer: Answer) {
        match answer {
            Ok(payload) => {
                core.kernel.charge(price::bytes(payload.len()));
                let fits = Refused::check_size(payload.len(), core.kernel.limits().payload_bytes);
                self.settle(core, ticket, |_| fits.map(|()| payload));
            }
            Err(error) => {
                core.kernel.charge(price::bytes(error.message.len() + error.data.len()));
                let end = error.message.floor_char_boundary(core.kernel.limits().log_line_bytes);
                self.fail(core, ticket, &error.message[..end]);
            }
        }
    }

    fn fail(&mut self, core: &mut Core, ticket: u64, cause: &str) {
        self.settle(core, ticket, |name| Err(Code::Refused.because(format!("{name}: {cause}"))));
    }

    /// Does nothing for a ticket whose asker has left or been timed out.
    fn settle(
        &mut self,
        core: &mut Core,
        ticket: u64,
        answer: impl FnOnce(&str) -> Result<Vec<u8>, Refused>,
    ) {
        let Some(open) = self.open.remove(&ticket) else { return };
        core.kernel.halves[open.asker].answers_awaited -= 1;
        let answer = answer(&open.name).inspect_err(|no| {
            core.kernel.log_refusal(open.asker, "request.request", no.code as u32, &no.message);
        });
        // A guest that cancelled its call no longer wants the answer.
        let _ = open.reply.send(answer.map_err(Into::into));
    }
}

fn ask(
    import: &mut Import<'_>,
    request: u32,
    payload: Vec<u8>,
) -> Result<oneshot::Receiver<Answer>, Refused> {
    import.charge(price::bytes(payload.len()) + price::CALL);
    let (Game { core, capabilities, .. }, asker) = (&mut *import.game, import.half);
    let declared = capabilities.resolve.requests.get(request)?;
    let (name, requests) = (declared.name.clone(), &mut capabilities.requests);
    Refused::check_size(payload.len(), core.kernel.limits().payload_bytes)?;
    requests.issued += 1;
    let (ticket, player) = (requests.issued, core.kernel.halves[asker].player.clone());
    if !core.tell_server(declared.owner, player, Request { request, payload, ticket }) {
        return Err(Code::Refused.because(format!("{name}: its server half is not running")));
    }
    let (reply, answer) = oneshot::channel();
    requests.open.insert(ticket, Open { name, asker, asked_at: core.kernel.now, reply });
    core.kernel.halves[asker].answers_awaited += 1;
    Ok(answer)
}

impl request::Host for Guest {}

impl<T> request::HostWithStore<T> for HasSelf<Guest> {
    async fn request(store: &Store<T>, request: u32, payload: Vec<u8>) -> Answer {
        let answer = with_guest(store, |guest| {
            guest.judge("request.request", |import| ask(import, request, payload))
        })?;
        answer.await.unwrap_or_else(|_| Err(Code::Host.because("the answer was lost").into()))
    }
}

struct Request {
    request: u32,
    payload: Vec<u8>,
    ticket: u64,
}

impl Call for Request {
    fn handler(&self) -> &'static str {
        "on-request"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        let (request, ticket, payload) =
            (self.request, self.ticket, std::mem::take(&mut self.payload));
        to.ask(
            |api: &server_api::Guest, store, ctx| {
                api.call_on_request(store, ctx, lent_player(), request, payload)
            },
            move |game, _, answer| {
                let answer = answer.expect("every server half exports the contract");
                game.capabilities.requests.answer(&mut game.core, ticket, answer);
            },
        )
    }

    fn lane(&self) -> Lane {
        Lane::Requests
    }

    fn price(&self) -> u64 {
        price::bytes(self.payload.len())
    }

    fn lost(self: Box<Self>, game: &mut Game, _: HalfId, how: Loss) {
        let cause = match how {
            Loss::InFlight(_) => "its handler failed",
            Loss::HalfEnded => "its server half stopped",
            Loss::QueueFull => "its queue of requests is full",
        };
        game.capabilities.requests.fail(&mut game.core, self.ticket, cause);
    }
}
