//! The operator's line for mail that was set aside.

use super::{Mail, inbox};
use crate::Input;
use crate::capabilities::{Core, quoted};
use crate::input::{ConsoleLine, Words};

/// One line deals with no more, so that it cannot hold up a tick.
const MOST_AT_ONCE: usize = 256;

pub(super) const LINES: &[ConsoleLine] = &[ConsoleLine {
    form: "mail [retry|drop MOD]",
    parse: |words| {
        let line = match ["retry", "drop"].into_iter().find(|verb| words.accept(verb)) {
            Some(verb) => format!("mail {verb} {}", words.word("MOD")?),
            None => "mail".to_owned(),
        };
        Ok(Input::Console { line })
    },
}];

pub(super) fn apply(mail: &mut Mail, core: &mut Core, input: &Input) -> Option<Result<(), String>> {
    let mut words = Words::after_keyword(input, "mail")?;
    let Some((verb, name)) = words.next().zip(words.next()) else {
        list(core);
        return Some(Ok(()));
    };
    Some(core.mod_named(name).map(|module| {
        let aside = inbox::all_set_aside(&core.kernel.committed(module).host_storage);
        // A zone has only the inboxes of those who are in it.
        let aside = aside.filter(|piece| verb == "drop" || !core.is_elsewhere(piece.account));
        let aside: Vec<_> = aside.take(MOST_AT_ONCE).collect();
        core.kernel.amend(module, |data| {
            for piece in &aside {
                match verb {
                    "drop" => data.host_storage.delete(&piece.address),
                    _ => inbox::put_back(&mut data.host_storage, piece),
                }
            }
        });
        mail.watch_all(core, module);
        let done = if verb == "drop" { "deleted" } else { "back in the inbox" };
        let name = core.kernel.mod_name(module);
        core.kernel.answer(format!("mail of {name} {done}: {}", aside.len()));
    }))
}

fn list(core: &mut Core) {
    let (kernel, accounts) = (&core.kernel, &core.accounts);
    let lines = kernel.mod_ids().flat_map(|module| {
        inbox::all_set_aside(&kernel.committed(module).host_storage).map(move |piece| {
            let name = accounts.get(piece.account).map_or("", |account| &account.name);
            let payload = quoted(&piece.payload.escape_ascii().to_string());
            format!("{} has mail set aside for {name}: {payload}", kernel.mod_name(module))
        })
    });
    let lines: Vec<_> = lines.take(MOST_AT_ONCE).collect();
    if lines.is_empty() {
        core.kernel.answer("no mail is set aside".to_owned());
    }
    lines.into_iter().for_each(|line| core.kernel.answer(line));
}
