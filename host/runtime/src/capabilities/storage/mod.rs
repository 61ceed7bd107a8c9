//! `storage`: a mod's keys and values.

use crate::bindings::wit::{Error, storage};
use crate::capabilities::Guest;
use crate::capabilities::import::Import;
use crate::capabilities::refused::{Code, Refused};
use crate::kernel::price;
use crate::kernel::{Address, Entries};

/// The most keys in one listing.
const PAGE: usize = 1024;

fn profile(scope: storage::Scope) -> Option<uuid::Uuid> {
    match scope {
        storage::Scope::Shared => None,
        storage::Scope::Profile(profile) => Some(profile.into()),
    }
}

impl Import<'_> {
    fn stored(&mut self) -> &Entries {
        self.charge(price::STORAGE);
        &self.game.core.kernel.read(self.half).storage
    }

    fn stored_mut(&mut self) -> &mut Entries {
        self.charge(price::STORAGE);
        &mut self.game.core.kernel.write(self.half).storage
    }

    pub(super) fn check_key(&self, key: &str) -> Result<(), Refused> {
        check_length("key", key.len(), self.limits().storage_key_bytes)
    }

    fn address(&self, scope: storage::Scope, key: &str) -> Result<Address, Refused> {
        self.check_key(key).map(|()| (profile(scope), key.into()))
    }

    /// A mod that is over a lowered quota can still overwrite its way back under it.
    pub(super) fn check_quota(&self, growth: u64) -> Result<(), Refused> {
        let (kernel, megabytes) = (&self.game.core.kernel, self.limits().storage_mb);
        let room =
            megabytes.saturating_mul(1 << 20).saturating_sub(kernel.read(self.half).stored_bytes());
        match growth > room {
            true => Err(Code::Overloaded.because(format!(
                "this mod's {megabytes} MiB of storage are full; delete some keys, or raise \
                 `storage_mb` under [limits]"
            ))),
            false => Ok(()),
        }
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
            let value = import.stored().by_address().get(&address)?.to_vec();
            import.charge(price::bytes(value.len()));
            Some(value)
        })
    }

    fn set(&mut self, scope: storage::Scope, key: String, value: Vec<u8>) -> Result<(), Error> {
        self.change("storage.set", key.len() + 2 * value.len(), |import| {
            let address = import.address(scope, &key)?;
            check_length("value", value.len(), import.limits().storage_value_bytes)?;
            let growth = import.stored().growth_with(&address, &value);
            import.check_quota(growth)?;
            import.stored_mut().set(address, value.into());
            Ok(())
        })
    }

    fn delete(&mut self, scope: storage::Scope, key: String) -> Result<(), Error> {
        self.change("storage.delete", key.len(), |import| {
            let address = import.address(scope, &key)?;
            if let Some(value) = import.stored().by_address().get(&address) {
                let bytes = value.len();
                import.charge(price::bytes(bytes));
                import.stored_mut().delete(&address);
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
            let keys = import.stored().keys(profile(scope), &prefix, after.as_deref());
            let keys: Vec<String> = keys.take(PAGE).map(str::to_owned).collect();
            let bytes: usize = keys.iter().chain(&after).chain([&prefix]).map(String::len).sum();
            import.charge(price::each(bytes, 2) + price::each(keys.len(), price::TEXT));
            keys
        })
    }

    fn commit(&mut self) {
        self.answer(|import| import.game.commit(import.half));
    }

    fn discard(&mut self) {
        self.answer(|import| {
            import.game.core.kernel.discard_writes(import.half);
            if let Some(rewrite) = import.in_flight().and_then(|event| event.call.rewrite()) {
                rewrite(import.game, import.half);
            }
        });
    }
}
