//! What the operator wrote under `[mods."author:mod".settings]` in `config/server.toml`.

use anyhow::Context as _;
use serde::de::DeserializeOwned;

use crate::Result;
use crate::bindings::ext::settings;

/// Reads the settings into any serde type. With no table they are empty, so give the type
/// `#[serde(default)]`; `deny_unknown_fields` catches the operator's typos.
pub fn get<T: DeserializeOwned>() -> Result<T> {
    let json = settings::get();
    serde_json::from_str(&json)
        .with_context(|| format!("this mod's settings in server.toml, {json}, do not fit"))
}
