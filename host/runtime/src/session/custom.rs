//! Events of an embedder's own interfaces.

use std::pin::Pin;
use std::sync::Arc;

use wasmtime::component::{Accessor, ComponentNamedList, Instance, Lower};

use super::Session;
use crate::sandbox::Guest;
use crate::sandbox::bindings::wit::Cause;
use crate::state::{Call, CustomEvent, Event};

struct Export<Arguments> {
    interface: &'static str,
    function: &'static str,
    arguments: Arguments,
}

impl<Arguments> CustomEvent for Export<Arguments>
where
    Arguments: ComponentNamedList + Lower + Clone + 'static,
{
    fn handler(&self) -> &'static str {
        self.function
    }

    fn deliver<'a>(
        &'a self,
        store: &'a Accessor<Guest>,
        instance: Instance,
    ) -> Pin<Box<dyn Future<Output = wasmtime::Result<()>> + Send + 'a>> {
        Box::pin(async move {
            let function = store.with(|mut store| {
                let interface = instance.get_export_index(&mut store, None, self.interface)?;
                let index =
                    instance.get_export_index(&mut store, Some(&interface), self.function)?;
                Some(instance.get_typed_func::<Arguments, ()>(&mut store, index))
            });
            match function {
                Some(function) => function?.call_concurrent(store, self.arguments.clone()).await,
                None => Ok(()),
            }
        })
    }
}

impl Session {
    /// Queues a call of `function` for every server half that exports `interface`, such as
    /// `my:game/weather-events@1.0.0`. It runs on the next tick, on that mod's fuel. `arguments` is
    /// a tuple, and the function returns nothing.
    pub fn send<Arguments>(
        &mut self,
        interface: &'static str,
        function: &'static str,
        arguments: Arguments,
    ) where
        Arguments: ComponentNamedList + Lower + Clone + 'static,
    {
        let export: Arc<dyn CustomEvent> = Arc::new(Export { interface, function, arguments });
        let mut game = self.game.lock();
        let stamp = game.stamp(Some(Cause::Engine));
        for (index, slot) in self.slots.iter().enumerate() {
            let exports_it = |build: &Arc<crate::sandbox::Build>| {
                build.component().get_export_index(None, interface).is_some()
            };
            if let Some(half) = game.mods[index]
                .server
                .filter(|_| slot.builds.server.as_ref().is_some_and(exports_it))
            {
                game.post(half, Event { stamp, player: None, call: Call::Custom(export.clone()) });
            }
        }
    }
}
