//! A mod's server or client half: the hooks that it lists, and its component.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::{self, value::MapAccessDeserializer};
use toml::Spanned;

use crate::control::{Control, UnknownControl};
use crate::problem::{Document, Problem};
use crate::source::{Folder, MAX_COMPONENT_BYTES};
use crate::syntax::suggest;

/// Where a component is sought when it is not beside `mod.toml`, relative to the mod's folder.
pub const BUILD_FOLDER: &str = "target/wasm32-wasip2/release";

const ENGINE_HOOKS: [(&str, Hook); 5] = [
    ("on_join", Hook::Join),
    ("on_leave", Hook::Leave),
    ("on_tick", Hook::Tick),
    ("on_interact", Hook::Interact),
    ("on_contact", Hook::Contact),
];

/// Handlers that a half gets without asking.
const UNLISTED_HOOKS: [&str; 3] = ["init", "on_signal", "on_request"];

/// One component of a mod. Its bytes have not been looked at yet.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Half {
    /// The component's path, relative to the content folder.
    pub file: String,
    /// The component.
    pub bytes: Arc<[u8]>,
    /// The engine hooks that the manifest lists.
    pub hooks: BTreeSet<Hook>,
    /// A client half's input hooks.
    pub inputs: Vec<InputHook>,
}

impl Half {
    /// Whether it gets `on-tick`.
    pub fn ticks(&self) -> bool {
        self.hooks.contains(&Hook::Tick)
    }

    /// Whether it gets `on-join` and `on-leave`. Listing either brings both.
    pub fn hears_arrivals(&self) -> bool {
        self.hooks.contains(&Hook::Join) || self.hooks.contains(&Hook::Leave)
    }
}

impl fmt::Debug for Half {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut half = f.debug_struct("Half");
        half.field("file", &self.file)
            .field("hooks", &self.hooks)
            .field("inputs", &self.inputs)
            .finish_non_exhaustive()
    }
}

/// An engine hook that a manifest can list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Hook {
    /// `on_join`
    Join,
    /// `on_leave`
    Leave,
    /// `on_tick`
    Tick,
    /// `on_interact`
    Interact,
    /// `on_contact`
    Contact,
}

/// An input that a client half names and binds to controls.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputHook {
    /// The `hook-id` that the guest has compiled in: its place among the half's input hooks.
    pub index: u32,
    /// Its name in the manifest.
    pub name: String,
    /// The controls that fire it.
    pub bindings: Vec<Control>,
    /// The operator has switched it off.
    pub disabled: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Realm {
    Server,
    Client,
}

impl fmt::Display for Realm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Server { "server" } else { "client" })
    }
}

/// `[declares.server]` or `[declares.client]`, as written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Section {
    #[serde(default)]
    hooks: Vec<Spanned<Entry>>,
}

enum Entry {
    Engine(String),
    Input(InputEntry),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct InputEntry {
    name: Spanned<String>,
    default_bindings: Vec<Spanned<String>>,
}

// An untagged enum would lose the positions, and say only that nothing matched.
impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Entry;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a hook's name, or a table with `name` and `default-bindings`")
            }

            fn visit_str<E>(self, name: &str) -> Result<Entry, E> {
                Ok(Entry::Engine(name.to_owned()))
            }

            fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Entry, A::Error> {
                InputEntry::deserialize(MapAccessDeserializer::new(table)).map(Entry::Input)
            }
        }
        deserializer.deserialize_any(Visitor)
    }
}

/// A checked [`Section`].
#[derive(Clone, Default)]
pub(crate) struct Listed {
    pub hooks: BTreeSet<Hook>,
    pub inputs: Vec<InputHook>,
}

impl Section {
    pub fn check(&self, file: &Document, realm: Realm) -> Result<Listed, Problem> {
        let mut listed = Listed::default();
        let mut names = BTreeSet::new();
        for entry in &self.hooks {
            let name = match entry.get_ref() {
                Entry::Engine(name) => {
                    listed.hooks.insert(
                        engine_hook(name, realm)
                            .map_err(|(cause, fix)| file.at(entry, cause, fix))?,
                    );
                    name
                }
                Entry::Input(_) if realm == Realm::Server => {
                    return Err(file.at(
                        entry,
                        "a server half has no input hooks",
                        "move it to [declares.client]",
                    ));
                }
                Entry::Input(input) => {
                    listed.inputs.push(input.check(file, listed.inputs.len() as u32)?);
                    input.name.get_ref()
                }
            };
            if !names.insert(name) {
                return Err(file.at(
                    entry,
                    format!("the hook `{name}` is listed twice"),
                    "remove one",
                ));
            }
        }
        Ok(listed)
    }
}

