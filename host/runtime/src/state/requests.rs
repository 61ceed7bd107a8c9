//! A client half's question to a server half, and the ways it can end.

use std::collections::BTreeMap;

use futures_channel::oneshot;

use super::{Answer, Call, Code, Event, Game, HalfId, Refused};
use crate::sandbox::price;

#[derive(Default)]
pub(super) struct Requests {
    issued: u64,
    /// By ticket, and so by age.
    open: BTreeMap<u64, Open>,
}

struct Open {
    name: std::sync::Arc<str>,
    asker: HalfId,
    asked_at: u64,
    reply: oneshot::Sender<Answer>,
}

impl Game {
    pub(crate) fn ask(
        &mut self,
        asker: HalfId,
        request: u32,
        payload: Vec<u8>,
    ) -> Result<oneshot::Receiver<Answer>, Refused> {
        self.charge(price::bytes(payload.len()) + price::CALL);
        let declared = self.names.requests.get(request)?;
        let (name, owner) = (declared.name.clone(), declared.owner);
        Refused::check_size(payload.len(), self.limits.payload_bytes)?;
        self.requests.issued += 1;
        let ticket = self.requests.issued;
        let player = self.seats[asker].player.clone();
        if !self.tell_server(owner, player, Call::Request { request, payload, ticket }) {
            return Err(Code::Refused.because(format!("{name}: its server half is not running")));
        }
        let (reply, answer) = oneshot::channel();
        self.requests.open.insert(ticket, Open { name, asker, asked_at: self.now, reply });
        self.seats[asker].answers_awaited += 1;
        Ok(answer)
    }

    pub(super) fn answer_request(&mut self, ticket: u64, answer: Answer) {
        match answer {
            Ok(payload) => {
                self.charge(price::bytes(payload.len()));
                let fits = Refused::check_size(payload.len(), self.limits.payload_bytes);
                self.settle(ticket, |_| fits.map(|()| payload));
            }
            Err(error) => {
                self.charge(price::bytes(error.message.len() + error.data.len()));
                let end = error.message.floor_char_boundary(self.limits.log_line_bytes);
                self.fail_request(ticket, &error.message[..end]);
            }
        }
    }

    pub(super) fn fail_request(&mut self, ticket: u64, cause: &str) {
        self.settle(ticket, |name| Err(Code::Refused.because(format!("{name}: {cause}"))));
    }

    pub(super) fn fail_queued_request(&mut self, event: Event, cause: &str) {
        if let Call::Request { ticket, .. } = event.call {
            self.fail_request(ticket, cause);
        }
    }

    pub(crate) fn time_out_requests(&mut self) {
        let seconds = self.limits.request_seconds;
        while let Some((&ticket, open)) = self.requests.open.first_key_value()
            && self.now - open.asked_at >= self.ticks_in(seconds)
        {
            self.settle(ticket, |name| {
                Err(Code::Host.because(format!("{name}: no answer came in {seconds} s")))
            });
        }
    }

    pub(super) fn forget_requests_of(&mut self, asker: HalfId) {
        if self.seats[asker].answers_awaited > 0 {
            self.requests.open.retain(|_, open| open.asker != asker);
        }
    }

    /// Does nothing for a ticket whose asker has left or been timed out.
    fn settle(&mut self, ticket: u64, answer: impl FnOnce(&str) -> Result<Vec<u8>, Refused>) {
        let Some(open) = self.requests.open.remove(&ticket) else { return };
        self.seats[open.asker].answers_awaited -= 1;
        let answer = answer(&open.name)
            .inspect_err(|no| self.log_refusal(open.asker, "request.request", no));
        // A guest that cancelled its call no longer wants the answer.
        let _ = open.reply.send(answer.map_err(Into::into));
    }
}
