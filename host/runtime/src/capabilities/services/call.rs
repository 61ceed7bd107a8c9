//! One call of a service's function, as its provider gets it.

use std::sync::Arc;

use wasmtime::component::Val;

use super::signatures::{Offered, Signature};
use crate::Limits;
use crate::capabilities::Game;
use crate::capabilities::call::{Call, Delivery, Recipient, Then};
use crate::kernel::price;

/// Lifting, copying, lowering and dropping one value, each through the heap.
const PRICE_OF_A_VALUE: u64 = 150;

pub(super) struct ServiceCall {
    /// As the caller imports it.
    pub(super) function: Arc<Signature>,
    pub(super) arguments: Vec<Val>,
    /// Why the caller may not change anything, if it may not.
    pub(super) frozen: Option<&'static str>,
}

impl Call for ServiceCall {
    fn handler(&self) -> &'static str {
        "a service's function"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        // A rollback can bring back a build that the caller was never compared with.
        let function = to.exports.get::<Offered>().and_then(|offered| offered.find(&self.function));
        let arguments = std::mem::take(&mut self.arguments);
        Box::pin(async move {
            let result = match function {
                Some(function) => {
                    let mut results = [Val::Bool(false)];
                    function.call_concurrent(to.store, &arguments, &mut results).await?;
                    let [result] = results;
                    Ok(result)
                }
                None => {
                    Err("its provider's build has no such function, or has it with other types"
                        .to_owned())
                }
            };
            let finish = |game: &mut Game, half| {
                game.capabilities.services.finish(&mut game.core, half, result)
            };
            Ok(Some(Box::new(finish) as Then))
        })
    }

    fn freezes_world(&self) -> Option<&'static str> {
        self.frozen
    }
}

#[derive(Default)]
pub(super) struct Size {
    values: usize,
    text_bytes: usize,
}

impl Size {
    pub(super) fn of(values: &[Val]) -> Self {
        let mut size = Self::default();
        values.iter().for_each(|value| size.add(value));
        size
    }

    /// A component's types nest 100 deep at most, so this does too.
    fn add(&mut self, value: &Val) {
        self.values += 1;
        match value {
            Val::String(text) | Val::Enum(text) => self.text_bytes += text.len(),
            Val::List(items) | Val::Tuple(items) => items.iter().for_each(|item| self.add(item)),
            Val::Flags(names) => {
                self.values += names.len();
                self.text_bytes += names.iter().map(String::len).sum::<usize>();
            }
            Val::Record(fields) => {
                fields.iter().for_each(|(name, field)| self.add_named(name, Some(field)))
            }
            Val::Variant(name, inner) => self.add_named(name, inner.as_deref()),
            Val::Option(inner) | Val::Result(Ok(inner) | Err(inner)) => {
                self.add_named("", inner.as_deref())
            }
            _ => {}
        }
    }

    fn add_named(&mut self, name: &str, value: Option<&Val>) {
        self.text_bytes += name.len();
        value.into_iter().for_each(|value| self.add(value));
    }

    pub(super) fn price(&self) -> u64 {
        price::each(self.values, PRICE_OF_A_VALUE) + price::each(self.text_bytes, 2)
    }

    pub(super) fn check(&self, what: &str, limits: &Limits) -> Result<(), String> {
        let (bytes, cap) = (8 * self.values + self.text_bytes, limits.service_bytes);
        match bytes > cap {
            true => Err(format!(
                "{what} came to {bytes} bytes, over the cap of {cap}; pass less at a time"
            )),
            false => Ok(()),
        }
    }
}
