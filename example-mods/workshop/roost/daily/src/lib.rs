//! A daily reward. It is noted under the account, so neither another persona nor a restart earns a
//! second one, and the note and the coins are one transaction.

use std::time::UNIX_EPOCH;

use roost_sdk::prelude::*;

use self::economy::{Holder, Money};

use_service!("roost:std/economy@0.1.0");

const HOUR: i64 = 60 * 60;
const DAY: i64 = 24 * HOUR;

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Daily {
    reward: u64,
    /// The time zone in which a day begins.
    hours_east_of_utc: i8,
}

impl Default for Daily {
    fn default() -> Self {
        Self { reward: 10, hours_east_of_utc: 0 }
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Visits {
    last_day: Option<i64>,
    days: u32,
}

/// These keys sort by the number of days, so the top ten are the last ten.
fn rank_key(days: u32, account: UserId) -> String {
    format!("rank/{days:010}/{account}")
}

impl ServerMod for Daily {
    fn start(&mut self) -> Result {
        *self = settings::get()?;
        verbs::queued("daily", "", Self::collect)?;
        verbs::pure("top", "", Self::top)?;
        Ok(())
    }
}

impl Daily {
    fn collect(&mut self, _: &Context, player: &Player, _: &str) -> Result {
        let account = player.account()?;
        let now = clock::now().duration_since(UNIX_EPOCH)?.as_secs() as i64
            + i64::from(self.hours_east_of_utc) * HOUR;
        let today = now.div_euclid(DAY);
        let visits: Visits = storage::account(account).get("visits")?.unwrap_or_default();
        if visits.last_day >= Some(today) {
            let hours = ((today + 1) * DAY - now + HOUR - 1) / HOUR;
            return player.decline(text!("too-soon", hours = hours));
        }

        let days = visits.days + 1;
        storage::account(account).set("visits", &Visits { last_day: Some(today), days })?;
        storage::shared().delete(&rank_key(visits.days, account))?;
        storage::shared().set(&rank_key(days, account), &(account, days))?;
        let reward = Money { amount: self.reward, currency: "coins".into() };
        economy::mint(&Holder::Account(account.into()), &reward, "the daily reward")?;
        storage::try_commit()?;
        Ok(player.message(text!("collected", coins = self.reward, days = days))?)
    }

    fn top(&mut self, _: &Context, player: &Player, _: &str) -> Result {
        let ranks = storage::shared().range::<(UserId, u32)>("rank/").descending().take(10);
        let ranks = ranks.collect::<Result<Vec<_>>>()?;
        player.message(text!(if ranks.is_empty() { "nobody" } else { "ranking" }))?;
        for (place, (_, (account, days))) in (1..).zip(ranks) {
            let name = accounts::get(account).map(|account| account.name).unwrap_or_default();
            player.tell(&format!("{place}. {name}: {days}"))?;
        }
        Ok(())
    }
}

server_mod!(Daily);
