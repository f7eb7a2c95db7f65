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
/// A staged file's name is these, with six random characters between.
const STAGED: [&str; 2] = [".tmp", ".partial"];

/// Refuses `-`, which people write for standard output, and would else be a file of that name.
pub fn check_output_name(path: &Path) -> io::Result<()> {
    let advice =
        "`-` is no file: write /dev/stdout for standard output, or ./- for a file of that name";
    if path == Path::new("-") { Err(io::Error::other(advice)) } else { Ok(()) }
}

/// Whether it is a pipe or a device. `/dev/stdout` is one even when it leads to a file.
pub fn is_stream(path: &Path) -> bool {
    let is_alias = ["/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"];
    path == Path::new("-")
        || path.exists() && !path.is_file()
        || is_alias.iter().any(|alias| path.starts_with(alias))
}

/// Replaces a file in one step, so that a crash or a full disk leaves the old one whole.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    check_output_name(path).map_err(|cause| cant_write(path, cause))?;
    if is_stream(path) {
        return fs::write(path, contents).map_err(|cause| cant_write(path, cause));
    }
    Staged::write(path, |out| out.write_all(contents))?.commit()
}

/// Writes a copy beside what is about to be replaced, and never over another copy: if `NAME.EXT` holds
/// something else, it goes to `NAME-2.EXT` and so on. Returns where it is.
pub fn keep_copy(path: &Path, contents: &[u8]) -> io::Result<PathBuf> {
    let [stem, extension] =
        [path.file_stem(), path.extension()].map(|part| part.unwrap_or_default().display());
    let later = (2u64..).map(|number| path.with_file_name(format!("{stem}-{number}.{extension}")));
    let is_free =
        |place: &PathBuf| !place.exists() || fs::read(place).is_ok_and(|held| held == contents);
    let place = std::iter::once(path.to_owned()).chain(later).find(is_free).unwrap_or_default();
    replace(&place, contents).map(|()| place)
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
            let folder = real.parent().unwrap_or(&real);
            remove_abandoned(folder);
            let file = tempfile::Builder::new()
                .prefix(STAGED[0])
                .suffix(STAGED[1])
                .make_in(folder, |name| File::create_new(name))?;
            // Even a kill lets go of this, which tells the next writer that the file is abandoned.
            let _ = file.as_file().lock();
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

/// Removes the staged files of programs that were killed.
fn remove_abandoned(folder: &Path) {
    let is_staged = |name: &str| {
        let middle = name.strip_prefix(STAGED[0]).and_then(|rest| rest.strip_suffix(STAGED[1]));
        middle.is_some_and(|middle| middle.len() == 6)
    };
    // One that is new and empty may be just about to be locked.
    let is_begun = |kind: fs::Metadata| {
        let age = kind.modified().ok().and_then(|time| time.elapsed().ok());
        kind.is_file() && (kind.len() > 0 || age.is_some_and(|age| age > NOTICEABLE))
    };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_staged)
            && entry.metadata().is_ok_and(is_begun)
            && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok())
        {
            let _ = fs::remove_file(entry.path());
        }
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
