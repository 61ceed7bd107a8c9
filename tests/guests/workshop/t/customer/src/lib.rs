//! Makes the call of a standard service that its verb `ask` spells out, and logs the answer. With
//! `undo` at the end, its handler then fails. Its scenarios test any provider.

mod items;
mod wounds;

use roost_sdk::prelude::*;

use self::economy::{Holder, Money, Standing};

use_service!("roost:std/economy@0.1.0");

#[derive(Default, Serialize, Deserialize)]
struct Customer {}

impl ServerMod for Customer {
    fn start(&mut self) -> Result {
        Ok(verbs::operator("ask", "", |_: &mut Self, _, _, line| {
            let words: Vec<_> = line.trim_end_matches(" undo").split(' ').collect();
            info!("= {}", ask(&words).unwrap_or_else(|why| why.to_string()));
            if line.ends_with(" undo") {
                decline!("undone");
            }
            Ok(())
        })?)
    }
}

/// A mod's id, or a player's name. An unknown name is an account that does not exist.
fn holder(name: &str) -> Holder {
    let unknown = "00000000-0000-0000-0000-000000000001".parse::<UserId>().expect("it is an id");
    match name.contains(':') {
        true => Holder::Module(name.into()),
        false => Holder::Account(accounts::named(name).map_or(unknown, |it| it.id).into()),
    }
}

fn name_of(holder: &Holder) -> String {
    match holder {
        Holder::Module(id) => id.clone(),
        Holder::Account(id) => accounts::get((*id).into()).map(|it| it.name).unwrap_or_default(),
    }
}

fn ask(words: &[&str]) -> Result<String> {
    let money = |amount: &str, currency: &str| -> Result<_> {
        Ok(Money { amount: amount.parse()?, currency: currency.into() })
    };
    let list = |page: &[Standing]| {
        Vec::from_iter(page.iter().map(|it| format!("{} {}", name_of(&it.holder), it.balance)))
            .join(", ")
    };
    match *words {
        ["mint", to, amount, currency] => {
            economy::mint(&holder(to), &money(amount, currency)?, "")?
        }
        ["burn", from, amount, currency] => {
            economy::burn(&holder(from), &money(amount, currency)?, "")?
        }
        ["transfer", from, to, amount, currency] => {
            economy::transfer(&holder(from), &holder(to), &money(amount, currency)?, "")?
        }
        ["balance", of, currency] => {
            return Ok(economy::balance(&holder(of), currency)?.to_string());
        }
        ["supply", currency] => return Ok(economy::supply(currency)?.to_string()),
        ["history", of, count] => {
            let entries = economy::history(&holder(of), count.parse()?)?.into_iter().map(|it| {
                let other =
                    it.other.map(|other| format!(" {}", name_of(&other))).unwrap_or_default();
                format!(
                    "{}{}{other} by {}",
                    if it.received { '+' } else { '-' },
                    it.money.amount,
                    it.by
                )
            });
            return Ok(Vec::from_iter(entries).join(", "));
        }
        ["richest", currency, count] => {
            let first = economy::richest(currency, None, count.parse()?)?;
            return Ok(format!(
                "{} | {}",
                list(&first),
                list(&economy::richest(currency, first.last(), count.parse()?)?)
            ));
        }
        ["inventory", ref call @ ..] => return items::ask(call),
        ["health", ref call @ ..] => return wounds::ask(call),
        _ => bail!("{words:?} is no call"),
    }
    Ok("ok".into())
}

server_mod!(Customer);
