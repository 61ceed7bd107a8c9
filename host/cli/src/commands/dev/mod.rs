mod postgres;
mod zones;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, thread};

use anyhow::Result;

use roost_host::content::Installed;
use roost_server::Console;

use self::zones::Network;
use crate::cargo::{BuildFailed, Built};
use crate::live::Live;
use crate::project::Project;
use crate::terminal::{Status, note, show_error};
use crate::watch::{Watch, is_source};

const LINK_LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Build and serve, then rebuild and reload each mod as its files change
///
/// It prints a link that joins as an operator. While a change does not compile, the old build plays
/// on. The world starts afresh each time, unless --data is given.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  roost dev\n  roost dev example-mods\n  roost dev example-mods --zones"
)]
pub struct Args {
    #[command(flatten)]
    live: Live,
    /// Be the zone `town`, beside one for each DIR/config/zones/NAME.toml, on a throwaway PostgreSQL
    #[arg(long, conflicts_with_all = ["zone", "data"], help_heading = "Zones")]
    zones: bool,
}

pub fn run(Args { mut live, zones }: Args) -> Result<Status> {
    let mut network = zones.then(|| Network::start(&mut live)).transpose()?;
    let mut mods = live.project.installed()?;
    let mut watch = Watch::new(&live.project.dir, mods.iter().map(|module| &*module.path))?;
    let server = live.bind()?;
    let built = loop {
        let build = live.project.build();
        watch.follow(&build);
        match build {
            Err(error) if error.is::<BuildFailed>() => show_error(&error),
            other => break other?,
        }
        note("Waiting for a change");
        watch.wait();
    };

    let others = network.as_mut().map(|it| it.serve_others(&live.project.dir)).transpose()?;
    let mut reloader = Reloader {
        other_zones: others.unwrap_or_default(),
        project: live.project.clone(),
        console: server.console(),
        components: BTreeMap::new(),
    };
    reloader.changed_components(built);
    let content = live.project.load()?;
    mods.retain(|module| content.find(&module.id).is_some());
    thread::spawn(move || {
        loop {
            reloader.update(&mods, &mut watch);
        }
    });

    let session = live.session(&server, live.data.clone())?;
    let link = format!(
        "{}#token={}",
        live.page_url(server.address()),
        server.key().operator_token("dev", LINK_LIFETIME)?
    );
    live.serve(server, content, session, &link)
}

struct Reloader {
    project: Project,
    console: Console,
    other_zones: Vec<zones::Console>,
    /// Each component's mod and bytes, as they were last loaded.
    components: BTreeMap<PathBuf, (String, Vec<u8>)>,
}

impl Reloader {
    /// Waits for a change, and applies it.
    fn update(&mut self, running: &[Installed], watch: &mut Watch) {
        let changed = watch.wait();
        // One mod's errors do not keep the others from being built and reloaded.
        let built = self
            .project
            .build()
            .inspect_err(|error| tracing::error!("{error:#}; the old build plays on"));
        watch.follow(&built);
        let mut stale = self.changed_components(built.unwrap_or_default());
        for file in changed.iter().filter(|file| is_read_by_the_host(file)) {
            let holds = |module: &&Installed| {
                module.path.canonicalize().is_ok_and(|folder| file.starts_with(folder))
            };
            match running.iter().find(holds) {
                Some(module) => _ = stale.insert(module.id.clone()),
                None if file.ends_with("server.toml") || file.ends_with("mod.toml") => {
                    tracing::warn!("{} changed; restart `roost dev` to apply that", file.display());
                }
                None => {}
            }
        }
        for module in running.iter().filter(|module| stale.contains(&module.id)) {
            self.console.submit(format!("reload {}", module.id));
            self.other_zones.iter().for_each(|zone| zone.reload(&module.id));
        }
    }

    /// The mods whose components differ from what they were at the last call.
    fn changed_components(&mut self, built: Vec<Built>) -> BTreeSet<String> {
        for Built { id, file, .. } in built {
            self.components.entry(file).or_insert((id, Vec::new()));
        }
        let changed = self.components.iter_mut().filter_map(|(file, (id, known))| {
            *known = fs::read(file).ok().filter(|bytes| bytes != known)?;
            Some(id.clone())
        });
        changed.collect()
    }
}

fn is_read_by_the_host(path: &Path) -> bool {
    is_source(path)
        && !path.is_dir()
        && !path.ends_with("Cargo.toml")
        && path.extension().is_some_and(|it| it != "rs" && it != "wit")
}
