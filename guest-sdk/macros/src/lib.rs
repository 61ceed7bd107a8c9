//! The macros that read a mod's schema and WIT. Use them through `roost-sdk`.

#[cfg(feature = "protocol")]
mod protocol;
mod service;

use std::path::PathBuf;

use proc_macro::TokenStream;
use proc_macro2::Span;
use syn::parse_macro_input;

/// Makes Rust types of a mod's `protocol.proto`.
///
/// Each message becomes a struct, and one with the `(ironlark.signal)` option implements `Signal`.
/// Each `rpc` of `service Server` becomes a `Request` constant: `rpc TopScores` is `TOP_SCORES`.
/// The types of an imported schema are in a module named after its mod, such as `roost_scoreboard`.
///
/// With no argument it reads the schema of the mod that this crate is in. Given `"author:mod"`, it
/// reads that mod's, from the same `workshop` folder. Give each use a module of its own:
///
/// ```text
/// mod protocol {
///     roost_sdk::protocol!();
/// }
///
/// mod scoreboard {
///     roost_sdk::protocol!("roost:scoreboard");
/// }
/// ```
#[cfg(feature = "protocol")]
#[proc_macro]
pub fn protocol(input: TokenStream) -> TokenStream {
    let other_mod = parse_macro_input!(input as Option<syn::LitStr>).map(|id| id.value());
    or_error(protocol::expand(other_mod.as_deref()))
}

/// Makes a module of the functions and types of a service that the manifest lists under `uses`.
///
/// ```text
/// use_service!("roost:std/economy@0.1.0");
/// use_service!("kit:shop/orders@1.0.0" as shop);
/// ```
///
/// The module is named after the interface, unless `as` names it. Each function's error is a
/// `Declined`, so `?` passes its text on to the player. `provider()` names the mod that would answer.
///
/// The WIT is looked for in the standard services, in this mod's `wit/` and `wit/deps/`, and then in
/// the `wit/` of the mod that is named like the package: `workshop/kit/shop/wit/`.
#[proc_macro]
pub fn use_service(input: TokenStream) -> TokenStream {
    or_error(service::expand(None, &parse_macro_input!(input as service::Named)))
}

/// Exports a service that the manifest lists under `provides`, for the mod's struct to implement.
///
/// ```text
/// provide_service!(Shop, "kit:shop/orders@1.0.0");
///
/// impl orders::Provider for Shop {
///     fn price(&mut self, item: String) -> Result<u64> { … }
/// }
/// ```
///
/// The module is named, and the WIT found, as for [`use_service!`]. The caller gets the text of an
/// `Err`, which undoes that call's storage writes.
#[proc_macro]
pub fn provide_service(input: TokenStream) -> TokenStream {
    let service::Provided { by, service } = parse_macro_input!(input as service::Provided);
    or_error(service::expand(Some(&by), &service))
}

fn or_error(code: Result<proc_macro2::TokenStream>) -> TokenStream {
    code.unwrap_or_else(|error| syn::Error::new(Span::call_site(), error).into_compile_error())
        .into()
}

/// The folder of the mod that is being compiled, and the `workshop` that it is in.
fn own_mod_and_workshop() -> Result<(PathBuf, PathBuf)> {
    let package = PathBuf::from(std::env::var("CARGO_MANIFEST_DIR")?);
    let own = package.ancestors().find(|folder| folder.join("mod.toml").is_file());
    let found = own.and_then(|own| Some((own.to_owned(), own.parent()?.parent()?.to_owned())));
    Ok(found
        .ok_or("this crate is not in a mod's folder, workshop/AUTHOR/MOD, beside its mod.toml")?)
}

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
