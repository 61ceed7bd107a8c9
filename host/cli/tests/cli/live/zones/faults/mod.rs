//! Three zones under seeded faults, while players shop, trade, drop things, send mail and cross between them.
//! `ROOST_LONG=1` makes it 1,000 faults, and `ROOST_SEED` changes them.

mod audit;
mod player;
mod zone;

use std::collections::BTreeMap;
use std::sync::RwLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use roost_tests::shopping::{self, Errands, SHOPPERS};

use self::zone::Zone;
use super::*;

const ZONES: [&str; 3] = ["town", "arena", "mine"];
const FAULTS_BETWEEN_AUDITS: usize = 40;
const STEP: Duration = Duration::from_millis(4);
/// What must have been logged, for a run to have proved anything.
const EVENTS: [&str; 3] = ["mail for", " goes to ", " is joining "];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    Kill,
    Freeze,
    Cut,
    Silence,
    Delay,
    JoinTwice,
    RestartDatabase,
}

const FAULTS: [Fault; 7] = {
    use Fault::*;
    [Kill, Freeze, Cut, Silence, Delay, JoinTwice, RestartDatabase]
};

/// What the players' threads share with the test's.
struct Shared {
    network: RwLock<Network>,
    tokens: [String; 3],
    addresses: Mutex<[String; 3]>,
    is_over: AtomicBool,
}

struct Run<'a> {
    shared: &'a Shared,
    random: StdRng,
    zones: [Zone; 3],
    errands: Errands,
    /// Second sockets with a player's token, which stay open.
    twins: Vec<WebSocket<TcpStream>>,
    tally: BTreeMap<String, usize>,
}

impl Run<'_> {
    /// Gives every zone one more line, since only the one that has the player can obey it.
    fn step(&mut self) {
        let [me, you] = [0; 2].map(|_| *SHOPPERS.choose(&mut self.random).unwrap());
        let to = ZONES.choose(&mut self.random).unwrap();
        let line = match self.random.random_range(0..300) {
            0..3 => format!("verb obey-a transfer {me} {to}"),
            3..5 => SHOPPERS.map(|name| format!("send {name} {to}")).join("\n"),
            5..9 => format!(
                "verb obey-a in account {me}; coins -1; mail {you} {{in account {you}; coins 1}}"
            ),
            9..13 => {
                format!("verb obey-a in account {me}; coins -1; sleep 2; in account {you}; coins 1")
            }
            13..28 => format!("verb obey-a in account {me}; bump visits"),
            28..48 => format!("place {me} 3 0.9 -11.5"),
            _ => self.errands.next(&mut self.random),
        };
        for (place, zone) in self.zones.iter_mut().enumerate() {
            for logged in zone.tend(&self.shared.network.read().unwrap(), &line) {
                assert!(
                    !["panicked", "failed in", "this bug"].iter().any(|it| logged.contains(it)),
                    "{logged}"
                );
                let events = EVENTS.iter().chain(&["taken over", "lease has run out"]);
                for event in events.filter(|it| logged.contains(*it)) {
                    *self.tally.entry(event.trim().into()).or_default() += 1;
                }
            }
            self.shared.addresses.lock().unwrap()[place] = zone.address();
        }
        std::thread::sleep(STEP);
    }

    fn play_for(&mut self, time: Duration) {
        let began = Instant::now();
        while began.elapsed() < time {
            self.step();
        }
    }

    /// Most last past the lease of a second, and so overlap the next.
    fn inject(&mut self, fault: Fault) {
        *self.tally.entry(format!("{fault:?}")).or_default() += 1;
        let until = Instant::now() + Duration::from_millis(self.random.random_range(300..2500));
        let place = self.random.random_range(0..3);
        match fault {
            Fault::Kill => self.zones[place].kill(),
            Fault::Freeze => self.zones[place].freeze(until),
            Fault::Cut => self.zones[place].spoil_link(Link::Cut, until),
            Fault::Silence => self.zones[place].spoil_link(Link::Silent, until),
            Fault::Delay => {
                self.zones[place].spoil_link(Link::Open(Duration::from_millis(25)), until)
            }
            Fault::JoinTwice => {
                let token = self.shared.tokens.choose(&mut self.random).unwrap();
                let addresses = [place, (place + 1) % 3].map(|it| self.zones[it].address());
                self.twins
                    .extend(addresses.iter().filter_map(|address| player::hello(address, token)));
            }
            Fault::RestartDatabase => {
                let postgres = &mut self.shared.network.write().unwrap().postgres;
                postgres.stop();
                postgres.resume().unwrap();
            }
        }
    }

    /// Lets every fault end, and then each player must be in one zone.
    fn settle(&mut self) {
        eventually("each player is in just one zone", || {
            self.zones
                .iter_mut()
                .for_each(|zone| _ = zone.tend(&self.shared.network.read().unwrap(), ""));
            *self.shared.addresses.lock().unwrap() = self.zones.each_ref().map(Zone::address);
            let present: Option<String> = self.zones.iter_mut().map(Zone::who).collect();
            present.is_some_and(|all| {
                SHOPPERS.iter().all(|name| all.matches(&format!("{name} (session")).count() == 1)
            })
        });
        self.twins.clear();
    }
}

