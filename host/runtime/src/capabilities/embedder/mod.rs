//! Events of an embedder's own interfaces, and the mods' answers to them.

use std::sync::Arc;

use parking_lot::Mutex;
use roost_world::ModId;
use wasmtime::component::{ComponentNamedList, Lift, Lower};

use super::call::{Call, Delivery, Loss, Recipient, Then};
use super::{Core, Ending, Game};
use crate::bindings::wit::Cause;
use crate::kernel::HalfId;

/// The mods' answers to one [`Session::ask`](crate::Session::ask). They come in as ticks pass.
pub struct Answers<R>(Arc<Mutex<Collected<R>>>);

struct Collected<R> {
    answers: Vec<Answer<R>>,
    awaited: usize,
}

/// What one mod answered.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Answer<R> {
    /// The mod's id.
    pub module: Arc<str>,
    /// The function's results, as a tuple. Its storage writes are committed by now.
    pub result: Result<R, NoAnswer>,
}

/// Why a mod that was asked will never answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoAnswer {
    /// The build that the call reached does not have the function.
    #[error("the mod does not export that function")]
    NotExported,
    /// It trapped, took too long, or has the function with other types.
    #[error("the mod failed in that call")]
    Failed,
    /// It was stopped or restarted first.
    #[error("the mod stopped before it answered")]
    Stopped,
}

impl<R> Answers<R> {
    /// Those that have come since this was last called, oldest first.
    pub fn take(&self) -> Vec<Answer<R>> {
        std::mem::take(&mut self.0.lock().answers)
    }

    /// How many mods have yet to answer. Each will, if only with a [`NoAnswer`].
    pub fn awaited(&self) -> usize {
        self.0.lock().awaited
    }

    fn add(&self, core: &Core, from: HalfId, result: Result<R, NoAnswer>) {
        let module = core.kernel.mod_name(core.kernel.halves[from].module).clone();
        let mut collected = self.0.lock();
        collected.answers.push(Answer { module, result });
        collected.awaited -= 1;
    }

    fn share(&self) -> Self {
        Self(self.0.clone())
    }
}

/// Posts one event to those of `mods` that are running.
pub(crate) fn ask<Arguments, R>(
    core: &mut Core,
    mods: impl Iterator<Item = ModId>,
    (interface, function): (&'static str, &'static str),
    arguments: Arguments,
) -> Answers<R>
where
    Arguments: ComponentNamedList + Lower + Clone + 'static,
    R: ComponentNamedList + Lift + 'static,
{
    let halves: Vec<_> = mods.filter_map(|module| core.kernel.server(module)).collect();
    let answers =
        Answers(Arc::new(Mutex::new(Collected { answers: vec![], awaited: halves.len() })));
    let stamp = core.stamp(Some(Cause::Engine));
    for half in halves {
        let (arguments, answers) = (arguments.clone(), answers.share());
        core.post(half, stamp, None, Question { interface, function, arguments, answers });
    }
    answers
}

struct Question<Arguments, R> {
    interface: &'static str,
    function: &'static str,
    arguments: Arguments,
    answers: Answers<R>,
}

impl<Arguments, R> Call for Question<Arguments, R>
where
    Arguments: ComponentNamedList + Lower + Clone + 'static,
    R: ComponentNamedList + Lift + 'static,
{
    fn handler(&self) -> &'static str {
        self.function
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        let (interface, function, instance) = (self.interface, self.function, to.exports.instance);
        let (arguments, answers) = (self.arguments.clone(), self.answers.share());
        Box::pin(async move {
            let function = to.store.with(|mut store| {
                let interface = instance.get_export_index(&mut store, None, interface)?;
                let index = instance.get_export_index(&mut store, Some(&interface), function)?;
                Some(instance.get_typed_func::<Arguments, R>(&mut store, index))
            });
            let result = match function {
                Some(function) => Ok(function?.call_concurrent(to.store, arguments).await?),
                None => Err(NoAnswer::NotExported),
            };
            let then = move |game: &mut Game, half| answers.add(&game.core, half, result);
            Ok(Some(Box::new(then) as Then))
        })
    }

    fn lost(self: Box<Self>, game: &mut Game, half: HalfId, how: Loss) {
        let failed = how == Loss::InFlight(Ending::Failed);
        self.answers.add(
            &game.core,
            half,
            Err(if failed { NoAnswer::Failed } else { NoAnswer::Stopped }),
        );
    }
}
