//! One zone's process, which is started again whenever it ends, as a supervisor would.

use super::*;

pub struct Zone {
    name: &'static str,
    link: Proxy,
    server: Option<Server>,
    starts: usize,
    /// Of the processes that came to serve.
    recordings: Vec<String>,
    frozen_until: Option<Instant>,
    spoiled_until: Option<Instant>,
}

impl Zone {
    pub fn new(network: &Network, name: &'static str) -> Self {
        let (server, starts, recordings, frozen_until, spoiled_until) = Default::default();
        Self {
            name,
            link: Proxy::to(network.postgres.port),
            server,
            starts,
            recordings,
            frozen_until,
            spoiled_until,
        }
    }

    /// Ends the faults that are due, gives it a line, and answers with what it has logged.
    pub fn tend(&mut self, network: &Network, line: &str) -> Vec<String> {
        if self.spoiled_until.take_if(|until| *until < Instant::now()).is_some() {
            self.link.set(Link::SOUND);
        }
        let server = self.server.get_or_insert_with(|| {
            self.starts += 1;
            let flags = format!("--lease 1 --record {}-{}.roost", self.name, self.starts);
            Server::spawn(network.command(self.name, &network.url_through(&self.link), &flags))
        });
        if self.frozen_until.take_if(|until| *until < Instant::now()).is_some() {
            kill(server.pid(), Signal::SIGCONT).unwrap();
        }
        let has_ended = server.child.try_wait().unwrap().is_some();
        let logged: Vec<_> =
            if has_ended { server.log.iter().collect() } else { server.log.try_iter().collect() };
        if let Some((_, link)) = logged.iter().find_map(|line| line.split_once("serving http://")) {
            server.address = link.trim_end_matches('/').to_owned();
            self.recordings.push(format!("{}-{}.roost", self.name, self.starts));
        }
        if has_ended {
            (self.server, self.frozen_until) = (None, None);
        } else if self.frozen_until.is_none() && !server.address.is_empty() {
            let _ = writeln!(server.child.stdin.as_ref().unwrap(), "{line}");
        }
        logged
    }

    /// Empty unless it serves.
    pub fn address(&self) -> String {
        self.server.as_ref().map(|server| server.address.clone()).unwrap_or_default()
    }

    pub fn kill(&mut self) {
        (self.server, self.frozen_until) = (None, None);
    }

    pub fn freeze(&mut self, until: Instant) {
        if let Some(server) = &self.server {
            kill(server.pid(), Signal::SIGSTOP).unwrap();
            self.frozen_until = Some(until);
        }
    }

    pub fn spoil_link(&mut self, link: Link, until: Instant) {
        self.link.set(link);
        self.spoiled_until = Some(until);
    }

    /// The console's list of who is there, if the zone is well.
    pub fn who(&mut self) -> Option<String> {
        let is_well =
            self.frozen_until.or(self.spoiled_until).is_none() && !self.address().is_empty();
        let server = self.server.as_ref().filter(|_| is_well)?;
        writeln!(server.child.stdin.as_ref().unwrap(), "who\nmute").ok()?;
        let mut answer = String::new();
        while !answer.contains("no one is muted") {
            answer += &server.log.recv_timeout(PATIENCE).ok()?;
        }
        Some(answer)
    }

    /// Answers with its recordings since the last stop.
    pub fn stop(&mut self) -> Vec<String> {
        if let Some(mut server) = self.server.take() {
            kill(server.pid(), Signal::SIGTERM).unwrap();
            server.child.wait().unwrap();
        }
        std::mem::take(&mut self.recordings)
    }
}
