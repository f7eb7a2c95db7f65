//! Puts some of a record file's lines in order, and leaves the rest where they are.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use spider_gym_io::{Staged, lock_folder_of};

use crate::input::after_fragment;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Line {
    /// A line with none stays in its place.
    rank: Option<u64>,
    start: u64,
    length: u64,
}

pub struct Lines {
    path: PathBuf,
    file: BufReader<File>,
    lines: Vec<Line>,
    /// Other writers wait until this is dropped.
    _turn: Option<File>,
}

impl Lines {
    /// `rank` is shown each line in turn. A fragment or a byte-order mark before a record is a line of
    /// its own.
    pub fn read(path: &Path, mut rank: impl FnMut(&[u8]) -> Option<u64>) -> io::Result<Self> {
        let _turn = lock_folder_of(&path.canonicalize()?);
        let (mut file, mut text) = (BufReader::new(File::open(path)?), Vec::new());
        let (mut lines, mut start) = (Vec::new(), 0);
        while file.read_until(b'\n', &mut text)? > 0 {
            let record = after_fragment(&text).or(text.iter().position(|&byte| byte == b'{'));
            let (before, record) = text.split_at(record.unwrap_or(0));
            for part in [before, record].into_iter().filter(|part| !part.is_empty()) {
                let (rank, length) =
                    (rank(part).filter(|_| part.ends_with(b"\n")), part.len() as u64);
                lines.push(Line { rank, start, length });
                start += length;
            }
            text.clear();
        }
        Ok(Self { path: path.to_owned(), file, lines, _turn })
    }

    pub fn rank(&mut self, at: usize, rank: u64) {
        self.lines[at].rank = Some(rank);
    }

    pub fn remove(&mut self, at: usize) {
        self.lines[at].length = 0;
    }

    /// Replaces the file in one step.
    pub fn write_in_order(self) -> io::Result<()> {
        let Self { path, mut file, lines, _turn } = self;
        let mut ranked: Vec<_> = lines.iter().copied().filter(|line| line.rank.is_some()).collect();
        ranked.sort_unstable_by(|a, b| b.cmp(a));
        let staged = Staged::write(&path, move |out| {
            let mut place = file.seek(SeekFrom::Start(0))?;
            lines.into_iter().try_for_each(|line| {
                let Line { start, length, .. } =
                    line.rank.and_then(|_| ranked.pop()).unwrap_or(line);
                // Most lines are near their places, and so already in the buffer.
                file.seek_relative(
                    start as i64 - std::mem::replace(&mut place, start + length) as i64,
                )?;
                io::copy(&mut file.by_ref().take(length), out).map(drop)
            })
        });
        staged?.commit()
    }
}
