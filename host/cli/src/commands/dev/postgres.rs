//! A throwaway PostgreSQL on a free loopback port. The tests and the benchmarks use this file too.

use std::io::{self, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

const NOT_INSTALLED: &str = "it is not installed; on Debian or Ubuntu run `apt install postgresql`, \
                             and on macOS `brew install postgresql`. Version 15 or later will do";
/// The user `nobody`. PostgreSQL refuses to run as root.
#[cfg(unix)]
const UNPRIVILEGED: u32 = 65534;
const PATIENCE: Duration = Duration::from_secs(60);

/// It ends when it is dropped, and its data with it.
pub struct Postgres {
    pub port: u16,
    pub folder: TempDir,
    programs: PathBuf,
    password: String,
    server: Option<Child>,
}

/// Debian keeps the server's programs off the path, in a folder for each version.
pub fn find_programs() -> Option<PathBuf> {
    let versions = Path::new("/usr/lib/postgresql").read_dir().into_iter().flatten().flatten();
    let mut debians: Vec<_> = versions.map(|entry| entry.path().join("bin")).collect();
    debians.sort();
    let path = std::env::var_os("PATH").unwrap_or_default();
    let name = format!("initdb{}", std::env::consts::EXE_SUFFIX);
    let mut folders = std::env::split_paths(&path).chain(debians.into_iter().rev());
    // Where `initdb` is a link, the others lie beside its target.
    let initdb = folders.find_map(|folder| folder.join(&name).canonicalize().ok())?;
    initdb.parent().map(Into::into)
}

impl Postgres {
    pub fn start() -> io::Result<Self> {
        let programs = find_programs().ok_or_else(|| io::Error::other(NOT_INSTALLED))?;
        let password =
            format!("{:016x}", getrandom::u64().map_err(|it| io::Error::other(it.to_string()))?);
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        let mut this = Self { port, folder: TempDir::new()?, programs, password, server: None };
        this.write("password", &this.password)?;
        let mut initdb = this.program("initdb");
        initdb.args(
            "-D data -U roost -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync"
                .split(' '),
        );
        let made = initdb.output()?;
        if !made.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(&made.stderr)));
        }
        this.resume()?;
        Ok(this)
    }

    pub fn url(&self) -> String {
        format!("postgres://roost:{}@127.0.0.1:{}/postgres", self.password, self.port)
    }

    /// Adds to a file in its folder, which no other user can read.
    pub fn write(&self, file: &str, text: &str) -> io::Result<()> {
        let path = self.folder.path().join(file);
        writeln!(std::fs::File::options().create(true).append(true).open(&path)?, "{text}")?;
        #[cfg(unix)]
        for (path, mode) in [(self.folder.path(), 0o700), (&path, 0o600)] {
            std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))?;
            // Only root may, and only root needs to.
            let _ = std::os::unix::fs::chown(path, Some(UNPRIVILEGED), Some(UNPRIVILEGED));
        }
        Ok(())
    }

    /// One of its programs, to be run by the user who owns its folder.
    pub fn program(&self, name: &str) -> Command {
        let mut command = Command::new(self.programs.join(name));
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        #[cfg(unix)]
        if let Ok(folder) = self.folder.path().metadata() {
            use std::os::unix::fs::MetadataExt;
            use std::os::unix::process::CommandExt;
            if folder.uid() == UNPRIVILEGED {
                command.uid(UNPRIVILEGED).gid(UNPRIVILEGED);
            }
        }
        command
    }

    /// Starts the server, and returns once it answers.
    pub fn resume(&mut self) -> io::Result<()> {
        let (port, log) = (self.port.to_string(), self.folder.path().join("log"));
        let mut postgres = self.program("postgres");
        postgres.args(["-D", "data", "-h", "127.0.0.1", "-p", &port, "-k", ""]);
        let mut server = postgres.stderr(std::fs::File::create(&log)?).spawn()?;
        let (began, ask) = (Instant::now(), ["-q", "-h", "127.0.0.1", "-p", &port]);
        while !self.program("pg_isready").args(ask).status()?.success() {
            if server.try_wait()?.is_some() || began.elapsed() > PATIENCE {
                let _ = server.kill();
                return Err(io::Error::other(std::fs::read_to_string(log)?));
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        self.server = Some(server);
        Ok(())
    }

    /// Stops the server as a crash would.
    pub fn stop(&mut self) {
        if let Some(mut server) = self.server.take() {
            let stop = ["stop", "-D", "data", "-m", "immediate", "--no-wait"];
            if !self.program("pg_ctl").args(stop).output().is_ok_and(|it| it.status.success()) {
                let _ = server.kill();
            }
            let _ = server.wait();
        }
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.stop();
    }
}
