//! Typed calls between mods. wit-bindgen writes the bindings, and this fits them to the SDK.

mod wit;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Ident, Item, ItemFn, ItemTrait, LitStr, Token, parse_quote};
use wit_bindgen_core::wit_parser::{FunctionKind, Resolve, Type, TypeDefKind};
use wit_bindgen_core::{AsyncFilterSet, Files, WorldGenerator};
use wit_bindgen_rust::{Opts, WithOption, to_rust_ident};

use self::wit::Found;
use crate::Result;

/// Its types are the SDK's already, so that ids convert.
const CONTRACT_TYPES: &str = "ironlark:host/types@0.1.0";

/// `"SERVICE"`, or `"SERVICE" as MODULE`.
pub struct Named {
    service: String,
    module: Option<Ident>,
}

/// `TYPE, "SERVICE"`.
pub struct Provided {
    pub by: syn::Type,
    pub service: Named,
}

impl Parse for Named {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let service = input.parse::<LitStr>()?.value();
        let module = input.parse::<Option<Token![as]>>()?.map(|_| input.parse()).transpose()?;
        Ok(Self { service, module })
    }
}

impl Parse for Provided {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (by, _) = (input.parse()?, input.parse::<Token![,]>()?);
        Ok(Self { by, service: input.parse()? })
    }
}

/// With a `provider` the service is exported, and otherwise imported.
pub fn expand(
    provider: Option<&syn::Type>,
    Named { service, module }: &Named,
) -> Result<TokenStream> {
    let mut found = wit::find(service)?;
    let resolve = &found.resolve;
    let interface = &resolve.interfaces[found.interface];
    if let Some(name) =
        interface.functions.iter().find(|(_, it)| !is_fallible(resolve, it.result)).map(|it| it.0)
    {
        return Err(format!(
            "`{name}` of {service} must return `result<T, string>`, since any call can fail"
        )
        .into());
    }
    let package = &resolve.packages[interface.package.ok_or("it is in no package")?].name;
    let names =
        [&package.namespace, &package.name, interface.name.as_ref().ok_or("it has no name")?];
    let names: Vec<_> = provider
        .map(|_| "exports".to_owned())
        .into_iter()
        .chain(names.map(|it| to_rust_ident(it)))
        .collect();
    let module = module.clone().unwrap_or_else(|| format_ident!("{}", names[names.len() - 1]));

    let mut bindings: syn::File =
        syn::parse_str(&generate(&mut found, service, provider.is_some(), &module)?)?;
    let mut path = Vec::new();
    let items =
        descend(&mut bindings.items, &names, &mut path).ok_or("its bindings have no module")?;
    match provider {
        Some(_) => add_provider_trait(items, service)?,
        None => fit_imports(items, service)?,
    }

    let hidden = format_ident!("__service_{module}");
    let export = provider.map(|provider| {
        quote! {
            const _: () = {
                type Exports = ::roost_sdk::__private::ServerExports<#provider>;
                // Native linkers refuse the exports' names, and a mod's unit tests run natively.
                #[cfg(target_arch = "wasm32")]
                #hidden::export!(Exports with_types_in #hidden);
                let _: ::core::option::Option<Exports> = ::core::option::Option::None;
            };
        }
    });
    let (items, sources) =
        (bindings.items, found.sources.iter().map(|file| file.to_string_lossy()));
    Ok(quote! {
        #[allow(dead_code, unused_imports, unused_macros, unsafe_code, missing_docs, clippy::all)]
        mod #hidden { #(#items)* }
        pub(crate) use #hidden #(::#path)* as #module;
        #export
        // These make cargo compile the mod again when its WIT changes.
        #(const _: &[u8] = ::core::include_bytes!(#sources);)*
    })
}

fn is_fallible(resolve: &Resolve, result: Option<Type>) -> bool {
    let Some(Type::Id(id)) = result else { return false };
    matches!(&resolve.types[id].kind, TypeDefKind::Result(result) if result.err == Some(Type::String))
}

