//! Reading and compiling a new build, which can be done off the tick.

use std::sync::Arc;

use roost_world::ModId;

use crate::Host;

use crate::content::{Bundle, Content, ContentError, Mod, Update};
use crate::host::Builds;

/// Reads and compiles new builds of a session's mods, on any thread.
#[derive(Clone)]
pub struct Updater {
    pub(super) host: Host,
    pub(super) content: Content,
}

/// A mod as it now is on disk, compiled, or the reasons why it cannot be used.
/// [`Session::update`](crate::Session::update) takes either.
pub struct PreparedUpdate {
    /// The mod, as it was asked for.
    pub(crate) module: String,
    pub(crate) files: Bundle,
    /// The build against which the changes were judged.
    pub(super) judged_against: Option<Arc<Mod>>,
    pub(super) outcome: Result<(Update, Builds), String>,
}

impl Updater {
    /// Takes as long as compiling does. `module` is a mod's id, or the part after its colon.
    pub fn prepare(&self, module: &str) -> PreparedUpdate {
        self.prepare_with(module, |id| {
            let rescan = self.content.rescan_mod(id);
            (rescan.files, rescan.update)
        })
    }

    /// Repeats [`prepare`](Self::prepare) from the files that it read.
    pub(crate) fn prepare_from(&self, module: &str, files: Bundle) -> PreparedUpdate {
        self.prepare_with(module, |id| {
            let update = self.content.rescan_bundle(id, &files);
            (files, update)
        })
    }

    fn prepare_with(
        &self,
        module: &str,
        read: impl FnOnce(&str) -> (Bundle, Result<Update, ContentError>),
    ) -> PreparedUpdate {
        let module = module.to_owned();
        let running = match find_mod(&self.content, &module) {
            Ok(index) => self.content.mods[index.0 as usize].clone(),
            Err(unknown) => {
                return PreparedUpdate {
                    module,
                    files: Bundle::default(),
                    judged_against: None,
                    outcome: Err(unknown),
                };
            }
        };
        let (files, update) = read(&running.id);
        let outcome = update
            .map_err(|error| error.problems.iter().map(ToString::to_string).collect())
            .and_then(|update| match self.host.compile(&update.module) {
                (builds, problems) if problems.is_empty() => Ok((update, builds)),
                (_, problems) => Err(problems),
            })
            .map_err(|problems| not_reloaded(&running.id, &problems.join(" | ")));
        PreparedUpdate { module, files, judged_against: Some(running), outcome }
    }
}

pub(super) fn not_reloaded(id: &str, why: &str) -> String {
    format!("{id} was not reloaded, and the old build carries on: {why}")
}

pub(in crate::session) fn find_mod(content: &Content, name: &str) -> Result<ModId, String> {
    crate::capabilities::find_mod(content.mods.iter().map(|module| &*module.id), name)
}
