//! Runs a stranger's WebAssembly component a little at a time, so that it can stall nothing.
//!
//! Work is counted in *fuel*, a unit of which is about one instruction. An [`Instance`] runs only
//! while it is given fuel, and is suspended in mid-call when that is spent. Its memory is bounded,
//! and its WASI has no files or network, a clock that you set, and random bytes from a seed. So the
//! same fuel gives the same result on every run.
//!
//! This crate knows no WIT world. Here a component of the world
//! `world sums { export sum-to: func(n: u32) -> u64; }` gets a share of fuel in each frame of a game:
//!
//! ```
//! use roost_sandbox::wasmtime::Engine;
//! use roost_sandbox::wasmtime::component::Linker;
//! use roost_sandbox::{Instance, Options, Progress, Sandbox};
//!
//! let wasm = wat::parse_str(
//!     r#"(component
//!         (core module $m (func (export "sum-to") (param $n i32) (result i64) (local $sum i64)
//!             (loop
//!                 (local.set $sum (i64.add (local.get $sum) (i64.extend_i32_u (local.get $n))))
//!                 (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
//!             (local.get $sum)))
//!         (core instance $i (instantiate $m))
//!         (func (export "sum-to") (param "n" u32) (result u64)
//!             (canon lift (core func $i "sum-to"))))"#,
//! )?;
//! let engine = Engine::new(&roost_sandbox::config())?;
//! let mut linker = Linker::<Sandbox>::new(&engine);
//! roost_sandbox::add_wasi_to_linker(&mut linker)?;
//! let linked = linker.instantiate_pre(&roost_sandbox::compile(&engine, &wasm)?)?;
//!
//! let mut instance = Instance::new(&engine, Sandbox::new(Options::default()), |store| {
//!     Box::pin(async move {
//!         let exports = linked.instantiate_async(&mut *store).await?;
//!         let sum_to = exports.get_typed_func::<(u32,), (u64,)>(&mut *store, "sum-to")?;
//!         sum_to.call_async(store, (1_000_000,)).await
//!     })
//! });
//!
//! let mut frames = 1;
//! let (sum,) = loop {
//!     match instance.run(1_000_000) {
//!         Progress::Finished(answer) => break answer,
//!         Progress::Failed(fault) => panic!("{}", fault.cause),
//!         _ => frames += 1,
//!     }
//! };
//! assert_eq!(sum, 500_000_500_000);
//! assert!(frames > 5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Your own imports are added to the linker as usual. Each should [charge](Meter::charge_import) for
//! its work and return at once. To give them data, make the store's type [`Sandboxed`].

#![warn(missing_docs)]

mod chunking;
mod compile;
mod fault;
mod instance;
mod memory;
mod meter;
pub mod price;
mod profile;
mod sandbox;
mod wasi;

pub use compile::{CompileError, compile, config};
pub use fault::Fault;
pub use instance::{Instance, Progress, Task};
pub use meter::{Meter, SLICE};
pub use sandbox::{Options, Sandbox, Sandboxed};
pub use wasi::{Stream, add_wasi_to_linker};
pub use {wasmtime, wasmtime_wasi};
