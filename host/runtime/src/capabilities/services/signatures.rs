//! The functions of services that a build imports and exports, and whether two builds agree on them.

use std::collections::BTreeMap;
use std::sync::Arc;

use wasmtime::Store;
use wasmtime::component::types::{ComponentFunc, ComponentItem};
use wasmtime::component::{Component, ComponentExportIndex, Func, Instance, Type};

use crate::capabilities::{Guest, quoted};
use crate::content::{Mod, Service};

/// A type can use another twice, so its spelling can be far longer than its component.
const MAX_SPELLING_BYTES: usize = 16 << 10;
const MAX_FUNCTIONS: usize = 1024;

pub(super) struct Signature {
    pub(super) service: Service,
    pub(super) name: String,
    /// The service without its version, and the function.
    pub(super) full_name: String,
    /// Its types in full, so that equal texts mean equal types. Parameters' names do not count.
    spelling: String,
}

#[derive(Default)]
pub(crate) struct Signatures {
    /// By the name of the import that holds them.
    pub(super) used: BTreeMap<String, Vec<Arc<Signature>>>,
    /// By full name.
    offered: BTreeMap<String, (Arc<Signature>, ComponentExportIndex)>,
}

/// The functions that one instance offers.
pub(super) struct Offered(BTreeMap<String, (Arc<Signature>, Func)>);

impl Offered {
    pub(super) fn find(&self, wanted: &Signature) -> Option<Func> {
        let found =
            self.0.get(&wanted.full_name).filter(|(own, _)| own.spelling == wanted.spelling);
        found.map(|&(_, function)| function)
    }
}

impl Signatures {
    /// The error is a sentence that follows the file's name.
    pub(crate) fn of(component: &Component, module: &Mod) -> Result<Self, String> {
        let (engine, mut all) = (component.engine(), Self::default());
        let kind = component.component_type();
        let functions = |item: ComponentItem, service: &Service, is_import| {
            let ComponentItem::ComponentInstance(interface) = item else { return Ok(Vec::new()) };
            if interface.exports(engine).count() > MAX_FUNCTIONS {
                return Err(format!(
                    "has over {MAX_FUNCTIONS} functions and types in {service}; split it"
                ));
            }
            let read = |(name, export): (&str, wasmtime::component::types::ComponentExtern<'_>)| {
                let ComponentItem::ComponentFunc(function) = export.ty else { return None };
                let spelling = spell_function(&function, is_import)
                    .map_err(|why| format!("has {} of {service}, which {why}", quoted(name)));
                let (service, full_name) = (service.clone(), format!("{}.{name}", service.name));
                Some(spelling.map(|spelling| {
                    Arc::new(Signature { service, name: name.to_owned(), full_name, spelling })
                }))
            };
            interface.exports(engine).filter_map(read).collect::<Result<Vec<_>, _>>()
        };

        for (name, import) in kind.imports(engine) {
            let Some(imported) = Service::parse(name) else { continue };
            let Some(listed) = module.uses.iter().find(|it| it.name == imported.name) else {
                continue;
            };
            if !listed.satisfies(&imported) {
                return Err(format!(
                    "imports {name}, and its manifest uses {listed}; write the same version in both"
                ));
            }
            all.used.insert(name.to_owned(), functions(import.ty, listed, true)?);
        }
        for service in &module.provides {
            let is_it = |name: &str| Service::parse(name).is_some_and(|it| it.satisfies(service));
            let (name, export) = kind.exports(engine).find(|(name, _)| is_it(name)).ok_or_else(|| {
                format!("does not export {service}, which its manifest lists under `provides`; export it, or remove it there")
            })?;
            let interface = component.get_export_index(None, name);
            for function in functions(export.ty, service, false)? {
                let index = component.get_export_index(interface.as_ref(), &*function.name);
                all.offered
                    .extend(index.map(|index| (function.full_name.clone(), (function, index))));
            }
        }
        Ok(all)
    }

    /// What an instance offers, to be kept with its other exports.
    pub(crate) fn load(
        &self,
        store: &mut Store<Guest>,
        instance: Instance,
    ) -> Box<dyn std::any::Any + Send + Sync> {
        let loaded = self.offered.iter().filter_map(|(name, (signature, index))| {
            Some((name.clone(), (signature.clone(), instance.get_func(&mut *store, index)?)))
        });
        Box::new(Offered(loaded.collect()))
    }

