//! The games that a record file already holds, for a run that goes on where another stopped.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use spider_gym_env::Move;
use spider_gym_io::{Staged, lock_folder_of};

use super::{Outcome, Played, Record, RecordReader};
use crate::Analyses;
use crate::input::{InputError, after_fragment};

/// A game, and its moves if they were kept.
pub type Recorded = (Played, Vec<Move>);

/// A file's finished games, found by their deals and terms. The default holds none.
#[derive(Debug, Default)]
pub struct Resume {
    path: PathBuf,
    /// Each game with its number in the file. A deal may be listed, and so played, twice.
    games: HashMap<u64, VecDeque<(usize, Recorded)>>,
    /// The games that have been asked for, in the order in which an unbroken run records them.
    order: Vec<u64>,
    /// The number in the file of the last of those, where one still to play counts as the greatest.
    last: usize,
    is_out_of_order: bool,
    found: usize,
    warning: Option<String>,
}

impl Resume {
    /// Reads and checks a record file. One that is not there holds no games.
    /// It keeps the games' moves if the run's analyses need them.
    pub fn read(path: &Path, analyses: &Analyses) -> Result<Self, InputError> {
        let mut resume = Self { path: path.to_owned(), ..Self::default() };
        if !path.is_file() {
            return Ok(resume);
        }
        let (mut reader, mut number) = (RecordReader::open(path)?, 0);
        while let Some((record, replay)) = reader.next_game()? {
            number += 1;
            if replay.outcome != Outcome::Unfinished {
                let played = Played::new(&record, replay.end.view(), replay.outcome, None);
                let moves = if analyses.need_moves() { replay.moves } else { Vec::new() };
                let alike =
                    resume.games.entry(key(record)).or_insert_with(|| VecDeque::with_capacity(1));
                alike.push_back((number, (played, moves)));
            }
        }
        resume.warning = reader.warning().filter(|_| number > 0);
        Ok(resume)
    }

    /// Takes the game whose record is `header` but for its moves and its ending, if the file has
    /// it. Ask for every game of the run, in order.
    pub fn take(&mut self, header: impl FnOnce() -> Record) -> Option<Recorded> {
        if self.games.is_empty() {
            return None;
        }
        let key = key(header());
        let game = self.games.get_mut(&key).and_then(VecDeque::pop_front);
        let number = game.as_ref().map_or(usize::MAX, |(number, _)| *number);
        self.order.push(key);
        self.is_out_of_order |= number < std::mem::replace(&mut self.last, number);
        self.found += usize::from(game.is_some());
        game.map(|(_, recorded)| recorded)
    }

    /// Once the run has recorded its games: puts them in an unbroken run's order, and leaves all
    /// other lines where they are. Returns any warnings.
    pub fn finish(self) -> io::Result<Vec<String>> {
        if self.is_out_of_order {
            self.put_in_order()?;
        }
        let unused = (self.found == 0 && !self.games.is_empty()).then(|| {
            let path = self.path.display();
            format!(
                "{path}: nothing was resumed, since its games have other deals, agents or terms"
            )
        });
        Ok(self.warning.into_iter().chain(unused).collect())
    }

    fn put_in_order(&self) -> io::Result<()> {
        let mut ranks = HashMap::<_, VecDeque<_>>::new();
        self.order
            .iter()
            .zip(0usize..)
            .for_each(|(key, rank)| ranks.entry(*key).or_default().push_back(rank));
        let _turn = lock_folder_of(&self.path.canonicalize()?);
        let (mut file, mut line) = (BufReader::new(File::open(&self.path)?), Vec::new());
        // Each line's rank if it is the run's, its start and its length.
        let (mut lines, mut start) = (Vec::new(), 0);
        while let length @ 1.. = file.read_until(b'\n', &mut line)? as u64 {
            // A fragment or a byte-order mark before a record stays where it is.
            let skipped =
                after_fragment(&line).or(line.iter().position(|&byte| byte == b'{')).unwrap_or(0);
            lines.extend((skipped > 0).then_some((None, start, skipped as u64)));
            let record =
                serde_json::from_slice(&line[skipped..]).ok().filter(|_| line.ends_with(b"\n"));
            let rank = record.and_then(|record| ranks.get_mut(&key(record))?.pop_front());
            lines.push((rank, start + skipped as u64, length - skipped as u64));
            start += length;
            line.clear();
        }
        let mut ours: Vec<_> = lines.iter().copied().filter(|(rank, ..)| rank.is_some()).collect();
        ours.sort_unstable_by(|a, b| b.cmp(a));
        let staged = Staged::write(&self.path, move |out| {
            lines.into_iter().try_for_each(|line| {
                let (_, start, length) = line.0.and_then(|_| ours.pop()).unwrap_or(line);
                file.seek(SeekFrom::Start(start))?;
                io::copy(&mut file.by_ref().take(length), out).map(drop)
            })
        });
        staged?.commit()
    }
}

/// A hash of all in a record that is known before its game is played.
fn key(record: Record) -> u64 {
    let (moves, move_notes) = Default::default();
    let header = Record { moves, move_notes, result: None, forfeit: None, ..record };
    BuildHasherDefault::<DefaultHasher>::new().hash_one(serde_json::to_vec(&header).ok())
}
