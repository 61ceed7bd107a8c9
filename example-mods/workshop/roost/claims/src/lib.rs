//! Land claims. The ground is a grid of plots, and each claimed one is a box of one guard, so the
//! mod hears nothing of what happens elsewhere.

use roost_sdk::guards::{Area, Attempt, Guard, Verdict};
use roost_sdk::prelude::*;

provide_service!(Claims, "roost:claims/plots@0.1.0");

const GUARD: &str = "plots";
/// A plot's side, and how far it reaches up and down, in metres.
const SIDE: f32 = 8.0;
const HEIGHT: f32 = 10_000.0;

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Claims {
    plots_each: usize,
}

impl Default for Claims {
    fn default() -> Self {
        Self { plots_each: 4 }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Plot(i32, i32);

/// In the shared store, under its plot's key.
#[derive(Serialize, Deserialize)]
struct Claim {
    plot: Plot,
    owner: UserId,
}

impl Plot {
    fn at(point: Vec3) -> Self {
        Self((point.x / SIDE).floor() as i32, (point.z / SIDE).floor() as i32)
    }

    fn under(player: &Player) -> Result<Self> {
        Ok(Self::at(player.body()?.position()?))
    }

    fn key(self) -> String {
        format!("plot/{}/{}", self.0, self.1)
    }

    fn area(self) -> Area {
        let corner = vec3(self.0 as f32 * SIDE, -HEIGHT, self.1 as f32 * SIDE);
        Area::new(corner, corner + vec3(SIDE, 2.0 * HEIGHT, SIDE))
    }

    fn owner(self) -> Result<Option<UserId>> {
        Ok(storage::shared().get::<Claim>(&self.key())?.map(|claim| claim.owner))
    }
}

impl ServerMod for Claims {
    fn start(&mut self) -> Result {
        *self = settings::get()?;
        Guard::new(GUARD, &["use", "take", "hit"]).only_in_boxes().register(Self::judge)?;
        let claims = storage::shared().range::<Claim>("plot/");
        let areas: Result<Vec<_>> = claims.map(|claim| Ok(claim?.1.plot.area())).collect();
        guards::add_boxes(GUARD, &areas?)?;

        verbs::queued("claim", "", Self::claim)?;
        verbs::queued("unclaim", "", Self::unclaim)?;
        verbs::queued("trust", "", |_: &mut Self, _, player, name| set_trust(player, name, true))?;
        verbs::queued("distrust", "", |_: &mut Self, _, player, name| {
            set_trust(player, name, false)
        })?;
        Ok(())
    }
}

impl Claims {
    fn judge(&mut self, _: &Context, attempt: &Attempt) -> Result<Verdict> {
        let target = attempt.target.as_ref().and_then(|target| target.position);
        for place in target.into_iter().chain(attempt.point) {
            if let Some(owner) = Plot::at(place).owner()?
                && !is_welcome(attempt, owner)?
            {
                let reason = text!("not-welcome", name = name_of(owner));
                let reason =
                    attempt.actor.session.map(|player| player.render(reason)).transpose()?;
                return Ok(Verdict::Deny(reason.unwrap_or("the plot is claimed".into())));
            }
        }
        Ok(Verdict::Allow)
    }

    fn claim(&mut self, _: &Context, player: &Player, _: &str) -> Result {
        let (owner, plot) = (player.account()?, Plot::under(player)?);
        if let Some(holder) = plot.owner()? {
            return player.decline(text!("taken", name = name_of(holder)));
        } else if storage::account(owner).keys("plot/").len() >= self.plots_each {
            return player.decline(text!("too-many", count = self.plots_each));
        }
        storage::shared().set(&plot.key(), &Claim { plot, owner })?;
        storage::account(owner).set(&plot.key(), &())?;
        let (x, z) = (plot.0 as f32 * SIDE, plot.1 as f32 * SIDE);
        player.message(text!(
            "claimed",
            from = format!("{x} {z}"),
            to = format!("{} {}", x + SIDE, z + SIDE)
        ))?;
        Ok(guards::add_boxes(GUARD, &[plot.area()])?)
    }

    fn unclaim(&mut self, _: &Context, player: &Player, _: &str) -> Result {
        let (owner, plot) = (player.account()?, Plot::under(player)?);
        if plot.owner()? != Some(owner) {
            return player.decline(text!("not-yours"));
        }
        storage::shared().delete(&plot.key())?;
        storage::account(owner).delete(&plot.key())?;
        player.message(text!("freed"))?;
        Ok(guards::remove_boxes(GUARD, &[plot.area()])?)
    }
}

impl plots::Provider for Claims {
    fn count(&mut self, account: plots::Uuid) -> Result<u32> {
        Ok(storage::account(account.into()).keys("plot/").len() as u32)
    }
}

fn is_welcome(attempt: &Attempt, owner: UserId) -> Result<bool> {
    let Some(visitor) = attempt.actor.account else { return Ok(false) };
    let is_friend = || storage::account(owner).get::<()>(&format!("friend/{visitor}"));
    Ok(visitor == owner || is_friend()?.is_some() || visitor.may("pass")?)
}

fn set_trust(player: &Player, name: &str, trusts: bool) -> Result {
    if name.is_empty() {
        return player.decline(text!("say-whom"));
    }
    let (friends, friend) = (storage::account(player.account()?), accounts::named(name)?);
    let key = format!("friend/{}", friend.id);
    match trusts {
        true => friends.set(&key, &())?,
        false => friends.delete(&key)?,
    }
    Ok(player.message(text!(if trusts { "trusted" } else { "distrusted" }, name = friend.name))?)
}

fn name_of(account: UserId) -> String {
    accounts::get(account).map_or("someone".to_owned(), |account| account.name)
}

server_mod!(Claims);
