//! As much WASI as a standard library needs, with nothing real behind it: no files, network or
//! environment, clocks that follow the tick, and random bytes that follow the seed.

use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use bytes::Bytes;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use wasmtime::StoreContextMut;
use wasmtime::component::{HasSelf, Linker, Resource};
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::bindings::clocks::monotonic_clock;
use wasmtime_wasi::p2::bindings::io::poll;
use wasmtime_wasi::p2::{DynPollable, OutputStream, Pollable, StreamResult, subscribe};
use wasmtime_wasi::{HostWallClock, WasiCtx, WasiCtxView, WasiView};

use super::{Guest, Meter, price};
use crate::Level;
use crate::state::{HalfId, SharedGame};

/// The most random bytes for one call. The call has a flat price, so it must stay short.
const RANDOM_BYTES: u64 = 65_536;
/// The most bytes for one write to standard output or error.
const WRITE_BYTES: usize = 65_536;
/// The version under which wasmtime-wasi defines its interfaces. Ours must replace those.
const POLL_INTERFACE: &str = "wasi:io/poll@0.2.12";

pub(crate) fn add_wasi_to_linker(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    wasmtime_wasi::p2::add_to_linker_async(linker)?;
    linker.allow_shadowing(true);
    // The library's sleep uses tokio's timer whatever clock it is given.
    monotonic_clock::add_to_linker::<Guest, HasSelf<Guest>>(linker, |guest| guest)?;
    linker.instance(POLL_INTERFACE)?.func_wrap_async("poll", priced_poll)?;
    linker.allow_shadowing(false);
    Ok(())
}

type Polled<'a> = Box<dyn Future<Output = wasmtime::Result<(Vec<u32>,)>> + Send + 'a>;

/// The one WASI call whose work the guest can make as long as it likes.
fn priced_poll(
    mut store: StoreContextMut<'_, Guest>,
    (pollables,): (Vec<Resource<DynPollable>>,),
) -> Polled<'_> {
    Box::new(async move {
        let guest = store.data_mut();
        guest.meter.charge_import(price::each(pollables.len(), price::IMPORT));
        Ok((poll::Host::poll(&mut guest.wasi_table, pollables).await?,))
    })
}

pub(super) fn context(game: &SharedGame, half: HalfId, meter: &Arc<Meter>, seed: u64) -> WasiCtx {
    let output = |level| Output { game: game.clone(), half, meter: meter.clone(), level };
    let mut seeds = ChaCha8Rng::seed_from_u64(seed);
    let mut source = || PricedRandom(ChaCha8Rng::seed_from_u64(seeds.next_u64()), meter.clone());
    WasiCtx::builder()
        .stdout(output(Level::Info))
        .stderr(output(Level::Error))
        .wall_clock(TickClock(meter.clone()))
        .secure_random(source())
        .insecure_random(source())
        .insecure_random_seed(u128::from(seeds.next_u64()))
        .max_random_size(RANDOM_BYTES)
        .allow_tcp(false)
        .allow_udp(false)
        .allow_ip_name_lookup(false)
        .build()
}

impl WasiView for Guest {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        self.meter.charge_import(price::IMPORT);
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.wasi_table }
    }
}

struct PricedRandom(ChaCha8Rng, Arc<Meter>);

impl rand::TryRng for PricedRandom {
    type Error = std::convert::Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Self::Error> {
        self.1.charge_import(10);
        Ok(self.0.next_u32())
    }

    fn try_next_u64(&mut self) -> Result<u64, Self::Error> {
        self.1.charge_import(20);
        Ok(self.0.next_u64())
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Self::Error> {
        self.1.charge_import(price::each(bytes.len(), 3));
        self.0.fill_bytes(bytes);
        Ok(())
    }
}

/// The session starts at the Unix epoch, since the real date would differ in a replay.
struct TickClock(Arc<Meter>);

impl HostWallClock for TickClock {
    fn resolution(&self) -> Duration {
        Duration::from_nanos(1)
    }

    fn now(&self) -> Duration {
        Duration::from_nanos(self.0.nanoseconds())
    }
}

impl monotonic_clock::Host for Guest {
    fn now(&mut self) -> wasmtime::Result<u64> {
        Ok(self.meter.nanoseconds())
    }

    fn resolution(&mut self) -> wasmtime::Result<u64> {
        Ok(1)
    }

    fn subscribe_instant(&mut self, when: u64) -> wasmtime::Result<Resource<DynPollable>> {
        self.meter.charge_import(price::IMPORT);
        let alarm = self.wasi_table.push(Alarm { when, meter: self.meter.clone() })?;
        subscribe(&mut self.wasi_table, alarm)
    }

    fn subscribe_duration(&mut self, nanoseconds: u64) -> wasmtime::Result<Resource<DynPollable>> {
        self.subscribe_instant(self.meter.nanoseconds().saturating_add(nanoseconds))
    }
}

struct Alarm {
    when: u64,
    meter: Arc<Meter>,
}

#[async_trait::async_trait]
impl Pollable for Alarm {
    // No waker is kept: the scheduler polls a waiting half once on every tick.
    async fn ready(&mut self) {
        std::future::poll_fn(|_| match self.meter.nanoseconds() >= self.when {
            true => Poll::Ready(()),
            false => {
                self.meter.charge(price::ELEMENT);
                Poll::Pending
            }
        })
        .await;
    }
}

/// Standard output or error, which go to the mod's log a line at a time.
#[derive(Clone)]
struct Output {
    game: SharedGame,
    half: HalfId,
    meter: Arc<Meter>,
    level: Level,
}

impl IsTerminal for Output {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Output {
    // Only WASI 0.3, which is not linked, writes through this one.
    fn async_stream(&self) -> Box<dyn tokio::io::AsyncWrite + Send + Sync> {
        Box::new(tokio::io::sink())
    }

    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }
}

#[async_trait::async_trait]
impl Pollable for Output {
    async fn ready(&mut self) {}
}

impl OutputStream for Output {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        let mut game = self.game.lock();
        game.print(self.half, self.level, &bytes);
        self.meter.charge_import(price::each(bytes.len(), 4) + game.take_work());
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(WRITE_BYTES)
    }
}
