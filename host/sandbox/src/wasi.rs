//! As much WASI as a standard library needs, with nothing real behind it: no files, network or
//! environment, clocks that the host sets, and random bytes that follow a seed.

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
use wasmtime_wasi::{HostWallClock, WasiCtx};

use crate::{Meter, Sandbox, Sandboxed, price};

/// The most random bytes for one call. The call has a flat price, so it must stay short.
const RANDOM_BYTES: u64 = 65_536;
/// The most bytes for one write to standard output or error.
const WRITE_BYTES: usize = 65_536;
/// The version under which wasmtime-wasi defines its interfaces. Ours must replace those.
const POLL_INTERFACE: &str = "wasi:io/poll@0.2.12";

/// Where a guest printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// Standard output.
    Output,
    /// Standard error.
    Error,
}

pub(crate) type Print = Arc<dyn Fn(Stream, &[u8]) -> u64 + Send + Sync>;

/// Offers guests WASI 0.2, with no files, network or environment behind it.
pub fn add_wasi_to_linker<T: Sandboxed>(linker: &mut Linker<T>) -> wasmtime::Result<()> {
    wasmtime_wasi::p2::add_to_linker_async(linker)?;
    linker.allow_shadowing(true);
    // The library's sleep uses tokio's timer whatever clock it is given.
    monotonic_clock::add_to_linker::<T, HasSelf<Sandbox>>(linker, T::sandbox)?;
    linker.instance(POLL_INTERFACE)?.func_wrap_async("poll", priced_poll)?;
    linker.allow_shadowing(false);
    Ok(())
}

type Polled<'a> = Box<dyn Future<Output = wasmtime::Result<(Vec<u32>,)>> + Send + 'a>;

/// The one WASI call whose work the guest can make as long as it likes.
fn priced_poll<T: Sandboxed>(
    mut store: StoreContextMut<'_, T>,
    (pollables,): (Vec<Resource<DynPollable>>,),
) -> Polled<'_> {
    Box::new(async move {
        let sandbox = store.data_mut().sandbox();
        sandbox.meter.charge_import(price::each(pollables.len(), price::IMPORT));
        Ok((poll::Host::poll(&mut sandbox.wasi_table, pollables).await?,))
    })
}

pub(crate) fn context(print: &Print, meter: &Arc<Meter>, seed: u64) -> WasiCtx {
    let output = |stream| Output { print: print.clone(), meter: meter.clone(), stream };
    let mut seeds = ChaCha8Rng::seed_from_u64(seed);
    let mut source = || PricedRandom(ChaCha8Rng::seed_from_u64(seeds.next_u64()), meter.clone());
    WasiCtx::builder()
        .stdout(output(Stream::Output))
        .stderr(output(Stream::Error))
        .wall_clock(WallClock(meter.clone()))
        .secure_random(source())
        .insecure_random(source())
        .insecure_random_seed(u128::from(seeds.next_u64()))
        .max_random_size(RANDOM_BYTES)
        .allow_tcp(false)
        .allow_udp(false)
        .allow_ip_name_lookup(false)
        .build()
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

struct WallClock(Arc<Meter>);

impl HostWallClock for WallClock {
    fn resolution(&self) -> Duration {
        Duration::from_nanos(1)
    }

    fn now(&self) -> Duration {
        Duration::from_nanos(self.0.wall_nanoseconds())
    }
}

impl monotonic_clock::Host for Sandbox {
    fn now(&mut self) -> wasmtime::Result<u64> {
        Ok(self.meter.monotonic_nanoseconds())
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
        self.subscribe_instant(self.meter.monotonic_nanoseconds().saturating_add(nanoseconds))
    }
}

struct Alarm {
    when: u64,
    meter: Arc<Meter>,
}

#[async_trait::async_trait]
impl Pollable for Alarm {
    // No waker is kept: whoever moves the clock runs the guest again.
    async fn ready(&mut self) {
        std::future::poll_fn(|_| match self.meter.monotonic_nanoseconds() >= self.when {
            true => Poll::Ready(()),
            false => {
                self.meter.charge(price::ELEMENT);
                Poll::Pending
            }
        })
        .await;
    }
}

/// Standard output or error.
#[derive(Clone)]
struct Output {
    print: Print,
    meter: Arc<Meter>,
    stream: Stream,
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
        let work = (self.print)(self.stream, &bytes);
        self.meter.charge_import(price::each(bytes.len(), 4).saturating_add(work));
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(WRITE_BYTES)
    }
}
