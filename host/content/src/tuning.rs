//! `[limits]`: one table that fills both the runtime's limits and the simulation's.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::problem::{Document, Problem};

/// Leaves room to multiply any limit by a mebibyte or a tick rate.
const MAX_VALUE: f64 = 1e12;
/// Limits below which no mod could run at all.
const MINIMUMS: [(&str, f64); 5] = [
    ("memory_mb", 2.0),
    ("fuel_per_second", 1e6),
    ("client_fuel_per_second", 1e6),
    ("init_fuel", 1.0),
    ("call_ticks", 1.0),
];

pub(crate) fn read(
    file: &Document,
    problems: &mut Vec<Problem>,
) -> (crate::Limits, roost_world::Limits) {
    let defaults = [
        serde_json::json!(crate::Limits::default()),
        serde_json::json!(roost_world::Limits::default()),
    ];
    let keys =
        defaults.iter().filter_map(|limits| limits.as_object()).flat_map(|limits| limits.keys());
    let keys: Vec<&str> = keys.map(String::as_str).collect();

    let before = problems.len();
    let written: BTreeMap<Spanned<String>, toml::Value> = table(file, problems);
    for (key, value) in &written {
        problems.extend(file.one_of("a limit", key, &keys).err());
        let least = MINIMUMS
            .iter()
            .find(|(name, _)| name == key.get_ref())
            .map_or(0.0, |(_, least)| *least);
        let number = value.as_float().or(value.as_integer().map(|whole| whole as f64));
        if let Some(number) = number.filter(|number| !(least..=MAX_VALUE).contains(number)) {
            let fix = format!("write a number from {least} to {MAX_VALUE:e}");
            problems.push(file.at(key, format!("`{key}` cannot be {number}"), fix));
        }
    }
    match problems.len() == before {
        true => (table(file, problems), table(file, problems)),
        false => Default::default(),
    }
}

fn table<T: DeserializeOwned + Default>(file: &Document, problems: &mut Vec<Problem>) -> T {
    #[derive(Deserialize)]
    struct Only<T> {
        limits: Option<T>,
    }
    let parsed = file.parse_toml::<Only<T>>().map_err(|problem| problems.push(problem));
    parsed.ok().and_then(|only| only.limits).unwrap_or_default()
}
