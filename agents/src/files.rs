//! Reads the files that an agent's name points to.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

const MAX_BYTES: u64 = 512 << 20;
const MAX_TEXT_BYTES: u64 = 1 << 20;

/// No shell expands the tilde in `neural:~/runs/1`.
pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    read_up_to(File::open(path)?, MAX_BYTES)
}

/// Goes by the file's byte-order mark, if it has one.
pub fn read_text(path: &Path) -> io::Result<String> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    let text = decoder.strip_bom(true).utf8_passthru(true).build(File::open(path)?);
    Ok(String::from_utf8_lossy(&read_up_to(text, MAX_TEXT_BYTES)?).into_owned())
}

fn read_up_to(source: impl Read, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(most + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > most {
        return Err(io::Error::other(format!("weights are at most {} MiB", most >> 20)));
    }
    Ok(bytes)
}
