//! Services: calls from one mod into another, through a WIT interface of their own.
//!
//! The kernel decides who runs and carries the transaction along. This passes the values, and turns
//! each way in which a call can come to nothing into an error for the caller.

mod call;
mod linking;
mod signatures;

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_channel::oneshot::{Receiver, Sender, channel};
use roost_world::ModId;
use wasmtime::component::Val;

use self::call::{ServiceCall, Size};
pub(super) use self::linking::link;
use self::signatures::Signature;
pub(crate) use self::signatures::Signatures;
use super::refused::Code;
use super::{Capability, Core, Ending, Guest};
use crate::bindings::wit::services;
use crate::content::Service;
use crate::kernel::{HalfId, Life, Unserved, price};

#[derive(Default)]
pub(crate) struct Services {
    /// By the caller.
    open: BTreeMap<HalfId, Open>,
    /// What [`Service::provider`] has answered since any mod last changed, by user and service.
    providers: BTreeMap<(ModId, Arc<str>), Result<ModId, String>>,
}

struct Open {
    function: Arc<Signature>,
    provider: ModId,
    asked_at: u64,
    reply: Sender<Val>,
}

impl Capability for Services {
    fn end_tick(&mut self, core: &mut Core) {
        for caller in self.open.keys().copied().collect::<Vec<_>>() {
            let Open { provider, asked_at, .. } = self.open[&caller];
            if let Err(why) = check_running(core, provider) {
                self.fail(core, caller, &why);
            } else if core.kernel.now - asked_at >= core.kernel.limits().service_ticks {
                self.time_out(core, caller);
            }
        }
    }

    fn half_starting(&mut self, _: &mut Core, _: HalfId, _: bool) {
        self.providers.clear();
    }

    fn mod_updated(&mut self, _: &mut Core, _: ModId) {
        self.providers.clear();
    }

    fn half_ended(&mut self, core: &mut Core, half: HalfId, why: Ending) {
        self.open.remove(&half);
        let is_let_down = |caller: &HalfId| !core.kernel.is_waiting_for_a_service(*caller);
        if let Some(caller) = self.open.keys().copied().find(is_let_down) {
            let provider = core.kernel.mod_name(core.kernel.halves[half].module);
            let how = if why == Ending::Failed { "failed" } else { "was stopped" };
            self.fail(core, caller, &format!("{provider} {how} before it answered"));
        }
    }
}

fn check_running(core: &Core, provider: ModId) -> Result<(), String> {
    let name = core.kernel.mod_name(provider);
    match core.kernel.server_life(provider) {
        Some(life) if life.is_alive() => Ok(()),
        Some(Life::Disabled) => Err(format!("{name} is disabled; `enable {name}` starts it")),
        Some(Life::Quarantined { .. }) => Err(format!("{name} is quarantined after failing")),
        _ => Err(format!("{name} is not running")),
    }
}

fn error_value(text: String) -> Val {
    Val::Result(Err(Some(Box::new(Val::String(text)))))
}

/// Logs why a call came to nothing, and answers with what its caller gets.
fn refusal(core: &mut Core, caller: HalfId, function: &Signature, why: &str) -> Val {
    core.kernel.log_refusal(caller, &function.full_name, Code::Host as u32, why);
    error_value(why.to_owned())
}

impl Services {
    fn provider(
        &mut self,
        core: &mut Core,
        user: ModId,
        service: &Service,
    ) -> Result<ModId, String> {
        let kernel = &mut core.kernel;
        let provider = self.providers.entry((user, service.name.clone())).or_insert_with(|| {
            let mods: Vec<_> = kernel.mod_ids().map(|id| kernel.content(id).clone()).collect();
            kernel.charge(price::each(mods.len(), price::ELEMENT));
            service
                .provider(&mods, &kernel.config)
                .map_err(|(cause, fix)| format!("{cause}; {fix}"))
        });
        provider.clone().and_then(|provider| check_running(core, provider).map(|()| provider))
    }

