//! Homes. `home` takes its fee and then teleports, and needs no care about a guard that says no:
//! the error undoes the fee, though another mod keeps the money.

use roost_sdk::menus::{Choice, Menu};
use roost_sdk::prelude::*;

use self::economy::{Holder, Money};

use_service!("roost:std/economy@0.1.0");

const PREFIX: &str = "home/";
const LONGEST_NAME: usize = 24;

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Homes {
    /// In coins. Without an economy, going home is free.
    fee: u64,
    /// How many homes the permission `many` allows.
    many: usize,
}

impl Default for Homes {
    fn default() -> Self {
        Self { fee: 5, many: 5 }
    }
}

impl ServerMod for Homes {
    fn start(&mut self) -> Result {
        *self = settings::get()?;
        // Their help is in `locales`.
        verbs::queued("sethome", "", Self::set)?;
        verbs::queued("delhome", "", Self::delete)?;
        verbs::queued("home", "", Self::go)?;
        Ok(())
    }
}

impl Homes {
    fn set(&mut self, _: &Context, player: &Player, name: &str) -> Result {
        let (homes, key) = (storage::account(player.account()?), key_for(player, name)?);
        let (had, limit) = (homes.keys(PREFIX), if player.may("many")? { self.many } else { 1 });
        if !had.contains(&key) && had.len() >= limit {
            return player.decline(text!("too-many", homes = list(&had)));
        }
        homes.set(&key, &player.body()?.position()?)?;
        Ok(player.message(text!("home-set", name = &key[PREFIX.len()..]))?)
    }

    fn delete(&mut self, _: &Context, player: &Player, name: &str) -> Result {
        find(player, name)?;
        storage::account(player.account()?).delete(&key_for(player, name)?)?;
        Ok(player.message(text!("home-forgotten"))?)
    }

    fn go(&mut self, _: &Context, player: &Player, name: &str) -> Result {
        let had = storage::account(player.account()?).keys(PREFIX);
        if name.is_empty() && had.len() > 1 && !had.contains(&key_for(player, name)?) {
            let names = had.iter().map(|key| &key[PREFIX.len()..]);
            let menu =
                Menu::choices(text!("which-home"), names.map(|it| Choice::new(it, it.to_owned())));
            return Ok(menu.open(player.session(), |me: &mut Self, context, player, name| {
                me.go(context, player, &name)
            })?);
        }
        let place = find(player, name)?;
        let amount = if economy::provider().is_some() { self.fee } else { 0 };
        if amount > 0 {
            let (wallet, till) =
                (Holder::Account(player.account()?.into()), Holder::Module("roost:homes".into()));
            economy::transfer(
                &wallet,
                &till,
                &Money { amount, currency: "coins".into() },
                "a way home",
            )?;
        }
        player.session().teleport(place)?;
        // They are home now, so a fee that cannot be committed is their luck.
        Ok(player.message(match storage::try_commit() {
            Ok(()) if amount > 0 => text!("home-paid", coins = amount),
            _ => text!("home-reached"),
        })?)
    }
}

fn key_for(player: &Player, name: &str) -> Result<String> {
    if name.chars().count() > LONGEST_NAME || !name.chars().all(char::is_alphanumeric) {
        return player.decline(text!("bad-name", longest = LONGEST_NAME));
    }
    Ok(format!("{PREFIX}{}", if name.is_empty() { "home".into() } else { name.to_lowercase() }))
}

fn list(keys: &[String]) -> String {
    keys.iter().map(|key| &key[PREFIX.len()..]).collect::<Vec<_>>().join(", ")
}

fn find(player: &Player, name: &str) -> Result<Vec3> {
    let homes = storage::account(player.account()?);
    match (homes.get(&key_for(player, name)?)?, &homes.keys(PREFIX)[..]) {
        (Some(place), _) => Ok(place),
        (None, []) => player.decline(text!("no-home")),
        (None, had) => player.decline(text!("name-one", homes = list(had))),
    }
}

server_mod!(Homes);
