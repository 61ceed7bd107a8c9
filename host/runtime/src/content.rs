//! Everything on disk that a session is made from, read and checked by the `roost-content` crate.
//!
//! ```no_run
//! use roost_host::content::{Content, Options};
//!
//! let content = Content::load("example-mods", &Options::default())?;
//! println!("{}", content.load_order());
//! # Ok::<(), roost_host::content::ContentError>(())
//! ```

pub use roost_content::{
    Audience, BUILD_FOLDER, Bundle, Config, Content, ContentError, Control, Environment, Half,
    Hook, InputHook, Installed, Locales, Mod, Options, Permission, Power, Problem, Rescan, Role,
    Service, Severity, Signal, Sound, UnknownControl, Update, is_name,
};
