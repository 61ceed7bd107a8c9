//! The `.glb` container: a header, then chunks that each have a length and a type.

const HEADER_BYTES: usize = 12;

/// A file's JSON and its binary chunk. A `.gltf` file is all JSON.
pub(super) fn split(file: &[u8]) -> Result<(&[u8], &[u8]), String> {
    if !file.starts_with(b"glTF") {
        return Ok((file, &[]));
    }
    let cut_short = || "it is not a whole .glb file".to_owned();
    let (version, length) = word(file, 4).zip(word(file, 8)).ok_or_else(cut_short)?;
    if version != 2 {
        return Err(format!("it is version {version} of the .glb format"));
    }
    let whole = file.get(..length).ok_or_else(cut_short)?;
    let chunks = whole.get(HEADER_BYTES..).ok_or("its header is damaged")?;
    let (json, rest) = chunk(chunks, b"JSON").ok_or_else(cut_short)?;
    // Chunks of any other type belong to extensions.
    Ok((json, chunk(rest, b"BIN\0").map_or(&[], |(binary, _)| binary)))
}

/// The first chunk's data and what follows it, if it is whole and of that type.
fn chunk<'a>(chunks: &'a [u8], kind: &[u8; 4]) -> Option<(&'a [u8], &'a [u8])> {
    chunks.get(4..)?.strip_prefix(kind)?.split_at_checked(word(chunks, 0)?)
}

fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}
