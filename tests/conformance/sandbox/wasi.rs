//! What Rust's `std` finds inside the sandbox.

use std::net::TcpListener;

use crate::kit::alone;

/// ID-6
#[test]
fn a_guest_has_no_files_network_or_environment() {
    let stage = alone();
    stage.write("note.txt", "for the operator");
    let file = stage.path().join("note.txt").to_str().unwrap().replace(' ', "%20");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = listener.local_addr().unwrap();

    stage
        .play(&format!("a: read-file {file}; connect {address}; environment => denied; denied; 0"));
    assert!(listener.accept().is_err());
}

/// ID-6, LIF-6
#[test]
fn a_guests_clock_follows_the_tick() {
    let mut game = alone().start();
    let mut milliseconds_after =
        |ticks| game.wait(ticks).call("a", "clock").parse::<u64>().unwrap();
    let start = milliseconds_after(0);
    assert_eq!(milliseconds_after(639) - start, 10_000);
}
