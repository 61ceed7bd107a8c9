//! A game that embeds Roost. It drives the ticks itself, and offers mods its own weather.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use roost_host::content::{Content, Options};
use roost_host::{Host, HostOptions, Identity, Input, Record, SessionOptions};

/// Plays three seconds with the mods in `folder`, and passes on what happens.
pub fn play(folder: &Path, mut show: impl FnMut(Record)) -> anyhow::Result<()> {
    let rainfall = Arc::new(AtomicU32::new(0));
    let gauge = rainfall.clone();
    let host = Host::new(HostOptions::default().imports(|linker| {
        linker.instance("demo:weather/sky@1.0.0")?.func_wrap("rainfall", move |store, (): ()| {
            // About the nanoseconds that the call takes, so that a loop of them cannot stall a tick.
            store.data().charge(500);
            Ok((gauge.load(Ordering::Relaxed),))
        })
    }))?;

    let mut session =
        host.start(Content::load(folder, &Options::default())?, SessionOptions::default())?;
    let mut inputs = vec![Input::Join { name: "ada".into(), identity: Identity::Guest }];
    for tick in 1..=192 {
        if tick % 64 == 0 {
            rainfall.fetch_add(4, Ordering::Relaxed);
            session.send("demo:weather/sky-events@1.0.0", "on-shower", (4_u32,));
        }
        session.tick(inputs.drain(..)).into_iter().for_each(&mut show);
    }
    session.finish()?.into_iter().for_each(show);
    Ok(())
}
