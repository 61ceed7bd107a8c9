//! Gives each account its first coins, and lets players pay each other, here or away.
//!
//! The coins are the economy's. A handler's writes here and there are one transaction, so an account
//! is opened and paid its coins together or not at all.

mod old_balances;

use roost_sdk::prelude::*;

use self::economy::{Holder, Money};

use_service!("roost:std/economy@0.1.0");

const OPENING_BALANCE: u64 = 100;
const COINS: &str = "coins";
/// In each account's store.
const OPENED: &str = "opened";

#[derive(Default, Serialize, Deserialize)]
struct Bank {}

/// What is mailed. Mail from an earlier version of this mod is text.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Notice {
    Paid { by: String, coins: u64 },
    Text(String),
}

impl ServerMod for Bank {
    fn init(&mut self) -> Result {
        let teller = Entity::spawn("teller", vec3(7.0, 0.8, -9.0), 0.0)?;
        Ok(teller.set_label(Label { offset: Vec3::Y * 1.4, ..Label::from("Bank · Banco") })?)
    }

    fn start(&mut self) -> Result {
        verbs::pure("balance", "", |_: &mut Self, _, player, _| tell_balance(player))?;
        verbs::queued("pay", "", Self::pay)?;
        verbs::operator("audit", "audit: check that the accounts add up", Self::audit)?;
        mail::on_mail(|_: &mut Self, _, player, notice| {
            Ok(match notice {
                Notice::Paid { by, coins } => {
                    player.message(text!("paid-you", name = by, coins = coins))
                }
                Notice::Text(text) => player.tell(&text),
            }?)
        });
        script(old_balances::move_all());
        Ok(())
    }

    fn on_join(&mut self, _: &Context, player: &Player) -> Result {
        player.user().filter(|_| economy::provider().is_some()).map_or(Ok(()), open_account)
    }

    fn on_interact(&mut self, _: &Context, player: &Player, _: Target, _: Hit) -> Result {
        tell_balance(player).or_else(|why| Ok(player.tell(&why.to_string())?))
    }
}

impl Bank {
    fn pay(&mut self, _: &Context, player: &Player, arguments: &str) -> Result {
        let order = arguments.rsplit_once(char::is_whitespace);
        let order = order.and_then(|(name, coins)| Some((name.trim(), coins.parse().ok()?)));
        let Some((name, amount @ 1..)) = order else { return player.decline(text!("pay-usage")) };
        let (payer, payee) = (player.account()?, accounts::named(name)?);
        if payer == payee.id {
            return player.decline(text!("yours-already"));
        }

        [payer, payee.id].into_iter().try_for_each(open_account)?;
        economy::transfer(&wallet(payer), &wallet(payee.id), &coins(amount), "a payment")?;
        mail::send(payee.id, &Notice::Paid { by: player.name(), coins: amount })?;
        let left = economy::balance(&wallet(payer), COINS)?;
        storage::try_commit()?;
        Ok(player.message(text!("you-paid", name = payee.name, coins = amount, left = left))?)
    }

    fn audit(&mut self, _: &Context, operator: Option<&Player>, _: &str) -> Result {
        let (mut holders, mut held, mut last) = (0, 0, None);
        while let page @ [.., end] = &economy::richest(COINS, last.as_ref(), 100)?[..] {
            holders += page.len();
            held += page.iter().map(|standing| standing.balance).sum::<u64>();
            last = Some(end.clone());
        }
        let report = format!("{holders} accounts hold {held} of {} coins", economy::supply(COINS)?);
        // The count is true only if no payment came between its pages.
        storage::try_commit()?;
        info!("{report}");
        Ok(operator.map_or(Ok(()), |operator| operator.tell(&report))?)
    }
}

fn wallet(account: UserId) -> Holder {
    Holder::Account(account.into())
}

fn coins(amount: u64) -> Money {
    Money { amount, currency: COINS.to_owned() }
}

fn open_account(account: UserId) -> Result {
    if storage::account(account).get::<()>(OPENED)?.is_none() {
        let amount = old_balances::take(account)?.unwrap_or(OPENING_BALANCE);
        economy::mint(&wallet(account), &coins(amount), "an opening balance")?;
        storage::account(account).set(OPENED, &())?;
    }
    Ok(())
}

fn tell_balance(player: &Player) -> Result {
    let balance = economy::balance(&wallet(player.account()?), COINS)?;
    Ok(player.message(text!("balance", coins = balance))?)
}

server_mod!(Bank);
