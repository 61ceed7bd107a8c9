//! The interfaces between the Roost host and its mods.
//!
//! A package cannot read files outside its own folder, so the host and the SDK both get them here:
//!
//! ```text
//! roost_wit::bindings!(wit_bindgen::generate, { world: "roost:ext/roost-mod", generate_all });
//! ```

include!(concat!(env!("OUT_DIR"), "/bindings.rs"));

/// `ironlark/options.proto`, which a mod's schema imports to declare signals.
pub const OPTIONS_PROTO: &str = include_str!("../options.proto");
