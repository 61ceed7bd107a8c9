//! Counting all that there is, in saves that are exported from the stopped zones.

use roost_host::{Session, SessionOptions};

use super::*;

/// Besides the economy's coins, each has these in a purse of the agent's, which go by mail.
const IN_EACH_PURSE: usize = 200;

fn open(network: &Network, folder: &str) -> Session {
    let options = SessionOptions::default().data(network.folder.path(folder));
    roost_tests::host().start(network.stage.content(), options).unwrap()
}

pub fn fund(network: &Network) {
    let mut game =
        network.stage.start_with(SessionOptions::default().data(network.folder.path("first")));
    game.play(&shopping::funding());
    for name in SHOPPERS {
        game.play(&format!("verb obey-a in account {name}; coins {IN_EACH_PURSE}"));
    }
    game.session.finish().unwrap();
    network.roost("import first --zone town", 0);
}

pub fn assert_whole(network: &Network) {
    eventually("no lease is left", || {
        network.sql("SELECT bool_or(expires > now()) FROM roost.zones").unwrap() == "f"
    });
    let stocks = ZONES.map(|zone| {
        network.roost(&format!("export audited --zone {zone}"), 0);
        let (mut session, mut said) = (open(network, "audited"), String::new());
        let stock = shopping::count(&mut session, &mut said);
        // They have joined, so their mail arrives.
        (0..1000).for_each(|_| shopping::tick(&mut session, "", &mut said));
        let purses = SHOPPERS.map(|name| format!("in account {name}; purse")).join("; ");
        shopping::tick(&mut session, &format!("verb obey-a {purses}"), &mut said);
        let purses = said.rsplit("t:a = ").next().unwrap().split_whitespace().take(3);
        assert_eq!(
            purses.map(|it| it.parse::<usize>().unwrap()).sum::<usize>(),
            3 * IN_EACH_PURSE,
            "{said}"
        );
        drop(session);
        fs::remove_dir_all(network.folder.path("audited")).unwrap();
        stock
    });
    // Every export has all the players, and its own zone's till and ground.
    let add = |all: shopping::Stock, zone: shopping::Stock| shopping::Stock {
        in_till: all.in_till + zone.in_till,
        on_ground: all.on_ground + zone.on_ground,
        ..all
    };
    stocks.into_iter().reduce(add).unwrap().assert_whole();
}
