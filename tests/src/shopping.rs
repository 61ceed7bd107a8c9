//! Three players who buy, trade, drop and pick up apples at random, and the audit that shows that no
//! coin or apple has been made or lost. The stage needs the shop, the standard mods and `t:customer`.

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use roost_host::{Session, scenario};

use crate::Mod;

pub const SHOPPERS: [&str; 3] = ["ada", "bob", "cy"];
const COINS_EACH: u64 = 5000;
/// Each `;` is a tick.
const ERRANDS: [&str; 4] = [
    "as ME use 3 0.9 -13;;;;as ME choose apple",
    "as ME inventory;as ME choose 1;as ME choose drop one;as ME close",
    "as ME take pile;;;",
    "as ME trade YOU\nas YOU trade ME;;;;as ME choose offer apple;as ME choose accept\nas YOU choose accept",
];
const UPSETS: [&str; 3] = ["reload inventory", "reload shop", "disable inventory;enable inventory"];
/// What must have been said, for a run to have proved anything.
pub const EVENTS: [&str; 3] = ["Sold.", "The trade is done.", "You pick up"];

/// The lines that give each their coins, once.
pub fn funding() -> String {
    SHOPPERS
        .map(|name| format!("join {name}\nverb money {name} give {COINS_EACH}\nwait 2\n"))
        .concat()
}

pub fn arrival() -> String {
    SHOPPERS.map(|name| format!("join {name}\nplace {name} 3 0.9 -11.5\n")).concat()
}

/// What is left of each player's errand.
#[derive(Default)]
pub struct Errands([Vec<String>; 3]);

impl Errands {
    /// One tick's lines.
    pub fn next(&mut self, random: &mut StdRng) -> String {
        let place = random.random_range(0..3);
        if self.0[place].is_empty() {
            let plans: &[&str] = if random.random_bool(0.05) { &UPSETS } else { &ERRANDS };
            let plan = plans
                .choose(random)
                .unwrap()
                .replace("ME", SHOPPERS[place])
                .replace("YOU", SHOPPERS[(place + 1) % 3]);
            self.0[place] = plan.rsplit(';').map(String::from).collect();
        }
        self.0[place].pop().unwrap()
    }
}

pub fn tick(session: &mut Session, lines: &str, transcript: &mut String) {
    let records = session.tick(lines.lines().flat_map(|line| scenario::parse_input(line).unwrap()));
    transcript.extend(records.iter().map(|record| format!("{record}\n")));
}

/// The sum of the numbers that stand just before `word`, in the lines that have `mark`.
fn sum(transcript: &str, mark: &str, word: &str) -> u64 {
    let lines = transcript.lines().filter(|line| line.contains(mark));
    let before = lines.flat_map(|line| line.match_indices(word).map(|(at, _)| &line[..at]));
    before.map(|text| text.rsplit([' ', '[']).next().unwrap().parse::<u64>().unwrap()).sum()
}

/// The stage's mods. The shop and the providers are the examples'.
pub fn mods() -> [Mod; 4] {
    let provider = |id| Mod::example(id).setting("trusted = ['roost:shop']");
    [
        provider("std:economy"),
        provider("std:inventory"),
        Mod::example("roost:shop"),
        Mod::guest("t:customer"),
    ]
}

#[derive(Debug)]
pub struct Stock {
    pub in_wallets: u64,
    pub in_bags: u64,
    pub in_till: u64,
    pub on_ground: u64,
}

impl Stock {
    /// Each apple that there is, in a bag or on the ground, has put 2 coins in the till.
    #[track_caller]
    pub fn assert_whole(&self) {
        assert_eq!(2 * (self.in_bags + self.on_ground), self.in_till, "{self:?}");
        assert_eq!(self.in_wallets + self.in_till, 3 * COINS_EACH, "{self:?}");
    }
}

/// Answers with the apples on the ground.
#[track_caller]
pub fn audit(session: &mut Session, transcript: &mut String) -> u64 {
    let stock = count(session, transcript);
    stock.assert_whole();
    stock.on_ground
}

pub fn count(session: &mut Session, transcript: &mut String) -> Stock {
    tick(session, &arrival(), transcript);
    let (start, asks) = (
        transcript.len(),
        SHOPPERS.map(|name| format!("verb items {name}\nverb money {name}\n")).concat(),
    );
    tick(session, &format!("{asks}verb t:customer/ask balance roost:shop coins"), transcript);
    (0..4).for_each(|_| tick(session, "", transcript));
    let said = &transcript[start..];
    let in_till =
        said.lines().find_map(|line| line.split_once("t:customer = ")).unwrap().1.parse().unwrap();
    let inventory = session.content().find("std:inventory").unwrap();
    // Only single apples are dropped.
    let on_ground = session.world(|world| world.instances(inventory).len()) as u64;
    let (in_wallets, in_bags) =
        (sum(said, " has ", " coins."), sum(said, " has [", " roost:shop/apple"));
    Stock { in_wallets, in_bags, in_till, on_ground }
}
