//! The imports through which a build calls services.

use std::borrow::Cow;

use wasmtime::component::Linker;

use super::{Signatures, error_value};
use crate::capabilities::Guest;

/// The host's linker, with each function of a service that the build imports.
pub(crate) fn link<'a>(
    linker: &'a Linker<Guest>,
    signatures: &Signatures,
) -> wasmtime::Result<Cow<'a, Linker<Guest>>> {
    let mut linker = Cow::Borrowed(linker);
    for (import, functions) in &signatures.used {
        let mut interface = linker.to_mut().instance(import)?;
        for function in functions {
            let signature = function.clone();
            // This blocks the whole guest, which therefore has one such call under way at most.
            interface.func_new_async(&function.name, move |mut store, _, arguments, results| {
                let answer = store.data_mut().answer(|import| {
                    let services = &mut import.game.capabilities.services;
                    services.call(&mut import.game.core, import.half, &signature, arguments)
                });
                Box::new(async move {
                    results[0] = match answer {
                        Ok(answer) => answer
                            .await
                            .unwrap_or_else(|_| error_value("the answer was lost".into())),
                        Err(refusal) => refusal,
                    };
                    Ok(())
                })
            })?;
        }
    }
    Ok(linker)
}
