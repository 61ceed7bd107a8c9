//! `storage`: a mod's keys and values.

use super::Import;
use crate::sandbox::bindings::wit::{Error, storage};
use crate::sandbox::{Guest, price};
use crate::state::storage::{Address, Storage};
use crate::state::{Code, Refused};

/// The most keys in one listing.
const PAGE: usize = 1024;

fn profile(scope: storage::Scope) -> Option<uuid::Uuid> {
    match scope {
        storage::Scope::Shared => None,
        storage::Scope::Profile(profile) => Some(profile.into()),
    }
}

impl Import<'_> {
    fn storage(&mut self) -> &mut Storage {
        self.charge(price::STORAGE);
        &mut self.game.module(self.module).storage
    }

    fn address(&mut self, scope: storage::Scope, key: &str) -> Result<Address, Refused> {
        check_length("key", key.len(), self.game.limits.storage_key_bytes)?;
        Ok((profile(scope), key.into()))
    }
}

fn check_length(what: &str, bytes: usize, cap: usize) -> Result<(), Refused> {
    match bytes > cap {
        true => Err(Code::TooLarge.because(format!(
            "a storage {what} of {bytes} bytes exceeds the {cap}-byte cap; shorten or split it"
        ))),
        false => Ok(()),
    }
}

impl storage::Host for Guest {
    fn get(&mut self, scope: storage::Scope, key: String) -> Option<Vec<u8>> {
        self.answer(|import| {
            import.charge(price::bytes(key.len()));
            let address = import.address(scope, &key).ok()?;
            let value = import.storage().read().entries().get(&address)?.to_vec();
            import.charge(price::bytes(value.len()));
            Some(value)
        })
    }

    fn set(&mut self, scope: storage::Scope, key: String, value: Vec<u8>) -> Result<(), Error> {
        self.change("storage.set", key.len() + 2 * value.len(), |import| {
            let address = import.address(scope, &key)?;
            check_length("value", value.len(), import.game.limits.storage_value_bytes)?;
            let megabytes = import.game.limits.storage_mb;
            let shelf = import.storage().read();
            // A mod that is over a lowered quota can still overwrite its way back under it.
            if shelf.bytes_with(&address, &value)
                > shelf.bytes().max(megabytes.saturating_mul(1 << 20))
            {
                return Err(Code::Overloaded.because(format!(
                    "this mod's {megabytes} MiB of storage are full; delete some keys, or raise \
                     `storage_mb` under [limits]"
                )));
            }
            import.storage().write().set(address, value.into());
            Ok(())
        })
    }

    fn delete(&mut self, scope: storage::Scope, key: String) -> Result<(), Error> {
        self.change("storage.delete", key.len(), |import| {
            let address = import.address(scope, &key)?;
            if let Some(value) = import.storage().read().entries().get(&address) {
                let bytes = value.len();
                import.charge(price::bytes(bytes));
                import.storage().write().delete(&address);
            }
            Ok(())
        })
    }

    fn keys(
        &mut self,
        scope: storage::Scope,
        prefix: String,
        after: Option<String>,
    ) -> Vec<String> {
        self.answer(|import| {
            let keys = import.storage().read().keys(profile(scope), &prefix, after.as_deref());
            let keys: Vec<String> = keys.take(PAGE).map(str::to_owned).collect();
            let bytes: usize = keys.iter().chain(&after).chain([&prefix]).map(String::len).sum();
            import.charge(price::each(bytes, 2) + price::each(keys.len(), price::TEXT));
            keys
        })
    }

    fn commit(&mut self) {
        self.answer(|import| import.game.commit_storage(import.module));
    }

    fn discard(&mut self) {
        self.answer(|import| import.game.module(import.module).storage.discard());
    }
}