    /// The error is what the caller gets at once.
    fn call(
        &mut self,
        core: &mut Core,
        caller: HalfId,
        function: &Arc<Signature>,
        arguments: &[Val],
    ) -> Result<Receiver<Val>, Val> {
        let provider = self
            .queue(core, caller, function, arguments)
            .map_err(|why| refusal(core, caller, function, &why))?;
        let (reply, answer) = channel();
        self.open.insert(
            caller,
            Open { function: function.clone(), provider, asked_at: core.kernel.now, reply },
        );
        Ok(answer)
    }

    fn queue(
        &mut self,
        core: &mut Core,
        caller: HalfId,
        function: &Arc<Signature>,
        arguments: &[Val],
    ) -> Result<ModId, String> {
        let size = Size::of(arguments);
        core.kernel.charge(price::CALL / 2 + size.price());
        size.check("its arguments", core.kernel.limits())?;
        if core.kernel.halves[caller].in_flight().is_none() {
            return Err(
                "no service can be called while the mod is instantiated; do this in `init`"
                    .to_owned(),
            );
        }
        let provider = self.provider(core, core.kernel.halves[caller].module, &function.service)?;
        let call = ServiceCall {
            function: function.clone(),
            arguments: arguments.to_vec(),
            frozen: core.frozen(caller),
        };
        match core.kernel.call_service(caller, provider, Box::new(call)) {
            Ok(()) => Ok(provider),
            Err(Unserved::TooDeep) => Err(format!(
                "calls of services may go {} deep; call more of them from the first handler",
                core.kernel.limits().service_depth
            )),
            Err(Unserved::Cycle(mods)) => {
                let names = mods.iter().chain([&provider]).map(|&id| &**core.kernel.mod_name(id));
                Err(format!(
                    "these mods would wait for each other: {}; return the answer, or raise a signal, \
                     instead of calling back",
                    names.collect::<Vec<_>>().join(" -> ")
                ))
            }
        }
    }

    /// `result` is the function's, or why it has none to give.
    fn finish(&mut self, core: &mut Core, provider: HalfId, result: Result<Val, String>) {
        let result = result.and_then(|value| {
            let size = Size::of(std::slice::from_ref(&value));
            core.kernel.charge(size.price());
            size.check("its answer", core.kernel.limits()).map(|()| value)
        });
        let succeeded = matches!(result, Ok(Val::Result(Ok(_))));
        let Some(caller) = core.kernel.finish_serving(provider, succeeded) else { return };
        match result {
            Ok(value) => _ = self.open.remove(&caller).map(|open| open.reply.send(value)),
            Err(why) => self.fail(core, caller, &why),
        }
    }

    pub(crate) fn time_out(&mut self, core: &mut Core, caller: HalfId) {
        if let Some(open) = self.open.get(&caller) {
            let (name, ticks) =
                (core.kernel.mod_name(open.provider), core.kernel.limits().service_ticks);
            self.fail(core, caller, &format!("{name} did not answer in {ticks} ticks"));
        }
    }

    fn fail(&mut self, core: &mut Core, caller: HalfId, why: &str) {
        let Some(open) = self.open.remove(&caller) else { return };
        core.kernel.stop_waiting(caller);
        _ = open.reply.send(refusal(core, caller, &open.function, why));
    }
}

impl services::Host for Guest {
    fn caller(&mut self) -> Option<String> {
        self.answer(|import| {
            import.charge(price::TEXT);
            let kernel = &import.game.core.kernel;
            kernel.caller_of(import.half).map(|caller| kernel.mod_name(caller).to_string())
        })
    }

    fn provider(&mut self, service: String) -> Option<String> {
        self.answer(|import| {
            import.charge(2 * price::TEXT + price::bytes(service.len()));
            let (core, name) = (&mut import.game.core, service.split('@').next()?);
            let used = core
                .kernel
                .content(import.module)
                .uses
                .iter()
                .find(|it| &*it.name == name)?
                .clone();
            let provider =
                import.game.capabilities.services.provider(core, import.module, &used).ok()?;
            Some(core.kernel.mod_name(provider).to_string())
        })
    }
}
