//! Which permissions there are, and who has each.

use std::collections::BTreeSet;

use roost_world::{ModVerb, SessionId, VerbKind};
use uuid::Uuid;

use crate::capabilities::moderation::SERVER_FORMS;
use crate::capabilities::{Core, quoted};
use crate::content::Role;
use crate::input::keyword;

/// Someone, as far as permissions go.
#[derive(Clone, Default)]
pub(super) struct Holder {
    pub(super) is_operator: bool,
    /// Those that they were given and still have.
    pub(super) roles: Vec<String>,
}

/// The entry of a role's that decides a permission.
pub(super) struct Entry<'a> {
    pub(super) role: &'a str,
    pub(super) text: &'a str,
    pub(super) allows: bool,
}

/// How specific an entry is, if it matches the permission.
pub(super) fn fit(entry: &str, permission: &str) -> Option<usize> {
    match entry.strip_suffix('*') {
        Some(start) => permission.starts_with(start).then_some(start.len()),
        None => (entry == permission).then_some(usize::MAX),
    }
}

impl Core {
    pub(super) fn holder_of_account(&self, id: Uuid) -> Holder {
        self.holder_at(id, self.wall_time())
    }

    /// With the roles that will last beyond a time.
    pub(super) fn holder_at(&self, id: Uuid, time: u64) -> Holder {
        let Some(account) = self.accounts.get(id) else { return Holder::default() };
        let lasting = account.roles.iter().filter(|(_, end)| end.is_none_or(|end| end > time));
        Holder {
            is_operator: account.is_operator,
            roles: lasting.map(|(role, _)| role.clone()).collect(),
        }
    }

    pub(super) fn holder(&self, player: SessionId) -> Holder {
        let account = self.players.get(&player).and_then(|player| player.who.account);
        account.map(|id| self.holder_of_account(id)).unwrap_or_default()
    }

    /// The entries of these roles, and of all that they inherit.
    pub(super) fn entries<'a>(
        &'a self,
        roles: impl IntoIterator<Item = &'a str>,
    ) -> impl Iterator<Item = Entry<'a>> {
        let all = &self.kernel.config.roles;
        let lineage = |name: &'a str| {
            all.get(name).into_iter().flat_map(|it| &it.inherits).map(String::as_str).chain([name])
        };
        let names: BTreeSet<&str> = roles.into_iter().flat_map(lineage).collect();
        names.into_iter().filter_map(|name| Some((name, all.get(name)?))).flat_map(
            |(role, lists)| {
                let listed = move |list: &'a BTreeSet<String>, allows| {
                    list.iter().map(move |text| Entry { role, text, allows })
                };
                listed(&lists.allow, true).chain(listed(&lists.deny, false))
            },
        )
    }

    /// The most specific of these roles' entries, and of equals a denial.
    pub(super) fn best_entry<'a>(
        &'a self,
        roles: impl IntoIterator<Item = &'a str>,
        permission: &str,
    ) -> Option<Entry<'a>> {
        let matching =
            self.entries(roles).filter_map(|entry| Some((fit(entry.text, permission)?, entry)));
        matching.max_by_key(|(fit, entry)| (*fit, !entry.allows)).map(|(_, entry)| entry)
    }

    pub(super) fn deciding_entry<'a>(
        &'a self,
        holder: &'a Holder,
        permission: &str,
    ) -> Option<Entry<'a>> {
        self.best_entry(holder.roles.iter().map(String::as_str).chain([Role::EVERYONE]), permission)
    }

    /// One that does not exist is had only through an entry.
    pub(super) fn has(&self, holder: &Holder, permission: &str) -> bool {
        let entry = || self.deciding_entry(holder, permission).map(|entry| entry.allows);
        holder.is_operator || entry().or_else(|| self.default_of(permission)).unwrap_or(false)
    }

    pub(super) fn all_console_forms(&self) -> impl Iterator<Item = &'static str> {
        self.console_forms.iter().chain(&SERVER_FORMS).copied()
    }

    /// Whether players have a permission where no role says. `None` if there is no such permission.
    fn default_of(&self, permission: &str) -> Option<bool> {
        if let Some(word) = permission.strip_prefix("console.") {
            return self
                .all_console_forms()
                .any(|form| keyword(form) == word)
                .then_some(word == "help");
        }
        let (owner, name) = permission.split_once('/')?;
        let module = self.kernel.mod_with_id(owner)?;
        let declared = self.kernel.content(module).permissions.get(name).map(|it| it.default);
        declared.or_else(|| Some(self.world.mod_verb(permission)?.kind != VerbKind::Operator))
    }

    pub(super) fn permission_for(&self, verb: &ModVerb) -> String {
        format!("{}/{}", self.kernel.mod_name(verb.of), verb.name)
    }

    /// Every permission that there is now. A verb's exists while the verb does.
    pub(super) fn permissions(&self) -> BTreeSet<String> {
        let console = self.all_console_forms().map(|form| format!("console.{}", keyword(form)));
        let declared = self.kernel.mod_ids().map(|id| self.kernel.content(id)).flat_map(|module| {
            module.permissions.keys().map(move |name| format!("{}/{name}", module.id))
        });
        console
            .chain(declared)
            .chain(self.world.verbs().map(|verb| self.permission_for(verb)))
            .collect()
    }

    /// The error has the nearest name.
    pub(super) fn check_permission_exists(&self, permission: &str) -> Result<(), String> {
        match self.default_of(permission) {
            Some(_) => Ok(()),
            None => Err(format!(
                "{} is not a permission; {}",
                quoted(permission),
                nearest(permission, &self.permissions())
            )),
        }
    }

    /// A permission that one of `roles` allows and `holder` lacks. With `or_denies`, one that they deny too.
    pub(super) fn beyond(
        &self,
        holder: &Holder,
        roles: &[String],
        or_denies: bool,
    ) -> Option<String> {
        // An entry with a `*` stands for the permissions that mods have yet to add.
        let entries = self.entries(self.kernel.config.roles.keys().map(String::as_str));
        let mut candidates =
            self.permissions().into_iter().chain(entries.map(|it| it.text.to_owned()));
        candidates.find(|permission| {
            let entry = self
                .best_entry(roles.iter().map(String::as_str).chain([Role::EVERYONE]), permission);
            entry.is_some_and(|entry| entry.role != Role::EVERYONE && (entry.allows || or_denies))
                && !self.has(holder, permission)
        })
    }
}

pub(super) fn nearest(name: &str, permissions: &BTreeSet<String>) -> String {
    let typed: String = name.chars().take(128).collect();
    let best = permissions.iter().min_by_key(|it| {
        // People leave out the mod or `console.`.
        let bare = it.rsplit(['/', '.']).next().unwrap_or(it);
        strsim::damerau_levenshtein(&typed, it).min(strsim::damerau_levenshtein(&typed, bare))
    });
    format!("did you mean `{}`?", best.map_or("", String::as_str))
}
