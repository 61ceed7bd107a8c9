//! Zones: real processes on a real PostgreSQL.

mod faults;
mod operating;
mod outages;
mod sharing;
mod transfers;

use roost_tests::proxy::{Link, Proxy};
use roost_tests::{Mod, Postgres, Stage};

use super::programs::eventually;
use super::*;

/// A database, and the mods that its zones run.
struct Network {
    postgres: Postgres,
    folder: Folder,
    stage: Stage,
}

/// The agent `t:a`, which may transfer players.
fn with_agent(stage: Stage) -> Stage {
    stage
        .config("[mods.'t:a']\npowers = ['transfer']")
        .with(Mod::agent("a", "wants = ['transfer']"))
}

impl Network {
    fn new() -> Option<Self> {
        Self::of(with_agent(Stage::of([]).config("[roles.regular]")))
    }

    fn of(stage: Stage) -> Option<Self> {
        Some(Self { postgres: roost_tests::programs::postgres()?, folder: Folder::empty(), stage })
    }

    fn command(&self, zone: &str, url: &str, flags: &str) -> Command {
        let line = format!("serve --listen 127.0.0.1:0 --zone {zone} --data {zone} {flags}");
        let mut command = self.folder.command(line.trim_end());
        command.arg(self.stage.path()).env("ROOST_DATABASE", url);
        command
    }

    fn serve(&self, zone: &str, flags: &str) -> Server {
        Server::start(self.command(zone, &self.postgres.url(), flags))
    }

    /// A zone whose link to the database can be cut.
    fn serve_through_proxy(&self, zone: &str, flags: &str) -> (Server, Proxy) {
        let proxy = Proxy::to(self.postgres.port);
        (Server::start(self.command(zone, &self.url_through(&proxy), flags)), proxy)
    }

    fn url_through(&self, proxy: &Proxy) -> String {
        proxy.reroute(&self.postgres.url(), self.postgres.port)
    }

    /// The town and the arena, once each knows of the other.
    fn pair(&self, flags: &str) -> [Server; 2] {
        let mut zones =
            ["town", "arena"].map(|name| self.serve(name, &flags.replace("ZONE", name)));
        zones[0].hears_of("arena");
        zones
    }

    fn token(&self, arguments: &str) -> String {
        self.folder.token(&format!("{arguments} --database {}", self.postgres.url()))
    }

    /// Runs `roost` with `--database`.
    #[track_caller]
    fn roost(&self, line: &str, status: i32) -> Printed {
        self.folder.roost(&format!("{line} --database {}", self.postgres.url()), status)
    }

    /// `None` while the database is away.
    fn sql(&self, statement: &str) -> Option<String> {
        let output = self
            .postgres
            .program("psql")
            .args(["-XAtc", statement, &self.postgres.url()])
            .output()
            .unwrap();
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap().trim().to_owned())
    }
}

impl Server {
    /// What the agent answers to a program.
    #[track_caller]
    fn agent(&mut self, program: &str) -> String {
        let line = self.console(&format!("verb obey-a {program}"), "t:a =");
        line.split_once("t:a =").unwrap().1.trim().to_owned()
    }

    /// Waits until the agent gives this answer.
    #[track_caller]
    fn answers(&mut self, program: &str, answer: &str) {
        eventually(&format!("`{program}` gives `{answer}`"), || self.agent(program) == answer);
    }

    /// That zone's name must sort before this one's.
    fn hears_of(&mut self, zone: &str) {
        eventually("the zone is known", || {
            writeln!(self.child.stdin.as_ref().unwrap(), "zones").unwrap();
            self.log_through(", here", PATIENCE).contains(&format!("{zone}: "))
        });
    }

    /// Waits until what has been committed is in the database.
    fn flush(&mut self) {
        self.console("save", "saved the world");
    }
}

impl Client {
    /// Waits to be sent to `zone`, and answers with the ticket.
    #[track_caller]
    fn ticket_to(mut self, zone: &Server) -> String {
        let transfer = self.next("transfer");
        assert_eq!(transfer["url"], format!("http://{}/", zone.address));
        self.dropped_for("quit");
        transfer["ticket"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    fn follow_to(self, zone: &Server) -> Self {
        zone.join("token", &self.ticket_to(zone))
    }

    /// The next line that it is told which has this text.
    #[track_caller]
    fn is_told(&mut self, text: &str) {
        self.until(|it| it["type"] == "told" && it["text"].as_str().unwrap().contains(text));
    }
}
