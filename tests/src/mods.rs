//! One mod's files, described in a few lines.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use crate::{assets, guests};

/// A mod to lay out on a [`Stage`](crate::Stage). Its manifest and schema are written from the
/// calls made here, unless [`file`](Self::file) gives them whole.
#[derive(Clone, Default)]
#[must_use]
pub struct Mod {
    pub(crate) id: String,
    /// The probe's program for each handler, or any other mod's settings, as TOML.
    pub(crate) settings: String,
    files: BTreeMap<PathBuf, Vec<u8>>,
    declares: String,
    tables: String,
    sounds: Vec<String>,
    server_hooks: Option<String>,
    client_hooks: Option<String>,
    messages: String,
    requests: String,
}

impl Mod {
    /// A mod with no halves. Its id is `t:NAME`, unless `name` has an author.
    pub fn new(name: &str) -> Self {
        let id = if name.contains(':') { name.to_owned() } else { format!("t:{name}") };
        Self { id, ..Self::default() }
    }

    /// A mod whose server half is the probe.
    pub fn probe(name: &str) -> Self {
        let probe = Self::new(name);
        let verb = format!("obey-{}", probe.name());
        probe.server(guests::component("probe_server")).on("obey", &verb)
    }

    /// A mod whose server half is the agent. `roost` holds further lines of its manifest's `[roost]`.
    pub fn agent(name: &str, roost: &str) -> Self {
        let uses: Vec<_> = (0..10).map(|number| format!("t:relay/n{number}@1.0.0")).collect();
        let agent = Self::new(name);
        let verb = format!("obey-{}", agent.name());
        let agent = agent.server(guests::component("agent_server")).on("obey", &verb);
        agent.manifest(&format!("[roost]\nuses = {uses:?}\n{roost}"))
    }

    /// A mod of `example-mods`, such as `roost:greeter`, built from source.
    pub fn example(id: &str) -> Self {
        Self::from_source("example-mods", id, guests::example_mods())
    }

    /// A mod of `tests/guests`, such as `stranger:vault`, built from source.
    pub fn guest(id: &str) -> Self {
        Self::from_source("tests/guests", id, guests::test_guests())
    }

    fn from_source(workspace: &str, id: &str, built: &[guests::Built]) -> Self {
        let mut module = Self::new(id);
        let folder = guests::repository().join(workspace).join(module.folder());
        module.files = read_tree(&folder);
        for half in built.iter().filter(|half| half.source.starts_with(&folder)) {
            let bytes = std::fs::read(&half.wasm).unwrap();
            let is_client = half.wasm.to_string_lossy().ends_with("_client.wasm");
            module = module.half(if is_client { "client" } else { "server" }, bytes);
        }
        module
    }

    pub fn file(mut self, path: &str, content: impl Into<Vec<u8>>) -> Self {
        self.files.insert(path.into(), content.into());
        self
    }

    /// Installs a component as the `server` or `client` half, without declaring it.
    pub fn half(self, side: &str, component: Vec<u8>) -> Self {
        let file = format!("{}_{side}.wasm", self.name());
        self.file(&file, component)
    }

    pub fn server(self, component: Vec<u8>) -> Self {
        self.half("server", component).hooks("")
    }

    /// The server half's hooks, separated by spaces.
    pub fn hooks(mut self, hooks: &str) -> Self {
        self.server_hooks = Some(format!("{:?}", hooks.split_whitespace().collect::<Vec<_>>()));
        self
    }

    /// The client half's hooks, separated by spaces: `on_tick`, or `wave=key:f,pad:south`.
    pub fn client_hooks(mut self, hooks: &str) -> Self {
        let hook = |hook: &str| match hook.split_once('=') {
            None => format!("{hook:?}"),
            Some((name, controls)) => {
                let controls: Vec<_> = controls.split_terminator(',').collect();
                format!("{{ name = {name:?}, default-bindings = {controls:?} }}")
            }
        };
        let hooks: Vec<_> = hooks.split_whitespace().map(hook).collect();
        self.client_hooks = Some(format!("[{}]", hooks.join(", ")));
        self
    }

    /// Gives a probe its client half, with these [hooks](Self::client_hooks).
    pub fn with_client(self, hooks: &str) -> Self {
        let module = self.half("client", guests::component("probe_client")).client_hooks(hooks);
        module.signal("Obey", "CLIENTS").request("Programs")
    }

