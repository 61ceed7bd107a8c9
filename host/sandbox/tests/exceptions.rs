//! Which of WebAssembly's newer parts a guest may use, and that they are metered.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use roost_sandbox::wasmtime::Engine;
use roost_sandbox::wasmtime::component::{Component, Linker};
use roost_sandbox::{CompileError, Instance, Options, Progress, Sandbox};

/// A component whose export `run` is the function `$run` among `fields`. It imports `$count`.
fn compile(engine: &Engine, fields: &str) -> Result<Component, CompileError> {
    let text = format!(
        r#"(component
            (import "count" (func $count (param "n" u32)))
            (core func $lowered (canon lower (func $count)))
            (core module $m (import "host" "count" (func $count (param i32)))
                {fields} (export "run" (func $run)))
            (core instance $i (instantiate $m (with "host" (instance (export "count" (func $lowered))))))
            (func (export "run") (result u32) (canon lift (core func $i "run"))))"#
    );
    roost_sandbox::compile(engine, &wat::parse_str(text).unwrap())
}

/// The guest, and the last number that it gave to `$count`.
fn start(fields: &str) -> (Instance<(u32,)>, Arc<AtomicU32>) {
    let engine = Engine::new(&roost_sandbox::config()).unwrap();
    let (mut linker, counted) = (Linker::<Sandbox>::new(&engine), Arc::new(AtomicU32::new(0)));
    let shared = counted.clone();
    let count = move |_: roost_sandbox::wasmtime::StoreContextMut<'_, Sandbox>, (n,): (u32,)| {
        shared.store(n, Ordering::Relaxed);
        Ok(())
    };
    linker.root().func_wrap("count", count).unwrap();
    let linked = linker.instantiate_pre(&compile(&engine, fields).unwrap()).unwrap();
    let instance = Instance::new(&engine, Sandbox::new(Options::default()), |store| {
        Box::pin(async move {
            let exports = linked.instantiate_async(&mut *store).await?;
            exports.get_typed_func::<(), (u32,)>(&mut *store, "run")?.call_async(store, ()).await
        })
    });
    (instance, counted)
}

/// SBX-1
#[test]
fn an_exception_is_caught_with_its_payload_and_one_that_is_not_is_a_fault() {
    let throws = "(tag $oops (param i32)) (func $throw (throw $oops (i32.const 42)))";
    let (mut caught, _) = start(&format!(
        "{throws} (func $run (result i32)
            (block (result i32) (try_table (catch $oops 0) (call $throw)) (i32.const 0)))"
    ));
    assert!(matches!(caught.run(10_000_000), Progress::Finished((42,))));

    let (mut uncaught, _) =
        start(&format!("{throws} (func $run (result i32) (call $throw) (i32.const 0))"));
    let Progress::Failed(fault) = uncaught.run(10_000_000) else { panic!("it carried on") };
    assert!(fault.cause.contains("exception"), "{}", fault.cause);
}

/// SBX-1
#[test]
fn a_loop_of_throws_pays_for_each_and_keeps_none() {
    let (mut instance, thrown) = start(
        "(tag $oops (param i32))
         (func $run (result i32) (local $n i32)
            (loop $again
                (drop (block (result i32)
                    (try_table (catch $oops 0) (throw $oops (local.get $n))) (i32.const 0)))
                (local.set $n (i32.add (local.get $n) (i32.const 1)))
                (br_if $again (i32.and (local.get $n) (i32.const 255)))
                (call $count (local.get $n))
                (br $again))
            (i32.const 0))",
    );
    const FUEL: u64 = 100_000_000;
    assert!(matches!(instance.run(FUEL), Progress::Yielded));
    assert!(instance.meter().spent() < FUEL + 2 * roost_sandbox::SLICE);
    // Unwinding takes the host about a microsecond, which is worth 3,000 fuel.
    let thrown = u64::from(thrown.load(Ordering::Relaxed));
    assert!((5_000..FUEL / 3_000).contains(&thrown), "{thrown} throws");
    assert!(instance.meter().memory_bytes() <= 1 << 20);
}

/// SBX-1
#[test]
fn what_cannot_be_metered_is_refused_by_name() {
    let engine = Engine::new(&roost_sandbox::config()).unwrap();
    for (fields, name) in [
        ("(type (struct (field i32)))", "garbage-collected types"),
        ("(type (array i8))", "garbage-collected types"),
        ("(tag (param exnref))", "exceptions that hold references"),
        ("(table 1 exnref)", "tables of exceptions"),
    ] {
        let fields = format!("{fields} (func $run (result i32) (i32.const 0))");
        let refusal = compile(&engine, &fields).err().unwrap().to_string();
        assert!(refusal.starts_with(&format!("uses {name}")), "{refusal}");
    }
}
