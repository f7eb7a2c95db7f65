//! Replacing a file without losing what it holds, or what another program is adding to it.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::text::printable;

/// Writers take turns all the time, and a shorter wait is not worth a message.
const NOTICEABLE: Duration = Duration::from_secs(1);

/// Replaces a file in one step, so that a crash or a full disk leaves the old one whole.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    if path.metadata().is_ok_and(|kind| !kind.is_file()) {
        return fs::write(path, contents).map_err(|cause| cant_write(path, cause));
    }
    Staged::write(path, |out| out.write_all(contents))?.commit()
}

/// A file's next contents, safely on disk beside it.
pub struct Staged {
    file: NamedTempFile,
    real: PathBuf,
}

impl Staged {
    /// Leaves the file itself as it is.
    pub fn write(
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Self> {
        let write = || {
            // A link stays a link.
            let real = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let file = tempfile::Builder::new()
                .suffix(".partial")
                .make_in(real.parent().unwrap_or(&real), |name| File::create_new(name))?;
            if let Ok(old) = real.metadata() {
                file.as_file().set_permissions(old.permissions())?;
            }
            let mut out = BufWriter::new(file.as_file());
            fill(&mut out)?;
            out.into_inner()?.sync_all()?;
            Ok(Self { file, real })
        };
        write().map_err(|cause| cant_write(path, cause))
    }

    /// Puts the new contents in its place.
    pub fn commit(self) -> io::Result<()> {
        self.file
            .persist(&self.real)
            .map(drop)
            .map_err(|failed| cant_write(&self.real, failed.error))
    }
}

fn cant_write(path: &Path, cause: io::Error) -> io::Error {
    io::Error::other(format!("can't write {}: {cause}", path.display()))
}

/// Whether two paths lead to one file that exists.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    first
        .canonicalize()
        .is_ok_and(|first| second.canonicalize().is_ok_and(|second| first == second))
}

/// Waits for a turn at a file, which lasts until the result is dropped. The file itself may be
/// replaced, so its folder is what gets locked, where the system can.
pub fn lock_folder_of(real: &Path) -> Option<File> {
    let folder = File::open(real.parent()?).ok()?;
    match folder.try_lock() {
        Err(TryLockError::WouldBlock) => {}
        locked => return locked.ok().map(|()| folder),
    }
    let ((_waiting, done), name) = (mpsc::channel::<()>(), printable(&real.to_string_lossy()));
    let _ = thread::Builder::new().spawn(move || {
        if done.recv_timeout(NOTICEABLE) == Err(RecvTimeoutError::Timeout) {
            let _ = writeln!(
                io::stderr(),
                "Waiting to write {name}: another program holds the lock on its folder."
            );
        }
    });
    folder.lock().ok().map(|()| folder)
}
