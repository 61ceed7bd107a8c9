//! Homes. `home` takes its fee and then teleports, and needs no care about a guard that says no:
//! the error undoes the fee, though another mod keeps the money.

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
        verbs::queued("sethome", "sethome [NAME]: remember where you stand", Self::set)?;
        verbs::queued("delhome", "delhome [NAME]: forget a home", Self::delete)?;
        verbs::queued("home", &format!("home [NAME]: go there, for {} coins", self.fee), Self::go)?;
        Ok(())
    }
}

impl Homes {
    fn set(&mut self, _: &Context, player: &Player, name: &str) -> Result {
        let (homes, key) = (storage::account(player.account()?), key_for(name)?);
        let (had, limit) = (homes.keys(PREFIX), if player.may("many")? { self.many } else { 1 });
        if !had.contains(&key) && had.len() >= limit {
            decline!(
                "You have all the homes that you may: {}. Move one, or `delhome` it.",
                list(&had)
            );
        }
        homes.set(&key, &player.body()?.position()?)?;
        Ok(player.tell(&format!("Your home `{}` is here.", &key[PREFIX.len()..]))?)
    }

    fn delete(&mut self, _: &Context, player: &Player, name: &str) -> Result {
        find(player, name)?;
        storage::account(player.account()?).delete(&key_for(name)?)?;
        Ok(player.tell("That home is forgotten.")?)
    }

    fn go(&mut self, _: &Context, player: &Player, name: &str) -> Result {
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
        Ok(player.tell(&match storage::try_commit() {
            Ok(()) if amount > 0 => format!("You are home. That was {amount} coins."),
            _ => "You are home.".to_owned(),
        })?)
    }
}

fn key_for(name: &str) -> Result<String> {
    if name.chars().count() > LONGEST_NAME || !name.chars().all(char::is_alphanumeric) {
        decline!("A home's name is one word of up to {LONGEST_NAME} letters and digits.");
    }
    Ok(format!("{PREFIX}{}", if name.is_empty() { "home".into() } else { name.to_lowercase() }))
}

fn list(keys: &[String]) -> String {
    keys.iter().map(|key| &key[PREFIX.len()..]).collect::<Vec<_>>().join(", ")
}

fn find(player: &Player, name: &str) -> Result<Vec3> {
    let homes = storage::account(player.account()?);
    match (homes.get(&key_for(name)?)?, &homes.keys(PREFIX)[..]) {
        (Some(place), _) => Ok(place),
        (None, []) => decline!("You have no home. Make one with `sethome`."),
        (None, had) => decline!("Name one of your homes: {}.", list(had)),
    }
}

server_mod!(Homes);
