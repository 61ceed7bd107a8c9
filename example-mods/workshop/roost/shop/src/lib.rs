//! A shop. The coins are one mod's and the items another's, and a sale is one transaction across both.

use roost_sdk::menus::{Choice, Menu};
use roost_sdk::prelude::*;

use_service!("roost:std/economy@0.1.0");
use_service!("roost:std/inventory@0.1.0");

#[derive(Clone, Copy)]
struct Ware {
    name: &'static str,
    price: u64,
    stack_size: u32,
    damage: u32,
}

const WARES: [Ware; 2] = [
    Ware { name: "apple", price: 2, stack_size: 20, damage: 0 },
    Ware { name: "sword", price: 40, stack_size: 1, damage: 5 },
];

#[derive(Default, Serialize, Deserialize)]
struct Shop {}

impl ServerMod for Shop {
    fn init(&mut self) -> Result {
        let keeper = Entity::spawn("keeper", vec3(3.0, 0.9, -13.0), 0.0)?;
        Ok(keeper.set_label(Label { offset: Vec3::Y * 1.4, ..Label::from("Shop · Tienda") })?)
    }

    fn on_interact(&mut self, _: &Context, player: &Player, keeper: Target, _: Hit) -> Result {
        let wares = WARES.map(|ware| {
            Choice::new(text!(format!("item-{}", ware.name)), ware)
                .detail(text!("price", coins = ware.price))
        });
        let menu = Menu::choices(text!("for-sale"), wares).near(&keeper.entity()?);
        Ok(menu.open(player.session(), Self::sell)?)
    }
}

impl Shop {
    fn sell(&mut self, _: &Context, player: &Player, ware: Ware) -> Result {
        let (buyer, Ware { name, price, stack_size, damage }) = (player.account()?.into(), ware);
        let till = economy::Holder::Module("roost:shop".into());
        let price = economy::Money { amount: price, currency: "coins".into() };
        economy::transfer(&economy::Holder::Account(buyer), &till, &price, name)?;

        inventory::declare(&inventory::Kind { name: name.into(), stack_size, damage })?;
        let item =
            inventory::Stack { kind: format!("roost:shop/{name}"), count: 1, data: "".into() };
        inventory::add(&inventory::Holder::Account(buyer), &item)?; // Full? Then the coins never moved.

        storage::try_commit()?;
        Ok(player.message(text!("sold"))?)
    }
}

server_mod!(Shop);
