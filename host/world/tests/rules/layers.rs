//! The crate's modules use one another in one direction only.

use std::fs;
use std::path::Path;

/// Each may use those before it. Plain values, which any may use, are left out.
const ORDER: &str = "work context random fair_queues geometry entities physics routes players \
                     timers units cards chat verbs guards actions world";

fn code_in(path: &Path) -> String {
    if path.is_dir() {
        return path.read_dir().unwrap().map(|entry| code_in(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect()
}

#[test]
fn no_module_uses_one_that_is_built_on_it() {
    let order: Vec<_> = ORDER.split_whitespace().collect();
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("src").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let (name, code) = (path.file_stem().unwrap().to_str().unwrap(), code_in(&path));
        if ["lib", "world"].contains(&name) {
            continue;
        }
        let later = order.iter().position(|it| *it == name).map_or(0, |place| place + 1);
        for other in &order[later..] {
            assert!(!code.contains(&format!("crate::{other}::")), "`{name}` uses `{other}`");
        }
        assert!(!code.contains("impl World") && !code.contains("&World"), "`{name}` uses `World`");
    }
}
