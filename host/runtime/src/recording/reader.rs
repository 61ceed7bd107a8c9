//! Reading a recording's entries, as far as the file is whole.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use super::{Entry, SIGNATURE, VERSION};
use crate::Error;

/// The most that one frame may unpack to. The first holds every mod and the starting data.
const FRAME_BYTES: u64 = 2 << 30;

pub(crate) struct Reader {
    path: PathBuf,
    file: BufReader<File>,
    frame: Cursor<Vec<u8>>,
    pub(crate) format: u32,
}

impl Reader {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let unreadable = |error: io::Error| {
            problem(path, format!("{error}; give the file that `--record` wrote"))
        };
        let mut file = BufReader::new(File::open(path).map_err(unreadable)?);
        let mut line = Vec::new();
        file.by_ref().take(64).read_until(b'\n', &mut line).map_err(unreadable)?;
        let version = str::from_utf8(&line)
            .ok()
            .and_then(|line| line.strip_prefix(SIGNATURE)?.trim().parse().ok());
        match version {
            Some(format @ 1..=VERSION) => {
                Ok(Self { path: path.to_owned(), file, frame: Cursor::default(), format })
            }
            Some(newer) if newer > VERSION => Err(problem(
                path,
                format!(
                    "a newer Roost wrote it, in format {newer}, and this one reads format {VERSION}; upgrade Roost"
                ),
            )),
            _ => Err(problem(
                path,
                "it is not a Roost recording; give the file that `--record` wrote".into(),
            )),
        }
    }

    /// `None` where the file ends, whether between frames or within one.
    pub(crate) fn next(&mut self) -> Result<Option<Entry>, Error> {
        while self.frame.position() == self.frame.get_ref().len() as u64 {
            match self.read_frame() {
                Ok(Some(frame)) => self.frame = Cursor::new(frame),
                Ok(None) => return Ok(None),
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
                Err(error) => return Err(self.corrupt(error)),
            }
        }
        ciborium::from_reader(&mut self.frame).map(Some).map_err(|error| self.corrupt(error))
    }

    fn read_frame(&mut self) -> io::Result<Option<Vec<u8>>> {
        if self.file.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let mut frame = Vec::new();
        let decoder = zstd::Decoder::with_buffer(&mut self.file)?.single_frame();
        if decoder.take(FRAME_BYTES).read_to_end(&mut frame)? as u64 == FRAME_BYTES {
            return Err(io::Error::other("a frame unpacks to more than 2 GiB"));
        }
        Ok(Some(frame))
    }

    pub(crate) fn corrupt(&self, how: impl std::fmt::Display) -> Error {
        self.problem(format!("it is corrupt ({how}); copy it again from where it was made"))
    }

    pub(crate) fn problem(&self, text: String) -> Error {
        problem(&self.path, text)
    }
}

fn problem(path: &Path, problem: String) -> Error {
    Error::Recording { path: path.to_owned(), problem }
}
