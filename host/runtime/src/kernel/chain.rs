//! Halves that wait for each other's calls, and which of them runs in whose turn.
//!
//! A caller's turn runs its provider. If that is busy, the turn first finishes what it is busy with,
//! so no caller can hold a provider by being slow or poor.
//!
//! Invariant: no half waits for itself, however indirectly.
//! Invariant: a provider finishes each call that it begins, whatever becomes of the caller.

use roost_world::ModId;

use super::transaction::Fate;
use super::{HalfId, Kernel, Life, Waiting};

/// The call that a half waits for.
pub(super) enum Awaited<C> {
    Queued(ModId, C),
    ServedBy(HalfId),
}

/// Whose call a half is serving.
#[derive(Clone, Copy)]
pub(super) struct Serving {
    /// `None` once it has stopped waiting.
    pub(super) caller: Option<HalfId>,
    caller_mod: ModId,
    depth: usize,
}

pub(crate) enum Unserved {
    TooDeep,
    /// Each of these waits for the next, and the last is the caller.
    Cycle(Vec<ModId>),
}

/// What a half's turn should be spent on.
#[derive(Clone, Copy)]
pub(super) enum Next {
    Run(HalfId),
    Begin { caller: HalfId, provider: HalfId },
}

impl<C: Waiting> Kernel<C> {
    /// Has a half wait until `provider` has served the call, or [`Self::stop_waiting`].
    pub(crate) fn call_service(
        &mut self,
        caller: HalfId,
        provider: ModId,
        call: C,
    ) -> Result<(), Unserved> {
        let waited_for =
            || self.server(provider).into_iter().flat_map(|half| self.waiting_line(half));
        if waited_for().any(|half| half == caller) {
            return Err(Unserved::Cycle(
                waited_for().map(|half| self.halves[half].module).collect(),
            ));
        } else if self.depth(caller) >= self.limits().service_depth {
            return Err(Unserved::TooDeep);
        }
        self.halves[caller].awaits = Some(Awaited::Queued(provider, call));
        self.queued_callers.push(caller);
        Ok(())
    }

    fn depth(&self, half: HalfId) -> usize {
        self.halves[half].serves.map_or(0, |serving| serving.depth)
    }

    fn waited_for_by(&self, half: HalfId) -> Option<HalfId> {
        match self.halves[half].awaits.as_ref()? {
            Awaited::Queued(provider, _) => self.server(*provider),
            Awaited::ServedBy(provider) => Some(*provider),
        }
    }

    /// A half, the provider that it waits for, and so on.
    pub(crate) fn waiting_line(&self, half: HalfId) -> impl Iterator<Item = HalfId> {
        std::iter::successors(Some(half), |&half| self.waited_for_by(half))
    }

    pub(crate) fn is_waiting_for_a_service(&self, half: HalfId) -> bool {
        self.halves[half].awaits.is_some()
    }

    /// The mod whose call a half is serving.
    pub(crate) fn caller_of(&self, half: HalfId) -> Option<ModId> {
        self.halves[half].serves.map(|serving| serving.caller_mod)
    }

    /// The half whose own call this one's is part of, unless that has stopped waiting.
    pub(crate) fn origin_of(&self, half: HalfId) -> Option<HalfId> {
        Some(self.payer_of(half)).filter(|&first| self.halves[first].serves.is_none())
    }

    /// The first half of its chain that still waits.
    fn payer_of(&self, half: HalfId) -> HalfId {
        let callers = std::iter::successors(Some(half), |&half| self.halves[half].serves?.caller);
        callers.last().unwrap_or(half)
    }

    /// Whether stopping it now would leave other mods' data in an open transaction.
    pub(super) fn is_mid_exchange(&self, half: HalfId) -> bool {
        let half = &self.halves[half];
        half.awaits.is_some()
            || half.transaction.is_some_and(|it| self.transactions[it].spans_mods())
    }

