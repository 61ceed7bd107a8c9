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
        imports: {
        // It waits for guards.
        "roost:ext/teleport.teleport": async,
        // In a zone, these wait for the database.
        "roost:ext/storage.get": async,
        "roost:ext/storage.set": async,
        "roost:ext/storage.delete": async,
        "roost:ext/storage.keys": async,
        "roost:ext/stores.get": async,
        "roost:ext/stores.set": async,
        "roost:ext/stores.delete": async,
        "roost:ext/stores.range": async,
        "roost:ext/stores.owners": async,
        "roost:ext/zones.find": async,
        "roost:ext/zones.transfer": async,
        "roost:ext/zones.get": async,
        "roost:ext/zones.compare-and-set": async,
    },
});

/// The generated interfaces under short names.
pub(crate) mod wit {
    pub(crate) use super::exports::ironlark::host::*;
    pub(crate) use super::exports::roost::ext::*;
    pub(crate) use super::ironlark::host::types::*;
    pub(crate) use super::ironlark::host::*;
    pub(crate) use super::roost::ext::*;
}
