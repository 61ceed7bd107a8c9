//! A stranger's client half. It knows the `ironlark` crate and nothing of Roost.

#[path = "../../protocol.rs"]
mod protocol;

use ironlark::SoundBus;
use ironlark::client::prelude::*;
use protocol::{Guess, Guessed, Notice, Takings};

state! {
    static TICKED: bool = false;
}

struct Keypad;

#[ironlark::hooks("../mod.toml")]
impl ClientMod for Keypad {
    async fn init() {
        Notice::observe(|_, _, notice| async move { ui::set_overlay_text(&notice.text) });
        Takings::observe(|_, _, takings| async move { log::info!("takings {}", takings.coins) });
        Guessed::observe(|_, _, guessed| async move { log::info!("guessed {}", guessed.code) });
    }

    async fn on_tick(_ctx: Context, _dt: f32) {
        if !TICKED.update(|ticked| std::mem::replace(ticked, true)) {
            log::info!("first tick with {} present", session::participants().await.len());
        }
    }

    async fn guess_wrong(_ctx: Context, edge: InputEdge) {
        guess(1, edge).await;
    }

    async fn guess_right(_ctx: Context, edge: InputEdge) {
        guess(42, edge).await;
    }
}

async fn guess(code: u32, edge: InputEdge) {
    if matches!(edge, InputEdge::Released) {
        return ui::set_overlay_text("");
    }
    let raised = signal(&Guessed { code });
    match request(&Guess { code }).await {
        Ok(loot) => ui::set_overlay_text(&format!("{} coins", loot.coins)),
        Err(error) => log::warn!("{:?}: {}", error.kind(), error.message()),
    }
    if let Err(error) = raised.and(audio::play(protocol::sound::Clang, SoundBus::Interface).await) {
        log::error!("unexpected: {}", error.message());
    }
}

ironlark::export_client!(Keypad);
