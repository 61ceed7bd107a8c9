//! Version 0.1 kept a balance for each persona in the bank's own storage. These move to the economy.

use roost_sdk::prelude::*;

use crate::{economy, open_account};

/// In each persona's store.
const BALANCE: &str = "coins";
const MOVED_PER_TICK: usize = 32;

/// Removes what an account's personas hold, and answers with the sum if any of them had a balance.
pub fn take(account: UserId) -> Result<Option<u64>> {
    let mut sum = None;
    for (persona, _) in accounts::get(account).into_iter().flat_map(|it| it.personas) {
        if let Some(coins) = storage::profile(persona).get::<u64>(BALANCE)? {
            sum = Some(sum.unwrap_or(0) + coins);
            storage::profile(persona).delete(BALANCE)?;
            storage::shared().delete(&format!("account/{persona}"))?;
        }
    }
    Ok(sum)
}

/// Opens the accounts of those who are away too. A bot's coins stay here, since it has no account.
pub async fn move_all() -> Result {
    let mut last = None;
    while economy::provider().is_some() {
        let personas: Vec<_> = storage::profiles(last).take(MOVED_PER_TICK).collect();
        if personas.is_empty() {
            break;
        }
        personas
            .iter()
            .filter_map(|&it| accounts::of_persona(it))
            .try_for_each(|it| open_account(it.id))?;
        if storage::try_commit().is_ok() {
            last = personas.last().copied();
        }
        sleep(Ticks(1)).await?;
    }
    Ok(())
}
