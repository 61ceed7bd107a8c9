//! Finds the WIT of a service.

use std::fs;
use std::path::{Path, PathBuf};

use wit_bindgen_core::wit_parser::{InterfaceId, Resolve, SourceMap};

use crate::Result;

pub struct Found {
    pub resolve: Resolve,
    pub interface: InterfaceId,
    /// Every file of a mod's that was read.
    pub sources: Vec<PathBuf>,
}

/// In order of name, so that a build does not depend on the file system.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// Adds the package that is one file, or the files of one folder, and answers with those files.
fn add_package(resolve: &mut Resolve, path: &Path) -> Result<Vec<PathBuf>> {
    let mut files = if path.is_dir() { entries(path) } else { vec![path.to_owned()] };
    files.retain(|file| file.extension().is_some_and(|kind| kind == "wit"));
    if files.is_empty() {
        return Ok(files);
    }
    let mut sources = SourceMap::new();
    for file in &files {
        let text =
            fs::read_to_string(file).map_err(|error| format!("{}: {error}", file.display()))?;
        sources.push(file, text.trim_start_matches('\u{feff}'));
    }
    let group = sources.parse().map_err(|(sources, error)| error.render(&sources))?;
    if !resolve.package_names.contains_key(&group.main.name) {
        resolve.push_group(group).map_err(|error| error.render(&resolve.source_map))?;
    }
    Ok(files)
}

/// `service` is written as `kit:shop/orders@1.0.0`.
pub fn find(service: &str) -> Result<Found> {
    let package = service.split_once('/').filter(|(_, rest)| rest.contains('@'));
    let (author, name) = package
        .and_then(|(package, _)| package.split_once(':'))
        .ok_or("write the service as in mod.toml, such as \"kit:shop/orders@1.0.0\"")?;
    let (mut resolve, mut sources) = (Resolve::new(), Vec::new());
    for package in ["host.wit", "ext", "std"] {
        add_package(&mut resolve, &Path::new(roost_wit::FOLDER).join(package))?;
    }
    let look = |resolve: &Resolve| {
        let mut ids = resolve.interfaces.iter().map(|(id, _)| id);
        ids.find(|&id| resolve.id_of(id).is_some_and(|name| name == service))
    };
    if let Some(interface) = look(&resolve) {
        return Ok(Found { resolve, interface, sources });
    }
    let (own, workshop) = crate::own_mod_and_workshop()?;
    let folders = [own.join("wit"), workshop.join(author).join(name).join("wit")];
    for folder in &folders {
        for package in entries(&folder.join("deps")).iter().chain([folder]) {
            sources.extend(add_package(&mut resolve, package)?);
        }
        if let Some(interface) = look(&resolve) {
            return Ok(Found { resolve, interface, sources });
        }
    }
    let known = resolve.interfaces.iter().filter_map(|(id, _)| resolve.id_of(id));
    let near: Vec<_> = known.filter(|it| it.starts_with(&format!("{author}:{name}/"))).collect();
    Err(match near.is_empty() {
        false => format!("there is no interface {service}; its package has {}", near.join(", ")),
        true => format!(
            "no WIT has the package {author}:{name}; write it in {}, or copy its provider's to {}",
            folders[0].display(),
            folders[0].join("deps").join(name).display()
        ),
    }
    .into())
}
