//! When two spellings are one name.
//!
//! `é` can arrive as one character or as `e` and a mark, depending on the keyboard or editor. The
//! two look alike, so neither may pass for a different name or slip past a ban.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// `text` with each accent joined to its letter, which is Unicode's form C.
pub fn composed(text: &str) -> Cow<'_, str> {
    match text.is_ascii() || is_nfc(text) {
        true => text.into(),
        false => text.nfc().collect(),
    }
}

/// What every spelling of a name has in common, whatever its letter case and its form of accents.
pub fn name_key(name: &str) -> String {
    match name.is_ascii() {
        true => name.to_ascii_lowercase(),
        false => name.to_lowercase().nfc().collect(),
    }
}
