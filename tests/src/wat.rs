//! Components written in the text format, for what Rust will not do.

use std::fmt::Write;

use wit_component::{ComponentEncoder, StringEncoding, embed_component_metadata};
use wit_parser::abi::{AbiVariant, WasmType};
use wit_parser::{Resolve, WorldItem};

const CONTRACT: &str = include_str!("../../wit/host.wit");

/// A server half made of these fields of a core module. See [`component`].
pub fn server(fields: &str) -> Vec<u8> {
    component(CONTRACT, "server-mod", fields)
}

/// The contract's text, with each `from` replaced.
pub fn altered_contract(from: &str, to: &str) -> String {
    assert!(CONTRACT.contains(from), "the contract has no `{from}`");
    CONTRACT.replace(from, to)
}

/// A component for a world of `wit`. In `fields`, `API` stands for the exported interface, as in
/// `(export "API#init")`, and `"host/log"` for an imported one. A memory, an allocator and the
/// exports that are not given are added; those exports do nothing.
pub fn component(wit: &str, world: &str, fields: &str) -> Vec<u8> {
    let mut resolve = Resolve::new();
    let package = resolve.push_str("host.wit", wit).unwrap();
    let world = resolve.select_world(&[package], Some(world)).unwrap();
    let Some(&WorldItem::Interface { id: api, .. }) = resolve.worlds[world].exports.values().next()
    else {
        panic!("the world exports no interface");
    };

    let mut module = format!(
        r#"(module {fields} (memory (export "memory") 1)
           (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32) i32.const 32768)"#
    );
    for (name, function) in &resolve.interfaces[api].functions {
        if !fields.contains(&format!("API#{name}\"")) {
            let signature = resolve.wasm_signature(AbiVariant::GuestExport, function);
            let params: Vec<_> = signature.params.iter().map(core_type).collect();
            let result = if signature.results.is_empty() { "" } else { "(result i32) i32.const 0" };
            write!(module, r#"(func (export "API#{name}") (param {}) {result})"#, params.join(" "))
                .unwrap();
        }
    }
    module = module.replace("API", &resolve.id_of(api).unwrap()) + ")";
    for (name, &interface) in &resolve.packages[package].interfaces {
        module = module.replace(
            &format!("\"host/{name}\""),
            &format!("{:?}", resolve.id_of(interface).unwrap()),
        );
    }

    let mut module = ::wat::parse_str(module).unwrap();
    embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8).unwrap();
    ComponentEncoder::default().module(&module).unwrap().encode().unwrap()
}

fn core_type(kind: &WasmType) -> &'static str {
    match kind {
        WasmType::I32 | WasmType::Pointer | WasmType::Length => "i32",
        WasmType::I64 | WasmType::PointerOrI64 => "i64",
        WasmType::F32 => "f32",
        WasmType::F64 => "f64",
    }
}
