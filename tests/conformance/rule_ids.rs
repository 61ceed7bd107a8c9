//! `docs/rules.md` and the tests that cite it stay in step.

use std::collections::BTreeMap;

use roost_tests::guests::repository;
use roost_tests::read_tree;

fn is_rule_id(word: &str) -> bool {
    word.split_once('-').is_some_and(|(area, number)| {
        let is_area = (2..=3).contains(&area.len()) && area.chars().all(|c| c.is_ascii_uppercase());
        is_area && !["UTF", "SHA"].contains(&area) && number.parse::<u8>().is_ok()
    })
}

fn listed() -> Vec<String> {
    let page = std::fs::read_to_string(repository().join("docs/rules.md")).unwrap();
    let first_cells = page.lines().filter_map(|line| line.split('|').nth(1)).map(str::trim);
    first_cells.filter(|cell| is_rule_id(cell)).map(str::to_owned).collect()
}

/// Each id in a doc comment of a Rust file that has tests, with one such file.
fn cited() -> BTreeMap<String, String> {
    let mut cited = BTreeMap::new();
    for folder in ["tests", "host", "guest-sdk"] {
        for (path, bytes) in read_tree(&repository().join(folder)) {
            let text = String::from_utf8_lossy(&bytes);
            if path.extension() == Some("rs".as_ref()) && text.contains("test]") {
                let comments = text.lines().filter(|line| line.trim_start().starts_with("///"));
                let words = comments
                    .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '-'));
                let file = format!("{folder}/{}", path.display());
                cited.extend(
                    words.filter(|word| is_rule_id(word)).map(|id| (id.to_owned(), file.clone())),
                );
            }
        }
    }
    cited
}

#[test]
fn every_id_that_a_test_cites_is_listed() {
    let (listed, mut unlisted) = (listed(), cited());
    unlisted.retain(|id, _| !listed.contains(id));
    assert!(unlisted.is_empty(), "add these to docs/rules.md, or correct them: {unlisted:#?}");
}

#[test]
fn every_listed_rule_is_cited_by_a_test() {
    let (mut untested, cited) = (listed(), cited());
    untested.retain(|id| !cited.contains_key(id));
    assert!(untested.is_empty(), "no test cites {untested:?}");
}
