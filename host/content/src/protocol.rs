//! The signals and requests that a mod's schema declares. Payloads stay opaque to the host.

use std::collections::BTreeSet;

use prost_reflect::{DynamicMessage, Value};
use serde::{Deserialize, Serialize};

use crate::problem::{Document, Problem};
use crate::schema::{self, BUILT_IN};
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

pub(crate) fn load(folder: Folder<'_>, workshop: &str, id: &str) -> Result<Protocol, Problem> {
    let own_name = format!("{}/protocol.proto", id.replace(':', "/"));
    let compiled = folder.join("protocol.pb");
    let (bytes, text) = match folder.source.read(&compiled, 4 * MAX_TEXT_BYTES)? {
        Some(bytes) => (bytes, None),
        None => match folder.source.text(&folder.join("protocol.proto"))? {
            Some(text) => (
                schema::compile(folder.source, workshop, folder.path, &own_name)?.into(),
                Some(text),
            ),
            None => return Ok(Protocol::default()),
        },
    };
    let path = text.as_ref().map_or(compiled, |text| text.path.clone());
    let unusable = |cause: String| {
        Problem::new(cause, "delete protocol.pb, and the host compiles protocol.proto itself")
            .in_file(&path)
    };
    // The set is read as data and never linked, so nothing in it is interpreted.
    let layout =
        BUILT_IN.get_message_by_name("google.protobuf.FileDescriptorSet").expect("it is built in");
    let set = DynamicMessage::decode(layout, &bytes[..])
        .map_err(|error| unusable(format!("it is not a descriptor set: {error}")))?;
    let file = messages(&set, "file").find(|file| string(file, "name") == own_name);
    let file = file.ok_or_else(|| unusable(format!("it describes no file named {own_name}")))?;
    Reader { file, text, path: &path, names: BTreeSet::new() }.read(id)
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