fn engine_hook(name: &str, realm: Realm) -> Result<Hook, (String, String)> {
    let offered =
        ENGINE_HOOKS.into_iter().filter(|(_, hook)| realm == Realm::Server || *hook == Hook::Tick);
    if let Some((_, hook)) = offered.clone().find(|(known, _)| *known == name) {
        return Ok(hook);
    }
    let fix = if UNLISTED_HOOKS.contains(&name) {
        "remove it: that handler runs without being listed".to_owned()
    } else if ENGINE_HOOKS.iter().any(|(known, _)| *known == name) {
        "move it to [declares.server]".to_owned()
    } else {
        suggest(name, &offered.map(|(known, _)| known).collect::<Vec<_>>())
    };
    Err((format!("`{name}` is not a hook that a {realm} half can list"), fix))
}

impl InputEntry {
    fn check(&self, file: &Document, index: u32) -> Result<InputHook, Problem> {
        let name = self.name.get_ref();
        let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
        if !name.starts_with(|c: char| c.is_ascii_lowercase()) || !name.chars().all(allowed) {
            let fix = "use lowercase letters, digits and `_`, starting with a letter";
            return Err(file.at(&self.name, format!("`{name}` cannot name an input hook"), fix));
        }
        if ENGINE_HOOKS.iter().any(|(known, _)| known == name)
            || UNLISTED_HOOKS.contains(&name.as_str())
        {
            return Err(file.at(
                &self.name,
                format!("`{name}` is an engine hook"),
                "give the input another name",
            ));
        }
        let parse = |binding: &Spanned<String>| {
            binding
                .get_ref()
                .parse()
                .map_err(|error: UnknownControl| file.at(binding, error.cause(), error.fix()))
        };
        let bindings = self.default_bindings.iter().map(parse).collect::<Result<_, _>>()?;
        Ok(InputHook { index, name: name.clone(), bindings, disabled: false })
    }
}

/// Finds a half's component. One that is declared but absent is reported, and the mod goes on without it.
pub(crate) fn load(
    folder: Folder<'_>,
    mod_name: &str,
    realm: Realm,
    listed: Option<&Listed>,
    problems: &mut Vec<Problem>,
) -> Option<Half> {
    // Cargo writes a `-` in a crate's name as `_`.
    let names = [
        format!("{mod_name}_{realm}.wasm"),
        format!("{}_{realm}.wasm", mod_name.replace('-', "_")),
    ];
    let built = names.each_ref().map(|name| folder.join(&format!("{BUILD_FOLDER}/{name}")));
    let mut places = names.iter().map(|name| folder.join(name)).chain(built.clone());
    let found = places
        .find_map(|path| Some((folder.source.read(&path, MAX_COMPONENT_BYTES).transpose()?, path)));
    let (bytes, file) = match found {
        Some((Ok(bytes), file)) => (bytes, file),
        Some((Err(problem), _)) => {
            problems.push(problem.left_out());
            return None;
        }
        None => {
            let cause = format!(
                "its {realm} half, {}, is neither beside mod.toml nor in {BUILD_FOLDER}/",
                names[0]
            );
            let problem =
                Problem::new(cause, "build it with `roost build`").in_file(folder.path).left_out();
            problems.extend(listed.map(|_| problem));
            return None;
        }
    };

    if let Some(newer) =
        built.iter().find(|path| !built.contains(&file) && folder.source.is_newer(path, &file))
    {
        let cause = format!("this component is used although {newer} is newer");
        problems.push(
            Problem::new(cause, "delete it, or copy the newer one over it")
                .in_file(&file)
                .warning(),
        );
    }
    let Listed { hooks, inputs } = listed.cloned().unwrap_or_else(|| {
        let cause = format!("mod.toml does not declare this {realm} half");
        problems.push(
            Problem::new(cause, format!("add [declares.{realm}] with its hooks"))
                .in_file(&file)
                .warning(),
        );
        Listed {
            hooks: (realm == Realm::Client).then_some(Hook::Tick).into_iter().collect(),
            inputs: Vec::new(),
        }
    });
    Some(Half { file, bytes, hooks, inputs })
}
