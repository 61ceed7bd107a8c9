//! Recordings that are damaged behind their checksums, as only someone who meant to could do it.

use std::fs;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use roost_host::{Error, Replay};
use roost_tests::host;

use crate::kit::{for_each_seed, is_long_run};
use crate::persistence::sample;

const SIGNATURE: &[u8] = b"roost recording 1\n";

/// Runs of CBOR that stand for huge lengths and numbers, NaN, infinity and null.
const EXTREMES: [&[u8]; 8] = [
    b"\x1b\xff\xff\xff\xff\xff\xff\xff\xff",
    b"\x1a\xff\xff\xff\xff",
    b"\x9b\x7f\xff\xff\xff\xff\xff\xff\xff",
    b"\x5b\x7f\xff\xff\xff\xff\xff\xff\xff",
    b"\xf9\x7e\x00",
    b"\xf9\x7c\x00",
    b"\xf6",
    b"\x00",
];

#[test]
fn no_damage_to_a_recording_panics_the_replay() {
    let whole = fs::read(sample("recording-1.roost")).unwrap();
    let entries = zstd::decode_all(whole.strip_prefix(SIGNATURE).unwrap()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("damaged.roost");
    let play = || -> Result<(), Error> {
        let mut replay = Replay::open(host(), &file)?;
        while replay.next_tick()?.is_some() {
            assert_eq!(replay.session().world(|world| world.check_invariants()), Ok(()));
        }
        Ok(())
    };

    for_each_seed(if is_long_run() { 100 } else { 1 }, |seed| {
        let (mut random, mut played) = (StdRng::seed_from_u64(seed), 0);
        for _ in 0..200 {
            let (mut bytes, at) = (entries.clone(), random.random_range(0..entries.len() - 9));
            match random.random_range(0..3) {
                0 => bytes[at] = random.random(),
                1 => bytes[at] ^= 1 << random.random_range(0..8),
                _ => {
                    let replaced = at..at + [1, 3, 5, 9].choose(&mut random).unwrap();
                    bytes.splice(replaced, EXTREMES.choose(&mut random).unwrap().iter().copied());
                }
            }
            fs::write(&file, [SIGNATURE, &zstd::encode_all(&bytes[..], 1).unwrap()].concat())
                .unwrap();
            match play() {
                Ok(()) => played += 1,
                Err(error) => assert!(error.to_string().contains("damaged.roost"), "{error}"),
            }
        }
        assert!((10..190).contains(&played), "{played} played, so one outcome is hardly tried");
    });
}