    /// The probe's program for a handler, such as `join`, or `client-input` for its client half.
    pub fn on(self, handler: &str, program: &str) -> Self {
        self.setting(&format!("{handler} = {program:?}"))
    }

    /// A line of the operator's `[mods."id".settings]`.
    pub fn setting(mut self, line: &str) -> Self {
        writeln!(self.settings, "{line}").unwrap();
        self
    }

    /// A line of the manifest's `[declares]`.
    pub fn declares(mut self, line: &str) -> Self {
        writeln!(self.declares, "{line}").unwrap();
        self
    }

    pub fn gamemode(self) -> Self {
        self.declares("roles = ['gamemode']")
    }

    /// Whole tables for the manifest.
    pub fn manifest(mut self, tables: &str) -> Self {
        writeln!(self.tables, "{tables}").unwrap();
        self
    }

    /// An archetype. `keys` are lines of TOML, separated by `;`.
    pub fn archetype(self, id: &str, keys: &str) -> Self {
        self.manifest(&format!("[[declares.archetype]]\nid = {id:?}\n{}", keys.replace(';', "\n")))
    }

    /// An archetype that is a box.
    pub fn cuboid(self, id: &str, size: [f32; 3], keys: &str) -> Self {
        self.archetype(id, &format!("shape = {{ kind = 'box', size = {size:?} }}; {keys}"))
    }

    /// A silent sound.
    pub fn sound(mut self, name: &str, seconds: f32) -> Self {
        self.sounds.push(name.to_owned());
        self.file(&format!("{name}.wav"), assets::wav(seconds))
    }

    /// A signal. `audience` is as in the schema, or `NEWEST` for a `CLIENTS` signal that is kept so.
    pub fn signal(mut self, name: &str, audience: &str) -> Self {
        let audience =
            audience.replace("NEWEST", "CLIENTS; option (ironlark.transit.keep) = NEWEST");
        writeln!(self.messages, "message {name} {{ option (ironlark.signal) = {audience}; }}")
            .unwrap();
        self
    }

    pub fn request(mut self, name: &str) -> Self {
        writeln!(self.requests, "rpc {name}(Bytes) returns (Bytes);").unwrap();
        self
    }

    fn name(&self) -> &str {
        self.id.split_once(':').unwrap().1
    }

    /// Where it lies in a content folder.
    pub fn folder(&self) -> PathBuf {
        Path::new("workshop").join(self.id.replace(':', "/"))
    }

    pub(crate) fn into_files(self) -> BTreeMap<PathBuf, Vec<u8>> {
        let Self { mut files, declares, sounds, tables, messages, requests, .. } = self;
        let mut manifest =
            format!("[mod]\nversion = '1.0.0'\n[declares]\nsounds = {sounds:?}\n{declares}");
        for (side, hooks) in [("server", &self.server_hooks), ("client", &self.client_hooks)] {
            manifest.extend(
                hooks.as_ref().map(|hooks| format!("[declares.{side}]\nhooks = {hooks}\n")),
            );
        }
        files.entry("mod.toml".into()).or_insert((manifest + &tables).into());
        if !(messages.is_empty() && requests.is_empty()) {
            let schema = format!(
                "syntax = 'proto3';\npackage mods.{};\nimport 'ironlark/options.proto';\n\
                 message Bytes {{}}\n{messages}service Server {{\n{requests}}}\n",
                self.id.replace([':', '-'], "_")
            );
            files.entry("protocol.proto".into()).or_insert(schema.into());
        }
        files
    }
}

/// The files under a folder, by relative path, without what builds and sessions leave there.
pub fn read_tree(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let (mut files, mut folders) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        let entries =
            std::fs::read_dir(&folder).unwrap_or_else(|e| panic!("{}: {e}", folder.display()));
        for path in entries.map(|entry| entry.unwrap().path()) {
            if ["target", "data", "node_modules"].iter().any(|name| path.ends_with(name))
                || path.extension() == Some("wasm".as_ref())
            {
                continue;
            } else if path.is_dir() {
                folders.push(path);
            } else {
                files.insert(
                    path.strip_prefix(root).unwrap().to_owned(),
                    std::fs::read(&path).unwrap(),
                );
            }
        }
    }
    files
}
