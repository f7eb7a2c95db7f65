//! Plumbing that the other crates share: reading users' files, saying plainly what is wrong in
//! them, replacing a file safely, and sharing work between threads.
//!
//! This crate serves the project alone, and promises no stable interface.

#[cfg(feature = "command")]
pub mod command;
mod file;
mod parse;
mod replace;
mod stopwatch;
mod text;
mod threads;
mod value;

pub use file::{as_text, expand_home, open, open_text, read_binary, read_text, read_up_to};
pub use parse::{TomlError, from_json, from_toml, from_toml_over, later_format, overlay};
pub use replace::{
    Staged, check_output_name, is_same_file, is_stream, keep_copy, lock_folder_of, replace,
};
pub use stopwatch::Stopwatch;
pub use text::{advise, excerpt, is_line_end, printable, table, write_json};
pub use threads::{MAX_THREADS, for_each_on, lock};
