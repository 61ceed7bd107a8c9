//! The parts of the manual that repeat the code.

use std::fs;

use roost_tests::guests::repository;

#[test]
fn every_limit_is_in_the_manual_with_its_default() {
    let page = fs::read_to_string(repository().join("docs/limits.md")).unwrap();
    let limits = [
        serde_json::to_string(&roost_host::Limits::default()),
        serde_json::to_string(&roost_host::world::Limits::default()),
    ];
    for table in limits {
        let table: serde_json::Map<_, _> = serde_json::from_str(&table.unwrap()).unwrap();
        for (key, default) in table {
            let row = page.lines().find_map(|line| line.strip_prefix(&format!("| `{key}` | ")));
            let stated = row
                .unwrap_or_else(|| panic!("{key} is not in docs/limits.md"))
                .split(" |")
                .next()
                .unwrap();
            assert_eq!(stated.replace(',', "").parse().ok(), default.as_f64(), "{key}");
        }
    }
}

#[test]
fn every_link_between_pages_leads_to_a_file() {
    let pages = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in pages
        .chain([repository().join("README.md")])
        .filter(|page| page.extension().is_some_and(|it| it == "md"))
    {
        let text = fs::read_to_string(&page).unwrap();
        let targets = text.split("](").skip(1).map(|link| link.split([')', '#']).next().unwrap());
        for target in targets.filter(|target| !target.is_empty() && !target.starts_with("http")) {
            assert!(
                page.with_file_name("").join(target).exists(),
                "{} links to {target}",
                page.display()
            );
        }
    }
}
