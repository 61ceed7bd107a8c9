//! Writes the Rust for a schema: prost's types, and the SDK's names for signals and requests.

use std::collections::BTreeMap;
use std::fmt::Write;

use heck::{ToShoutySnakeCase, ToUpperCamelCase};
use proc_macro2::TokenStream;
use prost_build::{Config, Module, Service, ServiceGenerator};
use protox::prost_reflect::FileDescriptor;
use quote::quote;

use super::schema::{OPTIONS, Schema, declaring_mod};
use crate::Result;

pub fn items(schema: &Schema) -> Result<TokenStream> {
    let only_for_options = [OPTIONS, "google/protobuf/descriptor.proto"];
    let files: Vec<_> =
        schema.pool.files().filter(|file| !only_for_options.contains(&file.name())).collect();
    let mods =
        files.iter().filter_map(|it| Some((it.package_name().to_owned(), declaring_mod(it)?)));
    let mut code = Config::new()
        .prost_path("::roost_sdk::__private::prost")
        .compile_well_known_types()
        .btree_map(["."])
        .disable_comments([".google"])
        .format(false)
        .service_generator(Box::new(Requests { mod_by_package: mods.collect() }))
        .generate(
            files.iter().map(|it| (module_of(it), it.file_descriptor_proto().clone())).collect(),
        )?;

    let mut tree = ModuleTree::default();
    for file in &files {
        let module = module_of(file);
        let node = module
            .parts()
            .fold(&mut tree, |node, part| node.children.entry(part.to_owned()).or_default());
        node.code += &code.remove(&module).unwrap_or_default();
        node.code += &signals(file)?;
    }
    let tree: TokenStream = tree.render().parse()?;
    let root: TokenStream =
        module_of(&schema.root).parts().map(|it| format!("{it}::")).collect::<String>().parse()?;
    let others = files.iter().any(|file| file.package_name().starts_with("mods."));
    let others = others.then(|| {
        quote!(
            pub use self::packages::mods::*;
        )
    });
    let sources = schema.sources.iter().map(|path| path.to_string_lossy());
    Ok(quote! {
        #[allow(dead_code, missing_docs, clippy::all)]
        mod packages { #tree }
        #[allow(unused_imports)]
        pub use self::packages::#root *;
        #[allow(unused_imports)]
        #others
        // Makes cargo rebuild the crate when a schema changes.
        const _: &[&[u8]] = &[#(include_bytes!(#sources)),*];
    })
}

fn module_of(file: &FileDescriptor) -> Module {
    Module::from_protobuf_package_name(file.package_name())
}

fn signals(file: &FileDescriptor) -> Result<String> {
    let mut code = String::new();
    let option = file.parent_pool().get_extension_by_name("ironlark.signal");
    let Some((owner, option)) = declaring_mod(file).zip(option) else { return Ok(code) };
    for message in file.messages().filter(|message| message.options().has_extension(&option)) {
        let (rust_name, name) =
            (message.name().to_upper_camel_case(), declared_name(message.name()));
        write!(
            code,
            "impl ::roost_sdk::signal::Signal for {rust_name} {{
                const NAME: &'static str = \"{owner}/signal/{name}\";
            }}"
        )?;
    }
    Ok(code)
}

struct Requests {
    mod_by_package: BTreeMap<String, String>,
}

impl ServiceGenerator for Requests {
    fn generate(&mut self, service: Service, code: &mut String) {
        let owner = self.mod_by_package.get(&service.package);
        let Some(owner) = owner.filter(|_| service.proto_name == "Server") else { return };
        for rpc in service.methods {
            rpc.comments.append_with_indent(0, code);
            *code += &format!(
                "pub const {}: ::roost_sdk::Request<{}, {}> =
                    ::roost_sdk::Request::new(\"{owner}/request/{}\");\n",
                rpc.proto_name.to_shouty_snake_case(),
                rpc.input_type,
                rpc.output_type,
                declared_name(&rpc.proto_name),
            );
        }
    }
}

/// The contract puts a dash before every capital but the first, even within an acronym.
fn declared_name(proto_name: &str) -> String {
    let mut name = String::new();
    for letter in proto_name.chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('-');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

/// prost refers to other packages by `super::` paths, so modules must nest as packages do.
#[derive(Default)]
struct ModuleTree {
    code: String,
    children: BTreeMap<String, ModuleTree>,
}

impl ModuleTree {
    fn render(&self) -> String {
        self.children.iter().fold(self.code.clone(), |code, (name, child)| {
            format!("{code}\npub mod {name} {{\n{}\n}}", child.render())
        })
    }
}

#[cfg(test)]
mod tests {
    /// PRO-6
    #[test]
    fn every_capital_but_the_first_starts_a_word() {
        let names = ["FlagTaken", "HPLow", "Wave2"].map(super::declared_name);
        assert_eq!(names, ["flag-taken", "h-p-low", "wave2"]);
    }
}
