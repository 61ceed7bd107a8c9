//! Files that are nearly where the host looks, and would otherwise be passed over in silence.

use std::collections::VecDeque;

use crate::problem::Problem;
use crate::source::{Folder, Source};

/// An archive of a whole project puts `project/workshop/author/mod` where the mod should be.
const MAX_EXTRA_DEPTH: usize = 4;
/// For one stray folder, which may be anything at all.
const MAX_FOLDERS_SEARCHED: usize = 256;
const BUILD_FOLDERS: [&str; 2] = ["target", "node_modules"];

/// A warning, if `path` is absent and a file beside it was surely meant to be it.
pub(crate) fn misnamed(source: &Source, path: &str) -> Option<Problem> {
    let (found, name) = (source.misnamed(path)?, path.rsplit('/').next()?);
    let cause = format!("this is not read, because its name is not exactly `{name}`");
    Some(Problem::new(cause, format!("rename it to {name}")).in_file(&found).warning())
}

/// Warnings about the mods in a folder at `workshop/<author>/<mod>` that has no `mod.toml` itself.
pub(crate) fn mods_within(source: &Source, folder: &str) -> Vec<Problem> {
    let mut pending = VecDeque::from([(folder.to_owned(), 0)]);
    let mut warnings = Vec::new();
    for _ in 0..MAX_FOLDERS_SEARCHED {
        let Some((path, depth)) = pending.pop_front() else { break };
        let here = Folder { source, path: &path };
        let wrong_name = misnamed(source, &here.join("mod.toml"));
        let is_mod = wrong_name.is_some() || here.has("mod.toml");
        warnings.extend(wrong_name);
        if is_mod && depth > 0 {
            let folders =
                if depth == 1 { "1 folder".to_owned() } else { format!("{depth} folders") };
            let fix = format!("move its files up, so that mod.toml is in {}", home(folder, &path));
            warnings.push(skipped(&path, &format!("it is {folders} too deep"), &fix));
        } else if !is_mod && depth < MAX_EXTRA_DEPTH {
            let names = source.folders(&path).unwrap_or_default();
            let searched =
                |name: &&String| !name.starts_with('.') && !BUILD_FOLDERS.contains(&&***name);
            pending.extend(names.iter().filter(searched).map(|name| (here.join(name), depth + 1)));
        }
    }
    warnings
}

/// Where a mod found at `path`, inside `folder`, belongs. One that came with a `workshop` folder of
/// its own brought its id along.
fn home(folder: &str, path: &str) -> String {
    let workshop = folder.rsplitn(3, '/').last().unwrap_or_default();
    match path[workshop.len()..].rsplit('/').collect::<Vec<_>>()[..] {
        [name, author, "workshop", ..] => format!("{workshop}/{author}/{name}"),
        _ => folder.to_owned(),
    }
}

pub(crate) fn skipped(folder: &str, reason: &str, fix: &str) -> Problem {
    Problem::new(format!("this mod is skipped: {reason}"), fix).in_file(folder).warning()
}
