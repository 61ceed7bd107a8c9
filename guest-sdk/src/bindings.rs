//! The generated bindings, for guests that test the host. They may change in any release.
//!
//! They use the blocking ABI: an event costs about a quarter less, and handlers stay plain
//! functions. The linker keeps only the imports that a half calls, so both worlds can live here.

#![allow(unsafe_code, missing_docs, clippy::all)]

pub mod server {
    roost_wit::bindings!(wit_bindgen::generate, {
        world: "roost:ext/latest",
        async: false,
        generate_all,
        pub_export_macro: true,
        export_macro_name: "export_server",
        default_bindings_module: "::roost_sdk::bindings::server",
    });
}

pub mod client {
    roost_wit::bindings!(wit_bindgen::generate, {
        world: "ironlark:host/client-mod",
        async: false,
        with: {
            "ironlark:host/types@0.1.0": crate::bindings::host::types,
            "ironlark:host/log@0.1.0": crate::bindings::host::log,
            "ironlark:host/resolve@0.1.0": crate::bindings::host::resolve,
            "ironlark:host/event@0.1.0": crate::bindings::host::event,
            "ironlark:host/session@0.1.0": crate::bindings::host::session,
            "ironlark:host/audio@0.1.0": crate::bindings::host::audio,
            "ironlark:host/signal@0.1.0": crate::bindings::host::signal,
        },
        pub_export_macro: true,
        export_macro_name: "export_client",
        default_bindings_module: "::roost_sdk::bindings::client",
    });
}

pub use server::ironlark::host;
pub use server::roost::ext;
