//! `permissions`: asking what someone may do, and giving roles.

use roost_world::{SessionId, name_key};

use super::policy::Holder;
use super::{CHANGES, Change, check_role, console};
use crate::Level;
use crate::bindings::wit::permissions::{self, Subject};
use crate::bindings::wit::{Error, Uuid};
use crate::capabilities::Guest;
use crate::capabilities::import::Import;
use crate::capabilities::refused::{Code, Refused};
use crate::content::Power;
use crate::kernel::price;

/// Comparing a permission with one entry of a role, and with one other name to find the nearest.
const PRICE_OF_AN_ENTRY: u64 = 30;
const PRICE_OF_A_GUESS: u64 = 20_000;

impl Import<'_> {
    fn holder(&mut self, subject: Subject) -> Holder {
        self.charge(price::STORAGE / 2);
        match subject {
            Subject::Session(session) => self.core().holder(SessionId(session)),
            Subject::Account(id) => self.core().holder_of_account(id.into()),
        }
    }

    fn change_role(&mut self, account: Uuid, role: &str, change: Change) -> Result<(), Refused> {
        self.check_power(Power::Roles)?;
        let (core, id) = (&mut self.game.core, account.into());
        check_role(core, role).map_err(|why| Code::Unresolved.because(why))?;
        let name = &core.accounts.require(id)?.name;
        let text = match change {
            Change::Give { until } => {
                format!("gives {name} the role {}", console::describe(role, until))
            }
            Change::Take => format!("takes the role {role} from {name}"),
        };
        // No change goes unlogged, so the log's budget is the limit on their rate.
        if !core.kernel.take_log_bytes(self.module, role) {
            return Err(Code::Overloaded
                .because("this mod has used up its share of the log; change roles less often"));
        }
        core.kernel.note(Level::Info, Some(self.module), text);
        core.kernel.charge(2 * price::STORAGE);
        self.game.capabilities.roles.change(core, id, role, change);
        Ok(())
    }
}

impl permissions::Host for Guest {
    fn has(&mut self, subject: Subject, permission: String) -> Result<bool, Error> {
        self.judge("permissions.has", |import| {
            import.charge(price::bytes(permission.len()));
            Refused::check_size(permission.len(), import.limits().line_bytes)?;
            let permission = match name_key(&permission) {
                whole if whole.contains(['/', '.']) => whole,
                own => format!("{}/{own}", import.game.core.kernel.mod_name(import.module)),
            };
            let holder = import.holder(subject);
            let core = import.core();
            let entries =
                core.kernel.config.roles.values().map(|role| role.allow.len() + role.deny.len());
            core.kernel.charge(price::each(
                entries.sum::<usize>() + core.kernel.mod_ids().count(),
                PRICE_OF_AN_ENTRY,
            ));
            if let Err(why) = core.check_permission_exists(&permission) {
                core.kernel.charge(price::each(core.permissions().len(), PRICE_OF_A_GUESS));
                return Err(Code::Unresolved
                    .because(format!("{why} A mod declares its own under [roost.permissions]")));
            }
            Ok(core.has(&holder, &permission))
        })
    }

    fn roles(&mut self, subject: Subject) -> Vec<String> {
        self.answer(|import| {
            let roles = import.holder(subject).roles;
            import.charge(price::each(roles.len(), price::TEXT));
            roles
        })
    }

    fn watch(&mut self) {
        Guest::watch(self, CHANGES);
    }

    fn give_role(&mut self, account: Uuid, role: String, until: Option<u64>) -> Result<(), Error> {
        self.change("permissions.give-role", role.len(), |import| {
            import.change_role(account, &role, Change::Give { until })
        })
    }

    fn take_role(&mut self, account: Uuid, role: String) -> Result<(), Error> {
        self.change("permissions.take-role", role.len(), |import| {
            import.change_role(account, &role, Change::Take)
        })
    }
}