    /// `None` if nothing can be done for it now.
    pub(super) fn next_for(&self, mut half: HalfId) -> Option<Next> {
        while let Some(awaited) = &self.halves[half].awaits {
            let provider = self.waited_for_by(half)?;
            if let (Awaited::Queued(module, _), false) = (awaited, self.halves[provider].is_busy())
            {
                let is_free = self.halves[provider].life() == Life::Running;
                let is_first = !self.has_ready_caller(*module, Some(half));
                return (is_free && is_first).then_some(Next::Begin { caller: half, provider });
            }
            half = provider;
        }
        (!self.halves[half].is_asleep(self.now)).then_some(Next::Run(half))
    }

    /// Whether a caller that can pay for its call now has been waiting, and longer than `than`.
    pub(super) fn has_ready_caller(&self, provider: ModId, than: Option<HalfId>) -> bool {
        self.queued_callers.iter().take_while(|&&caller| Some(caller) != than).any(|&caller| {
            matches!(self.halves[caller].awaits, Some(Awaited::Queued(module, _)) if module == provider)
                && self.halves[self.payer_of(caller)].account.can_pay(self.now)
        })
    }

    /// Hands the call and the transaction to the provider.
    pub(super) fn begin_serving(&mut self, caller: HalfId, provider: HalfId) {
        let (key, depth) = (self.transaction_of(caller), self.depth(caller) + 1);
        self.transactions[key].depth = depth;
        self.queued_callers.retain(|&queued| queued != caller);
        let half = &mut self.halves[caller];
        let Some(Awaited::Queued(_, call)) = half.awaits.replace(Awaited::ServedBy(provider))
        else {
            unreachable!("only a queued call begins")
        };
        half.transaction = None;
        let serving = Serving { caller: Some(caller), caller_mod: half.module, depth };
        (self.halves[provider].serves, self.halves[provider].transaction) =
            (Some(serving), Some(key));
        self.post_ahead(provider, call);
    }

    /// Hands the transaction back, with or without the call's writes. Answers with the caller, if
    /// that still waits.
    pub(crate) fn finish_serving(
        &mut self,
        provider: HalfId,
        keeps_writes: bool,
    ) -> Option<HalfId> {
        let Serving { caller, depth, .. } = self.halves[provider].serves.take()?;
        let key = self.halves[provider].transaction.take().expect("it came with the call");
        let Some(caller) = caller else {
            self.transactions.remove(key);
            return None;
        };
        let transaction = &mut self.transactions[key];
        match keeps_writes {
            true => transaction.keep_deepest(),
            false => transaction.undo_from(depth),
        }
        transaction.depth = depth - 1;
        (self.halves[caller].awaits, self.halves[caller].transaction) = (None, Some(key));
        Some(caller)
    }

    /// Gives a caller its transaction back as it was before the call. A provider that has begun goes
    /// on with a copy that will never be committed.
    pub(crate) fn stop_waiting(&mut self, caller: HalfId) {
        let provider = match self.halves[caller].awaits.take() {
            Some(Awaited::ServedBy(provider)) => provider,
            Some(Awaited::Queued(..)) => return self.queued_callers.retain(|&it| it != caller),
            None => return,
        };
        let key = self.waiting_line(provider).find_map(|half| self.halves[half].transaction);
        let key = key.expect("the last has it");
        let (mut own, depth) = (self.transactions[key].clone(), self.depth(caller));
        self.transactions[key].fate = Fate::Abandoned;
        own.undo_from(depth + 1);
        own.depth = depth;
        self.halves[caller].transaction = Some(self.transactions.insert(own));
        self.halves[provider].serves.iter_mut().for_each(|serving| serving.caller = None);
    }

    /// Takes a half that stops out of its chain, and discards what its call wrote.
    pub(super) fn leave_chain(&mut self, half: HalfId) {
        self.stop_waiting(half);
        self.finish_serving(half, false);
        self.take_own_transaction(half);
    }
}
