//! The operator's `[roles]`, and the permissions that a manifest declares.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use toml::Spanned;

use crate::problem::{Document, Problem};
use crate::syntax::suggest;

const MAX_ROLES: usize = 256;
const MAX_ENTRIES: usize = 1024;
const MAX_PERMISSIONS: usize = 256;

/// A set of permissions that the operator can give to an account.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Role {
    /// Its own entries, in lower case: a permission, or the start of some and then `*`.
    pub allow: BTreeSet<String>,
    /// Likewise.
    pub deny: BTreeSet<String>,
    /// Every role that it inherits, directly or through others.
    pub inherits: BTreeSet<String>,
}

impl Role {
    /// The role that all players have.
    pub const EVERYONE: &str = "everyone";
}

/// A permission of a mod's that is no verb. Its whole name is `author:mod/name`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Permission {
    /// What it lets a player do.
    pub description: String,
    /// Whether players have it where no role says.
    #[serde(default)]
    pub default: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WrittenRole {
    allow: Vec<Spanned<String>>,
    deny: Vec<Spanned<String>>,
    inherits: Vec<Spanned<String>>,
}

pub(crate) type WrittenRoles = BTreeMap<Spanned<String>, WrittenRole>;

pub(crate) fn read_roles(
    file: &Document,
    written: &WrittenRoles,
) -> Result<BTreeMap<String, Role>, Problem> {
    if let Some(extra) = written.keys().nth(MAX_ROLES) {
        return Err(file.at(extra, format!("there are over {MAX_ROLES} roles"), "remove some"));
    }
    let mut names: Vec<&str> = written.keys().map(|name| name.get_ref().as_str()).collect();
    names.push(Role::EVERYONE);
    let read = |(name, role): (&Spanned<String>, &WrittenRole)| {
        let (allow, deny) = (entries(file, &role.allow)?, entries(file, &role.deny)?);
        let (mut inherits, mut pending) = (BTreeSet::new(), Vec::from_iter(&role.inherits));
        while let Some(parent) = pending.pop() {
            if parent.get_ref() == name.get_ref() {
                let cause = format!("the role `{name}` comes to inherit itself");
                return Err(file.at(parent, cause, "remove it from this list"));
            } else if !names.contains(&parent.get_ref().as_str()) {
                let fix = suggest(parent.get_ref(), &names);
                return Err(file.at(parent, format!("`{parent}` is not a role"), fix));
            } else if inherits.insert(parent.get_ref().clone()) {
                pending.extend(written.get(parent).iter().flat_map(|role| &role.inherits));
            }
        }
        Ok((file.name("a role", name)?, Role { allow, deny, inherits }))
    };
    written.iter().map(read).collect()
}

fn entries(file: &Document, list: &[Spanned<String>]) -> Result<BTreeSet<String>, Problem> {
    if let Some(extra) = list.get(MAX_ENTRIES) {
        let cause = format!("this list has over {MAX_ENTRIES} entries");
        return Err(file.at(extra, cause, "end some with `*`, to stand for many"));
    }
    let entry = |written: &Spanned<String>| {
        let text = roost_world::name_key(written.get_ref().trim());
        match text.strip_suffix('*').unwrap_or(&text).contains('*') {
            true => Err(file.at(
                written,
                format!("`{written}` has a `*` that is not its last character"),
                "write the start of the names and then `*`, as in `console.*` or `kit:homes/*`",
            )),
            false => Ok(text),
        }
    };
    list.iter().map(entry).collect()
}

pub(crate) fn read_permissions(
    file: &Document,
    written: BTreeMap<Spanned<String>, Permission>,
) -> Result<BTreeMap<String, Permission>, Problem> {
    if let Some(extra) = written.keys().nth(MAX_PERMISSIONS) {
        let cause = format!("it declares over {MAX_PERMISSIONS} permissions");
        return Err(file.at(extra, cause, "declare fewer"));
    }
    written.into_iter().map(|(name, it)| Ok((file.name("a permission", &name)?, it))).collect()
}
