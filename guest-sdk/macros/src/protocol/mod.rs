//! Typed signals and requests, from a mod's `protocol.proto`.

mod generate;
mod schema;

pub fn expand(other_mod: Option<&str>) -> crate::Result<proc_macro2::TokenStream> {
    generate::items(&schema::Schema::load(other_mod)?)
}
