fn main() {
    // The page is embedded by a macro that cargo cannot see through.
    println!("cargo::rerun-if-changed=web");
}
