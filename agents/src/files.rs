//! Reads the files that an agent's name points to.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

const MAX_NET: u64 = 512 << 20;

/// No shell expands the tilde in `neural:~/runs/1`.
pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

/// A huge or endless file is refused before it costs any memory.
pub fn read_net(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    match file.metadata()? {
        kind if !kind.is_file() => Err(io::Error::other("not a plain file")),
        kind if kind.len() > MAX_NET => Err(too_long(MAX_NET)),
        _ => read_up_to(file, MAX_NET),
    }
}

pub fn read_up_to(source: impl Read, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(most + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > most { Err(too_long(most)) } else { Ok(bytes) }
}

fn too_long(most: u64) -> io::Error {
    io::Error::other(format!("longer than the limit of {} MiB", most >> 20))
}
