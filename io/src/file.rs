//! Reads users' files, however their editor saved them, and never more of one than makes sense.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The most bytes in a config, or in a file of tuned weights.
const MAX_TEXT: u64 = 1 << 20;
/// The most bytes in a net.
const MAX_BINARY: u64 = 512 << 20;

/// No shell expands the tilde in `neural:~/runs/1`.
pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

/// Opens a file as UTF-8, going by its byte-order mark if it has one. `-` is standard input, unless
/// a file has that name.
pub fn open_text(path: &Path) -> io::Result<impl Read + Send + use<>> {
    as_text(open(path)?)
}

/// The same, as bytes.
pub fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(match path == Path::new("-") && !path.exists() {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path)?),
    })
}

/// The same for a file that has been opened, or read.
pub fn as_text<R: Read + Send>(source: R) -> io::Result<impl Read + Send + use<R>> {
    let (mut text, mut start) = (decoded(source)?, Vec::new());
    text.by_ref().take(512).read_to_end(&mut start)?;
    match binary_kind(&start) {
        Some(kind) => Err(io::Error::other(format!("it is {kind}"))),
        None => Ok(io::Cursor::new(start).chain(text)),
    }
}

#[cfg(not(target_family = "wasm"))]
fn decoded<R: Read + Send>(source: R) -> io::Result<impl Read + Send> {
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    Ok(decoder.strip_bom(true).utf8_passthru(true).build(source))
}

/// The library's tables for other encodings would be a tenth of what the page has to fetch.
#[cfg(target_family = "wasm")]
fn decoded(mut source: impl Read) -> io::Result<io::Cursor<Vec<u8>>> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    let wide = |text: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&Vec::from_iter(text.as_chunks().0.iter().copied().map(unit)))
    };
    Ok(io::Cursor::new(match &bytes[..] {
        [0xff, 0xfe, text @ ..] => wide(text, u16::from_le_bytes).into(),
        [0xfe, 0xff, text @ ..] => wide(text, u16::from_be_bytes).into(),
        [0xef, 0xbb, 0xbf, text @ ..] | text => text.into(),
    }))
}

/// What a file is and what to do with it, unless it is text.
fn binary_kind(start: &[u8]) -> Option<&'static str> {
    // A crash may leave a stretch of zeros in text.
    let zeros = start.chunk_by(|a, b| a == b).filter(|same| same[0] == 0).count();
    let has_controls = start.iter().any(|byte| matches!(byte, 1..=8 | 14..=25 | 28..=31));
    match start {
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            Some("a spreadsheet or a zip archive, not text: save it as CSV, or unpack it")
        }
        [0x1f, 0x8b, ..] => Some("a binary file, compressed by gzip: unpack it first"),
        _ if has_controls
            || zeros > 2
            || matches!(start, [1..=255, _, _, _, 0, 0, 0, 0, b'{', b'"', b'_', ..])
            || start.starts_with(b"%PDF") =>
        {
            Some("a binary file, not text: save or export it as plain text in UTF-8")
        }
        _ => None,
    }
}

/// Reads a small file whole.
pub fn read_text(path: &Path) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&read_up_to(open_text(path)?, MAX_TEXT)?).into_owned())
}

/// A huge or endless file is refused before it costs any memory.
pub fn read_binary(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    match file.metadata()? {
        kind if !kind.is_file() => Err(io::Error::other("not a plain file")),
        kind if kind.len() > MAX_BINARY => Err(too_long(MAX_BINARY)),
        _ => read_up_to(file, MAX_BINARY),
    }
}

/// All of a source, unless it has more than `most` bytes.
pub fn read_up_to(source: impl Read, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(most + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > most { Err(too_long(most)) } else { Ok(bytes) }
}

fn too_long(most: u64) -> io::Error {
    io::Error::other(format!("longer than the limit of {} MiB", most >> 20))
}
