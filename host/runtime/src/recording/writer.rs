//! The thread that appends to a recording. Each append is whole in itself, so a crash loses the
//! last one at most.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::{Entry, SIGNATURE, VERSION};
use crate::Error;
use crate::worker::Worker;

const INTERVAL: Duration = Duration::from_millis(250);
/// A session in virtual time can fill a batch long before the interval is over.
const BATCH_BYTES: usize = 1 << 20;

pub(crate) struct Recorder {
    worker: Worker<Entry>,
}

impl Recorder {
    pub(crate) fn create(path: &Path) -> Result<Self, Error> {
        let path = path.to_owned();
        let file = create(&path);
        let failure = move |error: io::Error| Error::Recording {
            path: path.clone(),
            problem: format!("writing failed ({error}); choose a file on a disk with room"),
        };
        let file = file.map_err(&failure)?;
        Ok(Self { worker: Worker::spawn(move |queue| append_all(file, &queue).map_err(failure)) })
    }

    /// Fails once, when the disk has. The recording then ends where it is.
    pub(crate) fn record(&mut self, entry: Entry) -> Result<(), Error> {
        self.worker.send(entry)
    }

    pub(crate) fn finish(&mut self) -> Result<(), Error> {
        self.record(Entry::End)?;
        self.worker.finish()
    }
}

fn create(path: &Path) -> io::Result<File> {
    let mut file = File::create(path)?;
    file.write_all(format!("{SIGNATURE}{VERSION}\n").as_bytes())?;
    Ok(file)
}

fn append_all(mut file: File, queue: &Receiver<Entry>) -> io::Result<()> {
    let mut compressor = zstd::bulk::Compressor::new(zstd::DEFAULT_COMPRESSION_LEVEL)?;
    compressor.include_checksum(true)?;
    let mut batch = Vec::new();
    let mut ended = false;
    while !ended {
        let due = Instant::now() + INTERVAL;
        while batch.len() < BATCH_BYTES && Instant::now() < due && !ended {
            match queue.recv_timeout(due.saturating_duration_since(Instant::now())) {
                Ok(entry) => {
                    ciborium::into_writer(&entry, &mut batch).map_err(io::Error::other)?;
                    // Nothing plays without the start, so it does not wait for company.
                    if matches!(entry, Entry::Start(_)) {
                        break;
                    }
                }
                Err(why) => ended = why == RecvTimeoutError::Disconnected,
            }
        }
        if !batch.is_empty() {
            file.write_all(&compressor.compress(&std::mem::take(&mut batch))?)?;
        }
    }
    Ok(())
}
