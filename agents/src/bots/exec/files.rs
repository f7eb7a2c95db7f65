//! The files that a command names, by which its program is known.

use std::path::{Path, PathBuf};

use crate::api::hash_of_files;

/// Their hash, or why they don't tell what plays.
pub fn content(words: &[String]) -> Result<String, String> {
    let [program, arguments @ ..] = words else { return Err("it has no command".to_owned()) };
    // As in `--weights=net.pt`.
    let values =
        arguments.iter().flat_map(|word| [word, word.split_once('=').unzip().1.unwrap_or("")]);
    let mut paths: Vec<_> = values.map(PathBuf::from).collect();
    if let Some(folder) = paths.iter().find(|path| path.is_dir()) {
        return Err(format!("its command names the folder {}", folder.display()));
    }
    // One that is found on the search path and has arguments is likely an interpreter, which differs
    // from machine to machine, and tells nothing of the bot.
    if program.contains(std::path::is_separator) {
        paths.push(program.into());
    } else if arguments.is_empty() {
        paths.extend(on_search_path(program));
    }
    paths.retain(|path| path.is_file());
    if paths.is_empty() {
        return Err("its command names no file".to_owned());
    }
    hash_of_files(&paths).map_err(|cause| format!("a file in its command can't be read ({cause})"))
}

fn on_search_path(program: &str) -> Option<PathBuf> {
    let name = Path::new(program).with_extension(std::env::consts::EXE_EXTENSION);
    let folders = std::env::var_os("PATH")?;
    let mut places =
        std::env::split_paths(&folders).flat_map(|at| [at.join(program), at.join(&name)]);
    places.find(|path| path.is_file())
}
