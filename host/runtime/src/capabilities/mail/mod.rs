//! Mail: notes that a mod leaves for itself, to handle when an account's player is next here.
//!
//! Each is an entry that the host keeps in the mod's data, so it is sent and taken in that mod's
//! transactions, and saved and rolled back with its storage.

mod console;
mod inbox;

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use roost_world::ModId;
use uuid::Uuid;

use super::call::{Call, Delivery, Loss, Recipient, lent_player};
use super::exports::{ExportFinder, find_export};
use super::refused::Refused;
use super::{Capability, Core, Ending, Game, Guest};
use crate::Input;
use crate::bindings::wit::{self, Error, mail, mail_events};
use crate::input::ConsoleLine;
use crate::kernel::{Address, HalfId, Participant, Scope, price};
use crate::store::zone::{Outgoing, Row};

/// What a failed delivery counts, and the sum at which its mail is set aside. A second trap
/// quarantines the mod, so there must be no third.
const ERROR: u8 = 1;
const TRAP: u8 = 2;
const TOO_MANY_FAILURES: u8 = 3;
/// How much of one mod's mail leaves a zone on one tick.
const POSTED_PER_TICK: usize = 64;

#[derive(Default)]
pub(crate) struct Mail {
    /// The inboxes of present players that may hold mail.
    watched: BTreeMap<(ModId, Uuid), Watch>,
    /// The place in its inbox of the last mail that left this zone. Places follow the clock.
    last_place: u64,
}

#[derive(Default)]
struct Watch {
    /// Alive while a [`Letter`] waits or is in flight.
    letter: Weak<()>,
    not_before: u64,
}

impl Capability for Mail {
    fn find_exports(&self, finder: &mut ExportFinder<'_>) {
        find_export!(finder, mail_events, "roost:ext/mail-events@0.1.0");
    }

    fn console_lines(&self) -> &'static [ConsoleLine] {
        console::LINES
    }

    fn apply(&mut self, core: &mut Core, input: &Input) -> Option<Result<(), String>> {
        console::apply(self, core, input)
    }

    fn step(&mut self, core: &mut Core) {
        self.watched.retain(|&inbox, watch| watch.post_if_due(core, inbox));
    }

    /// Mail leaves the outbox in the same cut as it enters the inbox.
    fn end_tick(&mut self, core: &mut Core) {
        for module in core.kernel.mod_ids().take_while(|_| core.zone.is_some()).collect::<Vec<_>>()
        {
            for _ in 0..POSTED_PER_TICK {
                let place = (self.last_place + 1).max(core.kernel.wall_clock / 1000);
                let entries = &core.kernel.committed(module).host_storage;
                let Some((address, account, key)) = inbox::oldest_outgoing(entries, place) else {
                    break;
                };
                let (scope, value) =
                    (Scope::Account(account), entries.by_address()[&address].clone());
                let row = Row {
                    module: core.kernel.mod_name(module).to_string(),
                    of_the_host: true,
                    scope,
                    key: key.into(),
                    value,
                };
                core.kernel.amend(module, |data| data.host_storage.delete(&address));
                core.tell_network(Outgoing::Letter { account, row });
                self.last_place = place;
            }
        }
    }

    fn half_starting(&mut self, core: &mut Core, half: HalfId, _: bool) {
        if let (None, module) = (&core.kernel.halves[half].player, core.kernel.halves[half].module)
        {
            self.watch_all(core, module);
        }
    }

    fn player_joined(&mut self, core: &mut Core, who: &Arc<Participant>) {
        let Some(account) = who.account else { return };
        // Mail that is being sent now is committed only later.
        let may_have_mail = |&module: &ModId| {
            has_mail(core, (module, account)) || core.kernel.is_in_a_transaction(module)
        };
        core.kernel
            .mod_ids()
            .filter(may_have_mail)
            .for_each(|module| self.watch((module, account)));
    }
}

fn has_mail(core: &Core, (module, account): (ModId, Uuid)) -> bool {
    inbox::oldest(&core.kernel.committed(module).host_storage, account).is_some()
}

impl Mail {
    pub(super) fn watch(&mut self, inbox: (ModId, Uuid)) {
        self.watched.entry(inbox).or_default();
    }

    fn watch_all(&mut self, core: &Core, module: ModId) {
        let inboxes = core.accounts.present.keys().map(|&account| (module, account));
        inboxes.filter(|&inbox| has_mail(core, inbox)).for_each(|inbox| self.watch(inbox));
    }

