//! Replacing a file without losing what it holds, or what another program is adding to it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

/// Replaces a file in one step, so that a crash or a full disk leaves the old one whole.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    // A link stays a link.
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut partial = real.as_os_str().to_owned();
    partial.push(".partial");
    let write = || {
        if path.metadata().is_ok_and(|kind| !kind.is_file()) {
            return fs::write(path, contents);
        }
        let mut file = File::create(&partial)?;
        if let Ok(old) = path.metadata() {
            file.set_permissions(old.permissions())?;
        }
        file.write_all(contents)?;
        file.sync_all()?;
        fs::rename(&partial, &real)
    };
    let written = write().inspect_err(|_| drop(fs::remove_file(&partial)));
    written.map_err(|cause| io::Error::other(format!("can't write {}: {cause}", path.display())))
}

/// Waits for a turn at a file, which lasts until the result is dropped. The file itself may be
/// replaced, so its folder is what gets locked, where the system can.
pub fn lock_folder_of(real: &Path) -> Option<File> {
    File::open(real.parent()?).ok().filter(|folder| folder.lock().is_ok())
}
