//! `verb move FROM TO STEPS [panic]` moves one coin between `a`, `b` and `ground`, and computes for
//! so many steps while it is in neither. `verb books` logs where the coins are.

use std::hint::black_box;

use roost_sdk::prelude::*;

#[derive(Default, Serialize, Deserialize)]
struct Treasurer;

impl ServerMod for Treasurer {
    fn init(&mut self) -> Result {
        if storage::shared().get::<u32>("a")?.is_none() {
            storage::shared().set("a", &90)?;
            (0..10).try_for_each(|_| put("ground"))?;
        }
        Ok(())
    }

    fn start(&mut self) -> Result {
        verbs::operator("move", "", |_: &mut Self, _, _, arguments| {
            let words: Vec<_> = arguments.split(' ').collect();
            if take(words[0])? {
                (0..words[2].parse::<u64>()?).for_each(|step| _ = black_box(step));
                assert!(words.get(3).is_none(), "on purpose");
                put(words[1])?;
                info!("moved {arguments}");
            }
            Ok(())
        })?;
        verbs::operator("books", "", |_: &mut Self, _, _, _| {
            let (a, b, ground) = (purse("a")?, purse("b")?, things::instances().len() as u32);
            info!("a {a}, b {b}, ground {ground}, in all {}", a + b + ground);
            Ok(())
        })?;
        Ok(())
    }
}

fn purse(name: &str) -> Result<u32> {
    Ok(storage::shared().get(name)?.unwrap_or(0))
}

/// False if there is no coin to take.
fn take(from: &str) -> Result<bool> {
    if from == "ground" {
        let coin = things::instances().first().and_then(|coin| Entity::by_key(coin.key));
        return Ok(coin.map(Entity::despawn).transpose()?.is_some());
    }
    let Some(rest) = purse(from)?.checked_sub(1) else { return Ok(false) };
    storage::shared().set(from, &rest).map(|()| true)
}

fn put(to: &str) -> Result {
    match to {
        "ground" => Ok(Entity::spawn("coin", vec3(0.0, 3.0, 0.0), 0.0).map(drop)?),
        _ => storage::shared().set(to, &(purse(to)? + 1)),
    }
}

server_mod!(Treasurer);
