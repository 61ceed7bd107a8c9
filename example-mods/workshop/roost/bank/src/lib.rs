//! Coins that belong to a persona, and so outlive the session.
//!
//! A handler's storage writes are one transaction. `pay` credits before it debits, and needs no
//! care about failing halfway: an error undoes both.

use roost_sdk::prelude::*;

const OPENING_BALANCE: u64 = 100;
const COINS: &str = "coins";
/// In the shared store: every coin ever made.
const ISSUED: &str = "issued";
/// In the shared store, before each profile that has an account.
const ACCOUNT: &str = "account/";

#[derive(Default, Serialize, Deserialize)]
struct Bank {}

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
        holder(player.session()).map_or(Ok(()), open_account)
    }

    fn on_profile_swapped(&mut self, _: &Context, player: SessionId) -> Result {
        holder(player).map_or(Ok(()), open_account)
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
        let (Some(from), Some(to)) = (holder(player.session()), holder(payee)) else {
            decline!("Both of you need a lasting persona to hold coins.");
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

/// A guest's storage goes when they do, and each of their visits would mint an opening balance.
fn holder(player: SessionId) -> Option<ProfileId> {
    player.profile().filter(|_| !player.is_guest())
}

fn open_account(profile: ProfileId) -> Result {
    if storage::profile(profile).get::<u64>(COINS)?.is_none() {
        storage::profile(profile).set(COINS, &OPENING_BALANCE)?;
        storage::shared().set(&format!("{ACCOUNT}{profile}"), &())?;
        storage::shared().set(ISSUED, &(issued()? + OPENING_BALANCE))?;
    }
    Ok(())
}

fn balance(profile: ProfileId) -> Result<u64> {
    Ok(storage::profile(profile).get(COINS)?.unwrap_or(0))
}

fn issued() -> Result<u64> {
    Ok(storage::shared().get(ISSUED)?.unwrap_or(0))
}

fn tell_balance(player: &Player) -> Result {
    Ok(player.tell(&match holder(player.session()) {
        Some(profile) => format!("You have {} coins.", balance(profile)?),
        None => "You need a lasting persona to hold coins.".to_owned(),
    })?)
}

server_mod!(Bank);
