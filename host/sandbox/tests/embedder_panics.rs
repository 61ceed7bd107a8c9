//! A panic in the embedder's own import crosses guest frames, which have no unwind tables.

use std::panic::{AssertUnwindSafe, catch_unwind};

use roost_sandbox::wasmtime::component::Linker;
use roost_sandbox::wasmtime::{self, Engine, StoreContextMut};
use roost_sandbox::{Instance, Options, Sandbox};

const CALLS_ITS_IMPORT: &str = r#"(component
    (import "broken" (func $broken))
    (core func $lowered (canon lower (func $broken)))
    (core module $m (import "host" "broken" (func $broken)) (func (export "run") (call $broken)))
    (core instance $i (instantiate $m (with "host" (instance (export "broken" (func $lowered))))))
    (func (export "run") (canon lift (core func $i "run"))))"#;

fn broken(_: StoreContextMut<'_, Sandbox>, (): ()) -> wasmtime::Result<()> {
    panic!("the embedder's bug")
}

#[test]
fn a_panic_in_an_import_reaches_the_caller_of_run() {
    let engine = Engine::new(&roost_sandbox::config()).unwrap();
    let mut linker = Linker::<Sandbox>::new(&engine);
    linker.root().func_wrap("broken", broken).unwrap();
    let wasm = wat::parse_str(CALLS_ITS_IMPORT).unwrap();
    let linked = linker.instantiate_pre(&roost_sandbox::compile(&engine, &wasm).unwrap()).unwrap();
    let mut instance = Instance::new(&engine, Sandbox::new(Options::default()), |store| {
        Box::pin(async move {
            let exports = linked.instantiate_async(&mut *store).await?;
            exports.get_typed_func::<(), ()>(&mut *store, "run")?.call_async(store, ()).await
        })
    });

    let panic = catch_unwind(AssertUnwindSafe(|| instance.run(10_000_000))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"the embedder's bug"));
}
