//! The signals and requests that a mod's schema declares. Payloads stay opaque to the host.

mod schema;

use std::collections::BTreeSet;

use prost_reflect::{DynamicMessage, Value};
use serde::{Deserialize, Serialize};

use self::schema::BUILT_IN;
use crate::problem::{Document, Problem};
use crate::source::{Folder, MAX_TEXT_BYTES};

const MAX_NAME_BYTES: usize = 256;

// Field numbers in descriptor.proto, which make up the path of a source position.
const PACKAGE: usize = 2;
const MESSAGE: usize = 4;
const SERVICE: usize = 6;
const METHOD: usize = 2;

/// A declared signal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signal {
    /// The bare name, such as `flag-taken`.
    pub name: String,
    /// Who raises it and who hears it.
    pub audience: Audience,
    /// Only the latest undelivered raise need be kept.
    pub keep_newest: bool,
}

/// Between which halves a signal travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Audience {
    /// From server halves to server halves.
    ServerMods,
    /// Among one player's client halves.
    ClientMods,
    /// From server halves to every player's client halves.
    Clients,
}

#[derive(Default)]
pub(crate) struct Protocol {
    pub signals: Vec<Signal>,
    pub requests: Vec<String>,
}

impl Protocol {
    /// Each declaration in words, which differ if the declarations do.
    fn described(&self) -> BTreeSet<String> {
        let signals = self.signals.iter().map(|Signal { name, audience, keep_newest }| {
            let audience = match audience {
                Audience::ServerMods => "SERVER_MODS",
                Audience::ClientMods => "CLIENT_MODS",
                Audience::Clients => "CLIENTS",
            };
            let keep = if *keep_newest { " that keeps NEWEST" } else { "" };
            format!("the {audience} signal `{name}`{keep}")
        });
        signals.chain(self.requests.iter().map(|name| format!("the request `{name}`"))).collect()
    }
}

/// The contract has `protocol.pb` win. File times do not survive a checkout or an archive, so it
/// counts as stale when it declares something other than its source does.
pub(crate) fn load(
    folder: Folder<'_>,
    workshop: &str,
    id: &str,
    warnings: &mut Vec<Problem>,
) -> Result<Protocol, Problem> {
    let path = folder.join("protocol.pb");
    let Some(bytes) = folder.source.read(&path, 4 * MAX_TEXT_BYTES)? else {
        return Ok(from_source(folder, workshop, id)?.unwrap_or_default());
    };
    let compiled = from_descriptors(&bytes, &path, None, id)?;
    let doubt = match from_source(folder, workshop, id) {
        Ok(source) => source.and_then(|source| difference(&source, &compiled)).map(|difference| {
            let cause = format!("this is used in place of protocol.proto, but {difference}");
            Problem::new(cause, "compile it again, or delete it to use protocol.proto")
                .in_file(&path)
        }),
        Err(fault) => {
            Some(fault.introduced_by("protocol.pb is used unchecked, since its source has a fault"))
        }
    };
    warnings.extend(doubt.map(Problem::warning));
    Ok(compiled)
}

fn difference(source: &Protocol, compiled: &Protocol) -> Option<String> {
    let (source, compiled) = (source.described(), compiled.described());
    let added = source.difference(&compiled).map(|it| format!("lacks {it}"));
    added.chain(compiled.difference(&source).map(|it| format!("still has {it}"))).next()
}

fn from_source(folder: Folder<'_>, workshop: &str, id: &str) -> Result<Option<Protocol>, Problem> {
    let path = folder.join("protocol.proto");
    let Some(text) = folder.source.text(&path)? else { return Ok(None) };
    let bytes = schema::compile(folder.source, workshop, folder.path, &schema_name(id))?;
    from_descriptors(&bytes, &path, Some(text), id).map(Some)
}

/// What a mod's own schema is called in a descriptor set and in an import.
fn schema_name(id: &str) -> String {
    format!("{}/protocol.proto", id.replace(':', "/"))
}

fn from_descriptors(
    bytes: &[u8],
    path: &str,
    text: Option<Document>,
    id: &str,
) -> Result<Protocol, Problem> {
    let own_name = schema_name(id);
    let unusable = |cause: String| {
        Problem::new(cause, "delete protocol.pb, and the host compiles protocol.proto itself")
            .in_file(path)
    };
    // The set is read as data and never linked, so nothing in it is interpreted.
    let layout =
        BUILT_IN.get_message_by_name("google.protobuf.FileDescriptorSet").expect("it is built in");
    let set = DynamicMessage::decode(layout, bytes)
        .map_err(|error| unusable(format!("it is not a descriptor set: {error}")))?;
    let file = messages(&set, "file").find(|file| string(file, "name") == own_name);
    let file = file.ok_or_else(|| unusable(format!("it describes no file named {own_name}")))?;
    Reader { file, text, path, names: BTreeSet::new() }.read(id)
}

struct Reader<'a> {
    file: &'a DynamicMessage,
    text: Option<Document>,
    path: &'a str,
    names: BTreeSet<String>,
}

