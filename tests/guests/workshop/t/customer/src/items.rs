//! Calls of the inventory.

use roost_sdk::prelude::*;

use self::inventory::{Holder, Kind, Stack};

use_service!("roost:std/inventory@0.1.0");

/// A container's id, or a player's name.
fn holder(name: &str) -> Result<Holder> {
    Ok(if name.contains('/') {
        Holder::Container(name.into())
    } else {
        Holder::Account(accounts::named(name)?.id.into())
    })
}

/// `item` is one of `t:customer`'s kinds, and perhaps `#` and its data.
fn stack(count: &str, item: &str) -> Result<Stack> {
    let (kind, data) = item.split_once('#').unwrap_or((item, ""));
    Ok(Stack { kind: format!("t:customer/{kind}"), count: count.parse()?, data: data.into() })
}

fn written(Stack { kind, count, data }: &Stack) -> String {
    format!("{count} {}#{data}", kind.trim_start_matches("t:customer/"))
        .trim_end_matches('#')
        .into()
}

pub fn ask(words: &[&str]) -> Result<String> {
    match *words {
        ["declare", name, size, damage] => inventory::declare(&Kind {
            name: name.into(),
            stack_size: size.parse()?,
            damage: damage.parse()?,
        })?,
        ["make", name, slots] => drop(inventory::make_container(name, slots.parse()?)?),
        ["add", to, count, item] => inventory::add(&holder(to)?, &stack(count, item)?)?,
        ["remove", from, count, item] => inventory::remove(&holder(from)?, &stack(count, item)?)?,
        ["transfer", from, to, count, item] => {
            inventory::transfer(&holder(from)?, &holder(to)?, &stack(count, item)?)?
        }
        ["drop", from, count, item, x, z] => inventory::drop(
            &holder(from)?,
            &stack(count, item)?,
            vec3(x.parse()?, 0.5, z.parse()?).into(),
        )?,
        ["contents", of] => {
            return Ok(format!(
                "[{}]",
                Vec::from_iter(inventory::contents(&holder(of)?)?.iter().map(written)).join(", ")
            ));
        }
        ["equipped", name] => {
            let equipped = inventory::equipped(accounts::named(name)?.id.into())?;
            return Ok(equipped.map_or("nothing".into(), |it| {
                format!("{} for {}", written(&it.item), it.damage)
            }));
        }
        _ => bail!("{words:?} is no call"),
    }
    Ok("ok".into())
}
