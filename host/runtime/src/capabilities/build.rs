//! A component that has been compiled and linked, and what to say of one that cannot be.

use std::sync::Arc;

use roost_sandbox::CompileError;
use wasmtime::component::{Component, HasSelf, InstancePre, Linker};

use super::exports::FoundExports;
use super::serve::serve;
use super::services::{self, Signatures};
use super::{Game, Guest};
use crate::bindings::BothHalves;
use crate::content::Mod;
use crate::kernel::{HalfId, Instance, Side};
use crate::lending::Lender;

const CONTRACT: &str = "ironlark:host/";
const EXTENSIONS: &str = "roost:ext/";
const CLIENT_ONLY: [&str; 2] = ["ui", "request"];
const SERVER_ONLY: [&str; 6] = ["player", "entity", "spawn", "map-api", "signal-to", "spatial"];

/// One linker serves both kinds of half, since a build's imports are checked against its side first.
pub(crate) fn add_to_linker(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    roost_sandbox::add_wasi_to_linker(linker)?;
    BothHalves::add_to_linker::<Guest, HasSelf<Guest>>(linker, |guest| guest)
}

pub(crate) struct Build {
    pre: InstancePre<Guest>,
    exports: FoundExports,
    pub(crate) services: Signatures,
    /// The linear memories of one instance, and at least 1.
    pub(crate) memories: u64,
}

impl Build {
    /// The error is a sentence that follows the file's name.
    pub(crate) fn link(
        linker: &Linker<Guest>,
        module: &Mod,
        side: Side,
        compiled: Result<Component, CompileError>,
    ) -> Result<Self, String> {
        let engine = linker.engine();
        let component = compiled.map_err(|error| match error {
            CompileError::NotWebAssembly => {
                "is not a WebAssembly component; build the mod with `roost build`".to_owned()
            }
            error => error.to_string(),
        })?;
        let signature = component.component_type();
        let imports = || signature.imports(engine).map(|(name, _)| name);
        imports()
            .chain(signature.exports(engine).map(|(name, _)| name))
            .try_for_each(check_version)?;
        check_side(imports(), side)?;
        let services = match side {
            Side::Server => Signatures::of(&component, module)?,
            Side::Client => Signatures::default(),
        };
        let linked =
            services::link(linker, &services).and_then(|it| it.instantiate_pre(&component));
        let pre = linked.map_err(|error| {
format!(
                "imports something that this host does not offer ({error:#}); build it against \
                 ironlark:host@0.1.0 and roost:ext@0.1.0, and list each service that its server half \
                 calls in mod.toml, as `uses = [\"…\"]` under [roost]"
) })?;
        let memories = component.resources_required().map_or(1, |needs| needs.num_memories.max(1));
        Ok(Self {
            exports: FoundExports::of(&pre, side)?,
            pre,
            services,
            memories: memories.into(),
        })
    }

    pub(crate) fn exports(&self, interface: &str) -> bool {
        self.pre.component().get_export_index(None, interface).is_some()
    }

    /// Gives a candidate an instance of this build. Nothing runs until its first turn.
    pub(crate) fn instantiate(self: Arc<Self>, game: &mut Lender<Game>, half: HalfId) {
        let (borrower, profile) = (game.borrower(), game.profile.is_some());
        let guest = Guest::new(borrower, &mut game.core, half, profile);
        let (engine, memories) = (self.pre.engine().clone(), self.memories);
        let instance = Instance::new(&engine, guest, |store| {
            Box::pin(async move {
                let instance = self.pre.instantiate_async(&mut *store).await?;
                let mut exports = self.exports.load(store, instance)?;
                exports.add(self.services.load(store, instance));
                store.run_concurrent(async |store| serve(store, &exports).await).await?
            })
        });
        game.core.kernel.attach(half, instance, memories);
    }
}

fn check_version(interface: &str) -> Result<(), String> {
    let Some(package) = [CONTRACT, EXTENSIONS].into_iter().find(|p| interface.starts_with(p))
    else {
        return Ok(());
    };
    let package = package.trim_end_matches('/');
    let built_for = match interface.split_once('@') {
        Some((_, version)) if version.starts_with("0.1.") => return Ok(()),
        Some((_, version)) => format!("{package}@{version}"),
        None => format!("an unversioned {package}"),
    };
    Err(format!(
        "was built for another contract version, {built_for}, and this host implements \
         {package}@0.1.0; rebuild it against that"
    ))
}

fn check_side<'a>(imports: impl Iterator<Item = &'a str>, side: Side) -> Result<(), String> {
    let is_among = |import: &str, names: &[&str]| {
        let name = import.strip_prefix(CONTRACT).and_then(|rest| rest.split('@').next());
        name.is_some_and(|name| names.contains(&name))
    };
    let misplaced: Vec<_> = imports
        .filter(|import| match side {
            Side::Server => is_among(import, &CLIENT_ONLY),
            Side::Client => is_among(import, &SERVER_ONLY) || import.starts_with(EXTENSIONS),
        })
        .collect();
    match misplaced.is_empty() {
        true => Ok(()),
        false => Err(format!(
            "is a {side} half but imports {}, which a {side} half does not get; move that code to \
             the other half",
            misplaced.join(", ")
        )),
    }
}
