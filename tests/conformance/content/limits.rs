//! `[limits]`, its page of the manual and the code that heeds it all name the same limits.

use std::collections::{BTreeMap, BTreeSet};

use roost_tests::guests::repository;
use roost_tests::read_tree;

use super::*;

/// The keys that the configuration accepts, from its answer to one that resembles none.
fn accepted() -> BTreeSet<String> {
    let error = Site::new().with_config("limits.'?' = 1").stops("use one of ");
    let (_, list) = error.split_once("use one of ").unwrap();
    list.split('`').skip(1).step_by(2).map(str::to_owned).collect()
}

/// Each key in a table of `docs/limits.md`, with its default if that is a number.
fn documented() -> BTreeMap<String, Option<f64>> {
    let page = fs::read_to_string(repository().join("docs/limits.md")).unwrap();
    let row = |line: &str| {
        let (key, rest) = line.strip_prefix("| `")?.split_once("` | ")?;
        Some((key.to_owned(), rest.split(" |").next()?.replace(',', "").parse().ok()))
    };
    page.lines().filter_map(row).collect()
}

/// The lines of the whole configuration that differ from the default when a limit is set.
fn changes(key: &str, value: &str) -> Vec<String> {
    let lines = |text: &str| {
        let config = format!("{:#?}", Site::new().with_config(text).load().config);
        config.lines().map(|line| line.trim().replace(".0,", ",")).collect::<Vec<_>>()
    };
    let defaults = lines("");
    let mut changed = lines(&format!("limits.{key} = {value}"));
    changed.retain(|line| !defaults.contains(line));
    changed
}

/// OUR-2
#[test]
fn the_manual_lists_exactly_the_limits_that_can_be_set() {
    let (accepted, documented) = (accepted(), documented().into_keys().collect::<BTreeSet<_>>());
    let unmatched: Vec<_> = accepted.symmetric_difference(&documented).collect();
    assert!(unmatched.is_empty(), "only docs/limits.md or only the host knows {unmatched:?}");
    assert!(accepted.contains("memory_mb"));
}

/// OUR-2, CFG-6
#[test]
fn every_limit_has_its_documented_default_and_takes_another_value() {
    for (key, default) in documented() {
        let Some(default) = default else {
            assert_has(&changes(&key, "{ hit = 1234 }").concat(), &format!("{key}: {{Hit: 1234,"));
            continue;
        };
        assert_eq!(changes(&key, &default.to_string()), [""; 0], "`{key}` is not {default}");
        let other = default.floor() + 1.0;
        assert_eq!(changes(&key, &other.to_string()), [format!("{key}: {other},")]);
    }
}

/// OUR-2
#[test]
fn the_host_reads_every_limit_somewhere() {
    let mut unread = accepted();
    for (path, bytes) in read_tree(&repository().join("host")) {
        let is_product = path.iter().nth(1).is_some_and(|folder| folder == "src");
        if is_product && path.extension() == Some("rs".as_ref()) {
            let source = String::from_utf8(bytes).unwrap();
            let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
            for field in code.flat_map(|line| line.split('.').skip(1)) {
                let end = field.find(|c: char| !c.is_alphanumeric() && c != '_');
                unread.remove(&field[..end.unwrap_or(field.len())]);
            }
        }
    }
    assert!(unread.is_empty(), "no code under host/ reads the fields {unread:?}");
}
