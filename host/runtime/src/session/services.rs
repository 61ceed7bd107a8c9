//! Comparing the types of services between their users and providers, at load and before a reload.

use std::sync::Arc;

use roost_world::ModId;

use super::Session;
use crate::Level;
use crate::content::{Mod, Update};
use crate::host::Builds;

impl Session {
    /// Why a mod could not call one of its providers, with these mods and builds.
    fn mismatch(&self, user: usize, mods: &[Arc<Mod>], builds: &[Builds]) -> Option<String> {
        let own = builds[user].server.as_ref()?;
        mods[user].uses.iter().find_map(|service| {
            let provider = service.provider(mods, &self.content.config).ok()?.0 as usize;
            own.services.mismatch(
                service,
                &builds[provider].server.as_ref()?.services,
                &mods[provider].id,
            )
        })
    }

    pub(super) fn leave_out_mismatched_users(&mut self) {
        for user in 0..self.builds.len() {
            if let Some(mismatch) = self.mismatch(user, &self.content.mods, &self.builds) {
                (self.builds[user].server, self.left_out) = (None, self.left_out + 1);
                let text = format!("left out: its server half {mismatch}");
                self.game.core.kernel.note(Level::Error, Some(ModId(user as u32)), text);
            }
        }
    }

    /// An update may not break a call that works now, nor bring one that does not.
    pub(super) fn check_services_of(&self, update: &Update, new: &Builds) -> Result<(), String> {
        let (mut mods, mut builds) = (self.content.mods.to_vec(), self.builds.clone());
        let updated = update.index.0 as usize;
        (mods[updated], builds[updated]) = (update.module.clone(), new.clone());
        let broken = (0..mods.len()).find_map(|user| {
            let worked =
                user == updated || self.mismatch(user, &self.content.mods, &self.builds).is_none();
            Some(format!(
                "{} {}",
                mods[user].id,
                self.mismatch(user, &mods, &builds).filter(|_| worked)?
            ))
        });
        broken.map_or(Ok(()), Err)
    }
}
