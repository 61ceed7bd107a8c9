//! The interfaces that a half exports, found once for a build and loaded once for each instance.

use std::any::Any;

use wasmtime::Store;
use wasmtime::component::{Instance, InstancePre};

use super::{Capabilities, Guest};
use crate::kernel::Side;

type Interface = Box<dyn Any + Send + Sync>;
type Loader =
    Box<dyn Fn(&mut Store<Guest>, &Instance) -> wasmtime::Result<Interface> + Send + Sync>;

/// Looks for an interface, given its generated module and its name. True if the build exports it.
macro_rules! find_export {
    ($finder:expr, $module:ident, $name:expr) => {
        $finder.find($name, $module::GuestIndices::new, |found, store, it| found.load(store, it))
    };
}
pub(super) use find_export;

pub(crate) struct ExportFinder<'a> {
    pub(super) side: Side,
    build: &'a InstancePre<Guest>,
    loaders: Vec<Loader>,
    problem: Option<String>,
}

impl ExportFinder<'_> {
    pub(super) fn find<Indices: Send + Sync + 'static, I: Any + Send + Sync>(
        &mut self,
        name: &str,
        find: fn(&InstancePre<Guest>) -> wasmtime::Result<Indices>,
        load: fn(&Indices, &mut Store<Guest>, &Instance) -> wasmtime::Result<I>,
    ) -> bool {
        let is_exported = self.build.component().get_export_index(None, name).is_some();
        match is_exported.then(|| find(self.build)) {
            Some(Ok(found)) => self.loaders.push(Box::new(move |store, instance| {
                Ok(Box::new(load(&found, store, instance)?))
            })),
            Some(Err(error)) => self.refuse(format!(
                "exports only part of {name} ({error:#}); rebuild it against the whole interface"
            )),
            None => {}
        }
        is_exported
    }

    /// `problem` is a sentence that follows the file's name. The first one stands.
    pub(super) fn refuse(&mut self, problem: String) {
        self.problem.get_or_insert(problem);
    }
}

pub(super) struct FoundExports(Vec<Loader>);

impl FoundExports {
    pub(super) fn of(build: &InstancePre<Guest>, side: Side) -> Result<Self, String> {
        let mut finder = ExportFinder { side, build, loaders: Vec::new(), problem: None };
        Capabilities::default().each(|it| it.find_exports(&mut finder));
        finder.problem.map_or(Ok(Self(finder.loaders)), Err)
    }

    pub(super) fn load(
        &self,
        store: &mut Store<Guest>,
        instance: Instance,
    ) -> wasmtime::Result<Exports> {
        let interfaces = self.0.iter().map(|load| load(store, &instance));
        Ok(Exports { instance, interfaces: interfaces.collect::<Result<_, _>>()? })
    }
}

pub(super) struct Exports {
    pub(super) instance: Instance,
    interfaces: Vec<Interface>,
}

impl Exports {
    pub(super) fn add(&mut self, interface: Interface) {
        self.interfaces.push(interface);
    }

    pub(super) fn get<I: Any>(&self) -> Option<&I> {
        self.interfaces.iter().find_map(|interface| interface.downcast_ref())
    }
}
