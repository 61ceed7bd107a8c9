use std::time::Duration;

use super::*;

/// Silence, as 16-bit PCM.
pub fn wav(rate: u32, channels: u16, frames: u32) -> Vec<u8> {
    let (frame, words) = (2 * u32::from(channels), |words: &[u32]| -> Vec<u8> {
        words.iter().flat_map(|word| word.to_le_bytes()).collect()
    });
    let format = words(&[16, 1 | u32::from(channels) << 16, rate, rate * frame, frame | 16 << 16]);
    let (length, silence) = (frames * frame, vec![0; (frames * frame) as usize]);
    [
        b"RIFF",
        &words(&[36 + length])[..],
        b"WAVEfmt ",
        &format,
        b"data",
        &words(&[length]),
        &silence,
    ]
    .concat()
}

fn site(file: &str, bytes: impl AsRef<[u8]>) -> Site {
    Site::ctf("[declares]\nsounds = ['slam']").beside(file, bytes)
}

/// AUD-1, MAN-7, ID-5
#[test]
fn wav_and_ogg_vorbis_are_decoded_at_startup() {
    let sound = site("slam.wav", wav(8000, 1, 2000)).clean().sounds[0].clone();
    assert_eq!(
        (&*sound.name, sound.duration, &*sound.bytes),
        ("slam", Duration::from_millis(250), &wav(8000, 1, 2000)[..])
    );
    let mut piped = wav(8000, 1, 8000);
    for length in [4..8, 40..44] {
        piped[length].fill(0xff);
    }
    assert!(site("slam.wav", piped).clean().sounds[0].duration > Duration::from_millis(800));
    let tone = site("slam.ogg", include_bytes!("half-second.ogg")).clean().sounds[0].duration;
    assert!((tone.as_secs_f32() - 0.5).abs() < 0.05, "{tone:?}");
}

/// AUD-1
#[test]
fn a_missing_or_malformed_sound_drops_its_mod() {
    site("slam.mp3", "")
        .drops("the sound `slam` has no file; put slam.wav or slam.ogg beside mod.toml");
    site("slam.wav", "not a sound").drops("workshop/kit/ctf/slam.wav: it");
    site("slam.wav", &wav(8000, 1, 2000)[..30]).drops("slam.wav: it is cut short");
    site("slam.wav", wav(0, 1, 10)).drops("slam.wav: it");
    site("slam.ogg", &include_bytes!("half-second.ogg")[..200]).drops("slam.ogg: it");
}

/// LIM-23
#[test]
fn a_sound_is_bounded_in_size_length_rate_and_channels() {
    assert_eq!(
        site("slam.wav", wav(48_000, 2, 15 * 48_000)).clean().sounds[0].duration,
        Duration::from_secs(15)
    );
    site("slam.wav", wav(8000, 1, 15 * 8000 + 1)).drops("it lasts more than 15 s");
    site("slam.wav", wav(48_001, 1, 10)).drops("its sample rate is 48001 Hz");
    site("slam.wav", wav(8000, 3, 10)).drops("it has 3 channels");
    site("slam.wav", [wav(8000, 1, 10), vec![0; 4 << 20]].concat()).drops("it is too large");
}
