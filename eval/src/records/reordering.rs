//! Puts some of a record file's lines in order, and leaves the rest where they are.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use itertools::Itertools;
use spider_gym_io::{Staged, lock_folder_of};

use super::hash;
use crate::input::after_fragment;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    /// A line with none stays in its place.
    pub rank: Option<u64>,
    start: u64,
    pub hash: u64,
    /// Setting it to 0 removes the line.
    pub length: u64,
}

/// Replaces the file in one step, while other writers wait. `rank` is shown each line in turn, and
/// `revise` then gets them all. A fragment or a byte-order mark before a record is a line of its own.
pub fn reorder(
    path: &Path,
    mut rank: impl FnMut(&[u8]) -> Option<u64>,
    revise: impl FnOnce(&mut [Line]),
) -> io::Result<()> {
    let _turn = lock_folder_of(&path.canonicalize()?);
    let (mut file, mut text) = (BufReader::new(File::open(path)?), Vec::new());
    let (mut lines, mut start) = (Vec::new(), 0);
    while file.read_until(b'\n', &mut text)? > 0 {
        let record = after_fragment(&text).or(text.iter().position(|&byte| byte == b'{'));
        let (before, record) = text.split_at(record.unwrap_or(0));
        for part in [before, record].into_iter().filter(|part| !part.is_empty()) {
            let (rank, length) = (rank(part).filter(|_| part.ends_with(b"\n")), part.len() as u64);
            lines.push(Line { rank, start, hash: hash(part), length });
            start += length;
        }
        text.clear();
    }
    revise(&mut lines);
    let staged = Staged::write(path, move |out| {
        let mut ranked = lines.iter().filter(|line| line.rank.is_some()).sorted_unstable();
        let mut place = file.stream_position()?;
        for line in &lines {
            let &Line { start, length, .. } = line.rank.and_then(|_| ranked.next()).unwrap_or(line);
            // Most lines are near their places, and so already in the buffer.
            file.seek_relative(start as i64 - place as i64)?;
            place = start + io::copy(&mut file.by_ref().take(length), out)?;
        }
        Ok(())
    });
    staged?.commit()
}
