//! The thread that appends to a recording. Each append is whole in itself, so a crash loses the
//! last one at most.
//!
//! A recording can only be played from its start. So while the disk is full, what should have been
//! written waits in memory, and the same recording goes on with no gap once there is room.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::{Entry, SIGNATURE, VERSION};
use crate::worker::{Notices, Worker};
use crate::{Error, Level};

const INTERVAL: Duration = Duration::from_millis(250);
/// A session in virtual time can fill a batch long before the interval is over.
const BATCH_BYTES: usize = 1 << 20;
/// The most that waits for room on the disk, compressed. Past it the recording ends.
const BACKLOG_BYTES: usize = 256 << 20;

pub(crate) struct Recorder {
    path: PathBuf,
    worker: Worker<Entry>,
    pub(crate) notices: Arc<Notices>,
    has_ended: bool,
}

impl Recorder {
    pub(crate) fn create(path: PathBuf, keep_earlier: bool) -> Result<Self, Error> {
        if let Err(error) = make_way(&path, keep_earlier) {
            return Err(Error::Recording {
                path,
                problem: format!("{error}; choose another file"),
            });
        }
        let file = create(&path)
            .map_err(|error| failure(&path, &error, "choose a file on a disk with room"))?;
        let notices = Arc::new(Notices::default());
        let (out, tell) =
            (Output { path: path.clone(), file, backlog: Vec::new() }, notices.clone());
        let worker = Worker::spawn(move |queue| out.append_all(&queue, &tell));
        Ok(Self { path, worker, notices, has_ended: false })
    }

    /// A live session cannot wait for a disk that is far behind, so then the recording ends.
    pub(crate) fn record(&mut self, entry: Entry, may_wait: bool) {
        if self.has_ended {
            return;
        }
        let error = match self.worker.send(entry, may_wait) {
            Ok(true) => return,
            Ok(false) => failure(&self.path, &io::ErrorKind::TimedOut.into(), ENDED),
            Err(error) => error,
        };
        self.has_ended = true;
        self.notices.add(Level::Error, error.to_string());
    }

    pub(crate) fn is_failing(&self) -> bool {
        self.has_ended || self.notices.is_failing()
    }

    pub(crate) fn finish(&mut self) -> Result<(), Error> {
        if !self.has_ended {
            self.worker.send(Entry::End, true)?;
        }
        self.worker.finish()
    }
}

const ENDED: &str = "it ends here, and the next start makes a new one on a disk with room";

fn failure(path: &Path, error: &io::Error, outlook: &str) -> Error {
    Error::Recording {
        path: path.to_owned(),
        problem: format!("writing failed ({error}); {outlook}"),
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
    let mut file = create_empty(path)?;
    file.write_all(format!("{SIGNATURE}{VERSION}\n").as_bytes())?;
    Ok(file)
}

fn create_empty(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(true).open(path)
}

struct Output {
    path: PathBuf,
    file: File,
    /// What the file lacks.
    backlog: Vec<u8>,
}

impl Output {
    fn append_all(mut self, queue: &Receiver<Entry>, notices: &Notices) -> Result<(), Error> {
        let mut ended = false;
        while !ended {
            let frame = next_frame(queue, &mut ended);
            self.backlog.extend(frame.map_err(|error| failure(&self.path, &error, ENDED))?);
            match self.flush(notices.is_failing()) {
                Ok(()) => notices.note_success("the recording is up to date again"),
                Err(error) if ended || self.backlog.len() > BACKLOG_BYTES => {
                    return Err(failure(&self.path, &error, ENDED));
                }
                Err(error) => {
                    let outlook =
                        "free some space on its disk, and what waits in memory will follow";
                    notices.note_failure(&failure(&self.path, &error, outlook));
                }
            }
        }
        Ok(())
    }

    fn flush(&mut self, has_failed: bool) -> io::Result<()> {
        if has_failed && !self.path.exists() {
            self.start_new_file()?;
        }
        while !self.backlog.is_empty() {
            match self.file.write(&self.backlog)? {
                0 => return Err(io::ErrorKind::WriteZero.into()),
                written => drop(self.backlog.drain(..written)),
            }
        }
        Ok(())
    }

    /// The operator has deleted or moved the file to make room. It is still open, so a new one can
    /// begin with all that it held.
    fn start_new_file(&mut self) -> io::Result<()> {
        let mut new = create_empty(&self.path)?;
        let copied = self.file.rewind().and_then(|()| io::copy(&mut self.file, &mut new));
        match copied {
            Ok(_) => self.file = new,
            Err(_) => _ = (fs::remove_file(&self.path), self.file.seek(io::SeekFrom::End(0))),
        }
        copied.map(drop)
    }
}

/// The entries of one interval, compressed. It is empty if there were none.
fn next_frame(queue: &Receiver<Entry>, ended: &mut bool) -> io::Result<Vec<u8>> {
    let (mut batch, due) = (Vec::new(), Instant::now() + INTERVAL);
    while batch.len() < BATCH_BYTES && Instant::now() < due && !*ended {
        match queue.recv_timeout(due.saturating_duration_since(Instant::now())) {
            Ok(entry) => {
                ciborium::into_writer(&entry, &mut batch).map_err(io::Error::other)?;
                // Nothing plays without the start, so it does not wait for company.
                if matches!(entry, Entry::Start(_)) {
                    break;
                }
            }
            Err(why) => *ended = why == RecvTimeoutError::Disconnected,
        }
    }
    if batch.is_empty() {
        return Ok(batch);
    }
    let mut compressor = zstd::bulk::Compressor::new(zstd::DEFAULT_COMPRESSION_LEVEL)?;
    compressor.include_checksum(true)?;
    compressor.compress(&batch)
}
