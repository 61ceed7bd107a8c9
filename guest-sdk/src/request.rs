//! Questions from a client half to a server half.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::rc::Rc;

use anyhow::Context as _;

use crate::bindings::client::ironlark::host::request;
use crate::bindings::host::resolve;
use crate::signal::Payload;
use crate::{Context, Player, Refusal, Result, ServerMod, state};

/// An `rpc` of `service Server`, which takes a `Q` and answers with an `A`. The `protocol!` macro
/// makes a constant for each.
#[derive(Debug)]
pub struct Request<Q, A> {
    name: &'static str,
    payloads: PhantomData<fn(Q) -> A>,
}

type Answerer = Rc<dyn Fn(&Context, &Player, &[u8]) -> Result<Vec<u8>>>;

thread_local! {
    static ANSWERERS: RefCell<BTreeMap<u32, Answerer>> = RefCell::default();
}

impl<Q: Payload, A: Payload> Request<Q, A> {
    /// The request `author:mod/request/name`, or one of this mod's own by its bare name.
    pub const fn new(name: &'static str) -> Self {
        Self { name, payloads: PhantomData }
    }

    /// Asks the server half, and waits for its answer. For client halves.
    pub fn ask(&self, question: &Q) -> Result<A> {
        let id = resolve::request(self.name).map_err(Refusal::from)?;
        A::from_bytes(&request::request(id, &question.to_bytes()).map_err(Refusal::from)?)
    }

    /// Answers this request with `handler` from now on. The asker gets the text of an `Err`.
    pub fn answer<M: ServerMod>(
        &self,
        handler: impl Fn(&mut M, &Context, &Player, Q) -> Result<A> + 'static,
    ) -> Result<(), Refusal> {
        let id = resolve::request(self.name)?;
        let answerer: Answerer = Rc::new(move |context, player, bytes| {
            let question = Q::from_bytes(bytes)?;
            Ok(state::with(|state| handler(state, context, player, question))?.to_bytes())
        });
        ANSWERERS.with_borrow_mut(|answerers| answerers.insert(id, answerer));
        Ok(())
    }
}

pub(crate) fn deliver(
    context: &Context,
    player: &Player,
    id: u32,
    bytes: &[u8],
) -> Result<Vec<u8>> {
    let answerer = ANSWERERS.with_borrow(|answerers| answerers.get(&id).cloned());
    answerer.context("the request has no handler; call its `answer` in `start`")?(
        context, player, bytes,
    )
}
