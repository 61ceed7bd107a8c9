//! Sounds, decoded once to prove that they play and to learn how long they last.

use std::fmt;
use std::io::{Cursor, ErrorKind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use symphonia::core::errors::Error;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;
use toml::Spanned;

use crate::problem::{Document, Problem};
use crate::source::Folder;

const MAX_BYTES: u64 = 4 << 20;
const MAX_SECONDS: u64 = 15;
const MAX_SAMPLE_RATE: u32 = 48_000;
const MAX_CHANNELS: usize = 2;
/// An honest sound takes a hundredth of this.
const MAX_DECODE_TIME: Duration = Duration::from_secs(10);

/// A declared sound.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sound {
    /// The bare name, such as `slam`.
    pub name: String,
    /// The path of its `.wav` or `.ogg` file, relative to the content folder.
    pub file: String,
    /// How long it plays.
    pub duration: Duration,
    /// The file, for clients to play.
    pub bytes: Arc<[u8]>,
}

impl fmt::Debug for Sound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sound")
            .field("file", &self.file)
            .field("duration", &self.duration)
            .finish_non_exhaustive()
    }
}

pub(crate) fn load(
    folder: Folder<'_>,
    manifest: &Document,
    name: &Spanned<String>,
) -> Result<Sound, Problem> {
    for extension in ["wav", "ogg"] {
        let file = folder.join(&format!("{name}.{extension}"));
        let Some(bytes) = folder.source.read_within(Some(folder.path), &file, MAX_BYTES)? else {
            continue;
        };
        // The decoders assert on some damaged input, and a stranger's file must not end the host.
        let measured = std::panic::catch_unwind(|| measure(bytes.clone()));
        let duration =
            measured.unwrap_or_else(|_| Err("it is damaged".to_owned())).map_err(|cause| {
                let limits =
                    format!("{MAX_SECONDS} s, {MAX_SAMPLE_RATE} Hz and {MAX_CHANNELS} channels");
                Problem::new(cause, format!("save it as PCM WAV or Ogg Vorbis, within {limits}"))
                    .in_file(&file)
            })?;
        return Ok(Sound { name: name.get_ref().clone(), file, duration, bytes });
    }
    let fix = format!("put {name}.wav or {name}.ogg beside mod.toml");
    Err(manifest.at(name, format!("the sound `{name}` has no file"), fix))
}

fn measure(bytes: Arc<[u8]>) -> Result<Duration, String> {
    let started = Instant::now();
    let undecodable = |error: Error| match error {
        Error::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            "it is cut short".to_owned()
        }
        error => format!("it cannot be decoded: {error}"),
    };
    // An encoder that writes a WAV file to a pipe cannot go back to fill in its length.
    let is_unsized = bytes.starts_with(b"RIFF\xff\xff\xff\xff");
    let at_end = |error| match error {
        Error::IoError(error) if is_unsized && error.kind() == ErrorKind::UnexpectedEof => Ok(None),
        error => Err(undecodable(error)),
    };
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let probe = symphonia::default::get_probe();
    let mut format = probe
        .probe(&Default::default(), stream, Default::default(), Default::default())
        .map_err(undecodable)?;
    let track = format.default_track(TrackType::Audio).ok_or("it holds no audio")?;
    let (track_id, audio) = (track.id, track.codec_params.as_ref().and_then(|codec| codec.audio()));
    let audio = audio.ok_or("it holds no audio")?;
    let rate = audio.sample_rate.unwrap_or(0);
    if !(1..=MAX_SAMPLE_RATE).contains(&rate) {
        return Err(format!("its sample rate is {rate} Hz"));
    }
    let channels = audio.channels.as_ref().map_or(0, |channels| channels.count());
    if !(1..=MAX_CHANNELS).contains(&channels) {
        return Err(format!("it has {channels} channels"));
    }

    let codecs = symphonia::default::get_codecs();
    let mut decoder = codecs.make_audio_decoder(audio, &Default::default()).map_err(undecodable)?;
    let mut frames = 0;
    while let Some(packet) = format.next_packet().or_else(at_end)? {
        if packet.track_id == track_id {
            frames += decoder.decode(&packet).map_err(undecodable)?.frames() as u64;
        }
        if frames > MAX_SECONDS * u64::from(rate) {
            return Err(format!("it lasts more than {MAX_SECONDS} s"));
        }
        if started.elapsed() > MAX_DECODE_TIME {
            return Err("it takes too long to decode".to_owned());
        }
    }
    Ok(Duration::from_secs(frames) / rate)
}