/// Ends the players' threads, on a panic too.
struct Ending<'a>(&'a AtomicBool);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

/// ZON-3, ZON-4, ZON-7, ZON-8
#[test]
fn no_fault_makes_or_loses_a_coin_or_an_item() {
    let stage = with_agent(Stage::of(shopping::mods()))
        .config("[session]\ntick_rate = 256")
        .limits("action_delay_ms = { use = 0, take = 0 }; use_gap_ms = 0; verb_delay_ms = 0");
    let Some(network) = Network::of(stage) else { return };
    audit::fund(&network);
    let (tokens, zones) =
        (SHOPPERS.map(|name| network.token(name)), ZONES.map(|name| Zone::new(&network, name)));
    let shared = &Shared {
        network: network.into(),
        tokens,
        addresses: Mutex::default(),
        is_over: false.into(),
    };
    let seed = std::env::var("ROOST_SEED").map_or(1, |it| it.parse().unwrap());
    let (errands, twins, tally) = Default::default();
    let mut run = Run { shared, random: StdRng::seed_from_u64(seed), zones, errands, twins, tally };

    let faults =
        if std::env::var_os("ROOST_LONG").is_some() { 1000 } else { FAULTS_BETWEEN_AUDITS };
    for round in 0..faults / FAULTS_BETWEEN_AUDITS {
        shared.is_over.store(false, Relaxed);
        std::thread::scope(|scope| {
            let ending = Ending(&shared.is_over);
            let players = [0, 1, 2]
                .map(|index| scope.spawn(move || player::play(shared, index, seed + round as u64)));
            run.settle();
            for _ in 0..FAULTS_BETWEEN_AUDITS {
                let fault = *FAULTS.choose(&mut run.random).unwrap();
                let pause = Duration::from_millis(run.random.random_range(100..1000));
                run.play_for(pause);
                run.inject(fault);
            }
            run.settle();
            drop(ending);
            for (event, count) in players.into_iter().flat_map(|it| it.join().unwrap()) {
                *run.tally.entry(event.into()).or_default() += count;
            }
        });
        let network = shared.network.read().unwrap();
        let recordings: Vec<_> = run.zones.iter_mut().flat_map(Zone::stop).collect();
        audit::assert_whole(&network);
        for file in recordings {
            let replayed = network.folder.command(&format!("replay {file}")).output().unwrap();
            let complaint = String::from_utf8_lossy(&replayed.stderr);
            // A zone can be killed before it has written its first tick.
            let is_empty = complaint.contains("cut short before the session had started");
            assert!(replayed.status.success() || is_empty, "{complaint}");
            *run.tally.entry("replayed".into()).or_default() += usize::from(!is_empty);
            fs::remove_file(network.folder.path(&file)).unwrap();
        }
        println!("after {} faults: {:?}", (round + 1) * FAULTS_BETWEEN_AUDITS, run.tally);
    }
    for event in EVENTS.iter().chain(&[shopping::EVENTS[0], player::CHECKED, "replayed"]) {
        assert!(run.tally.get(event.trim()) > Some(&0), "no `{event}` in {:?}", run.tally);
    }
}
