//! Coins that belong to a persona, and so outlive the session.
//!
//! A handler's storage writes are one transaction. `pay` credits before it debits, and needs no
//! care about failing halfway: an error undoes both.

use std::collections::{BTreeMap, BTreeSet};

use roost_sdk::prelude::*;

const OPENING_BALANCE: u64 = 100;
const COINS: &str = "coins";
/// In the shared store: every coin ever made.
const ISSUED: &str = "issued";
/// In the shared store, before each profile that has an account.
const ACCOUNT: &str = "account/";

#[derive(Default, Serialize, Deserialize)]
struct Bank {
    /// The personas that each guest has worn. The host deletes their storage when the guest leaves.
    guests: BTreeMap<SessionId, BTreeSet<ProfileId>>,
}

impl ServerMod for Bank {
    fn init(&mut self) -> Result {
        let teller = Entity::spawn("teller", vec3(7.0, 0.8, -9.0), 0.0)?;
        Ok(teller.set_label(Label { offset: Vec3::Y * 1.4, ..Label::from("Bank") })?)
    }

    fn start(&mut self) -> Result {
        verbs::pure("balance", "balance: count your coins", |_: &mut Self, _, player, _| {
            tell_balance(player)
        })?;
        verbs::queued("pay", "pay NAME COINS: hand coins to another player", Self::pay)?;
        verbs::operator("audit", "audit: check that the accounts add up", Self::audit)?;
        Ok(())
    }

    fn on_join(&mut self, _: &Context, player: &Player) -> Result {
        let Some(profile) = player.profile() else { return Ok(()) };
        if player.is_guest() {
            self.guests.insert(player.session(), [profile].into());
        }
        open_account(profile)
    }

    fn on_leave(&mut self, _: &Context, player: &Player, _: LeaveReason) -> Result {
        self.guests.remove(&player.session()).into_iter().flatten().try_for_each(close_account)
    }

    fn on_profile_swapped(&mut self, _: &Context, player: SessionId) -> Result {
        let Some(profile) = player.profile() else { return Ok(()) };
        self.guests.entry(player).and_modify(|worn| _ = worn.insert(profile));
        open_account(profile)
    }

    fn on_interact(&mut self, _: &Context, player: &Player, _: Target, _: Hit) -> Result {
        tell_balance(player)
    }
}

impl Bank {
    fn pay(&mut self, _: &Context, player: &Player, arguments: &str) -> Result {
        let order = arguments.rsplit_once(char::is_whitespace);
        let order = order.and_then(|(name, coins)| Some((name.trim(), coins.parse::<u32>().ok()?)));
        let Some((name, coins @ 1..)) = order else { decline!("Try `pay NAME COINS`.") };
        let Some(payee) = session::find(name) else { decline!("Nobody here is called {name}.") };
        let (Some(from), Some(to)) = (player.profile(), payee.profile()) else {
            decline!("Both of you need a persona to hold coins.");
        };
        if from == to {
            decline!("Those coins are yours already.");
        }

        open_account(to)?;
        storage::profile(to).set(COINS, &(balance(to)? + u64::from(coins)))?;
        let Some(left) = balance(from)?.checked_sub(coins.into()) else {
            decline!("You have only {} coins.", balance(from)?);
        };
        storage::profile(from).set(COINS, &left)?;

        player.tell(&format!("You paid {name} {coins} coins, and have {left}."))?;
        Ok(payee.tell(&format!("{} paid you {coins} coins.", player.name()))?)
    }

    fn audit(&mut self, _: &Context, operator: Option<&Player>, _: &str) -> Result {
        let accounts = storage::shared().keys(ACCOUNT);
        let balances = accounts.iter().map(|key| balance(key[ACCOUNT.len()..].parse()?));
        let (held, issued) = (balances.sum::<Result<u64>>()?, issued()?);
        let report = format!("{} accounts hold {held} of {issued} coins", accounts.len());
        info!("{report}");
        Ok(operator.map_or(Ok(()), |operator| operator.tell(&report))?)
    }
}

fn open_account(profile: ProfileId) -> Result {
    if storage::profile(profile).get::<u64>(COINS)?.is_none() {
        storage::profile(profile).set(COINS, &OPENING_BALANCE)?;
        storage::shared().set(&format!("{ACCOUNT}{profile}"), &())?;
        storage::shared().set(ISSUED, &(issued()? + OPENING_BALANCE))?;
    }
    Ok(())
}

fn close_account(profile: ProfileId) -> Result {
    storage::shared().set(ISSUED, &(issued()? - balance(profile)?))?;
    storage::shared().delete(&format!("{ACCOUNT}{profile}"))?;
    Ok(())
}

fn balance(profile: ProfileId) -> Result<u64> {
    Ok(storage::profile(profile).get(COINS)?.unwrap_or(0))
}

fn issued() -> Result<u64> {
    Ok(storage::shared().get(ISSUED)?.unwrap_or(0))
}

fn tell_balance(player: &Player) -> Result {
    Ok(player.tell(&match player.profile() {
        Some(profile) => format!("You have {} coins.", balance(profile)?),
        None => "You need a persona to hold coins.".to_owned(),
    })?)
}

server_mod!(Bank);