impl Reader<'_> {
    fn read(mut self, id: &str) -> Result<Protocol, Problem> {
        let (found, wanted) =
            (string(self.file, "package"), format!("mods.{}", id.replace([':', '-'], "_")));
        if found != wanted {
            let cause = format!("the package is `{found}`, which does not match the mod's folder");
            return Err(self.problem(
                &[PACKAGE],
                found,
                cause,
                &format!("write `package {wanted};`"),
            ));
        }
        let mut protocol = Protocol::default();
        for (index, message) in messages(self.file, "message_type").enumerate() {
            protocol.signals.extend(self.signal(message, &[MESSAGE, index])?);
        }
        for (index, service) in messages(self.file, "service").enumerate() {
            let name = string(service, "name");
            if name != "Server" {
                let cause = format!(
                    "`service {name}` cannot be served: only a server half answers requests"
                );
                return Err(self.problem(
                    &[SERVICE, index],
                    name,
                    cause,
                    "put its rpcs in `service Server`",
                ));
            }
            for (rpc, method) in messages(service, "method").enumerate() {
                protocol
                    .requests
                    .push(self.declare(string(method, "name"), &[SERVICE, index, METHOD, rpc])?);
            }
        }
        Ok(protocol)
    }

    fn signal(
        &mut self,
        message: &DynamicMessage,
        at: &[usize],
    ) -> Result<Option<Signal>, Problem> {
        let option = |name: &str| {
            let extension = BUILT_IN.get_extension_by_name(name)?;
            let options = field(message, "options")?
                .as_message()
                .filter(|set| set.has_extension(&extension))?;
            options.get_extension(&extension).as_enum_number()
        };
        let Some(audience) = option("ironlark.signal") else { return Ok(None) };
        let name = string(message, "name");
        let refuse = |cause: &str, fix: &str| {
            Err(self.problem(at, name, format!("the signal `{name}` {cause}"), fix))
        };
        let audience = match audience {
            0 => Audience::ServerMods,
            1 => Audience::ClientMods,
            2 => Audience::Clients,
            _ => {
                return refuse(
                    "has an unknown audience",
                    "use SERVER_MODS, CLIENT_MODS or CLIENTS",
                );
            }
        };
        let keep_newest = match (option("ironlark.transit.keep").unwrap_or(0), audience) {
            (0, _) => false,
            (1, Audience::Clients) => true,
            (1, _) => {
                return refuse(
                    "keeps NEWEST, which is for CLIENTS signals",
                    "remove the `keep` option",
                );
            }
            _ => return refuse("has an unknown `keep`", "use KEEP_ALL or NEWEST"),
        };
        if option("ironlark.transit.order").unwrap_or(0) != 0 {
            return refuse(
                "asks for ANY order, and signals are only delivered in order",
                "remove the `order` option",
            );
        }
        Ok(Some(Signal { name: self.declare(name, at)?, audience, keep_newest }))
    }

    /// Takes a name in the space that signals and requests share: `FlagTaken` is `flag-taken`.
    fn declare(&mut self, written: &str, at: &[usize]) -> Result<String, Problem> {
        let mut name = String::new();
        for c in written.chars() {
            name.extend((c.is_ascii_uppercase() && !name.is_empty()).then_some('-'));
            name.push(c.to_ascii_lowercase());
        }
        let capitalised = written.starts_with(|c: char| c.is_ascii_uppercase());
        let (cause, fix) = if !capitalised || !written.chars().all(|c| c.is_ascii_alphanumeric()) {
            (
                format!("`{written}` cannot name a signal or request"),
                "use letters and digits, starting with a capital",
            )
        } else if name.len() > MAX_NAME_BYTES {
            (
                format!(
                    "this name is {} bytes long, and the limit is {MAX_NAME_BYTES}",
                    name.len()
                ),
                "shorten it",
            )
        } else if !self.names.insert(name.clone()) {
            (
                format!("`{name}` is declared twice, and signals and requests share their names"),
                "rename one",
            )
        } else {
            return Ok(name);
        };
        Err(self.problem(at, written, cause, fix))
    }

    /// A problem that points at `word`, in the declaration that `at` leads to.
    fn problem(&self, at: &[usize], word: &str, cause: String, fix: &str) -> Problem {
        let locate = |text: &Document| {
            let numbers =
                |location, name| list(location, name).filter_map(Value::as_i32).map(|n| n as usize);
            let mut locations =
                messages(field(self.file, "source_code_info")?.as_message()?, "location");
            let line = numbers(
                locations.find(|place| numbers(place, "path").eq(at.iter().copied()))?,
                "span",
            )
            .next()?;
            let line_start: usize = text.text.split_inclusive('\n').take(line).map(str::len).sum();
            let start = line_start + text.text[line_start..].find(word)?;
            Some(text.problem(start..start + word.len(), &cause, fix))
        };
        self.text
            .as_ref()
            .and_then(locate)
            .unwrap_or_else(|| Problem::new(&cause, fix).in_file(self.path))
    }
}

fn field<'a>(message: &'a DynamicMessage, name: &str) -> Option<&'a Value> {
    message.fields().find(|(field, _)| field.name() == name).map(|(_, value)| value)
}

fn string<'a>(message: &'a DynamicMessage, name: &str) -> &'a str {
    field(message, name).and_then(Value::as_str).unwrap_or_default()
}

fn list<'a>(message: &'a DynamicMessage, name: &str) -> std::slice::Iter<'a, Value> {
    field(message, name).and_then(Value::as_list).unwrap_or_default().iter()
}

fn messages<'a>(
    message: &'a DynamicMessage,
    name: &str,
) -> impl Iterator<Item = &'a DynamicMessage> + use<'a> {
    list(message, name).filter_map(Value::as_message)
}
