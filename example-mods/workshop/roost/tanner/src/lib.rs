//! A tanner. The pelts go and the coins come in one transaction, or neither does.

use roost_sdk::prelude::*;

use_service!("roost:std/economy@0.1.0");
use_service!("roost:std/inventory@0.1.0");

const PRICE: u64 = 15;

#[derive(Default, Serialize, Deserialize)]
struct Tanner {}

impl ServerMod for Tanner {
    fn init(&mut self) -> Result {
        let tanner = Entity::spawn("tanner", vec3(-5.0, 0.9, 15.0), 0.0)?;
        Ok(tanner.set_label(Label { offset: Vec3::Y * 1.4, ..Label::from("Pelts · Pieles") })?)
    }

    fn on_interact(&mut self, _: &Context, player: &Player, _: Target, _: Hit) -> Result {
        buy_pelts(player).inspect_err(|why| _ = player.tell(&why.to_string()))
    }
}

fn buy_pelts(player: &Player) -> Result {
    let (seller, mut coins) = (player.account()?.into(), 0);
    let bag = inventory::Holder::Account(seller);
    for pelts in inventory::contents(&bag)?.iter().filter(|it| it.kind.ends_with("/pelt")) {
        inventory::remove(&bag, pelts)?;
        coins += PRICE * u64::from(pelts.count);
    }
    if coins == 0 {
        return player.decline(text!("no-pelts", price = PRICE));
    }
    let pay = economy::Money { amount: coins, currency: "coins".into() };
    economy::mint(&economy::Holder::Account(seller), &pay, "pelts")?;
    storage::try_commit()?;
    Ok(player.message(text!("paid", coins = coins))?)
}

server_mod!(Tanner);