fn generate(found: &mut Found, service: &str, exports: bool, module: &Ident) -> Result<String> {
    let resolve = &mut found.resolve;
    // Only a function that is exported as `async` may call the contract's `async` imports, such as
    // `spawn`. The host takes either kind from a provider, and the ABI is the blocking one in both.
    for function in resolve.interfaces[found.interface].functions.values_mut() {
        if function.kind.resource().is_none() {
            function.kind =
                if exports { FunctionKind::AsyncFreestanding } else { FunctionKind::Freestanding };
        }
    }
    // Only their types are needed here, and another macro of this mod may give their functions the other kind.
    let others = resolve.interfaces.iter_mut().filter(|(id, it)| {
        *id != found.interface && it.functions.values().all(|it| it.kind.resource().is_none())
    });
    others.for_each(|(_, other)| other.functions.clear());
    // The linker wants a name of its own for each world in a mod.
    let name: String = module.to_string().bytes().map(|byte| format!("{byte:02x}")).collect();
    let direction = if exports { "export" } else { "import" };
    let source =
        format!("package roost:service-x{name}; world x{name} {{ {direction} {service}; }}");
    let package = resolve.push_str("the macro", &source)?;
    let world = resolve.select_world(&[package], None)?;
    let imports = resolve.worlds[world].imports.keys().map(|key| resolve.name_world_key(key));
    let shared = WithOption::Path("::roost_sdk::bindings::host::types".to_owned());
    let options = Opts {
        runtime_path: Some("::roost_sdk::__private::wit_bindgen::rt".to_owned()),
        with: imports
            .filter(|name| name == CONTRACT_TYPES)
            .map(|name| (name, shared.clone()))
            .collect(),
        generate_all: true,
        generate_unused_types: true,
        async_: AsyncFilterSet::all(false),
        ..Opts::default()
    };
    let mut files = Files::default();
    options.build().generate(resolve, world, &mut files)?;
    let (_, code) = files.iter().next().ok_or("it has no bindings")?;
    Ok(String::from_utf8(code.to_vec())?)
}

/// The items of the module at `names`. A package's module may have its version after its name.
fn descend<'a>(
    items: &'a mut Vec<Item>,
    names: &[String],
    path: &mut Vec<Ident>,
) -> Option<&'a mut Vec<Item>> {
    let Some((name, deeper)) = names.split_first() else { return Some(items) };
    let is_it = |ident: &Ident| {
        let text = ident.to_string();
        let rest = text.strip_prefix(name.as_str());
        rest.is_some_and(|rest| {
            rest.is_empty() || (deeper.len() == 1 && rest.starts_with(char::is_numeric))
        })
    };
    let module = items.iter_mut().find_map(|item| match item {
        Item::Mod(module) if is_it(&module.ident) => Some(module),
        _ => None,
    })?;
    path.push(module.ident.clone());
    descend(&mut module.content.as_mut()?.1, deeper, path)
}

/// The `T` of a generated `-> Result<T, String>`.
fn success_type(signature: &syn::Signature) -> Result<syn::GenericArgument> {
    if let syn::ReturnType::Type(_, result) = &signature.output
        && let syn::Type::Path(result) = &**result
        && let Some(syn::PathArguments::AngleBracketed(both)) =
            result.path.segments.last().map(|it| &it.arguments)
        && let Some(success) = both.args.first()
    {
        return Ok(success.clone());
    }
    Err(format!("`{}` must spell out its `result<T, string>`", signature.ident).into())
}

fn fit_imports(items: &mut Vec<Item>, service: &str) -> Result<()> {
    let mut has_namesake = false;
    for item in items.iter_mut() {
        let Item::Fn(ItemFn { sig, block, .. }) = item else { continue };
        let (success, plain) = (success_type(sig)?, &sig.output);
        **block = parse_quote!({ ::roost_sdk::__private::call_service(move || #plain #block) });
        sig.output = parse_quote!(-> ::core::result::Result<#success, ::roost_sdk::Declined>);
        has_namesake |= sig.ident == "provider";
    }
    items.extend((!has_namesake).then(|| {
        parse_quote! {
            /// The id of the mod that would answer a call now, if one would.
            pub fn provider() -> ::core::option::Option<::std::string::String> {
                ::roost_sdk::services::provider(#service)
            }
        }
    }));
    Ok(())
}

fn add_provider_trait(items: &mut Vec<Item>, service: &str) -> Result<()> {
    let generated = items.iter().find_map(|item| match item {
        Item::Trait(ItemTrait { ident, items, .. }) if ident == "Guest" => Some(items),
        _ => None,
    });
    let (mut methods, mut forwards) = (Vec::new(), Vec::new());
    for item in generated.ok_or("it has no functions")? {
        let syn::TraitItem::Fn(syn::TraitItemFn { attrs, sig, .. }) = item else { continue };
        let (name, inputs, success) = (&sig.ident, &sig.inputs, success_type(sig)?);
        let arguments = inputs.iter().filter_map(|input| match input {
            syn::FnArg::Typed(input) => Some(&input.pat),
            syn::FnArg::Receiver(_) => None,
        });
        let title = format!("`{name}` of {service}");
        methods.push(
            quote!(#(#attrs)* fn #name(&mut self, #inputs) -> ::roost_sdk::Result<#success>;),
        );
        forwards.push(quote! {
            #sig {
                ::roost_sdk::__private::serve_service(#title, |__mod: &mut __Mod| <__Mod as Provider>::#name(__mod, #(#arguments),*))
            }
        });
    }
    items.push(parse_quote! {
        /// What a mod's struct implements to provide the service.
        pub trait Provider: ::roost_sdk::ServerMod { #(#methods)* }
    });
    items.push(parse_quote! {
        impl<__Mod: Provider> Guest for ::roost_sdk::__private::ServerExports<__Mod> { #(#forwards)* }
    });
    Ok(())
}
