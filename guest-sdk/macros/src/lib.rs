//! The `protocol!` macro. Use it through `roost-sdk`.

mod generate;
mod schema;

use proc_macro::TokenStream;
use proc_macro2::Span;
use syn::{LitStr, parse_macro_input};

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
#[proc_macro]
pub fn protocol(input: TokenStream) -> TokenStream {
    let other_mod = parse_macro_input!(input as Option<LitStr>).map(|id| id.value());
    schema::Schema::load(other_mod.as_deref())
        .and_then(|schema| generate::items(&schema))
        .unwrap_or_else(|error| syn::Error::new(Span::call_site(), error).into_compile_error())
        .into()
}

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
