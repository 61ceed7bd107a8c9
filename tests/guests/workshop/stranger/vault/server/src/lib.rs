//! A stranger's server half. It knows the `ironlark` crate and nothing of Roost.

#[path = "../../protocol.rs"]
mod protocol;

use std::collections::HashMap;
use std::future::{Future, poll_fn};
use std::pin::pin;
use std::task::Poll;

use ironlark::server::prelude::*;
use ironlark::{Rgba, SessionId, SoundBus, Vec3};
use protocol::archetype::{Gate, Lever, Plate};
use protocol::{Guess, Loot, Notice, Takings, VaultOpened};

const CODE: u32 = 42;

state! {
    static GATE: Option<Entity> = None;
    static PULLS: HashMap<SessionId, u32> = HashMap::new();
    static LAST_VISITOR: Option<Player> = None;
}

struct Vault;

#[ironlark::hooks("../mod.toml")]
impl ServerMod for Vault {
    async fn init() {
        Guess::respond(|_, player, guess| async move {
            if guess.code != CODE {
                return Err(Refusal::out_of_range("code", 40..=49));
            }
            report(open(player.session()).await);
            Ok(Loot { coins: 7 })
        });
        report(build().await);
    }

    async fn on_join(ctx: Context, player: Player) {
        let name = session::name_of(player.session()).await.unwrap_or_default();
        let caused = ctx.cause().ok().flatten() == Some(Cause::Player(player.session()));
        let (account, company) = (player.user().is_some(), session::participants().await.len());
        log::info!("{name} came: account {account}, own cause {caused}, {company} present");
        report(signal_to(player.session(), &Notice { text: format!("welcome, {name}") }));
        if let Some(earlier) = LAST_VISITOR.update(|last| last.replace(player)) {
            log::info!("a kept player gives {:?}", earlier.body().await.err().map(|e| e.kind()));
        }
    }

    async fn on_leave(_ctx: Context, player: Player, reason: LeaveReason) {
        let pulls = PULLS.update(|pulls| pulls.remove(&player.session())).unwrap_or(0);
        let embodied = player.body().await.is_ok();
        log::info!("left: {reason:?} after {pulls} pulls, embodied {embodied}");
    }

    async fn on_tick(ctx: Context, dt: f32) {
        if ctx.raised_at == ironlark::Tick::new(2) {
            log::info!("a step is {dt}");
            report(survey().await);
        }
    }

    async fn on_interact(ctx: Context, player: Player, target: Target, _: Vec3, distance: f32) {
        PULLS.update(|pulls| *pulls.entry(player.session()).or_default() += 1);
        log::info!("pulled {:?} from {distance:.1}, token {}", target.id, ctx.instance().is_ok());
        if let Some(lever) = &target.entity {
            report(lever.set_base_color(Rgba { r: 0.0, g: 1.0, b: 0.0, a: 1.0 }).await);
        }
        report(open(player.session()).await);
    }

    async fn on_contact(
        _: Context,
        target: Target,
        other: PhysicsObject,
        _: Vec3,
        edge: ContactEdge,
    ) {
        let PhysicsObject::Player(session) = other else { return };
        log::info!("{:?} {edge:?}", target.id);
        if matches!(edge, ContactEdge::Started) {
            let inside = Vec3::new(0.0, 1.0, -20.0);
            report(async { body_of(session).await?.set_translation(inside).await }.await);
        }
    }
}

fn report(outcome: Result<()>) {
    if let Err(error) = outcome {
        log::error!("unexpected: {}", error.message());
    }
}

fn at(x: f32, y: f32, z: f32) -> SpawnPoint {
    SpawnPoint { position: Vec3::new(x, y, z), yaw: 0.0 }
}

async fn build() -> Result<()> {
    // Two imports in flight at once, as a mod that joins futures has them.
    let (lever, plate) =
        both(Entity::spawn(Lever, at(2.0, 1.0, 0.0)), Entity::spawn(Plate, at(0.0, 0.3, -4.0)))
            .await;
    let (lever, plate) = (lever?, plate?);
    lever.set_id("vault/lever").await?;
    lever.set_label("Pull me").await?;
    lever.set_label_through_walls(true).await?;
    plate.set_id("vault/plate").await?;
    let gate = Entity::spawn(Gate, at(0.0, 0.0, -10.0)).await?;
    gate.set_scale(Vec3::new(2.0, 2.0, 2.0)).await?;
    GATE.set(Some(gate));
    Entity::spawn("stranger:vault/archetype/lever", at(9.0, 1.0, 9.0)).await?.despawn().await
}

async fn both<T>(first: impl Future<Output = T>, second: impl Future<Output = T>) -> (T, T) {
    let (mut first, mut second, mut results) = (pin!(first), pin!(second), (None, None));
    poll_fn(|cx| {
        if results.0.is_none()
            && let Poll::Ready(result) = first.as_mut().poll(cx)
        {
            results.0 = Some(result);
        }
        if results.1.is_none()
            && let Poll::Ready(result) = second.as_mut().poll(cx)
        {
            results.1 = Some(result);
        }
        if results.0.is_some() && results.1.is_some() { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
    (results.0.unwrap(), results.1.unwrap())
}

async fn survey() -> Result<()> {
    let label = resolve::component("label")?;
    let (text, fade) = (resolve::field(label, "text")?, resolve::field(label, "fade")?);
    let Some(lever) = Entity::by_id("vault/lever")? else { return Ok(()) };
    lever.set_component(label, [Field { field: fade, value: Value::Number(2.0) }]).await?;
    let values: Vec<_> =
        lever.get_component(label, &[text, fade]).await?.into_iter().map(|it| it.value).collect();
    log::info!("found {}, label {values:?}", find("vault")?.len());

    if let Some(hit) =
        spatial::raycast(Vec3::new(5.0, 1.0, 0.0), Vec3::new(-1.0, 0.0, 0.0), 9.0).await
    {
        log::info!("ray: {:.1} m, known {}", hit.distance, hit.entity.is_some());
    }
    let near = spatial::intersections(Shape::Sphere(0.5), Vec3::new(2.0, 1.5, 0.0), Quat::IDENTITY);
    for object in near.await {
        if let PhysicsObject::Entity(id) = object {
            log::info!("near: {id:?}");
        }
    }

    let kind = |error: Option<Error>| error.map(|error| error.kind());
    log::info!(
        "refusals: {:?} {:?} {:?} {:?}",
        kind(gamemode::spawn().disable_auto().await.err()),
        kind(signal(&Notice { text: "x".repeat(70_000) }).err()),
        kind(resolve::sound("whistle").err()),
        kind(Entity::spawn("dragon", at(0.0, 0.0, 0.0)).await.err()),
    );
    Ok(())
}

async fn open(by: SessionId) -> Result<()> {
    if let Some(gate) = GATE.update(|gate| gate.clone()) {
        let bars = gate.part("frame/bars").await?;
        let height = bars.translation().await?.y + 3.0;
        bars.set_translation(Vec3::new(0.0, height, 0.0)).await?;
        log::info!("the bars are at {}", bars.translation().await?.y);
    }
    audio::play(protocol::sound::Clang, SoundBus::Effects).volume(0.5).await?;
    signal(&Takings { coins: 7 })?;
    signal(&VaultOpened { by: by.into() })
}

ironlark::export_server!(Vault);
