//! Commands that waste time or memory, fail, or try the edges of the sandbox through `std`.

use std::hash::{BuildHasher, RandomState};
use std::hint::black_box;
use std::io::Write;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::args::{Args, ok};

/// `None` if the command is not one of these.
pub fn command(name: &str, args: &mut Args<'_>) -> Option<String> {
    let verdict = |allowed| if allowed { "allowed" } else { "denied" }.to_owned();
    Some(match name {
        "panic" => panic!("{}", args.text()),
        "spin" => loop {
            black_box(());
        },
        "burn" => ok((0..args.number::<u64>()).fold(0, |sum, step| black_box(sum ^ step))),
        "recurse" => recurse(u64::MAX).to_string(),
        "hoard" => ok(black_box(Vec::<u8>::with_capacity(args.number::<usize>() << 20)).leak()),
        "sleep" => {
            std::thread::sleep(Duration::from_millis(args.number()));
            ok(())
        }
        "print" => {
            println!("{}", args.text());
            ok(())
        }
        "print-unended" => {
            print!("{}", args.text());
            ok(std::io::stdout().flush())
        }
        "clock" => SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis().to_string(),
        "entropy" => RandomState::new().hash_one(0).to_string(),
        "environment" => std::env::vars_os().count().to_string(),
        "read-file" => verdict(std::fs::read(args.text()).is_ok()),
        "connect" => {
            verdict(std::net::TcpStream::connect(args.number::<std::net::SocketAddr>()).is_ok())
        }
        _ => return None,
    })
}

#[inline(never)]
fn recurse(depth: u64) -> u64 {
    if black_box(depth) == 0 { 0 } else { black_box(recurse(depth - 1)) + 1 }
}
