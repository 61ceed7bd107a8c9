//! A stranger's gamemode. It gives out the bodies itself, and takes one back when the vault opens.

mod protocol {
    ironlark::protocol!("protocol.proto");
}

use ironlark::SessionId;
use ironlark::server::prelude::*;
use protocol::stranger_vault::VaultOpened;

struct Warden;

#[ironlark::hooks("mod.toml")]
impl ServerMod for Warden {
    async fn init() {
        VaultOpened::observe(|_, source, opened| async move {
            let genuine = resolve::source("stranger:vault").ok() == Some(source);
            log::info!("arrest: genuine {genuine}, {:?}", arrest(SessionId::new(opened.by)).await);
        });
        log::info!("auto spawn off: {:?}", gamemode::spawn().disable_auto().await);
    }

    async fn on_join(_ctx: Context, player: Player) {
        log::info!("embodied: {:?}", embody(player.session()).await);
    }
}

async fn embody(player: SessionId) -> Result<()> {
    let Some(point) = map::spawn_points().await.into_iter().next() else { return Ok(()) };
    let body = Entity::spawn("character", point).await?;
    body.control(player).await?;
    body.set_label("suspect").await
}

async fn arrest(player: SessionId) -> Result<()> {
    let body = body_of(player).await?;
    body.release().await?;
    body.despawn().await
}

ironlark::export_server!(Warden);
