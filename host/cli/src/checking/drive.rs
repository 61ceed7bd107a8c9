//! Putting mods through what any server would: arrivals of every sort, and use of each archetype.

use std::collections::BTreeSet;

use anyhow::Result;
use roost_host::content::Content;
use roost_host::{Host, ModStatus, Record, Report, Session, SessionOptions, scenario};

/// Enough to tell what a mod keeps for each visit from what it sets up once.
const VISITS: usize = 4;
/// Long enough for the pause after a use to pass.
const SETTLE_TICKS: u32 = 8;

pub struct Run {
    records: Vec<Record>,
    state_hash: u64,
    pub ticks: u64,
    /// Every mod's status after each group of players had come and gone.
    pub after_each_visit: Vec<Vec<ModStatus>>,
}

impl Run {
    pub fn reports_of<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Report> {
        self.records.iter().map(|record| &record.report).filter(move |report| match report {
            Report::Host { module: Some(module), .. }
            | Report::Log { module, .. }
            | Report::Refused { module, .. }
            | Report::Failed { module, .. }
            | Report::Sound { module, .. } => &**module == id,
            _ => false,
        })
    }

    /// All that a mod was seen to do.
    pub fn behaviour_of(&self, id: &str) -> (Vec<String>, u64) {
        // The host tells a player when there was nothing to use, which is not the mod's doing.
        let is_from_a_mod = |report: &&Report| matches!(report, Report::Told { text, .. } if !text.starts_with("Failed `use"));
        let told = self.records.iter().map(|record| &record.report).filter(is_from_a_mod);
        (self.reports_of(id).chain(told).map(ToString::to_string).collect(), self.state_hash)
    }
}

struct Driver {
    session: Session,
    records: Vec<Record>,
}

impl Driver {
    fn play(&mut self, lines: &str) -> Result<()> {
        let inputs = lines.lines().filter_map(|line| scenario::parse_input(line).transpose());
        let mut inputs = inputs.collect::<Result<Vec<_>, _>>()?;
        for _ in 0..SETTLE_TICKS {
            self.records.extend(self.session.tick(inputs.drain(..)));
        }
        Ok(())
    }
}

pub fn drive(host: &Host, content: Content) -> Result<Run> {
    let mut archetypes = Vec::new();
    let mut controls = BTreeSet::new();
    for module in
        content.mods.iter().filter(|module| module.server.is_some() || module.client.is_some())
    {
        archetypes.extend(
            module
                .archetypes
                .iter()
                .map(|archetype| format!("{}/archetype/{}", module.id, archetype.name)),
        );
        controls.extend(
            module
                .client
                .iter()
                .flat_map(|half| &half.inputs)
                .flat_map(|hook| hook.bindings.clone()),
        );
    }
    let mut driver =
        Driver { session: host.start(content, SessionOptions::default())?, records: Vec::new() };
    let mut after_each_visit = Vec::new();
    for _ in 0..VISITS {
        driver.play("join ada\njoin bot rob\njoin guest gil\njoin bodiless\ndespawn bodiless\njoin brief\nleave brief")?;
        for control in &controls {
            driver.play(&format!(
                "as ada press {control}\nas bodiless press {control}\nas ada release {control}"
            ))?;
        }
        for archetype in &archetypes {
            // High above any map, where nothing else is in the way. Used by a player and by a bot,
            // then touched by both.
            driver.play(&format!(
                "spawn {archetype} 0 500 0 as thing\nplace ada 0 500 2\nplace rob 0 500 -2\n\
                 as ada use 0 500 0\nas rob use 0 500 0"
            ))?;
            driver.play("place thing 0 500 0\nplace ada 0 500 0\nplace rob 0 500 0")?;
            driver.play("despawn thing\nplace ada 0 2 0\nplace rob 2 2 0")?;
        }
        driver.play("leave ada\nleave rob\nkick gil\nleave bodiless")?;
        after_each_visit.push(driver.session.mods());
    }
    let Driver { session, records } = driver;
    Ok(Run { records, state_hash: session.state_hash(), ticks: session.now(), after_each_visit })
}
