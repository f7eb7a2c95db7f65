//! Reads users' files, however their editor saved them, and never more of one than makes sense.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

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

/// Opens a file as UTF-8, going by its byte-order mark if it has one.
pub fn open_text(path: &Path) -> io::Result<impl Read + Send + use<>> {
    Ok(DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(File::open(path)?))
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

fn read_up_to(source: impl Read, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(most + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > most { Err(too_long(most)) } else { Ok(bytes) }
}

fn too_long(most: u64) -> io::Error {
    io::Error::other(format!("longer than the limit of {} MiB", most >> 20))
}
