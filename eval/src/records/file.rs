//! A run's record file. It takes each game as it ends, gives back those of an earlier run, and is
//! left in the order of the deals.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use spider_gym_env::Move;
use spider_gym_io::{is_stream, lock};

use super::reordering::reorder;
use super::writer::line_of;
use super::{Outcome, Played, Player, Record, RecordReader, RecordWriter};
use crate::input::InputError;

/// A game, and its moves if they were kept.
pub type Recorded = (Played, Vec<Move>);

/// Each of the run's games has a *rank*, and a finished file has them in the order of those. The
/// default is no file.
#[derive(Debug, Default)]
pub struct RecordFile {
    path: PathBuf,
    /// The players of the games that it held.
    players: HashSet<Player>,
    warnings: Vec<String>,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    writer: Option<RecordWriter>,
    /// The finished games that it held, by their keys, each with its number in the file.
    earlier: HashMap<u64, (usize, Recorded)>,
    /// The number, the rank and the key of those that have been taken.
    taken: Vec<(usize, u64, u64)>,
    /// The rank of each game that has been added, and a hash of its line.
    added: Vec<(u64, u64)>,
    /// A stream can't be put in order afterwards, so its lines wait here for their turn.
    waiting: Option<BTreeMap<u64, Vec<u8>>>,
}

impl RecordFile {
    /// Opens or creates it. With `resume` it checks the games there, and keeps them to be taken.
    pub fn open(path: &Path, resume: bool, keeps_moves: bool) -> Result<Self, InputError> {
        let (writer, is_stream) = (RecordWriter::append(path)?, is_stream(path));
        let mut warnings = Vec::from_iter(writer.warning());
        let (mut players, mut earlier) = (HashSet::new(), HashMap::new());
        if resume && !is_stream {
            let (mut reader, mut number) = (RecordReader::open(path)?, 0);
            while let Some((record, replay)) = reader.next_game()? {
                number += 1;
                if replay.outcome != Outcome::Unfinished {
                    let played = replay.played(&record);
                    let moves = if keeps_moves { replay.moves } else { Vec::new() };
                    earlier.entry(key(&record)).or_insert((number, (played, moves)));
                    players.insert(Player::of(&record));
                }
            }
            warnings.extend(reader.warning().filter(|_| number > 0));
        }
        let waiting = is_stream.then(BTreeMap::new);
        let state = State { writer: Some(writer), earlier, waiting, ..State::default() }.into();
        Ok(Self { path: path.to_owned(), players, warnings, state })
    }

    /// What was wrong with it, and which players of a run have only a namesake's games in it.
    pub fn warnings(&self, headers: impl IntoIterator<Item = Record>) -> Vec<String> {
        let has_changed = |player: &Player| {
            !self.players.contains(player)
                && self.players.iter().any(|own| own.agent == player.agent)
        };
        let changed = headers.into_iter().map(|header| Player::of(&header)).filter(has_changed);
        let changed = changed.map(|Player { agent, .. }| {
            format!(
                "{}: nothing was resumed for {agent}, whose games there had other files, code, \
                 weights, settings or terms",
                self.path.display()
            )
        });
        self.warnings.iter().cloned().chain(changed).collect()
    }

    /// Takes the game whose record is `header` but for its moves and its ending, if the file has it.
    pub fn take(&self, rank: u64, header: impl FnOnce() -> Record) -> Option<Recorded> {
        let key = (!self.players.is_empty()).then(|| key(&header()))?;
        let mut state = lock(&self.state);
        let (number, game) = state.earlier.remove(&key)?;
        state.taken.push((number, rank, key));
        Some(game)
    }

    /// Writes a game at once, whichever others are still being played.
    pub fn add(&self, rank: u64, record: &Record) -> io::Result<()> {
        if self.path.as_os_str().is_empty() {
            return Ok(());
        }
        let line = line_of(record)?;
        match &mut *lock(&self.state) {
            State { waiting: Some(waiting), .. } => _ = waiting.insert(rank, line),
            State { writer: Some(writer), added, .. } => {
                writer.write_line(&line)?;
                added.push((rank, hash(&line)));
            }
            _ => {}
        }
        Ok(())
    }

    /// Says that no game below this rank is still to come. Those that are surplus belong to no result.
    pub fn reach(&self, rank: u64, is_surplus: impl Fn(u64) -> bool) -> io::Result<()> {
        let State { writer: Some(writer), waiting: Some(waiting), .. } = &mut *lock(&self.state)
        else {
            return Ok(());
        };
        let later = waiting.split_off(&rank);
        let due = std::mem::replace(waiting, later);
        due.iter()
            .filter(|line| !is_surplus(*line.0))
            .try_for_each(|line| writer.write_line(line.1))
    }

    /// Puts the run's games in order, and takes out the surplus ones that it added. All other lines
    /// stay where they are.
    pub fn finish(&self, is_surplus: impl Fn(u64) -> bool) -> io::Result<()> {
        self.reach(u64::MAX, &is_surplus)?;
        let State { mut taken, added, .. } = std::mem::take(&mut *lock(&self.state));
        taken.sort_unstable();
        let ranks = taken.iter().map(|game| game.1).chain(added.iter().map(|game| game.0));
        if ranks.is_sorted() && !added.iter().any(|game| is_surplus(game.0)) {
            return Ok(());
        }
        let mut taken: HashMap<_, _> =
            taken.into_iter().map(|(_, rank, key)| (key, rank)).collect();
        let rank_of_taken = |line: &[u8]| {
            let record =
                (!taken.is_empty()).then(|| serde_json::from_slice::<Record>(line).ok())??;
            (record.result != Some(Outcome::Unfinished)).then(|| taken.remove(&key(&record)))?
        };
        let mut added: HashMap<_, _> = added.into_iter().map(|(rank, hash)| (hash, rank)).collect();
        // An earlier run may have left the very same line, so ours is the last of its kind.
        reorder(&self.path, rank_of_taken, |lines| {
            for line in lines.iter_mut().rev() {
                match added.remove(&line.hash) {
                    Some(rank) if is_surplus(rank) => line.length = 0,
                    rank => line.rank = rank.or(line.rank),
                }
            }
        })
    }

    /// What a resumed run says at its end.
    pub fn reuse(&self, games: u64) -> String {
        format!("Reused {games} game(s) from {}.", self.path.display())
    }
}

/// A hash of all in a record that is known before its game is played.
fn key(record: &Record) -> u64 {
    hash((Player::of(record), record.suits, record.deal.digest()))
}

pub fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}