    /// After a delivery, which has failed if the mail is still there.
    fn follow_up(
        &mut self,
        core: &mut Core,
        inbox @ (module, account): (ModId, Uuid),
        address: &Address,
        failure: u8,
    ) {
        let watch = self.watched.entry(inbox).or_default();
        watch.letter = Weak::new();
        let Some(failures) = inbox::failures(&core.kernel.committed(module).host_storage, address)
        else {
            watch.post_if_due(core, inbox);
            return;
        };
        watch.not_before = core.kernel.now + core.kernel.ticks_in(1);
        let failures = failures + failure;
        core.kernel.charge(3 * price::STORAGE);
        if failures < TOO_MANY_FAILURES {
            return core.kernel.amend(module, |data| {
                inbox::set_failures(&mut data.host_storage, address, failures)
            });
        }
        core.kernel.amend(module, |data| inbox::set_aside(&mut data.host_storage, address));
        let name = core.accounts.get(account).map_or("", |account| &account.name);
        core.kernel.warn(
            module,
            format!("mail for {name} keeps failing, so it is set aside; `mail` lists it"),
        );
    }
}

impl Watch {
    /// False if the inbox need not be watched any more.
    fn post_if_due(&mut self, core: &mut Core, inbox @ (module, account): (ModId, Uuid)) -> bool {
        let Some(who) = core.accounts.present.get(&account).and_then(|&it| core.participant(it))
        else {
            return false;
        };
        if self.letter.strong_count() > 0
            || core.kernel.now < self.not_before
            || core.check_writable(Scope::Shared).is_err()
        {
            return true;
        } else if !has_mail(core, inbox) {
            return core.kernel.is_in_a_transaction(module);
        }
        let letter = Letter { sign: Arc::default(), who: who.clone(), inbox, taken: None };
        self.letter = Arc::downgrade(&letter.sign);
        core.tell_server(module, Some(who), letter)
    }
}

/// Delivers whichever mail is oldest when it begins.
struct Letter {
    sign: Arc<()>,
    who: Arc<Participant>,
    inbox: (ModId, Uuid),
    taken: Option<(Address, Vec<u8>)>,
}

impl Call for Letter {
    fn handler(&self) -> &'static str {
        "on-mail"
    }

    fn begin(&mut self, core: &mut Core, half: HalfId) -> bool {
        let is_here = core.players.contains_key(&self.who.session);
        let oldest = inbox::oldest(&core.kernel.peek(half).host_storage, self.inbox.1);
        self.taken = oldest
            .filter(|_| is_here)
            .map(|(address, payload)| (address.clone(), payload.to_vec()));
        if let Some((address, _)) = &self.taken {
            core.note_use(self.inbox.1, half);
            core.kernel.take_host_entry(half, address);
        }
        self.taken.is_some()
    }

    fn price(&self) -> u64 {
        4 * price::STORAGE
            + self.taken.as_ref().map_or(0, |(_, payload)| price::each(payload.len(), 3))
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        let ((address, payload), inbox) =
            (self.taken.clone().expect("`begin` took one"), self.inbox);
        let delivery = to.ask(
            |api: &mail_events::Guest, store, ctx| {
                api.call_on_mail(store, ctx, lent_player(), payload)
            },
            move |game, _, _| {
                game.capabilities.mail.follow_up(&mut game.core, inbox, &address, ERROR)
            },
        );
        Box::pin(async move {
            // A build that cannot take mail must not lose it.
            if to.exports.get::<mail_events::Guest>().is_none() {
                to.store.with(|mut store| store.get().answer(|import| import.discard_writes()));
            }
            delivery.await
        })
    }

    fn lost(self: Box<Self>, game: &mut Game, _: HalfId, how: Loss) {
        if let (Loss::InFlight(Ending::Failed), Some((address, _))) = (how, &self.taken) {
            game.capabilities.mail.follow_up(&mut game.core, self.inbox, address, TRAP);
        }
    }
}

impl mail::Host for Guest {
    fn send(&mut self, account: wit::Uuid, payload: Vec<u8>) -> Result<(), Error> {
        self.change("mail.send", 2 * payload.len(), |import| {
            let (account, half) = (account.into(), import.half);
            Refused::check_size(payload.len(), import.limits().mail_bytes)?;
            import.core().accounts.require(account)?;
            import.core().check_writable(Scope::Shared)?;
            import.charge(4 * price::STORAGE);
            let next = match import.core().is_elsewhere(account) {
                true => inbox::next_outgoing,
                false => {
                    import.core().note_use(account, half);
                    inbox::next_entry
                }
            };
            let stamp = import.world().event_id();
            let entries = import.kernel().host_storage(half);
            let (address, value) = next(entries, account, stamp, &payload);
            let growth = entries.growth_with(&address, &value);
            import.check_quota(growth)?;
            import.kernel().host_storage_mut(half).set(address, value);
            import.game.capabilities.mail.watch((import.module, account));
            Ok(())
        })
    }
}
