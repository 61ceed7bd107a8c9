//! The findings, as JSON or as text.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

#[derive(Serialize)]
pub struct Verdict {
    /// No mod has an error.
    pub passed: bool,
    pub mods: Vec<ModVerdict>,
}

#[derive(Default, Serialize)]
pub struct ModVerdict {
    pub id: String,
    /// The functions that it imports, by interface.
    pub interfaces: BTreeMap<String, BTreeSet<String>>,
    /// Roles and grants.
    pub needs: Vec<String>,
    /// The powers that it asks for, each with what it would let the mod do.
    pub wants: Vec<String>,
    /// The services that it offers, and those that it calls.
    pub provides: Vec<String>,
    pub calls: Vec<String>,
    /// Those that its manifest declares, each with its description.
    pub permissions: Vec<String>,
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
    /// Absent if it did not load.
    pub cost: Option<Cost>,
}

#[derive(Serialize)]
pub struct Cost {
    pub fuel_per_tick: u64,
    pub peak_fuel: u64,
    pub memory_bytes: u64,
    pub handles: usize,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for verdict in &self.mods {
            writeln!(
                f,
                "{}: {}",
                verdict.id,
                if verdict.errors.is_empty() { "ok" } else { "FAILED" }
            )?;
            let short = |interface: &'_ String| {
                interface.rsplit('/').next().unwrap_or(interface).replace("@0.1.0", "")
            };
            let uses = verdict.interfaces.keys().map(short).collect::<Vec<_>>().join(", ");
            let cost = verdict.cost.as_ref().map(
                |Cost { fuel_per_tick, peak_fuel, memory_bytes, handles }| {
                    format!(
                        "{fuel_per_tick} fuel a tick (peak {peak_fuel}), {} KiB, {handles} handles",
                        memory_bytes / 1024
                    )
                },
            );
            let lines = [
                (
                    "uses",
                    Some(&uses).filter(|uses| !uses.is_empty()).into_iter().collect::<Vec<_>>(),
                ),
                ("provides", verdict.provides.iter().collect()),
                ("calls", verdict.calls.iter().collect()),
                ("needs", verdict.needs.iter().collect()),
                ("wants", verdict.wants.iter().collect()),
                ("permission", verdict.permissions.iter().collect()),
                ("cost", cost.iter().collect()),
                ("warning", verdict.warnings.iter().collect()),
                ("error", verdict.errors.iter().collect()),
            ];
            for (label, text) in
                lines.iter().flat_map(|(label, texts)| texts.iter().map(move |text| (label, text)))
            {
                // A finding can quote the mod, which must not drive the terminal.
                writeln!(f, "  {label}: {}", text.replace(char::is_control, " "))?;
            }
        }
        Ok(())
    }
}
