//! Games' luck, found once and kept in a file beside their records.

use std::collections::HashMap;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Judge, Luck};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use spider_gym_env::{Game, IllegalMove, Move};
use spider_gym_io::is_stream;

/// A judge, and the luck that it has found so far.
#[derive(Debug)]
pub struct LuckStore {
    judge: Judge,
    /// See [`Judge::identity`].
    pub(super) identity: String,
    path: Option<PathBuf>,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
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
    /// It keeps luck beside any record file, whose name it takes with `.luck` added. Whatever can't
    /// be read there is found again.
    pub fn new(judge: Judge, records: Option<&Path>) -> Self {
        let mut store =
            Self { identity: judge.identity(), judge, path: None, state: Mutex::default() };
        let Some(records) = records.filter(|records| !is_stream(records)) else { return store };
        let mut path = records.as_os_str().to_owned();
        path.push(".luck");
        let bytes = fs::read(&path).unwrap_or_default();
        let lines = bytes.split(|&byte| byte == b'\n');
        lines.flat_map(serde_json::from_slice).for_each(|line| store.add(line));
        store.state().is_ragged = bytes.last().is_some_and(|&last| last != b'\n');
        store.path = Some(path.into());
        store
    }

    /// A game's luck, which is found only if the store lacks it. Another store can [`add`](Self::add) it.
    pub fn line(&self, start: &Game, moves: &[Move]) -> Result<StoredLuck, IllegalMove> {
        let game = digest(start, moves);
        let known = self.state().known.get(&game).copied();
        let luck = known.map_or_else(|| self.judge.luck(start, moves), Ok)?;
        let line = StoredLuck { judge: self.identity.clone(), game, luck };
        self.add(line.clone());
        Ok(line)
    }

    /// Whether it has a game's luck.
    pub fn knows(&self, start: &Game, moves: &[Move]) -> bool {
        self.state().known.contains_key(&digest(start, moves))
    }

    /// Keeps luck that was found elsewhere, if that was by the same judge.
    pub fn add(&self, line: StoredLuck) {
        let mut state = self.state();
        let is_sound = line.judge == self.identity && line.luck.variance >= 0.0;
        if !is_sound || state.known.contains_key(&line.game) {
            return;
        }
        if let Some(path) = self.path.as_ref().filter(|_| state.failure.is_none()) {
            state.failure = append(path, &line, std::mem::take(&mut state.is_ragged)).err();
        }
        state.known.insert(line.game, line.luck);
    }

    /// Says so if its file could not be written.
    pub(super) fn warning(&self) -> Option<String> {
        let (path, state) = (self.path.as_ref()?.display(), self.state());
        Some(format!("{path}: {}, so the luck will be found again", state.failure.as_ref()?))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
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
