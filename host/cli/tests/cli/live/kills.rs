//! A live server is killed at random moments while players shop. `ROOST_LONG=1` kills it 1,000 times.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use roost_host::SessionOptions;
use roost_tests::{Stage, host, shopping};

use super::operating::serve_examples;
use super::*;

/// STD-2, SVC-5
#[test]
fn no_kill_makes_or_loses_a_coin_or_an_item() {
    // Eight times the usual pace, so that more is in flight at each kill.
    let stage = Stage::of(shopping::mods())
        .config("[session]\ntick_rate = 512")
        .limits("action_delay_ms = { use = 0, take = 0 }; use_gap_ms = 0; verb_delay_ms = 0");
    let (folder, mut random) = (Folder::empty(), StdRng::seed_from_u64(1));
    let saving = || SessionOptions::default().data(folder.path("data"));
    let mut first = stage.start_with(saving());
    first.play(&shopping::funding());
    first.session.finish().unwrap();

    let (mut said, mut piles) = (String::new(), 0);
    for _ in 0..if std::env::var_os("ROOST_LONG").is_some() { 1000 } else { 6 } {
        let mut server = serve_examples(&folder, &stage, "--seed 1");
        server.console(&shopping::arrival(), "cy joined");
        let mut errands = shopping::Errands::default();
        for _ in 0..random.random_range(20..400) {
            writeln!(server.child.stdin.as_ref().unwrap(), "{}", errands.next(&mut random))
                .unwrap();
            std::thread::sleep(Duration::from_millis(2));
        }
        server.child.kill().unwrap();
        server.child.wait().unwrap();
        said.extend(server.log.iter());
        let mut session = host().start(stage.content(), saving()).unwrap();
        piles += shopping::audit(&mut session, &mut String::new());
    }
    let counts = shopping::EVENTS.map(|event| (event, said.matches(event).count()));
    println!("{counts:?}, and {piles} piles found on the ground");
    assert!(counts[0].1 > 0 && !said.contains("failed in"));
}