    /// The first function of `service` that this build calls and `provider`'s does not have alike.
    pub(crate) fn mismatch(
        &self,
        service: &Service,
        theirs: &Self,
        provider: &str,
    ) -> Option<String> {
        let mut used = self.used.values().flatten().filter(|it| it.service.name == service.name);
        used.find_map(|own| {
            let found = match theirs.offered.get(&own.full_name) {
                Some((offered, _)) if offered.spelling == own.spelling => return None,
                Some((offered, _)) => format!("has it as `{}`", offered.spelling),
                None => "has no such function".to_owned(),
            };
            Some(format!(
                "calls `{}` of {service} as `{}`, and {provider} {found}; build both from the same WIT",
                own.name, own.spelling
            ))
        })
    }
}

/// A provider may export a function as `async`, which lets it call the contract's `async` imports.
fn spell_function(function: &ComponentFunc, is_import: bool) -> Result<String, &'static str> {
    let result = function.results().next();
    if !matches!(&result, Some(Type::Result(result)) if matches!(result.err(), Some(Type::String)))
    {
        return Err("does not return `result<T, string>`; any call can fail, so each must");
    } else if is_import && function.async_() {
        return Err("is `async`; import it as a plain `func`");
    }
    let mut text = String::new();
    spell_all(&mut text, "func(", function.params().map(|(_, kind)| ("", Some(kind))), ") -> ")?;
    spell(&mut text, result)?;
    Ok(text)
}

fn spell_all<'a>(
    text: &mut String,
    open: &str,
    members: impl IntoIterator<Item = (&'a str, Option<Type>)>,
    close: &str,
) -> Result<(), &'static str> {
    text.push_str(open);
    for (place, (name, kind)) in members.into_iter().enumerate() {
        text.extend([if place > 0 { ", " } else { "" }, name]);
        if name.is_empty() || kind.is_some() {
            text.push_str(if name.is_empty() { "" } else { ": " });
            spell(text, kind)?;
        }
        if text.len() > MAX_SPELLING_BYTES {
            return Err("has types that take over 16 KiB to write out; make them smaller");
        }
    }
    text.push_str(close);
    Ok(())
}

fn spell(text: &mut String, kind: Option<Type>) -> Result<(), &'static str> {
    let word = match kind {
        None => "_",
        Some(Type::List(list)) => return spell_all(text, "list<", [("", Some(list.ty()))], ">"),
        Some(Type::Option(option)) => {
            return spell_all(text, "option<", [("", Some(option.ty()))], ">");
        }
        Some(Type::Result(it)) => {
            return spell_all(text, "result<", [("", it.ok()), ("", it.err())], ">");
        }
        Some(Type::Tuple(it)) => {
            return spell_all(text, "tuple<", it.types().map(|it| ("", Some(it))), ">");
        }
        Some(Type::Record(it)) => {
            return spell_all(
                text,
                "record { ",
                it.fields().map(|it| (it.name, Some(it.ty))),
                " }",
            );
        }
        Some(Type::Variant(it)) => {
            return spell_all(text, "variant { ", it.cases().map(|it| (it.name, it.ty)), " }");
        }
        Some(Type::Enum(it)) => {
            return spell_all(text, "enum { ", it.names().map(|it| (it, None)), " }");
        }
        Some(Type::Flags(it)) => {
            return spell_all(text, "flags { ", it.names().map(|it| (it, None)), " }");
        }
        Some(Type::Bool) => "bool",
        Some(Type::S8) => "s8",
        Some(Type::U8) => "u8",
        Some(Type::S16) => "s16",
        Some(Type::U16) => "u16",
        Some(Type::S32) => "s32",
        Some(Type::U32) => "u32",
        Some(Type::S64) => "s64",
        Some(Type::U64) => "u64",
        Some(Type::Float32) => "f32",
        Some(Type::Float64) => "f64",
        Some(Type::Char) => "char",
        Some(Type::String) => "string",
        Some(_) => {
            return Err("passes a resource, future or stream; pass a key or another plain value");
        }
    };
    text.push_str(word);
    Ok(())
}
