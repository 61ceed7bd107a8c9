//! The host's side of the WIT, generated once for both kinds of half.

roost_wit::bindings!(wasmtime::component::bindgen, {
    inline: "
        package roost:runtime;
        world both-halves {
            include roost:ext/latest@0.1.0;
            import ironlark:host/ui@0.1.0;
            import ironlark:host/request@0.1.0;
            export ironlark:host/client-api@0.1.0;
        }
    ",
    world: "roost:runtime/both-halves",
    // It waits for guards.
    imports: { "roost:ext/teleport.teleport": async },
});

/// The generated interfaces under short names.
pub(crate) mod wit {
    pub(crate) use super::exports::ironlark::host::*;
    pub(crate) use super::exports::roost::ext::*;
    pub(crate) use super::ironlark::host::types::*;
    pub(crate) use super::ironlark::host::*;
    pub(crate) use super::roost::ext::*;
}
