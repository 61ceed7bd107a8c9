//! Finds and compiles a mod's schema, with the import paths that the host uses.

use std::path::{Path, PathBuf};

use protox::Compiler;
use protox::file::{
    ChainFileResolver, File, FileResolver, GoogleFileResolver, IncludeFileResolver,
};
use protox::prost_reflect::{DescriptorPool, FileDescriptor};

use crate::Result;

pub const OPTIONS: &str = "ironlark/options.proto";

pub struct Schema {
    pub pool: DescriptorPool,
    /// The file that the macro was asked for.
    pub root: FileDescriptor,
    /// Every file on disk that it was read from.
    pub sources: Vec<PathBuf>,
}

impl Schema {
    pub fn load(other_mod: Option<&str>) -> Result<Self> {
        let (own, workshop) = crate::own_mod_and_workshop()?;
        let folder = match other_mod.map(|id| id.split_once(':')) {
            None => own,
            Some(Some((author, name))) => workshop.join(author).join(name),
            Some(None) => return Err("name the mod as \"author:mod\"".into()),
        };
        Self::compile(&workshop, &folder)
    }

    fn compile(workshop: &Path, folder: &Path) -> Result<Self> {
        let path = folder.join("protocol.proto");
        if !path.is_file() {
            return Err(format!("there is no {}", path.display()).into());
        }
        let mut resolver = ChainFileResolver::new();
        resolver.add(Options);
        resolver.add(GoogleFileResolver::new());
        resolver.add(IncludeFileResolver::new(workshop.to_owned()));
        resolver.add(IncludeFileResolver::new(folder.to_owned()));
        resolver.add(AbsentMods(workshop.to_owned()));
        let mut compiler = Compiler::with_file_resolver(resolver);
        compiler.include_source_info(true).include_imports(true);
        // The Debug form is the one with the file, line and column.
        compiler.open_file(&path).map_err(|error| format!("{error:?}"))?;

        let pool = compiler.descriptor_pool();
        let root = compiler.files().find(|file| !file.is_import());
        let root = root.and_then(|file| pool.get_file_by_name(file.name()));
        let sources = compiler.files().filter_map(|file| Some(file.path()?.to_owned())).collect();
        Ok(Self { root: root.ok_or("the schema compiled to nothing")?, pool, sources })
    }
}

/// The id of the mod whose own schema this is. Other files declare no signals or requests.
pub fn declaring_mod(file: &FileDescriptor) -> Option<String> {
    schema_owner(file.name())
}

fn schema_owner(file: &str) -> Option<String> {
    let (author, name) = file.strip_suffix("/protocol.proto")?.split_once('/')?;
    Some(format!("{author}:{name}"))
}

struct Options;

impl FileResolver for Options {
    fn open_file(&self, name: &str) -> std::result::Result<File, protox::Error> {
        match name {
            OPTIONS => File::from_source(name, roost_wit::OPTIONS_PROTO),
            _ => Err(protox::Error::file_not_found(name)),
        }
    }
}

/// Last of the resolvers. It says which mod to install when that mod's schema is nowhere.
struct AbsentMods(PathBuf);

impl FileResolver for AbsentMods {
    fn open_file(&self, name: &str) -> std::result::Result<File, protox::Error> {
        Err(match schema_owner(name) {
            Some(id) => protox::Error::new(format!(
                "{name} is the schema of the mod {id}; install that mod, with its protocol.proto, in {}",
                self.0.join(id.replace(':', "/")).display()
            )),
            None => protox::Error::file_not_found(name),
        })
    }
}
