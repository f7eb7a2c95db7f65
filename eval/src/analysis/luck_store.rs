//! Games' luck, found once and kept in a file beside their records.

use std::collections::HashMap;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::{Judge, Luck};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use spider_gym_env::{Game, IllegalMove, Move};
use spider_gym_io::{is_stream, lock};

/// A judge, and the luck that it has found so far.
#[derive(Debug)]
pub struct LuckStore {
    judge: Judge,
    /// See [`Judge::identity`].
    pub(super) identity: String,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    path: Option<PathBuf>,
    /// By the game's digest.
    known: HashMap<String, Luck>,
    /// The file's last line is cut off, and must not run into the next.
    is_ragged: bool,
    failure: Option<io::Error>,
}

/// A line of a `.luck` file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredLuck {
    judge: String,
    game: String,
    #[serde(flatten)]
    pub(super) luck: Luck,
}

impl LuckStore {
    pub(super) fn new(judge: Judge) -> Self {
        Self { identity: judge.identity(), judge, state: Mutex::default() }
    }

    /// From now on it knows only the luck beside a record file, whose name it takes with `.luck`
    /// added, and keeps more there. Whatever can't be read is found again.
    pub(crate) fn keep_beside(&self, records: &Path) {
        *lock(&self.state) = State::default();
        if is_stream(records) {
            return;
        }
        let mut path = records.as_os_str().to_owned();
        path.push(".luck");
        let bytes = fs::read(&path).unwrap_or_default();
        let lines = bytes.split(|&byte| byte == b'\n');
        lines.flat_map(serde_json::from_slice).for_each(|line| self.add(line));
        let mut state = lock(&self.state);
        state.is_ragged = bytes.last().is_some_and(|&last| last != b'\n');
        state.path = Some(path.into());
    }

    /// A game's luck, which is found only if the store lacks it. Another store can [`add`](Self::add) it.
    pub fn line(&self, start: &Game, moves: &[Move]) -> Result<StoredLuck, IllegalMove> {
        let game = digest(start, moves);
        let known = lock(&self.state).known.get(&game).copied();
        let luck = known.map_or_else(|| self.judge.luck(start, moves), Ok)?;
        let line = StoredLuck { judge: self.identity.clone(), game, luck };
        self.add(line.clone());
        Ok(line)
    }

    /// Whether it has a game's luck.
    pub fn knows(&self, start: &Game, moves: &[Move]) -> bool {
        lock(&self.state).known.contains_key(&digest(start, moves))
    }

    /// Keeps luck that was found elsewhere, if that was by the same judge.
    pub fn add(&self, line: StoredLuck) {
        let state = &mut *lock(&self.state);
        let is_sound = line.judge == self.identity && line.luck.variance >= 0.0;
        if !is_sound || state.known.contains_key(&line.game) {
            return;
        }
        if let Some(path) = state.path.as_ref().filter(|_| state.failure.is_none()) {
            state.failure = append(path, &line, std::mem::take(&mut state.is_ragged)).err();
        }
        state.known.insert(line.game, line.luck);
    }

    /// Says so if its file could not be written.
    pub(super) fn warning(&self) -> Option<String> {
        let state = lock(&self.state);
        let path = state.path.as_ref()?.display();
        Some(format!("{path}: {}, so the luck will be found again", state.failure.as_ref()?))
    }
}

/// Of all that luck depends on, so that an edited game is judged again.
fn digest(start: &Game, moves: &[Move]) -> String {
    let mut hasher = Sha256::new_with_prefix(serde_json::json!(start).to_string());
    moves.iter().for_each(|played| hasher.update(format!(" {played}")));
    format!("{:.32x}", hasher.finalize())
}

/// In one write, since other commands may be adding to the file.
fn append(path: &Path, line: &StoredLuck, is_ragged: bool) -> io::Result<()> {
    let text = format!("{}{}\n", if is_ragged { "\n" } else { "" }, serde_json::to_string(line)?);
    OpenOptions::new().append(true).create(true).open(path)?.write_all(text.as_bytes())
}
