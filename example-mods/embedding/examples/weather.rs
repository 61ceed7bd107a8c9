//! `cargo run -- build example-mods/embedding`, then `cargo run -p roost-example-embedding --example weather`.

fn main() -> anyhow::Result<()> {
    roost_example_embedding::play(env!("CARGO_MANIFEST_DIR").as_ref(), |record| {
        println!("{record}")
    })
}
