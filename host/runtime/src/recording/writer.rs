//! The thread that appends to a recording. Each append is whole in itself, so a crash loses the
//! last one at most.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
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
    pub(crate) fn create(path: PathBuf, keep_earlier: bool) -> Result<Self, Error> {
        if let Err(error) = make_way(&path, keep_earlier) {
            return Err(Error::Recording {
                path,
                problem: format!("{error}; choose another file"),
            });
        }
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

fn make_way(path: &Path, keep_earlier: bool) -> io::Result<()> {
    if !path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0) {
        return Ok(());
    }
    let mut start = Vec::new();
    File::open(path)?.take(SIGNATURE.len() as u64).read_to_end(&mut start)?;
    if !SIGNATURE.as_bytes().starts_with(&start) {
        return Err(io::Error::other("it exists and is not a recording, so it is left as it is"));
    }
    let mut numbered = (1_u64..).map(|number| path.with_added_extension(number.to_string()));
    match keep_earlier.then(|| numbered.find(|name| !name.exists())).flatten() {
        Some(free) => fs::rename(path, free),
        None => Ok(()),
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
